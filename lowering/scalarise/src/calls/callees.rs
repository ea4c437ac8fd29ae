//! The functions of HIR that stand for procedures.

use super::{carried, hosts};
use crate::context::Context;
use fortile_hir::{self as hir, Callee, Expr, Routine, Ty};
use fortile_source::Span;
use fortile_tree::{Program, SymbolId};
use std::collections::HashSet;

pub fn function_id(cx: &mut Context, id: SymbolId) -> hir::FunctionId {
    let symbol = cx.symbol(id);
    let link_name = symbol.procedure_link_name();
    let function = cx.code.module.declare(&link_name);
    let own = &mut cx.code.module.hir.symbols[function];
    own.source_name.get_or_insert_with(|| symbol.name.clone());
    // A binding label may spell the name that Fortran gives to a procedure.
    if !link_name.starts_with("_Q") && !link_name.ends_with('_') {
        own.language = hir::Language::C;
    }
    function
}

/// A program may call a routine of the table itself, through an interface of its own or of `omp_lib`.
pub fn callee_at(cx: &Context, address: Expr, args: &[Expr], result: Option<Ty>) -> Callee {
    let Expr::Function(id) = address else { return Callee::Pointer(address) };
    let (name, types) = (cx.code.module.hir.link_name(id), args.iter().map(Expr::ty).collect::<Vec<_>>());
    let is_defined =
        || cx.program.procedures.iter().any(|own| cx.symbol(own.symbol).link_name.as_deref() == Some(name));
    match Routine::linked_as(name) {
        Some(routine) if routine.accepts(&types, result) && !is_defined() => Callee::Routine(routine),
        _ => Callee::Function(id),
    }
}

/// Whether the procedure reads or sets the floating-point flags or modes.
pub fn makes_strict(program: &Program, id: SymbolId) -> bool {
    let name = &program.symbols[id].name;
    (name.starts_with("ieee_get_") || name.starts_with("ieee_set_")) && carried::is_carried(program, id)
}

pub fn procedure_address(cx: &mut Context, id: SymbolId) -> Expr {
    if carried::is_carried(cx.program, id) {
        cx.carried.want(id);
        cx.code.function.is_strict |= makes_strict(cx.program, id);
    }
    Expr::Function(function_id(cx, id))
}

/// The address of a procedure, through which any code can call it.
pub fn address_to_keep(cx: &mut Context, id: SymbolId, span: Span) -> Expr {
    if !cx.linked.contains(id) {
        return procedure_address(cx, id);
    }
    hosts::trampoline(cx, id).unwrap_or_else(|| {
        cx.refuse(span, "an internal procedure that uses its host's variables, as an argument here");
        Expr::NULL
    })
}

/// Marks the functions for which origins are apart only within one call.
pub fn note_overlaps(cx: &mut Context) {
    let given: HashSet<_> =
        cx.summaries.procedures_given_overlaps().into_iter().map(|id| function_id(cx, id)).collect();
    for function in &mut cx.code.module.hir.functions {
        function.is_given_overlaps = given.contains(&function.id);
    }
}
