//! A loop construct has the loops that its clauses speak of, and a schedule that suits them.

use fortile_openmp::ClauseKind::{Collapse, Firstprivate, Ordered, Reduction, Safelen, Simdlen};
use fortile_openmp::{Monotonicity, Terms};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Attrs, Program};

pub fn check(program: &Program, construct: &Construct) -> Fallible {
    check_counts(construct)?;
    check_indices(program, construct)?;
    construct.clauses.iter().try_for_each(|clause| check_schedule(construct, clause))
}

fn check_indices(program: &Program, construct: &Construct) -> Fallible {
    for (control, _) in construct.loops() {
        let index = &program.symbols[control.variable];
        if index.has(Attrs::THREADPRIVATE) {
            return fail(
                control.span,
                format!("'{}' is threadprivate, but the index of this loop must not be", index.name),
            );
        }
        let misplaces = |clause: &&Clause| {
            matches!(clause.kind(), Reduction | Firstprivate) && !clause.is_implicit && clause.names(control.variable)
        };
        if let Some(clause) = construct.clauses.iter().find(misplaces) {
            let message =
                format!("'{}' is the loop's index, so it cannot be in '{}'", index.name, clause.kind().name());
            return Err(Diagnostic::error(clause.span, message).with_help("it may be private, lastprivate or linear"));
        }
    }
    Ok(())
}

fn check_schedule(construct: &Construct, clause: &Clause) -> Fallible {
    let Terms::Schedule(schedule) = &clause.terms else { return Ok(()) };

    if schedule.order == Some(Monotonicity::Nonmonotonic) && construct.clause(Ordered).is_some() {
        return fail(clause.span, "a loop with 'ordered' needs a monotonic schedule");
    }
    Ok(())
}

fn check_counts(construct: &Construct) -> Fallible {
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
