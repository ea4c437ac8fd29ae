//! Default initialisation, and the deep copy and release of allocatable components.

use super::names::Binding;
use super::{designators, destruction, images, objects};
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

/// Finalises a variable, and frees all that it owns.
pub fn end(cx: &mut Context, variable: &Binding) {
    end_with(cx, variable, finalise_and_destroy);
}

/// The same for what the program cannot name, and so is not finalised.
pub fn discard(cx: &mut Context, variable: &Binding) {
    end_with(cx, variable, destroy);
}

type Ending = fn(&mut Context, &Reference);

fn end_with(cx: &mut Context, variable: &Binding, ending: Ending) {
    match variable {
        Binding::Direct(data) => ending(cx, data),
        Binding::Indirect(slot) if slot.is_allocatable() => cx.when(slot.is_set(), |cx| release_with(cx, slot, ending)),
        Binding::Indirect(_) => {}
    }
}

/// Finalises and frees the target of a slot that has one.
pub fn release(cx: &mut Context, slot: &Slot) {
    if slot.is_allocatable() || !cx.program.may_be_finalised(slot.ty) {
        return release_with(cx, slot, finalise_and_destroy);
    }
    // A final subroutine may change the pointer, or what the pointer is found by.
    let slot = Slot { address: cx.code.freeze(slot.address.clone()), ..slot.clone() };
    let target = cx.code.pin(slot.target());
    finalise_and_destroy(cx, &target);
    cx.code.forget_target(&slot);
    cx.code.run(Routine::Free, [target.base]);
}

fn release_with(cx: &mut Context, slot: &Slot, ending: Ending) {
    ending(cx, &slot.target());
    cx.code.run(Routine::Free, [slot.base().load()]);
    cx.code.forget_target(slot);
}

pub fn finalise_and_destroy(cx: &mut Context, data: &Reference) {
    if cx.program.may_be_finalised(data.ty) {
        objects::finalise(cx, data);
    }
    destroy(cx, data);
}

pub fn initialise(cx: &mut Context, data: &Reference) {
    if data.ty.is_polymorphic() {
        objects::initialise(cx, data);
    } else if cx.program.needs_initialisation(data.ty) {
        let fills = cx.program.default_fills(data.ty);
        cx.each(&data.extents(), &mut |cx, indices| images::store(cx, data.element(indices).address(), &fills));
    }
}

/// Frees what a value owns, and finalises nothing.
pub fn destroy(cx: &mut Context, data: &Reference) {
    if data.ty.is_polymorphic() {
        return destruction::destroy(cx, data);
    }
    for_owned_components(cx, "destroy", data, |cx, component| discard(cx, component));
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
            if slot.ty.is_polymorphic() {
                objects::duplicate(cx, &Reference { base: memory.clone(), ..slot.target() }, &slot.target());
            }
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
        Value::Text(..) => {
            text::store(&mut cx.code, Value::Text(target.address(), target.size.clone(), value.character_kind()), value)
        }
        Value::Object(original) if target.ty.is_polymorphic() => {
            cx.code.copy_bytes(target.address(), original.address(), target.size.clone());
            objects::duplicate(cx, target, &original);
        }
        Value::Record(_) | Value::Object(_) => {
            cx.code.copy_bytes(target.address(), value.word(), target.size.clone());
            duplicate(cx, target);
        }
    }
}

/// Intrinsic assignment to a scalar.
pub fn store(cx: &mut Context, target: &Reference, value: Value) {
    let may_call = cx.program.assignment_may_call(target.ty);
    if !may_call && !cx.program.owns_memory(target.ty) {
        return store_new(cx, target, value);
    }
    // The value may be a part of the target.
    let target = cx.code.pin(target.counted_from_one());
    let copy = cx.code.temporary_like(target.another_at(Expr::NULL, Origin::Unknown));
    store_new(cx, &copy, value);
    if may_call {
        objects::assign(cx, &Binding::Direct(target), copy.clone());
        return destroy(cx, &copy);
    }
    destroy(cx, &target);
    cx.code.copy_bytes(target.address(), copy.address(), target.size.clone());
}
