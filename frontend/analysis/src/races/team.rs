//! What the constructs around a loop have settled: which variables its threads share, and which they agree on.

use crate::iterations::{Access, Deeds, Event, Form, Outlook, Reader, View, collect, events, is_automatic, is_elusive};
use crate::{Summaries, statements};
use fortile_openmp::Terms;
use fortile_tree::effects::{Actions, Footprint, Usage};
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Attrs, Expr, ExprKind, Procedure, Stmt, StmtKind, SymbolId};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Clone)]
pub struct Team<'a, 's> {
    pub summaries: &'s Summaries<'a>,
    deeds: &'s Deeds<'a, 's>,
    constants: Rc<HashMap<SymbolId, Form>>,
    pub finds_unproven: bool,
    /// Of its whole region. Absent outside any, where a worksharing loop may be called by a team that is not in sight.
    region: Option<Rc<Footprint<'a>>>,
    private: HashSet<SymbolId>,
    /// The private variables that have the same value on all threads.
    uniform: HashSet<SymbolId>,
    /// Whether the program may have made sure that it has one thread.
    pub may_be_alone: bool,
    /// The condition of its `if` clause, unless that makes it count as alone.
    premise: Option<&'a Expr>,
    /// The associate names around the statement. The first so many stand around the team, and mean one thing to it.
    names: Vec<SymbolId>,
    outer_names: usize,
    /// What the leaves that share the next construct's loop have made private.
    of_outer_leaves: HashSet<SymbolId>,
    /// How many loops those leaves collapse.
    pub collapsed: usize,
    /// The scalars that a `target` construct copies without a clause. Its loops share those that are not scratch.
    pub unlisted: HashSet<SymbolId>,
}

/// The condition of a team's `if` clause, if it only compares numbers. A logical variable may say that threads are safe.
fn premise(construct: &Construct) -> Option<&Expr> {
    let is_opaque =
        |part: &Expr| part.ty.is_logical() && !matches!(part.kind, ExprKind::Binary(..) | ExprKind::Paren(_));
    let condition = construct.terms(ClauseKind::If).and_then(Terms::value);
    condition.filter(|own| construct.leaf == Leaf::Parallel && !own.any(is_opaque))
}

pub fn may_be_alone(construct: &Construct) -> bool {
    let is_one = |kind| construct.count(kind) == Some(1);
    construct.clause(ClauseKind::If).is_some() || is_one(ClauseKind::NumThreads) || is_one(ClauseKind::NumTeams)
}

/// Each thread has its own lanes and its own tasks, which share even what is private to it.
pub fn belongs_to_one_thread(construct: &Construct) -> bool {
    matches!(construct.leaf, Leaf::Simd | Leaf::Taskloop)
}

/// The integer variables of a procedure that only ever have one value.
fn constants<'a>(summaries: &Summaries<'a>, procedure: &'a Procedure) -> HashMap<SymbolId, Form> {
    let (mut changes, symbols) = (HashMap::<SymbolId, usize>::new(), &summaries.program.symbols);
    for statement in statements(&procedure.body) {
        let changed =
            summaries.effects().uses(statement).filter(|used| used.may_change()).filter_map(|used| used.symbol());
        let aliased = if let StmtKind::Associate(names, _) = &statement.kind { &names[..] } else { &[] };
        changed
            .chain(aliased.iter().filter_map(|(_, selector)| selector.root()))
            .for_each(|variable| *changes.entry(variable).or_default() += 1);
    }
    let assigned = procedure.body.iter().filter_map(|statement| {
        let StmtKind::Assign(target, value) = &statement.kind else { return None };
        target
            .as_symbol()
            .filter(|own| changes.get(own) == Some(&1) && symbols[*own].initial.is_none())
            .zip(value.as_integer())
    });
    let unchanged = procedure.variables.iter().copied().filter(|variable| !changes.contains_key(variable));
    let initialised =
        unchanged.filter_map(|variable| Some((variable, symbols[variable].initial.as_ref()?.as_integer()?)));
    let is_reachable = Attrs::DUMMY
        | Attrs::TARGET
        | Attrs::CAPTURED
        | Attrs::EQUIVALENCED
        | Attrs::COMMON
        | Attrs::VOLATILE
        | Attrs::INDIRECT;
    let is_plain = |(variable, _): &(SymbolId, i64)| {
        let symbol = &symbols[*variable];
        procedure.variables.contains(variable)
            && !symbol.has(is_reachable)
            && symbol.shape.rank() == 0
            && symbol.data_type().is_integer()
    };
    assigned.chain(initialised).filter(is_plain).map(|(variable, value)| (variable, Form::constant(value))).collect()
}

impl<'a, 's> Team<'a, 's> {
    pub fn outside(deeds: &'s Deeds<'a, 's>, procedure: &'a Procedure, finds_unproven: bool) -> Self {
        let (summaries, (private, uniform, of_outer_leaves, unlisted)) = (deeds.summaries, Default::default());
        let constants = Rc::new(constants(summaries, procedure));
        Team {
            summaries,
            deeds,
            constants,
            finds_unproven,
            region: None,
            private,
            uniform,
            may_be_alone: false,
            premise: None,
            names: Vec::new(),
            outer_names: 0,
            of_outer_leaves,
            collapsed: 0,
            unlisted,
        }
    }

    /// What holds in the blocks of a statement.
    pub fn inside(&self, statement: &'a Stmt) -> Cow<'_, Self> {
        let mut team = Cow::Borrowed(self);
        match &statement.kind {
            StmtKind::Omp(construct) => team = Cow::Owned(self.inside_construct(construct)),
            StmtKind::Associate(names, _) => team.to_mut().names.extend(names.iter().map(|own| own.0)),
            StmtKind::Block(locals, _) => team.to_mut().private.extend(locals),
            StmtKind::Do(control, _) if self.region.is_some() => {
                team.to_mut().uniform.insert(control.variable);
            }
            _ => {}
        }
        team
    }

    fn inside_construct(&self, construct: &'a Construct) -> Self {
        let mut team = self.clone();
        if matches!(construct.leaf, Leaf::Parallel | Leaf::Teams) {
            team.region = Some(Rc::new(self.summaries.effects().footprint(&construct.body)));
            (team.private, team.uniform, team.outer_names) = (HashSet::new(), HashSet::new(), self.names.len());
            team.premise = premise(construct).filter(|_| construct.count(ClauseKind::NumThreads) != Some(1));
            team.may_be_alone = may_be_alone(construct) && team.premise.is_none();
        }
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

    fn is_elusive(&self, variable: SymbolId) -> bool {
        is_elusive(&self.summaries.program.symbols[variable]) && !self.names[..self.outer_names].contains(&variable)
    }

    /// Whether the threads do not share the variable, or may not.
    fn is_own(&self, variable: SymbolId) -> bool {
        let program = self.summaries.program;
        self.is_elusive(variable)
            || self.private.contains(&variable)
            || (self.region.is_none() && is_automatic(program, variable) && !program.symbols[variable].is_procedure())
    }

    fn reader<'f>(&self, is_fixed: &'f dyn Fn(SymbolId) -> bool, footprint: &Footprint) -> Reader<'a, 'f> {
        let mut reader = Reader::new(self.summaries.program, is_fixed);
        (reader.steps, reader.premises) = (HashMap::clone(&self.constants), Vec::from_iter(self.premise));
        let keeps_shape = |(&array, usage): (&SymbolId, &Usage)| {
            let may_differ = (usage.actions | usage.on_copies).intersects(Actions::RESEAT | Actions::REFIT)
                || self.private.contains(&array);
            (!may_differ && !footprint.declared.contains(&array) && !self.is_elusive(array)).then_some(array)
        };
        reader.same_shapes = footprint.named.iter().filter_map(keeps_shape).collect();
        reader
    }

    /// The shared accesses of a loop, and their parameters.
    pub fn accesses(&self, construct: &'a Construct) -> (Vec<Access<'a>>, Vec<&'a Expr>) {
        let (summaries, controls) = (self.summaries, construct.loops());
        let (footprint, copies) =
            (summaries.effects().footprint(&construct.body), HashSet::<_>::from_iter(construct.privatised()));
        let is_unshared = |variable: SymbolId| match belongs_to_one_thread(construct) {
            true => self.is_elusive(variable) || self.of_outer_leaves.contains(&variable),
            false => self.is_own(variable),
        };
        let is_fixed = |variable: SymbolId| {
            // OpenMP demands that all threads agree on the bounds.
            let is_in_bounds =
                || controls.iter().flat_map(|found| found.0.bounds()).any(|bound| bound.mentions(variable));
            !footprint.varies(variable)
                && (!is_unshared(variable) || self.uniform.contains(&variable) || is_in_bounds())
        };
        let is_own = &|variable| is_unshared(variable) || copies.contains(&variable);
        // The lanes of a vector make their calls one after another.
        let deeds = Some(self.deeds).filter(|_| construct.leaf != Leaf::Simd);
        let mut reader = self.reader(&is_fixed, &footprint);
        (
            collect(Outlook { summaries, deeds, view: View::Iterations, is_own }, &mut reader, &construct.body),
            reader.parameters,
        )
    }

    /// Those of the body of its region, and their parameters.
    pub fn events(&self, body: &'a [Stmt], view: View) -> (Vec<Event<'a>>, Vec<&'a Expr>) {
        let (summaries, footprint) = (self.summaries, self.summaries.effects().footprint(body));
        let is_own = &|variable| {
            if view == View::Tasks { self.is_elusive(variable) } else { self.is_own(variable) }
        };
        let bounds = statements(body).into_iter().filter_map(|inner| {
            if let StmtKind::Omp(own) = &inner.kind { Some(own).filter(|own| own.leaf == Leaf::Do) } else { None }
        });
        let bounds: Vec<&Expr> = bounds.flat_map(|own| own.loops()).flat_map(|found| found.0.bounds()).collect();
        let is_agreed =
            |variable| self.uniform.contains(&variable) || bounds.iter().any(|bound| bound.mentions(variable));
        let is_fixed = |variable| !footprint.varies(variable) && (!is_own(variable) || is_agreed(variable));
        let mut reader = self.reader(&is_fixed, &footprint);
        (events(Outlook { summaries, deeds: Some(self.deeds), view, is_own }, &mut reader, body), reader.parameters)
    }
}
