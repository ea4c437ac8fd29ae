//! Sorts the accesses of a region into arrays that do not overlap.

use super::affine::{Bound, Linear};
use super::symbols::Reader;
use super::{Access, Array, Model};
use crate::analysis::touches::MOST_TESTS;
use fortile_hir::effects::{Effect, Effects};
use fortile_hir::{Expr, Memory, Op, Origin, Place, Stmt, Ty, VarId};
use std::collections::{BTreeMap, BTreeSet};

pub fn record_accesses(mut reader: Reader, private_depths: &BTreeMap<VarId, usize>) {
    let uses: Vec<_> = reader.model.statements.iter().map(|statement| places(&statement.body)).collect();
    let changed: BTreeSet<_> =
        reader.model.statements.iter().flat_map(|statement| Effects::of(&statement.body).vars).collect();
    // For each array its variable, or its accesses with their indices removed.
    let mut layouts: Vec<Place> = Vec::new();
    for (number, used) in uses.iter().enumerate() {
        for (place, is_write) in used {
            let (layout, array, subscripts) = match place {
                Place::Var(var, _) => {
                    let depth = private_depths.get(var).copied().unwrap_or(0);
                    let users = uses.iter().filter(|used| used.iter().any(|(other, _)| other == place)).count();
                    let is_internal = depth > 0 && users == 1 && depth == reader.model.statements[number].depth();
                    if is_internal || !changed.contains(var) {
                        continue;
                    }
                    (
                        place.clone(),
                        Array::Scalar { var: *var, depth },
                        (0..depth).map(|depth| Some(Linear::iterator(depth))).collect(),
                    )
                }
                Place::Memory(memory) => {
                    // A value that never changes is in no dependence, and says nothing of the best order.
                    if !is_write && reader.is_invariant(&place.load()) {
                        continue;
                    }
                    let subscripts = memory.subscripts.iter().map(|subscript| reader.linear(&subscript.index));
                    (layout_of(memory), Array::Memory, subscripts.collect())
                }
            };
            let known = layouts.iter().position(|known| *known == layout).unwrap_or_else(|| {
                layouts.push(layout);
                reader.model.arrays.push(array);
                layouts.len() - 1
            });
            reader.model.statements[number].accesses.push(Access {
                array: known,
                subscripts,
                is_write: *is_write,
                place: place.clone(),
            });
        }
    }
    let written = accesses(reader.model).filter(|(_, access)| access.is_write);
    let written: BTreeSet<_> = written.filter_map(|(_, access)| Some(access.place.as_memory()?.origin)).collect();
    written.into_iter().for_each(|origin| separate(&mut reader, &layouts, origin));
}

/// Each place that is read or written, once.
fn places(body: &[Stmt]) -> Vec<(Place, bool)> {
    let mut found = Vec::new();
    let mut add = |place: &Place, is_write| {
        if !found.iter().any(|(known, writes)| known == place && *writes == is_write) {
            found.push((place.clone(), is_write));
        }
    };
    for statement in body {
        statement.walk_effects(&mut |effect| match effect {
            Effect::Reads(place) => add(place, false),
            Effect::Sets(place) => add(place, true),
            // A region that is modelled has no calls and no directives.
            Effect::Addresses(_) | Effect::Lends(_) | Effect::Owns(_) | Effect::Clobbers => {}
        });
    }
    found
}

fn layout_of(memory: &Memory) -> Place {
    let mut layout = Memory { always_exists: false, ..memory.clone() };
    layout.subscripts.iter_mut().for_each(|subscript| subscript.index = 0.into());
    layout.into()
}

fn accesses(model: &Model) -> impl Iterator<Item = (&[usize], &Access)> {
    model.statements.iter().flat_map(|statement| statement.accesses.iter().map(|access| (&statement.loops[..], access)))
}

/// Assumes that the arrays of one origin lie apart if that can be tested, and otherwise makes them one.
fn separate(reader: &mut Reader, layouts: &[Place], origin: Origin) {
    let has_origin = |array: &usize| layouts[*array].as_memory().is_some_and(|memory| memory.origin == origin);
    let members: Vec<_> = (0..layouts.len()).filter(has_origin).collect();
    if let [only] = members[..]
        && layouts[only].operands().into_iter().all(|operand| reader.is_invariant(operand))
    {
        return;
    }
    // Views of one variable are there to overlap.
    let tests = (origin == Origin::Target).then(|| overlap_tests(reader, layouts, &members)).flatten();
    let model = &mut *reader.model;
    if let Some(tests) = tests {
        model.assumptions.extend(tests);
        return;
    }
    model.arrays[members[0]] = Array::Blurred;
    let all = model.statements.iter_mut().flat_map(|statement| &mut statement.accesses);
    all.filter(|access| members.contains(&access.array)).for_each(|access| access.array = members[0]);
}

fn overlap_tests(reader: &Reader, layouts: &[Place], members: &[usize]) -> Option<Vec<Expr>> {
    let ranges: Vec<_> =
        members.iter().map(|&array| byte_range(reader, array, &layouts[array])).collect::<Option<_>>()?;
    let is_written = |array| accesses(reader.model).any(|(_, access)| access.array == array && access.is_write);
    let mut tests = Vec::new();
    for (later, (start, end)) in ranges.iter().enumerate() {
        for (earlier, (other_start, other_end)) in ranges[..later].iter().enumerate() {
            if is_written(members[earlier]) || is_written(members[later]) {
                let is_below = end.clone().binary(Op::Le, other_start.clone());
                tests.push(is_below.or(other_end.clone().binary(Op::Le, start.clone())));
            }
        }
    }
    (tests.len() <= MOST_TESTS).then_some(tests)
}

/// Addresses from the first up to the second hold all that the region touches of an array.
fn byte_range(reader: &Reader, array: usize, layout: &Place) -> Option<(Expr, Expr)> {
    let (model, memory) = (&*reader.model, layout.as_memory()?);
    if !layout.operands().into_iter().all(|operand| reader.is_parameter(operand)) {
        return None;
    }
    let base = memory.base.clone().convert(Ty::I64);
    let (mut start, mut end) = (base.clone(), base + i64::from(memory.ty.bytes));
    for (position, subscript) in memory.subscripts.iter().enumerate() {
        let offset = |is_above| {
            let mut extremes = Vec::new();
            for (loops, access) in accesses(model).filter(|(_, access)| access.array == array) {
                let extreme = model.extreme(&Bound::Linear(access.subscripts[position].clone()?), loops, is_above);
                if !extremes.contains(&extreme) {
                    extremes.push(extreme);
                }
            }
            let index = extremes.into_iter().reduce(if is_above { Expr::max } else { Expr::min })?;
            Some((index - subscript.lower.clone()) * subscript.stride.clone())
        };
        let (low, high) = (offset(false)?, offset(true)?);
        start = start + low.clone().min(high.clone());
        end = end + low.max(high);
    }
    Some((start, end))
}
