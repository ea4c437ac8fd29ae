//! What the dummy arguments and the results of procedures may be.

use crate::{components, interfaces};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::characteristics::{Characteristics, Intent};
use fortile_tree::{Attrs, Length, Program, Signature, Symbol, SymbolId};

/// For a procedure that is defined, or has an interface body.
pub fn check_signature(
    program: &Program,
    procedure: &Symbol,
    signature: &Signature,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let dummies = signature.dummies.iter().map(|&id| &program.symbols[id]);
    diagnostics.extend(dummies.filter_map(|dummy| check_dummy(program, dummy).err()));
    if let Some(result) = signature.result.map(|id| &program.symbols[id]) {
        diagnostics.extend(check_assumed_length(procedure, signature, result).err());
    }
}

fn check_dummy(program: &Program, dummy: &Symbol) -> Fallible {
    if !dummy.shape.is_assumed_size() {
        return Ok(());
    }
    if dummy.has(Attrs::VALUE) {
        return fail(dummy.span, format!("'{}' has an assumed size, so it cannot be passed by value", dummy.name));
    }
    match components::with_default_value(program, dummy.data_type()) {
        Some(part) if dummy.intent() == Intent::Out && !program.is_c_address(dummy.data_type()) => {
            let message =
                format!("'{}' has an assumed size, so intent(out) cannot give it its default values", dummy.name);
            Err(Diagnostic::error(dummy.span, message).with_note(part.span, "this has one"))
        }
        _ => Ok(()),
    }
}

/// Each caller declares the length, so the function must be one that needs no interface.
fn check_assumed_length(function: &Symbol, signature: &Signature, result: &Symbol) -> Fallible {
    if !has_assumed_length(result) {
        Ok(())
    } else if result.shape.rank() > 0 || result.has(Attrs::POINTER) {
        refuse_assumed_length(function, "return a scalar that is no pointer")
    } else if signature.attrs.intersects(Attrs::PURE | Attrs::ELEMENTAL | Attrs::RECURSIVE) {
        refuse_assumed_length(function, "be neither pure, elemental nor recursive")
    } else {
        Ok(())
    }
}

pub fn check_definition(program: &Program, procedure: SymbolId) -> Fallible {
    let function = &program.symbols[procedure];
    let result = program.signature_of(procedure).and_then(|signature| signature.result);
    if function.has(Attrs::INTERNAL | Attrs::MODULE)
        && result.is_some_and(|id| has_assumed_length(&program.symbols[id]))
    {
        return refuse_assumed_length(function, "be external");
    }
    Ok(())
}

fn has_assumed_length(result: &Symbol) -> bool {
    matches!(result.length, Length::Assumed) && !result.is_procedure()
}

fn refuse_assumed_length(function: &Symbol, demand: &str) -> Fallible {
    let message = format!("'{}' has a result of assumed length, so it must {demand}", function.name);
    Err(Diagnostic::error(function.span, message)
        .with_help("give the result a length, or make it 'character(:), allocatable'"))
}

/// Only its own name can call such a procedure. The function that stands for an intrinsic is none.
pub fn is_elemental(program: &Program, procedure: SymbolId) -> bool {
    program.signature_of(procedure).is_some_and(|signature| signature.attrs.contains(Attrs::ELEMENTAL))
}

pub fn check_indirect(program: &Program, id: SymbolId) -> Fallible {
    let procedure = &program.symbols[id];
    if procedure.has(Attrs::DUMMY | Attrs::POINTER) && is_elemental(program, id) {
        return fail(
            procedure.span,
            format!("'{}' is a dummy argument or a pointer, so it cannot be elemental", procedure.name),
        );
    }
    Ok(())
}

/// The definition of a separate module procedure repeats its interface.
pub fn check_separate(program: &Program, definition: SymbolId, interface: SymbolId) -> Fallible {
    let Some((declared, defined)) = program.signature_of(interface).zip(program.signature_of(definition)) else {
        return Ok(());
    };
    let [declared, defined] = [declared, defined].map(|signature| Characteristics::of(program, signature));
    let Some(why) = interfaces::difference_in_kin(program, &declared, &defined) else { return Ok(()) };
    let symbol = &program.symbols[definition];
    Err(why
        .report(symbol.span, |why| format!("'{}' differs from its interface: {why}", symbol.name))
        .with_note(program.symbols[interface].span, "the interface"))
}
