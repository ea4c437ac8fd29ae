//! Array and structure constructors.

use super::{Array, assignment, conformance};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::operand::{Item, Operand};
use crate::storage::{Binding, designators, ownership, parameters, pointers, variables};
use crate::{arrays, headers, values};
use fortile_hir::{Expr, Header, Op, Origin, Place};
use fortile_tree::{self as tree, Attrs, ExprKind, Program, Type};

/// Is given each element in turn.
type Taker<'t, 'a> = dyn FnMut(&mut Context<'a>, Value) + 't;

pub fn array<'a>(cx: &mut Context<'a>, items: Vec<Item<'a>>, length: Option<Operand<'a>>, ty: Type) -> Array<'a> {
    let size = match length {
        _ if !ty.is_character() => Some(cx.type_size(ty)),
        Some(length) => Some(values::index(cx, length).max(0.into()) * cx.type_size(ty)),
        // The lengths are compared as they become known.
        None if cx.checks_bounds => None,
        None => known_size(cx, &items),
    };
    let size = size.map(|size| cx.code.freeze(size));
    let data = cx.rebinding(|cx| match (size, static_count(cx.program, &items), <[Item; 1]>::try_from(items)) {
        (Some(size), _, Ok([Item::Loop(control, inner)])) if static_count(cx.program, &inner).is_some() => {
            let (header, each) = (headers::fresh_header(cx, control), static_count(cx.program, &inner));
            let count = header.trip_count() * each.expect("tested above");
            counted(cx, ty, size, count, |cx, take| each_in_loop(cx, header, inner, None, take))
        }
        (size, count, items) => {
            let items = items.map_or_else(|all| all, Vec::from);
            match (size, count) {
                (Some(size), Some(count)) => {
                    counted(cx, ty, size, count.into(), |cx, take| each_element(cx, items, None, take))
                }
                (size, _) => growing(cx, ty, size, items),
            }
        }
    });
    cx.defer(|cx| ownership::destroy(cx, &data));
    Array::temporary(data)
}

fn static_count(program: &Program, items: &[Item]) -> Option<i64> {
    items.iter().try_fold(0_i64, |total, item| {
        total.checked_add(match item {
            Item::Value(value) => program.static_size(value)?,
            Item::Loop(control, inner) => {
                let [lower, upper, step] = control.bounds.each_ref().map(|bound| bound.as_integer());
                tree::inquiry::trip_count(lower?, upper?, step?)?.checked_mul(static_count(program, inner)?)?
            }
        })
    })
}

/// The size of the first item, if nothing need be evaluated for it.
fn known_size(cx: &mut Context, items: &[Item]) -> Option<Expr> {
    let first = match items.first()? {
        Item::Value(first) => first,
        Item::Loop(_, inner) => return known_size(cx, inner),
    };
    let variable = if let ExprKind::Index(array, _) = &first.kind { array } else { &**first };
    match cx.program.static_element_size(first) {
        Some(size) => Some(size.into()),
        None => Some(variables::lookup(cx, variable.as_symbol()?).data().size),
    }
}

fn counted<'a>(
    cx: &mut Context<'a>,
    ty: Type,
    size: Expr,
    count: Expr,
    produce: impl FnOnce(&mut Context<'a>, &mut Taker<'_, 'a>),
) -> Reference {
    let (data, next) = (cx.code.temporary(ty, size, &[count]), cx.code.mutable("next", 0.into()));
    produce(cx, &mut |cx, value| {
        ownership::store_new(cx, &data.element(&[next.load()]), value);
        cx.code.set(&next, next.load() + 1);
    });
    data
}

/// Without a `size`, the first item that is evaluated gives the length.
fn growing<'a>(cx: &mut Context<'a>, ty: Type, size: Option<Expr>, items: Vec<Item<'a>>) -> Reference {
    let (list, count) = (cx.code.growable(), cx.code.mutable("count", 0.into()));
    let (length, size) = match size {
        Some(size) => (None, size),
        None => {
            let first = known_size(cx, &items).unwrap_or((-1).into());
            let length = cx.code.mutable("length", first);
            (Some(length.clone()), length.load().max(0.into()))
        }
    };
    each_element(cx, items, length.as_ref(), &mut |cx, value| {
        let address = cx.code.grow(&list, size.clone());
        ownership::store_new(cx, &Reference::scalar(address, ty, size.clone(), Origin::Unknown), value);
        cx.code.set(&count, count.load() + 1);
    });
    Reference::scalar(list.base.load(), ty, size, cx.code.origins.fresh()).packed([(1.into(), count.load())])
}

/// A `length` that is negative is set to that of the next item.
fn each_element<'a>(cx: &mut Context<'a>, items: Vec<Item<'a>>, length: Option<&Place>, take: &mut Taker<'_, 'a>) {
    for item in items {
        cx.scoped(|cx| match item {
            Item::Loop(control, inner) => cx.rebinding(|cx| {
                let header = headers::fresh_header(cx, control);
                each_in_loop(cx, header, inner, length, take);
            }),
            Item::Value(value) => {
                let array = arrays::evaluate(cx, value);
                if let Some(length) = length {
                    cx.code.set(length, length.load().test(Op::Lt, 0).select(array.size.clone(), length.load()));
                    conformance::refuse_if(
                        cx,
                        length.load().binary(Op::Ne, array.size.clone()),
                        "the lengths in this array constructor differ",
                    );
                }
                cx.each(&array.extents, &mut |cx, indices| {
                    let value = array.at(cx, indices);
                    take(cx, value);
                });
            }
        });
    }
}

fn each_in_loop<'a>(
    cx: &mut Context<'a>,
    header: Header,
    items: Vec<Item<'a>>,
    length: Option<&Place>,
    take: &mut Taker<'_, 'a>,
) {
    cx.counted_loop(header, |cx| each_element(cx, items, length, take));
}

fn may_be_unallocated(program: &Program, value: &tree::Expr) -> bool {
    let given = if let ExprKind::Convert(inner) = &value.kind { inner } else { value };
    given.whole().is_some_and(|id| program.symbols[id].has(Attrs::INDIRECT))
}

pub fn structure<'a>(cx: &mut Context<'a>, ty: Type, values: Vec<Operand<'a>>) -> Reference {
    let record = cx.code.temporary(ty, cx.type_size(ty), &[]);
    ownership::initialise(cx, &record);
    cx.defer(|cx| ownership::destroy(cx, &record));
    for (&id, value) in cx.program.components(ty).iter().zip(values) {
        let is_automatic = cx.symbol(id).automatic.is_some();
        if is_automatic || value.is_null() {
            parameters::establish_component(cx, &record, id);
        }
        match designators::component(cx, &record, id) {
            Binding::Indirect(slot) if is_automatic && !value.is_null() => {
                let source = arrays::evaluate(cx, value);
                ownership::destroy(cx, &slot.target());
                arrays::fill(cx, &slot.target(), &source);
            }
            Binding::Indirect(slot) if !slot.is_allocatable() => pointers::associate(cx, &slot, Vec::new(), value),
            _ if value.is_null() && !cx.symbol(id).is_procedure() => {}
            Binding::Direct(component) => {
                let source = arrays::evaluate(cx, value);
                arrays::fill(cx, &component, &source);
            }
            Binding::Indirect(component) if may_be_unallocated(cx.program, &value) => {
                let given = designators::slot(cx, value.unconverted());
                let source = Array::whole(given.target()).converted(cx, cx.symbol(id).data_type());
                cx.when(given.is_set(), |cx| assignment::allocate_with(cx, &component, &source));
            }
            Binding::Indirect(component) => {
                let source = arrays::evaluate(cx, value);
                assignment::allocate_with(cx, &component, &source);
            }
        }
    }
    record
}

pub fn is_call(expr: &tree::Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(_))
}
