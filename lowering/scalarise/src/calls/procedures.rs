//! Procedures, with their prologues and epilogues.

use super::convention::{self, Manner, Passed};
use super::hosts::{self, Host};
use super::{callees, carried, trampolines, vector_versions, words};
use crate::context::Context;
use crate::emit::{Flow, int32, word};
use crate::storage::variables;
use crate::{debugging, jumps, omp, statements};
use fortile_analysis::is_automatic;
use fortile_hir::{self as hir, Expr, Language, Origin, Routine, Ty};
use fortile_tree::{Attrs, Procedure, Symbol, SymbolId, Type};
use std::collections::HashMap;

const LARGEST_RESULT: i64 = 32;
const LARGEST_DESCRIPTOR: usize = 400;

pub fn lower<'a>(cx: &mut Context<'a>, procedure: &'a Procedure, host: Option<&Host>) {
    let symbol = cx.symbol(procedure.symbol);
    cx.code.site.span = symbol.span;
    let is_captured = |&id: &SymbolId| cx.symbol(id).has(Attrs::CAPTURED) && is_automatic(cx.program, id);
    let captured: Vec<SymbolId> = procedure.variables.iter().copied().filter(is_captured).collect();
    hosts::find_linked(cx, procedure, &captured);
    let mut shown = None;
    let is_carried = carried::is_carried(cx.program, procedure.symbol);
    let id = callees::function_id(cx, procedure.symbol);
    cx.code.module.hir.symbols[id].source_name = Some(symbol.name.clone());
    cx.function(id, |cx| {
        jumps::scope(cx, &procedure.body, |cx| {
            cx.code.function.is_exported = host.is_none() && !is_carried;
            cx.omp = omp::State::for_body(&procedure.body);
            let is_recursive = symbol.signature.as_ref().is_some_and(|own| own.attrs.contains(Attrs::RECURSIVE));
            if is_recursive || cx.recursive.contains(&procedure.symbol) {
                cx.code.keep_frame_small();
            }
            let result = prologue(cx, procedure, host);
            shown = Some(hosts::show_to_internal(cx, procedure, &captured));
            if !is_carried {
                debugging::start_procedure(cx, procedure);
            }
            if cx.options.inlines && cx.code.serves_optimiser && !is_carried {
                cx.inlining.plan(cx.summaries, procedure, &cx.names, cx.nests.are_followed());
            }
            statements::block(cx, &procedure.body);
            if let Some((result, ty)) = result {
                let value = returned_value(cx, result, ty);
                cx.code.function.result = cx.code.mutable("result", value).as_var();
            }
            if procedure.is_main {
                cx.code.run(Routine::ProgramEnd, []);
            } else if cx.code.function.is_strict && !is_carried {
                carried::keep_floating_point_state(&mut cx.code);
            }
        })
    });
    if cx.linked.has_trampoline(procedure.symbol) {
        trampolines::define_entry(cx, id);
    }
    if host.is_none() {
        vector_versions::define(cx, procedure, id);
    }
    procedure.internal.iter().for_each(|internal| lower(cx, internal, shown.as_ref()));
    if procedure.is_main {
        entry_point(cx, id);
    }
}

/// The C function `main`, which starts the runtime and calls the main program.
fn entry_point(cx: &mut Context, program: hir::FunctionId) {
    let main = cx.code.module.declare("main");
    cx.function(main, |cx| {
        cx.code.function.is_exported = true;
        let [count, arguments, environment] = [Ty::I32, Ty::PTR, Ty::PTR].map(|ty| cx.code.parameter("argument", ty));
        let defaults = cx.options.conversion.map_or(Expr::NULL, |order| environment_default(cx, "FORT_CONVERT", order));
        cx.code.run(Routine::ProgramStart, [count, arguments, environment, defaults]);
        if cx.options.traps != 0 {
            cx.code.ask(Routine::EnableExceptions, [int32(cx.options.traps)]);
        }
        cx.code.call(program.into(), Vec::new(), None);
        cx.code.function.result = cx.code.mutable("status", int32(0)).as_var();
    });
}

/// The runtime's list of values for variables that the environment lacks, with one entry.
fn environment_default(cx: &mut Context, name: &str, value: &str) -> Expr {
    let entry = [name, value].map(|text| cx.code.module.constant(format!("{text}\0").into_bytes()));
    let entries = cx.code.table("entries", entry.into());
    cx.code.table("defaults", vec![int32(1), entries])
}

/// What goes back to the caller, from the variable `result`.
#[derive(Clone, Copy)]
enum Returned {
    Value(Ty),
    /// C expects the address that it has passed for a structure.
    Address,
}

fn returned_value(cx: &mut Context, result: SymbolId, returned: Returned) -> Expr {
    let data = variables::lookup(cx, result).data();
    match (returned, data.ty) {
        (Returned::Address, _) => data.address(),
        (Returned::Value(ty), Type::Character(_) | Type::Derived(_)) => {
            let copy = cx.code.buffer("result", ty.bytes.into());
            cx.code.copy_bytes(copy.clone(), data.address(), data.size);
            word(&copy, 0, ty).load()
        }
        (Returned::Value(_), _) => data.place().load(),
    }
}

/// Returns the result variable, if anything of it goes back in registers.
fn prologue<'a>(cx: &mut Context<'a>, procedure: &'a Procedure, host: Option<&Host>) -> Option<(SymbolId, Returned)> {
    let signature = cx.symbol(procedure.symbol).signature.as_deref();
    let (dummies, result) = signature.map_or((&[][..], None), |signature| (&signature.dummies[..], signature.result));
    let language = convention::language(signature);
    let in_registers = result
        .map(|id| cx.symbol(id))
        .and_then(|result| convention::returned(cx.program, result.data_type(), Some(result), language));
    let hidden = result.filter(|_| in_registers.is_none());
    let declared: Vec<&Symbol> = dummies.iter().map(|&id| cx.symbol(id)).collect();
    let received = words::received(cx, hidden.map(|id| cx.symbol(id)), &declared, language);
    let mut passed: HashMap<SymbolId, Passed> = hidden.iter().chain(dummies).copied().zip(received).collect();
    if let Some(host) = host.filter(|_| cx.linked.contains(procedure.symbol)) {
        hosts::adopt(cx, host);
    }
    let mut variables = procedure.variables.clone();
    variables.extend(dummies.iter().chain(&result).filter(|id| !procedure.variables.contains(id)));
    let foreign = of_other_entries(cx, procedure, dummies, result, &mut passed);
    // The results of all entries are one piece of storage.
    let shared_result = (!foreign.is_empty() && hidden.is_none()).then(|| cx.code.buffer("result", LARGEST_RESULT));
    let unchanged = unchanged_dummies(cx, procedure, dummies);
    variables::declare(cx, &variables, &mut |cx, id| {
        if let Some(memory) = shared_result.clone().filter(|_| cx.symbol(id).has(Attrs::RESULT)) {
            let binding = variables::laid_over(cx, cx.symbol(id), memory, None, Origin::Unknown);
            cx.names.bind(id, binding);
            return true;
        }
        if foreign.contains(&id) {
            return true;
        }
        let Some(passed) = passed.remove(&id) else { return false };
        variables::bind_dummy(cx, id, passed, language);
        let (symbol, binding) = (cx.symbol(id), variables::lookup(cx, id));
        if unchanged.contains(&id) {
            cx.code.note_unchanging(binding.data().place().load());
        }
        if Some(id) == hidden {
            variables::begin(cx, symbol, &binding);
        } else if symbol.attrs & (Attrs::IN | Attrs::OUT | Attrs::POINTER) == Attrs::OUT
            && !symbol.shape.is_assumed_size()
            && dummies.contains(&id)
        {
            let presence = cx.names.presence(id).unwrap_or(true.into());
            let ty = symbol.data_type();
            if ty.is_polymorphic() && !symbol.has(Attrs::ALLOCATABLE) && cx.program.has_lengths(ty) {
                cx.refuse(symbol.span, "intent(out) for a polymorphic argument with length parameters");
            }
            if symbol.has(Attrs::ALLOCATABLE) || cx.program.needs_initialisation(ty) || cx.program.may_be_finalised(ty)
            {
                cx.when(presence, |cx| variables::renew(cx, &binding));
            }
        }
        true
    });
    if let Some(hidden) = hidden.map(|hidden| variables::lookup(cx, hidden)) {
        foreign.into_iter().for_each(|id| cx.names.bind(id, hidden.clone()));
    }
    let jump = signature.and_then(|signature| signature.alternate_return);
    jump.map(|id| variables::lookup(cx, id).data().place()).iter().for_each(|jump| cx.code.set(jump, 0.into()));
    let returned = in_registers.map(Returned::Value).or((language == Language::C).then_some(Returned::Address));
    result.zip(returned).or(jump.map(|jump| (jump, Returned::Value(Ty::I64))))
}

/// The integers that keep their values throughout a call.
fn unchanged_dummies<'a>(cx: &Context<'a>, procedure: &'a Procedure, dummies: &[SymbolId]) -> Vec<SymbolId> {
    if !cx.code.serves_optimiser {
        return Vec::new();
    }
    let footprint = cx.summaries.effects().footprint_of_procedure(procedure);
    let is_unchanged = |id: &SymbolId| {
        let dummy = cx.symbol(*id);
        let is_input = dummy.attrs & (Attrs::IN | Attrs::OUT) == Attrs::IN;
        dummy.data_type().is_integer()
            && dummy.shape.rank() == 0
            && !dummy.has(Attrs::INDIRECT | Attrs::OPTIONAL | Attrs::TARGET | Attrs::VOLATILE | Attrs::VALUE)
            && (is_input || !(footprint.varies(*id) || dummy.has(Attrs::CAPTURED)))
    };
    dummies.iter().copied().filter(is_unchanged).collect()
}

/// Passes nothing for the dummy arguments that only other entries have, and returns their results.
fn of_other_entries<'a>(
    cx: &mut Context<'a>,
    procedure: &'a Procedure,
    dummies: &[SymbolId],
    result: Option<SymbolId>,
    passed: &mut HashMap<SymbolId, Passed>,
) -> Vec<SymbolId> {
    let program = cx.program;
    let having = |attrs: Attrs| procedure.variables.iter().copied().filter(move |&id| program.symbols[id].has(attrs));
    for id in having(Attrs::DUMMY).filter(|id| !dummies.contains(id)) {
        // The bounds of all variables are worked out, those that this entry cannot use included.
        let is_read = procedure
            .variables
            .iter()
            .flat_map(|&other| cx.symbol(other).specification())
            .any(|part| part.mentions(id));
        let word = match convention::manner(program, cx.symbol(id), Language::Fortran) {
            Manner::Word(ty) => Expr::number(0, ty),
            _ if is_read => cx.code.module.constant(vec![0; LARGEST_DESCRIPTOR]),
            _ => Expr::NULL,
        };
        passed.insert(id, Passed { word, length: convention::has_length(cx.program, cx.symbol(id)).then(|| 0.into()) });
    }
    having(Attrs::RESULT).filter(|&id| Some(id) != result).collect()
}
