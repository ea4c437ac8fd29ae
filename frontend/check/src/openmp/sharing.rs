//! What a clause needs its variables to be in the team that meets the construct.

use crate::place::Place;
use fortile_openmp::{ClauseKind, Leaf};
use fortile_source::{Diagnostic, Fallible};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Attrs, Expr, StmtKind, SymbolId};

/// How the threads of a team hold a variable.
enum Holding<'a> {
    Shared,
    /// This clause of the `parallel` gives each its own.
    Copied(&'a Clause),
    /// Private for another reason, or settled only by the caller.
    Other,
}

pub fn check(place: &Place, construct: &Construct) -> Fallible {
    if construct.is_combined || !matches!(construct.leaf, Leaf::Do | Leaf::Sections | Leaf::Single | Leaf::Scope) {
        return Ok(());
    }
    for clause in construct.clauses.iter().filter(|clause| !clause.is_implicit) {
        clause.items.iter().try_for_each(|item| check_item(place, clause.kind(), item))?;
    }
    Ok(())
}

fn check_item(place: &Place, kind: ClauseKind, item: &Expr) -> Fallible {
    let Some(variable) = item.root() else { return Ok(()) };
    let symbol = &place.program.symbols[variable];
    let refuse = |fault: &str| {
        Diagnostic::error(
            item.span,
            format!("'{}' is {fault} in the team, so it cannot be in '{}'", symbol.name, kind.name()),
        )
    };
    match (kind, holding(place, variable)) {
        // Private pointers may all point at one target.
        (ClauseKind::Reduction, _) if symbol.has(Attrs::POINTER) => Ok(()),
        (ClauseKind::Reduction | ClauseKind::Firstprivate | ClauseKind::Lastprivate, Holding::Copied(clause)) => {
            Err(refuse("private").with_note(clause.span, "made private here").with_help("it takes shared variables"))
        }
        (ClauseKind::Copyprivate, Holding::Shared) => {
            Err(refuse("shared").with_help("it takes private and threadprivate variables"))
        }
        _ => Ok(()),
    }
}

fn holding<'a>(place: &Place<'a>, variable: SymbolId) -> Holding<'a> {
    if place.program.symbols[variable].has(Attrs::THREADPRIVATE | Attrs::ASSOCIATE) {
        return Holding::Other;
    }
    for outer in place.enclosing.iter().rev() {
        match &outer.kind {
            StmtKind::Block(locals, _) if locals.contains(&variable) => break,
            StmtKind::Omp(outer) => {
                let copying = outer.clauses.iter().find(|clause| clause.privatises() && clause.names(variable));
                match (outer.leaf, copying) {
                    (Leaf::Parallel, None) => return Holding::Shared,
                    (Leaf::Parallel, Some(clause)) if !clause.is_implicit => return Holding::Copied(clause),
                    (Leaf::Target, _) | (_, Some(_)) => break,
                    (_, None) => {}
                }
            }
            _ => {}
        }
    }
    Holding::Other
}
