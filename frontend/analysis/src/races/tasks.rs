//! Races between tasks, and between a task and the code that made it.

use super::messages::{Narrator, Sides};
use super::team::Team;
use super::{Race, Search, in_last_iteration};
use crate::iterations::{Access, Condition, Dependence, Event, Step, View, is_automatic};
use fortile_openmp::DependenceType;
use fortile_source::{Diagnostic, Span};
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Attrs, Procedure, Stmt};
use std::collections::BTreeSet;

/// Each task is compared with all that are unfinished.
const MOST_TASKS: usize = 400;

struct Task<'e> {
    /// Nothing for the one that runs the block.
    construct: Option<&'e Construct>,
    parent: usize,
    dependences: &'e [Dependence],
    /// The siblings that end before it starts.
    follows: BTreeSet<usize>,
    /// Whether siblings that were not walked may stand between it and later ones.
    is_loose: bool,
    /// Its place among the events.
    start: usize,
    /// Its own, and those of the tasks that it has waited for. Nothing once it is waited for.
    accesses: Vec<&'e Access<'e>>,
}

struct Tasks<'e> {
    narrator: Narrator<'e>,
    all: Vec<Task<'e>>,
    /// Those whose constructs are around, from the outermost in.
    running: Vec<usize>,
    /// For each group around, the number of its first task.
    groups: Vec<usize>,
    search: Search,
}

/// If the block is the body of a procedure, its variables end with it.
pub fn races<'a>(body: &'a [Stmt], procedure: Option<&Procedure>, around: &Team<'a, '_>) -> Vec<Race> {
    let (program, (events, parameters)) = (around.summaries.program, around.events(body, View::Tasks));
    let narrator = Narrator { program, parameters: &parameters, sides: Sides::Tasks };
    let first = Task {
        construct: None,
        parent: 0,
        dependences: &[],
        follows: BTreeSet::new(),
        is_loose: false,
        start: 0,
        accesses: Vec::new(),
    };
    let mut tasks =
        Tasks { narrator, all: vec![first], running: vec![0], groups: Vec::new(), search: Search::default() };
    for (position, event) in events.iter().enumerate() {
        let current = tasks.current();
        match event {
            _ if tasks.all.len() > MOST_TASKS => return tasks.search.races,
            Event::Access(access) if access.is_exact() => tasks.access(access),
            Event::Access(_) => {}
            Event::Starts(construct, dependences) => tasks.start(position, construct, dependences),
            Event::Ends(construct) => tasks.end(construct),
            Event::Barrier | Event::MayWait | Event::Signal => tasks.wait_for(|number| number > current),
            Event::Skips { from, control, body } => {
                let holds_at_end = in_last_iteration(control, body);
                // The iterations that were not walked may have waited for the tasks of those that were.
                let waits = |own: &Event| match own {
                    Event::Starts(construct, _) => construct.leaf == Leaf::Taskwait,
                    _ => matches!(own, Event::Barrier | Event::MayWait | Event::Signal),
                };
                let may_wait = events[*from..position].iter().any(waits);
                for task in tasks.all.iter_mut().filter(|task| task.start >= *from) {
                    task.is_loose = true;
                    if may_wait || !task.dependences.is_empty() {
                        task.accesses.retain(|access| holds_at_end(access));
                    }
                }
            }
            Event::Drops(copy, place) => tasks.outlive(|access| access.copy == *copy, *place),
        }
    }
    if let Some(procedure) = procedure.filter(|procedure| !procedure.is_main) {
        let is_local = |access: &Access| {
            let (variable, symbol) = (access.variable(), &program.symbols[access.variable()]);
            procedure.variables.contains(&variable)
                && is_automatic(program, variable)
                && (!symbol.has(Attrs::DUMMY | Attrs::POINTER) || symbol.has(Attrs::VALUE))
        };
        tasks.outlive(|access| access.copy == 0 && is_local(access), program.symbols[procedure.symbol].span);
    }
    tasks.search.races
}

fn may_order(earlier: &Dependence, later: &Dependence) -> bool {
    let is_apart = |(one, other): (&Step, &Step)| {
        one.symbol != other.symbol
            || one.subscripts.iter().zip(&other.subscripts).any(|(one, other)| one.starts_apart_from(other))
    };
    let may_share = earlier.kind == later.kind && matches!(later.kind, DependenceType::In | DependenceType::Inoutset);
    !may_share && !earlier.path.iter().flatten().zip(later.path.iter().flatten()).any(is_apart)
}

/// Whether the code after the construct may go on while its task runs, and nothing lets the program prevent that.
fn is_deferred(construct: &Construct) -> bool {
    let has = |kind| construct.clause(kind).is_some();
    (construct.leaf == Leaf::Task || has(ClauseKind::Nogroup) || has(ClauseKind::Nowait)) && !has(ClauseKind::If)
}

impl<'e> Tasks<'e> {
    fn current(&self) -> usize {
        self.running[self.running.len() - 1]
    }

    fn start(&mut self, start: usize, construct: &'e Construct, dependences: &'e [Dependence]) {
        let parent = self.current();
        if matches!(construct.leaf, Leaf::Taskgroup | Leaf::Taskloop) {
            self.groups.push(self.all.len());
        }
        if construct.leaf == Leaf::Taskgroup {
            return;
        }
        let mut follows = BTreeSet::new();
        for (number, sibling) in self.all.iter().enumerate().skip(1).filter(|(_, task)| task.parent == parent) {
            let is_earlier = |own: &Dependence| {
                dependences.iter().any(|later| {
                    sibling.is_loose && own.path.iter().flatten().any(|step| !step.subscripts.is_empty())
                        || may_order(own, later)
                })
            };
            if sibling.dependences.iter().any(is_earlier)
                || (construct.leaf == Leaf::Taskwait && dependences.is_empty())
            {
                follows.extend(sibling.follows.iter().copied().chain([number]));
            }
        }
        self.running.push(self.all.len());
        self.all.push(Task {
            construct: Some(construct),
            parent,
            dependences,
            follows,
            is_loose: false,
            start,
            accesses: Vec::new(),
        });
    }

    fn end(&mut self, construct: &Construct) {
        if construct.leaf != Leaf::Taskgroup {
            let is_final =
                |&number: &usize| self.all[number].construct.is_some_and(|own| own.clause(ClauseKind::Final).is_some());
            let ended = self.running.pop().unwrap_or_default();
            if !is_deferred(construct) || self.running.iter().any(is_final) {
                self.wait_for(|number| number == ended);
            }
        }
        if matches!(construct.leaf, Leaf::Taskgroup | Leaf::Taskloop)
            && let Some(first) = self.groups.pop().filter(|_| construct.clause(ClauseKind::Nogroup).is_none())
        {
            self.wait_for(|number| number >= first);
        }
    }

    /// What these tasks and those before them have done becomes the past of the current one.
    fn wait_for(&mut self, test: impl Fn(usize) -> bool) {
        let chosen = self.all.iter().enumerate().filter(|(number, _)| test(*number));
        let ended: BTreeSet<usize> =
            chosen.flat_map(|(number, task)| task.follows.iter().copied().chain([number])).collect();
        let current = self.current();
        for number in ended {
            let accesses = std::mem::take(&mut self.all[number].accesses);
            self.all[current].accesses.extend(accesses.into_iter().filter(|_| current > 0));
        }
    }

    /// The accesses that may still be ahead, each with the construct of its task.
    fn unfinished(&self) -> impl Iterator<Item = (&'e Construct, &'e Access<'e>)> {
        let is_past = |number| self.running.iter().any(|&own| own == number || self.all[own].follows.contains(&number));
        let tasks = self.all.iter().enumerate().filter(move |(number, _)| !is_past(*number));
        tasks.flat_map(|(_, task)| task.accesses.iter().filter_map(|access| Some((task.construct?, *access))))
    }

    fn access(&mut self, later: &'e Access<'e>) {
        let conflicts = |earlier: &Access| earlier.variable() == later.variable() && !earlier.excludes(later, false);
        let current = self.current();
        // The program itself says when a detached task ends, and so when those after it start.
        let is_detached =
            |&number: &usize| self.all[number].construct.is_some_and(|own| own.clause(ClauseKind::Detach).is_some());
        if self.running.iter().any(|&own| self.all[own].follows.iter().any(is_detached)) {
            return;
        }
        for (task, earlier) in Vec::from_iter(self.unfinished().filter(|(_, earlier)| conflicts(earlier))) {
            if let Some(pair) = self.search.proven([earlier, later], self.narrator.parameters.len(), &Condition::TRUE) {
                let name = self.narrator.variable(earlier);
                let help = match self.all[current].construct {
                    Some(same) if std::ptr::eq(same, task) => {
                        format!("add depend(inout: {name}), or give each task its own '{name}'")
                    }
                    Some(_) => {
                        let [first, second] = [earlier, later].map(|access| if access.is_write { "out" } else { "in" });
                        format!(
                            "give the first task depend({first}: {name}) and the second depend({second}: {name}), or put 'taskwait' between them"
                        )
                    }
                    None if earlier.is_write => "wait for the task with 'taskwait'".into(),
                    None => format!("add firstprivate({name}) to the task, or wait for it with 'taskwait'"),
                };
                let warning = self.narrator.warning(&pair, pair.example(&Condition::TRUE));
                self.search.add(&pair, warning.with_note(task.span, "this task may still be running").with_help(help));
            }
        }
        if current > 0 && !self.all[current].accesses.iter().any(|known| known.is_like(later)) {
            self.all[current].accesses.push(later);
        }
    }

    fn outlive(&mut self, ends: impl Fn(&Access) -> bool, scope: Span) {
        let Some((task, access)) = self.unfinished().find(|(_, access)| ends(access)) else { return };
        let name = self.narrator.variable(access);
        let diagnostic = Diagnostic::warning(
            access.expr.span,
            format!("data race on '{name}': a task may use it after it has ceased to exist"),
        )
        .with_note(task.span, "this task shares it")
        .with_note(scope, "it ends with this, which does not wait for the task")
        .with_help(format!("wait for the task with 'taskwait', or add firstprivate({name})"));
        self.search.races.push(Race { is_proven: true, diagnostic });
    }
}
