//! Which constructs may stand inside which.

use super::*;
use fortile_source::{Diagnostic, Fallible, fail};

/// `enclosing` runs from the outermost construct in.
pub(super) fn check(inner: &Construct, enclosing: &[Construct]) -> Fallible {
    use Leaf::*;
    let forbid = |outer: &Construct, help: &str| {
        let error = Diagnostic::error(
            inner.span,
            format!("'{}' cannot stand inside '{}'", inner.leaf.name(), outer.leaf.name()),
        );
        Err(error.with_note(outer.span, "inside this").with_help(help))
    };
    let is_transparent = |outer: &&Construct| matches!(outer.leaf, Assume | Tile | Unroll | Dispatch);
    let mut close = enclosing
        .iter()
        .rev()
        .filter(|outer| !is_transparent(outer))
        .take_while(|outer| !matches!(outer.leaf, Parallel | Target | Teams));
    let parent = enclosing.iter().rfind(|outer| !is_transparent(outer));
    let shares_parents_loop = parent.is_some_and(|parent| parent.span == inner.span);
    match (inner.leaf, parent) {
        _ if shares_parents_loop => return Ok(()),
        (Simd | Atomic | Loop | Scan | Tile | Unroll | Assume, Some(outer)) if outer.leaf == Simd => {}
        (Ordered, Some(outer)) if outer.leaf == Simd && inner.clause(ClauseKind::Simd).is_some() => return Ok(()),
        (_, Some(outer)) if outer.leaf == Simd => {
            return forbid(outer, "'simd' may hold only 'simd', 'loop', 'atomic', 'scan' and 'ordered simd'");
        }
        (Distribute | Parallel | Loop | Atomic | Tile | Unroll, Some(outer)) if outer.leaf == Teams => {}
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
        Critical => enclosing.iter().find(|outer| outer.leaf == Critical && outer.name == inner.name),
        Ordered if inner.clause(ClauseKind::Simd).is_none() => {
            let doacross = inner.clause(ClauseKind::Doacross).is_some();
            return match close.find(|outer| !matches!(outer.leaf, Simd | Taskgroup)) {
                Some(outer)
                    if outer
                        .clause(ClauseKind::Ordered)
                        .is_some_and(|ordered| ordered.values.is_empty() != doacross) =>
                {
                    Ok(())
                }
                Some(outer) => forbid(
                    outer,
                    if doacross {
                        "it needs a 'do' with 'ordered(n)'"
                    } else {
                        "it needs a 'do' with a plain 'ordered' clause"
                    },
                ),
                None if doacross || parent.is_some() => {
                    fail(inner.span, "'ordered' needs an enclosing 'do' with an 'ordered' clause")
                }
                None => Ok(()),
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

fn check_cancel(inner: &Construct, parent: Option<&Construct>) -> Fallible {
    let kinds: Vec<ClauseKind> =
        inner.clauses.iter().map(|clause| clause.kind).filter(|&kind| kind != ClauseKind::If).collect();
    let wanted: &[Leaf] = match kinds[..] {
        [ClauseKind::Parallel] => &[Leaf::Parallel],
        [ClauseKind::Do] => &[Leaf::Do],
        [ClauseKind::Sections] => &[Leaf::Sections, Leaf::Section],
        [ClauseKind::Taskgroup] => &[Leaf::Task, Leaf::Taskloop],
        _ => return fail(inner.span, "name one of 'parallel', 'do', 'sections' and 'taskgroup'"),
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
