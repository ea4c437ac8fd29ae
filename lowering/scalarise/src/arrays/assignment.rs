//! Intrinsic assignment.

use super::overlap::{self, Overlap};
use super::{Array, conformance};
use crate::context::Context;
use crate::emit::{Flow, Reference, Slot};
use crate::expressions::Need;
use crate::operand::{Invocation, Operand};
use crate::storage::{Binding, designators, objects, ownership};
use crate::{arrays, calls, values};
use fortile_hir::{Expr, Op};
use fortile_tree::{self as tree, Attrs, ExprKind, Program, Signature};

/// Whether the assignment may have to allocate its variable.
pub fn may_allocate(program: &Program, target: &tree::Expr, value: &tree::Expr) -> bool {
    let Some(variable) = target.whole().map(|id| &program.symbols[id]) else { return false };
    let takes_length = matches!(variable.length, tree::Length::Deferred) || target.ty.is_polymorphic();
    variable.is_allocatable() && (target.rank == value.rank || takes_length) && !has_shape_of(value, target)
}

pub fn lower<'a>(cx: &mut Context<'a>, target: Operand<'a>, value: Operand<'a>) {
    if cx.program.assignment_may_call(target.ty) {
        return assign_object(cx, target, value);
    }
    if !may_allocate(cx.program, &target, &value) {
        return assign_in_place(cx, target, value);
    }
    // A new length frees the old characters even where each element is read before it is set.
    let may_overlap = if target.ty.is_character() {
        Overlap::of(cx).may_read(&value, &target)
    } else {
        Overlap::of(cx).may_overwrite(&target, &value)
    };
    let (target, source) = (designators::locate(cx, target, Need::LastingPlace), right_side(cx, value, may_overlap));
    assign_allocatable(cx, &target, source);
}

fn assign_object<'a>(cx: &mut Context<'a>, target: Operand<'a>, value: Operand<'a>) {
    let source = match (cx.program.is_variable(&value), value.rank) {
        (false, 0) => Array::temporary(designators::reference(cx, value)),
        // A final subroutine, which runs before the value is read, may reach it by another way.
        (true, _) if Overlap::of(cx).may_read(&value, &target) || cx.program.can_be_pointed_at(&value) => {
            right_side(cx, value, true)
        }
        _ => arrays::unread(cx, value),
    };
    let may_allocate = target.whole().is_some_and(|id| cx.symbol(id).is_allocatable());
    let data = arrays::in_memory(cx, &source).rebased(source.lower_bounds());
    match designators::locate(cx, target, Need::LastingPlace) {
        target @ Binding::Indirect(_) if may_allocate => objects::assign(cx, &target, data),
        target => {
            conformance::check(cx, "the two sides of this assignment", &target.data().extents(), &source.extents);
            copy_elements(cx, &target.data(), &Array::of(data));
        }
    }
}

/// A call of the subroutine that defines an assignment. Its value is copied only if the subroutine could tell.
pub fn defined<'a>(cx: &mut Context<'a>, mut call: Invocation<'a>) {
    if let [Some(target), value @ Some(_)] = &mut call.args[..]
        && let Some(ExprKind::Paren(inner)) = value.as_ref().map(|value| &value.kind)
        && !(cx.program.is_variable(inner) && may_change(cx, call.signature, target, inner))
    {
        *value = value.take().map(Operand::unparenthesised);
    }
    calls::subroutine_call(cx, call);
}

fn may_change(cx: &mut Context, signature: Option<&Signature>, target: &tree::Expr, value: &tree::Expr) -> bool {
    let is_pure = signature.is_some_and(|own| own.attrs.contains(Attrs::PURE));
    let is_local = value
        .root()
        .is_some_and(|root| !cx.symbol(root).has(Attrs::MODULE | Attrs::COMMON | Attrs::CAPTURED | Attrs::ASSOCIATE));
    Overlap::of(cx).may_read(value, target) || cx.program.can_be_pointed_at(value) || !(is_pure || is_local)
}

pub fn assign_allocatable<'a>(cx: &mut Context<'a>, target: &Binding, source: Array<'a>) {
    match target {
        Binding::Indirect(slot) if cx.program.assignment_may_call(slot.ty) => {
            let value = arrays::in_memory(cx, &source).rebased(source.lower_bounds());
            objects::assign(cx, target, value);
        }
        Binding::Direct(mapped) => assign_to_mapped(cx, mapped, &source),
        Binding::Indirect(slot) if slot.rank > source.extents.len() => spread_text(cx, slot, source),
        Binding::Indirect(slot) => reallocate_and_copy(cx, slot, source.lower_bounds(), &source),
    }
}

/// A device has the data of this allocatable, but not its descriptor.
fn assign_to_mapped<'a>(cx: &mut Context<'a>, target: &Reference, source: &Array<'a>) {
    let extents = target.extents().into_iter().zip(&source.extents);
    let differs =
        extents.fold(target.base.clone().test(Op::Eq, 0), |any, (own, new)| any.or(own.binary(Op::Ne, new.clone())));
    cx.when(differs, |cx| cx.code.fatal("this would reallocate a mapped variable on the device"));
    copy_elements(cx, target, source);
}

pub fn assign_in_place<'a>(cx: &mut Context<'a>, target: Operand<'a>, value: Operand<'a>) {
    if target.rank == 0 {
        let (value, target) = (values::evaluate(cx, value), designators::reference(cx, target));
        return ownership::store(cx, &target, value);
    }
    let may_overlap = Overlap::of(cx).may_overwrite(&target, &value);
    let (source, target) = (right_side(cx, value, may_overlap), designators::reference(cx, target));
    conformance::check(cx, "the two sides of this assignment", &target.extents(), &source.extents);
    copy_elements(cx, &target, &source);
}

fn right_side<'a>(cx: &mut Context<'a>, value: Operand<'a>, may_overlap: bool) -> Array<'a> {
    let source = arrays::evaluate(cx, value);
    if !may_overlap {
        return source;
    }
    let lowers = source.lower_bounds().into_iter().map(|lower| cx.code.freeze(lower)).collect();
    Array { lowers: Some(lowers), ..Array::temporary(arrays::materialise(cx, &source)) }
}

pub fn copy_elements<'a>(cx: &mut Context<'a>, target: &Reference, source: &Array<'a>) {
    // A final subroutine may be for the whole array.
    if cx.program.assignment_may_call(target.ty) && !target.has_vector() {
        let value = arrays::in_memory(cx, source).counted_from_one();
        return objects::assign(cx, &Binding::Direct(target.clone()), value);
    }
    cx.each(&arrays::common_extents([target.extents(), source.extents.clone()]), &mut |cx, indices| {
        let value = source.at(cx, indices);
        ownership::store(cx, &target.element(indices), value);
    });
}

/// An array of deferred length takes a scalar's length, and keeps its bounds.
fn spread_text<'a>(cx: &mut Context<'a>, slot: &Slot, text: Array<'a>) {
    cx.when(!slot.is_set(), |cx| cx.code.fatal("a scalar is assigned to an array that is not allocated"));
    let old = cx.code.pin(slot.target());
    let source = Array::new(old.extents(), text.ty, text.size.clone(), move |cx, _| text.at(cx, &[]));
    reallocate_and_copy(cx, slot, old.lower_bounds(), &source);
}

fn reallocate_and_copy<'a>(cx: &mut Context<'a>, slot: &Slot, lowers: Vec<Expr>, source: &Array<'a>) {
    let (old, size) = (slot.target(), slot.size.clone().unwrap_or(source.size.clone()));
    let mut differs = (!slot.is_set()).or(old.size.clone().binary(Op::Ne, size.clone()));
    for (old, new) in old.extents().into_iter().zip(&source.extents) {
        differs = differs.or(old.binary(Op::Ne, new.clone()));
    }
    cx.when(differs, |cx| {
        let layout = Reference::scalar(Expr::NULL, slot.ty, size, slot.origin)
            .packed(lowers.into_iter().zip(source.extents.clone()));
        let layout = cx.code.pin(layout);
        ownership::end(cx, &Binding::Indirect(slot.clone()));
        let base = cx.code.malloc(layout.bytes());
        cx.code.point(slot, Reference { base, ..layout });
        ownership::initialise(cx, &slot.target());
    });
    copy_elements(cx, &slot.target(), source);
}

/// Gives an allocatable that has no value one, which is no assignment, and so calls nothing.
pub fn allocate_with<'a>(cx: &mut Context<'a>, slot: &Slot, source: &Array<'a>) {
    let element = match &slot.size {
        Some(size) => Reference::scalar(Expr::NULL, slot.ty, size.clone(), slot.origin),
        None => source.element_at(Expr::NULL, slot.origin),
    };
    let layout = cx.code.pin(element.packed(source.lower_bounds().into_iter().zip(source.extents.clone())));
    let data = Reference { base: cx.code.malloc(layout.bytes()), ..layout };
    arrays::fill(cx, &data, source);
    cx.code.point(slot, data);
}

/// Gives one copy of a variable the value, the allocation status or the association of another.
pub fn copy_variable(cx: &mut Context, target: &Binding, source: &Binding) {
    match (target, source) {
        (Binding::Indirect(to), Binding::Indirect(from)) if to.is_allocatable() => {
            cx.branch(
                from.is_set(),
                |cx| assign_allocatable(cx, target, Array::whole(from.target())),
                |cx| ownership::end(cx, target),
            );
        }
        (Binding::Indirect(to), Binding::Indirect(from)) => cx.code.point(to, from.target()),
        _ => copy_elements(cx, &target.data(), &Array::of(source.data())),
    }
}

/// Whether `array` itself is an operand that gives `value` its shape.
fn has_shape_of(value: &tree::Expr, array: &tree::Expr) -> bool {
    match &value.kind {
        _ if array.rank == 0 || array.ty.is_character() || value.rank == 0 => false,
        ExprKind::Paren(_) | ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
            value.operands().iter().any(|operand| has_shape_of(operand, array))
        }
        _ => overlap::is_same(value, array),
    }
}
