//! What a block may change, and which expressions can be evaluated early.

use fortile_hir::{Expr, Op, Origin, Place, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Effects {
    pub vars: BTreeSet<VarId>,
    origins: BTreeSet<Origin>,
}

impl Effects {
    pub fn of(block: &[Stmt]) -> Effects {
        let mut effects = Effects::default();
        block.iter().for_each(|statement| statement.walk(&mut |inner| effects.add(inner)));
        effects
    }

    fn add(&mut self, statement: &Stmt) {
        for target in statement.targets() {
            match target {
                Place::Var(var, _) => self.vars.insert(*var),
                Place::Memory(memory) => self.origins.insert(memory.origin),
            };
        }
        if let Some(construct) = statement.as_construct() {
            self.vars.extend(construct.locals.iter().copied().chain(construct.private_copies()));
        }
        // A directive may let the writes of other threads be seen.
        if matches!(statement.kind, StmtKind::Call { .. } | StmtKind::Omp(_)) {
            self.origins.insert(Origin::Unknown);
            for expression in statement.expressions() {
                expression.walk(&mut |part| {
                    if let Expr::Address(Place::Var(var, _)) = part {
                        self.vars.insert(*var);
                    }
                });
            }
        }
    }

    pub fn spares_memory_of(&self, expr: &Expr) -> bool {
        !expr.any(|part| match part {
            Expr::Load(Place::Memory(memory)) => {
                memory.is_volatile || self.origins.iter().any(|origin| origin.may_overlap(memory.origin))
            }
            _ => false,
        })
    }

    /// Whether the expression has one value throughout the block.
    pub fn spares(&self, expr: &Expr) -> bool {
        self.spares_memory_of(expr) && !mentions_any(expr, &self.vars)
    }
}

pub fn mentions_any(expr: &Expr, vars: &BTreeSet<VarId>) -> bool {
    expr.any(|part| part.place().and_then(Place::as_var).is_some_and(|var| vars.contains(&var)))
}

/// Whether this node alone can fault where the program would not have evaluated it.
pub fn may_trap(expr: &Expr) -> bool {
    match expr {
        Expr::Load(Place::Memory(memory)) => {
            !memory.always_exists || memory.subscripts.iter().any(|subscript| subscript.index != subscript.lower)
        }
        Expr::Op(Op::Div | Op::Rem, ty, operands) if ty.kind == fortile_hir::Kind::Integer => {
            operands[1].as_int().is_none_or(|divisor| divisor <= 0)
        }
        _ => false,
    }
}

pub fn is_speculable(expr: &Expr) -> bool {
    !expr.any(may_trap)
}

pub fn is_loop(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Do(..) | StmtKind::Repeat(_) | StmtKind::Nest(..))
}

pub fn has_loop(block: &[Stmt]) -> bool {
    block.iter().any(|statement| statement.any(is_loop))
}

/// Counts the nodes of all expressions, as a measure of code size.
pub fn size(block: &[Stmt]) -> usize {
    let mut total = 0;
    for statement in block {
        statement.walk(&mut |inner| total += inner.expressions().into_iter().map(Expr::size).sum::<usize>());
    }
    total
}
