//! Which attributes go together, and where each may be given.

use super::properties::Property::{self, *};
use super::properties::Subject;
use crate::entity::{Interface, Kind};
use crate::names::Names;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::Attrs;

/// Each property, with those that it excludes.
const CONFLICTS: &[(Property, &[Property])] = &[
    (AbstractInterface, &[Pointer, Dummy]),
    (AssumedType, &[Allocatable, Pointer, Value]),
    (Bind, &[Allocatable, Equivalenced, InCommon]),
    (Constant, &[Asynchronous, Bind, Initialised, Polymorphic, Protected, Save, Target, Volatile]),
    (CrayPointee, &[Equivalenced, InCommon, Intrinsic]),
    (Equivalenced, &[Polymorphic, Target]),
    (InCommon, &[Polymorphic, Protected]),
    (Initialised, &[Dummy, InData, Result]),
    (Pointer, &[Intrinsic, Target]),
    (Private, &[Public]),
    (Procedure, &[Asynchronous, Target, Value, Volatile]),
    (Save, &[Dummy, InCommon, Result]),
    (StatementFunction, &[Allocatable, CrayPointee, InCommon, Pointer, Save, Target]),
    (Value, &[IntentToSet, Pointer]),
    (Volatile, &[IntentIn, Value]),
];

/// The standard lets no attribute be repeated, but compilers overlook the others.
const GIVEN_ONCE: &[Property] =
    &[Allocatable, Bind, Contiguous, CrayPointee, External, Intrinsic, Optional, Pointer, Target];

/// A procedure can have these only if it is a pointer.
const NEED_STORAGE: &[Property] = &[InCommon, IntentIn, IntentToSet, Protected, Result, Save];

pub(super) fn check(names: &Names, scope: ScopeId, subject: &Subject) -> Fallible {
    check_given_once(subject)?;
    check_conflicts(subject)?;
    check_scope(names, scope, subject)?;
    if subject.has(Procedure) { check_procedure(names, subject) } else { check_data(names, scope, subject) }
}

fn check_given_once(subject: &Subject) -> Fallible {
    for &(property, span) in subject.properties.iter().filter(|given| GIVEN_ONCE.contains(&given.0)) {
        // To repeat one within a statement is harmless.
        if let Some(first) = subject.place(property).filter(|&first| first != span) {
            let error = Diagnostic::error(span, format!("'{}' is {} already", subject.name, property.words()));
            return Err(error.with_note(first, "it is made so here"));
        }
    }
    Ok(())
}

fn check_conflicts(subject: &Subject) -> Fallible {
    let given = |property: Property| Some((subject.place(property)?, property.words()));
    for &(property, excluded) in CONFLICTS {
        let Some((one, other)) = given(property).zip(excluded.iter().copied().find_map(given)) else { continue };
        let (earlier, later) = if one.0 <= other.0 { (one, other) } else { (other, one) };
        let error =
            Diagnostic::error(later.0, format!("'{}' cannot be both {} and {}", subject.name, earlier.1, later.1));
        return Err(if earlier.0 == later.0 {
            error
        } else {
            error.with_note(earlier.0, format!("it is {}", earlier.1))
        });
    }
    Ok(())
}

fn check_scope(names: &Names, scope: ScopeId, subject: &Subject) -> Fallible {
    let is_component = names[scope].kind == ScopeKind::DerivedType;
    let holder = if is_component { names[scope].parent.expect("a type is defined somewhere") } else { scope };
    if names[holder].kind == ScopeKind::Module {
        return Ok(());
    }
    for property in [Private, Public, Protected, Bind] {
        if let Some(span) = subject.place(property).filter(|_| property != Bind || !subject.has(Procedure)) {
            let words = property.words();
            return fail(span, format!("'{}' can be {words} only in the specification part of a module", subject.name));
        }
    }
    Ok(())
}

fn check_procedure(names: &Names, subject: &Subject) -> Fallible {
    let name = &subject.name;
    if !subject.has(Pointer)
        && let Some((property, span)) = subject.properties.iter().find(|given| NEED_STORAGE.contains(&given.0))
    {
        return fail(*span, format!("'{name}' is a procedure but no pointer, so it cannot be {}", property.words()));
    }
    let Some((span, entity)) = subject.place(Bind).zip(subject.entity.map(|id| &names[id])) else { return Ok(()) };
    let has_label = entity.declared.binding.is_some_and(|binding| binding.label.is_some());
    match entity.kind {
        Kind::Procedure(Interface::Like(_)) if has_label && entity.has(Attrs::DUMMY | Attrs::POINTER) => {
            fail(span, format!("'{name}' is a dummy argument or a pointer, so it has no name for C"))
        }
        Kind::Procedure(Interface::Like(_)) => Ok(()),
        _ => Err(Diagnostic::error(span, format!("the procedure '{name}' cannot be made bind(c) here"))
            .with_help("say so in its first statement, or in 'procedure(interface), bind(c)'")),
    }
}

fn check_data(names: &Names, scope: ScopeId, subject: &Subject) -> Fallible {
    let name = &subject.name;
    if let Some(span) = subject.place(Bind).filter(|_| subject.has(Pointer)) {
        return fail(span, format!("'{name}' cannot be both a pointer and bind(c)"));
    }
    if let Some(span) = subject.place(Polymorphic)
        && ![Dummy, Allocatable, Pointer].into_iter().any(|property| subject.has(property))
    {
        return fail(
            span,
            format!("'{name}' is polymorphic, so it must be allocatable, a pointer or a dummy argument"),
        );
    }
    if let Some((span, entity)) = subject.place(Initialised).or(subject.place(InData)).zip(subject.entity)
        && names[scope].kind == ScopeKind::BlockData
        && !subject.has(InCommon)
        && !subject.has(Equivalenced)
    {
        let error =
            Diagnostic::error(span, format!("block data initialises only common blocks, and '{name}' is in none"));
        return Err(error.with_note(names[entity].span, "declared here"));
    }
    Ok(())
}
