//! Finds the races of loops that OpenMP shares out. A warning needs a proof; the rest gets a remark.

mod mends;
mod messages;
mod nowait;
mod shared_loops;
mod team;
mod unset;

use crate::Summaries;
use fortile_source::{Diagnostic, Severity};
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Stmt, StmtKind};
use std::collections::HashSet;
use team::Team;

#[derive(Clone, Debug)]
pub struct Race {
    pub is_proven: bool,
    pub diagnostic: Diagnostic,
}

/// How races are reported.
#[derive(Clone, Copy, Debug)]
pub struct RaceOptions {
    pub proven_are_errors: bool,
    /// Whether those that are neither proven nor ruled out get a remark.
    pub reports_unproven: bool,
}

/// Returns every race, and what the user is to see: races, and reads of private variables that have no value.
pub fn check_races(summaries: &Summaries, options: RaceOptions) -> (Vec<Race>, Vec<Diagnostic>) {
    let mut races = Vec::new();
    for (_, procedure) in summaries.graph.procedures() {
        search(&procedure.body, &Team::outside(summaries), &mut races);
    }
    // Each leaf of a compound directive finds the same race.
    let mut reported = HashSet::new();
    races.retain(|race| reported.insert((race.diagnostic.span, race.is_proven)));
    let mut shown = Vec::new();
    for Race { is_proven, diagnostic } in races.iter().filter(|race| race.is_proven || options.reports_unproven) {
        let severity = if *is_proven && options.proven_are_errors { Severity::Error } else { diagnostic.severity };
        shown.push(Diagnostic { severity, ..diagnostic.clone() });
    }
    shown.extend(unset::check(summaries));
    (races, shown)
}

fn search<'a>(block: &'a [Stmt], team: &Team<'a, '_>, races: &mut Vec<Race>) {
    // The worksharing loops that some thread may still be running.
    let mut unfinished: Vec<&Construct> = Vec::new();
    for statement in block {
        match &statement.kind {
            StmtKind::Omp(construct) => {
                if construct.is_loop() && construct.leaf != Leaf::Tile {
                    races.extend(shared_loops::races(construct, team));
                }
                if construct.leaf == Leaf::Do {
                    races.extend(unfinished.iter().flat_map(|earlier| nowait::races([earlier, construct], team)));
                }
                if construct.leaf == Leaf::Do && construct.clause(ClauseKind::Nowait).is_some() {
                    unfinished.push(construct);
                } else {
                    unfinished.clear();
                }
            }
            StmtKind::Label(_) => {}
            _ => unfinished.clear(),
        }
        let inner = team.inside(statement);
        statement.blocks().into_iter().for_each(|block| search(block, &inner, races));
    }
}
