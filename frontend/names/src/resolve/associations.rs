//! Ties a name that a scope refers to to its entity, in that scope or in a host.

use super::{Resolver, generics, uses};
use crate::entity::{EntityId, Interface, Kind};
use crate::intrinsics::{self, SPECIFICS_MODULE, Usage};
use crate::library::Provenance;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{Name, Nature, TypeSpec};
use fortile_tree::Attrs;

/// A reference in a declaration.
pub(super) enum Link<'a> {
    /// `procedure(interface)`.
    Interface {
        procedure: EntityId,
        interface: Name,
        spec: &'a TypeSpec,
    },
    Specific {
        generic: EntityId,
        specific: &'a Name,
    },
    Member {
        group: EntityId,
        member: &'a Name,
    },
    Binding {
        binding: EntityId,
        procedure: Name,
    },
    Final {
        inside: ScopeId,
        subroutine: &'a Name,
    },
    /// Unlike other attributes, this may be given to a host's or a module's variable.
    Volatile(&'a Name),
}

pub(super) fn link<'a>(resolver: &mut Resolver<'a, '_>, scope: ScopeId, link: Link<'a>) -> Fallible {
    match link {
        Link::Interface { procedure, interface, spec } => {
            let found = resolver.names.specific(scope, &interface.text);
            if found.is_some_and(|id| matches!(resolver.names[id].kind, Kind::Type(_))) {
                resolver.names[procedure].declared.ty = Some(spec);
            } else {
                resolver.names[procedure].kind = Kind::Procedure(Interface::Like(model(resolver, scope, &interface)?));
            }
        }
        Link::Specific { generic, specific } => {
            let specific = listed_specific(resolver, scope, specific)?;
            generics::parts(&mut resolver.names, generic).specifics.push(specific);
        }
        Link::Binding { binding, procedure } => {
            resolver.names[binding].kind = Kind::Binding(Some(model(resolver, scope, &procedure)?));
        }
        Link::Final { inside, subroutine } => {
            let subroutine = model(resolver, scope, subroutine)?;
            resolver.names[inside].finals.push(subroutine);
        }
        Link::Member { group, member } => {
            let id = find_or_declare(resolver, scope, member)?;
            if let kind @ Kind::Undecided = &mut resolver.names[id].kind {
                *kind = Kind::Variable;
            }
            resolver.mentions.entry(group).or_default().push(id);
            if let Kind::Namelist(members) = &mut resolver.names[group].kind {
                members.push(id);
            }
        }
        Link::Volatile(name) => {
            let id = match (resolver.names[scope].get(&name.text), find(resolver, scope, name)?) {
                (None, Some(outer)) if resolver.names[outer].scope != scope => {
                    resolver.names.add(scope, name, Kind::Hosted(outer))
                }
                (_, Some(id)) => id,
                (_, None) => resolver.names.add(scope, name, Kind::Variable),
            };
            resolver.names[id].attrs |= Attrs::VOLATILE;
        }
    }
    Ok(())
}

/// The procedure whose interface `procedure(name)` takes.
fn model(resolver: &mut Resolver, scope: ScopeId, name: &Name) -> Fallible<EntityId> {
    let found = resolver.names.specific(scope, &name.text);
    let written = found.map_or(name.text.clone(), |id| resolver.names[id].name.clone());
    match found.map(|id| (id, &resolver.names[id])) {
        Some((id, entity))
            if matches!(entity.kind, Kind::Procedure(_) | Kind::Ambiguous(_)) || entity.refusal.is_some() =>
        {
            return Ok(id);
        }
        Some((_, entity)) if !matches!(entity.kind, Kind::Intrinsic) => {}
        _ if intrinsics::is_supported(&written, Usage::Function, Provenance::Source) => {
            need_module(resolver, SPECIFICS_MODULE, name)?;
            if let Some(specific) = resolver.names.specific_intrinsic(&written) {
                return Ok(specific);
            }
        }
        _ => {}
    }
    let error = Diagnostic::error(name.span, format!("'{}' is not a procedure with an explicit interface", name.text));
    Err(error.suggesting(&name.text, resolver.names.visible_names(scope)))
}

fn listed_specific(resolver: &Resolver, scope: ScopeId, name: &Name) -> Fallible<EntityId> {
    let names = &resolver.names;
    match names.specific(scope, &name.text) {
        Some(id)
            if matches!(names[id].kind, Kind::Procedure(_) | Kind::Ambiguous(_)) || names[id].refusal.is_some() =>
        {
            Ok(id)
        }
        Some(id) => fail(name.span, format!("'{}' is {}, and not a procedure", name.text, names[id].description())),
        None => Err(Diagnostic::error(name.span, format!("no procedure '{}' is known here", name.text))
            .with_help("a generic lists procedures of modules, and those that have interface bodies")
            .suggesting(&name.text, names.visible_names(scope))),
    }
}

/// Reads one of the modules that stand behind the intrinsic procedures.
pub(super) fn need_module(resolver: &mut Resolver, module: &str, user: &Name) -> Fallible {
    uses::find_module(resolver, &Name { text: module.into(), span: user.span }, Some(Nature::Intrinsic)).map(drop)
}

/// The entity of this name in the unit of `scope`, which is given one now if the name is its host's.
pub(super) fn find(resolver: &mut Resolver, scope: ScopeId, name: &Name) -> Fallible<Option<EntityId>> {
    let Some(found) = resolver.names.lookup(scope, &name.text) else { return Ok(None) };
    let (unit, ultimate) = (resolver.names.unit_of(scope), resolver.names.ultimate(found));
    if resolver.home_of(ultimate) != unit {
        capture(resolver, ultimate);
    }
    if resolver.home_of(found) == unit {
        return Ok(Some(found));
    }
    Ok(Some(resolver.names.add(unit, name, Kind::Hosted(found))))
}

/// A new name is declared in the enclosing unit, and not in a construct.
pub(super) fn find_or_declare(resolver: &mut Resolver, scope: ScopeId, name: &Name) -> Fallible<EntityId> {
    let unit = resolver.names.unit_of(scope);
    Ok(find(resolver, scope, name)?.unwrap_or_else(|| resolver.names.add(unit, name, Kind::Undecided)))
}

/// Notes that an inner procedure reaches an entity of its host, and with it all that the entity mentions.
pub(super) fn capture(resolver: &mut Resolver, first: EntityId) {
    let mut reached = vec![first];
    while let Some(id) = reached.pop().map(|id| resolver.names.ultimate(id)) {
        let unit = resolver.home_of(id);
        let has_frame = matches!(resolver.names[unit].kind, ScopeKind::Main | ScopeKind::Procedure);
        if has_frame && !resolver.names[id].has(Attrs::CAPTURED) {
            resolver.names[id].attrs |= Attrs::CAPTURED;
            reached.extend(resolver.mentions.get(&id).into_iter().flatten());
        }
    }
}
