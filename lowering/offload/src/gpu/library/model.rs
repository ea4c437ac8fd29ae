//! The functions that take a real for a fraction and an exponent. Single precision is worked in double, and rounded once.

use super::define;
use super::formula::{is, of, real};
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, FunctionId, Math, Op, Routine, Ty};

const FRACTION_BITS: i64 = f64::MANTISSA_DIGITS as i64 - 1;
const BIAS: i64 = f64::MAX_EXP as i64 - 1;
/// Scaling by two to this power makes a subnormal number normal.
const LIFT: i64 = 64;
/// With an exponent beyond this, any fraction gives zero or infinity.
const FARTHEST: i64 = 1100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    Exponent,
    Fraction,
    Spacing,
    Rrspacing,
    Nearest,
    Scale,
    SetExponent,
}

impl Model {
    pub fn of(routine: Routine) -> Option<Model> {
        use Routine::*;
        Some(match routine {
            Exponent4 | Exponent8 => Model::Exponent,
            Fraction4 | Fraction8 => Model::Fraction,
            Spacing4 | Spacing8 => Model::Spacing,
            Rrspacing4 | Rrspacing8 => Model::Rrspacing,
            Nearest4 | Nearest8 => Model::Nearest,
            Scale4 | Scale8 => Model::Scale,
            SetExponent4 | SetExponent8 => Model::SetExponent,
            _ => return None,
        })
    }
}

fn power_of_two(exponent: Expr) -> Expr {
    (exponent + BIAS).binary(Op::ShiftLeft, FRACTION_BITS.into()).reinterpret(Ty::F64)
}

/// Only the second product can round.
fn scaled(fraction: Expr, exponent: Expr) -> Expr {
    let exponent = exponent.min(FARTHEST.into()).max((-FARTHEST).into());
    let half = exponent.clone().binary(Op::Div, 2.into());
    (fraction * power_of_two(half.clone())).unary(Op::Parenthesised) * power_of_two(exponent - half)
}

/// The fraction and the exponent of a finite number.
fn split(function: &mut Function, code: &mut Code, x: &Expr) -> [Expr; 2] {
    let lift = is(&of(Math::Fabs, x), Op::Lt, f64::MIN_POSITIVE).select(LIFT.into(), 0.into());
    let bits = code.save(function, "bits", (x.clone() * power_of_two(lift.clone())).reinterpret(Ty::I64));
    let exponent = bits.clone().binary(Op::ShiftRight, FRACTION_BITS.into()).and(0x7ff.into()) - (BIAS - 1) - lift;
    let fraction = bits.and((!(0x7ff << FRACTION_BITS)).into()).or(((BIAS - 1) << FRACTION_BITS).into());
    [(x.clone(), fraction.reinterpret(Ty::F64)), (0.into(), exponent)]
        .map(|(of_zero, usual)| code.save(function, "part", is(x, Op::Eq, 0.0).select(of_zero, usual)))
}

/// The bits of numbers of one sign are in the order of their magnitudes.
fn nearest(x: Expr, is_upward: Expr) -> Expr {
    let (ty, word) = (x.ty(), if x.ty() == Ty::F32 { Ty::I32 } else { Ty::I64 });
    let (grows, one) = (x.clone().test(Op::Gt, 0).binary(Op::Eq, is_upward.clone()), Expr::Int(1, word));
    let (bits, least) = (x.clone().reinterpret(word), one.clone().reinterpret(ty));
    let next = grows.clone().select(bits.clone() + one.clone(), bits - one).reinterpret(ty);
    let is_infinite = of(Math::Fabs, &x).binary(Op::Eq, Expr::real(f64::INFINITY, ty));
    let stays = x.clone().binary(Op::Ne, x.clone()).or(is_infinite.and(grows));
    x.clone().test(Op::Eq, 0).select(is_upward.select(least.clone(), least.unary(Op::Neg)), stays.select(x, next))
}

fn value(function: &mut Function, code: &mut Code, model: Model, x: Expr, count: Expr) -> Expr {
    let (ty, wide) = (x.ty(), x.convert(Ty::F64));
    let (digits, tiny) = match ty {
        Ty::F32 => (i64::from(f32::MANTISSA_DIGITS), f64::from(f32::MIN_POSITIVE)),
        _ => (i64::from(f64::MANTISSA_DIGITS), f64::MIN_POSITIVE),
    };
    let ([fraction, exponent], is_finite) =
        (split(function, code, &wide), is(&of(Math::Fabs, &wide), Op::Le, f64::MAX));
    let of_finite = match model {
        Model::Exponent => return is_finite.select(exponent, i64::from(i32::MAX).into()).convert(Ty::I32),
        Model::Scale => {
            let count = count.min((2 * FARTHEST).into()).max((-2 * FARTHEST).into());
            return is_finite.select(scaled(fraction, exponent + count), wide).convert(ty);
        }
        Model::SetExponent | Model::Fraction => scaled(fraction, count),
        Model::Rrspacing => scaled(of(Math::Fabs, &fraction), digits.into()),
        _ => is(&wide, Op::Eq, 0.0).select(real(tiny), scaled(real(1.0), exponent - digits).max(real(tiny))),
    };
    is_finite.select(of_finite, real(f64::NAN)).convert(ty)
}

pub fn definition(id: FunctionId, model: Model, ty: Ty) -> Function {
    match model {
        Model::Nearest => define(id, [ty, Ty::BOOL], |_, _, [x, is_upward]| Some(nearest(x, is_upward))),
        Model::Scale | Model::SetExponent => {
            define(id, [ty, Ty::I64], |function, code, [x, count]| Some(value(function, code, model, x, count)))
        }
        _ => define(id, [ty], |function, code, [x]| Some(value(function, code, model, x, 0.into()))),
    }
}
