//! Array and structure constructors.

use super::{Array, assignment};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::storage::{Binding, allocation, designators, ownership};
use crate::{arrays, headers, values};
use fortile_hir::{Expr, Origin};
use fortile_tree::{self as tree, ExprKind, Type};

pub fn array<'a>(
    cx: &mut Context<'a>,
    expr: &'a tree::Expr,
    items: &'a [tree::Expr],
    length: Option<&'a tree::Expr>,
) -> Array<'a> {
    let size = match length {
        _ if expr.ty != Type::Character => cx.type_size(expr.ty),
        Some(length) => values::index(cx, length).max(0.into()),
        None => cx.program.static_length(expr).map_or_else(|| first_length(cx, items), Expr::from),
    };
    let (ty, size, origin) = (expr.ty, cx.code.freeze(size), cx.code.origins.fresh());
    let count = match items {
        [tree::Expr { kind: ExprKind::ImpliedDo(inner, control), .. }]
            if inner.iter().all(|item| item.rank == 0) && !control.bounds().iter().any(|bound| bound.any(is_call)) =>
        {
            Some(cx.rebinding(|cx| headers::fresh_header(cx, control)).trip_count() * inner.len() as i64)
        }
        _ => cx.program.static_shape(expr)[0].map(Expr::from),
    };
    let data = match count {
        Some(count) => {
            let (data, next) = (cx.code.temporary(ty, size, &[count]), cx.code.mutable("next", 0.into()));
            each_item(cx, items, &mut |cx, value| {
                ownership::store_new(cx, &data.element(&[next.load()]), value);
                cx.code.set(&next, next.load() + 1);
            });
            data
        }
        None => {
            let (list, count) = (cx.code.growable(), cx.code.mutable("count", 0.into()));
            each_item(cx, items, &mut |cx, value| {
                let address = cx.code.grow(&list, size.clone());
                ownership::store_new(cx, &Reference::scalar(address, ty, size.clone(), Origin::Unknown), value);
                cx.code.set(&count, count.load() + 1);
            });
            Reference::scalar(list.base.load(), ty, size, origin).packed([(1.into(), count.load())])
        }
    };
    cx.defer(|cx| ownership::destroy(cx, &data));
    Array::of(data)
}

fn first_length<'a>(cx: &mut Context<'a>, items: &'a [tree::Expr]) -> Expr {
    match &items[0].kind {
        ExprKind::ImpliedDo(inner, control) => cx.rebinding(|cx| {
            let header = headers::fresh_header(cx, control);
            cx.code.set(&header.index, header.lower.convert(header.index.ty()));
            first_length(cx, inner)
        }),
        _ => arrays::evaluate(cx, &items[0]).size,
    }
}

fn each_item<'a>(cx: &mut Context<'a>, items: &'a [tree::Expr], take: &mut dyn FnMut(&mut Context<'a>, Value)) {
    for item in items {
        cx.scoped(|cx| match &item.kind {
            ExprKind::ImpliedDo(inner, control) => cx.rebinding(|cx| {
                let header = headers::fresh_header(cx, control);
                cx.counted_loop(header, |cx| each_item(cx, inner, take));
            }),
            _ => {
                let array = arrays::evaluate(cx, item);
                cx.each(&array.extents, &mut |cx, indices| {
                    let value = array.at(cx, indices);
                    take(cx, value);
                });
            }
        });
    }
}

pub fn structure<'a>(cx: &mut Context<'a>, ty: Type, values: &'a [tree::Expr]) -> Reference {
    let record = cx.code.temporary(ty, cx.type_size(ty), &[]);
    ownership::initialise(cx, &record);
    cx.defer(|cx| ownership::destroy(cx, &record));
    for (&id, value) in cx.program.components(ty).iter().zip(values) {
        match designators::component(cx, &record, id) {
            Binding::Indirect(slot) if !slot.is_allocatable() => allocation::associate_pointer(cx, &slot, &[], value),
            Binding::Indirect(_) if value.is_null() => {}
            Binding::Indirect(slot) => {
                let is_allocated = designators::presence(cx, value).unwrap_or(true.into());
                cx.when(is_allocated, |cx| assignment::assign_allocatable(cx, &slot, value, false));
            }
            Binding::Direct(_) if value.is_null() && !cx.symbol(id).is_procedure() => {}
            Binding::Direct(component) => {
                let source = arrays::evaluate(cx, value);
                assignment::copy_elements(cx, &component, &source);
            }
        }
    }
    record
}

pub fn is_call(expr: &tree::Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(_))
}
