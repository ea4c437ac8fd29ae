//! Calls of the user's procedures.

mod arguments;
mod c_abi;
pub mod callees;
pub mod carried;
pub mod convention;
pub mod dispatch;
pub mod elemental;
mod gfortran;
mod hosts;
pub mod procedures;
mod results;
mod trampolines;
mod vector_versions;
mod words;

pub use arguments::Actual;
pub use carried::Carried;
pub use hosts::Linked;

use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::operand::{Form, Invocation, Operand};
use crate::storage::Binding;
use crate::{inlining, values};
use convention::Passed;
use fortile_hir::{Block, Expr, Language};
use fortile_source::Span;
use fortile_tree::{Attrs, ExprKind, Procedure, Program, Signature, Symbol, SymbolId, Type};

/// A procedure that is about to be called.
pub struct Called<'a> {
    /// Nothing if the passed object decides.
    address: Option<Expr>,
    /// The procedure, or the pointer to it. Nothing for a choice between variants.
    symbol: Option<SymbolId>,
    pub signature: Option<&'a Signature>,
    /// The procedure whose body is to take the place of the call.
    inlined: Option<&'a Procedure>,
    has_vector_version: bool,
    span: Span,
}

impl<'a> Called<'a> {
    fn new(cx: &mut Context<'a>, callee: Operand<'a>, signature: Option<&'a Signature>) -> Called<'a> {
        let (symbol, inlined, span) = (callee.whole(), cx.inlining.callee(&callee), callee.span);
        let address = match symbol.filter(|&id| cx.linked.contains(id)) {
            Some(linked) => Some(Expr::Function(callees::function_id(cx, linked))),
            None if matches!(callee.kind, ExprKind::Selected(_)) => None,
            None => Some(values::plain(cx, callee)),
        };
        let has_vector_version = match (&address, symbol) {
            (&Some(Expr::Function(function)), Some(id)) => vector_versions::declare(cx, id, function).is_some(),
            _ => false,
        };
        Called { address, symbol, signature, inlined, has_vector_version, span }
    }

    /// The subroutine of a defined assignment, with the variable and the value.
    pub fn of_assignment(cx: &mut Context<'a>, call: Invocation<'a>) -> (Called<'a>, [Operand<'a>; 2]) {
        let mut sides = call.args.into_iter().flatten();
        (Called::new(cx, call.callee, call.signature), [(); 2].map(|()| sides.next().expect("it has two sides")))
    }

    /// The operation of `reduce`, which the front end gives as a call on two elements.
    pub fn of_reduction(cx: &mut Context<'a>, step: Operand<'a>) -> Called<'a> {
        let Form::Let(_, call) = step.open() else { unreachable!("it binds the elements") };
        let Form::Call(call) = call.open() else { unreachable!("and passes them") };
        Called::new(cx, call.callee, call.signature)
    }

    fn language(&self) -> Language {
        convention::language(self.signature)
    }

    /// Nothing without an explicit interface.
    fn result(&self, program: &'a Program) -> Option<&'a Symbol> {
        Some(&program.symbols[self.signature?.result?])
    }
}

pub fn is_elemental(signature: Option<&Signature>) -> bool {
    signature.is_some_and(|signature| signature.attrs.contains(Attrs::ELEMENTAL))
}

pub fn subroutine_call<'a>(cx: &mut Context<'a>, call: Invocation<'a>) {
    if is_elemental(call.signature) && call.args.iter().flatten().any(|arg| arg.rank > 0) {
        return elemental::subroutine(cx, call);
    }
    call_once(cx, call, None);
}

pub fn function_result<'a>(cx: &mut Context<'a>, call: Invocation<'a>, ty: Type) -> Binding {
    call_once(cx, call, Some(ty)).expect("a function has a result")
}

/// Calls the subroutine of a defined assignment whose sides are already evaluated.
pub fn assignment<'a>(cx: &mut Context<'a>, called: &Called<'a>, target: Binding, value: Reference) {
    let actuals = [target, Binding::Direct(value)].map(|side| Actual::Located(Box::new(side), None));
    invoke(cx, called, actuals.into(), None);
}

pub fn combined<'a>(cx: &mut Context<'a>, operation: &Called<'a>, operands: [Reference; 2]) -> Value {
    let ty = operands[0].ty;
    let actuals = operands.map(|operand| Actual::Located(Box::new(Binding::Direct(operand)), None));
    invoke(cx, operation, actuals.into(), Some(ty)).expect("a function has a result").data().load()
}

fn call_once<'a>(cx: &mut Context<'a>, call: Invocation<'a>, result: Option<Type>) -> Option<Binding> {
    let called = Called::new(cx, call.callee, call.signature);
    let mut actuals = Vec::new();
    for (position, arg) in call.args.into_iter().enumerate() {
        let is_indirect = call.signature.is_some_and(|own| cx.symbol(own.dummies[position]).has(Attrs::INDIRECT));
        let actual = arg.map_or(Actual::Absent, Actual::Written);
        actuals.push(if is_indirect { actual } else { arguments::with_lasting_result(cx, actual) });
    }
    invoke(cx, &called, actuals, result)
}

fn invoke<'a>(
    cx: &mut Context<'a>,
    called: &Called<'a>,
    mut actuals: Vec<Actual<'a>>,
    result: Option<Type>,
) -> Option<Binding> {
    if let Some((name, callee)) = called.symbol.zip(called.inlined) {
        return inlining::expand(cx, name, callee, actuals);
    }
    let address = called.address.clone();
    let address = address.unwrap_or_else(|| dispatch::select(cx, called.symbol.expect("it is a member"), &mut actuals));
    let (passed, copy_back): (Vec<Passed>, Block) = cx.withholding(|cx| {
        let pass = |(position, actual)| arguments::pass(cx, called, position, actual);
        let passed = actuals.into_iter().enumerate().map(pass).collect();
        arguments::with_declared_shapes(cx, called, passed)
    });
    let returned =
        result.and_then(|ty| convention::returned(cx.program, ty, called.result(cx.program), called.language()));
    let memory = result.filter(|_| returned.is_none()).map(|ty| results::memory(cx, called, &passed, ty));
    let hidden = memory.as_ref().map(|memory| match memory {
        Binding::Indirect(slot) => Passed { word: slot.address.clone(), length: None },
        Binding::Direct(data) => {
            let is_string = data.ty.is_character() && data.rank() == 0;
            Passed { word: data.address(), length: is_string.then(|| data.length()) }
        }
    });
    let mut args = words::sent(cx, called, hidden, &passed);
    args.extend(cx.names.host_link.clone().filter(|_| called.symbol.is_some_and(|id| cx.linked.contains(id))));
    let value = cx.code.call(callees::callee_at(cx, address, &args, returned), args, returned);
    cx.code.extend(copy_back);
    memory.or_else(|| Some(results::in_registers(cx, value?, result?)))
}
