//! What the constructs around a loop have settled: which variables its threads share, and which they agree on.

use crate::Summaries;
use crate::iterations::{Access, Reader, collect};
use fortile_tree::effects::Footprint;
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Attrs, Expr, Linkage, Stmt, StmtKind, SymbolId};
use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

#[derive(Clone)]
pub struct Team<'a, 's> {
    pub summaries: &'s Summaries<'a>,
    /// Of its whole region. Absent outside any, where a worksharing loop may be called by a team that is not in sight.
    region: Option<Rc<Footprint<'a>>>,
    private: HashSet<SymbolId>,
    /// The private variables that have the same value on all threads.
    uniform: HashSet<SymbolId>,
    /// Whether the program may have made sure that it has one thread.
    pub may_be_alone: bool,
    /// What the leaves that share the next construct's loop have made private.
    of_outer_leaves: HashSet<SymbolId>,
    /// How many loops those leaves collapse.
    pub collapsed: usize,
    /// The scalars that a `target` construct copies without a clause. Its loops share those that are not scratch.
    pub unlisted: HashSet<SymbolId>,
}

pub fn may_be_alone(construct: &Construct) -> bool {
    let is_one = |kind| construct.count(kind) == Some(1);
    construct.clause(ClauseKind::If).is_some() || is_one(ClauseKind::NumThreads) || is_one(ClauseKind::NumTeams)
}

/// Each thread has its own lanes and its own tasks, which share even what is private to it.
pub fn belongs_to_one_thread(construct: &Construct) -> bool {
    matches!(construct.leaf, Leaf::Simd | Leaf::Taskloop)
}

impl<'a, 's> Team<'a, 's> {
    pub fn outside(summaries: &'s Summaries<'a>) -> Self {
        let (private, uniform, of_outer_leaves, unlisted) = Default::default();
        Team { summaries, region: None, private, uniform, may_be_alone: false, of_outer_leaves, collapsed: 0, unlisted }
    }

    /// What holds in the blocks of a statement.
    pub fn inside(&self, statement: &'a Stmt) -> Cow<'_, Self> {
        let mut team = Cow::Borrowed(self);
        match &statement.kind {
            StmtKind::Omp(construct) => team = Cow::Owned(self.inside_construct(construct)),
            StmtKind::Block(locals, _) => team.to_mut().private.extend(locals),
            StmtKind::Do(control, _) if self.region.is_some() => {
                team.to_mut().uniform.insert(control.variable);
            }
            _ => {}
        }
        team
    }

    fn inside_construct(&self, construct: &'a Construct) -> Self {
        let mut team = if matches!(construct.leaf, Leaf::Parallel | Leaf::Teams) {
            let region = Some(Rc::new(self.summaries.effects().footprint(&construct.body)));
            Team {
                region,
                may_be_alone: may_be_alone(construct),
                unlisted: self.unlisted.clone(),
                ..Team::outside(self.summaries)
            }
        } else {
            self.clone()
        };
        team.private.extend(construct.privatised());
        if construct.leaf == Leaf::Target {
            let copying = construct.clauses.iter().filter(|clause| clause.is_implicit && clause.privatises());
            team.unlisted = copying.flat_map(|clause| &clause.items).filter_map(Expr::root).collect();
        }
        if construct.wrapped().is_some() {
            team.of_outer_leaves = self.of_outer_leaves.iter().copied().chain(construct.privatised()).collect();
            team.collapsed = self.collapsed.max(construct.loops().len());
        } else {
            (team.of_outer_leaves, team.collapsed) = (HashSet::new(), 0);
        }
        if let Some(region) = &team.region {
            let copying = construct.clauses.iter().filter(|clause| clause.kind() == ClauseKind::Firstprivate);
            let copied = copying.flat_map(|clause| &clause.items).filter_map(Expr::root);
            team.uniform.extend(copied.filter(|&variable| !region.varies(variable)));
        }
        team
    }

    /// Whether the iterations of the loop do not share the variable, or may not.
    fn is_own(&self, variable: SymbolId, construct: &Construct) -> bool {
        let program = self.summaries.program;
        let symbol = &program.symbols[variable];
        let is_static = symbol.area.is_some_and(|area| program.areas[area].linkage != Linkage::Automatic);
        if symbol.has(Attrs::THREADPRIVATE | Attrs::ASSOCIATE) || symbol.located_by.is_some() {
            true
        } else if belongs_to_one_thread(construct) {
            self.of_outer_leaves.contains(&variable)
        } else {
            self.private.contains(&variable) || (self.region.is_none() && !is_static)
        }
    }

    /// The shared accesses of each loop, and the parameters that they have in common.
    pub fn accesses<const N: usize>(&self, loops: [&'a Construct; N]) -> ([Vec<Access<'a>>; N], Vec<&'a Expr>) {
        let footprints = loops.map(|construct| self.summaries.effects().footprint(&construct.body));
        let controls: Vec<_> = loops.iter().flat_map(|construct| construct.loops()).map(|found| found.0).collect();
        let is_fixed = |variable: SymbolId| {
            // OpenMP demands that all threads agree on the bounds.
            let is_in_bounds =
                || controls.iter().flat_map(|found| found.bounds()).any(|bound| bound.mentions(variable));
            !footprints.iter().any(|footprint| footprint.varies(variable))
                && (!self.is_own(variable, loops[0]) || self.uniform.contains(&variable) || is_in_bounds())
        };
        let mut reader = Reader::new(&is_fixed);
        let accesses = loops.map(|construct| {
            let named = footprints.iter().flat_map(|footprint| footprint.named.keys().copied());
            let own = named.filter(|&variable| self.is_own(variable, loops[0])).chain(construct.privatised());
            collect(self.summaries, &mut reader, &construct.body, own.collect())
        });
        (accesses, reader.parameters)
    }
}
