//! Calls of one procedure, with no interface and no body in sight, that cannot both be right.

use crate::Subject;
use fortile_source::Diagnostic;
use fortile_tree::effects::{Effect, Effects};
use fortile_tree::{Attrs, Call, Expr, ExprKind, Type};
use std::collections::{HashMap, HashSet};

/// An element may stand for the rest of its array, and a string for any characters.
fn is_only_scalar(actual: &Expr) -> bool {
    actual.rank == 0 && !matches!(actual.kind, ExprKind::Index(..)) && !actual.ty.is_character()
}

fn disagreement(subject: &Subject, name: &str, [first, later]: [&Call; 2]) -> Option<Diagnostic> {
    let (counts, note) = ([first.args.len(), later.args.len()], "the other call is here");
    if counts[0] != counts[1] {
        let message = format!("'{name}' is given {} arguments here, and {} in another call", counts[1], counts[0]);
        return Some(Diagnostic::warning(later.callee.span, message).with_note(first.callee.span, note));
    }
    first.args.iter().flatten().zip(later.args.iter().flatten()).find_map(|(one, other)| {
        // Each scope may have its own definition of a type, and a procedure need not say its type.
        let is_comparable =
            |actual: &Expr| !matches!(actual.ty, Type::Procedure | Type::Typeless) && !actual.ty.is_object();
        let [there, here] = if one.ty != other.ty && is_comparable(one) && is_comparable(other) {
            [one, other].map(|actual| subject.program.describe_type(actual.ty))
        } else if (is_only_scalar(one) && other.rank > 0) || (one.rank > 0 && is_only_scalar(other)) {
            [one, other].map(|actual| if actual.rank > 0 { "an array" } else { "a scalar" }.to_string())
        } else {
            return None;
        };
        Some(
            Diagnostic::warning(other.span, format!("'{name}' is given {here} here, and {there} in another call"))
                .with_note(one.span, note),
        )
    })
}

pub fn disagreements(subject: &Subject) -> Vec<Diagnostic> {
    let (program, mut firsts, mut warnings) = (subject.program, HashMap::new(), Vec::new());
    // Each is reported once, and those that the file defines are always checked.
    let mut settled: HashSet<String> =
        subject.procedures().map(|own| program.symbols[own.symbol].procedure_link_name()).collect();
    for effect in
        subject.statements().into_iter().flat_map(|statement| Effects::by_interfaces(program).of_statement(statement))
    {
        let Effect::Calls(call @ Call { signature: None, .. }) = effect else { continue };
        let Some(callee) = call
            .callee
            .as_symbol()
            .map(|id| &program.symbols[id])
            .filter(|own| !own.has(Attrs::DUMMY | Attrs::POINTER))
        else {
            continue;
        };
        let first = *firsts.entry(callee.procedure_link_name()).or_insert(call);
        warnings.extend(
            disagreement(subject, &callee.name, [first, call]).filter(|_| settled.insert(callee.procedure_link_name())),
        );
    }
    warnings
}
