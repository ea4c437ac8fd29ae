//! Gives an entity an attribute, and with some its kind.

use super::Resolver;
use crate::entity::{Entity, EntityId, Interface, Kind};
use crate::intrinsics::{self, Usage};
use crate::library::Provenance;
use crate::scope::ScopeKind;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{Access, Arg, Attribute, AttributeKind, Intent};
use fortile_tree::Attrs;

pub(super) fn apply<'a>(resolver: &mut Resolver<'a, '_>, id: EntityId, attribute: &'a Attribute) -> Fallible {
    let (span, provenance) = (attribute.span, resolver.names[resolver.names[id].scope].provenance);
    let is_component = resolver.names[resolver.names[id].scope].kind == ScopeKind::DerivedType;
    let entity = &mut resolver.names[id];
    match &attribute.kind {
        AttributeKind::Allocatable => add(entity, Attrs::ALLOCATABLE, span)?,
        AttributeKind::Contiguous => add(entity, Attrs::CONTIGUOUS, span)?,
        AttributeKind::NoPass | AttributeKind::Pass(_)
            if !is_component || !matches!(entity.kind, Kind::Procedure(_)) =>
        {
            return fail(span, "only a binding or a procedure component has this attribute");
        }
        AttributeKind::NoPass => add(entity, Attrs::NOPASS, span)?,
        AttributeKind::Pass(dummy) => entity.declared.passed_object = dummy.as_ref(),
        AttributeKind::NoArgCheck if provenance == Provenance::Source => {
            return fail(span, "unknown attribute 'no_arg_check'");
        }
        AttributeKind::NoArgCheck => add(entity, Attrs::ANY_ARGUMENT, span)?,
        AttributeKind::Optional => add(entity, Attrs::OPTIONAL, span)?,
        AttributeKind::Pointer => add(entity, Attrs::POINTER, span)?,
        AttributeKind::Protected => add(entity, Attrs::PROTECTED, span)?,
        AttributeKind::Save => {
            entity.declared.says_save = true;
            add(entity, Attrs::SAVE, span)?
        }
        AttributeKind::Target => add(entity, Attrs::TARGET, span)?,
        AttributeKind::Value => add(entity, Attrs::VALUE, span)?,
        AttributeKind::Asynchronous | AttributeKind::Volatile => add(entity, Attrs::VOLATILE, span)?,
        AttributeKind::Intent(_) if !entity.has(Attrs::DUMMY) => {
            return fail(span, format!("only a dummy argument has an intent, and '{}' is none", entity.name));
        }
        AttributeKind::Intent(_) if entity.has(Attrs::IN | Attrs::OUT) => {
            return fail(span, format!("'{}' has an intent already", entity.name));
        }
        AttributeKind::Intent(Intent::In) => entity.attrs |= Attrs::IN,
        AttributeKind::Intent(Intent::Out) => entity.attrs |= Attrs::OUT,
        AttributeKind::Intent(Intent::InOut) => entity.attrs |= Attrs::IN | Attrs::OUT,
        AttributeKind::Bind(binding) => {
            entity.declared.binding = Some(binding);
            add(entity, Attrs::BIND_C, span)?;
        }
        AttributeKind::Dimension(bounds) if !bounds.is_empty() => give_shape(entity, bounds, span)?,
        AttributeKind::Dimension(_) if !entity.is_array() => {
            return fail(span, format!("'{}' needs bounds in parentheses", entity.name));
        }
        // The declaration that holds these has dealt with them.
        AttributeKind::Dimension(_) | AttributeKind::Parameter => {}
        AttributeKind::External => make_procedure(entity, span)?,
        AttributeKind::Intrinsic => {
            let is_supported = |usage| intrinsics::is_supported(&entity.name, usage, provenance);
            if ![Usage::Function, Usage::Subroutine].into_iter().any(is_supported) {
                entity.refuse(Diagnostic::unsupported(span, format!("the intrinsic '{}'", entity.name)));
            }
            match entity.kind {
                Kind::Undecided | Kind::Intrinsic if !entity.has(Attrs::DUMMY) => entity.kind = Kind::Intrinsic,
                // A generic leaves to the intrinsic what its procedures do not take, with or without this.
                Kind::Generic(_) => {}
                _ => return Err(cannot_be(entity, "an intrinsic procedure", span)),
            }
        }
        AttributeKind::Access(access) => give_access(resolver, id, *access, span),
        AttributeKind::Codimension(_) if entity.declared.codimensions.is_some() => {}
        AttributeKind::Codimension(cobounds) if !cobounds.is_empty() => give_cobounds(entity, cobounds, span)?,
        AttributeKind::Codimension(_) => return fail(span, format!("'{}' needs cobounds in brackets", entity.name)),
        AttributeKind::Kind | AttributeKind::Len if !is_component => {
            return fail(span, "only a parameter of a type has this attribute");
        }
        AttributeKind::Kind => add(entity, Attrs::KIND_PARAMETER, span)?,
        AttributeKind::Len => add(entity, Attrs::LENGTH_PARAMETER, span)?,
        AttributeKind::Deferred | AttributeKind::NonOverridable => {
            return fail(span, "only a binding has this attribute");
        }
        AttributeKind::Abstract | AttributeKind::Extends(_) => {
            return fail(span, "only a derived type has this attribute");
        }
    }
    Ok(())
}

fn add(entity: &mut Entity, attrs: Attrs, span: Span) -> Fallible {
    if !matches!(entity.kind, Kind::Undecided | Kind::Variable | Kind::Procedure(_)) {
        return Err(cannot_be(entity, "given this attribute", span));
    }
    entity.attrs |= attrs;
    Ok(())
}

pub(super) fn give_access(resolver: &mut Resolver, id: EntityId, access: Access, span: Span) {
    let (scope, name) = (resolver.names[id].scope, resolver.names[id].name.clone());
    resolver.names[scope].access.insert(name, (access, span));
}

pub(super) fn give_shape<'a>(entity: &mut Entity<'a>, bounds: &'a [Arg], span: Span) -> Fallible {
    if entity.is_array() {
        return Err(Diagnostic::error(span, format!("'{}' has bounds already", entity.name))
            .with_note(entity.span, "declared here"));
    }
    if bounds.is_empty() {
        return fail(span, "expected array bounds in these parentheses");
    }
    make_data(entity, span)?;
    entity.declared.dimensions = Some(bounds);
    Ok(())
}

pub(super) fn give_cobounds<'a>(entity: &mut Entity<'a>, cobounds: &'a [Arg], span: Span) -> Fallible {
    if entity.declared.codimensions.replace(cobounds).is_some() {
        return fail(span, format!("'{}' has cobounds already", entity.name));
    }
    make_data(entity, span)
}

pub(super) fn make_data(entity: &mut Entity, span: Span) -> Fallible {
    match entity.kind {
        Kind::Undecided | Kind::Variable => entity.kind = Kind::Variable,
        _ => return Err(cannot_be(entity, "a variable", span)),
    }
    Ok(())
}

pub(super) fn make_procedure(entity: &mut Entity, span: Span) -> Fallible {
    match entity.kind {
        Kind::Undecided => entity.kind = Kind::Procedure(Interface::Implicit),
        Kind::Procedure(_) => {}
        _ => return Err(cannot_be(entity, "an external procedure", span)),
    }
    Ok(())
}

fn cannot_be(entity: &Entity, wanted: &str, span: Span) -> Diagnostic {
    let message = format!("'{}' is {}, so it cannot be {wanted}", entity.name, entity.description());
    Diagnostic::error(span, message).with_note(entity.span, "declared here")
}
