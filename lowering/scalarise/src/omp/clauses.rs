//! The clauses that become ordinary code. Each `process_` method consumes its own. The others are handed on to the
//! emitter's `ClauseProcessor`, and one that neither takes is an error.

use fortile_openmp::{ClauseKind, Doacross, Pending, Severity, Terms};
use fortile_source::Fallible;
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Expr, SymbolId};

pub struct Clauses<'a> {
    pub construct: &'a Construct,
    pending: Pending<'a, Clause>,
}

/// The variables of which a construct has its own copies.
pub struct Environment<'a> {
    pub construct: &'a Construct,
    /// `private`, `firstprivate`, `lastprivate`, `linear` and `reduction`.
    pub copied: Vec<&'a Clause>,
    /// `in_reduction`.
    pub joined: Vec<&'a Clause>,
}

impl<'a> Environment<'a> {
    pub fn clauses(&self, kind: ClauseKind) -> impl Iterator<Item = &'a Clause> {
        self.copied.iter().copied().filter(move |clause| clause.kind() == kind)
    }

    /// Each copied variable, with its clause and its position there.
    pub fn variables(&self) -> impl Iterator<Item = (&'a Clause, usize, SymbolId)> {
        self.copied.iter().flat_map(|&clause| {
            clause.items.iter().enumerate().filter_map(move |(position, item)| Some((clause, position, item.root()?)))
        })
    }
}

/// How a task loop divides its iterations.
pub enum Division<'a> {
    Unspecified,
    Tasks(&'a Expr),
    AtLeast(&'a Expr),
    Exactly(&'a Expr),
}

impl<'a> Clauses<'a> {
    pub fn of(construct: &'a Construct) -> Clauses<'a> {
        Clauses { construct, pending: Pending::new(construct.leaf, &construct.clauses) }
    }

    pub fn hand_on(&mut self) -> Vec<&'a Clause> {
        self.pending.take_rest()
    }

    pub fn finish(self) -> Fallible {
        self.pending.finish()
    }

    fn flag(&mut self, kind: ClauseKind) -> bool {
        self.pending.take_one(kind).is_some()
    }

    /// On `scope`, which has no op to record it. The copies come from the allocator.
    pub fn process_allocate(&mut self) {
        self.pending.take(ClauseKind::Allocate);
    }

    /// An `error` directive that is left acts at run time.
    pub fn process_at(&mut self) {
        self.flag(ClauseKind::At);
    }

    /// The number of loops.
    pub fn process_collapse(&mut self) -> usize {
        self.flag(ClauseKind::Collapse);
        self.construct.count(ClauseKind::Collapse).unwrap_or(1)
    }

    pub fn process_copyin(&mut self) -> Vec<&'a Clause> {
        self.pending.take(ClauseKind::Copyin)
    }

    pub fn process_copyprivate(&mut self) -> Vec<&'a Clause> {
        self.pending.take(ClauseKind::Copyprivate)
    }

    /// `shared` asks for no code, since a region reaches the variables around it.
    pub fn process_data_sharing(&mut self) -> Environment<'a> {
        use ClauseKind::{Firstprivate, InReduction, Lastprivate, Linear, Private, Reduction, Shared};
        self.pending.take(Shared);
        let copied = self.pending.take_any(&[Private, Firstprivate, Lastprivate, Linear, Reduction]);
        Environment { construct: self.construct, copied, joined: self.pending.take(InReduction) }
    }

    /// The one of `depend`, `update` and `destroy` that `depobj` has.
    pub fn process_depend_object(&mut self) -> Option<&'a Clause> {
        self.pending.take_any(&[ClauseKind::Depend, ClauseKind::Update, ClauseKind::Destroy]).pop()
    }

    pub fn process_doacross(&mut self) -> Vec<&'a Doacross<Expr>> {
        self.pending.take_with(|clause| if let Terms::Doacross(step) = &clause.terms { Some(step) } else { None })
    }

    pub fn process_full(&mut self) -> bool {
        self.flag(ClauseKind::Full)
    }

    /// `grainsize` and `num_tasks`. The tasks of the second are as even as its `strict` asks.
    pub fn process_grainsize(&mut self) -> Division<'a> {
        let mut given = self.pending.take_with(|clause| match &clause.terms {
            Terms::Grainsize(None, size) => Some(Division::AtLeast(size)),
            Terms::Grainsize(Some(_), size) => Some(Division::Exactly(size)),
            Terms::NumTasks(_, count) => Some(Division::Tasks(count)),
            _ => None,
        });
        given.pop().unwrap_or(Division::Unspecified)
    }

    /// Of an `atomic` that takes a lock, which orders memory as strongly as any clause asks.
    pub fn process_locked_atomic(&mut self) {
        use ClauseKind::{AcqRel, Acquire, Hint, Relaxed, Release, SeqCst};
        self.pending.take_any(&[AcqRel, Acquire, Hint, Relaxed, Release, SeqCst]);
    }

    pub fn process_message(&mut self) -> Option<&'a Expr> {
        self.pending.take_one(ClauseKind::Message)?.terms.value()
    }

    pub fn process_nogroup(&mut self) -> bool {
        self.flag(ClauseKind::Nogroup)
    }

    pub fn process_nowait(&mut self) -> bool {
        self.flag(ClauseKind::Nowait)
    }

    /// `inclusive` and `exclusive`. Says whether it is the second.
    pub fn process_scan(&mut self) -> bool {
        self.flag(ClauseKind::Inclusive);
        self.flag(ClauseKind::Exclusive)
    }

    pub fn process_severity(&mut self) -> Severity {
        match self.pending.take_one(ClauseKind::Severity).map(|clause| &clause.terms) {
            Some(Terms::Severity(severity)) => *severity,
            _ => Severity::Fatal,
        }
    }

    /// Of the `simd` of a task loop. They permit lanes, and a task that runs its iterations one by one meets them.
    pub fn process_simd_permissions(&mut self) {
        use ClauseKind::{Aligned, If, Nontemporal, Order, Safelen, Simdlen};
        self.pending.take_any(&[Aligned, If, Nontemporal, Order, Safelen, Simdlen]);
    }

    pub fn process_task_reduction(&mut self) -> Vec<&'a Clause> {
        self.pending.take(ClauseKind::TaskReduction)
    }

    pub fn process_uses_allocators(&mut self) -> Vec<&'a Clause> {
        self.pending.take(ClauseKind::UsesAllocators)
    }
}
