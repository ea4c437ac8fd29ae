//! Gives each lane a total of its own, for extremes and for the sums of declared reductions.

use super::stack_row;
use fortile_hir::edit::Origins;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Kind, Op, Place, Stmt, StmtKind, Subscript, VarId};
use std::collections::BTreeMap;
use std::slice;

pub struct Partials {
    pub body: Block,
    /// To run before all vectors, before each, and after all.
    pub start: Block,
    pub step: Block,
    pub finish: Block,
    /// Whether there is an extreme beside a sum, which LLVM does not vectorise.
    pub is_mixed: bool,
}

/// `Add`, `Min` or `Max`, if the value is the variable with other things added to it or compared with it.
fn operation(value: &Expr, total: VarId, may_regroup: bool) -> Option<Op> {
    let Expr::Op(op, _, operands) = value else { return None };
    let mut holders = operands.iter().enumerate().filter(|(_, operand)| operand.mentions(total));
    let ((side, inner), None) = (holders.next()?, holders.next()) else { return None };
    let own = match op {
        Op::Regroup => return operation(inner, total, true),
        Op::Add | Op::Sub if may_regroup && (*op == Op::Add || side == 0) => Op::Add,
        Op::Min | Op::Max => *op,
        _ => return None,
    };
    (inner.as_var() == Some(total) || operation(inner, total, may_regroup) == Some(own)).then_some(own)
}

/// The one operation by which a body updates a real variable, if it does so in each iteration and has no other use for it.
fn reduced_by(body: &[Stmt], total: VarId) -> Option<Op> {
    let uses_it = |statement: &&Stmt| {
        Effects::of(slice::from_ref(statement)).vars.contains(&total)
            || statement.any(|inner| inner.expressions().into_iter().any(|own| own.mentions(total)))
    };
    let mut operations = body.iter().filter(uses_it).map(|statement| match &statement.kind {
        StmtKind::Assign(Place::Var(var, ty), value) if *var == total && ty.kind == Kind::Real => {
            operation(value, total, false)
        }
        _ => None,
    });
    let first = operations.next()??;
    operations.all(|other| other == Some(first)).then_some(first)
}

pub fn of(function: &mut Function, origins: &mut Origins, body: &[Stmt], counter: VarId, lanes: u8) -> Partials {
    let site = body.first().map(|first| first.site).unwrap_or_default();
    let ([mut start, mut step, mut finish], mut rows, mut operations) =
        ([(); 3].map(|()| Code::new(site)), BTreeMap::new(), Vec::new());
    for (total, op) in Effects::of(body).vars.into_iter().filter_map(|var| Some((var, reduced_by(body, var)?))) {
        let (whole, first) =
            (Place::Var(total, function.vars[total].ty), step.save(function, "first", edit::value(counter)));
        let row = stack_row(function, origins, total, lanes.into());
        let at = |index: Expr, lower: Expr| {
            let mut element = row.clone();
            element.subscripts[0] = Subscript { index, lower, ..element.subscripts[0].clone() };
            Place::from(element)
        };
        for lane in 0..i64::from(lanes) {
            let own = at(lane.into(), 0.into());
            start.assign(&own, if op == Op::Add { Expr::real(-0.0, whole.ty()) } else { whole.load() });
            finish.assign(&whole, whole.load().binary(op, own.load()));
        }
        rows.insert(total, at(edit::value(counter), first));
        operations.push(op);
    }
    let mut body = body.to_vec();
    edit::rename(&mut body, &rows);
    let is_mixed = operations.contains(&Op::Add) && operations.iter().any(|&op| op != Op::Add);
    Partials { body, start: start.block, step: step.block, finish: finish.block, is_mixed }
}
