//! Gives each lane a total of its own, for extremes and for the sums of declared reductions.

use super::stack_row::Row;
use crate::analysis::touches::{sure_places, touches};
use fortile_hir::edit::Origins;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Kind, Op, Place, Stmt, StmtKind, VarId, jumps};
use std::collections::HashMap;
use std::ops::Range;
use std::slice;

pub struct Partials {
    pub body: Block,
    /// To run before all vectors, before each, and after all, if there is any.
    pub start: Block,
    pub step: Block,
    pub finish: Block,
    /// Whether there is an extreme beside a sum or a store, which LLVM does not vectorise.
    pub is_beyond_llvm: bool,
    /// Whether to run an iteration twice would change nothing.
    pub is_idempotent: bool,
}

fn uses(expr: &Expr, total: &Place) -> bool {
    expr.any(|part| part.place() == Some(total))
}

/// `Add`, `Min` or `Max`, if the value is the total with other things added to it or compared with it.
fn operation(value: &Expr, total: &Place, may_regroup: bool) -> Option<Op> {
    let Expr::Op(op, _, operands) = value else { return None };
    let mut holders = operands.iter().enumerate().filter(|(_, operand)| uses(operand, total));
    let ((side, inner), None) = (holders.next()?, holders.next()) else { return None };
    let own = match op {
        Op::Regroup => return operation(inner, total, true),
        Op::Add | Op::Sub if may_regroup && (*op == Op::Add || side == 0) => Op::Add,
        Op::Min | Op::Max => *op,
        _ => return None,
    };
    (*inner == total.load() || operation(inner, total, may_regroup) == Some(own)).then_some(own)
}

/// The one operation by which a body updates a real total, if it has no other use for it, and none under a condition.
fn reduced_by(body: &[Stmt], total: &Place) -> Option<Op> {
    let uses_it = |statement: &&Stmt| {
        statement
            .any(|inner| inner.targets().contains(&total) || inner.expressions().iter().any(|own| uses(own, total)))
    };
    let mut operations = body.iter().filter(uses_it).map(|statement| match &statement.kind {
        StmtKind::Assign(target, value) if target == total && total.ty().kind == Kind::Real => {
            operation(value, total, false)
        }
        _ => None,
    });
    let first = operations.next()??;
    operations.all(|other| other == Some(first)).then_some(first)
}

/// The variables that the body sets, and the elements that it sets in every iteration and reaches in no other way.
fn scalars(function: &Function, body: &[Stmt], counter: VarId) -> Vec<Place> {
    let (effects, all) = (Effects::of(body), touches(body));
    let mut found = Vec::from_iter(effects.vars.iter().map(|&var| Place::Var(var, function.vars[var].ty)));
    for memory in sure_places(body, false) {
        let place = Place::from(memory.clone());
        let stays = place.operands().into_iter().all(|operand| effects.spares(operand) && !operand.mentions(counter));
        let is_alone =
            all.iter().all(|other| other.memory == memory || !other.memory.origin.may_overlap(memory.origin));
        if stays && is_alone && !found.contains(&place) {
            found.push(place);
        }
    }
    found
}

/// Whether an iteration may read an element before it sets it, other than those that are `settled`.
fn reads_old_values(body: &[Stmt], mut settled: Vec<Place>) -> bool {
    let (effects, mut is_sure) = (Effects::of(body), true);
    body.iter().any(|statement| {
        let own = slice::from_ref(statement);
        let mut reads =
            touches(own).into_iter().filter(|touch| !touch.is_write).map(|touch| touch.memory.clone().into());
        let is_old = reads.any(|read: Place| !settled.contains(&read) && !effects.spares_memory_of(&read.load()));
        let stays = |target: &&Place| target.operands().into_iter().all(|operand| effects.spares(operand));
        is_sure &= jumps::is_closed(own);
        settled.extend(statement.targets().into_iter().filter(|target| is_sure && stays(target)).cloned());
        is_old
    })
}

/// By halves, so that few operations wait for each other.
fn combined(row: &Row, lanes: Range<i64>, op: Op) -> Expr {
    match lanes.start.midpoint(lanes.end) {
        middle if middle == lanes.start => row.at(middle.into()).load(),
        middle => combined(row, lanes.start..middle, op).binary(op, combined(row, middle..lanes.end, op)),
    }
}

pub fn of(function: &mut Function, origins: &mut Origins, body: &[Stmt], counter: VarId, lanes: u8) -> Partials {
    let site = body.first().map(|first| first.site).unwrap_or_default();
    let ([mut start, mut step, mut finish], mut rows, mut operations) =
        ([(); 3].map(|()| Code::new(site)), HashMap::new(), Vec::new());
    for total in scalars(function, body, counter) {
        let Some(op) = reduced_by(body, &total) else { continue };
        let first = step.save(function, "first", edit::value(counter));
        let row = Row::new(function, origins, total.ty(), lanes.into());
        for lane in 0..i64::from(lanes) {
            start.assign(&row.at(lane.into()), if op == Op::Add { Expr::real(-0.0, total.ty()) } else { total.load() });
        }
        // Iterations that run one by one in between have updated the total itself.
        finish.assign(&total, total.load().binary(op, combined(&row, 0..lanes.into(), op)));
        rows.insert(total, row.of(counter, &first));
        operations.push(op);
    }
    let (has_sum, stores) = (operations.contains(&Op::Add), touches(body).iter().any(|touch| touch.is_write));
    let is_beyond_llvm = (has_sum || stores) && operations.iter().any(|&op| op != Op::Add);
    let is_idempotent = !has_sum && !reads_old_values(body, rows.keys().cloned().collect());
    let mut body = body.to_vec();
    edit::change_places(&mut body, &mut |place| {
        if let Some(own) = rows.get(place) {
            *place = own.clone();
        }
    });
    Partials { body, start: start.block, step: step.block, finish: finish.block, is_beyond_llvm, is_idempotent }
}
