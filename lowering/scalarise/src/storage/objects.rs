//! What is left to the runtime, since it takes a dynamic type or may call procedures that are bound to a type.

use super::names::Binding;
use crate::context::Context;
use crate::emit::dynamic::{NEEDS_NO_DESTRUCTION, NEEDS_NO_INITIALISATION};
use crate::emit::{Flow, Reference};
use fortile_hir::{Expr, Routine};
use fortile_tree::{Attrs, Type};

/// Whether the type lacks the flag that would spare the call.
fn is_needed(data: &Reference, flag: i64) -> Expr {
    data.dynamic.as_ref().map_or(true.into(), |dynamic| dynamic.lacks(flag))
}

fn run_on(cx: &mut Context, routine: Routine, data: &[&Reference]) {
    let mut args: Vec<Expr> = data.iter().map(|data| cx.code.descriptor(data)).collect();
    if routine.parameters().len() > args.len() {
        args.extend(cx.code.position());
    }
    cx.code.run(routine, args);
}

pub fn initialise(cx: &mut Context, data: &Reference) {
    cx.when(is_needed(data, NEEDS_NO_INITIALISATION), |cx| run_on(cx, Routine::Initialise, &[data]));
}

/// Gives a private copy, which is initialised, allocatable components like the original's.
pub fn allocate_components_like(cx: &mut Context, copy: &Reference, original: &Reference) {
    cx.when(is_needed(copy, NEEDS_NO_DESTRUCTION), |cx| run_on(cx, Routine::InitialiseClone, &[copy, original]));
}

pub fn destroy(cx: &mut Context, data: &Reference) {
    cx.when(is_needed(data, NEEDS_NO_DESTRUCTION), |cx| run_on(cx, Routine::Destroy, &[data]));
}

pub fn finalise_and_destroy(cx: &mut Context, data: &Reference) {
    cx.when(is_needed(data, NEEDS_NO_DESTRUCTION), |cx| run_on(cx, Routine::FinaliseAndDestroy, &[data]));
}

/// Turns a copy of the bytes of `original` into a copy of its value.
pub fn duplicate(cx: &mut Context, copy: &Reference, original: &Reference) {
    cx.when(is_needed(copy, NEEDS_NO_DESTRUCTION), |cx| run_on(cx, Routine::CopyValue, &[copy, original]));
}

/// Intrinsic assignment. No part of `value` lies in what `target` owns, and its lower bounds are those to take.
pub fn assign(cx: &mut Context, target: &Binding, value: Reference) {
    let (variable, ty, may_change_type) = match target {
        Binding::Indirect(slot) if slot.is_allocatable() => (slot.address.clone(), slot.ty, slot.ty.is_polymorphic()),
        other => (cx.code.descriptor(&other.data()), other.data().ty, false),
    };
    let value = narrowed(cx, ty, value);
    let args = [variable, cx.code.describe(value, Attrs::empty()).address].into_iter().chain(cx.code.position());
    cx.code.run(if may_change_type { Routine::AssignPolymorphic } else { Routine::Assign }, args.collect::<Vec<_>>());
}

/// The part of `data` that something of type `ty` sees.
pub fn narrowed(cx: &Context, ty: Type, data: Reference) -> Reference {
    match (ty, data.ty) {
        (Type::Derived(_), Type::Class(_)) => data.part(0.into(), ty, cx.type_size(ty)),
        _ => data,
    }
}
