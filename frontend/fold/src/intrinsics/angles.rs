//! Functions of angles in degrees or in half turns, in the steps that compiled code takes.

use crate::library::real_function;
use fortile_tree::Intrinsic;
use fortile_tree::constant::Real;
use std::cmp::Ordering;

/// `function` is the sine, the cosine or the tangent.
pub(super) fn of_angle(function: Intrinsic, half_turn: i64, x: Real) -> Real {
    let number = |value: i64| Real::from_integer(value.into(), x.kind());
    let (half, is_above) = (number(half_turn), |a: Real, b: Real| a.compare(b) == Some(Ordering::Greater));
    let (quarter, within_turn) = (half / number(2), x.abs() % (half * number(2)));
    let is_second_half = !is_above(half, within_turn);
    let within_half = if is_second_half { within_turn - half } else { within_turn };
    let is_obtuse = is_above(within_half, quarter);
    let acute = if is_obtuse { half - within_half } else { within_half };
    let sine = |angle: Real, rest: Real| {
        let (function, angle) = if is_above(angle, rest) { (Intrinsic::Cos, rest) } else { (Intrinsic::Sin, angle) };
        if function == Intrinsic::Sin && angle == number(30) {
            return number(1) / number(2);
        }
        real_function(function).expect("it is in the library").of(angle * (Real::pi(x.kind()) / half))
    };
    let signed = |value: Real, is_negative: bool| if is_negative { number(0) - value } else { value };
    let of_sine = signed(sine(acute, quarter - acute), is_second_half);
    let of_sine = if x.has_sign() { -of_sine } else { of_sine };
    let of_cosine = signed(sine(quarter - acute, acute), is_second_half != is_obtuse);
    match function {
        Intrinsic::Sin => of_sine,
        Intrinsic::Cos => of_cosine,
        _ => of_sine / of_cosine,
    }
}
