//! Deals the clauses of a directive out to its leaves.

use super::*;
use crate::analyser::Analyser;
use fortile_source::{Diagnostic, Fallible, fail};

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
    ]
};

impl Analyser<'_> {
    /// Checks that the directive exists in the chosen version, and takes the clauses that it is given.
    pub(super) fn check_clause_list(&self, directive: &Directive) -> Fallible {
        let version = self.options.openmp.filter(|_| !self.importing).unwrap_or(u32::MAX);
        let too_new = |span: Span, name: &str, since: u32| {
            let error = Diagnostic::error(span, format!("'{name}' needs OpenMP {}.{}", since / 10, since % 10));
            if since > version {
                Err(error.with_help(format!("pass -fopenmp-version={since} or later")))
            } else {
                Ok(())
            }
        };
        directive.leaves.iter().try_for_each(|leaf| too_new(directive.span, leaf.name(), leaf.since()))?;
        let takes_nowait = !directive.leaves.contains(&Leaf::Parallel) || directive.leaves[0] == Leaf::Target;
        let mut allowed: Vec<&str> = directive
            .leaves
            .iter()
            .flat_map(|leaf| leaf.clauses())
            .filter(|&&kind| kind != ClauseKind::Nowait || takes_nowait)
            .map(|kind| kind.name())
            .collect();
        allowed.sort_unstable();
        allowed.dedup();
        for (position, clause) in directive.clauses.iter().enumerate() {
            let name = clause.kind.name();
            if !allowed.contains(&name) {
                let help = if allowed.is_empty() {
                    "it takes no clauses".into()
                } else {
                    format!("it takes {}", allowed.join(", "))
                };
                return Err(Diagnostic::error(
                    clause.span,
                    format!("'{name}' is not allowed on '{}'", directive.name()),
                )
                .with_help(help));
            }
            too_new(clause.span, name, clause.kind.since())?;
            for earlier in &directive.clauses[..position] {
                let message = match earlier.kind == clause.kind {
                    true if !clause.kind.may_repeat() => format!("'{name}' may be given only once"),
                    false
                        if EXCLUSIVE
                            .iter()
                            .any(|group| group.contains(&clause.kind) && group.contains(&earlier.kind)) =>
                    {
                        format!("'{name}' cannot go with '{}'", earlier.kind.name())
                    }
                    _ => continue,
                };
                return Err(Diagnostic::error(clause.span, message).with_note(earlier.span, "given here"));
            }
        }
        Ok(())
    }

    /// The leaves from the outermost in. `distribute parallel do` is ordered as MLIR nests it: `parallel` first.
    pub(super) fn split(&mut self, directive: &Directive) -> Fallible<Vec<Construct>> {
        self.check_clause_list(directive)?;
        let mut order = directive.leaves.clone();
        if let Some(at) = order.windows(2).position(|pair| pair == [Leaf::Distribute, Leaf::Parallel]) {
            order.swap(at, at + 1);
        }
        let mut leaves: Vec<Construct> = order.iter().map(|&leaf| Construct::new(leaf, directive.span)).collect();
        let mut clauses = self.checked_clauses(directive)?;
        // A task has its own copy of its event.
        let is_listed =
            |id: SymbolId| clauses.iter().any(|clause| clause.kind == ClauseKind::Firstprivate && clause.names(id));
        let event = clauses.iter().find(|clause| {
            clause.kind == ClauseKind::Detach && !clause.items.iter().filter_map(Expr::root).all(is_listed)
        });
        clauses.extend(event.cloned().map(|clause| Clause { kind: ClauseKind::Firstprivate, ..clause }));
        self.check_items(&clauses)?;
        // The leaves that share a loop share one data environment, which the first of them holds.
        let owner = leaves.iter().position(Construct::is_loop).unwrap_or(leaves.len() - 1);
        for clause in &clauses {
            let takers: Vec<usize> = (0..order.len())
                .filter(|&at| order[at].clauses().contains(&clause.kind) || clause.kind == ClauseKind::Doacross)
                .collect();
            let (first, innermost) = (takers[0], takers[takers.len() - 1].min(owner));
            use ClauseKind::*;
            let chosen = match clause.kind {
                If => {
                    takers.into_iter().filter(|&at| clause.words.is_empty() || clause.says(order[at].name())).collect()
                }
                Nowait => vec![first],
                Collapse | Private | Lastprivate | Linear | Allocate => vec![innermost],
                Firstprivate | Reduction => takers
                    .into_iter()
                    .filter(|&at| at == innermost || matches!(order[at], Leaf::Teams | Leaf::Target))
                    .chain([innermost])
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .collect(),
                _ => takers,
            };
            for at in chosen {
                let mut own = clause.clone();
                if clause.kind == If && leaves[at].clause(If).is_some() {
                    return fail(clause.span, format!("'if' may be given only once for '{}'", order[at].name()));
                }
                if clause.kind == Firstprivate && at != innermost {
                    own.items.retain(|item| {
                        !clauses.iter().any(|other| {
                            matches!(other.kind, Lastprivate | Map) && item.root().is_some_and(|id| other.names(id))
                        })
                    });
                }
                leaves[at].clauses.push(own);
            }
            // What the inner leaf copies in or out must be the user's variable in the leaves around it.
            if matches!(clause.kind, Firstprivate | Lastprivate | Linear | Reduction) {
                leaves[..innermost].iter_mut().for_each(|outer| self.pass_through(outer, clause));
            }
        }
        Ok(leaves)
    }

    fn pass_through(&self, outer: &mut Construct, clause: &Clause) {
        let is_settled = |id: SymbolId| {
            outer.clauses.iter().any(|other| {
                other.names(id) && (other.privatises() || matches!(other.kind, ClauseKind::Shared | ClauseKind::Map))
            })
        };
        let items = clause
            .items
            .iter()
            .filter_map(Expr::root)
            .filter(|&id| !is_settled(id))
            .map(|id| self.symbol_expr(id, clause.span))
            .collect();
        outer.clauses.extend(match outer.leaf {
            Leaf::Parallel | Leaf::Teams => Some(Clause { items, ..Clause::new(ClauseKind::Shared, clause.span) }),
            Leaf::Target => Some(Clause {
                items,
                words: vec!["tofrom".into(), "implicit".into()],
                mappers: self.default_mappers(),
                ..Clause::new(ClauseKind::Map, clause.span)
            }),
            _ => None,
        });
    }

    fn check_items(&self, clauses: &[Clause]) -> Fallible {
        use ClauseKind::*;
        let mut seen: Vec<(SymbolId, ClauseKind, Span)> = Vec::new();
        for clause in clauses {
            for (item, id) in clause.items.iter().filter_map(|item| Some((item, item.root()?))) {
                let symbol = self.symbol(id);
                let sets_sharing = clause.privatises() || clause.kind == Shared;
                let problem = match clause.kind {
                    _ if sets_sharing && symbol.has(Attrs::THREADPRIVATE) => "is threadprivate",
                    _ if clause.privatises() && item.as_symbol().is_some() && symbol.shape.is_assumed_size() => {
                        "has an assumed size"
                    }
                    Private | Lastprivate | Linear
                        if symbol.attrs & (Attrs::IN | Attrs::OUT | Attrs::VALUE) == Attrs::IN
                            && clause.kind != Private =>
                    {
                        "is intent(in)"
                    }
                    Copyin if !symbol.has(Attrs::THREADPRIVATE) => "is not threadprivate",
                    Lastprivate
                        if clause.says("conditional")
                            && (item.rank > 0 || !item.ty.is_plain() || symbol.has(Attrs::INDIRECT)) =>
                    {
                        "is not a plain scalar"
                    }
                    Detach if item.ty != Type::INDEX || item.rank > 0 || item.as_symbol().is_none() => {
                        "is not of kind omp_event_handle_kind"
                    }
                    Allocate
                        if !clauses
                            .iter()
                            .any(|other| (other.privatises() || other.kind == TaskReduction) && other.names(id))
                            && clauses.iter().any(|other| other.kind != Allocate) =>
                    {
                        "is not made private here"
                    }
                    _ => "",
                };
                if !problem.is_empty() {
                    return fail(
                        item.span,
                        format!("'{}' {problem}, so it cannot be in '{}'", symbol.name, clause.kind.name()),
                    );
                }
                let may_meet = |other: ClauseKind| {
                    matches!((other, clause.kind), (Firstprivate, Lastprivate) | (Lastprivate, Firstprivate))
                };
                if let Some(earlier) =
                    seen.iter().find(|earlier| sets_sharing && earlier.0 == id && !may_meet(earlier.1))
                {
                    let error = Diagnostic::error(
                        item.span,
                        format!("'{}' is in more than one data-sharing clause", symbol.name),
                    );
                    return Err(error.with_note(earlier.2, format!("it is already {}", earlier.1.name())));
                }
                seen.extend(sets_sharing.then_some((id, clause.kind, item.span)));
            }
        }
        Ok(())
    }
}
