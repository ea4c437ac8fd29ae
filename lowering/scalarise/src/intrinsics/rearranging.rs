//! Intrinsic functions that move elements about.

use super::{Args, inquiry, inserted, without};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, int32, product, stored, text};
use crate::storage::{designators, ownership};
use crate::values;
use fortile_hir::{Expr, Op, Origin, Routine, Ty};
use fortile_tree::{self as tree, Intrinsic, Type};

pub fn transpose<'a>(cx: &mut Context<'a>, args: Args<'a>) -> Array<'a> {
    let reversed = |pair: &[Expr]| vec![pair[1].clone(), pair[0].clone()];
    let matrix = arrays::evaluate(cx, args.required(0));
    matrix.derive(reversed(&matrix.extents), move |cx, matrix, indices| matrix.at(cx, &reversed(indices)))
}

pub fn spread<'a>(cx: &mut Context<'a>, args: Args<'a>) -> Array<'a> {
    let (source, dim, copies) = (
        arrays::evaluate(cx, args.required(0)),
        args.dim().unwrap_or(0),
        values::index(cx, args.required(2)).max(0.into()),
    );
    source.derive(inserted(&source.extents, dim, cx.code.stable(copies)), move |cx, source, indices| {
        source.at(cx, &without(indices, dim))
    })
}

pub fn shifted<'a>(cx: &mut Context<'a>, args: Args<'a>) -> Array<'a> {
    let (source, shift, dim) =
        (arrays::evaluate(cx, args.required(0)), arrays::evaluate(cx, args.required(1)), args.dim().unwrap_or(0));
    let (source, shift) = (
        Array::of(arrays::in_memory(cx, &source)),
        if shift.extents.is_empty() { shift } else { Array::of(arrays::in_memory(cx, &shift)) },
    );
    let boundary = (args.intrinsic == Intrinsic::Eoshift).then(|| boundary_of(cx, args.named("boundary"), &source));
    source.derive(source.extents.clone(), move |cx, source, indices| {
        let (line, extent) = (without(indices, dim), source.extents[dim].clone());
        let shift = shift.at(cx, &line).word().convert(Ty::I64);
        let Some(boundary) = &boundary else {
            let index = cx.code.freeze(indices[dim].clone() + shift.binary(Op::Rem, extent.clone()));
            let wrap = index.clone().test(Op::Lt, 0).select(
                extent.clone(),
                index.clone().binary(Op::Ge, extent.clone()).select(Expr::from(0) - extent, 0.into()),
            );
            return source.at(cx, &inserted(&line, dim, index + wrap));
        };
        let index = indices[dim].clone() + shift;
        let is_inside = index.clone().test(Op::Ge, 0).and(index.clone().binary(Op::Lt, extent));
        let mut outside = Some(boundary.at(cx, &line).word());
        source.at(cx, &inserted(&line, dim, index)).map(|inside| {
            outside.take().map_or(inside.clone(), |outside| is_inside.clone().conditional(inside, outside))
        })
    })
}

fn boundary_of<'a>(cx: &mut Context<'a>, given: Option<&'a tree::Expr>, source: &Array<'a>) -> Array<'a> {
    let default = match source.ty {
        Type::Character => {
            let [blanks, length] = text::temporary(&mut cx.code, source.size.clone());
            text::store(&mut cx.code, blanks.clone(), length.clone(), Value::Text(blanks.clone(), 0.into()));
            Value::Text(blanks, length)
        }
        ty => Value::Plain(if ty.is_logical() { false.into() } else { Expr::number(0, stored(ty)) }),
    };
    let default = arrays::broadcast(cx, default, source.ty);
    given.map_or(default.clone(), |given| {
        if source.ty.is_plain() { arrays::given_or(cx, given, default) } else { arrays::evaluate(cx, given) }
    })
}

pub fn pack<'a>(cx: &mut Context<'a>, args: Args<'a>) -> Array<'a> {
    let (source, mask, vector) = (
        arrays::evaluate(cx, args.required(0)),
        arrays::evaluate(cx, args.required(1)),
        args.named("vector").map(|vector| arrays::evaluate(cx, vector)),
    );
    let room = vector.as_ref().map_or(product(&source.extents), |vector| vector.extents[0].clone());
    let (result, count) = (
        cx.code.temporary(source.ty, source.size.clone(), std::slice::from_ref(&room)),
        cx.code.mutable("count", 0.into()),
    );
    let append = |cx: &mut Context<'a>, value: Value| {
        ownership::store_new(cx, &result.element(&[count.load()]), value);
        cx.code.set(&count, count.load() + 1);
    };
    cx.each(&source.extents, &mut |cx, indices| {
        let holds = mask.at(cx, indices).word();
        cx.when(holds, |cx| {
            let value = source.at(cx, indices);
            append(cx, value);
        });
    });
    if let Some(vector) = vector {
        cx.times(room - count.load(), |cx, _| {
            let value = vector.at(cx, &[count.load()]);
            append(cx, value);
        });
    }
    let result = Reference { dims: Vec::new(), ..result.clone() }.packed([(1.into(), count.load())]);
    cx.defer(|cx| ownership::destroy(cx, &result));
    Array::of(result)
}

pub fn unpack<'a>(cx: &mut Context<'a>, args: Args<'a>) -> Array<'a> {
    let [vector, mask, field] = [0, 1, 2].map(|position| arrays::evaluate(cx, args.required(position)));
    let (result, next) =
        (cx.code.temporary(vector.ty, vector.size.clone(), &mask.extents), cx.code.mutable("next", 0.into()));
    cx.each(&mask.extents, &mut |cx, indices| {
        let take = |cx: &mut Context<'a>, from: &Array<'a>, at: &[Expr]| {
            let value = from.at(cx, at);
            ownership::store_new(cx, &result.element(indices), value);
        };
        let from_vector = |cx: &mut Context<'a>| {
            take(cx, &vector, &[next.load()]);
            cx.code.set(&next, next.load() + 1);
        };
        let holds = mask.at(cx, indices).word();
        cx.branch(holds, from_vector, |cx| take(cx, &field, indices));
    });
    cx.defer(|cx| ownership::destroy(cx, &result));
    Array::of(result)
}

pub fn components_of<'a>(cx: &mut Context<'a>, vector: &'a tree::Expr, count: usize) -> Vec<Expr> {
    let vector = arrays::evaluate(cx, vector);
    let component = |position: i64| {
        let value = vector.at(cx, &[position.into()]).word().convert(Ty::I64);
        cx.code.freeze(value)
    };
    (0..count as i64).map(component).collect()
}

pub fn reshape<'a>(cx: &mut Context<'a>, args: Args<'a>, rank: usize) -> Array<'a> {
    let (source, extents) = (arrays::evaluate(cx, args.required(0)), components_of(cx, args.required(1), rank));
    let order =
        args.named("order").map_or((1..=rank as i64).map(Expr::from).collect(), |order| components_of(cx, order, rank));
    let (flat, pad) = (
        arrays::flattened(cx, &source),
        args.named("pad").map(|pad| arrays::evaluate(cx, pad)).map(|pad| arrays::flattened(cx, &pad)),
    );
    if pad.is_none() && args.named("order").is_none() {
        return Array::of(
            Reference { dims: Vec::new(), ..flat }.packed(extents.into_iter().map(|extent| (1.into(), extent))),
        );
    }
    source.derive(extents.clone(), move |_, _, indices| {
        let pick = |dim: &Expr, from: &[Expr]| {
            (1..)
                .zip(from)
                .fold(0.into(), |other, (number, one)| dim.clone().test(Op::Eq, number).select(one.clone(), other))
        };
        let position =
            order.iter().rev().fold(Expr::from(0), |outer, dim| outer * pick(dim, &extents) + pick(dim, indices));
        let mut address = flat.element(std::slice::from_ref(&position)).address();
        if let Some(pad) = &pad {
            let beyond = position - flat.extents().remove(0);
            address = beyond
                .clone()
                .test(Op::Lt, 0)
                .conditional(address, pad.element(&[beyond.binary(Op::Rem, pad.extents().remove(0))]).address());
        }
        Reference::scalar(address, flat.ty, flat.size.clone(), Origin::Unknown).load()
    })
}

pub fn transfer_bits<'a>(cx: &mut Context<'a>, args: Args<'a>, expr: &'a tree::Expr) -> Array<'a> {
    let (source, size) = (designators::reference(cx, args.required(0)), inquiry::element_size(cx, args.required(1)));
    let source = arrays::flattened(cx, &Array::of(source));
    let count = match args.named("size") {
        Some(count) => values::index(cx, count).max(0.into()),
        None => (source.bytes() + size.clone() - 1).binary(Op::Div, size.clone().max(1.into())),
    };
    let result = cx.code.temporary(expr.ty, size, &vec![count; expr.rank]);
    cx.code.run(Routine::Memset, [result.address(), int32(0), result.bytes()]);
    cx.code.copy_bytes(result.address(), source.address(), result.bytes().min(source.bytes()));
    Array::of(result)
}
