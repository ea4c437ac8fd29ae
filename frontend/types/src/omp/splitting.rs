//! Deals the clauses of a directive out to its leaves.

use fortile_openmp::{ClauseKind, Compound, Leaf, MapType, Mapping, Terms};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Expr, Program, SymbolId};

pub(super) struct Splitter<'a> {
    program: &'a Program,
    /// Those of an implicit `map`.
    default_mappers: Vec<usize>,
    compound: Compound,
    /// One for each leaf, from the outermost in.
    constructs: Vec<Construct>,
}

impl<'a> Splitter<'a> {
    pub fn new(program: &'a Program, default_mappers: Vec<usize>, leaves: &[Leaf], span: Span) -> Self {
        let compound = Compound::new(leaves);
        let construct = |(position, &leaf)| Construct { is_combined: position > 0, ..Construct::new(leaf, span) };
        let constructs = compound.leaves().iter().enumerate().map(construct).collect();
        Splitter { program, default_mappers, compound, constructs }
    }

    /// The constructs, which have no bodies yet.
    pub fn split(mut self, mut clauses: Vec<Clause>) -> Fallible<Vec<Construct>> {
        clauses.extend(copy_of_event(&clauses));
        self.check_one_attribute_each(&clauses)?;
        self.check_allocated_are_private(&clauses)?;
        clauses.iter().try_for_each(|clause| self.deal(clause, &clauses))?;
        Ok(self.constructs)
    }

    fn deal(&mut self, clause: &Clause, all: &[Clause]) -> Fallible {
        use ClauseKind::*;
        let (kind, owner) = (clause.kind(), self.compound.owner(clause.kind()));
        for position in self.compound.receivers(&clause.terms) {
            let (construct, mut own) = (&mut self.constructs[position], clause.clone());
            if kind == If && construct.clause(If).is_some() {
                return fail(clause.span, format!("'if' may be given only once for '{}'", construct.leaf.name()));
            }
            if kind == Firstprivate && position != owner {
                own.items.retain(|item| !item.root().is_some_and(|id| is_listed(all, &[Lastprivate, Map], id)));
            }
            construct.clauses.push(own);
        }
        if matches!(kind, Firstprivate | Lastprivate | Linear | Reduction) {
            (0..owner).for_each(|outer| self.pass_through(outer, clause));
        }
        Ok(())
    }

    /// What an inner leaf copies in or out must be the user's variable in the leaves around it.
    fn pass_through(&mut self, position: usize, clause: &Clause) {
        let outer = &mut self.constructs[position];
        let is_settled = |id: SymbolId| {
            let settles = |other: &Clause| sets_sharing(other) || other.kind() == ClauseKind::Map;
            outer.clauses.iter().any(|other| other.names(id) && settles(other))
        };
        let unsettled = clause.items.iter().filter_map(Expr::root).filter(|&id| !is_settled(id));
        let items = unsettled.map(|id| self.program.whole_variable(id, clause.span)).collect();
        match outer.leaf {
            Leaf::Parallel | Leaf::Teams => outer.clauses.push(Clause::implicit(Terms::Shared, items, clause.span)),
            Leaf::Target => {
                let map = Clause::implicit(Terms::Map(Mapping::of(MapType::Tofrom)), items, clause.span);
                outer.clauses.push(Clause { mappers: self.default_mappers.clone(), ..map });
            }
            _ => {}
        }
    }

    fn check_one_attribute_each(&self, clauses: &[Clause]) -> Fallible {
        use ClauseKind::{Firstprivate, Lastprivate};
        let may_meet = |pair| matches!(pair, (Firstprivate, Lastprivate) | (Lastprivate, Firstprivate));
        let mut seen: Vec<(SymbolId, ClauseKind, Span)> = Vec::new();
        for clause in clauses.iter().filter(|clause| sets_sharing(clause)) {
            for (item, id) in clause.items.iter().filter_map(|item| Some((item, item.root()?))) {
                let clash = seen.iter().find(|&&(other, kind, _)| other == id && !may_meet((kind, clause.kind())));
                if let Some((_, kind, span)) = clash {
                    let message =
                        format!("'{}' is in more than one data-sharing clause", self.program.symbols[id].name);
                    let error = Diagnostic::error(item.span, message);
                    return Err(error.with_note(*span, format!("it is already {}", kind.name())));
                }
                seen.push((id, clause.kind(), item.span));
            }
        }
        Ok(())
    }

    fn check_allocated_are_private(&self, clauses: &[Clause]) -> Fallible {
        let (allocating, others): (Vec<&Clause>, Vec<&Clause>) =
            clauses.iter().partition(|clause| clause.kind() == ClauseKind::Allocate);
        let makes_copies = |clause: &Clause| clause.privatises() || clause.kind() == ClauseKind::TaskReduction;
        for item in allocating.iter().flat_map(|clause| &clause.items).filter(|_| !others.is_empty()) {
            if let Some(id) =
                item.root().filter(|&id| !others.iter().any(|other| makes_copies(other) && other.names(id)))
            {
                let name = &self.program.symbols[id].name;
                let error = Diagnostic::error(
                    item.span,
                    format!("'{name}' is not made private here, so it cannot be in 'allocate'"),
                );
                return Err(error.with_help("it takes the variables of this directive's private and reduction clauses"));
            }
        }
        Ok(())
    }
}

fn sets_sharing(clause: &Clause) -> bool {
    clause.privatises() || clause.kind() == ClauseKind::Shared
}

fn is_listed(clauses: &[Clause], kinds: &[ClauseKind], id: SymbolId) -> bool {
    clauses.iter().any(|clause| kinds.contains(&clause.kind()) && clause.names(id))
}

/// A task has its own copy of its event.
fn copy_of_event(clauses: &[Clause]) -> Option<Clause> {
    let detach = clauses.iter().find(|clause| clause.kind() == ClauseKind::Detach)?;
    let is_copied = is_listed(clauses, &[ClauseKind::Firstprivate], detach.items.first()?.root()?);
    if is_copied { None } else { Some(Clause::implicit(Terms::Firstprivate, detach.items.clone(), detach.span)) }
}
