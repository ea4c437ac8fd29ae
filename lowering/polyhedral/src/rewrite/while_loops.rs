//! Turns a `do while` that only counts into a counted loop, which everything else can then improve.

use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Header, Kind, Label, Op, Stmt, StmtKind, Ty, Unroll, jumps};
use std::collections::BTreeSet;

/// For the whole body of a function.
pub fn make_counted(body: &mut Block) {
    let side_entrances = jumps::side_entrances(body);
    if change(body, &side_entrances) {
        jumps::drop_unused_labels(body);
    }
}

/// Returns whether it found any.
fn change(block: &mut Block, side_entrances: &BTreeSet<Label>) -> bool {
    let mut has_changed = false;
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| has_changed |= change(inner, side_entrances));
        match counted(&statement, block.last()).filter(|code| jumps::labels(code).is_disjoint(side_entrances)) {
            Some(code) => {
                block.extend(code);
                has_changed = true;
            }
            None => block.push(statement),
        }
    }
    has_changed
}

/// The comparison under which a loop goes on, from the test under which it ends.
fn going_on(ends: &Expr) -> Option<(Op, &[Expr])> {
    let Expr::Op(op, _, operands) = ends else { return None };
    match (op, &operands[..]) {
        (Op::Xor, [Expr::Op(op, _, sides), Expr::Int(1, _)]) => Some((*op, sides)),
        (Op::Gt, _) => Some((Op::Le, operands)),
        (Op::Ge, _) => Some((Op::Lt, operands)),
        (Op::Lt, _) => Some((Op::Ge, operands)),
        (Op::Le, _) => Some((Op::Gt, operands)),
        _ => None,
    }
}

/// The loop and the jump that follows it.
fn counted(statement: &Stmt, before: Option<&Stmt>) -> Option<[Stmt; 2]> {
    let StmtKind::Repeat(round) = &statement.kind else { return None };
    let [Stmt { kind: StmtKind::If(ends, exit, otherwise), .. }, body @ .., last] = &round[..] else { return None };
    let StmtKind::Assign(index, Expr::Op(sign @ (Op::Add | Op::Sub), ty, terms)) = &last.kind else { return None };
    let ([jump @ Stmt { kind: StmtKind::Goto(_), .. }], []) = (&exit[..], &otherwise[..]) else { return None };
    let (op, [tested, limit]) = going_on(ends)? else { return None };
    let step = terms[1].as_int()?.checked_mul(if *sign == Op::Add { 1 } else { -1 })?;
    let (var, is_strict) = (index.as_var()?, matches!(op, Op::Lt | Op::Gt));
    let is_approached = matches!((op, step), (Op::Le | Op::Lt, 1..) | (Op::Ge | Op::Gt, ..0));
    // The number before a strict limit must fit in 64 bits.
    let fits = ty.kind == Kind::Integer && (ty.bytes < 8 || ty.bytes == 8 && !is_strict);
    // Another thread may be what changes the limit.
    let is_opaque = |inner: &Stmt| matches!(inner.kind, StmtKind::Call { .. } | StmtKind::Omp(_));
    if !(is_approached && fits && *tested == index.load() && terms[0] == index.load())
        || statement.any(is_opaque)
        || Effects::of(body).vars.contains(&var)
        || !Effects::of(round).spares(limit)
    {
        return None;
    }
    let lower = match before.map(|before| &before.kind) {
        Some(StmtKind::Assign(target, first)) if target == index && Effects::of(round).spares(first) => first.clone(),
        _ => index.load(),
    };
    let upper = limit.clone().convert(Ty::I64) - if is_strict { step.signum() } else { 0 };
    let header = Header { index: index.clone(), lower: lower.convert(Ty::I64), upper, step: step.into() };
    Some([StmtKind::Do(Box::new(header), Unroll::AsLlvmChooses, body.to_vec()).at(statement.site), jump.clone()])
}
