//! Finds the label of each jump, and drops the labels that nothing jumps to.

use fortile_source::Diagnostic;
use fortile_tree::{Expr, Label, Stmt, StmtKind};
use std::collections::{BTreeMap, HashMap, HashSet};

pub fn resolve_labels(body: &mut Vec<Stmt>, formats: &BTreeMap<Label, Expr>) -> Vec<Diagnostic> {
    let (mut places, mut jumps, mut errors) = (HashMap::new(), Vec::new(), Vec::new());
    for statement in body.iter() {
        statement.walk(&mut |statement| {
            jumps.extend(statement.jump_targets().into_iter().map(|label| (label, statement.span)));
            if let StmtKind::Label(label) = statement.kind
                && let Some(earlier) = places.insert(label, statement.span)
            {
                let error = Diagnostic::error(statement.span, format!("the label {label} is used twice"));
                errors.push(error.with_note(earlier, "first here"));
            }
        });
    }
    for &(label, span) in &jumps {
        if !places.contains_key(&label) || formats.contains_key(&label) {
            errors.push(Diagnostic::error(span, format!("no executable statement has the label {label}")));
        }
    }
    prune(body, &jumps.iter().map(|&(label, _)| label).collect());
    errors
}

fn prune(block: &mut Vec<Stmt>, used: &HashSet<Label>) {
    block.retain(|statement| !matches!(statement.kind, StmtKind::Label(label) if !used.contains(&label)));
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| prune(inner, used));
}
