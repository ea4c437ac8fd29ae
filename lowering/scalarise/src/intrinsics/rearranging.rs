//! Intrinsic functions that move elements about.

use super::dimensions::{Evaluated, inserted, without};
use super::{elements, inquiry};
use crate::arrays::{self, Array, Given, conformance};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, int32, product};
use crate::operand::{Arguments, Operand};
use crate::storage::{designators, ownership};
use crate::values;
use fortile_hir::{Expr, Op, Origin, Routine, Ty};
use fortile_tree::Type;

pub fn transpose<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) -> Array<'a> {
    let reversed = |pair: &[Expr]| vec![pair[1].clone(), pair[0].clone()];
    let matrix = elements(cx, args.required(0));
    matrix.derive(reversed(&matrix.extents), move |cx, matrix, indices| matrix.at(cx, &reversed(indices)))
}

pub fn spread<'a>(cx: &mut Context<'a>, Evaluated { array, second, dim, .. }: Evaluated<'a>) -> Array<'a> {
    let (dim, copies) = (dim.unwrap_or(0), second.expect("it is required").at(cx, &[]).word().convert(Ty::I64));
    // Each element is read once for each copy.
    let array = if array.extents.is_empty() { array } else { Array::of(arrays::in_memory(cx, &array)) };
    array.derive(inserted(&array.extents, dim, copies.max(0.into())), move |cx, source, indices| {
        source.at(cx, &without(indices, dim))
    })
}

pub fn shifted<'a>(cx: &mut Context<'a>, Evaluated { array, second, boundary, dim, .. }: Evaluated<'a>) -> Array<'a> {
    let (source, shift, dim) =
        (Array::of(arrays::in_memory(cx, &array)), second.expect("it is required"), dim.unwrap_or(0));
    let shift = if shift.extents.is_empty() { shift } else { Array::of(arrays::in_memory(cx, &shift)) };
    for other in boundary.iter().chain([&shift]) {
        conformance::check(
            cx,
            "a shift's array and its other arguments",
            &without(&source.extents, dim),
            &other.extents,
        );
    }
    let divisor = source.extents[dim].clone().max(1.into());
    let within_extent = move |shift: Expr| {
        let ty = if shift.ty().is_wide() { shift.ty() } else { Ty::I64 };
        shift.convert(ty).binary(Op::Rem, divisor.clone().convert(ty)).convert(Ty::I64)
    };
    let common = (shift.extents.is_empty() && boundary.is_none()).then(|| {
        let within = within_extent(shift.at(cx, &[]).word());
        cx.code.freeze(within)
    });
    source.derive(source.extents.clone(), move |cx, source, indices| {
        let (line, extent) = (without(indices, dim), source.extents[dim].clone());
        let Some(boundary) = &boundary else {
            let within = common.clone().unwrap_or_else(|| within_extent(shift.at(cx, &line).word()));
            let index = cx.code.freeze(indices[dim].clone() + within);
            let wrap = index.clone().test(Op::Lt, 0).select(
                extent.clone(),
                index.clone().binary(Op::Ge, extent.clone()).select(Expr::from(0) - extent, 0.into()),
            );
            return source.at(cx, &inserted(&line, dim, index + wrap));
        };
        let index = indices[dim].clone() + super::saturated(shift.at(cx, &line).word());
        let is_inside = index.clone().test(Op::Ge, 0).and(index.clone().binary(Op::Lt, extent));
        Value::chosen(is_inside, source.at(cx, &inserted(&line, dim, index)), boundary.at(cx, &line))
    })
}

pub fn pack<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) -> Array<'a> {
    let [source, mask] = [0, 1].map(|position| elements(cx, args.required(position)));
    let vector = args.named("vector").map(|vector| arrays::optional(cx, vector));
    let vector = vector.map(|Given { array, presence }| (array, presence.unwrap_or(true.into())));
    conformance::check(cx, "the array and the mask of 'pack'", &source.extents, &mask.extents);
    let mut room = product(&source.extents);
    if let Some((vector, presence)) = &vector {
        room = presence.clone().conditional(vector.extents[0].clone(), room);
    }
    let (result, count) =
        (arrays::room_for(cx, &source, std::slice::from_ref(&room)), cx.code.mutable("count", 0.into()));
    let append = |cx: &mut Context<'a>, value: Value| {
        conformance::refuse_if(cx, count.load().binary(Op::Ge, room.clone()), "the vector of 'pack' is too short");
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
    if let Some((vector, presence)) = vector {
        cx.times(presence.select(room.clone() - count.load(), 0.into()), |cx, _| {
            let value = vector.at(cx, &[count.load()]);
            append(cx, value);
        });
    }
    let result = Reference { dims: Vec::new(), ..result.clone() }.packed([(1.into(), count.load())]);
    cx.defer(|cx| ownership::destroy(cx, &result));
    Array::temporary(result)
}

pub fn unpack<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) -> Array<'a> {
    let [vector, mask, field] = [0, 1, 2].map(|position| elements(cx, args.required(position)));
    conformance::check(cx, "the mask and the field of 'unpack'", &mask.extents, &field.extents);
    let (result, next) = (arrays::room_for(cx, &vector, &mask.extents), cx.code.mutable("next", 0.into()));
    cx.each(&mask.extents, &mut |cx, indices| {
        let take = |cx: &mut Context<'a>, from: &Array<'a>, at: &[Expr]| {
            let value = from.at(cx, at);
            ownership::store_new(cx, &result.element(indices), value);
        };
        let from_vector = |cx: &mut Context<'a>| {
            conformance::refuse_if(
                cx,
                next.load().binary(Op::Ge, vector.extents[0].clone()),
                "the vector of 'unpack' is too short",
            );
            take(cx, &vector, &[next.load()]);
            cx.code.set(&next, next.load() + 1);
        };
        let holds = mask.at(cx, indices).word();
        cx.branch(holds, from_vector, |cx| take(cx, &field, indices));
    });
    cx.defer(|cx| ownership::destroy(cx, &result));
    Array::temporary(result)
}

/// An optional dummy argument that is absent stands for 1, 2, 3 and so on.
pub fn components_of<'a>(cx: &mut Context<'a>, vector: Operand<'a>, count: usize) -> Vec<Expr> {
    let Given { array, presence } = arrays::optional(cx, vector);
    let component = |position: i64| {
        let value = array.at(cx, &[position.into()]).word().convert(Ty::I64);
        cx.code.freeze(presence.clone().unwrap_or(true.into()).conditional(value, (position + 1).into()))
    };
    (0..count as i64).map(component).collect()
}

pub fn reshape<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, rank: usize) -> Array<'a> {
    let (source, extents) = (arrays::evaluate(cx, args.required(0)), components_of(cx, args.required(1), rank));
    let pad = args.named("pad").map(|pad| {
        let Given { array, presence } = arrays::optional(cx, pad);
        cx.provided(presence, |cx| arrays::flattened(cx, &array))
    });
    let is_short = product(&source.extents).binary(Op::Lt, product(&extents)).and(pad.is_none().into());
    conformance::refuse_if(cx, is_short, "the source of 'reshape' has too few elements");
    conformance::refuse_if(
        cx,
        extents.iter().fold(false.into(), |any: Expr, extent| any.or(extent.clone().test(Op::Lt, 0))),
        "an extent for 'reshape' is negative",
    );
    let order = match args.named("order") {
        Some(order) => components_of(cx, order, rank),
        None if pad.is_none() => return arrays::reshaped(cx, &source, extents),
        None => (1..=rank as i64).map(Expr::from).collect(),
    };
    for dim in 1..=rank as i64 {
        let is_missing = order.iter().fold(true.into(), |all: Expr, given| all.and(given.clone().test(Op::Ne, dim)));
        conformance::refuse_if(cx, is_missing, "the order for 'reshape' does not name each dimension once");
    }
    let flat = arrays::flattened(cx, &source);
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
        flat.another_at(address, Origin::Unknown).load()
    })
}

pub fn transfer_bits<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, ty: Type, rank: usize) -> Array<'a> {
    let (source, mold) = (designators::reference(cx, args.required(0)), inquiry::element_like(cx, args.required(1)));
    let size = mold.size;
    let source = arrays::flattened(cx, &Array::of(source));
    let count = match args.named("size") {
        Some(count) => values::index(cx, count).max(0.into()),
        None => (source.bytes() + size.clone() - 1).binary(Op::Div, size.clone().max(1.into())),
    };
    let result = Reference { dynamic: mold.dynamic, ..cx.code.temporary(ty, size, &vec![count; rank]) };
    cx.code.run(Routine::Memset, [result.address(), int32(0), result.bytes()]);
    cx.code.copy_bytes(result.address(), source.address(), result.bytes().min(source.bytes()));
    Array::temporary(result)
}
