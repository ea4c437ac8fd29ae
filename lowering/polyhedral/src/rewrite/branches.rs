//! Turns branches into choices between values, where vectors can then do less work.

use crate::analysis::effort::is_costly;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{is_harmless, mentions_any};
use fortile_hir::{Block, Expr, Function, Kind, Op, Place, Stmt, StmtKind, VarId};
use std::collections::{BTreeMap, BTreeSet};

/// Replaces each branch for which `merged` has code, given what holds its condition.
fn replace_branches(
    function: &mut Function,
    block: &mut Block,
    merged: &impl Fn(&Expr, &[Stmt], &[Stmt]) -> Option<Block>,
) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|inner| replace_branches(function, inner, merged));
        match &statement.kind {
            StmtKind::If(condition, then, otherwise) if merged(condition, then, otherwise).is_some() => {
                let mut code = Code::new(statement.site);
                let holds = code.save(function, "holds", condition.clone());
                block.extend(code.block.into_iter().chain(merged(&holds, then, otherwise).into_iter().flatten()));
            }
            _ => block.push(statement),
        }
    }
}

/// For branches that only pick subscripts, as an upwind scheme does.
pub fn select_indices(function: &mut Function, block: &mut Block) {
    replace_branches(function, block, &|holds, then, otherwise| {
        let arms = [integers_set(then)?, integers_set(otherwise)?];
        let set: BTreeSet<VarId> = arms[0].keys().copied().collect();
        if set.is_empty()
            || !arms[1].keys().eq(&set)
            || arms.iter().flat_map(BTreeMap::values).any(|value| mentions_any(value, &set))
        {
            return None;
        }
        let chosen = |var: VarId| {
            let value = holds.clone().select(arms[0][&var].clone(), arms[1][&var].clone());
            StmtKind::Assign(Place::Var(var, value.ty()), value).at(then[0].site)
        };
        Some(set.into_iter().map(chosen).collect())
    });
}

/// The last values of the variables, if the block does nothing but set integers in ways that cannot fail.
fn integers_set(block: &[Stmt]) -> Option<BTreeMap<VarId, Expr>> {
    let mut values = BTreeMap::new();
    for statement in block {
        let StmtKind::Assign(Place::Var(var, ty), value) = &statement.kind else { return None };
        let value =
            Some(edit::substituted(value, &values)).filter(|value| ty.kind == Kind::Integer && is_harmless(value))?;
        values.insert(*var, value);
    }
    Some(values)
}

/// Arms that do the same costly operations on different operands become one, which chooses the operands.
pub fn merge_arms(function: &mut Function, block: &mut Block) {
    replace_branches(function, block, &|holds, then, otherwise| {
        let merged = |(one, other): (&Stmt, &Stmt)| match (&one.kind, &other.kind) {
            (StmtKind::Assign(target, value), StmtKind::Assign(same, other)) if target == same => {
                Some(StmtKind::Assign(target.clone(), either(holds, value, other)?).at(one.site))
            }
            _ => None,
        };
        (then.len() == otherwise.len() && is_costly(then))
            .then(|| then.iter().zip(otherwise).map(merged).collect())
            .flatten()
    });
}

/// Nothing if the two differ in more than their leaves.
fn either(holds: &Expr, one: &Expr, other: &Expr) -> Option<Expr> {
    match (one, other) {
        _ if one == other => Some(one.clone()),
        _ if one.ty() != other.ty() => None,
        // Its exponent must stay a constant.
        (Expr::Op(Op::Power, _, own), Expr::Op(Op::Power, _, others)) if own[1] != others[1] => None,
        (Expr::Op(op, ty, own), Expr::Op(same, _, others)) if op == same && own.len() == others.len() => {
            Some(Expr::Op(
                *op,
                *ty,
                own.iter().zip(others).map(|(one, other)| either(holds, one, other)).collect::<Option<_>>()?,
            ))
        }
        (Expr::Op(..), _) | (_, Expr::Op(..)) => None,
        _ => Some(holds.clone().conditional(one.clone(), other.clone())),
    }
}
