//! Which clauses a directive may have, and must have, whatever their arguments.

use crate::{AnyClause, ClauseKind, Leaf, directive_name};
use fortile_source::{Diagnostic, Fallible, Span, fail};

/// A directive has at most one clause of each group.
const EXCLUSIVE: &[&[ClauseKind]] = {
    use ClauseKind::*;
    &[
        &[Grainsize, NumTasks],
        &[Read, Write, Update],
        &[SeqCst, AcqRel, Release, Acquire, Relaxed],
        &[Full, Partial],
        &[Inclusive, Exclusive],
        &[Detach, Mergeable],
        &[Nogroup, Reduction],
        &[Parallel, Do, Sections, Taskgroup],
    ]
};

/// `version` is that of OpenMP, times ten.
pub fn check_version(leaves: &[Leaf], clauses: &[impl AnyClause], span: Span, version: u32) -> Fallible {
    let leaves = leaves.iter().map(|leaf| (leaf.name(), leaf.since(), span));
    let clauses = clauses.iter().map(|clause| (clause.kind().name(), clause.kind().since(), clause.span()));
    match leaves.chain(clauses).find(|&(_, since, _)| since > version) {
        Some((name, since, span)) => {
            let error = Diagnostic::error(span, format!("'{name}' needs OpenMP {}.{}", since / 10, since % 10));
            Err(error.with_help(format!("pass -fopenmp-version={since} or later")))
        }
        None => Ok(()),
    }
}

pub fn check_clause_list(leaves: &[Leaf], clauses: &[impl AnyClause], span: Span) -> Fallible {
    for (position, clause) in clauses.iter().enumerate() {
        check_is_allowed(leaves, clause)?;
        clauses[..position].iter().try_for_each(|earlier| check_can_follow(earlier, clause))?;
    }
    let has = |kind: ClauseKind| clauses.iter().any(|clause| clause.kind() == kind);
    let needed = match leaves[0] {
        Leaf::Taskwait if has(ClauseKind::Nowait) => &[ClauseKind::Depend],
        Leaf::Depobj if clauses.len() != 1 => {
            return fail(span, "'depobj' takes exactly one of 'depend', 'update' and 'destroy'");
        }
        leaf => leaf.needs_one_of(),
    };
    if needed.is_empty() || needed.iter().copied().any(has) {
        return Ok(());
    }
    let names: Vec<&str> = needed.iter().map(|kind| kind.name()).collect();
    fail(span, format!("this needs a '{}' clause", names.join("' or '")))
}

fn check_is_allowed(leaves: &[Leaf], clause: &impl AnyClause) -> Fallible {
    // The end of a parallel region is a barrier whatever the leaves inside it say.
    let takes_nowait = !leaves.contains(&Leaf::Parallel) || leaves[0] == Leaf::Target;
    let all = leaves.iter().flat_map(|leaf| leaf.clauses());
    let allowed = all.filter(|&&kind| kind != ClauseKind::Nowait || takes_nowait);
    if allowed.clone().any(|&kind| kind == clause.kind()) {
        return Ok(());
    }
    let mut names: Vec<&str> = allowed.map(|kind| kind.name()).collect();
    names.sort_unstable();
    names.dedup();
    let choices = if names.is_empty() { "no clauses".into() } else { names.join(", ") };
    let message = format!("'{}' is not allowed on '{}'", clause.kind().name(), directive_name(leaves));
    Err(Diagnostic::error(clause.span(), message).with_help(format!("it takes {choices}")))
}

fn check_can_follow(earlier: &impl AnyClause, clause: &impl AnyClause) -> Fallible {
    let (first, second) = (earlier.kind(), clause.kind());
    let message = if first == second && !first.may_repeat() {
        format!("'{}' may be given only once", second.name())
    } else if first != second && EXCLUSIVE.iter().any(|group| group.contains(&first) && group.contains(&second)) {
        format!("'{}' cannot go with '{}'", second.name(), first.name())
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(clause.span(), message).with_note(earlier.span(), "given here"))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::{check_clause_list, check_version};
    use crate::ClauseKind::{self, Depend, Destroy, Filter, Grainsize, Map, Nowait, NumTasks, Private, Update};
    use crate::{AnyClause, Leaf};
    use fortile_source::Span;

    pub struct Written(ClauseKind, u32);

    impl AnyClause for Written {
        fn kind(&self) -> ClauseKind {
            self.0
        }

        fn span(&self) -> Span {
            Span { start: self.1, end: self.1 + 1 }
        }
    }

    pub fn written(kinds: &[ClauseKind]) -> Vec<Written> {
        kinds.iter().zip(1..).map(|(&kind, place)| Written(kind, place)).collect()
    }

    fn verdict(leaves: &[Leaf], kinds: &[ClauseKind]) -> String {
        check_clause_list(leaves, &written(kinds), Span::default()).map_or_else(|error| error.message, |()| "ok".into())
    }

    #[test]
    fn a_compound_directive_takes_the_clauses_of_its_leaves() {
        assert_eq!(verdict(&[Leaf::Parallel, Leaf::Masked], &[Private, Filter]), "ok");
        assert_eq!(verdict(&[Leaf::Parallel, Leaf::Masked], &[Map]), "'map' is not allowed on 'parallel masked'");
    }

    #[test]
    fn nowait_beside_parallel_is_only_for_target() {
        assert_eq!(verdict(&[Leaf::Parallel, Leaf::Do], &[Nowait]), "'nowait' is not allowed on 'parallel do'");
        assert_eq!(verdict(&[Leaf::Target, Leaf::Parallel, Leaf::Do], &[Nowait]), "ok");
    }

    #[test]
    fn some_clauses_repeat_and_some_exclude_each_other() {
        assert_eq!(verdict(&[Leaf::Do], &[Private, Private]), "ok");
        assert_eq!(verdict(&[Leaf::Do], &[Nowait, Nowait]), "'nowait' may be given only once");
        assert_eq!(verdict(&[Leaf::Taskloop], &[Grainsize, NumTasks]), "'num_tasks' cannot go with 'grainsize'");
    }

    #[test]
    fn some_directives_need_a_clause() {
        assert_eq!(verdict(&[Leaf::TargetUpdate], &[Nowait]), "this needs a 'to' or 'from' clause");
        assert_eq!(verdict(&[Leaf::Taskwait], &[Nowait]), "this needs a 'depend' clause");
        assert_eq!(verdict(&[Leaf::Taskwait], &[Nowait, Depend]), "ok");
        assert!(verdict(&[Leaf::Depobj], &[Update, Destroy]).contains("exactly one"));
    }

    #[test]
    fn a_directive_takes_the_clauses_that_it_needs() {
        for leaf in Leaf::ALL {
            assert!(leaf.needs_one_of().iter().all(|kind| leaf.clauses().contains(kind)), "{leaf:?}");
        }
    }

    #[test]
    fn every_clause_is_for_some_directive() {
        for kind in ClauseKind::ALL {
            assert!(Leaf::ALL.iter().any(|leaf| leaf.clauses().contains(kind)), "{kind:?}");
        }
    }

    #[test]
    fn an_older_version_refuses_what_is_newer() {
        let check = |leaf, kind, version| check_version(&[leaf], &written(&[kind]), Span::default(), version);
        assert_eq!(check(Leaf::Masked, Filter, 51), Ok(()));
        assert_eq!(check(Leaf::Masked, Filter, 50).unwrap_err().message, "'masked' needs OpenMP 5.1");
        assert_eq!(check(Leaf::Task, ClauseKind::Detach, 45).unwrap_err().message, "'detach' needs OpenMP 5.0");
    }
}
