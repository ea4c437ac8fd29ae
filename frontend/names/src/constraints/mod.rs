//! The constraints of the standard that need a program as it is written. Each topic has a file.
//!
//! Those that need types or values belong in `fortile_check`.

mod attributes;
mod derived_types;
mod headings;
mod lists;
mod placement;
mod properties;
mod statements;

use crate::library::Provenance;
use crate::names::Names;
use crate::scope::{Scope, ScopeKind};
use fortile_source::Diagnostic;
use fortile_syntax::ast::{Declaration, Stmt};

/// For names that were resolved without error. The diagnostics are in the order of the source.
pub(crate) fn check(names: &Names) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (id, scope) in names.scopes().filter(|(_, scope)| scope.provenance == Provenance::Source) {
        if matches!(scope.kind, ScopeKind::File | ScopeKind::Construct) {
            continue;
        }
        for subject in properties::of_scope(names, id).values() {
            errors.extend(attributes::check(names, id, subject).err());
        }
        placement::check(scope, &mut errors);
        errors.extend(declarations(scope).filter_map(|declaration| lists::check(names, scope, declaration).err()));
        derived_types::check(names, id, &mut errors);
        if let Some(unit) = scope.unit {
            errors.extend(headings::check(names, id, &unit.heading).err());
            statements::check(&unit.body, &mut errors);
        }
    }
    errors.sort_by_key(|error| error.span.start);
    errors
}

/// With the `data` statements that stand among a unit's executable ones.
fn written_statements<'a>(scope: &Scope<'a>) -> &'a [Stmt] {
    scope.unit.map_or(scope.specification, |unit| &unit.body)
}

fn declarations<'a>(scope: &Scope<'a>) -> impl Iterator<Item = &'a Declaration> + use<'a> {
    written_statements(scope).iter().filter_map(Stmt::as_declaration)
}
