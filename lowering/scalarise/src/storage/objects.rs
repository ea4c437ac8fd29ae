//! What is left to the runtime, since it takes a dynamic type or may call procedures that are bound to a type.

use super::names::Binding;
use super::ownership;
use crate::context::Context;
use crate::emit::dynamic::{NEEDS_NO_DESTRUCTION, NEEDS_NO_FINALISATION, NEEDS_NO_INITIALISATION};
use crate::emit::{Flow, Reference};
use fortile_hir::{Expr, Routine, Ty};
use fortile_tree::{Attrs, Type};

/// The `AssignFlags` of `flang/Runtime/assign.h`.
const MAY_REALLOCATE: i64 = 1;
const DEFINED_FOR_COMPONENTS: i64 = 1 << 3;
const MAY_CHANGE_TYPE: i64 = 1 << 5;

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

pub fn finalise(cx: &mut Context, data: &Reference) {
    cx.when(is_needed(data, NEEDS_NO_FINALISATION), |cx| run_on(cx, Routine::Finalise, &[data]));
}

/// Turns a copy of the bytes of `original` into a copy of its value.
pub fn duplicate(cx: &mut Context, copy: &Reference, original: &Reference) {
    cx.when(is_needed(copy, NEEDS_NO_DESTRUCTION), |cx| run_on(cx, Routine::CopyValue, &[copy, original]));
}

/// Intrinsic assignment. No part of `value` lies in what `target` owns, and its lower bounds are those to take.
pub fn assign(cx: &mut Context, target: &Binding, value: Reference) {
    let (variable, data, is_defined) = match target {
        Binding::Indirect(slot) if slot.is_allocatable() => (slot.address.clone(), slot.target(), slot.is_set()),
        other => (cx.code.descriptor(&other.data()), other.data(), true.into()),
    };
    let may_change_type =
        matches!(target, Binding::Indirect(slot) if slot.is_allocatable() && slot.ty.is_polymorphic());
    let value = cx.code.describe(narrowed(cx, data.ty, value), Attrs::empty()).address;
    // The runtime would do this too, but leak.
    cx.when(is_defined, |cx| ownership::finalise_and_destroy(cx, &data));
    let position = cx.code.position().into();
    let position = cx.code.table("position", position);
    let flags = MAY_REALLOCATE | DEFINED_FOR_COMPONENTS | if may_change_type { MAY_CHANGE_TYPE } else { 0 };
    let mover = cx.helper("move.bytes".into(), |cx, [to, from, bytes]| {
        cx.code.copy_bytes(to, from, bytes.convert(Ty::I64));
    });
    cx.code
        .run(Routine::Assign, [variable, value, position, Expr::from(flags).convert(Ty::I32), Expr::Function(mover)]);
}

/// The part of `data` that something of type `ty` sees.
pub fn narrowed(cx: &Context, ty: Type, data: Reference) -> Reference {
    match (ty, data.ty) {
        (Type::Derived(_), Type::Class(_)) => data.part(0.into(), ty, cx.type_size(ty)),
        _ => data,
    }
}
