//! Variables that are not used, not set, or saved by accident.

use crate::Subject;
use fortile_analysis::first_read;
use fortile_names::{Kind, ScopeKind};
use fortile_source::Diagnostic;
use fortile_syntax::ast::Initialiser;
use fortile_tree::effects::Actions;
use fortile_tree::{Attrs, Class, Symbol, SymbolId};
use std::collections::HashSet;

fn unused<'a>(subject: &Subject<'a>) -> impl Iterator<Item = &'a Symbol> {
    let is_local = |scope: fortile_names::ScopeId| {
        matches!(subject.names[scope].kind, ScopeKind::Main | ScopeKind::Procedure | ScopeKind::Block)
    };
    let groups = subject
        .program
        .symbols
        .values()
        .filter_map(|symbol| if let Class::Namelist(members) = &symbol.class { Some(members) } else { None });
    let listed: HashSet<SymbolId> = groups.flatten().map(|member| member.variable).collect();
    let is_used = move |id| {
        subject.names.mentioned.contains(&id) || subject.table.symbol(id).is_some_and(|own| listed.contains(&own))
    };
    let unmentioned = subject.entities().filter(move |&(id, entity, _)| is_local(entity.scope) && !is_used(id));
    // To finalise one is a use.
    let is_plain = |symbol: &&Symbol| {
        let is_shared = symbol.has(Attrs::COMMON | Attrs::EQUIVALENCED | Attrs::RESULT);
        matches!(symbol.class, Class::Variable) && !is_shared && !subject.program.may_be_finalised(symbol.data_type())
    };
    unmentioned.map(|(.., symbol)| symbol).filter(is_plain)
}

pub fn unused_locals(subject: &Subject) -> Vec<Diagnostic> {
    let locals = unused(subject).filter(|symbol| !symbol.has(Attrs::DUMMY));
    locals.map(|symbol| Diagnostic::warning(symbol.span, format!("'{}' is never used", symbol.name))).collect()
}

pub fn unused_dummies(subject: &Subject) -> Vec<Diagnostic> {
    let dummies = unused(subject).filter(|symbol| symbol.has(Attrs::DUMMY));
    dummies
        .map(|symbol| Diagnostic::warning(symbol.span, format!("the argument '{}' is never used", symbol.name)))
        .collect()
}

pub fn unset(subject: &Subject) -> Vec<Diagnostic> {
    let (summaries, program, mut warnings) = (subject.summaries, subject.program, Vec::new());
    for procedure in subject.procedures() {
        let footprint = summaries.effects().footprint_of_procedure(procedure);
        for &variable in &procedure.variables {
            let (symbol, actions) = (&program.symbols[variable], footprint.actions_on(variable));
            let is_reachable = Attrs::INDIRECT
                | Attrs::TARGET
                | Attrs::CAPTURED
                | Attrs::EQUIVALENCED
                | Attrs::COMMON
                | Attrs::VOLATILE;
            let is_given = symbol.has(Attrs::DUMMY) && symbol.attrs & (Attrs::IN | Attrs::OUT) != Attrs::OUT;
            let area = symbol.area.map(|area| &program.areas[area]);
            let is_number =
                matches!(symbol.class, Class::Variable) && symbol.data_type().is_plain() && symbol.located_by.is_none();
            if !is_number || symbol.has(is_reachable) || is_given || program.has_initial_value(variable) {
                continue;
            }
            let (name, is_ever_set) = (&symbol.name, actions.intersects(Actions::CHANGES | Actions::EXPOSE));
            let is_saved = area.is_some_and(|area| !area.is_unsaved) && !procedure.is_main;
            if !is_ever_set && actions.contains(Actions::READ) {
                warnings.push(Diagnostic::warning(
                    footprint.named[&variable].first,
                    format!("'{name}' is read, but never set"),
                ));
            } else if !is_ever_set && symbol.has(Attrs::RESULT) {
                warnings.push(Diagnostic::warning(symbol.span, format!("the result '{name}' is never set")));
            } else if actions.contains(Actions::READ) && !is_saved {
                let read = first_read(summaries.effects(), &procedure.body, variable);
                warnings
                    .extend(read.map(|span| Diagnostic::warning(span, format!("'{name}' is read before it is set"))));
            }
        }
    }
    warnings
}

/// One that is never changed is as good as a constant.
pub fn saved_by_accident(subject: &Subject) -> Vec<Diagnostic> {
    let (summaries, mut changed) = (subject.summaries, HashSet::new());
    for procedure in subject.procedures() {
        let footprint = summaries.effects().footprint_of_procedure(procedure);
        changed.extend(
            footprint
                .named
                .keys()
                .copied()
                .filter(|&variable| footprint.actions_on(variable).intersects(Actions::CHANGES)),
        );
    }
    let accidents = subject.entities().filter(|&(id, entity, _)| {
        let scope = &subject.names[entity.scope];
        let says_save = scope.saves_all || entity.declared.says_save;
        scope.kind == ScopeKind::Procedure
            && matches!(
                (&entity.kind, entity.declared.initialiser),
                (Kind::Variable, Some(Initialiser::Value(_) | Initialiser::Target(_)))
            )
            && !says_save
            && subject.table.symbol(id).is_some_and(|variable| changed.contains(&variable))
    });
    let warning = |symbol: &Symbol| {
        Diagnostic::warning(
            symbol.span,
            format!("'{}' gets this value only once, and keeps its last one from call to call", symbol.name),
        )
        .with_help("assign the value in a statement, or say 'save'")
    };
    accidents.map(|(.., symbol)| warning(symbol)).collect()
}
