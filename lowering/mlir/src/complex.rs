//! Complex numbers, as pairs of reals.

use crate::arithmetic;
use crate::builder::{Builder, Value};
use fortile_hir::{Op, Ty};

pub fn parts<'c>(code: &mut Builder<'c>, value: Value<'c>, ty: Ty) -> [Value<'c>; 2] {
    [0, 1].map(|position| {
        let position = code.parsed(format!("array<i64: {position}>"));
        code.op("llvm.extractvalue", &[value], &[("position", position)], ty.part())
    })
}

pub fn joined<'c>(code: &mut Builder<'c>, parts: [Value<'c>; 2], ty: Ty) -> Value<'c> {
    let nothing = code.op("llvm.mlir.poison", &[], &[], ty);
    parts.into_iter().enumerate().fold(nothing, |pair, (position, part)| {
        let position = code.parsed(format!("array<i64: {position}>"));
        code.op("llvm.insertvalue", &[pair, part], &[("position", position)], ty)
    })
}

pub fn apply<'c>(code: &mut Builder<'c>, op: Op, values: &[Value<'c>], ty: Ty, may_regroup: bool) -> Value<'c> {
    if op == Op::MakeComplex {
        return joined(code, [values[0], values[1]], ty.paired());
    }
    let ([a, b], part) = (parts(code, values[0], ty), ty.part());
    let [c, d] = values.get(1).map_or([a, b], |&second| parts(code, second, ty));
    let mut real = |op: Op, values: &[Value<'c>]| arithmetic::apply(code, op, values, part, may_regroup);
    let parts = match op {
        Op::RealPart => return a,
        Op::ImaginaryPart => return b,
        Op::Eq | Op::Ne => {
            let both = [real(op, &[a, c]), real(op, &[b, d])];
            return arithmetic::apply(code, if op == Op::Eq { Op::And } else { Op::Or }, &both, Ty::BOOL, false);
        }
        Op::Neg => [real(op, &[a]), real(op, &[b])],
        Op::Mul => {
            let [ac, bd, ad, bc] = [[a, c], [b, d], [a, d], [b, c]].map(|factors| real(Op::Mul, &factors));
            [real(Op::Sub, &[ac, bd]), real(Op::Add, &[ad, bc])]
        }
        Op::Div => quotient(code, [a, b], [c, d], part),
        _ => [real(op, &[a, c]), real(op, &[b, d])],
    };
    joined(code, parts, ty)
}

/// Smith's method, which divides by the larger part of the divisor so that nothing overflows needlessly.
fn quotient<'c>(code: &mut Builder<'c>, [a, b]: [Value<'c>; 2], [c, d]: [Value<'c>; 2], ty: Ty) -> [Value<'c>; 2] {
    let sizes = [c, d].map(|part| arithmetic::intrinsic(code, "fabs", &[part], ty));
    let is_real_larger = arithmetic::compare(code, Op::Ge, &sizes, ty);
    let [large, small, first, second] =
        [[c, d], [d, c], [a, b], [b, a]].map(|[yes, no]| code.op("llvm.select", &[is_real_larger, yes, no], &[], ty));
    let mut real = |op: Op, values: &[Value<'c>]| arithmetic::apply(code, op, values, ty, false);
    let ratio = real(Op::Div, &[small, large]);
    let [scaled_small, scaled_second, scaled_first] =
        [small, second, first].map(|value| real(Op::Mul, &[value, ratio]));
    let divisor = real(Op::Add, &[large, scaled_small]);
    let [re, im, opposite] =
        [(Op::Add, [first, scaled_second]), (Op::Sub, [second, scaled_first]), (Op::Sub, [scaled_first, second])]
            .map(|(op, terms)| real(op, &terms));
    let im = code.op("llvm.select", &[is_real_larger, im, opposite], &[], ty);
    [re, im].map(|part| arithmetic::apply(code, Op::Div, &[part, divisor], ty, false))
}
