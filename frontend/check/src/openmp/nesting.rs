//! Which constructs may stand inside which.

use fortile_openmp::{ClauseKind, Doacross, Leaf, Terms};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::omp::Construct;

/// `enclosing` runs from the outermost construct in.
pub fn check(inner: &Construct, enclosing: &[&Construct]) -> Fallible {
    use Leaf::*;
    let forbid = |outer: &Construct, help: &str| {
        let error = Diagnostic::error(
            inner.span,
            format!("'{}' cannot stand inside '{}'", inner.leaf.name(), outer.leaf.name()),
        );
        Err(error.with_note(outer.span, "inside this").with_help(help))
    };
    let outwards =
        || enclosing.iter().rev().copied().filter(|outer| !matches!(outer.leaf, Unroll | Allocators | Section));
    let mut close = outwards().take_while(|outer| !matches!(outer.leaf, Parallel | Target | Teams));
    let parent = outwards().next();
    match (inner.leaf, parent) {
        _ if inner.is_combined => return Ok(()),
        (Simd | Atomic | Loop | Scan | Unroll, Some(outer)) if outer.leaf == Simd => {}
        (Ordered, Some(outer)) if outer.leaf == Simd && inner.clause(ClauseKind::Simd).is_some() => return Ok(()),
        (_, Some(outer)) if outer.leaf == Simd => {
            return forbid(outer, "'simd' may hold only 'simd', 'loop', 'atomic', 'scan' and 'ordered simd'");
        }
        (Distribute | Parallel | Loop | Atomic | Unroll, Some(outer)) if outer.leaf == Teams => {}
        (_, Some(outer)) if outer.leaf == Teams => {
            return forbid(outer, "'teams' may hold only 'distribute', 'parallel', 'loop' and 'atomic'");
        }
        (Teams, Some(outer)) if outer.leaf != Target => {
            return forbid(outer, "'teams' stands outside all constructs, or directly inside 'target'");
        }
        (Distribute, Some(outer)) => return forbid(outer, "'distribute' stands directly inside 'teams'"),
        _ => {}
    }
    let is_shared_out =
        |outer: &Construct| matches!(outer.leaf, Do | Sections | Single | Workshare | Loop | Task | Taskloop);
    let found = match inner.leaf {
        Do | Sections | Single | Workshare | Scope | Barrier => {
            close.find(|outer| is_shared_out(outer) || matches!(outer.leaf, Critical | Ordered | Master | Masked))
        }
        Master | Masked => close.find(|outer| is_shared_out(outer)),
        Critical => outwards().find(|outer| outer.leaf == Critical && outer.name == inner.name),
        Ordered if inner.clause(ClauseKind::Simd).is_none() => {
            let is_doacross = inner.clause(ClauseKind::Doacross).is_some();
            let Some(outer) = close.find(|outer| !matches!(outer.leaf, Simd | Taskgroup)) else {
                let is_orphan = !is_doacross && parent.is_none();
                return if is_orphan {
                    Ok(())
                } else {
                    fail(inner.span, "'ordered' needs an enclosing 'do' with an 'ordered' clause")
                };
            };
            return match outer.count(ClauseKind::Ordered) {
                Some(depth) if is_doacross => check_sinks(inner, depth),
                None if is_doacross => forbid(outer, "it needs a 'do' with 'ordered(n)'"),
                None if outer.clause(ClauseKind::Ordered).is_some() => Ok(()),
                _ => forbid(outer, "it needs a 'do' with a plain 'ordered' clause"),
            };
        }
        Cancel | CancellationPoint => return check_cancel(inner, parent),
        Scan if !parent.is_some_and(Construct::is_loop) => {
            return fail(inner.span, "'scan' needs an enclosing loop with an 'inscan' reduction");
        }
        _ => None,
    };
    match found {
        Some(outer) if inner.leaf == Critical => {
            forbid(outer, "a thread would wait for the lock that it holds; give them different names")
        }
        Some(outer) => forbid(outer, "not every thread of the team would reach it; put a 'parallel' between them"),
        None => Ok(()),
    }
}

fn check_sinks(ordered: &Construct, depth: usize) -> Fallible {
    for clause in &ordered.clauses {
        if matches!(&clause.terms, Terms::Doacross(Doacross::Sink(indices)) if indices.len() != depth) {
            return fail(clause.span, format!("in a loop with 'ordered({depth})', 'sink' takes {depth} indices"));
        }
    }
    Ok(())
}

fn check_cancel(inner: &Construct, parent: Option<&Construct>) -> Fallible {
    let wanted = match inner.clauses.iter().find_map(|clause| clause.kind().cancelled_construct()) {
        Some(Leaf::Taskgroup) => vec![Leaf::Task, Leaf::Taskloop],
        named => vec![named.expect("the directive needs such a clause")],
    };
    match parent {
        Some(outer)
            if wanted.contains(&outer.leaf)
                && inner.leaf == Leaf::Cancel
                && [ClauseKind::Nowait, ClauseKind::Ordered].iter().any(|&kind| outer.clause(kind).is_some()) =>
        {
            fail(inner.span, "a construct with 'nowait' or 'ordered' cannot be cancelled")
        }
        Some(outer) if wanted.contains(&outer.leaf) => Ok(()),
        _ => fail(inner.span, format!("this must stand directly inside '{}'", wanted[0].name())),
    }
}
