//! Calls whose procedure depends on an object.

use super::arguments::Actual;
use crate::context::Context;
use crate::emit::Reference;
use crate::storage::{Binding, designators};
use fortile_hir::Expr;
use fortile_tree::{Attrs, SymbolId};

/// The address that a binding or a procedure component has in `object`.
pub fn procedure(cx: &mut Context, object: &Reference, member: SymbolId) -> Expr {
    let symbol = cx.symbol(member);
    let address = match symbol.has(Attrs::BINDING) {
        true => cx.code.type_of(object).binding(symbol.offset),
        false => designators::component(cx, object, member).data().place().load(),
    };
    cx.code.freeze(address)
}

/// Finds the object that is passed, once for both the choice and the call.
pub fn select<'a>(cx: &mut Context<'a>, member: SymbolId, actuals: &mut [Actual<'a>]) -> Expr {
    let actual = &mut actuals[cx.symbol(member).passed_object.expect("only then is it selected")];
    let object = match std::mem::replace(actual, Actual::Absent) {
        Actual::Written(operand) => Binding::Direct(designators::reference(cx, operand)),
        Actual::Located(binding, _) => *binding,
        Actual::Result(data) => Binding::Direct(*data),
        Actual::Absent => unreachable!("it is written before the name"),
    };
    let address = procedure(cx, &object.data(), member);
    *actual = Actual::Located(Box::new(object), None);
    address
}
