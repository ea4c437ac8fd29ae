//! Finds the memory that a designator names.

use super::names::Binding;
use super::{bounds, variables};
use crate::context::Context;
use crate::emit::{Reference, Selection, Slot};
use crate::{arrays, calls, values};
use fortile_hir::{Expr, Op};
use fortile_tree::{self as tree, Attrs, ExprKind, Program, Subscript, SymbolId, Type};

/// The data of a variable; any other expression is evaluated into a temporary.
pub fn reference<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Reference {
    locate(cx, expr, expr.rank > 0 || !expr.ty.is_plain()).data()
}

/// The descriptor of a whole allocatable or pointer, or a new one that describes anything else.
pub fn slot<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Slot {
    match locate(cx, expr, true) {
        Binding::Indirect(slot) => slot,
        Binding::Direct(data) => {
            let whole = data.rebased(lower_bounds(cx.program, expr, &data));
            cx.code.describe(whole, Attrs::POINTER)
        }
    }
}

/// What `lbound` would give for an array that is not empty.
pub fn lower_bounds(program: &Program, expr: &tree::Expr, data: &Reference) -> Vec<Expr> {
    let keeps_bounds =
        program.whole_array(expr).is_some() || program.entity(expr).is_some_and(|entity| entity.has(Attrs::POINTER));
    data.bounds().into_iter().map(|bound| if keeps_bounds { bound.0 } else { 1.into() }).collect()
}

/// With `is_lasting`, the subscripts keep their values while arrays are stored to.
pub fn locate<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr, is_lasting: bool) -> Binding {
    Binding::Direct(match &expr.kind {
        ExprKind::Symbol(id) if expr.ty != Type::Procedure || cx.symbol(*id).has(Attrs::POINTER | Attrs::DUMMY) => {
            return variables::lookup(cx, *id);
        }
        ExprKind::Component(owner, id) => {
            let owner = locate(cx, owner, is_lasting).data();
            return component(cx, &owner, *id);
        }
        ExprKind::ComplexPart(whole, is_imaginary) => {
            let size = i64::from(expr.ty.kind());
            locate(cx, whole, is_lasting).data().part((size * i64::from(*is_imaginary)).into(), expr.ty, size.into())
        }
        ExprKind::Index(array, subscripts) => {
            let array = locate(cx, array, is_lasting).data();
            let whole = cx.checks_bounds.then(|| array.clone());
            let selected = subscripted(cx, array, subscripts, is_lasting);
            whole.iter().for_each(|whole| bounds::check_subscripts(cx, expr, whole, &selected));
            selected
        }
        ExprKind::Substring(written, first, last) => {
            let text = locate(cx, written, is_lasting).data();
            let [first, last] = [(first, 1.into()), (last, text.size.clone())]
                .map(|(given, default)| subscript_value(cx, given.as_deref(), default, true));
            if cx.checks_bounds {
                bounds::check_substring(cx, written, text.size.clone(), [first.clone(), last.clone()]);
            }
            let length = (last - first.clone() + 1).max(0.into());
            let length = cx.code.stable(length);
            text.part(first - 1, Type::Character, length)
        }
        ExprKind::Constant(value) if expr.rank > 0 || !expr.ty.is_plain() => constant_object(cx, value, expr),
        ExprKind::Call(call) if !calls::is_elemental_call(expr) => return calls::function_result(cx, call, expr),
        _ => {
            let array = arrays::evaluate(cx, expr);
            array
                .memory
                .clone()
                .filter(|_| !matches!(expr.kind, ExprKind::Paren(_)))
                .unwrap_or_else(|| arrays::materialise(cx, &array))
        }
    })
}

pub fn component(cx: &mut Context, owner: &Reference, id: SymbolId) -> Binding {
    let (symbol, origin) = (cx.symbol(id), cx.aliasing.component(&mut cx.code.origins, owner.origin, id));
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

fn subscript_value<'a>(cx: &mut Context<'a>, given: Option<&'a tree::Expr>, default: Expr, is_lasting: bool) -> Expr {
    match given.map(|given| values::index(cx, given)) {
        Some(value) if is_lasting => cx.code.stable(value),
        value => value.unwrap_or(default),
    }
}

/// The array's own dimensions come before those of the arrays that it is a component of.
fn subscripted<'a>(
    cx: &mut Context<'a>,
    mut array: Reference,
    subscripts: &'a [Subscript],
    is_lasting: bool,
) -> Reference {
    let mut leading_are_whole = true;
    for (dim, subscript) in array.dims.iter_mut().zip(subscripts) {
        let was_whole = std::mem::replace(&mut leading_are_whole, false);
        dim.selection = match subscript {
            Subscript::Value(index) if index.rank == 0 => {
                Selection::Fixed(subscript_value(cx, Some(index), 0.into(), is_lasting))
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
                    .each_ref()
                    .map(|part| subscript_value(cx, part.as_ref(), defaults.next().expect("one for each"), true));
                array.is_packed &= was_whole && step.as_int() == Some(1);
                let extent = (last - first.clone() + step.clone()).binary(Op::Div, step.clone()).max(0.into());
                Selection::Range { first, step, extent }
            }
        };
    }
    array
}

fn constant_object(cx: &mut Context, value: &tree::Constant, expr: &tree::Expr) -> Reference {
    let mut image = Vec::new();
    cx.program.encode(value, expr.ty, &mut image);
    let size = if expr.ty == Type::Character {
        cx.program.static_length(expr).unwrap_or(0).into()
    } else {
        cx.type_size(expr.ty)
    };
    let first = Reference::scalar(cx.code.module.constant(image), expr.ty, size, cx.code.origins.fresh());
    first.packed(value.extents().iter().map(|&extent| (1.into(), extent.into())))
}

/// When `expr` is absent as the actual argument of an optional dummy that is no pointer or allocatable.
pub fn presence<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Option<Expr> {
    let is_passed = expr.as_symbol().and_then(|id| cx.names.presence(id));
    if expr.ty == Type::Procedure || !expr.whole().is_some_and(|id| cx.symbol(id).has(Attrs::INDIRECT)) {
        return is_passed;
    }
    let is_set = slot(cx, expr).is_set();
    Some(is_passed.unwrap_or(true.into()).conditional(is_set, false.into()))
}
