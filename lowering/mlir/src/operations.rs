//! The operators and the mathematical functions of HIR.

use crate::builder::{Builder, Value};
use crate::context::FunctionContext;
use crate::declarations::Declarations;
use crate::gpu::instructions;
use crate::{arithmetic, expressions};
use fortile_hir::{Expr, Kind, Math, Op, Ty};

/// The functions that LLVM knows, by their names in the C library.
fn has_intrinsic(function: Math) -> bool {
    use Math::*;
    matches!(
        function,
        Acos | Asin
            | Atan
            | Atan2
            | Ceil
            | Copysign
            | Cos
            | Cosh
            | Exp
            | Expect
            | Fabs
            | Floor
            | Fma
            | Log
            | Log10
            | Ones
            | Pow
            | Powi
            | Round
            | Sin
            | Sinh
            | Sqrt
            | Tan
            | Tanh
            | Trunc
    )
}

pub fn emit<'c>(cx: &mut FunctionContext<'c, '_>, op: Op, ty: Ty, operands: &[Expr], may_regroup: bool) -> Value<'c> {
    let values: Vec<Value> = operands.iter().map(|operand| operand_value(cx, operand, may_regroup)).collect();
    if let Some(value) = cx.gpu.and_then(|_| instructions::operation(cx, op, ty, operands, &values)) {
        return value;
    }
    let from = operands[0].ty();
    match op {
        Op::Convert | Op::Narrow => arithmetic::convert(cx.code, values[0], from, ty, op == Op::Narrow),
        Op::Bits => cx.code.op("llvm.bitcast", &values, &[], ty),
        Op::Select | Op::Conditional => cx.code.op("llvm.select", &values, &[], ty),
        Op::Parenthesised if cx.options.fast_math || may_be_fused(cx, &operands[0]) => {
            arithmetic::fence(cx.code, values[0], ty)
        }
        Op::Parenthesised => values[0],
        Op::Masked if cx.options.fast_math => values[1],
        Op::Masked => {
            let selected = cx.code.op("llvm.select", &values, &[], ty);
            arithmetic::fence(cx.code, selected, ty)
        }
        Op::Offset => cx.code.offset(values[0], values[1]),
        Op::Pack => cx.code.pack(&values, ty),
        Op::Lane(position) => cx.code.lane(values[0], position.into(), ty),
        Op::Shuffle(shuffle) => {
            let sources = Vec::from_iter((0..ty.lanes).map(|lane| shuffle.source(lane, from.lanes).into()));
            cx.code.shuffle([values[0], values[1]], &sources, ty)
        }
        Op::Math(function) => math(cx.code, cx.declarations, function, &values, operands, ty),
        Op::Power => power(cx, values[0], operands[1].as_int().expect("the exponent is constant"), ty),
        _ => arithmetic::apply(cx.code, op, &values, from, may_regroup),
    }
}

/// The freedom to regroup a reduction does not reach into the parentheses of its terms.
fn operand_value<'c>(cx: &mut FunctionContext<'c, '_>, operand: &Expr, may_regroup: bool) -> Value<'c> {
    match operand {
        Expr::Op(Op::Parenthesised, ty, inner) if may_regroup => {
            let value = expressions::emit(cx, &inner[0]);
            arithmetic::fence(cx.code, value, *ty)
        }
        _ => expressions::emit(cx, operand),
    }
}

/// Whether the value may turn out to be a product, which an addition could take unrounded.
fn may_be_fused(cx: &FunctionContext, value: &Expr) -> bool {
    let can_fuse = cx.options.contracts && (cx.gpu.is_some() || cx.options.target.fuses());
    can_fuse && !matches!(value, Expr::Op(Op::Add | Op::Sub | Op::Parenthesised, ..) | Expr::Real(..))
}

/// By squaring, from the exponent's lowest bit up, so that it rounds as a constant or a variable exponent does.
fn power<'c>(cx: &mut FunctionContext<'c, '_>, base: Value<'c>, exponent: i64, ty: Ty) -> Value<'c> {
    let (mut product, mut square, mut rest) = (None, base, exponent);
    while rest > 0 {
        if rest % 2 == 1 {
            product = Some(match product {
                Some(product) => arithmetic::apply(cx.code, Op::Mul, &[product, square], ty, false),
                None => square,
            });
        }
        rest /= 2;
        if rest > 0 {
            square = arithmetic::apply(cx.code, Op::Mul, &[square, square], ty, false);
        }
    }
    product.unwrap_or_else(|| expressions::emit(cx, &Expr::number(1, ty)))
}

fn math<'c>(
    code: &mut Builder<'c>,
    declarations: &mut Declarations,
    function: Math,
    values: &[Value<'c>],
    operands: &[Expr],
    ty: Ty,
) -> Value<'c> {
    let name = function.name();
    // These take a flag that makes their edge case poison.
    if matches!(function, Math::Abs | Math::LeadingZeros | Math::TrailingZeros) {
        let no = code.constant(0, Ty::BOOL);
        return arithmetic::intrinsic(code, name, &[values[0], no], ty);
    }
    let is_uniform = function != Math::Powi || operands[1].ty().lanes == 1;
    let is_known = has_intrinsic(function) && ty.kind != Kind::Complex;
    if is_known && is_uniform {
        return arithmetic::intrinsic(code, name, values, ty);
    }
    let (scalar, types) = (ty.with_lanes(1), operands.iter().map(|operand| operand.ty().with_lanes(1)));
    let symbol = function.link_name(scalar);
    let mut lanes = Vec::new();
    for position in 0..ty.lanes.into() {
        let args: Vec<(Value, Ty)> = values
            .iter()
            .zip(types.clone())
            .map(|(&value, own)| (if ty.lanes == 1 { value } else { code.lane(value, position, own) }, own))
            .collect();
        lanes.push(if is_known {
            arithmetic::intrinsic(code, name, &args.iter().map(|arg| arg.0).collect::<Vec<_>>(), scalar)
        } else {
            declarations.library_call(code, &symbol, &args, scalar)
        });
    }
    code.pack(&lanes, ty)
}
