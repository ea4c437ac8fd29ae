//! Folds expressions as they are typed.

use super::Expressions;
use fortile_fold::{Bindings, Evaluator, NotConstant};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast;
use fortile_tree::{Constant, Expr, SymbolId};

impl Expressions<'_, '_> {
    /// Folds a node whose operands have been folded already.
    pub fn folded(&self, expr: Expr) -> Expr {
        fortile_fold::folded(self.program(), expr)
    }

    pub fn constant(&self, expr: &Expr) -> Fallible<Constant> {
        fortile_fold::evaluate(self.program(), expr).map_err(|failure| {
            let mut waiting = None;
            expr.walk(&mut |part| waiting = waiting.or(part.as_symbol().filter(|&id| self.typer.is_partial(id))));
            match waiting {
                Some(id) => Diagnostic::error(
                    failure.span,
                    format!("the value of '{}' depends on itself", self.symbol(id).name),
                ),
                None => failure.into_diagnostic(),
            }
        })
    }

    pub fn initial_target(&self, pointer: SymbolId, designator: &Expr) -> Fallible<Constant> {
        let outcome =
            Evaluator::new(self.program(), &mut Bindings::default()).initial_target(self.symbol(pointer), designator);
        outcome.map_err(NotConstant::into_diagnostic)
    }

    pub fn constant_integer(&mut self, written: &ast::Expr) -> Fallible<i64> {
        let expr = self.expr(written)?;
        self.constant(&expr)?.as_integer().map_or_else(|| fail(written.span, "expected a scalar integer"), Ok)
    }
}
