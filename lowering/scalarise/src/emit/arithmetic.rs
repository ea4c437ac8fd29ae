//! The operators that may take more than one expression.

use super::builder::Builder;
use super::flow::Flow;
use super::memory::word;
use super::text;
use super::value::Value;
use fortile_hir::{Expr, Kind, Language, Math, Op, Ty};

pub fn binary(code: &mut Builder, op: Op, left: Value, right: Value) -> Expr {
    match left {
        Value::Text(..) => text::compare(code, left, right).test(op, 0),
        _ => left.word().binary(op, right.word()),
    }
}

pub fn library_function(code: &mut Builder, function: Math, operands: Vec<Expr>) -> Expr {
    const UNUSED_REGISTERS: usize = 5;
    let ty = operands[0].ty();
    if ty.kind != Kind::Complex || !ty.is_wide() || ty.is_extended {
        return Expr::math(function, operands);
    }
    // C passes such numbers on the stack, where words go once the registers are full, and returns them in memory.
    let result = code.buffer("result", ty.bytes.into());
    let mut args = [vec![result.clone()], vec![0.into(); UNUSED_REGISTERS]].concat();
    for operand in operands {
        code.set(&word(&result, 0, ty), operand);
        args.extend((0..4).map(|position| code.freeze(word(&result, position, Ty::I64).load())));
    }
    let callee = code.module.declare(&function.link_name(ty));
    code.module.hir.symbols[callee].language = Language::C;
    code.call(callee.into(), args, None);
    code.freeze(word(&result, 0, ty).load())
}

pub fn power(code: &mut Builder, base: Expr, exponent: Expr) -> Expr {
    let (ty, one) = (base.ty(), Expr::number(1, base.ty()));
    match (ty.kind, exponent.ty().kind, exponent.as_int()) {
        (Kind::Real, Kind::Real, _) => return Expr::math(Math::Pow, vec![base, exponent]),
        (_, Kind::Complex, _) => return library_function(code, Math::Pow, vec![base, exponent]),
        (_, _, Some(0..)) => return Expr::Op(Op::Power, ty, vec![base, exponent]),
        (Kind::Integer | Kind::Real, ..) if base == Expr::number(-1, ty) => {
            let is_odd = exponent.clone().and(Expr::number(1, exponent.ty())).is_nonzero();
            return is_odd.select(base, one);
        }
        (Kind::Real | Kind::Complex, _, Some(negative @ -64..0)) => {
            return one.binary(Op::Div, Expr::Op(Op::Power, ty, vec![base, (-negative).into()]));
        }
        (Kind::Real, ..) if exponent.ty().bytes <= 4 => {
            return Expr::math(Math::Powi, vec![base, exponent.convert(Ty::I32)]);
        }
        _ => {}
    }
    let (base, exponent) = (code.freeze(base), code.freeze(exponent.convert(Ty::I64)));
    let [result, square, rest] = [one.clone(), base.clone(), Expr::math(Math::Abs, vec![exponent.clone()])]
        .map(|value| code.mutable("power", value));
    let is_negative = exponent.clone().test(Op::Lt, 0);
    if ty.kind == Kind::Integer {
        // Only 1 and -1 have a reciprocal other than zero, and it is themselves.
        let reciprocal =
            Expr::math(Math::Abs, vec![base.clone()]).test(Op::Eq, 1).select(base.clone(), Expr::number(0, ty));
        code.set(&square, is_negative.clone().select(reciprocal, base));
    }
    // To multiply by a complex one would turn an infinite part into a NaN, so the first factor replaces it.
    let is_first = (ty.kind == Kind::Complex).then(|| code.mutable("first", true.into()));
    code.repeat_while(rest.load().is_nonzero(), |code| {
        code.when(rest.load().and(1.into()).is_nonzero(), |code| {
            let product = result.load() * square.load();
            if let Some(is_first) = &is_first {
                code.set(&result, is_first.load().conditional(square.load(), product));
                code.set(is_first, false.into());
            } else {
                code.set(&result, product);
            }
        });
        code.set(&rest, rest.load().binary(Op::ShiftRight, 1.into()));
        code.when(rest.load().is_nonzero(), |code| code.set(&square, square.load() * square.load()));
    });
    if ty.kind == Kind::Integer {
        result.load()
    } else {
        is_negative.conditional(one.binary(Op::Div, result.load()), result.load())
    }
}
