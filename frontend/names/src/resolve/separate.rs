//! Submodules, and the procedures that are defined apart from their interfaces.

use super::{Resolver, uses};
use crate::entity::{Interface, Kind};
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible};
use fortile_syntax::ast::{Ancestry, Heading, Nature, UnitKind};

/// Makes what a submodule extends its host.
pub(super) fn find_host(resolver: &mut Resolver, submodule: ScopeId, ancestry: &Ancestry) -> Fallible {
    let host = uses::find_module(resolver, &ancestry.parent_key(), Some(Nature::NonIntrinsic))?;
    resolver.names[submodule].parent = Some(host);
    Ok(())
}

/// Ties a definition to its interface, which its module or an ancestor has.
pub(super) fn find_interface(resolver: &mut Resolver, scope: ScopeId, heading: &Heading) -> Fallible {
    let (names, name) = (&resolver.names, &heading.name);
    let host = names[scope].parent.expect("it stands after 'contains'");
    let declared = names.specific(host, &name.text).and_then(|id| match names[id].kind {
        Kind::Procedure(Interface::Own(body)) if names[body].kind == ScopeKind::InterfaceBody => Some(body),
        _ => None,
    });
    let is_separate = |&body: &ScopeId| {
        names.heading(body).is_some_and(Heading::is_separate)
            && names.ancestors(host).any(|module| Some(module) == names[body].parent)
    };
    let Some(interface) = declared.filter(is_separate) else {
        let message = format!("'{}' has no interface with the prefix 'module'", name.text);
        return Err(
            Diagnostic::error(name.span, message).with_help("declare it in this module, or in one that it extends")
        );
    };
    resolver.names[scope].interface = Some(interface);
    if heading.kind == UnitKind::SeparateBody {
        share_dummies(resolver, scope, interface);
    }
    Ok(())
}

/// They stay entities of the interface body, where the names in their declarations have their meanings.
fn share_dummies(resolver: &mut Resolver, scope: ScopeId, interface: ScopeId) {
    let names = &mut resolver.names;
    (names[scope].dummies, names[scope].result) = (names[interface].dummies.clone(), names[interface].result);
    for id in names[interface].named_dummies().chain(names[interface].result).collect::<Vec<_>>() {
        let name = names[id].name.clone();
        names[scope].by_name.insert(name, id);
    }
    resolver.frames.insert(interface, scope);
}
