//! Calls whose procedure depends on an object.

use super::arguments::Actual;
use super::callees;
use crate::context::Context;
use crate::emit::dynamic::DynamicType;
use crate::emit::{Flow, Reference};
use crate::storage::{Binding, designators};
use fortile_hir::{Expr, Op, Place, Ty};
use fortile_tree::{Attrs, Symbol, SymbolId, Type};

/// The address that a binding or a procedure component has in `object`.
pub fn procedure(cx: &mut Context, object: &Reference, member: SymbolId) -> Expr {
    let symbol = cx.symbol(member);
    if !symbol.has(Attrs::BINDING) {
        let address = designators::component(cx, object, member).data().place().load();
        return cx.code.freeze(address);
    }
    let dynamic = cx.code.type_of(object);
    let listed = dynamic.binding(symbol.offset);
    if !cx.options.offloads {
        return cx.code.freeze(listed);
    }
    let (address, is_on_host) = (cx.code.variable("binding", Ty::PTR), Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new()));
    cx.branch(
        is_on_host,
        |cx| cx.code.set(&address, listed),
        |cx| choose_on_device(cx, &address, object.ty, &dynamic, symbol),
    );
    address.load()
}

/// A type's tables list the host's procedures, so a device tries each type that is in sight.
fn choose_on_device(cx: &mut Context, address: &Place, declared: Type, dynamic: &DynamicType, binding: &Symbol) {
    let program = cx.program;
    let is_on_device = |&id: &SymbolId| {
        program.symbols[id].has(Attrs::ON_DEVICE) || program.procedures.iter().any(|own| own.symbol == id)
    };
    cx.code.set(address, Expr::NULL);
    for (id, ty) in program.types.iter().filter(|&(id, _)| program.is_compatible(declared, Type::Derived(id))) {
        let own = ty.procedures.table.get(binding.offset as usize).and_then(|&own| program.bound_procedure(own));
        if let Some(procedure) = own.filter(is_on_device) {
            let is_it = dynamic.tables.clone().binary(Op::Eq, cx.code.module.type_info(id));
            let procedure = callees::procedure_address(cx, procedure);
            cx.when(is_it, |cx| cx.code.set(address, procedure));
        }
    }
    let message =
        format!("this object's '{}' is not 'declare target', or its type is out of this file's sight", binding.name);
    cx.when(address.load().test(Op::Eq, 0), |cx| cx.code.fatal(&message));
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
