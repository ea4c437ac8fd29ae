//! What may share storage, by `common` and `equivalence`.

use crate::components;
use fortile_source::{Diagnostic, Fallible};
use fortile_tree::{AreaId, Attrs, Program, Symbol, Type};
use std::collections::BTreeMap;

pub fn check(program: &Program, variable: &Symbol) -> Fallible {
    let ty @ Type::Derived(definition) = variable.data_type() else { return Ok(()) };
    let (sharing, forbidden) = if variable.has(Attrs::EQUIVALENCED) {
        ("equivalenced", Attrs::INDIRECT)
    } else if variable.has(Attrs::COMMON) && !variable.has(Attrs::POINTER) {
        ("in a common block", Attrs::ALLOCATABLE)
    } else {
        return Ok(());
    };
    let refusal =
        |why: &str| Diagnostic::error(variable.span, format!("'{}' is {sharing}, so its type {why}", variable.name));
    if !program.types[definition].is_sequence && !program.is_c_address(ty) {
        return Err(refusal("needs 'sequence' or 'bind(c)'"));
    }
    if let Some(part) = components::find(program, ty, &|part| part.has(forbidden)) {
        let sort = if part.has(Attrs::POINTER) { "a pointer" } else { "an allocatable" };
        return Err(refusal(&format!("cannot have {sort} component")).with_note(part.span, "the component"));
    }
    match components::with_default_value(program, ty)
        .filter(|_| variable.has(Attrs::COMMON) && !program.is_c_address(ty))
    {
        Some(part) => Err(refusal("cannot have default values").with_note(part.span, "this has one")),
        None => Ok(()),
    }
}

/// Equivalenced variables whose declarations give them values agree where they overlap.
pub fn check_initial_values(program: &Program, diagnostics: &mut Vec<Diagnostic>) {
    let mut by_area: BTreeMap<AreaId, Vec<&Symbol>> = BTreeMap::new();
    for variable in
        program.symbols.values().filter(|symbol| symbol.has(Attrs::EQUIVALENCED) && symbol.initial.is_some())
    {
        if let Some(area) = variable.area.filter(|_| !matches!(variable.data_type(), Type::Derived(_))) {
            by_area.entry(area).or_default().push(variable);
        }
    }
    for variables in by_area.values() {
        for (position, later) in variables.iter().enumerate() {
            if let Some(earlier) = variables[..position].iter().find(|earlier| disagree(program, [earlier, later])) {
                let message =
                    format!("'{}' and '{}' overlap, but have different initial values", earlier.name, later.name);
                diagnostics.push(Diagnostic::error(later.span, message).with_note(earlier.span, "the other"));
            }
        }
    }
}

fn disagree(program: &Program, pair: [&Symbol; 2]) -> bool {
    let start = pair[0].offset.max(pair[1].offset);
    let ends_earlier = |variable: &&Symbol| variable.offset + program.storage_size(variable).unwrap_or(0) <= start;
    if pair.iter().any(ends_earlier) {
        return false;
    }
    let [first, second] = pair.map(|variable| {
        let image = variable.initial.as_ref().map(|value| program.object_image(variable, value)).unwrap_or_default();
        image.bytes.into_iter().skip((start - variable.offset) as usize)
    });
    first.zip(second).any(|(ours, theirs)| ours != theirs)
}
