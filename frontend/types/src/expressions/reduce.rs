//! The intrinsic `reduce`.

use super::{Actual, Expressions};
use fortile_source::{Fallible, fail};
use fortile_tree::{Attrs, Constant, Expr, ExprKind, Length, Type};

impl Expressions<'_, '_> {
    /// The operation, called on two variables that stand for any elements. So it is checked, and its effects are
    /// known, like those of any call.
    pub(super) fn reduction_step(&mut self, array: &Expr, operation: Expr) -> Fallible<Expr> {
        let (ty, span) = (array.ty, operation.span);
        let signature = operation
            .whole()
            .filter(|_| operation.ty == Type::Procedure)
            .and_then(|id| self.program().signature_of(id));
        if signature
            .is_none_or(|own| !own.attrs.contains(Attrs::PURE) || own.dummies.len() != 2 || own.result.is_none())
        {
            return fail(span, "the operation of 'reduce' is a pure function of two arguments");
        }
        let length = self.program().static_length(array).map(|length| Expr::integer(length, Type::INDEX, span));
        let elements = ["left", "right"].map(|name| self.typer.new_variable(name, ty, span));
        for element in elements.into_iter().filter(|_| ty.is_character()) {
            self.symbol_mut(element).length = length.clone().map_or(Length::Assumed, Length::Given);
        }
        let actuals = elements.map(|element| Actual::from(self.symbol_expr(element, span)));
        let step = self.function_call(operation, actuals.into(), span)?;
        if step.rank > 0 || !self.program().same_type(step.ty, ty) {
            return fail(span, "the operation of 'reduce' returns a scalar of the array's type");
        }
        let bindings = elements.map(|element| (element, Expr::scalar(ExprKind::Constant(Constant::Null), ty, span)));
        Ok(Expr::scalar(ExprKind::Let(bindings.into(), Box::new(step)), ty, span))
    }
}
