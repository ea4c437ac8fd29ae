//! The names in object files, as flang makes them.

use super::Typer;
use crate::options::Underscores;
use fortile_names::{Names, Provenance, ScopeId, ScopeKind};
use fortile_source::{Fallible, fail};
use fortile_syntax::ast::Binding;

/// The start of the link names of what a scope declares.
pub fn prefix(names: &Names, id: ScopeId) -> String {
    let scope = &names[id];
    let Some(parent) = scope.parent else { return "_Q".into() };
    let own = match (scope.kind, scope.unit) {
        (ScopeKind::Module, _) if scope.is_submodule() => format!("S{}", names.name_of(id)),
        (ScopeKind::Module, _) => format!("M{}", names.name_of(id)),
        (ScopeKind::Main, _) => "F".into(),
        (ScopeKind::BlockData, _) => format!("D{}", names.name_of(id)),
        // The entries of a procedure share its saved variables.
        (ScopeKind::Procedure, Some(unit)) => format!("F{}", unit.first_heading().name.text),
        _ => String::new(),
    };
    prefix(names, parent) + &own
}

/// Of a unit that the file, or a module, defines.
pub fn of_procedure(typer: &Typer, id: ScopeId) -> Option<String> {
    let names = typer.names;
    let (name, host) = (names.name_of(id), names[id].parent?);
    match names[id].kind {
        _ if let Some(interface) = names[id].interface => of_procedure(typer, interface),
        ScopeKind::InterfaceBody if names.heading(id)?.is_separate() => Some(format!("{}P{name}", prefix(names, host))),
        ScopeKind::Main => Some("_QQmain".into()),
        // Each entry has its own copy of an internal procedure.
        ScopeKind::Procedure if names[host].kind == ScopeKind::Procedure => {
            Some(format!("{}F{}P{name}", prefix(names, names[host].parent?), names.name_of(host)))
        }
        ScopeKind::Procedure if names[host].kind != ScopeKind::File => Some(format!("{}P{name}", prefix(names, host))),
        ScopeKind::Procedure | ScopeKind::BlockData if !name.is_empty() => Some(external(typer, name)),
        _ => None,
    }
}

/// Of an external procedure or a common block.
pub fn external(typer: &Typer, name: &str) -> String {
    // Without its underscore, a routine of OpenMP is the one for C, which takes its arguments by value.
    match typer.options.underscores {
        _ if name.starts_with("omp_") => format!("{name}_"),
        Underscores::None => name.into(),
        Underscores::OneOrTwo if name.contains('_') => format!("{name}__"),
        Underscores::One | Underscores::OneOrTwo => format!("{name}_"),
    }
}

/// Of a procedure from elsewhere. Its symbol holds no link name unless the flags change it.
pub fn if_unusual(typer: &Typer, name: &str) -> Option<String> {
    (typer.options.underscores != Underscores::One).then(|| external(typer, name))
}

/// Nothing without `bind(c)`, or for an empty label.
pub fn binding_label(
    typer: &mut Typer,
    scope: ScopeId,
    binding: Option<&Binding>,
    name: &str,
) -> Fallible<Option<String>> {
    let Some(binding) = binding else { return Ok(None) };
    let Some(written) = &binding.label else { return Ok(Some(name.into())) };
    if binding.is_gfortran && typer.names[scope].provenance == Provenance::Source {
        return fail(written.span, "expected 'bind(c, name=label)'");
    }
    let mut expressions = typer.within(scope);
    let value = expressions.expr(written)?;
    match expressions.constant(&value)?.as_text().map(<[u8]>::trim_ascii) {
        Some([]) => Ok(None),
        Some(text) => Ok(Some(String::from_utf8_lossy(text).into_owned())),
        None => fail(written.span, "expected a character constant"),
    }
}
