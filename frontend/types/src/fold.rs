//! Folds expressions as they are typed.

use crate::analyser::Analyser;
use fortile_fold::NotConstant;
pub(crate) use fortile_fold::{Bindings, Evaluator, MAX_ELEMENTS};
use fortile_source::{Fallible, fail};
use fortile_syntax::ast;
use fortile_tree::{Constant, Expr};

impl Analyser<'_> {
    /// Folds a node whose operands have been folded already.
    pub fn folded(&self, expr: Expr) -> Expr {
        fortile_fold::folded(&self.program, expr)
    }

    pub fn constant(&self, expr: &Expr) -> Fallible<Constant> {
        fortile_fold::evaluate(&self.program, expr).map_err(NotConstant::into_diagnostic)
    }

    pub fn constant_integer(&mut self, written: &ast::Expr) -> Fallible<i64> {
        let expr = self.expr(written)?;
        self.constant(&expr)?.as_integer().map_or_else(|| fail(written.span, "expected a scalar integer"), Ok)
    }
}
