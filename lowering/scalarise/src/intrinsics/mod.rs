//! Intrinsic procedures, by family.

mod angles;
mod commands;
mod dimensions;
pub mod elemental;
mod inquiry;
mod matmul;
mod model;
mod rearranging;
mod reduce;
mod reductions;
pub mod subroutines;

pub use reductions::{combine, identity};

use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Value, converted, text};
use crate::operand::{Arguments, Operand};
use crate::storage::ownership;
use crate::{calls, values};
use fortile_hir::{Expr, Routine, Ty};
use fortile_source::Span;
use fortile_tree::{self as tree, Attrs, ExprKind, Intrinsic, Type};

/// Any intrinsic function that is not elemental. `ty` and `rank` are those of its result.
pub fn function<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, ty: Type, rank: usize, span: Span) -> Array<'a> {
    use Intrinsic::*;
    let value = match args.intrinsic {
        All | Any | Count | Iall | Iany | Iparity | Maxval | Minval | Norm2 | Parity | Product | Sum | DotProduct => {
            return dimensions::along(cx, args, ty, rank, &reductions::reduction);
        }
        Findloc | Maxloc | Minloc => return dimensions::along(cx, args, ty, rank, &reductions::location),
        Cshift | Eoshift => return dimensions::along(cx, args, ty, rank, &rearranging::shifted),
        Spread => return dimensions::along(cx, args, ty, rank, &rearranging::spread),
        Reduce => return reduce::lower(cx, args, ty, rank),
        PercentVal => values::evaluate(cx, args.required(0)),
        Ftell => {
            let unit = values::plain(cx, args.required(0)).convert(Ty::I32);
            Value::Plain(cx.code.ask(Routine::Ftell, [unit]))
        }
        Malloc => {
            let bytes = values::index(cx, args.required(0));
            Value::Plain(cx.code.ask(Routine::Malloc, [bytes]).convert(Ty::I64))
        }
        Matmul => return matmul::lower(cx, args, ty),
        Pack => return rearranging::pack(cx, args),
        Unpack => return rearranging::unpack(cx, args),
        Reshape => return rearranging::reshape(cx, args, rank),
        Transfer => return rearranging::transfer_bits(cx, args, ty, rank),
        Transpose => return rearranging::transpose(cx, args),
        Lbound | Ubound | Shape | Size => return inquiry::bounds(cx, args, ty, rank),
        Repeat => {
            let (text, count) = (values::evaluate(cx, args.required(0)), values::index(cx, args.required(1)));
            text::repeat(&mut cx.code, text, count)
        }
        Trim => {
            let text = values::evaluate(cx, args.required(0));
            text::trimmed(&mut cx.code, text)
        }
        _ => inquiry::scalar(cx, args, ty, span),
    };
    arrays::broadcast(cx, value, ty)
}

fn is_impure_elemental(expr: &tree::Expr) -> bool {
    let ExprKind::Call(call) = &expr.kind else { return false };
    let signature = call.signature.as_deref();
    expr.rank > 0 && calls::is_elemental(signature) && signature.is_some_and(|own| !own.attrs.contains(Attrs::PURE))
}

/// An argument whose elements may be taken in any order, and any number of times.
fn elements<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Array<'a> {
    let has_effects = operand.rank > 0 && operand.any(is_impure_elemental);
    let array = arrays::evaluate(cx, operand);
    if has_effects { Array::temporary(arrays::detached(cx, &array)) } else { array }
}

/// Like `elements`, for an argument that may be an absent dummy argument.
fn elements_or<'a>(cx: &mut Context<'a>, operand: Option<Operand<'a>>, fallback: Array<'a>) -> Array<'a> {
    match operand {
        None => fallback,
        Some(operand) if operand.any(is_impure_elemental) => elements(cx, operand),
        Some(operand) => arrays::optional(cx, operand).or(fallback),
    }
}

/// A number or a logical, with `default` in the place of an argument that is absent.
fn word_or<'a>(cx: &mut Context<'a>, operand: Option<Operand<'a>>, default: Expr) -> Expr {
    let Some(ty) = operand.as_ref().map(|operand| operand.ty) else { return default };
    let (wanted, default) = (default.ty(), arrays::broadcast(cx, Value::Plain(converted(default, ty)), ty));
    elements_or(cx, operand, default).at(cx, &[]).word().convert(wanted)
}

/// A vector of a few known values.
fn vector_of<'a>(cx: &mut Context<'a>, values: Vec<Expr>, ty: Type) -> Array<'a> {
    let list = cx.code.temporary(ty, cx.type_size(ty), &[(values.len() as i64).into()]);
    (0..)
        .zip(values)
        .for_each(|(position, value)| ownership::store(cx, &list.element(&[position.into()]), Value::Plain(value)));
    Array::temporary(list)
}

/// An integer in 64 bits, for uses in which all very large ones have the same effect.
fn saturated(value: Expr) -> Expr {
    let limit = |sign: i64| Expr::from(sign << 62).convert(value.ty());
    if value.ty().is_wide() { value.clone().max(limit(-1)).min(limit(1)) } else { value }.convert(Ty::I64)
}
