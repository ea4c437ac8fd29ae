//! Races between any two things that the threads of a team, or the teams of a league, do between two barriers.

use super::messages::{Narrator, Sides};
use super::team::Team;
use super::{Race, Search, in_last_iteration, mends};
use crate::iterations::{Access, Condition, Event, Form, Pair, SHORT, Unit, Unknown, View};
use fortile_openmp::{ScheduleKind, Terms};
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Expr, Stmt};

/// With no team in sight, `team` is nothing, and only worksharing constructs are known to be run by one.
pub fn races<'a>(body: &'a [Stmt], team: Option<&'a Construct>, around: &Team<'a, '_>) -> Vec<Race> {
    if around.may_be_alone {
        return Vec::new();
    }
    let leaf = team.map_or(Leaf::Parallel, |team| team.leaf);
    let (events, parameters) = around.events(body, View::Members(leaf));
    let size = team.and_then(|team| team.count(ClauseKind::NumThreads));
    let below = |index| {
        size.map_or(Condition::TRUE, |size| Condition::less(&Form::unknown(index), &Form::constant(size as i64)))
    };
    let differ = Condition::differ(1).and(&below(Unknown::Index(0))).and(&below(Unknown::OtherIndex(0)));
    let narrator = Narrator { program: around.summaries.program, parameters: &parameters, sides: Sides::Members(leaf) };
    let mut phases = Phases { narrator, leaf, differ, is_in_sight: team.is_some(), search: Search::default() };
    // The stretches between calls that may wait, each access with its place among the events.
    let (mut stretches, mut has_signal) = (vec![Vec::new()], false);
    for (position, event) in events.iter().chain([&Event::Barrier]).enumerate() {
        match event {
            Event::Access(access) => {
                stretches.last_mut().expect("there is one").extend(access.is_exact().then_some((position, &**access)))
            }
            Event::MayWait => stretches.push(Vec::new()),
            Event::Signal => has_signal = true,
            Event::Skips { from, control, body } => {
                let holds_at_end = in_last_iteration(control, body);
                stretches
                    .iter_mut()
                    .for_each(|own| own.retain(|(position, access)| position < from || holds_at_end(access)));
            }
            Event::Barrier => {
                // One call may take a lock that a later one gives back.
                if !std::mem::take(&mut has_signal) {
                    stretches.drain(1.min(stretches.len() - 1)..stretches.len() - 1);
                    stretches.iter().for_each(|own| phases.check(&Vec::from_iter(own.iter().map(|entry| entry.1))));
                }
                stretches = vec![Vec::new()];
            }
            Event::Starts(..) | Event::Ends(_) | Event::Drops(..) => {}
        }
    }
    phases.search.races
}

struct Phases<'p> {
    narrator: Narrator<'p>,
    leaf: Leaf,
    /// That two threads of the team make the accesses.
    differ: Condition,
    is_in_sight: bool,
    search: Search,
}

/// The size of the chunks, if they are dealt out in a fixed way; zero stands for one chunk for each thread.
fn static_chunk(unit: Unit) -> Option<i64> {
    match unit.construct.terms(ClauseKind::Schedule).or(unit.construct.terms(ClauseKind::DistSchedule)) {
        Some(Terms::Schedule(own)) => {
            own.chunk.as_ref().map_or(Some(0), Expr::as_integer).filter(|_| own.kind == ScheduleKind::Static)
        }
        Some(terms) => terms.value().map_or(Some(0), Expr::as_integer),
        None => Some(0),
    }
}

/// The loop construct whose iteration makes the access.
fn loop_of<'a>(access: &Access<'a>) -> Option<Unit<'a>> {
    access.at.unit.filter(|unit| unit.construct.is_loop() && access.at.indices.len() > unit.depth)
}

/// How many iterations come before that of the access, if there is one loop and it counts up by one.
fn number(access: &Access, unit: Unit) -> Option<Form> {
    let [(control, _)] = unit.construct.loops()[..] else { return None };
    let first = access.at.firsts[unit.depth].as_ref().filter(|_| control.step.as_integer() == Some(1))?;
    Some(Form::unknown(Unknown::Index(unit.depth)).minus(first))
}

/// What else must hold for the schedules to put them on two threads. Nothing if that cannot be said.
fn on_other_threads(accesses: [&Access; 2]) -> Option<Condition> {
    let dealt = accesses.map(|access| loop_of(access).and_then(|unit| Some((unit, static_chunk(unit)?))));
    match dealt {
        // Loops that are dealt out alike give the iterations of one number to one thread.
        [Some((one, chunk @ (0 | 1))), Some((other, same))] if chunk == same => {
            let [own, others] = [number(accesses[0], one)?, number(accesses[1], other)?];
            let is_pinned = Pair::pins(accesses, [one.depth, other.depth])
                && accesses[0].at.firsts[one.depth] == accesses[1].at.firsts[other.depth];
            (!is_pinned).then(|| Condition::unequal(&own, &others.renamed(Unknown::for_other)))
        }
        [Some((_, chunk)), Some((_, same))] if chunk == same => None,
        // The first thread has the first iterations.
        [Some((unit, _)), None] | [None, Some((unit, _))] => {
            let side = usize::from(dealt[0].is_none());
            let is_chosen = accesses[1 - side].at.constraints[1..].iter().any(|own| own.mentions(Unknown::Index(0)));
            if !is_chosen {
                return Some(Condition::TRUE);
            }
            let is_late = Condition::at_most(&Form::constant(SHORT / 2), &number(accesses[side], unit)?);
            Some(if side == 1 { is_late.for_other() } else { is_late })
        }
        _ => Some(Condition::TRUE),
    }
}

impl Phases<'_> {
    fn check(&mut self, phase: &[&Access]) {
        for mut uses in super::by_variable(phase.iter().copied()) {
            super::drop_repeats(&mut uses);
            let pairs = uses
                .iter()
                .enumerate()
                .flat_map(|(later, &second)| uses[..=later].iter().map(move |&first| [first, second]));
            let (mixed, alike): (Vec<_>, Vec<_>) =
                pairs.filter(|pair| self.may_meet(*pair)).partition(|[one, other]| one.is_write != other.is_write);
            for accesses in mixed.into_iter().chain(alike) {
                let is_update = std::ptr::eq(accesses[0].statement, accesses[1].statement);
                let accesses = if is_update { [accesses[1], accesses[0]] } else { accesses };
                let Some(meet) = on_other_threads(accesses).map(|own| own.and(&self.differ)) else { continue };
                if let Some(pair) = self.search.proven(accesses, self.narrator.parameters.len(), &meet) {
                    let warning = self.narrator.warning(&pair, pair.example(&meet));
                    self.search.add(&pair, mends::in_team(self.narrator.program, warning, accesses, phase, self.leaf));
                }
            }
        }
    }

    fn may_meet(&self, [first, second]: [&Access; 2]) -> bool {
        let units = [first, second].map(|access| access.at.unit.map(|unit| unit.number));
        (first.is_write || second.is_write)
            && (units[0].is_none() || units[0] != units[1])
            && (self.is_in_sight || !units.contains(&None))
            && !first.excludes(second, self.leaf == Leaf::Teams)
            && !Pair::pins([first, second], [0, 0])
    }
}
