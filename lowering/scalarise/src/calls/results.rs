//! The results of functions, as their callers see them.

use super::Called;
use super::convention::{self, Passed};
use crate::context::Context;
use crate::emit::{Flow, Reference, word};
use crate::operand::Operand;
use crate::storage::{Binding, Told, ownership, variables};
use crate::values;
use fortile_hir::{Expr, Origin};
use fortile_tree::{self as tree, Attrs, Length, Program, Symbol, SymbolId, Type};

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

/// Lets `build` evaluate the bounds and the length of `symbol`, which the callee declares in terms of its dummies.
pub fn with_dummies<'a, T>(
    cx: &mut Context<'a>,
    called: &Called<'a>,
    passed: &[Passed],
    symbol: &'a Symbol,
    build: impl FnOnce(&mut Context<'a>) -> T,
) -> T {
    let mut needed = Vec::new();
    note_specification(cx.program, symbol, &mut needed);
    let Some(signature) = called.signature.filter(|_| !needed.is_empty()) else { return build(cx) };
    cx.rebinding(|cx| {
        variables::declare(cx, &needed, &mut |cx, id| {
            match signature.dummies.iter().position(|&dummy| dummy == id) {
                Some(position) => variables::bind_dummy(cx, id, passed[position].clone(), called.language()),
                // Of the callee's own variables only bounds and lengths can be asked for.
                None if !(cx.symbol(id).has(Attrs::CAPTURED) && cx.names.is_bound(id)) => {
                    let binding = variables::laid_over(cx, cx.symbol(id), Expr::NULL, None, Origin::Unknown);
                    cx.names.bind(id, binding);
                }
                None => {}
            }
            true
        });
        build(cx)
    })
}

/// The length of a function's result, as far as it is known without arguments.
pub fn length<'a>(cx: &mut Context<'a>, function: SymbolId) -> Option<Expr> {
    let result = convention::result_of(cx.program, cx.symbol(function))?;
    match &result.length {
        Length::Assumed => cx.names.told(function, Told::ResultLength),
        Length::Given(length) if result.is_procedure() || length.as_constant().is_some() => {
            Some(values::index(cx, Operand::of(length)).max(0.into()))
        }
        _ => None,
    }
}

/// Memory for a result of type `ty`, which lasts as long as the current scope.
pub fn memory<'a>(cx: &mut Context<'a>, called: &Called<'a>, passed: &[Passed], ty: Type) -> Binding {
    let declared = called.result(cx.program);
    let is_assumed = declared.is_none_or(|result| matches!(result.length, Length::Assumed));
    let length = (ty.is_character() && is_assumed).then(|| {
        called.symbol.and_then(|id| length(cx, id)).unwrap_or_else(|| {
            cx.refuse(called.span, "calling a function of assumed length that is not a dummy argument");
            0.into()
        })
    });
    let layout = match declared {
        Some(result) => with_dummies(cx, called, passed, result, |cx| {
            variables::laid_over(cx, result, Expr::NULL, length, Origin::Unknown)
        }),
        None => Binding::Direct(Reference::scalar(
            Expr::NULL,
            ty,
            length.unwrap_or(1.into()) * cx.type_size(ty),
            Origin::Unknown,
        )),
    };
    let result = match layout {
        Binding::Direct(layout) => {
            let layout = cx.code.pin(layout);
            Binding::Direct(cx.code.temporary_like(layout))
        }
        Binding::Indirect(mut slot) => {
            slot.address = cx.code.scratch_descriptor(slot.bytes());
            if slot.origin == Origin::Unknown {
                slot.origin = cx.code.origins.fresh();
            }
            Binding::Indirect(slot)
        }
    };
    ownership::begin(cx, &result);
    cx.defer(|cx| ownership::end(cx, &result));
    result
}

/// A result of type `ty` that came back in registers.
pub fn in_registers(cx: &mut Context, value: Expr, ty: Type) -> Binding {
    if let Some(register) = value.place().filter(|_| ty.is_plain() || ty == Type::Procedure) {
        return Binding::Direct(Reference::to_register(register, ty));
    }
    let copy = cx.code.buffer("result", value.ty().bytes.into());
    cx.code.set(&word(&copy, 0, value.ty()), value);
    Binding::Direct(Reference::scalar(copy, ty, cx.type_size(ty), Origin::Unknown))
}
