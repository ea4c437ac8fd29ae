//! Calls of the user's procedures, and their results.

mod arguments;
pub mod callees;
pub mod carried;
pub mod convention;
mod hosts;
pub mod procedures;

pub use carried::Carried;
pub use hosts::Linked;

use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Reference, stored};
use crate::storage::{Binding, designators, ownership, variables};
use crate::values;
use arguments::Actual;
use convention::Passed;
use fortile_hir::{Block, Expr, Origin, Ty};
use fortile_tree::{self as tree, Attrs, Call, ExprKind, Program, Symbol, SymbolId, Type};

/// An argument of an elemental call, with the condition on which it is present.
type Operand<'a> = (Array<'a>, Option<Expr>);

pub fn is_elemental_call(expr: &tree::Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if expr.rank > 0 && is_elemental(call))
}

pub fn subroutine_call<'a>(cx: &mut Context<'a>, call: &'a Call) {
    if !is_elemental(call) || call.args.iter().flatten().all(|arg| arg.rank == 0) {
        invoke(cx, call, &written(call), None);
        return;
    }
    let (extents, arrays) = elemental_arguments(cx, call, true);
    cx.each(&extents, &mut |cx, indices| {
        let actuals = actuals_at(cx, &arrays, indices);
        invoke(cx, call, &actuals, None);
    });
}

pub fn function_result<'a>(cx: &mut Context<'a>, call: &'a Call, expr: &'a tree::Expr) -> Binding {
    invoke(cx, call, &written(call), Some(expr)).expect("a function has a result")
}

pub fn elemental_function<'a>(cx: &mut Context<'a>, call: &'a Call, expr: &'a tree::Expr) -> Array<'a> {
    let (extents, arrays) = elemental_arguments(cx, call, false);
    let length = cx.program.static_length(expr);
    if expr.ty == Type::Character && length.is_none() {
        cx.refuse(expr.span, "an elemental function whose length is not constant, applied to an array");
    }
    Array::new(extents, expr.ty, length.map_or(cx.type_size(expr.ty), Expr::from), move |cx, indices| {
        let actuals = actuals_at(cx, &arrays, indices);
        invoke(cx, call, &actuals, Some(expr)).expect("a function has a result").data().load()
    })
}

/// With `are_stored`, expressions are evaluated before any call, which may change what they read.
fn elemental_arguments<'a>(
    cx: &mut Context<'a>,
    call: &'a Call,
    are_stored: bool,
) -> (Vec<Expr>, Vec<Option<Operand<'a>>>) {
    let (mut shapes, mut arrays) = (Vec::new(), Vec::new());
    for (arg, &dummy) in
        call.args.iter().zip(&call.signature.as_ref().expect("an elemental procedure has an interface").dummies)
    {
        arrays.push(arg.as_ref().filter(|arg| !arg.is_null()).map(|arg| {
            let presence = if cx.symbol(dummy).has(Attrs::OPTIONAL) { designators::presence(cx, arg) } else { None };
            let array = if are_stored || arg.rank == 0 {
                Array::of(designators::reference(cx, arg))
            } else {
                arrays::evaluate(cx, arg)
            };
            shapes.push((presence.is_some(), array.extents.clone()));
            (array, presence)
        }));
    }
    shapes.sort_by_key(|shape| shape.0);
    (shapes.into_iter().map(|shape| shape.1).find(|shape| !shape.is_empty()).unwrap_or_default(), arrays)
}

fn actuals_at<'a>(
    cx: &mut Context<'a>,
    arrays: &[Option<(Array<'a>, Option<Expr>)>],
    indices: &[Expr],
) -> Vec<Actual<'a>> {
    let mut element = |(array, presence): &(Array<'a>, Option<Expr>)| {
        let data = array.memory.as_ref().map(|memory| memory.element(indices)).unwrap_or_else(|| {
            let value = array.at(cx, indices);
            let scalar = arrays::broadcast(cx, value, array.ty);
            arrays::materialise(cx, &scalar)
        });
        Actual::Element(Box::new(data), presence.clone())
    };
    arrays.iter().map(|array| array.as_ref().map_or(Actual::Absent, &mut element)).collect()
}

/// `function` is the reference, if there is a result.
fn invoke<'a>(
    cx: &mut Context<'a>,
    call: &'a Call,
    actuals: &[Actual<'a>],
    function: Option<&'a tree::Expr>,
) -> Option<Binding> {
    let signature = call.signature.as_deref();
    let has = |attrs: Attrs| signature.is_some_and(|signature| signature.attrs.intersects(attrs));
    let linked = call.callee.as_symbol().filter(|id| cx.linked.contains(*id));
    let callee = linked
        .map(|id| Expr::Function(callees::function_id(cx, id)))
        .unwrap_or_else(|| values::plain(cx, &call.callee));
    let (passed, copy_back): (Vec<Passed>, Block) = cx.withholding(|cx| {
        let dummy = |position: usize| signature.map(|signature| &cx.program.symbols[signature.dummies[position]]);
        actuals
            .iter()
            .enumerate()
            .map(|(position, actual)| arguments::pass(cx, actual, dummy(position), has(Attrs::PURE | Attrs::ELEMENTAL)))
            .collect()
    });
    let declared = function.map(|function| {
        cx.program.entity(function).or(cx.program.entity(&call.callee)).expect("a procedure has a name")
    });
    let is_c = has(Attrs::BIND_C);
    if is_c {
        check_interoperable(cx, call, declared);
    }
    let hidden = function.zip(declared).and_then(|(function, declared)| {
        let in_memory = if signature.is_some_and(|signature| signature.result.is_some()) {
            convention::returns_in_memory(cx.program, declared, is_c)
        } else {
            !function.ty.is_plain() && !cx.program.is_c_address(function.ty)
        };
        in_memory.then(|| result_memory(cx, call, &passed, declared, function.ty))
    });
    let mut args = Vec::new();
    match &hidden {
        Some(Binding::Indirect(slot)) => args.push(slot.address.clone()),
        Some(Binding::Direct(data)) if data.ty == Type::Character && data.rank() == 0 => {
            args.extend([data.address(), data.size.clone()])
        }
        Some(Binding::Direct(data)) => args.push(data.address()),
        None => {}
    }
    args.extend(passed.iter().map(|passed| passed.word.clone()));
    args.extend(passed.iter().filter_map(|passed| passed.length.clone()).filter(|_| !is_c));
    args.extend(linked.and_then(|_| cx.names.host_link.clone()));
    let in_register = function.map(|function| function.ty).filter(|_| hidden.is_none());
    let result = in_register.map(|ty| if matches!(ty, Type::Derived(_)) { Ty::PTR } else { stored(ty) });
    let word = cx.code.call(callees::callee_at(cx, callee, &args, result), args, result);
    cx.code.extend(copy_back);
    hidden.or_else(|| {
        let (word, ty) = word.zip(in_register)?;
        Some(Binding::Direct(match word.place().filter(|_| ty.is_plain()) {
            Some(register) => Reference::to_register(register, ty),
            None => Reference::scalar(cx.code.table("result", vec![word]), ty, cx.type_size(ty), Origin::Unknown),
        }))
    })
}

fn check_interoperable<'a>(cx: &mut Context<'a>, call: &'a Call, result: Option<&'a Symbol>) {
    let dummies = call.signature.iter().flat_map(|signature| &signature.dummies).map(|&id| &cx.program.symbols[id]);
    if dummies.filter(|dummy| dummy.has(Attrs::VALUE)).chain(result).any(|by_value| {
        matches!(by_value.data_type(), Type::Derived(_)) && !cx.program.is_c_address(by_value.data_type())
    }) {
        cx.refuse(call.callee.span, "a structure passed or returned by value in a bind(c) procedure");
    }
}

/// Lists the variables, apart from static ones, that the bounds and the length of `symbol` depend on.
fn note_specification(program: &Program, symbol: &Symbol, needed: &mut Vec<SymbolId>) {
    for part in symbol.specification() {
        part.walk(&mut |inner| {
            let is_local = |used: &Symbol| {
                used.area.is_none() && (matches!(used.class, tree::Class::Variable) || used.has(Attrs::DUMMY))
            };
            if let Some(id) = inner.as_symbol().filter(|id| is_local(&program.symbols[*id]) && !needed.contains(id)) {
                needed.push(id);
                note_specification(program, &program.symbols[id], needed);
            }
        });
    }
}

/// The size of a result may depend on the arguments.
fn result_memory<'a>(
    cx: &mut Context<'a>,
    call: &'a Call,
    passed: &[Passed],
    declared: &'a Symbol,
    ty: Type,
) -> Binding {
    let Some(signature) = call.signature.as_deref() else {
        let size = match &declared.length {
            tree::Length::Given(length) => values::index(cx, length).max(0.into()),
            _ => cx.type_size(ty),
        };
        if ty == Type::Character && !matches!(declared.length, tree::Length::Given(_)) {
            cx.refuse(call.callee.span, "calling a dummy function of assumed length");
        }
        let result = cx.code.temporary(ty, size, &[]);
        cx.defer(|cx| ownership::destroy(cx, &result));
        return Binding::Direct(result);
    };
    cx.rebinding(|cx| {
        if declared.specification().iter().any(|part| part.as_constant().is_none()) {
            let mut needed = Vec::new();
            note_specification(cx.program, declared, &mut needed);
            variables::declare(cx, &needed, &mut |cx, id| {
                match signature.dummies.iter().position(|&dummy| dummy == id) {
                    Some(position) => variables::bind_dummy(cx, id, passed[position].clone()),
                    // Of the callee's own variables only bounds and lengths can be asked for.
                    None if !(cx.symbol(id).has(Attrs::CAPTURED) && cx.names.is_bound(id)) => {
                        let binding = variables::laid_over(cx, cx.symbol(id), Expr::NULL, None, Origin::Unknown);
                        cx.names.bind(id, binding);
                    }
                    None => {}
                }
                true
            });
        }
        let origin = cx.code.origins.fresh();
        variables::create(cx, declared, None, origin)
    })
}

fn is_elemental(call: &Call) -> bool {
    call.signature.as_ref().is_some_and(|signature| signature.attrs.contains(Attrs::ELEMENTAL))
}

fn written(call: &Call) -> Vec<Actual<'_>> {
    call.args.iter().map(|arg| arg.as_ref().map_or(Actual::Absent, Actual::Written)).collect()
}
