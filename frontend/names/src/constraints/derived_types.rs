//! The definitions of derived types, and the declarations that name them.

use super::declarations;
use crate::entity::{EntityId, Kind};
use crate::names::Names;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{AttributeKind, Declaration, Stmt, TypeDefinition, TypeKeyword, TypeSpec};
use fortile_tree::Attrs;

const INTRINSIC_TYPES: [&str; 7] =
    ["character", "complex", "doublecomplex", "doubleprecision", "integer", "logical", "real"];

pub(super) fn check(names: &Names, scope: ScopeId, errors: &mut Vec<Diagnostic>) {
    let result_type = names[scope].unit.and_then(|unit| unit.heading.result_type.as_ref());
    errors.extend(result_type.and_then(|spec| check_type_spec(names, scope, spec).err()));
    errors.extend(declarations(&names[scope]).filter_map(|declaration| {
        match declaration {
            Declaration::DerivedType(definition) => check_definition(definition),
            Declaration::Typed(spec, ..) => check_type_spec(names, scope, spec),
            _ => Ok(()),
        }
        .err()
    }));
}

fn is_sequence(body: &[Stmt]) -> bool {
    body.iter().any(|statement| matches!(statement.as_declaration(), Some(Declaration::Sequence)))
}

/// Whether the standard fixes its layout, so that no type can extend it.
fn is_closed(names: &Names, ty: EntityId) -> bool {
    names[ty].has(Attrs::BIND_C)
        || matches!(names[ty].kind, Kind::Type(inner) if is_sequence(names[inner].specification))
}

fn check_definition(TypeDefinition { name, attributes, body, bindings, .. }: &TypeDefinition) -> Fallible {
    let has = |test: fn(&AttributeKind) -> bool| attributes.iter().any(|attribute| test(&attribute.kind));
    let is_for_c = has(|kind| matches!(kind, AttributeKind::Bind(_)));
    let is_extensible = has(|kind| matches!(kind, AttributeKind::Abstract | AttributeKind::Extends(_)));
    let why = if INTRINSIC_TYPES.contains(&name.text.as_str()) {
        "has the name of an intrinsic type"
    } else if is_for_c && is_sequence(body) {
        "cannot be both bind(c) and a sequence type"
    } else if is_extensible && (is_for_c || is_sequence(body)) {
        "is abstract or extends another, so it can be neither bind(c) nor a sequence type"
    } else if !bindings.is_empty() && (is_for_c || is_sequence(body)) {
        "has bindings, so it can be neither bind(c) nor a sequence type"
    } else {
        return Ok(());
    };
    fail(name.span, format!("the type '{}' {why}", name.text))
}

fn check_type_spec(names: &Names, scope: ScopeId, spec: &TypeSpec) -> Fallible {
    let ([parameter], TypeKeyword::Type | TypeKeyword::Class) = (&spec.parameters[..], spec.keyword) else {
        return Ok(());
    };
    let Some(name) = parameter.name() else { return Ok(()) };
    let found = names.specific(scope, &name.text);
    let is_in_closed_type =
        names[scope].kind == ScopeKind::DerivedType && names[scope].owner.is_some_and(|owner| is_closed(names, owner));
    let why = match (spec.keyword, found.map(|id| (id, &names[id]))) {
        (TypeKeyword::Type, Some((_, ty))) if matches!(ty.kind, Kind::Type(_)) && ty.has(Attrs::ABSTRACT) => {
            "is abstract, so only 'class' may name it"
        }
        (TypeKeyword::Type, _) => return Ok(()),
        (_, None) => "is not a derived type",
        (_, Some((ty, _))) if is_closed(names, ty) => "is bind(c) or a sequence type, so 'class' cannot name it",
        _ if is_in_closed_type => "cannot be polymorphic in a bind(c) or sequence type",
        _ => return Ok(()),
    };
    fail(name.span, format!("'{}' {why}", name.text))
}
