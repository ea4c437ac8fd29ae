//! Replaces scalar temporaries by their values, so that bounds and subscripts show their affine form.

use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::is_loop;
use fortile_hir::edit::substituted;
use fortile_hir::effects::{Effects, mentions_any};
use fortile_hir::{Block, Expr, Kind, Op, Place, StmtKind, VarId};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

const LARGEST_VALUE: usize = 64;

pub fn propagate(block: &mut Block, live_after: &Live) {
    forward(block, &Effects::of(block), Known::default());
    // Each round drops the temporaries that only the previous round's were reading.
    while drop_dead_assignments(block, &Liveness::of(block, live_after), live_after) {}
}

#[derive(Clone, Default)]
struct Known {
    values: BTreeMap<VarId, Expr>,
    /// Numbers that replace their variable only in inner loops, where they hide the operands of a product.
    for_inner_loops: BTreeMap<VarId, Expr>,
}

impl Known {
    fn forget(&mut self, changed: &BTreeSet<VarId>) {
        for values in [&mut self.values, &mut self.for_inner_loops] {
            values.retain(|var, value| !changed.contains(var) && !mentions_any(value, changed));
        }
    }
}

fn forward(block: &mut Block, region: &Effects, at_entry: Known) {
    let mut known = at_entry.clone();
    for statement in block {
        statement.expressions_mut().into_iter().for_each(|expr| *expr = substituted(expr, &known.values));
        known.forget(&Effects::of(slice::from_ref(statement)).vars);
        match &statement.kind {
            StmtKind::Label(_) => known = at_entry.clone(),
            StmtKind::Assign(Place::Var(var, ty), value) => {
                if value.size() > LARGEST_VALUE || value.mentions(*var) || !region.spares_memory_of(value) {
                    continue;
                }
                if matches!(ty.kind, Kind::Integer | Kind::Pointer) && !value.any(is_real) {
                    known.values.insert(*var, value.clone());
                } else if is_scaled_element(value) {
                    known.for_inner_loops.insert(*var, value.clone());
                }
            }
            _ => {
                let mut inside = known.clone();
                if is_loop(statement) {
                    inside.values.append(&mut inside.for_inner_loops);
                }
                statement.blocks_mut().into_iter().for_each(|inner| forward(inner, region, inside.clone()));
            }
        }
    }
}

fn is_real(expr: &Expr) -> bool {
    matches!(expr.ty().kind, Kind::Real | Kind::Complex)
}

fn is_scaled_element(value: &Expr) -> bool {
    match value {
        Expr::Op(Op::Mul | Op::Neg | Op::Parenthesised, _, operands) => operands.iter().all(is_scaled_element),
        Expr::Op(..) => false,
        _ => true,
    }
}

fn drop_dead_assignments(block: &mut Block, liveness: &Liveness, after: &Live) -> bool {
    let mut has_dropped = false;
    let mut afters = liveness.after_each(block, after).into_iter();
    block.retain_mut(|statement| {
        let after = afters.next().unwrap_or_default();
        let inside = liveness.inside(statement, &after);
        for inner in statement.blocks_mut() {
            has_dropped |= drop_dead_assignments(inner, liveness, &inside);
        }
        let is_dead = matches!(statement.kind, StmtKind::Assign(Place::Var(var, _), _) if !after.contains(var));
        has_dropped |= is_dead;
        !is_dead
    });
    has_dropped
}
