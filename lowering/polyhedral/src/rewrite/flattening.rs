//! Runs a short loop and the loop around it as one, where they cover whole columns of their arrays.

use super::innermost::SHORT_LOOP;
use super::{Counted, in_turn};
use crate::Change;
use crate::analysis::effort;
use crate::analysis::liveness::Live;
use crate::analysis::strides::{UnitStrides, is_dense};
use crate::analysis::sums::Sum;
use crate::analysis::touches::{Iterations, touches};
use crate::generate::jam::assigned;
use crate::generate::lanes;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable};
use fortile_hir::{Block, Expr, Function, Header, Memory, Op, Place, Stmt, StmtKind, Unroll, VarId};
use std::collections::BTreeMap;
use std::slice;

/// What may take the place of a nest.
pub struct Flat {
    /// Sets `holds`.
    pub before: Block,
    pub holds: Expr,
    pub block: Block,
    pub change: Change,
}

pub fn flatten(function: &mut Function, vector_bytes: u32, nest: &Stmt, live_after: &Live) -> Option<Flat> {
    let StmtKind::Do(outer, _, only) = &nest.kind else { return None };
    let [Stmt { kind: StmtKind::Do(short, Unroll::AsLlvmChooses, statements), .. }] = &only[..] else { return None };
    let length = short.trip_count().as_int().filter(|trips| (2..=SHORT_LOOP).contains(trips))?;
    let (row, lanes) = (short.index.as_var()?, effort::lanes(slice::from_ref(nest), vector_bytes)?);
    let changed = Effects::of(slice::from_ref(nest)).vars;
    if length % i64::from(lanes) == 0
        || changed.iter().any(|&var| live_after.contains(var))
        || !statements.iter().all(|statement| matches!(statement.kind, StmtKind::Assign(..)))
    {
        return None;
    }
    let mut counted = Counted::of(function, nest, live_after)?;
    let UnitStrides { block: dense, mut conditions } = UnitStrides::assume(&[counted.nest()]);
    let [inner @ Stmt { kind: StmtKind::Do(short, _, body), .. }] = &dense[0].blocks()[0][..] else { return None };
    let (iterations, column) = (Iterations::of(&dense[0])?, counted.counter);
    let sharing = iterations.sharing();
    let rows_are_apart = Iterations::of(inner)?.sharing().origins.is_empty();
    if !(sharing.origins.is_empty() && rows_are_apart && iterations.effects.spares(&short.lower))
        || assigned(body).into_iter().any(|var| counted.live.contains(var))
    {
        return None;
    }
    for touch in
        touches(body).iter().filter(|touch| !iterations.effects.spares(&Place::from(touch.memory.clone()).load()))
    {
        let stride = column_stride(touch.memory, &iterations.effects, [row, column])?;
        let test = stride.clone().test(Op::Eq, length * i64::from(touch.memory.ty.bytes));
        match test.as_int() {
            Some(0) => return None,
            Some(_) => {}
            None => conditions.extend((!conditions.contains(&test)).then_some(test)),
        }
    }
    let mut in_place_of_memory = body.clone();
    edit::change_places(&mut in_place_of_memory, &mut |place| {
        if let Place::Memory(memory) = place {
            memory.subscripts.clear();
        }
    });
    if effort::any_node(&in_place_of_memory, |node| node.as_var().is_some_and(|var| var == row || var == column)) {
        return None;
    }
    conditions.extend(sharing.conditions);

    // The first subscript runs on past its bound, through the columns that follow.
    let (element, mut flat, mut code) = (edit::counter(function, "element"), body.clone(), Code::new(nest.site));
    let first_column = counted.header.lower.clone();
    edit::change_places(&mut flat, &mut |place| {
        if let Place::Memory(memory) = place
            && let Some(first) = memory.subscripts.first_mut().filter(|first| first.index.mentions(row))
        {
            first.index = Sum::of(&first.index).split(row).1.expression() + short.lower.clone() + edit::value(element);
        }
    });
    edit::substitute(&mut flat, &BTreeMap::from([(column, first_column)]));
    let count = code.save(function, "count", counted.header.trip_count().max(0.into()) * length);
    let end = code.save(function, "end", count.clone().and((-i64::from(lanes)).into()));
    let step = lanes::at_once(function, element, &flat, &[], lanes, 1)?;
    code.count(element, 0.into(), end.clone() - 1, i64::from(lanes), step);
    let rest = Header { index: edit::counter_place(element), lower: end, upper: count - 1, step: 1.into() };
    code.push(StmtKind::Do(Box::new(rest), Unroll::NorVectorise, flat));

    let holds = counted.before.save(function, "holds", in_turn(conditions));
    let [short, long] = [row, outer.index.as_var()?].map(|index| function.vars[index].name.clone());
    Some(Flat { before: counted.before.block, holds, block: code.block, change: Change::Flattened { short, long } })
}

/// The second stride, if the first two subscripts follow the two indices and nothing else moves.
fn column_stride<'a>(memory: &'a Memory, effects: &Effects, [row, column]: [VarId; 2]) -> Option<&'a Expr> {
    let [first, second, ..] = &memory.subscripts[..] else { return None };
    let follows = |index: &Expr, var| {
        let (factor, rest) = Sum::of(index).split(var);
        factor == 1 && rest.all(|term| effects.spares(term))
    };
    let place = Place::from(memory.clone());
    let moving = place.operands().into_iter().filter(|operand| !effects.spares(operand)).count();
    (moving == 2
        && is_dense(memory)
        && follows(&first.index, row)
        && follows(&second.index, column)
        && is_speculable(&second.stride))
    .then_some(&second.stride)
}
