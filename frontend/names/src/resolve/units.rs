//! Program units, the procedures in them, and interface bodies.

use super::references::Walker;
use super::{Resolver, separate, specification, uses};
use crate::entity::{EntityId, Interface, Kind};
use crate::names::Module;
use crate::scope::{Dummy, ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{self, Heading, Name, Stmt, Unit, UnitKind};
use fortile_tree::Attrs;

/// Makes the scope of a program unit, which is as yet empty.
pub(super) fn announce<'a>(resolver: &mut Resolver<'a, '_>, unit: &'a Unit, file: ScopeId) -> ScopeId {
    let name = &unit.heading.name;
    let kind = match unit.heading.kind {
        UnitKind::Module | UnitKind::Submodule => ScopeKind::Module,
        UnitKind::Program => ScopeKind::Main,
        UnitKind::BlockData => ScopeKind::BlockData,
        UnitKind::Subroutine | UnitKind::Function | UnitKind::SeparateBody => ScopeKind::Procedure,
    };
    let owner = resolver.names.add_hidden(file, name, Kind::Undecided);
    add_scope(resolver, kind, file, owner, unit)
}

pub(super) fn program_unit(resolver: &mut Resolver, scope: ScopeId) {
    let heading = &resolver.names[scope].unit.expect("it is the scope of a unit").heading;
    let (name, Some(key)) = (&heading.name, heading.module_key()) else {
        declare(resolver, scope);
        return refer(resolver, scope);
    };
    resolver.open_modules.push(Name { text: key.clone(), span: name.span });
    match heading.ancestry.as_ref().map_or(Ok(()), |ancestry| separate::find_host(resolver, scope, ancestry)) {
        Ok(()) => declare(resolver, scope),
        Err(error) => return uses::fail_to_use(resolver, scope, error),
    }
    resolver.open_modules.pop();
    refer(resolver, scope);
    let key = uses::module_key(&resolver.names, &key, resolver.names[scope].provenance.is_carried());
    if resolver.names.modules.insert(key, Module { scope, span: name.span }).is_some() {
        let message = format!("module '{}' is defined twice, or used before its definition", name.text);
        resolver.diagnostics.push(Diagnostic::error(name.span, message));
    }
}

/// Makes the scope of `owner`, which is as yet empty.
pub(super) fn add_scope<'a>(
    resolver: &mut Resolver<'a, '_>,
    kind: ScopeKind,
    parent: ScopeId,
    owner: EntityId,
    unit: &'a Unit,
) -> ScopeId {
    let scope = resolver.names.add_scope(kind, parent);
    (resolver.names[scope].owner, resolver.names[scope].unit) = (Some(owner), Some(unit));
    let entity = &mut resolver.names[owner];
    entity.kind = match kind {
        ScopeKind::Procedure | ScopeKind::InterfaceBody => Kind::Procedure(Interface::Own(scope)),
        _ => Kind::Unit(scope),
    };
    entity.declared.binding = unit.heading.binding.as_ref();
    resolver.names[scope].sees_host |= unit.heading.is_separate();
    scope
}

/// Enters what a unit and everything in it declare, apart from `block` constructs.
pub(super) fn declare(resolver: &mut Resolver, scope: ScopeId) {
    let unit = resolver.names[scope].unit.expect("it is the scope of a unit");
    let outcome = heading(resolver, scope, &unit.heading).and_then(|()| other_entries(resolver, scope, unit));
    resolver.recover(outcome);
    if unit.heading.is_separate()
        && resolver.names[scope].kind == ScopeKind::Procedure
        && let Err(error) = separate::find_interface(resolver, scope, &unit.heading)
    {
        // Every use of a dummy argument would be an error too.
        return uses::fail_to_use(resolver, scope, error);
    }
    for inner in &unit.contained {
        // The name of a separate procedure leads to its interface.
        let declared = match &inner.heading {
            heading if heading.is_separate() => Ok(resolver.names.add_hidden(scope, &heading.name, Kind::Undecided)),
            heading => resolver.declare(scope, &heading.name, Kind::Undecided),
        };
        if let Some(owner) = resolver.recover(declared) {
            let is_internal = resolver.names[scope].kind != ScopeKind::Module;
            resolver.names[owner].attrs.set(Attrs::INTERNAL, is_internal);
            let inner = add_scope(resolver, ScopeKind::Procedure, scope, owner, inner);
            resolver.names[scope].contained.push(inner);
        }
    }
    specification::declare(resolver, scope, &unit.body);
    for inner in resolver.names[scope].contained.clone() {
        declare(resolver, inner);
    }
}

/// The host goes first, since what it declares implicitly is its procedures' too.
pub(super) fn refer(resolver: &mut Resolver, scope: ScopeId) {
    let unit = resolver.names[scope].unit.expect("it is the scope of a unit");
    Walker::new(resolver, scope).whole_scope(&unit.body);
    if resolver.names[scope].kind == ScopeKind::Module {
        settle(resolver, scope);
    }
    for inner in resolver.names[scope].contained.clone() {
        refer(resolver, inner);
    }
    settle(resolver, scope);
}

/// What has not proved to be a procedure is a variable.
pub(super) fn settle(resolver: &mut Resolver, scope: ScopeId) {
    for id in resolver.names[scope].entities.clone() {
        if let kind @ Kind::Undecided = &mut resolver.names[id].kind {
            *kind = Kind::Variable;
        }
    }
}

fn heading<'a>(resolver: &mut Resolver<'a, '_>, scope: ScopeId, heading: &'a Heading) -> Fallible {
    for dummy in &heading.dummies {
        let dummy = match dummy {
            ast::Dummy::AlternateReturn if heading.kind == UnitKind::Function => {
                return fail(heading.name.span, "only a subroutine can have an alternate return");
            }
            ast::Dummy::AlternateReturn => Dummy::AlternateReturn,
            ast::Dummy::Named(name) => {
                let id = resolver.declare(scope, name, Kind::Undecided)?;
                resolver.names[id].attrs |= Attrs::DUMMY;
                Dummy::Named(id)
            }
        };
        resolver.names[scope].dummies.push(dummy);
    }
    if heading.kind == UnitKind::Function {
        resolver.names[scope].result = Some(result(resolver, scope, heading)?);
    }
    Ok(())
}

fn result<'a>(resolver: &mut Resolver<'a, '_>, scope: ScopeId, heading: &'a Heading) -> Fallible<EntityId> {
    let id = resolver.declare(scope, heading.result_name(), Kind::Undecided)?;
    resolver.names[id].attrs |= Attrs::RESULT;
    resolver.names[id].declared.ty = heading.result_type.as_ref();
    Ok(id)
}

/// Declares the dummy arguments and the results that only the other entries have.
fn other_entries<'a>(resolver: &mut Resolver<'a, '_>, scope: ScopeId, unit: &'a Unit) -> Fallible {
    let owner = resolver.names[scope].owner.expect("a unit has a name");
    // The first stands for the procedure's own heading.
    if let Some(written) = unit.body.iter().filter_map(Stmt::as_entry).nth(1)
        && (resolver.names[scope].kind != ScopeKind::Procedure || resolver.names[owner].has(Attrs::INTERNAL))
    {
        return fail(written.name.span, "only an external or a module procedure can have an entry");
    }
    for entry in unit.body.iter().filter_map(Stmt::as_entry) {
        for dummy in &entry.dummies {
            if let ast::Dummy::Named(name) = dummy
                && resolver.names[scope].get(&name.text).is_none()
            {
                let absent = resolver.names.add(scope, name, Kind::Undecided);
                resolver.names[absent].attrs |= Attrs::DUMMY | Attrs::OPTIONAL;
            }
        }
        if entry.kind == UnitKind::Function && resolver.names[scope].get(&entry.result_name().text).is_none() {
            result(resolver, scope, entry)?;
        }
    }
    Ok(())
}

/// Lets a subroutine, or a function with a result of another name, refer to itself and to its entries.
pub(super) fn name_itself(resolver: &mut Resolver, scope: ScopeId) -> Fallible {
    let (Some(owner), Some(unit)) = (resolver.names[scope].owner, resolver.names[scope].unit) else { return Ok(()) };
    let is_external = resolver.names[resolver.names[owner].scope].kind == ScopeKind::File;
    if resolver.names[scope].kind != ScopeKind::Procedure || !is_external {
        return Ok(());
    }
    let file = resolver.names[owner].scope;
    for name in unit.body.iter().filter_map(Stmt::as_entry).map(|entry| &entry.name) {
        let entry = resolver.names[file]
            .entities
            .iter()
            .copied()
            .find(|&id| id != owner && resolver.names[id].name == name.text);
        if let Some(entry) = entry.filter(|_| resolver.names[scope].get(&name.text).is_none()) {
            resolver.names.add(scope, name, Kind::Hosted(entry));
        }
    }
    let Some(local) = resolver.names[scope].get(&unit.heading.name.text).map(|id| &resolver.names[id]) else {
        resolver.names.add(scope, &unit.heading.name, Kind::Hosted(owner));
        return Ok(());
    };
    match local.kind {
        Kind::Used(_) | Kind::Ambiguous(_) | Kind::Generic(_) => Ok(()),
        _ if local.has(Attrs::RESULT) => Ok(()),
        _ => Err(resolver.redeclared(local.span, owner)),
    }
}
