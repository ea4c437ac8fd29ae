//! Finds private variables that are read before anything can have set them.

use crate::{Summaries, statements};
use fortile_source::{Diagnostic, Span};
use fortile_tree::effects::{Actions, Effects};
use fortile_tree::omp::{Clause, ClauseKind, Construct};
use fortile_tree::{Attrs, Expr, Stmt, StmtKind, SymbolId};
use std::slice;

pub fn check(summaries: &Summaries) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for statement in summaries.graph.procedures().flat_map(|(_, procedure)| statements(&procedure.body)) {
        let StmtKind::Omp(construct) = &statement.kind else { continue };
        let is_given_private = |clause: &&Clause| clause.kind() == ClauseKind::Private && !clause.is_implicit;
        for clause in construct.clauses.iter().filter(is_given_private) {
            let variables = clause.items.iter().filter_map(Expr::as_symbol);
            warnings.extend(variables.filter_map(|variable| warning(summaries.effects(), construct, clause, variable)));
        }
    }
    warnings
}

fn warning<'a>(
    effects: Effects<'a, '_>,
    construct: &'a Construct,
    clause: &Clause,
    variable: SymbolId,
) -> Option<Diagnostic> {
    let symbol = &effects.program.symbols[variable];
    // A pointer or a procedure that is called may set it out of sight.
    let is_reachable = symbol.has(Attrs::INDIRECT | Attrs::TARGET | Attrs::CAPTURED | Attrs::EQUIVALENCED);
    if is_reachable || !symbol.data_type().is_plain() {
        return None;
    }
    let span = first_read(effects, &construct.body, variable)?;
    let warning = Diagnostic::warning(span, format!("'{}' is private, and is read before it is set", symbol.name));
    let help = "'firstprivate' copies its value in, and 'reduction' gathers one from all threads";
    Some(warning.with_note(clause.span, "this gives each thread one with no value").with_help(help))
}

/// Where the block is sure to read the variable before it does anything else with it.
pub fn first_read<'a>(effects: Effects<'a, '_>, block: &'a [Stmt], variable: SymbolId) -> Option<Span> {
    if let FirstUse::Read(span) = first_use(effects, block, variable)? { Some(span) } else { None }
}

enum FirstUse {
    /// It is sure to take place.
    Read(Span),
    /// Any other use, or a jump.
    Other,
}

fn first_use<'a>(effects: Effects<'a, '_>, block: &'a [Stmt], variable: SymbolId) -> Option<FirstUse> {
    block.iter().find_map(|statement| first_use_in(effects, statement, variable))
}

fn first_use_in<'a>(effects: Effects<'a, '_>, statement: &'a Stmt, variable: SymbolId) -> Option<FirstUse> {
    let uses = |statement| effects.uses(statement).filter(move |used| used.symbol() == Some(variable));
    let mut until_changed = uses(statement).take_while(|used| !used.may_change());
    if let Some(read) = until_changed.find(|used| used.is_certain && used.actions == Actions::READ) {
        return Some(FirstUse::Read(read.span()));
    }
    let in_loop = match &statement.kind {
        _ if uses(statement).next().is_some() => Some(FirstUse::Other),
        StmtKind::Do(_, body) => first_use(effects, body, variable),
        StmtKind::Omp(inner) if inner.is_loop() => first_use(effects, &inner.body, variable),
        _ => None,
    };
    let stops = |inner: &'a Stmt| !inner.jump_targets().is_empty() || uses(inner).next().is_some();
    in_loop.or_else(|| statements(slice::from_ref(statement)).into_iter().any(stops).then_some(FirstUse::Other))
}
