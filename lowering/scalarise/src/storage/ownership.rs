//! Default initialisation, and the deep copy and release of allocatable components.

use super::names::Binding;
use super::{designators, images};
use crate::context::Context;
use crate::emit::{Flow, Reference, Slot, Value, text};
use fortile_hir::{Expr, Origin, Routine};
use fortile_tree::Type;

/// Gives new memory its default value.
pub fn begin(cx: &mut Context, variable: &Binding) {
    match variable {
        Binding::Direct(data) => initialise(cx, data),
        Binding::Indirect(slot) => cx.code.nullify(slot),
    }
}

/// Frees all that a variable owns.
pub fn end(cx: &mut Context, variable: &Binding) {
    match variable {
        Binding::Direct(data) => destroy(cx, data),
        Binding::Indirect(slot) if slot.is_allocatable() => cx.when(slot.is_set(), |cx| release(cx, slot)),
        Binding::Indirect(_) => {}
    }
}

/// Frees the target of a slot that has one.
pub fn release(cx: &mut Context, slot: &Slot) {
    destroy(cx, &slot.target());
    cx.code.run(Routine::Free, [slot.base().load()]);
    cx.code.set(&slot.base(), Expr::NULL);
}

pub fn initialise(cx: &mut Context, data: &Reference) {
    if cx.program.needs_initialisation(data.ty) {
        let fills = cx.program.default_fills(data.ty);
        cx.each(&data.extents(), &mut |cx, indices| images::store(cx, data.element(indices).address(), &fills));
    }
}

pub fn destroy(cx: &mut Context, data: &Reference) {
    for_owned_components(cx, "destroy", data, |cx, component| end(cx, component));
}

/// Turns a copy of the bytes into a copy of the value.
fn duplicate(cx: &mut Context, data: &Reference) {
    for_owned_components(cx, "duplicate", data, duplicate_variable);
}

pub fn duplicate_variable(cx: &mut Context, variable: &Binding) {
    match variable {
        Binding::Direct(data) => duplicate(cx, data),
        Binding::Indirect(slot) if slot.is_allocatable() => cx.when(slot.is_set(), |cx| {
            let bytes = cx.code.freeze(slot.target().bytes());
            let memory = cx.code.malloc(bytes.clone());
            cx.code.copy_bytes(memory.clone(), slot.base().load(), bytes);
            cx.code.set(&slot.base(), memory);
            duplicate(cx, &slot.target());
        }),
        Binding::Indirect(_) => {}
    }
}

/// Calls a function for each element, since a type may hold itself.
fn for_owned_components<'a>(cx: &mut Context<'a>, action: &str, data: &Reference, act: fn(&mut Context<'a>, &Binding)) {
    let (Type::Derived(id), true) = (data.ty, cx.program.owns_memory(data.ty)) else { return };
    let name = format!("{action}.{}.{}", cx.program.types[id].name, id.into_raw());
    let helper = cx.helper(name, |cx, [address]| {
        let record = Reference::scalar(address, data.ty, cx.type_size(data.ty), Origin::Unknown);
        for &component in cx.program.components(data.ty) {
            let component = designators::component(cx, &record, component);
            act(cx, &component);
        }
    });
    cx.each(&data.extents(), &mut |cx, indices| {
        cx.code.call(helper.into(), vec![data.element(indices).address()], None);
    });
}

/// Stores into a scalar that holds no value yet.
pub fn store_new(cx: &mut Context, target: &Reference, value: Value) {
    match value {
        Value::Plain(value) => {
            let place = target.place();
            let value = cx.code.regrouped(&place, value.convert(place.ty()));
            cx.code.set(&place, value);
        }
        Value::Text(..) => text::store(&mut cx.code, target.address(), target.size.clone(), value),
        Value::Record(address) => {
            cx.code.copy_bytes(target.address(), address, target.size.clone());
            duplicate(cx, target);
        }
    }
}

pub fn store(cx: &mut Context, target: &Reference, value: Value) {
    if !cx.program.owns_memory(target.ty) {
        return store_new(cx, target, value);
    }
    // The value may be a part of the target.
    let (copy, target) =
        (cx.code.temporary(target.ty, target.size.clone(), &[]), cx.code.pin(target.counted_from_one()));
    store_new(cx, &copy, value);
    destroy(cx, &target);
    cx.code.copy_bytes(target.address(), copy.address(), target.size.clone());
}
