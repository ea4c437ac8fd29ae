//! Races between two worksharing loops, of which the second may start while the first still runs.

use super::Race;
use super::messages::Narrator;
use super::team::Team;
use crate::iterations::{Condition, Form, Pair};
use fortile_openmp::{ScheduleKind, Terms};
use fortile_tree::Expr;
use fortile_tree::omp::{ClauseKind, Construct};
use std::collections::HashSet;

/// The size of the chunks, if they are dealt out in a fixed way; zero stands for one chunk for each thread.
fn static_chunk(construct: &Construct) -> Option<i64> {
    let Some(Terms::Schedule(schedule)) = construct.terms(ClauseKind::Schedule) else { return Some(0) };
    schedule.chunk.as_ref().map_or(Some(0), Expr::as_integer).filter(|_| schedule.kind == ScheduleKind::Static)
}

/// The first value of the index, if there is one loop and it counts up by one.
fn start(construct: &Construct) -> Option<Form> {
    let [(control, _)] = construct.loops()[..] else { return None };
    control.lower.as_integer().filter(|_| control.step.as_integer() == Some(1)).map(Form::constant)
}

/// The pairs of iterations that may be on different threads; nothing if that cannot be said.
fn on_other_threads(loops: [&Construct; 2]) -> Option<Condition> {
    match loops.map(static_chunk) {
        // Loops that are dealt out alike give the iterations of one number to one thread.
        [Some(one), Some(other)] if one == other => {
            let shift = start(loops[1])?.minus(&start(loops[0])?);
            matches!(one, 0 | 1).then(|| Condition::unequal(&Condition::distance(0), &shift))
        }
        _ => Some(Condition::TRUE),
    }
}

pub fn races<'a>(loops: [&'a Construct; 2], team: &Team<'a, '_>) -> Vec<Race> {
    let Some(meet) = on_other_threads(loops).filter(|_| !team.may_be_alone) else { return Vec::new() };
    let ([earlier, later], parameters) = team.accesses(loops);
    let narrator = Narrator { program: team.summaries.program, parameters: &parameters, depth: 1 };
    let nowait = loops[0].clause(ClauseKind::Nowait).map_or(loops[0].span, |clause| clause.span);
    let (mut races, mut reported) = (Vec::new(), HashSet::new());
    for first in earlier.iter().filter(|access| !access.at.indices.is_empty()) {
        for second in later.iter().filter(|access| !access.at.indices.is_empty() && !access.excludes(first)) {
            if !reported.contains(&first.variable())
                && let Some(pair) = Pair::of([first, second], parameters.len())
                && pair.must_collide(&meet)
            {
                let warning = narrator.warning(&pair, pair.example(&meet));
                let diagnostic = warning.with_note(nowait, "no thread waits here").with_help("drop 'nowait'");
                races.push(Race { is_proven: true, diagnostic });
                reported.insert(first.variable());
            }
        }
    }
    races
}
