//! Elemental intrinsic functions.

use super::{angles, model};
use crate::emit::{Builder, Value, arithmetic, complex, stored, text};
use fortile_hir::{self as hir, Expr, Math, Op, Ty};
use fortile_tree::{Intrinsic, Type};

fn library_function(intrinsic: Intrinsic) -> Option<Math> {
    use Intrinsic::*;
    Some(match intrinsic {
        Acos => Math::Acos,
        Acosh => Math::Acosh,
        Asin => Math::Asin,
        Asinh => Math::Asinh,
        Atan => Math::Atan,
        Atan2 => Math::Atan2,
        Atanh => Math::Atanh,
        BesselJ0 => Math::BesselJ0,
        BesselJ1 => Math::BesselJ1,
        BesselY0 => Math::BesselY0,
        BesselY1 => Math::BesselY1,
        Cos => Math::Cos,
        Cosh => Math::Cosh,
        Erf => Math::Erf,
        Erfc => Math::Erfc,
        Exp => Math::Exp,
        Gamma => Math::Gamma,
        Hypot => Math::Hypot,
        Log => Math::Log,
        Log10 => Math::Log10,
        LogGamma => Math::LogGamma,
        Sin => Math::Sin,
        Sinh => Math::Sinh,
        Sqrt => Math::Sqrt,
        Tan => Math::Tan,
        Tanh => Math::Tanh,
        _ => return None,
    })
}

/// Unlike the machine's, this shift may be by the whole width.
fn shift(op: Op, value: Expr, count: Expr) -> Expr {
    let (ty, bits) = (value.ty(), 8 * i64::from(value.ty().bytes));
    let is_too_far = count.clone().convert(Ty::I64).test(Op::Ge, bits);
    let shifted = value.binary(op, count.convert(Ty::I64).min((bits - 1).into()).convert(ty));
    if op == Op::ShiftRightSigned { shifted } else { is_too_far.select(Expr::number(0, ty), shifted) }
}

fn low_bits(count: Expr, ty: Ty) -> Expr {
    !shift(Op::ShiftLeft, Expr::number(-1, ty), count)
}

/// `to`, with `length` bits from `position` on taken from the low end of `bits`.
pub fn with_bits(to: Expr, position: Expr, length: Expr, bits: Expr) -> Expr {
    let field = shift(Op::ShiftLeft, low_bits(length, to.ty()), position.clone());
    to.and(!field.clone()).or(shift(Op::ShiftLeft, bits, position).and(field))
}

pub fn bits_of(from: Expr, position: Expr, length: Expr) -> Expr {
    let mask = low_bits(length, from.ty());
    shift(Op::ShiftRight, from, position).and(mask)
}

pub fn evaluate(code: &mut Builder, intrinsic: Intrinsic, mut operands: Vec<Option<Value>>, ty: Type) -> Value {
    use Intrinsic::*;
    if let Some(kind) = intrinsic.position("kind") {
        operands[kind] = None;
    }
    let operands: Vec<Value> = operands.into_iter().flatten().collect();
    match (intrinsic, &operands[..]) {
        (Adjustl, [text]) => text::adjust_left(code, text.clone()),
        (Adjustr, [text]) => text::adjust_right(code, text.clone()),
        (Achar, [number]) => text::of_code(code, number.clone().word(), ty.kind()),
        (Merge, [chosen, other, mask]) => Value::chosen(mask.clone().word(), chosen.clone(), other.clone()),
        (Max | Min, [Value::Text(..), ..]) => text::extreme(code, operands, intrinsic == Max),
        (_, [Value::Text(..), ..]) => Value::Plain(text_search(code, intrinsic, operands).convert(stored(ty))),
        _ => {
            let is_used_twice = matches!(
                intrinsic,
                Dshiftl | Dshiftr | MergeBits | Modulo | Ishft | Ishftc | Sign | Conjg | Isnan | Abs
            );
            let words = operands
                .into_iter()
                .map(|operand| if is_used_twice { code.shared(operand.word()) } else { operand.word() })
                .collect();
            let result = numeric(code, intrinsic, words, stored(ty));
            Value::Plain(if ty.is_logical() { result } else { result.convert(stored(ty)) })
        }
    }
}

fn text_search(code: &mut Builder, intrinsic: Intrinsic, mut operands: Vec<Value>) -> Expr {
    use Intrinsic::*;
    let text = operands.remove(0);
    match intrinsic {
        Iachar => text::code_of(text),
        LenTrim => text::trimmed_length(code, text),
        _ => {
            let (wanted, back) = (operands.remove(0), operands.pop().map_or(false.into(), Value::word));
            let routines = match intrinsic {
                Index => text::INDEX,
                Scan => text::SCAN,
                _ => text::VERIFY,
            };
            text::search(code, routines, text, wanted, back)
        }
    }
}

fn numeric(code: &mut Builder, intrinsic: Intrinsic, words: Vec<Expr>, result: Ty) -> Expr {
    use Intrinsic::*;
    let [a, b, c] = [0, 1, 2].map(|position| words.get(position).cloned().unwrap_or(Expr::NULL));
    let ty = a.ty();
    let (is_real, is_complex) = (ty.kind == hir::Kind::Real, ty.kind == hir::Kind::Complex);
    let number = |value: i64| Expr::number(value, ty);
    let bit = || number(1).binary(Op::ShiftLeft, b.clone().convert(ty));
    match intrinsic {
        _ if let Some(function) = library_function(intrinsic) => arithmetic::library_function(code, function, words),
        _ if let Some((function, half_turn)) = intrinsic.in_radians() => angles::of_angle(code, function, half_turn, a),
        Abs if is_complex => Expr::math(Math::Hypot, vec![a.clone().unary(Op::RealPart), a.unary(Op::ImaginaryPart)]),
        Abs => Expr::math(if is_real { Math::Fabs } else { Math::Abs }, words),
        Aimag => a.unary(Op::ImaginaryPart),
        Aint => Expr::math(Math::Trunc, words),
        Anint | Nint => Expr::math(Math::Round, words),
        Ceiling => Expr::math(Math::Ceil, words),
        Floor => Expr::math(Math::Floor, words),
        Cmplx => complex(a.convert(result.part()), b.convert(result.part())),
        Conjg => complex(a.clone().unary(Op::RealPart), a.unary(Op::ImaginaryPart).unary(Op::Neg)),
        Dim => (a - b).max(number(0)),
        Max => words.into_iter().reduce(Expr::max).expect("two or more"),
        Min => words.into_iter().reduce(Expr::min).expect("two or more"),
        Mod => a.binary(Op::Rem, b),
        Modulo => {
            let remainder = code.shared(a.binary(Op::Rem, b.clone()));
            let signs_differ = remainder.clone().test(Op::Lt, 0).binary(Op::Ne, b.clone().test(Op::Lt, 0));
            let result =
                signs_differ.and(remainder.clone().is_nonzero()).select(remainder.clone() + b.clone(), remainder);
            if is_real { Expr::math(Math::Copysign, vec![result, b]) } else { result }
        }
        Sign if is_real => Expr::math(Math::Copysign, words),
        Sign => b
            .test(Op::Lt, 0)
            .select(Expr::math(Math::Abs, vec![a.clone()]).unary(Op::Neg), Expr::math(Math::Abs, vec![a])),
        Isnan => Expr::Op(Op::Ne, Ty::BOOL, vec![a.clone(), a]),
        IeeeIsFinite => Expr::math(Math::Fabs, words).binary(Op::Lt, Expr::real(f64::INFINITY, ty)),

        IsIostatEnd => a.test(Op::Eq, -1),
        IsIostatEor => a.test(Op::Eq, -2),
        Iand => a.and(b),
        Ior => a.or(b),
        Ieor => a.binary(Op::Xor, b),
        Not => !a,
        MergeBits => a.and(c.clone()).or(b.and(!c)),
        Dshiftl | Dshiftr => {
            let (count, bits) = (c.convert(Ty::I64), Expr::from(8 * i64::from(ty.bytes)));
            let left = if intrinsic == Dshiftl { count } else { bits.clone() - count };
            shift(Op::ShiftLeft, a, left.clone()).or(shift(Op::ShiftRight, b, bits - left))
        }
        Btest => a.and(bit()).is_nonzero(),
        Ibclr => a.and(!bit()),
        Ibset => a.or(bit()),
        Ibits => bits_of(a, b, c),
        Shifta => shift(Op::ShiftRightSigned, a, b),
        Shiftl => shift(Op::ShiftLeft, a, b),
        Shiftr => shift(Op::ShiftRight, a, b),
        Ishft => b.clone().test(Op::Lt, 0).select(
            shift(Op::ShiftRight, a.clone(), Expr::from(0) - b.clone().convert(Ty::I64)),
            shift(Op::ShiftLeft, a, b),
        ),
        Ishftc => {
            let (count, size) = (
                b.convert(Ty::I64),
                if words.len() > 2 { c.convert(Ty::I64) } else { (8 * i64::from(ty.bytes)).into() },
            );
            let left = code.shared(count.clone().test(Op::Lt, 0).select(count.clone() + size.clone(), count));
            let low = code.shared(a.clone().and(low_bits(size.clone(), ty)));
            with_bits(
                a,
                0.into(),
                size.clone(),
                shift(Op::ShiftLeft, low.clone(), left.clone()).or(shift(Op::ShiftRight, low, size - left)),
            )
        }
        Leadz => Expr::math(Math::LeadingZeros, words),
        Trailz => Expr::math(Math::TrailingZeros, words),
        Popcnt => Expr::math(Math::Ones, words),
        Poppar => Expr::math(Math::Ones, words).and(number(1)),
        Exponent | Fraction | Spacing | Rrspacing | Nearest | Scale | SetExponent => {
            model::evaluate(code, intrinsic, a, b)
        }
        _ => unreachable!("the front end rewrites '{}'", intrinsic.name()),
    }
}
