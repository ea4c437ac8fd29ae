//! `use`: finds a module, and gives a scope its own names for the module's entities.

use super::{Resolver, generics, units};
use crate::entity::{EntityId, Interface, Kind};
use crate::library::Provenance;
use crate::names::Names;
use crate::scope::{ScopeId, ScopedDirective, UsedModule};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{Name, Nature, Rename, Use};
use indexmap::IndexMap;
use std::collections::HashSet;

/// Takes all of a scope's `use` statements at once, since a rename in one holds for the others of the same module.
pub(super) fn bring_in_all(resolver: &mut Resolver, scope: ScopeId, statements: &[&Use]) {
    let mut by_module: IndexMap<&str, Vec<&Use>> = IndexMap::new();
    for statement in statements {
        by_module.entry(&statement.module.text).or_default().push(statement);
    }
    for statements in by_module.values() {
        match find_module(resolver, &statements[0].module, statements[0].nature) {
            Ok(module) => bring_in_module(resolver, scope, module, statements),
            Err(error) if statements.iter().all(|statement| statement.only) => {
                let renames = statements.iter().flat_map(|statement| &statement.renames);
                refuse(resolver, scope, renames.map(|rename| &rename.local), error);
            }
            Err(error) => fail_to_use(resolver, scope, error),
        }
    }
}

/// Reports that names which the scope needs are missing.
pub(super) fn fail_to_use(resolver: &mut Resolver, scope: ScopeId, error: Diagnostic) {
    let is_own = resolver.names[scope].provenance == Provenance::Source;
    if is_own { &mut resolver.failed_uses } else { &mut resolver.diagnostics }.push(error);
}

/// A module file may list names that this compiler cannot provide, and that its users may never need.
fn refuse<'n>(resolver: &mut Resolver, scope: ScopeId, names: impl IntoIterator<Item = &'n Name>, error: Diagnostic) {
    if resolver.names[scope].provenance == Provenance::Source {
        return resolver.failed_uses.push(error);
    }
    for name in names {
        if resolver.names[scope].get(&name.text).is_none() {
            let id = resolver.names.add(scope, name, Kind::Variable);
            resolver.names[id].refuse(error.clone());
        }
    }
}

/// An intrinsic module gives up its name to one of the program's own.
pub(super) fn module_key(names: &Names, name: &str, is_intrinsic: bool) -> String {
    let is_taken = names.modules.get(name).is_some_and(|known| !names[known.scope].provenance.is_carried());
    if is_intrinsic && is_taken { format!("intrinsic {name}") } else { name.into() }
}

/// The scope of a module, which is read now unless it is known.
pub(super) fn find_module(resolver: &mut Resolver, name: &Name, nature: Option<Nature>) -> Fallible<ScopeId> {
    let key = module_key(&resolver.names, &name.text, nature == Some(Nature::Intrinsic));
    if let Some(module) = resolver.names.modules.get(&key) {
        return Ok(module.scope);
    }
    if resolver.open_modules.iter().any(|open| open.text == name.text) {
        return fail(name.span, format!("module '{}' uses itself", name.text));
    }
    let defined: Vec<&str> = resolver.names.modules.keys().map(String::as_str).collect();
    let source = resolver.library.find(name, nature, &defined)?;
    let (known_errors, known_modules) = (resolver.diagnostics.len(), resolver.names.modules.len());
    let file = resolver.names.add_root(source.provenance);
    let scope = units::announce(resolver, source.unit, file);
    units::program_unit(resolver, scope);
    for module in resolver.names.modules.values_mut().skip(known_modules) {
        module.span = name.span;
    }
    match resolver.diagnostics.drain(known_errors..).find(Diagnostic::is_error) {
        Some(problem) => {
            resolver.names.modules.shift_remove(&key);
            let error = Diagnostic::error(name.span, format!("cannot use module '{}'", name.text));
            Err(Diagnostic { help: problem.help, ..error.with_note(problem.span, problem.message) })
        }
        None => Ok(scope),
    }
}

fn bring_in_module(resolver: &mut Resolver, scope: ScopeId, module: ScopeId, statements: &[&Use]) {
    let renames: Vec<&Rename> = statements.iter().flat_map(|statement| &statement.renames).collect();
    let whole = statements.iter().find(|statement| !statement.only);
    resolver.names[scope].used_modules.push(UsedModule { scope: module, is_whole: whole.is_some() });
    bring_in_directives(&mut resolver.names, scope, module, &renames);
    for rename in &renames {
        match listed(resolver, scope, module, &rename.original) {
            Ok(Some(origin)) => bring_in(resolver, scope, &rename.local, origin),
            Ok(None) => {}
            Err(error) => refuse(resolver, scope, [&rename.local], error),
        }
    }
    let Some(whole) = whole else { return };
    let listed: HashSet<&str> = renames.iter().map(|rename| rename.original.text.as_str()).collect();
    let module = &resolver.names[module];
    let rest: Vec<(Name, EntityId)> = (module.by_name.iter())
        .filter(|(name, _)| !module.is_private(name) && !listed.contains(name.as_str()))
        .map(|(name, &origin)| (Name { text: name.clone(), span: whole.module.span }, origin))
        .collect();
    for (name, origin) in rest {
        bring_in(resolver, scope, &name, origin);
    }
}

/// The entity that an only list or a rename names; nothing if the name is that of a reduction or a mapper alone.
fn listed(resolver: &mut Resolver, scope: ScopeId, module: ScopeId, name: &Name) -> Fallible<Option<EntityId>> {
    let (names, text) = (&resolver.names, &name.text);
    let source = &names[module];
    // A module file names the private entities of others that its declarations need.
    let sees_all = names[scope].provenance != Provenance::Source;
    let problem = match source.get(text) {
        Some(origin) if sees_all || !source.is_private(text) => return Ok(Some(origin)),
        Some(_) => "is private to",
        None if source.reductions.contains_key(text) || source.mappers.contains_key(text) => return Ok(None),
        None if source.provenance != Provenance::Source
            && source.unit.is_some_and(|unit| unit.heading.name.text == "mpi")
            && text.starts_with("mpi_") =>
        {
            return Ok(Some(resolver.names.add(module, name, Kind::Procedure(Interface::Implicit))));
        }
        None => "is not in",
    };
    let error = Diagnostic::error(name.span, format!("'{text}' {problem} module '{}'", names.name_of(module)));
    Err(error.suggesting(text, source.by_name.keys().map(String::as_str).filter(|name| !source.is_private(name))))
}

fn bring_in(resolver: &mut Resolver, scope: ScopeId, name: &Name, origin: EntityId) {
    let names = &mut resolver.names;
    let Some(earlier) = names[scope].get(&name.text) else {
        names.add(scope, name, Kind::Used(origin));
        return;
    };
    if names.ultimate(earlier) == names.ultimate(origin) || are_one_intrinsic(names, earlier, origin) {
        return;
    }
    let pair = [earlier, origin];
    if pair.iter().any(|&id| generics::is_generic(names, id))
        && pair.iter().all(|&id| generics::can_share_name(names, id))
    {
        let used = names.add_hidden(scope, name, Kind::Used(origin));
        let generic = generics::own(resolver, scope, name).expect("the earlier entity can share its name");
        return generics::absorb(&mut resolver.names, generic, used);
    }
    let used = names.add_hidden(scope, name, Kind::Used(origin));
    if resolver.is_passed_on_intrinsic(used) {
        return;
    }
    if resolver.is_passed_on_intrinsic(earlier) {
        resolver.names[scope].by_name.insert(name.text.clone(), used);
        return;
    }
    let first = match resolver.names[earlier].kind {
        Kind::Used(first) => first,
        Kind::Generic(_) | Kind::Ambiguous(_) => earlier,
        _ if resolver.names[earlier].refusal.is_some() => return,
        _ => return resolver.diagnostics.push(resolver.redeclared(resolver.names[earlier].span, used)),
    };
    resolver.names.add(scope, name, Kind::Ambiguous([first, origin]));
}

fn are_one_intrinsic(names: &Names, first: EntityId, second: EntityId) -> bool {
    let [first, second] = [first, second].map(|id| &names[names.ultimate(id)]);
    matches!((&first.kind, &second.kind), (Kind::Intrinsic, Kind::Intrinsic)) && first.name == second.name
}

/// Reductions and mappers come with any `use` of their module, and are renamed with their generics.
fn bring_in_directives(names: &mut Names, scope: ScopeId, module: ScopeId, renames: &[&Rename]) {
    let (reductions, mappers) = (names[module].reductions.clone(), names[module].mappers.clone());
    merge(&mut names[scope].reductions, reductions, renames);
    merge(&mut names[scope].mappers, mappers, renames);
}

type Directives<'a> = IndexMap<String, Vec<ScopedDirective<'a>>>;

fn merge<'a>(own: &mut Directives<'a>, used: Directives<'a>, renames: &[&Rename]) {
    for (identifier, directives) in &used {
        let others = renames.iter().filter(|rename| rename.original.text == *identifier);
        for local in others.map(|rename| &rename.local.text).chain([identifier]) {
            let known = own.entry(local.clone()).or_default();
            for new in directives {
                if !known.iter().any(|old| std::ptr::eq(old.directive, new.directive)) {
                    known.push(*new);
                }
            }
        }
    }
}
