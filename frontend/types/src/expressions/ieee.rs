//! The functions of the IEEE modules that cannot be written in Fortran: they are constant, or take a kind.

use super::Expressions;
use fortile_source::{Fallible, Span, fail};
use fortile_tree::constant::largest_integer;
use fortile_tree::{Constant, Expr, ExprKind, Intrinsic, Operator, Type};

/// Up to this one, the processor has the rounding modes as `ieee_arithmetic` numbers them.
const LAST_MODE: i64 = 3;

impl Expressions<'_, '_> {
    /// Nothing for any other intrinsic.
    pub fn ieee_function(
        &mut self,
        intrinsic: Intrinsic,
        args: &[&Expr],
        ty: Type,
        span: Span,
    ) -> Fallible<Option<Expr>> {
        // All kinds of real conform in full, and have every flag.
        let yes = Expr::scalar(ExprKind::Constant(Constant::Logical(true)), ty, span);
        Ok(Some(match (intrinsic, args) {
            (Intrinsic::IeeeSupportStandard, _) => yes,
            // Only the vector unit can flush to zero.
            (Intrinsic::IeeeSupportUnderflowControl, _) => {
                let is_supported = args.first().is_some_and(|x| x.ty.kind() <= 8);
                Expr { kind: ExprKind::Constant(Constant::Logical(is_supported)), ..yes }
            }
            (Intrinsic::IeeeSupportFlag, [flag, ..]) => self.check_is_of(flag, "ieee_flag_type").map(|()| yes)?,
            (Intrinsic::IeeeSupportRounding, [round, ..]) => {
                self.check_is_of(round, "ieee_round_type")?;
                let last = Expr::integer(LAST_MODE, Type::Integer(1), span);
                let mode = self.apply(Intrinsic::Transfer, &[round, &last], span)?;
                self.binary(&Operator::Le, mode, last, span)?
            }
            (Intrinsic::IeeeInt, [number, round, ..]) => {
                self.check_is_of(round, "ieee_round_type")?;
                let Some(function) = self.names().in_module("fortile_ieee_16", "whole_number") else {
                    return fail(span, "'ieee_int' needs the module ieee_arithmetic");
                };
                let function = self.symbol_of(function, span)?;
                let largest = ExprKind::Constant(Constant::Integer(largest_integer(ty.kind())));
                let largest = Expr::scalar(largest, Type::Integer(16), span);
                let actuals = [self.convert(Expr::clone(number), Type::Real(16)), Expr::clone(round), largest];
                let whole =
                    self.function_call(self.procedure_expr(function, span), actuals.map(Into::into).into(), span)?;
                self.convert(whole, ty)
            }
            _ => return Ok(None),
        }))
    }

    fn check_is_of(&self, arg: &Expr, wanted: &str) -> Fallible {
        if matches!(arg.ty, Type::Derived(id) if self.program().types[id].name == wanted) {
            Ok(())
        } else {
            fail(arg.span, format!("expected type({wanted})"))
        }
    }
}
