//! The order in which a file is typed: for each program unit its declarations, its directives, and then its statements.

use crate::body::Body;
use crate::entities::{Typer, link_names};
use crate::omp;
use crate::options::Options;
use crate::storage::{self, Frame};
use crate::table::SymbolTable;
use fortile_names::{EntityId, Interface, Kind, Names, Provenance, ScopeId, ScopeKind};
use fortile_source::{Diagnostic, Fallible, Lack, Span, fail};
use fortile_syntax::ast::{self, Declaration, Initialiser, Name};
use fortile_tree::{Attrs, Procedure, Program, StmtKind, Symbol, SymbolId};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// Starts the name of the private copy, with its statements, that a module file has of a procedure.
pub const TWIN_PREFIX: &str = "fortile$twin$";

pub struct Typed {
    pub program: Program,
    pub table: SymbolTable,
}

/// The program is usable only if no diagnostic is an error.
pub fn type_file(names: &Names, options: &Options) -> (Typed, Vec<Diagnostic>) {
    let mut typer = Typer::new(names, options);
    type_units(&mut typer);
    let completed = typer.bind_procedures(0);
    external_twins(&mut typer);
    twins(&mut typer);
    carried_procedures(&mut typer);
    typer.bind_procedures(completed);
    storage::add_borrowed_frames(&mut typer);
    let Typer { mut program, table, frames, data, pointing, mut diagnostics, .. } = typer;
    diagnostics.extend(defined_twice(&program));
    if !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(storage::lay_out(&mut program, options, frames, data, &pointing));
    }
    // An entity that is in error gives that error to each use.
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    (Typed { program, table }, diagnostics)
}

pub(crate) fn type_units(typer: &mut Typer) {
    let names = typer.names;
    for (scope, _) in names.scopes().filter(|(_, scope)| scope.provenance != Provenance::Source) {
        imported_directives(typer, scope);
    }
    for &scope in &names.units {
        specify(typer, scope);
        let Some(unit) = define(typer, scope) else { continue };
        if names[scope].kind == ScopeKind::Module {
            if let Some(first) = unit.body.iter().find(|statement| !matches!(statement.kind, StmtKind::Label(_))) {
                typer.diagnostics.push(Diagnostic::error(first.span, "a module cannot hold executable statements"));
            }
            typer.program.procedures.extend(unit.internal);
        } else if typer.program.symbols[unit.symbol].link_name.is_some() {
            typer.program.procedures.push(unit);
        }
    }
}

/// They change what the module's entities mean, so they cannot wait for a use. The error of one that cannot be obeyed
/// does wait, for a use of what it is about.
fn imported_directives(typer: &mut Typer, scope: ScopeId) {
    for declaration in typer.names[scope].specification.iter().filter_map(ast::Stmt::as_declaration) {
        if let Declaration::Directive(directive) = declaration
            && let Err(error) = typer.within(scope).declarative_directive(directive)
        {
            omp::subjects(typer.names, scope, directive).into_iter().for_each(|id| typer.refuse(id, &error));
        }
    }
}

/// Types all that a scope and those inside it declare, used or not.
pub(crate) fn specify(typer: &mut Typer, id: ScopeId) {
    let (names, scope) = (typer.names, &typer.names[id]);
    if let Some(Err(error)) = scope.owner.map(|owner| typer.symbol(owner)) {
        // No call could choose it, and headers declare such procedures whether a program needs them or not.
        if error.lack == Some(Lack::Kind) && is_in_generic(names, id) {
            return;
        }
        typer.diagnostics.push(error);
    }
    for &entity in &scope.entities {
        let outcome = specify_entity(typer, entity);
        typer.recover(outcome);
    }
    let outcome = storage::type_shared_storage(typer, id);
    typer.recover(outcome);
    for statement in scope.specification {
        let outcome = match (&statement.kind, statement.as_declaration()) {
            (_, Some(Declaration::Data(sets))) => {
                sets.iter().try_for_each(|(objects, values)| storage::data_set(&mut typer.within(id), objects, values))
            }
            (_, Some(Declaration::Directive(directive))) => typer.within(id).declarative_directive(directive),
            (ast::StmtKind::Omp(directive, _), _) => Body::new(typer.within(id)).utility_in_specification(directive),
            _ => Ok(()),
        };
        typer.recover(outcome);
    }
    for &entity in &scope.entities {
        if let Kind::Procedure(Interface::Own(inner)) = names[entity].kind {
            specify(typer, inner);
        }
    }
}

fn is_in_generic(names: &Names, body: ScopeId) -> bool {
    let (Some(owner), Some(host)) = (names[body].owner, names[body].parent) else { return false };
    let lists_it =
        |&id: &EntityId| matches!(&names[id].kind, Kind::Generic(generic) if generic.specifics.contains(&owner));
    names[body].kind == ScopeKind::InterfaceBody && names[host].entities.iter().any(lists_it)
}

fn specify_entity(typer: &mut Typer, id: EntityId) -> Fallible {
    let entity = &typer.names[id];
    match entity.kind {
        Kind::Used(_) | Kind::Hosted(_) | Kind::Ambiguous(_) | Kind::Intrinsic | Kind::Procedure(Interface::Own(_)) => {
            return Ok(());
        }
        // To merge the generics of two modules is no use of them.
        Kind::Generic(ref generic) if generic.specifics.is_empty() && entity.refusal.is_none() => return Ok(()),
        // The type has the error of its first component only.
        Kind::Type(inner) => {
            let (names, has_parameters) = (typer.names, !typer.parameters_of(id).is_empty());
            let waits_for_instance = |part: EntityId| {
                has_parameters && !matches!(names[part].kind, Kind::Binding(_) | Kind::GenericBinding(_))
            };
            for &part in
                [&id].into_iter().chain(names[inner].entities.iter().filter(|&&part| !waits_for_instance(part)))
            {
                let outcome = typer.symbol(part).and_then(|symbol| match typer.names[part].kind {
                    Kind::Procedure(_) => typer.complete_component(symbol),
                    _ => Ok(()),
                });
                typer.recover(outcome);
            }
        }
        _ => {}
    }
    typer.symbol(id)?;
    match entity.declared.initialiser {
        Some(Initialiser::Data(values)) => {
            let object = Name { text: entity.name.clone(), span: entity.span }.into();
            storage::data_set(&mut typer.within(entity.scope), &[object], values)
        }
        _ => Ok(()),
    }
}

/// Types the statements of a unit and of the procedures in it. Nothing if its heading is in error.
fn define(typer: &mut Typer, id: ScopeId) -> Option<Procedure> {
    let scope = &typer.names[id];
    let symbol = typer.table.symbol(scope.owner?);
    let alternate_return = symbol.and_then(|symbol| typer.program.symbols[symbol].signature.as_ref()?.alternate_return);
    let (body, made) = Body::new(typer.within(id)).of_unit(scope.unit?, alternate_return);
    let internal = scope.contained.iter().filter_map(|&inner| define(typer, inner)).collect();
    let frame = Frame::of(typer, id, link_names::prefix(typer.names, id));
    let body = storage::with_presets(typer, id, &frame.variables, body);
    let variables = frame.variables.iter().copied().chain(alternate_return).chain(made).collect::<Vec<_>>();
    typer.frames.push(frame);
    let outcome = check_results(&typer.program, &variables, scope.unit?.heading.name.span);
    typer.recover(outcome);
    Some(Procedure { symbol: symbol?, is_main: scope.kind == ScopeKind::Main, variables, body, internal })
}

/// The results of entries share storage, which only numbers and logicals can do unless they are alike.
fn check_results(program: &Program, variables: &[SymbolId], span: Span) -> Fallible {
    let results: Vec<&Symbol> =
        variables.iter().map(|&id| &program.symbols[id]).filter(|symbol| symbol.has(Attrs::RESULT)).collect();
    let is_word =
        |result: &&Symbol| result.data_type().is_plain() && result.shape.rank() == 0 && !result.has(Attrs::INDIRECT);
    let form = |result: &Symbol| {
        (result.ty, result.shape.rank(), result.attrs & Attrs::INDIRECT, program.storage_size(result))
    };
    if results.iter().all(is_word) || results.windows(2).all(|pair| form(pair[0]) == form(pair[1])) {
        return Ok(());
    }
    fail(span, "the results of entries must be alike, unless all are scalar numbers or logicals")
}

/// Gives bodies to the procedures of intrinsic modules that are needed. One may need another.
fn carried_procedures(typer: &mut Typer) {
    let names = typer.names;
    let modules =
        names.modules.values().map(|module| &names[module.scope]).filter(|module| module.provenance.is_carried());
    let mut unused: Vec<ScopeId> = modules.flat_map(|module| module.contained.iter().copied()).collect();
    let is_needed =
        |typer: &Typer, scope: ScopeId| names[scope].owner.and_then(|owner| typer.table.symbol(owner)).is_some();
    while let Some(position) = unused.iter().position(|&scope| is_needed(typer, scope)) {
        let scope = unused.remove(position);
        specify(typer, scope);
        let procedure = define(typer, scope);
        typer.program.carried.extend(procedure);
    }
}

/// Types the twin that follows each procedure in use from a module file. One that is in error is not inlined.
fn twins(typer: &mut Typer) {
    let names = typer.names;
    let modules = names
        .modules
        .values()
        .map(|module| &names[module.scope])
        .filter(|module| module.provenance == Provenance::ModuleFile);
    let mut unused: Vec<&[ScopeId]> = modules
        .flat_map(|module| module.contained.windows(2))
        .filter(|pair| names.name_of(pair[1]).starts_with(TWIN_PREFIX))
        .collect();
    unused.sort();
    let symbol = |typer: &Typer, scope: ScopeId| typer.table.symbol(names[scope].owner?);
    while let Some((position, original)) =
        unused.iter().enumerate().find_map(|(position, pair)| Some((position, symbol(typer, pair[0])?)))
    {
        let twin = twin(typer, unused.remove(position)[1]);
        typer.program.twins.extend(twin.map(|twin| (original, twin)));
    }
}

/// Each unit that calls an external procedure has a symbol of its own for it.
fn external_twins(typer: &mut Typer) {
    for (link_name, scope) in &typer.names.external_twins {
        let is_named = |symbol: &Symbol| {
            symbol.is_procedure()
                && !symbol.has(Attrs::POINTER | Attrs::DUMMY)
                && symbol.procedure_link_name() == *link_name
        };
        let program = &typer.program;
        let originals = Vec::from_iter(program.symbols.iter().filter(|(_, own)| is_named(own)).map(|(id, _)| id));
        if !originals.is_empty()
            && !program.procedures.iter().any(|own| originals.contains(&own.symbol))
            && let Some(twin) = twin(typer, *scope)
        {
            typer.program.twins.extend(originals.into_iter().map(|original| (original, twin.clone())));
        }
    }
}

fn twin(typer: &mut Typer, scope: ScopeId) -> Option<Rc<Procedure>> {
    let known = typer.diagnostics.len();
    specify(typer, scope);
    let twin = define(typer, scope).filter(|_| typer.diagnostics.len() == known);
    typer.diagnostics.truncate(known);
    twin.map(Rc::new)
}

fn defined_twice(program: &Program) -> Vec<Diagnostic> {
    let (mut places, mut errors) = (HashMap::new(), Vec::new());
    for procedure in &program.procedures {
        let symbol = &program.symbols[procedure.symbol];
        if let Some(earlier) = places.insert(&symbol.link_name, symbol.span) {
            let what = if procedure.is_main { "the main program".into() } else { format!("'{}'", symbol.name) };
            errors.push(
                Diagnostic::error(symbol.span, format!("{what} is defined twice")).with_note(earlier, "first here"),
            );
        }
    }
    errors
}
