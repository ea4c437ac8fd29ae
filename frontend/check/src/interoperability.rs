//! What `bind(c)` demands, so that C can have the same variable, type or procedure.

use fortile_source::{Diagnostic, Fallible, fail, unsupported};
use fortile_tree::{Attrs, Class, Length, Program, Signature, Symbol, Type};
use std::collections::HashMap;

pub fn check(program: &Program, symbol: &Symbol) -> Fallible {
    match (&symbol.class, &symbol.signature) {
        (Class::Variable, _) if symbol.has(Attrs::BIND_C) => check_label(symbol).and_then(|()| check_length(symbol)),
        (&Class::Type(ty), _) if program.types[ty].is_bind_c => check_components(program, Type::Derived(ty)),
        (Class::Procedure(_), Some(signature)) if signature.attrs.contains(Attrs::BIND_C) => {
            check_label(symbol).and_then(|()| check_signature(program, signature))
        }
        _ => Ok(()),
    }
}

fn check_label(symbol: &Symbol) -> Fallible {
    let Some(label) = &symbol.link_name else { return Ok(()) };
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_$@".contains(letter);
    if label.chars().all(is_allowed) && !label.starts_with(|first: char| first.is_ascii_digit()) {
        return Ok(());
    }
    fail(symbol.span, format!("'{label}' is not a name that C can have"))
}

fn check_length(symbol: &Symbol) -> Fallible {
    if matches!(symbol.length, Length::Given(_)) && symbol.static_length() != Some(1) {
        let error =
            Diagnostic::error(symbol.span, format!("'{}' is shared with C, so its length must be 1", symbol.name));
        return Err(error.with_help("a string of C is an array of characters"));
    }
    Ok(())
}

fn check_components(program: &Program, ty: Type) -> Fallible {
    match program.components(ty).iter().map(|&id| &program.symbols[id]).find(|part| part.has(Attrs::INDIRECT)) {
        Some(part) => {
            let message =
                format!("'{}' is in a bind(c) type, so it can be neither a pointer nor allocatable", part.name);
            Err(Diagnostic::error(part.span, message).with_help("hold an address in a 'c_ptr' or a 'c_funptr'"))
        }
        None => Ok(()),
    }
}

fn check_signature(program: &Program, signature: &Signature) -> Fallible {
    let mut all = signature.dummies.iter().chain(&signature.result).map(|&id| &program.symbols[id]);
    let is_one_wide_number =
        |ty: Type| ty.is_object() && [program.type_size(ty), program.type_alignment(ty)] == [16; 2];
    if let Some(wide) = all.find(|own| own.has(Attrs::VALUE | Attrs::RESULT) && is_one_wide_number(own.data_type())) {
        return unsupported(wide.span, "a structure of just one number of more than 64 bits, by value to or from C");
    }
    for dummy in signature.dummies.iter().map(|&id| &program.symbols[id]).filter(|dummy| !dummy.is_procedure()) {
        check_length(dummy)?;
        if dummy.data_type().is_polymorphic() {
            return fail(dummy.span, format!("in a bind(c) procedure, '{}' cannot be polymorphic", dummy.name));
        }
        for (pair, words) in [
            (Attrs::OPTIONAL | Attrs::VALUE, "optional and passed by value"),
            (Attrs::POINTER | Attrs::CONTIGUOUS, "a pointer and contiguous"),
        ] {
            if dummy.attrs.contains(pair) {
                return fail(dummy.span, format!("in a bind(c) procedure, '{}' cannot be both {words}", dummy.name));
            }
        }
    }
    let Some(result) = signature.result.map(|id| &program.symbols[id]) else { return Ok(()) };
    if result.shape.rank() > 0 || result.has(Attrs::INDIRECT) || matches!(result.length, Length::Assumed) {
        return fail(
            result.span,
            "the result of a bind(c) function is a scalar of fixed size, and no pointer or allocatable",
        );
    }
    check_length(result)
}

/// No label is that of another variable or procedure of the file, or the name of one of its external procedures.
pub fn check_labels(program: &Program, diagnostics: &mut Vec<Diagnostic>) {
    let is_labelled =
        |symbol: &Symbol| symbol.signature.as_ref().map_or(symbol.attrs, |own| own.attrs).contains(Attrs::BIND_C);
    let procedures = program.procedures.iter().filter(|procedure| !procedure.is_main);
    let variables = program.symbols.values().filter(|symbol| {
        matches!(symbol.class, Class::Variable) && symbol.has(Attrs::BIND_C) && !symbol.has(Attrs::IMPORTED)
    });
    let mut owners: HashMap<&str, &Symbol> = HashMap::new();
    for symbol in procedures.map(|procedure| &program.symbols[procedure.symbol]).chain(variables) {
        let global = match &symbol.link_name {
            Some(label) if is_labelled(symbol) => label,
            _ if symbol.module.is_none() => &symbol.name,
            _ => continue,
        };
        if let Some(other) = owners.insert(global, symbol) {
            let [earlier, later] = if other.span <= symbol.span { [other, symbol] } else { [symbol, other] };
            let message = format!("'{}' and '{}' both have the global name '{global}'", earlier.name, later.name);
            diagnostics.push(Diagnostic::error(later.span, message).with_note(earlier.span, "the other"));
        }
    }
}
