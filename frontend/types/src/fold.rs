//! Folds expressions as they are typed.

use crate::analyser::Analyser;
use crate::*;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast;
pub(crate) use fortile_tree::fold::{Bindings, MAX_ELEMENTS};

/// Larger arrays are folded only where a constant is required.
const MAX_EAGER_ELEMENTS: i64 = 256;

impl Analyser<'_> {
    /// Folds a node whose operands have been folded already.
    pub fn folded(&self, expr: Expr) -> Expr {
        let is_known = |operand: &Expr| {
            operand.as_constant().is_some()
                || operand.root().is_some_and(|id| matches!(self.symbol(id).class, Class::Constant(_)))
        };
        let is_inquiry =
            matches!(expr.kind, ExprKind::Intrinsic(intrinsic, _) if intrinsic.category() == Category::Inquiry);
        let is_small = || {
            expr.rank == 0
                || self
                    .program
                    .static_shape(&expr)
                    .iter()
                    .try_fold(1i64, |count, extent| count.checked_mul((*extent)?))
                    .is_some_and(|count| (1..=MAX_EAGER_ELEMENTS).contains(&count))
        };
        let is_ready = is_inquiry || (expr.operands().into_iter().all(is_known) && is_small());
        match is_ready.then(|| self.program.evaluate(&expr, &mut Vec::new())).flatten() {
            Some(value) => Expr { kind: ExprKind::Constant(value), ..expr },
            None => expr,
        }
    }

    pub fn constant(&self, expr: &Expr) -> Fallible<Constant> {
        self.program.evaluate(expr, &mut Vec::new()).ok_or_else(|| {
            let limits = format!("it must use only constants and intrinsics that fold, must not overflow, and may have at most {MAX_ELEMENTS} elements");
            Diagnostic::error(expr.span, "expected a constant expression").with_help(limits)
        })
    }

    pub fn constant_integer(&mut self, written: &ast::Expr) -> Fallible<i64> {
        let expr = self.expr(written)?;
        self.constant(&expr)?.as_integer().map_or_else(|| fail(written.span, "expected a scalar integer"), Ok)
    }
}
