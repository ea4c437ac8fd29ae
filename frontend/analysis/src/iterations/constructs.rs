//! What directives mean for the accesses inside and around them.

use super::accesses::{Circumstances, Guard, Unit};
use super::collector::{Collector, Dependence, Event, View};
use super::conditions::{Condition, Form, Unknown};
use fortile_openmp::{Binding, DependenceType, ReductionModifier, Terms};
use fortile_tree::effects::{Actions, Object, Use};
use fortile_tree::omp::{Clause, ClauseKind, Construct, Leaf};
use fortile_tree::{Attrs, Stmt};

fn is_worksharing(construct: &Construct) -> bool {
    matches!(construct.leaf, Leaf::Do | Leaf::Single | Leaf::Sections | Leaf::Workshare)
        || (construct.leaf == Leaf::Loop && construct.binding() != Some(Binding::Thread))
}

fn ends_with_barrier(construct: &Construct) -> bool {
    (is_worksharing(construct) || matches!(construct.leaf, Leaf::Barrier | Leaf::Scope))
        && construct.clause(ClauseKind::Nowait).is_none()
}

fn is_on_device(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::Target | Leaf::TargetEnterData | Leaf::TargetExitData | Leaf::TargetUpdate)
}

fn orders_tasks(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::Task | Leaf::Taskloop | Leaf::Taskgroup | Leaf::Taskwait) || is_on_device(leaf)
}

impl<'a> Collector<'a, '_, '_, '_> {
    /// Whether a loop around the construct is no longer one stretch of work.
    pub fn carries_over(&self, construct: &Construct) -> bool {
        match self.outlook.view {
            View::Iterations => false,
            View::Members(leaf) => leaf == Leaf::Parallel && self.nesting == 0 && ends_with_barrier(construct),
            View::Tasks => orders_tasks(construct.leaf) || ends_with_barrier(construct),
        }
    }

    pub fn construct(&mut self, construct: &'a Construct, statement: &'a Stmt, mut at: Circumstances<'a>) {
        let (leaf, view) = (construct.leaf, self.outlook.view);
        let binds_here = matches!(view, View::Members(_)) && self.nesting == 0;
        let is_nested = matches!(leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Taskloop | Leaf::Target);
        match leaf {
            Leaf::Critical => at.guards.push(Guard::Critical(construct.name.clone())),
            Leaf::Atomic => at.guards.push(Guard::Atomic),
            Leaf::Ordered => {
                // From here on, an iteration comes after what the earlier ones did up to here.
                self.doubts_the_rest |= view != View::Members(Leaf::Teams);
                at.guards.push(Guard::Ordered);
            }
            Leaf::Masked | Leaf::Master if binds_here => {
                let filter = construct.terms(ClauseKind::Filter).and_then(Terms::value);
                match filter.map_or(Some(Form::constant(0)), |filter| self.reader.integer(filter, &at.indices)) {
                    Some(thread) => at.constraints.push(Condition::equal(&Form::unknown(Unknown::Index(0)), &thread)),
                    None => at.is_doubtful = true,
                }
            }
            // In a compound directive, `distribute` stands inside `parallel`.
            _ if (binds_here && (is_worksharing(construct) || leaf == Leaf::Section))
                || (leaf == Leaf::Distribute && view == View::Members(Leaf::Teams)) =>
            {
                self.serial += 1;
                at.unit = Some(Unit { number: self.serial, construct, depth: at.indices.len() });
            }
            Leaf::Parallel | Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute | Leaf::Taskloop => {}
            Leaf::Cancel | Leaf::CancellationPoint | Leaf::Scan | Leaf::Tile | Leaf::Dispatch => {
                self.doubts_the_rest = true
            }
            // A task's dependences order it only among its siblings, which iterations may be.
            _ if view == View::Iterations => self.doubts_the_rest = true,
            _ => {}
        }
        // A device has its own copies. The tasks of an inner team are looked at apart.
        let is_hidden = view != View::Iterations && leaf == Leaf::Target
            || view == View::Tasks && matches!(leaf, Leaf::Parallel | Leaf::Teams);
        self.own_effects(statement, &at);
        self.add_items(construct, statement, &at, Actions::READ, |clause| clause.kind() == ClauseKind::Firstprivate);
        let is_ordering = view == View::Tasks && orders_tasks(leaf);
        if is_ordering {
            let dependences = construct.clauses.iter().flat_map(|clause| self.dependences(clause, &at)).collect();
            self.events.push(Event::Starts(construct, dependences));
        }
        let query = self.reader.member_query;
        self.reader.member_query =
            query.filter(|_| !is_nested || (leaf == Leaf::Parallel && view == View::Members(Leaf::Teams)));
        self.nesting += usize::from(is_nested);
        self.with_copies(construct.privatised().collect(), construct.span, |this| {
            this.block(if is_hidden { &[] } else { &construct.body }, &at);
            if view == View::Tasks && ends_with_barrier(construct) {
                this.events.push(Event::Barrier);
            }
        });
        self.events.extend(is_ordering.then_some(Event::Ends(construct)));
        (self.nesting, self.reader.member_query) = (self.nesting - usize::from(is_nested), query);
        // The threads of one team combine their copies safely.
        at.guards.extend((binds_here && !is_nested && leaf != Leaf::Simd).then_some(Guard::Atomic));
        let is_result = |clause: &Clause| {
            clause.is_reduction_with(ReductionModifier::Default) || matches!(clause.terms, Terms::Lastprivate(None))
        };
        if !is_hidden && leaf != Leaf::Taskloop && !(leaf == Leaf::Simd && construct.is_combined) {
            self.add_items(construct, statement, &at, Actions::WRITE, is_result);
        }
        if binds_here && self.carries_over(construct) {
            self.events.extend((!self.locks.is_empty()).then_some(Event::Signal));
            self.events.push(Event::Barrier);
            self.events.extend((!self.locks.is_empty()).then_some(Event::Signal));
            self.doubts_the_rest = false;
        }
    }

    /// What the construct is sure to do to the originals of its copies.
    fn add_items(
        &mut self,
        construct: &'a Construct,
        statement: &'a Stmt,
        at: &Circumstances<'a>,
        actions: Actions,
        test: impl Fn(&Clause) -> bool,
    ) {
        let symbols = &self.outlook.summaries.program.symbols;
        // A copy that is never used need not be made.
        let clauses = construct.clauses.iter().filter(|clause| test(clause) && !clause.is_implicit);
        for item in clauses.flat_map(|clause| &clause.items) {
            let is_certain = !item.path().any(|part| symbols[part].has(Attrs::POINTER));
            self.add_use(
                Use { object: Object::Designator(item), actions, is_certain, starts_sequence: false },
                statement,
                at,
            );
        }
    }

    fn dependences(&mut self, clause: &'a Clause, at: &Circumstances<'a>) -> Vec<Dependence> {
        let Terms::Depend(dependence) = clause.terms else { return Vec::new() };
        if dependence.on_all_memory || dependence.kind == DependenceType::Depobj || clause.has_iterator() {
            return vec![Dependence { kind: DependenceType::Inout, path: None }];
        }
        let symbols = &self.outlook.summaries.program.symbols;
        let has_other_names =
            |id: fortile_tree::SymbolId| symbols[id].has(Attrs::POINTER | Attrs::ASSOCIATE | Attrs::EQUIVALENCED);
        let own = |item: &'a fortile_tree::Expr| Dependence {
            kind: dependence.kind,
            path: (item.root().is_some() && !item.path().any(has_other_names)).then(|| self.path(item, &at.indices)),
        };
        clause.items.iter().map(own).collect()
    }
}
