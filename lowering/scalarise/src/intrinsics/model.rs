//! The functions that take a real for a fraction and an exponent.

use super::saturated;
use crate::emit::Builder;
use fortile_hir::{Expr, Math, Op, Routine, Ty};
use fortile_tree::Intrinsic;
use fortile_tree::constant::Real;

/// `other` is the second argument, if there is one.
pub fn evaluate(code: &mut Builder, intrinsic: Intrinsic, x: Expr, other: Expr) -> Expr {
    let (other, routines) = match intrinsic {
        Intrinsic::Exponent => (None, [Routine::Exponent4, Routine::Exponent8]),
        Intrinsic::Fraction => (None, [Routine::Fraction4, Routine::Fraction8]),
        Intrinsic::Spacing => (None, [Routine::Spacing4, Routine::Spacing8]),
        Intrinsic::Rrspacing => (None, [Routine::Rrspacing4, Routine::Rrspacing8]),
        Intrinsic::Nearest => (Some(other.test(Op::Gt, 0)), [Routine::Nearest4, Routine::Nearest8]),
        Intrinsic::Scale => (Some(saturated(other)), [Routine::Scale4, Routine::Scale8]),
        _ => (Some(saturated(other)), [Routine::SetExponent4, Routine::SetExponent8]),
    };
    if x.ty().is_wide() {
        return of_wide(code, intrinsic, x, other.unwrap_or(0.into()));
    }
    code.ask(routines[usize::from(x.ty() == Ty::F64)], [x].into_iter().chain(other).collect::<Vec<_>>())
}

/// LLVM's runtime lacks quad precision.
fn of_wide(code: &mut Builder, intrinsic: Intrinsic, x: Expr, other: Expr) -> Expr {
    let (ty, x) = (x.ty(), code.freeze(x));
    let (kind, infinity) = ((ty.bits() / 8) as u8, Expr::real(f64::INFINITY, ty));
    let (digits, least) = (i64::from(Real::digits(kind)), i64::from(Real::tiny(kind).exponent()));
    let scaled = |value: Expr, exponent: Expr| Expr::math(Math::Scale, [value, exponent]);
    let (size, is_zero) = (Expr::math(Math::Fabs, [x.clone()]), x.clone().test(Op::Eq, 0));
    let exponent = is_zero.clone().conditional(0.into(), Expr::math(Math::Logb, [x.clone()]).convert(Ty::I64) + 1);
    let of_finite = match intrinsic {
        Intrinsic::Scale => return scaled(x, other),
        Intrinsic::Nearest => {
            return Expr::math(Math::NextAfter, [x, other.select(infinity.clone(), infinity.unary(Op::Neg))]);
        }
        Intrinsic::Exponent => exponent,
        Intrinsic::Fraction | Intrinsic::SetExponent => scaled(x.clone(), other - exponent),
        Intrinsic::Rrspacing => scaled(size.clone(), Expr::from(digits) - exponent),
        _ => scaled(Expr::number(1, ty), is_zero.select(least.into(), exponent - (digits - 1)).max(least.into()) - 1),
    };
    let otherwise =
        if intrinsic == Intrinsic::Exponent { i64::from(i32::MAX).into() } else { Expr::real(f64::NAN, ty) };
    x.clone()
        .binary(Op::Eq, x)
        .conditional(size.binary(Op::Ne, infinity), false.into())
        .conditional(of_finite, otherwise)
}
