//! A loop construct has the loops that its clauses speak of.

use fortile_openmp::ClauseKind::{Collapse, Ordered, Safelen, Simdlen};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::omp::Construct;

pub fn check(construct: &Construct) -> Fallible {
    let found = construct.loops().len();
    for clause in construct.clauses.iter().filter(|clause| matches!(clause.kind(), Collapse | Ordered)) {
        if let Some(wanted) = construct.count(clause.kind()).filter(|&wanted| wanted > found) {
            let name = clause.kind().name();
            let message = format!("'{name}({wanted})' needs {wanted} nested loops, but there are only {found}");
            return Err(Diagnostic::error(clause.span, message).with_help(format!("at most {found} is allowed here")));
        }
    }
    if let Some(depth) = construct.count(Ordered) {
        if construct.rectangular_depth() < depth {
            let message = format!("with 'ordered({depth})' no loop's bounds may depend on another's index");
            return fail(construct.span, message);
        }
        if construct.count(Collapse).is_some_and(|collapsed| collapsed > depth) {
            return fail(construct.span, "'ordered(n)' must cover at least the collapsed loops");
        }
    }
    match construct.count(Simdlen).zip(construct.count(Safelen)) {
        Some((length, safe)) if length > safe => fail(construct.span, "'simdlen' cannot exceed 'safelen'"),
        _ => Ok(()),
    }
}
