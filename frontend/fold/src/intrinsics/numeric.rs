//! Elemental functions of numbers.

use super::{Call, angles};
use crate::arrays::resized;
use crate::complex::Complex;
use crate::failure::{Outcome, Reason};
use crate::operators::extreme;
use crate::{converted, library, scalars};
use fortile_tree::constant::{Real, Round, largest_integer};
use fortile_tree::{Constant, Intrinsic, Type};
use std::cmp::Ordering;

const IOSTAT_END: i128 = -1;
const IOSTAT_EOR: i128 = -2;

pub(super) fn elemental(call: Call) -> Outcome<Constant> {
    match (call.intrinsic, call.value(0)?) {
        (Intrinsic::Max, first) => extreme_argument(call, first, Ordering::Greater),
        (Intrinsic::Min, first) => extreme_argument(call, first, Ordering::Less),
        (Intrinsic::Cmplx, _) => {
            let part = |position| scalars::real(&converted(call.value(position)?, Type::Real(call.result.kind()))?);
            Ok(Constant::Complex(part(0)?, part(1)?))
        }
        (_, &Constant::Integer(first)) => of_integer(call, first),
        (_, &Constant::Real(first)) => of_real(call, first),
        (_, &Constant::Complex(re, im)) => of_complex(call, Complex { re, im }),
        _ => Err(Reason::NeedsRunTime),
    }
}

fn extreme_argument(call: Call, first: &Constant, wanted: Ordering) -> Outcome<Constant> {
    let given = || call.values.iter().flatten();
    let best = given().fold(first, |best, other| extreme(wanted, best, other));
    resized(best, given().filter_map(Constant::length).max().unwrap_or(0))
}

fn of_integer(call: Call, a: i128) -> Outcome<Constant> {
    let remainder = || match call.integer(1)? {
        0 => Err(Reason::DivisionByZero),
        p => Ok(a.wrapping_rem(p)),
    };
    let result = match call.intrinsic {
        Intrinsic::IsIostatEnd => return Ok(Constant::Logical(a == IOSTAT_END)),
        Intrinsic::IsIostatEor => return Ok(Constant::Logical(a == IOSTAT_EOR)),
        Intrinsic::Abs => a.checked_abs(),
        Intrinsic::Dim => a.max(call.integer(1)?).checked_sub(call.integer(1)?),
        Intrinsic::Mod => Some(remainder()?),
        Intrinsic::Modulo => {
            let (remainder, p) = (remainder()?, call.integer(1)?);
            Some(if remainder != 0 && (remainder < 0) != (p < 0) { remainder + p } else { remainder })
        }
        Intrinsic::Sign if (a < 0) == (call.integer(1)? < 0) => Some(a),
        Intrinsic::Sign => a.checked_neg(),
        _ => return Err(Reason::NeedsRunTime),
    };
    scalars::fitted(result, call.result.kind())
}

fn of_real(call: Call, x: Real) -> Outcome<Constant> {
    use Intrinsic::*;
    if let Some(function) = library::real_function(call.intrinsic) {
        return Ok(Constant::Real(function.of(x)));
    }

    Ok(Constant::Real(match call.intrinsic {
        Isnan => return Ok(Constant::Logical(x.is_nan())),
        IeeeIsFinite => return Ok(Constant::Logical(x.is_finite())),
        Exponent if x.is_finite() => return Ok(Constant::Integer(x.exponent().into())),
        Exponent => return Ok(Constant::Integer(largest_integer(call.result.kind()))),
        _ if let Some((function, half_turn)) = call.intrinsic.in_radians() => angles::of_angle(function, half_turn, x),
        Abs => x.abs(),
        Aint => x.to_whole(Round::TowardZero),
        Anint | Nint => x.to_whole(Round::NearestTiesToAway),
        Ceiling => x.to_whole(Round::TowardPositive),
        Floor => x.to_whole(Round::TowardNegative),
        Atan2 => library::ATAN2.of(x, call.real(1)?),
        Hypot => library::HYPOT.of(x, call.real(1)?),
        Dim if is_greater(x, call.real(1)?) => x - call.real(1)?,
        Dim => zero(x),
        Mod => x % call.real(1)?,
        Modulo => modulo(x, call.real(1)?),
        Sign => x.with_sign_of(call.real(1)?),
        Nearest => {
            let direction = call.real(1)?;
            if is_greater(direction, zero(direction)) { x.next_up() } else { -(-x).next_up() }
        }
        Scale => x.scaled(power_of_two(call)?),
        Fraction | Rrspacing | SetExponent | Spacing => in_model(call, x)?,
        _ => return Err(Reason::NeedsRunTime),
    }))
}

fn zero(like: Real) -> Real {
    Real::zero(like.kind())
}

fn is_greater(x: Real, y: Real) -> bool {
    x.compare(y) == Some(Ordering::Greater)
}

fn modulo(a: Real, p: Real) -> Real {
    let remainder = a % p;
    let has_wrong_sign = !remainder.is_zero() && remainder.has_sign() != p.has_sign();
    if has_wrong_sign { remainder + p } else { remainder }.with_sign_of(p)
}

/// The second argument of `scale` or `set_exponent`. A larger one would have the same effect.
fn power_of_two(call: Call) -> Outcome<i32> {
    Ok(call.integer(1)?.clamp(-100_000, 100_000) as i32)
}

/// The functions that take a number apart into its fraction and its exponent.
fn in_model(call: Call, x: Real) -> Outcome<Real> {
    let kind = x.kind();
    if !x.is_finite() {
        return Ok(if x.is_nan() { x } else { Real::nan(kind) });
    }
    let fraction = x.scaled(-x.exponent());
    Ok(match call.intrinsic {
        Intrinsic::Fraction => fraction,
        Intrinsic::Rrspacing => fraction.abs().scaled(Real::digits(kind)),
        Intrinsic::SetExponent => fraction.scaled(power_of_two(call)?),
        _ => {
            let (spacing, tiny) = (Real::one(kind).scaled(x.exponent() - Real::digits(kind)), Real::tiny(kind));
            if x.is_zero() || is_greater(tiny, spacing) { tiny } else { spacing }
        }
    })
}

fn of_complex(call: Call, z: Complex) -> Outcome<Constant> {
    match call.intrinsic {
        Intrinsic::Abs => Ok(Constant::Real(library::HYPOT.of(z.re, z.im))),
        Intrinsic::Aimag => Ok(Constant::Real(z.im)),
        Intrinsic::Conjg => Ok(Constant::Complex(z.re, -z.im)),
        other => Ok(library::complex_function(other).ok_or(Reason::NeedsRunTime)?.of(z).into()),
    }
}
