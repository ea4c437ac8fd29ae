//! Generic names, which several statements and modules add to, and which a type or a specific procedure may share.

use super::Resolver;
use crate::entity::{EntityId, Generic, Kind};
use crate::names::Names;
use crate::scope::ScopeId;
use fortile_source::Fallible;
use fortile_syntax::ast::Name;
use fortile_tree::Attrs;

pub(super) fn is_generic(names: &Names, id: EntityId) -> bool {
    matches!(names[names.ultimate(id)].kind, Kind::Generic(_))
}

/// Whether a generic may have the name too.
pub(super) fn can_share_name(names: &Names, id: EntityId) -> bool {
    let ultimate = &names[names.ultimate(id)];
    matches!(ultimate.kind, Kind::Generic(_) | Kind::Type(_) | Kind::Procedure(_) | Kind::Intrinsic)
        || ultimate.refusal.is_some()
}

/// Adds to the generic of this name in `scope`. What a module or the host calls by the name stays as it is.
pub(super) fn extend(
    resolver: &mut Resolver,
    scope: ScopeId,
    name: &Name,
    specifics: Vec<EntityId>,
) -> Fallible<EntityId> {
    let id = own(resolver, scope, name)?;
    parts(&mut resolver.names, id).specifics.extend(specifics);
    Ok(id)
}

/// The generic of this name that `scope` itself holds. A new one takes in what had the name.
pub(super) fn own(resolver: &mut Resolver, scope: ScopeId, name: &Name) -> Fallible<EntityId> {
    let earlier = resolver.names[scope].get(&name.text);
    match earlier {
        Some(id) if matches!(resolver.names[id].kind, Kind::Generic(_)) => return Ok(id),
        Some(id) if !can_share_name(&resolver.names, id) => return Err(resolver.redeclared(name.span, id)),
        _ => {}
    }
    let id = resolver.names.add(scope, name, Kind::Generic(Generic::default()));
    if let Some(earlier) = earlier {
        absorb(&mut resolver.names, id, earlier);
    }
    Ok(id)
}

/// Makes `generic` stand for an entity of the same name as well.
pub(super) fn absorb(names: &mut Names, generic: EntityId, other: EntityId) {
    match names[names.ultimate(other)].kind {
        Kind::Generic(_) => parts(names, generic).inherited.push(other),
        // Every generic leaves to the intrinsic what its procedures do not take.
        Kind::Intrinsic => {}
        _ => {
            parts(names, generic).homonym.get_or_insert(other);
        }
    }
}

/// The entity for a type or an interface body, which a generic of the same name hides.
pub(super) fn declare_homonym(resolver: &mut Resolver, scope: ScopeId, name: &Name) -> Fallible<EntityId> {
    let names = &resolver.names;
    match names[scope].get(&name.text) {
        Some(earlier) if is_generic(names, earlier) && names.homonym(earlier).is_none() => {
            let generic = own(resolver, scope, name)?;
            let id = resolver.names.add_hidden(scope, name, Kind::Undecided);
            parts(&mut resolver.names, generic).homonym = Some(id);
            Ok(id)
        }
        // Attribute statements may come first, and a dummy argument may be a procedure.
        Some(earlier) if matches!(names[earlier].kind, Kind::Undecided) && !names[earlier].has(Attrs::EQUIVALENCED) => {
            Ok(earlier)
        }
        _ => resolver.declare(scope, name, Kind::Undecided),
    }
}

pub(super) fn parts<'n>(names: &'n mut Names, generic: EntityId) -> &'n mut Generic {
    match &mut names[generic].kind {
        Kind::Generic(parts) => parts,
        _ => unreachable!("only a scope's own generic is changed"),
    }
}
