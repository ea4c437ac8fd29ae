//! Copies a column that a solver sweeps again and again into a work array, and back at the end.
//!
//! Lanes then gather each element once, and not at each use.

use super::extent;
use super::worth::{is_long, recurrences};
use crate::analysis::effort::is_costly;
use crate::analysis::touches::{Iterations, Touch, are_laid_out_alike, has_fixed_layout, motion};
use crate::plan::cost::Motion;
use crate::region::Setting;
use crate::rewrite::work_arrays;
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Function, Memory, Origin, Place, Stmt, StmtKind, Subscript};
use std::collections::{BTreeMap, BTreeSet};

/// How often each element must be touched for its two copies to pay.
const FEWEST_USES: i64 = 5;

#[derive(Default)]
pub struct Staged {
    /// Those of the new work arrays, which have no memory until they are widened.
    pub origins: BTreeSet<Origin>,
    pub conditions: Vec<Expr>,
}

/// The subscript that picks the column, if it is the same in all accesses and lanes would have to gather.
fn column_dimension(iterations: &Iterations, own: &[&Touch]) -> Option<usize> {
    let first = own[0].memory;
    let dimension = first.subscripts.iter().position(|subscript| subscript.index.mentions(iterations.index))?;
    let is_alike = |touch: &&Touch| {
        are_laid_out_alike(touch.memory, first) && touch.memory.subscripts[dimension] == first.subscripts[dimension]
    };
    let is_plain = |part: &Expr| {
        part.as_var().is_none_or(|var| var == iterations.index || !iterations.effects.vars.contains(&var))
    };
    (own.iter().all(is_alike)
        && has_fixed_layout(first, &iterations.effects)
        && iterations.effects.spares_memory_of(&first.subscripts[dimension].index)
        && !first.subscripts[dimension].index.any(|part| !is_plain(part))
        && motion(first, iterations.index, |_| false) == Motion::Strided)
        .then_some(dimension)
}

/// Changes the body of the loop over columns.
pub fn stage(function: &mut Function, setting: &mut Setting, nest: &mut Stmt) -> Staged {
    let mut staged = Staged::default();
    let Some(iterations) = Iterations::of(nest) else { return staged };
    if !recurrences(nest.blocks()[0]).into_iter().any(|body| is_costly(body)) {
        return staged;
    }
    let written: BTreeSet<_> =
        iterations.touches.iter().filter(|own| own.is_write).map(|own| own.memory.origin).collect();
    for origin in &written - &iterations.sharing().origins {
        if let Some((body, copy, condition)) = with_copy(function, setting, nest, origin) {
            *nest.blocks_mut()[0] = body;
            staged.origins.insert(copy);
            staged.conditions.push(condition);
        }
    }
    staged
}

fn with_copy(
    function: &mut Function,
    setting: &mut Setting,
    nest: &Stmt,
    origin: Origin,
) -> Option<(Block, Origin, Expr)> {
    let iterations = Iterations::of(nest)?;
    let own: Vec<&Touch> = iterations.touches.iter().filter(|touch| touch.memory.origin == origin).collect();
    let (dimension, array) = (column_dimension(&iterations, &own)?, own[0].memory);
    let copy = setting.origins.fresh();
    let in_copy = |memory: &Memory| {
        let mut subscripts = memory.subscripts.clone();
        subscripts.remove(dimension);
        subscripts.iter_mut().for_each(|subscript| subscript.stride = i64::from(memory.ty.bytes).into());
        Place::from(Memory { base: Expr::NULL, subscripts, origin: copy, ..memory.clone() })
    };
    let mut renamed = nest.clone();
    edit::change_places(renamed.blocks_mut()[0], &mut |place| {
        if let Some(memory) = place.as_memory().filter(|memory| memory.origin == origin) {
            *place = in_copy(memory);
        }
    });
    let on_copy = Iterations::of(&renamed)?;
    let mut touches: Vec<&Touch> = on_copy.touches.iter().filter(|touch| touch.memory.origin == copy).collect();
    let hull = on_copy.hull(&touches)?;
    touches.retain(|touch| touch.loops[1..].iter().any(|header| is_long(header)));
    let fields = hull.iter().filter_map(|ends| extent(ends).as_int()).filter(|&own| own < super::SHORTEST_LOOP);
    if (touches.len() as i64) < FEWEST_USES * fields.product::<i64>() {
        return None;
    }

    let (mut element, counters) =
        (array.clone(), Vec::from_iter(hull.iter().map(|_| edit::counter(function, "element"))));
    let others = element.subscripts.iter_mut().enumerate().filter(|(at, _)| *at != dimension);
    for (((_, subscript), &counter), [least, _]) in others.zip(&counters).zip(&hull) {
        *subscript = Subscript {
            index: least.clone() + edit::value(counter),
            lower: 0.into(),
            stride: subscript.stride.clone(),
        };
    }
    let (inside, outside) = (in_copy(&element), Place::from(element));
    let [fetch, give_back] = [(&inside, &outside), (&outside, &inside)].map(|(target, source)| {
        let assignment = vec![StmtKind::Assign(target.clone(), source.load()).at(nest.site)];
        counters.iter().zip(&hull).fold(assignment, |mut body, (&counter, ends)| {
            if extent(ends).as_int() == Some(1) {
                edit::substitute(&mut body, &BTreeMap::from([(counter, 0.into())]));
                return body;
            }
            let mut code = Code::new(nest.site);
            code.count(counter, 0.into(), extent(ends) - 1, 1, body);
            code.block
        })
    });
    let body = renamed.blocks()[0];
    let condition = setting.with_isl(|_, context| work_arrays::sets_all_of(context, &on_copy, body, &fetch, copy))?;
    Some(([&fetch[..], body, &give_back].concat(), copy, condition))
}
