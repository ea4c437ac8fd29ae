//! Makes each `entry` of a procedure a unit of its own.

use crate::ast::{Heading, Stmt, StmtKind, Unit};

/// The unit itself, and a copy for each of its entries.
pub fn split(mut unit: Unit) -> Vec<Unit> {
    let whole = unit.heading.clone();
    let mut headings = vec![whole.clone()];
    for statement in &mut unit.body {
        if let StmtKind::Entry(heading) = &mut statement.kind {
            heading.prefixes.clone_from(&whole.prefixes);
            heading.kind = whole.kind;
            headings.push(Heading::clone(heading));
        }
    }
    if headings.len() == 1 {
        return vec![unit];
    }
    let span = whole.name.span;
    unit.body.insert(0, Stmt { label: None, name: None, kind: StmtKind::Entry(Box::new(whole)), span });
    headings.into_iter().map(|heading| Unit { heading, ..unit.clone() }).collect()
}
