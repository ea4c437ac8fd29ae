//! Finds the races of loops, teams and tasks. A warning needs a proof; the rest gets a remark.

mod maps;
mod mends;
mod messages;
mod phases;
mod shared_loops;
mod tasks;
mod team;
mod unset;

use crate::iterations::{Access, Condition, Deeds, Pair, SHORT};
use crate::{Summaries, statements};
use fortile_source::{Diagnostic, Severity};
use fortile_tree::omp::Leaf;
use fortile_tree::{LoopControl, Stmt, StmtKind, SymbolId};
use std::collections::{BTreeMap, HashMap, HashSet};
use team::Team;
pub use unset::first_read;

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
    /// Whether they are sought at all.
    pub finds_unproven: bool,
}

/// Returns every race, and what the user is to see: races, and reads of private variables that have no value.
pub fn check_races(summaries: &Summaries, options: RaceOptions) -> (Vec<Race>, Vec<Diagnostic>) {
    let (mut races, deeds) = (Vec::new(), Deeds::new(summaries));
    for (_, procedure) in summaries.graph.procedures() {
        if from_first(&procedure.body, |_| true).is_none() {
            continue;
        }
        let team = Team::outside(&deeds, procedure, options.finds_unproven);
        search(&procedure.body, &team, &mut races);
        if !procedure.is_main
            && let Some(rest) =
                from_first(&procedure.body, |leaf| matches!(leaf, Leaf::Do | Leaf::Single | Leaf::Sections))
        {
            races.extend(phases::races(rest, None, &team));
        }
        if let Some(rest) = from_first(&procedure.body, makes_task) {
            races.extend(tasks::races(rest, Some(procedure), &team));
        }
    }
    races.extend(maps::check(summaries).into_iter().map(|diagnostic| Race { is_proven: true, diagnostic }));
    races.sort_by_key(|race| race.diagnostic.span.start);
    // Each leaf of a compound directive finds the same race.
    let mut reported = HashSet::new();
    races.retain(|Race { is_proven, diagnostic }| {
        reported.insert((diagnostic.span, *is_proven, diagnostic.message.split(':').next().map(String::from)))
    });
    let mut shown = Vec::new();
    for Race { is_proven, diagnostic } in races.iter().filter(|race| race.is_proven || options.reports_unproven) {
        let severity = if *is_proven && options.proven_are_errors { Severity::Error } else { diagnostic.severity };
        shown.push(Diagnostic { severity, ..diagnostic.clone() });
    }
    shown.extend(unset::check(summaries));
    (races, shown)
}

fn search<'a>(block: &'a [Stmt], team: &Team<'a, '_>, races: &mut Vec<Race>) {
    for statement in block {
        let inner = team.inside(statement);
        if let StmtKind::Omp(construct) = &statement.kind {
            if construct.is_loop() && construct.leaf != Leaf::Tile {
                races.extend(shared_loops::races(construct, team));
            }
            // The one loop of a compound directive is all that its team does.
            let is_compound = matches!(&construct.body[..], [Stmt { kind: StmtKind::Omp(only), .. }] if only.is_combined && only.is_loop());
            if matches!(construct.leaf, Leaf::Parallel | Leaf::Teams) && !is_compound {
                races.extend(phases::races(&construct.body, Some(construct), &inner));
            }
            if construct.leaf == Leaf::Parallel && !inner.may_be_alone {
                races.extend(
                    from_first(&construct.body, makes_task)
                        .into_iter()
                        .flat_map(|rest| tasks::races(rest, None, &inner)),
                );
            }
        }
        statement.blocks().into_iter().for_each(|block| search(block, &inner, races));
    }
}

fn makes_task(leaf: Leaf) -> bool {
    matches!(leaf, Leaf::Task | Leaf::Taskloop)
}

/// The block from the first statement that holds such a construct outside any team of its own.
fn from_first(block: &[Stmt], test: fn(Leaf) -> bool) -> Option<&[Stmt]> {
    let holds = |statement: &Stmt| match &statement.kind {
        StmtKind::Omp(construct) if test(construct.leaf) => true,
        StmtKind::Omp(construct) if matches!(construct.leaf, Leaf::Parallel | Leaf::Teams | Leaf::Target) => false,
        _ => statement.blocks().into_iter().any(|inner| from_first(inner, test).is_some()),
    };
    block.iter().position(holds).map(|first| &block[first..])
}

/// Whether what an early iteration of the loop does is what its last one does.
fn in_last_iteration(control: &LoopControl, body: &[Stmt]) -> impl Fn(&Access) -> bool {
    let index = control.variable;
    let steers = |inner: &&Stmt| match &inner.kind {
        StmtKind::If(_) | StmtKind::Do(..) => inner.expressions().iter().any(|own| own.mentions(index)),
        _ => false,
    };
    let is_steered = statements(body).iter().any(steers);
    let feeds = |inner: &&Stmt| matches!(&inner.kind, StmtKind::Assign(target, value) if target.ty.is_integer() && value.mentions(index));
    let is_copied = statements(body).iter().any(feeds);
    move |access| !is_steered && (access.is_scalar() || !(is_copied || access.expr.mentions(index)))
}

/// Those of each variable that is written, in their order.
fn by_variable<'x, 'a: 'x>(
    accesses: impl Iterator<Item = &'x Access<'a>>,
) -> impl Iterator<Item = Vec<&'x Access<'a>>> {
    let mut all: BTreeMap<SymbolId, Vec<&Access>> = BTreeMap::new();
    accesses.for_each(|access| all.entry(access.variable()).or_default().push(access));
    all.into_values().filter(|uses| uses.iter().any(|access| access.is_write))
}

/// Keeps the first of those that are alike, and no more than can be compared in pairs.
fn drop_repeats(uses: &mut Vec<&Access>) {
    const MOST_USES: usize = 200;
    let mut kept: Vec<&Access> = Vec::new();
    for &access in uses.iter() {
        if kept.len() < MOST_USES && !kept.iter().any(|known| known.is_like(access)) {
            kept.push(access);
        }
    }
    *uses = kept;
}

/// The races of one region: one for each variable.
#[derive(Default)]
struct Search {
    races: Vec<Race>,
    /// How many pairs are left to try for each variable that has had one.
    left: HashMap<SymbolId, usize>,
}

impl Search {
    fn proven<'p>(&mut self, accesses: [&'p Access<'p>; 2], parameters: usize, meet: &Condition) -> Option<Pair<'p>> {
        const MOST_PAIRS: usize = 60;
        let left = self.left.entry(accesses[0].variable()).or_insert(MOST_PAIRS);
        let pair = (*left > 0).then(|| Pair::of(accesses, parameters)).flatten()?;
        *left -= 1;
        pair.must_collide(meet, SHORT).then_some(pair)
    }

    fn add(&mut self, pair: &Pair, diagnostic: Diagnostic) {
        self.left.insert(pair.accesses[0].variable(), 0);
        self.races.push(Race { is_proven: true, diagnostic });
    }
}
