//! Finds the memory that a designator names.

use super::bounds::Subject;
use super::names::Binding;
use super::{status, variables};
use crate::context::Context;
use crate::emit::{Reference, Selection, Slot};
use crate::expressions::{self, Need, Outcome};
use crate::operand::{Operand, Subscript};
use crate::{arrays, values};
use fortile_hir::{Expr, Op};
use fortile_tree::{Attrs, SymbolId, Type};

/// Any expression that is not a variable is evaluated into memory of its own.
pub fn locate<'a>(cx: &mut Context<'a>, operand: Operand<'a>, need: Need) -> Binding {
    let ty = operand.ty;
    let value = match expressions::lower(cx, operand, need) {
        Outcome::Stored(binding) => return binding,
        Outcome::Scalar(value) => arrays::broadcast(cx, value, ty),
        Outcome::Elements(array) => array,
    };
    Binding::Direct(arrays::detached(cx, &value))
}

pub fn reference<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Reference {
    let need = if operand.rank == 0 && operand.ty.is_plain() { Need::Place } else { Need::LastingPlace };
    locate(cx, operand, need).data()
}

/// With the lower bounds that a pointer to it, or an associate name, takes.
pub fn with_bounds<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Reference {
    let keeps_bounds = cx.program.whole_array(&operand).is_some()
        || cx.program.entity(&operand).is_some_and(|entity| entity.has(Attrs::POINTER));
    let data = reference(cx, operand);
    if keeps_bounds { data.rebased(data.lower_bounds()) } else { data.counted_from_one() }
}

/// The descriptor of a whole allocatable or pointer, or a new one that describes anything else.
pub fn slot<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Slot {
    let is_whole = cx.program.whole_array(&operand).is_some();
    match locate(cx, operand, Need::LastingPlace) {
        Binding::Indirect(slot) => slot,
        Binding::Direct(data) if is_whole => cx.code.describe(data, Attrs::POINTER),
        Binding::Direct(data) => cx.code.describe(data.counted_from_one(), Attrs::POINTER),
    }
}

/// The argument for an optional dummy that is no pointer or allocatable, and the condition on which it is present.
pub fn optional<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> (Reference, Option<Expr>) {
    let is_passed = operand.as_symbol().and_then(|id| cx.names.presence(id));
    match locate(cx, operand, Need::LastingPlace) {
        Binding::Direct(data) => (data, is_passed),
        Binding::Indirect(slot) => {
            (slot.target(), Some(is_passed.unwrap_or(true.into()).conditional(slot.is_set(), false.into())))
        }
    }
}

pub fn section<'a>(cx: &mut Context<'a>, array: Operand<'a>, subscripts: Vec<Subscript<'a>>, need: Need) -> Reference {
    let (subject, count) = (Subject::to_check(cx, &array), subscripts.len());
    let array = status::locate(cx, array, need).data();
    let Some(subject) = subject else { return subscripted(cx, array, subscripts, need) };
    let selected = subscripted(cx, array.clone(), subscripts, need);
    subject.check_subscripts(cx, &array.dims[..count], &selected);
    selected
}

pub fn substring<'a>(
    cx: &mut Context<'a>,
    text: Operand<'a>,
    [first, last]: [Option<Operand<'a>>; 2],
    need: Need,
) -> Reference {
    let (subject, text) = (Subject::to_check(cx, &text), status::locate(cx, text, need).data());
    let [first, last] = [(first, 1.into()), (last, text.length())]
        .map(|(given, default)| subscript_value(cx, given, default, Need::LastingPlace));
    if let Some(subject) = subject {
        subject.check_substring(cx, text.length(), [first.clone(), last.clone()]);
    }
    let length = cx.code.stable((last - first.clone() + 1).max(0.into()));
    text.part((first - 1) * cx.type_size(text.ty), text.ty, length * cx.type_size(text.ty))
}

pub fn component(cx: &mut Context, owner: &Reference, id: SymbolId) -> Binding {
    let symbol = cx.symbol(id);
    // What is inherited can also be reached through a name that has the parent's type.
    let origin = match symbol.has(Attrs::PARENT) {
        true => owner.origin,
        false => cx.aliasing.component(&mut cx.code.origins, owner.origin, id),
    };
    let start = Reference { origin, ..owner.part((symbol.offset as i64).into(), Type::Integer(1), 1.into()) };
    match variables::laid_over(cx, symbol, start.address(), None, origin) {
        Binding::Indirect(slot) => {
            Binding::Indirect(Slot { always_exists: owner.always_exists && owner.dims.is_empty(), ..slot })
        }
        Binding::Direct(own) => {
            Binding::Direct(Reference { dims: [own.dims, start.dims].concat(), ty: own.ty, size: own.size, ..start })
        }
    }
}

fn subscript_value<'a>(cx: &mut Context<'a>, given: Option<Operand<'a>>, default: Expr, need: Need) -> Expr {
    match given.map(|given| values::index(cx, given)) {
        Some(value) if need == Need::LastingPlace => cx.code.stable(value),
        value => value.unwrap_or(default),
    }
}

/// The array's own dimensions come before those of the arrays that it is a component of.
fn subscripted<'a>(
    cx: &mut Context<'a>,
    mut array: Reference,
    subscripts: Vec<Subscript<'a>>,
    need: Need,
) -> Reference {
    let mut leading_are_whole = true;
    for (dim, subscript) in array.dims.iter_mut().zip(subscripts) {
        let was_whole = std::mem::replace(&mut leading_are_whole, false);
        dim.selection = match subscript {
            Subscript::Value(index) if index.rank == 0 => {
                Selection::Fixed(subscript_value(cx, Some(index), 0.into(), need))
            }
            Subscript::Value(vector) => {
                array.is_packed = false;
                let vector = arrays::evaluate(cx, vector);
                Selection::Vector(Box::new(arrays::materialise(cx, &vector)))
            }
            Subscript::Range(parts) if parts.iter().all(Option::is_none) => {
                array.is_packed &= was_whole;
                leading_are_whole = was_whole;
                continue;
            }
            Subscript::Range(parts) => {
                let upper = dim.lower.clone() + dim.extent().expect("not yet subscripted") - 1;
                let mut defaults = [dim.lower.clone(), upper, 1.into()].into_iter();
                let [first, last, step] = parts
                    .map(|part| subscript_value(cx, part, defaults.next().expect("one for each"), Need::LastingPlace));
                array.is_packed &= was_whole && step.as_int() == Some(1);
                let extent = (last - first.clone() + step.clone()).binary(Op::Div, step.clone()).max(0.into());
                Selection::Range { first, step, extent }
            }
        };
    }
    array
}
