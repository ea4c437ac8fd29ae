//! Folds expressions as they are typed, where no constant is required but one is cheap.

use crate::{Bindings, Evaluator};
use fortile_tree::{Category, Expr, ExprKind, Program};

/// A larger array is left to the program, which may never need it in memory.
const MAX_ELEMENTS_KEPT: usize = 256;
/// The largest array that is worked out on the way to a scalar.
const MAX_ELEMENTS_PASSED: usize = 100_000;

/// Folds a node whose operands have been through here already. What does not fold is left for run time.
pub fn folded(program: &Program, expr: Expr) -> Expr {
    let is_inquiry =
        matches!(expr.kind, ExprKind::Intrinsic(intrinsic, _) if intrinsic.category() == Category::Inquiry);
    let yields_little = expr.rank == 0 || is_inquiry;
    // A scalar that has not folded will not do so now, and to try again would make a long expression quadratic.
    let may_be_constant = |operand: &Expr| is_part_of_constant(program, operand) || (yields_little && operand.rank > 0);
    if !is_inquiry && !expr.operands().into_iter().all(may_be_constant) {
        return expr;
    }
    let limit = if yields_little { MAX_ELEMENTS_PASSED } else { MAX_ELEMENTS_KEPT };
    match (Evaluator { program, bindings: &mut Bindings::default(), limit, takes_targets: false }).value(&expr) {
        // An empty array of strings would forget its length.
        Ok(value) if (1..=MAX_ELEMENTS_KEPT).contains(&value.elements().len()) => {
            Expr { kind: ExprKind::Constant(value), ..expr }
        }
        _ => expr,
    }
}

fn is_part_of_constant(program: &Program, expr: &Expr) -> bool {
    match expr.parent() {
        Some(parent) => is_part_of_constant(program, parent),
        None => program.known_value(expr).is_some(),
    }
}
