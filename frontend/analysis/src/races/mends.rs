//! Says how a race can be mended.

use crate::iterations::{Access, as_search, is_scratch};
use fortile_source::Diagnostic;
use fortile_tree::omp::{ClauseKind, Leaf};
use fortile_tree::{Attrs, ExprKind, Intrinsic, Operator, Program, Stmt, StmtKind, SymbolId};

/// The operator, if the statement only adds to the variable, or the like.
fn update_operator(statement: &Stmt, variable: SymbolId) -> Option<&'static str> {
    if let Some((_, _, seeks_largest)) = as_search(statement) {
        return (statement.blocks()[0].len() == 1).then_some(if seeks_largest { "max" } else { "min" });
    }
    let StmtKind::Assign(target, value) = &statement.kind else { return None };
    if target.root() != Some(variable) {
        return None;
    }
    let (mut part, mut found) = (value, None);
    while !part.is_same_as(target) {
        let mut users = part.operands().into_iter().enumerate().filter(|operand| operand.1.mentions(variable));
        let ((position, inner), None) = (users.next()?, users.next()) else { return None };
        let operator = match &part.kind {
            ExprKind::Paren(_) | ExprKind::Convert(_) => found,
            ExprKind::Binary(Operator::Add, ..) => Some("+"),
            ExprKind::Binary(Operator::Subtract, ..) if position == 0 => Some("+"),
            ExprKind::Binary(Operator::Multiply, ..) => Some("*"),
            ExprKind::Binary(Operator::And, ..) => Some(".and."),
            ExprKind::Binary(Operator::Or, ..) => Some(".or."),
            ExprKind::Intrinsic(
                name @ (Intrinsic::Max | Intrinsic::Min | Intrinsic::Iand | Intrinsic::Ior | Intrinsic::Ieor),
                _,
            ) => Some(name.name()),
            _ => return None,
        };
        if found.is_some() && operator != found {
            return None;
        }
        (part, found) = (inner, operator);
    }
    found
}

/// The clause that gives each thread its own copy of `variable`, if one would be right.
pub fn clause(program: &Program, accesses: &[Access], variable: SymbolId) -> Option<String> {
    let name = &program.symbols[variable].name;
    // A search is also listed once more, as an assignment that may not happen.
    let is_searched = |access: &Access| {
        accesses
            .iter()
            .filter_map(|other| as_search(other.statement))
            .any(|(inner, ..)| std::ptr::eq(inner, access.statement))
    };
    let uses = || accesses.iter().filter(|access| access.variable() == variable && !is_searched(access));
    let mut operators = uses().map(|access| update_operator(access.statement, variable));
    match operators.next()? {
        _ if uses().any(|access| access.path.len() > 1) => None,
        Some(operator) if operators.all(|other| other == Some(operator)) => {
            Some(format!("reduction({operator}: {name})"))
        }
        _ => is_scratch(accesses, variable).then(|| format!("private({name})")),
    }
}

/// Puts first the mends for what a callee does, and for exclusion that does not reach far enough.
pub fn of_either_side(program: &Program, warning: Diagnostic, accesses: [&Access; 2]) -> Diagnostic {
    let is_named = |access: &Access| {
        access.inside.is_none() || access.expr.root().is_some_and(|root| !program.symbols[root].is_procedure())
    };
    if accesses[0].excludes(accesses[1], false) {
        return warning
            .with_help("'critical' and locks exclude only the threads of one team; use 'atomic' or a reduction");
    }
    let Some(unnamed) = accesses.into_iter().find(|access| !is_named(access)) else { return warning };
    let symbol = &program.symbols[unnamed.variable()];
    let name = unnamed.inside.as_ref().and_then(|inside| inside.hidden_name.as_ref()).unwrap_or(&symbol.name);
    if symbol.initial.is_some() && !symbol.has(Attrs::MODULE | Attrs::COMMON | Attrs::CAPTURED) {
        return warning
            .with_note(symbol.span, "an initial value makes it saved, so all calls share it")
            .with_help(format!("give '{name}' its value in an assignment, or make it threadprivate"));
    }
    warning.with_help(format!("make '{name}' local to the callee or threadprivate, or pass it as a private argument"))
}

/// For two accesses of a phase, in the order of the source.
pub fn in_team(
    program: &Program,
    warning: Diagnostic,
    accesses: [&Access; 2],
    phase: &[&Access],
    team: Leaf,
) -> Diagnostic {
    let ([first, second], variable) = (accesses, accesses[0].variable());
    if let Some(nowait) = first.at.unit.and_then(|unit| unit.construct.clause(ClauseKind::Nowait)) {
        return warning.with_note(nowait.span, "no thread waits here").with_help("drop 'nowait'");
    }
    let own: Vec<Access> = phase.iter().copied().filter(|access| access.variable() == variable).cloned().collect();
    let are_sections =
        accesses.iter().all(|access| access.at.unit.is_some_and(|unit| unit.construct.leaf == Leaf::Section));
    let is_run_by_all = first.at.unit.is_none() && first.at.constraints.len() == 1;
    let is_one_statement = std::ptr::eq(first.statement, second.statement);
    // A copy for each thread would not pass a value from one section to another.
    let starts_with_write =
        |units: &[Access]| units[0].is_write || update_operator(units[0].statement, variable).is_some();
    let is_apart = own
        .chunk_by(|one, next| one.at.unit.map(|unit| unit.number) == next.at.unit.map(|unit| unit.number))
        .all(starts_with_write);
    let help = match clause(program, &own, variable).filter(|_| (are_sections && is_apart) || is_run_by_all) {
        Some(clause) => format!("add {clause}"),
        None if is_one_statement && update_operator(first.statement, variable).is_some() => {
            "make the update 'atomic'".into()
        }
        None if are_sections => "put both in one section".into(),
        None if team == Leaf::Teams => "teams cannot wait for each other; end the region between the two".into(),
        None if is_one_statement || (is_run_by_all && first.is_write) => {
            "let one thread set it, in 'single', or make it private".into()
        }
        None => "put a barrier between the two".into(),
    };
    of_either_side(program, warning.with_help(help), accesses)
}
