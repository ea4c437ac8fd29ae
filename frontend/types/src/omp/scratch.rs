//! Scalars that the shared loops of a `target` region set before they read them. Programs written for GPUs leave out
//! `private` there. The value never comes back to the host, so a copy for each thread only removes their race.

use fortile_openmp::{ClauseKind, Leaf};
use fortile_tree::effects::{Actions, Callees, Effect, Effects, Interfaces};
use fortile_tree::omp::Construct;
use fortile_tree::{Attrs, Branch, Call, Expr, Label, Program, Stmt, StmtKind, SymbolId};
use std::collections::HashMap;

/// How sure it is that the value is the running thread's own, from the least sure up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Unset,
    /// Unless a loop that sets it makes no trip, or a condition has changed. A copy then has the original's value.
    Likely,
    Sure,
}

#[derive(Clone)]
struct State<'a> {
    setting: Setting,
    /// Under each of these it has been set.
    conditions: Vec<&'a Expr>,
}

impl<'a> State<'a> {
    fn of(setting: Setting) -> Self {
        State { setting, conditions: Vec::new() }
    }

    fn is_set_under(&self, condition: &Expr) -> bool {
        self.setting > Setting::Unset || self.conditions.iter().any(|known| known.is_same_as(condition))
    }

    /// What holds whichever of the two ways was taken.
    fn or(self, other: State<'a>) -> State<'a> {
        let mut conditions: Vec<&Expr> = Vec::new();
        for &condition in self.conditions.iter().chain(&other.conditions) {
            let is_new = !conditions.iter().any(|&known| std::ptr::eq(known, condition));
            if is_new && self.is_set_under(condition) && other.is_set_under(condition) {
                conditions.push(condition);
            }
        }
        State { setting: self.setting.min(other.setting), conditions }
    }
}

/// Who runs a statement.
#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Initial,
    /// Several, who may mean to tell each other something.
    Team,
    Iteration,
}

struct Search<'a> {
    effects: Effects<'a, 'static>,
    variable: SymbolId,
    /// What holds at all the jumps to each.
    labels: HashMap<Label, State<'a>>,
    least_at_reads: Setting,
}

/// Takes a callee at its word that it does not read an `intent(out)` argument.
struct TrustingIntents;

impl Callees for TrustingIntents {
    fn argument(&self, program: &Program, call: &Call, position: usize) -> Actions {
        let dummy = call.signature.as_ref().map(|signature| &program.symbols[signature.dummies[position]]);
        let is_output = dummy.is_some_and(|dummy| dummy.has(Attrs::OUT) && !dummy.has(Attrs::IN));
        if is_output { Actions::WRITE } else { Interfaces.argument(program, call, position) }
    }
}

pub fn changes(program: &Program, block: &[Stmt], variable: SymbolId) -> bool {
    Effects::by_interfaces(program).footprint(block).actions_on(variable).intersects(Actions::CHANGES)
}

pub fn reduces(construct: &Construct, variable: SymbolId) -> bool {
    construct.clauses.iter().any(|clause| clause.kind() == ClauseKind::Reduction && clause.names(variable))
}

/// Whether all that the construct does with the variable is to reduce into it, so that its threads must share it.
pub fn only_reduces(program: &Program, construct: &Construct, variable: SymbolId) -> bool {
    let is_unused = |statement: &Stmt| {
        Effects::by_interfaces(program).footprint(std::slice::from_ref(statement)).actions_on(variable).is_empty()
    };
    let is_fitting = |statement: &Stmt| match &statement.kind {
        StmtKind::Omp(inner) if only_reduces(program, inner, variable) => true,
        _ => is_unused(statement),
    };
    reduces(construct, variable)
        || (matches!(construct.leaf, Leaf::Parallel | Leaf::Teams)
            && !construct.body.iter().all(is_unused)
            && construct.body.iter().all(is_fitting))
}

/// How sure the least sure read is.
pub fn setting_at_reads(program: &Program, target: &Construct, variable: SymbolId) -> Setting {
    let effects = Effects { program, callees: &TrustingIntents };
    let mut search = Search { effects, variable, labels: HashMap::new(), least_at_reads: Setting::Sure };
    // Each round knows more of the jumps that go back.
    let settings =
        |search: &Search| -> HashMap<_, _> { search.labels.iter().map(|(&label, own)| (label, own.setting)).collect() };
    loop {
        let known = settings(&search);
        search.block(&target.body, &mut State::of(Setting::Sure), Runner::Initial);
        if settings(&search) == known {
            return search.least_at_reads;
        }
    }
}

impl<'a> Search<'a> {
    fn take(&mut self, effects: Vec<Effect<'a>>, state: &mut State<'a>, runner: Runner) {
        for effect in effects {
            let Effect::Uses(used) = effect else { continue };
            if used.may_change() {
                state.conditions.retain(|condition| used.symbol().is_some_and(|changed| !condition.mentions(changed)));
            }
            if used.symbol() != Some(self.variable) {
                continue;
            }
            if used.actions.contains(Actions::READ) {
                self.least_at_reads = self.least_at_reads.min(state.setting);
            }
            if used.actions.contains(Actions::EXPOSE) || (used.may_change() && runner == Runner::Team) {
                self.least_at_reads = Setting::Unset;
            }
            // An `intent(out)` argument has no other value afterwards, even if it is not sure to be set.
            let is_whole = used.designator().is_none_or(|designator| designator.as_symbol().is_some());
            if used.actions & Actions::UPDATE == Actions::WRITE && is_whole {
                state.setting = state.setting.max(if used.is_certain { Setting::Sure } else { Setting::Likely });
            }
        }
    }

    fn block(&mut self, block: &'a [Stmt], state: &mut State<'a>, runner: Runner) {
        for statement in block {
            match &statement.kind {
                StmtKind::If(branches) => self.branches(branches, state, runner),
                StmtKind::Omp(construct) => self.construct(statement, construct, state, runner),
                StmtKind::Label(label) => {
                    *state = self.labels.get(label).cloned().into_iter().fold(state.clone(), State::or)
                }
                _ => self.plain(statement, state, runner),
            }
        }
    }

    fn plain(&mut self, statement: &'a Stmt, state: &mut State<'a>, runner: Runner) {
        self.take(self.effects.of_statement(statement), state, runner);
        for label in statement.jump_targets() {
            let all = self.labels.remove(&label).into_iter().fold(state.clone(), State::or);
            self.labels.insert(label, all);
        }
        let before = state.clone();
        match &statement.kind {
            StmtKind::Goto(_) | StmtKind::Stop { .. } => *state = State::of(Setting::Sure),
            StmtKind::Associate(names, _) if names.iter().any(|name| name.1.root() == Some(self.variable)) => {
                self.least_at_reads = Setting::Unset
            }
            StmtKind::Associate(_, body) | StmtKind::Block(_, body) => self.block(body, state, runner),
            StmtKind::Do(_, body) | StmtKind::Repeat(body) => {
                self.block(body, state, runner);
                // A shared loop inside takes the value away from the next trip.
                if state.setting < before.setting {
                    self.block(body, state, runner);
                }
                state.setting = state.setting.min(before.setting.max(Setting::Likely));
            }
            StmtKind::Select(_, cases) => {
                let has_default = cases.last().is_some_and(|case| case.values.is_empty());
                let ends = cases.iter().map(|case| self.end_of(&case.body, before.clone(), runner));
                *state = ends.fold(if has_default { State::of(Setting::Sure) } else { before.clone() }, State::or);
            }
            _ => statement.blocks().into_iter().for_each(|inner| _ = self.end_of(inner, before.clone(), runner)),
        }
    }

    fn end_of(&mut self, block: &'a [Stmt], mut state: State<'a>, runner: Runner) -> State<'a> {
        self.block(block, &mut state, runner);
        state
    }

    fn branches(&mut self, branches: &'a [Branch], state: &mut State<'a>, runner: Runner) {
        let (mut rest, mut all) = (Some(state.clone()), State::of(Setting::Sure));
        for (condition, body) in branches {
            let Some(mut inside) = rest.take() else { break };
            if let Some(condition) = condition {
                self.take(self.effects.of_expression(condition), &mut inside, runner);
                // Where the condition fails, nothing can go wrong under it.
                let mut failed = inside.clone();
                failed.conditions.push(condition);
                rest = Some(failed);
                if inside.is_set_under(condition) {
                    inside.setting = inside.setting.max(Setting::Likely);
                }
            }
            all = all.or(self.end_of(body, inside, runner));
        }
        *state = rest.into_iter().fold(all, State::or);
    }

    fn construct(&mut self, statement: &'a Stmt, construct: &'a Construct, state: &mut State<'a>, runner: Runner) {
        let variable = self.variable;
        if runner != Runner::Team && only_reduces(self.effects.program, construct, variable) {
            self.least_at_reads = self.least_at_reads.min(state.setting);
            // The construct may change what a condition says.
            return state.conditions.clear();
        }
        let lists = |wanted: bool| {
            let mut clauses = construct.clauses.iter().filter(|clause| clause.names(variable));
            clauses.any(|clause| (clause.kind() == ClauseKind::Private) == wanted)
        };
        let (is_private, is_listed) = (lists(true), lists(false));
        let is_atomic = construct.atomic.as_ref().is_some_and(|atomic| atomic.target.root() == Some(variable));
        if is_listed || is_atomic {
            self.least_at_reads = Setting::Unset;
        }
        self.take(self.effects.of_statement(statement), state, runner);
        if is_private {
            return;
        }
        if !changes(self.effects.program, &construct.body, self.variable) {
            return self.block(&construct.body, state, runner);
        }
        let runner = match construct.leaf {
            Leaf::Tile | Leaf::Unroll | Leaf::Simd => return self.block(&construct.body, state, runner),
            Leaf::Do | Leaf::Distribute | Leaf::Loop => Runner::Iteration,
            _ => Runner::Team,
        };
        *state = State::of(Setting::Unset);
        self.end_of(&construct.body, state.clone(), runner);
    }
}
