//! Functions of angles in degrees or in half turns. The angle is first brought within 45 degrees, which is exact.

use crate::emit::Builder;
use fortile_hir::{Expr, Math, Op, Origin, Place};
use fortile_tree::Intrinsic;
use fortile_tree::constant::Real;

/// `function` is the sine, the cosine or the tangent.
pub fn of_angle(code: &mut Builder, function: Intrinsic, half_turn: i64, x: Expr) -> Expr {
    let (ty, x) = (x.ty(), code.freeze(x));
    let (kind, half, quarter) =
        ((ty.bits() / 8) as u8, Expr::number(half_turn, ty), Expr::real(half_turn as f64 / 2.0, ty));
    let radians = Real::pi(kind) / Real::from_integer(half_turn.into(), kind);
    let radians = match ty.is_wide() {
        true => Place::at(code.module.constant(radians.bits().to_le_bytes().into()), ty, Origin::Unknown).load(),
        false => Expr::real(radians.to_f64(), ty),
    };
    let within_turn = code.freeze(Expr::math(Math::Fabs, [x.clone()]).binary(Op::Rem, Expr::number(2 * half_turn, ty)));
    let is_second_half = within_turn.clone().binary(Op::Ge, half.clone());
    let within_half = code.freeze(is_second_half.clone().select(within_turn.clone() - half.clone(), within_turn));
    let is_obtuse = within_half.clone().binary(Op::Gt, quarter.clone());
    let acute = code.freeze(is_obtuse.clone().select(half - within_half.clone(), within_half));
    let rest = code.freeze(quarter - acute.clone());
    let mut signed_sine = |angle: &Expr, rest: &Expr, is_negative: Expr| {
        let of = |function: Math, angle: &Expr| Expr::math(function, [angle.clone() * radians.clone()]);
        let near_zero = angle.clone().test(Op::Eq, 30).conditional(Expr::real(0.5, ty), of(Math::Sin, angle));
        let value = code.freeze(angle.clone().binary(Op::Gt, rest.clone()).conditional(of(Math::Cos, rest), near_zero));
        is_negative.select(Expr::number(0, ty) - value.clone(), value)
    };
    let sign = Expr::math(Math::Copysign, [Expr::number(1, ty), x]);
    let is_left = is_second_half.clone().binary(Op::Ne, is_obtuse);
    match function {
        Intrinsic::Sin => signed_sine(&acute, &rest, is_second_half) * sign,
        Intrinsic::Cos => signed_sine(&rest, &acute, is_left),
        _ => (signed_sine(&acute, &rest, is_second_half) * sign).binary(Op::Div, signed_sine(&rest, &acute, is_left)),
    }
}
