//! Lets each lane jump ahead in a linear congruential sequence, such as `seed = iand(a*seed + c, 2**k - 1)`.
//!
//! Any number of such steps is again one step, with another factor and another addend. Integers wrap, so it is exact.

use super::stack_row::Row;
use fortile_hir::edit::{self, Code, Origins};
use fortile_hir::effects::{Effects, is_harmless};
use fortile_hir::{Block, Expr, Function, Kind, Op, Place, Stmt, StmtKind, VarId, jumps};
use std::collections::BTreeMap;
use std::slice;

pub struct Leaps {
    /// It reads the state before its vector, and sets it no longer.
    pub body: Block,
    /// To run before all vectors, before each, and after each.
    pub start: Block,
    pub before: Block,
    pub after: Block,
}

/// The steps that each iteration takes.
struct Sequence<'a> {
    state: Place,
    /// Without the mask.
    steps: Vec<&'a Expr>,
    /// All ones if there is none.
    mask: i64,
}

fn is_linear(expr: &Expr, state: VarId, effects: &Effects) -> bool {
    let is_fixed = |part: &Expr| effects.spares(part) && is_harmless(part);
    match expr {
        Expr::Op(Op::Add | Op::Sub | Op::Mul, _, sides) => [[0, 1], [1, 0]]
            .iter()
            .any(|&[one, other]| is_fixed(&sides[one]) && is_linear(&sides[other], state, effects)),
        Expr::Op(Op::Parenthesised, _, inner) => is_linear(&inner[0], state, effects),
        _ => expr.as_var() == Some(state),
    }
}

fn without_mask(value: &Expr) -> (&Expr, i64) {
    match value {
        Expr::Op(Op::And, _, sides)
            if let Some(mask) = sides[1].as_int().filter(|mask| mask & mask.wrapping_add(1) == 0) =>
        {
            (&sides[0], mask)
        }
        _ => (value, -1),
    }
}

fn multiplies(value: &Expr, state: VarId) -> bool {
    value.any(|part| matches!(part, Expr::Op(Op::Mul, ..)) && part.mentions(state))
}

/// A quick test.
pub fn may_have_one(block: &[Stmt]) -> bool {
    block.iter().any(|statement| {
        statement.any(|inner| match &inner.kind {
            StmtKind::Assign(Place::Var(var, ty), value) => ty.kind == Kind::Integer && multiplies(value, *var),
            _ => false,
        })
    })
}

fn sequence<'a>(body: &'a [Stmt], state: &Place, effects: &Effects) -> Option<Sequence<'a>> {
    let (var, mut steps, mut is_sure) = (state.as_var()?, Vec::new(), true);
    for statement in body {
        match &statement.kind {
            StmtKind::Assign(target, value) if target == state && is_sure => steps.push(without_mask(value)),
            _ if Effects::of(slice::from_ref(statement)).vars.contains(&var) => return None,
            _ => is_sure &= jumps::is_closed(slice::from_ref(statement)),
        }
    }
    let mask = steps.first()?.1;
    let is_congruence = steps.iter().all(|&(step, own)| own == mask && is_linear(step, var, effects));
    (is_congruence && steps.iter().any(|step| multiplies(step.0, var))).then(|| Sequence {
        state: state.clone(),
        steps: steps.into_iter().map(|step| step.0).collect(),
        mask,
    })
}

/// Nothing if the body has no such sequence.
pub fn of(function: &mut Function, origins: &mut Origins, body: &[Stmt], counter: VarId, lanes: u8) -> Option<Leaps> {
    let mut effects = Effects::of(body);
    effects.vars.insert(counter);
    let states = effects.vars.iter().map(|&var| Place::Var(var, function.vars[var].ty));
    let sequences: Vec<_> = states
        .filter(|state| state.ty().kind == Kind::Integer)
        .filter_map(|state| sequence(body, &state, &effects))
        .collect();
    sequences.first()?;

    let [mut start, mut before, mut own, mut after] = [(); 4].map(|()| Code::new(body[0].site));
    let (first, mut names) = (before.save(function, "first", edit::value(counter)), BTreeMap::new());
    for Sequence { state, steps, mask } in sequences {
        let (var, number) = (state.as_var()?, |value| Expr::Int(value, state.ty()));
        let [factors, addends, masks] = [(); 3].map(|()| Row::new(function, origins, state.ty(), lanes.into()));
        let (mut factor, mut addend) = (number(1), number(0));
        for lane in 0..i64::from(lanes) {
            start.assign(&factors.at(lane.into()), factor.clone());
            start.assign(&addends.at(lane.into()), addend.clone());
            start.assign(&masks.at(lane.into()), number(if lane == 0 { -1 } else { mask }));
            for step in &steps {
                let from = |value: Expr| edit::substituted(step, &BTreeMap::from([(var, value)]));
                factor = start.save(function, "factor", from(factor) - from(number(0)));
                addend = start.save(function, "addend", from(addend));
            }
        }
        let [factors, addends, masks] = [factors, addends, masks].map(|row| row.of(counter, &first).load());
        let in_lane = edit::twin(function, var);
        own.assign(&in_lane, (factors * state.load() + addends).and(masks));
        after.assign(&state, (factor * state.load() + addend).and(number(mask)));
        names.insert(var, in_lane);
    }
    let mut body = body.to_vec();
    edit::rename(&mut body, &names);
    Some(Leaps { body: [own.block, body].concat(), start: start.block, before: before.block, after: after.block })
}
