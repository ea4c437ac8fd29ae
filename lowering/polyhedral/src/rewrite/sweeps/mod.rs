//! Fuses neighbouring loops that sweep the same arrays, so that what one leaves is still in the cache for the next.
//!
//! Loops over one range that pass values only within an iteration become one loop. Others are shifted against each
//! other, and take turns row by row.

mod fused;
mod stage;
mod windows;

pub use windows::LocalArrays;

use crate::analysis::effort::{self, DIVISION};
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::sums::excess;
use crate::rewrite::in_turn;
use crate::{Change, NestReport, Outcome};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effect, Effects, mentions_any};
use fortile_hir::{Block, Construct, Expr, Function, Kind, Leaf, Op, Origin, Place, Stmt, StmtKind, VarId};
use stage::{Path, Runner, Stage, Written};
use std::collections::{BTreeMap, BTreeSet};

const MOST_STAGES: usize = 32;
/// More streams than this in one innermost loop run out of registers.
const MOST_STREAMS: usize = 14;
const LONGEST_SHIFT: i64 = 16;
const LARGEST_VALUE: usize = 64;

/// What is known of the code around a run.
pub struct Surroundings<'a> {
    pub team: Option<&'a Team>,
    pub is_in_loop: bool,
    pub follows_barrier: bool,
    pub threadprivate: &'a [Expr],
    pub local_arrays: &'a LocalArrays,
    /// How many iterations of loops without inner ones take turns.
    pub strip: i64,
}

/// A parallel region that synchronises only at barriers, so that no thread can tell who ran an iteration.
pub struct Team {
    private: BTreeSet<VarId>,
}

impl Team {
    pub fn of(statement: &Stmt) -> Option<Team> {
        let region = statement.as_construct().filter(|construct| construct.leaf == Leaf::Parallel)?;
        let is_plain = |leaf| matches!(leaf, Leaf::Do | Leaf::Simd | Leaf::Barrier | Leaf::Single | Leaf::Master);
        let may_synchronise = |inner: &Stmt| {
            let mut is_volatile = false;
            inner.own_effects(&mut |effect| {
                is_volatile |= matches!(effect, Effect::Reads(Place::Memory(memory)) if memory.is_volatile)
            });
            is_volatile
                || matches!(inner.kind, StmtKind::Call { .. })
                || inner.as_construct().is_some_and(|own| !is_plain(own.leaf))
        };
        (!region.body.iter().any(|part| part.any(may_synchronise)))
            .then(|| Team { private: region.locals.iter().copied().chain(region.private_copies()).collect() })
    }
}

pub struct Fusion {
    /// How many statements it replaces.
    pub length: usize,
    /// The assignments that stood between the loops, and any barrier that they need.
    pub before: Block,
    pub block: Block,
    /// Whether the block is one loop over the range of the originals.
    pub is_one_loop: bool,
    pub reports: Vec<NestReport>,
}

/// A stage, and where it stands against the earlier ones.
struct Member {
    stage: Stage,
    /// It runs this many rows behind the first, and a thread can start it only this many rows into its share.
    lag: i64,
    margin: i64,
    /// The farthest that two iterations which touch one element lie apart.
    reach: i64,
    shares_array: bool,
    /// How many statements and assignments the run has, if it ends with the statement that holds this stage.
    ends: Option<(usize, usize)>,
}

struct Run<'a> {
    function: &'a mut Function,
    around: &'a Surroundings<'a>,
    members: Vec<Member>,
    assignments: Block,
    known: BTreeMap<VarId, Expr>,
    branches: usize,
    /// The variables that carry a value into an iteration of a stage, or out of the stage.
    lasting: Live,
}

/// Fuses the loops at the start of the block. `afters` has what is live after each statement.
pub fn fuse(
    function: &mut Function,
    around: &Surroundings,
    block: &[Stmt],
    afters: impl Fn(usize) -> Live,
) -> Option<Fusion> {
    let is_candidate = |statement: &&Stmt| {
        matches!(statement.kind, StmtKind::Assign(Place::Var(..), _)) || count_loops(statement).is_some()
    };
    let mut loops = 0;
    let candidates = block.iter().take_while(is_candidate).take_while(|statement| {
        loops += count_loops(statement).unwrap_or(0);
        loops <= MOST_STAGES
    });
    let candidates = &block[..candidates.count()];
    if candidates.iter().filter_map(count_loops).sum::<usize>() < 2 {
        return None;
    }
    let known_vars = function.vars.len();
    let mut run = Run {
        function,
        around,
        members: Vec::new(),
        assignments: Vec::new(),
        known: BTreeMap::new(),
        branches: 0,
        lasting: Live::default(),
    };
    for (position, statement) in candidates.iter().enumerate() {
        let earlier = run.members.len();
        if run.add(statement, &Path::default(), &afters(position)).is_none() {
            break;
        }
        if let [.., last] = &mut run.members[earlier..] {
            last.ends = Some((position + 1, run.assignments.len()));
        }
    }
    // Any stretch from the start is as legal as the whole.
    let last = (0..run.members.len())
        .rev()
        .find(|&last| run.members[last].ends.is_some() && run.pays(&run.members[..=last]))?;
    let Run { function, mut members, mut assignments, .. } = run;
    let (length, hoisted) = members[last].ends?;
    members.truncate(last + 1);
    assignments.truncate(hoisted);

    let (site, runner) = (members[0].stage.site, members[0].stage.runner);
    let mut changes = vec![Change::Fused];
    let windows = match may_be_shifted(&members, around) && !around.is_in_loop {
        true => around.local_arrays.windows(&members, &block[..length]),
        false => Vec::new(),
    };
    changes.extend(
        windows
            .iter()
            .map(|window| Change::Shrunk { array: function.vars[window.array].name.clone(), rows: window.rows }),
    );
    let report = |stage: &Stage| NestReport::new(stage.site, Outcome::Transformed(vec![Change::FusedInto]));
    let mut reports = vec![NestReport::new(site, Outcome::Transformed(changes))];
    reports.extend(members[1..].iter().map(|member| report(&member.stage)));
    let is_one_loop = windows.is_empty() && are_aligned(&members);
    // A barrier between the loops also kept the later ones from the code before them all.
    let keeps_apart = !is_one_loop || !members.iter().all(|member| member.stage.has_nowait());
    let waits_first = runner == Runner::EnclosingTeam && keeps_apart && !around.follows_barrier;
    let any_runs = members.iter().rfold(false.into(), |rest, member| {
        in_turn(member.stage.path.conditions.clone()).conditional(true.into(), rest)
    });
    let mut fused = match runner {
        _ if is_one_loop => vec![fused::aligned(function, members)],
        Runner::OneThread => fused::shifted(function, members, &windows, around.strip),
        Runner::EnclosingTeam | Runner::OwnTeam => {
            let mut code = Code::new(site);
            code.branch(any_runs, fused::shifted_in_team(function, members, &windows), Vec::new());
            code.block
        }
    };
    if waits_first {
        assignments.insert(0, Construct::new(Leaf::Barrier, Vec::new(), Vec::new()).at(site));
    }
    if runner == Runner::OwnTeam {
        let mut team = Construct::new(Leaf::Parallel, Vec::new(), fused);
        team.locals = team
            .captured()
            .iter()
            .filter_map(Place::as_var)
            .filter(|var| var.into_raw().into_u32() as usize >= known_vars)
            .collect();
        fused = vec![team.at(site)];
    }
    Some(Fusion { length, before: assignments, block: fused, is_one_loop, reports })
}

/// Nothing unless the statement holds only loops, and branches around them.
fn count_loops(statement: &Stmt) -> Option<usize> {
    match &statement.kind {
        StmtKind::If(_, then, otherwise) => then.iter().chain(otherwise).map(count_loops).sum(),
        _ => Written::of(statement).map(|_| 1),
    }
}

fn are_aligned(members: &[Member]) -> bool {
    let first = &members[0].stage.header;
    members.iter().all(|Member { stage, reach, .. }| {
        let is_alike = [(&stage.header.lower, &first.lower), (&stage.header.upper, &first.upper)]
            .map(|(own, other)| excess(own, other));
        *reach == 0 && stage.path.arms.is_empty() && is_alike == [Some(0); 2]
    })
}

fn may_be_shifted(members: &[Member], around: &Surroundings) -> bool {
    let first = &members[0].stage;
    if first.runner == Runner::OneThread {
        // Inside another loop they are likely to be short, and in the cache.
        let is_long =
            |member: &Member| member.stage.header.trip_count().as_int().is_none_or(|trips| trips > 4 * around.strip);
        return first.depth() > 1 || (!around.is_in_loop && members.iter().all(is_long));
    }
    // The rows go to other threads than they would have.
    let private = match (first.runner, around.team) {
        (Runner::OwnTeam, _) => &BTreeSet::new(),
        (_, Some(team)) => &team.private,
        (_, None) => return false,
    };
    let is_thread_blind = |Member { stage, .. }: &Member| {
        stage.reduced().next().is_none()
            && stage.is_independent
            && !stage.carries
            && !private.iter().any(|&var| stage.read_first.contains(var))
            && !stage.controls().any(|expr| mentions_any(expr, private))
            && excess(&stage.header.lower, &first.header.lower)
                .and(excess(&stage.header.upper, &first.header.upper))
                .is_some()
    };
    first.depth() > 1 && members.iter().all(is_thread_blind)
}

impl Run<'_> {
    fn add(&mut self, statement: &Stmt, path: &Path, after: &Live) -> Option<()> {
        match &statement.kind {
            StmtKind::Assign(Place::Var(var, ty), value) => {
                if !self.members.iter().all(|Member { stage, .. }| leaves_alone(stage, value) && !stage.mentions(*var))
                {
                    return None;
                }
                let value = edit::substituted(value, &self.known);
                self.known.retain(|other, known| other != var && !known.mentions(*var));
                let is_useful = matches!(ty.kind, Kind::Integer | Kind::Pointer)
                    && value.size() <= LARGEST_VALUE
                    && !value.mentions(*var);
                self.known.extend((is_useful && Effects::default().spares(&value)).then_some((*var, value)));
                self.assignments.push(statement.clone());
            }
            StmtKind::If(condition, then, otherwise) => {
                self.branches += 1;
                let branch = self.branches;
                for (arm, is_taken) in [(then, true), (otherwise, false)] {
                    let mut inner = path.clone();
                    inner.arms.push((branch, is_taken));
                    inner.conditions.push(if is_taken { condition.clone() } else { !condition.clone() });
                    for (position, part) in arm.iter().enumerate() {
                        self.add(part, &inner, &Liveness::at_start(&arm[position + 1..], after))?;
                    }
                }
            }
            _ => {
                let stage = Stage::of(self.function, Written::of(statement)?, path.clone(), &self.known, after)?;
                self.known.retain(|var, value| !stage.effects.vars.contains(var) && leaves_alone(&stage, value));
                self.lasting = std::mem::take(&mut self.lasting).with(
                    &stage
                        .effects
                        .vars
                        .iter()
                        .copied()
                        .filter(|&var| after.contains(var) || stage.read_first.contains(var))
                        .collect(),
                );
                let member = self.placed(stage)?;
                self.members.push(member);
            }
        }
        Some(())
    }

    /// Nothing if the stage cannot take turns with the earlier ones.
    fn placed(&self, stage: Stage) -> Option<Member> {
        // One thread may come to these when another is deep in the fused loop.
        let mut read_by_all =
            self.assignments.iter().flat_map(Stmt::expressions).filter(|_| stage.runner == Runner::EnclosingTeam);
        if !read_by_all.all(|value| leaves_alone(&stage, value)) {
            return None;
        }
        let is_thread_bound =
            stage.runner != Runner::OneThread && stage.any_node(|node| self.around.threadprivate.contains(node));
        let mut new = Member { stage, lag: 0, margin: 0, reach: 0, shares_array: false, ends: None };
        for earlier in &self.members {
            let (one, other) = (&earlier.stage, &new.stage);
            let disturbs = |setter: &Stage, user: &Stage| {
                setter
                    .effects
                    .vars
                    .iter()
                    .any(|&var| user.read_first.contains(var) || (self.lasting.contains(var) && user.mentions(var)))
                    || setter.reduced().any(|original| user.any_node(|node| may_reach(node, original)))
            };
            let keeps_controls =
                |setter: &Stage, user: &Stage| user.controls().all(|control| leaves_alone(setter, control));
            if one.runner != other.runner
                || one.depth() != other.depth()
                || !keeps_controls(one, other)
                || !keeps_controls(other, one)
            {
                return None;
            }
            if one.excludes(other) {
                continue;
            }
            if disturbs(one, other) || disturbs(other, one) {
                return None;
            }
            new.shares_array |= !one.streams().is_disjoint(&other.streams());
            for (first, second) in
                one.rows.iter().flat_map(|first| other.rows.iter().map(move |second| (first, second)))
            {
                if first.memory.origin == second.memory.origin && (first.is_write || second.is_write) {
                    let (_, [least, most]) = first.lead_over(second)?;
                    new.lag = new.lag.max(earlier.lag + most);
                    new.margin = new.margin.max(earlier.margin - least);
                    new.reach = new.reach.max(least.abs()).max(most.abs());
                }
            }
        }
        (!is_thread_bound && new.lag.max(new.margin).max(new.reach) <= LONGEST_SHIFT).then_some(new)
    }

    fn pays(&self, members: &[Member]) -> bool {
        let [first, .., last] = members else { return false };
        let shares_first = members[1..].iter().any(|member| {
            !member.stage.excludes(&first.stage) && !member.stage.streams().is_disjoint(&first.stage.streams())
        });
        if !last.shares_array || !shares_first {
            return false;
        }
        if !are_aligned(members) {
            return may_be_shifted(members, self.around);
        }
        if first.stage.depth() > 1 {
            return true;
        }
        // A sum that keeps its order would hold up light work that has vectors now.
        let streams: BTreeSet<Origin> = members.iter().flat_map(|member| member.stage.streams()).collect();
        let is_ordered = |stage: &Stage| {
            stage.carries && !effort::any_node(&stage.body, |node| matches!(node, Expr::Op(Op::Regroup, ..)))
        };
        let work: usize = members.iter().map(|member| effort::of(&member.stage.body)[0]).sum();
        let is_scalar =
            |member: &Member| effort::of(&member.stage.body)[1] > 0 || effort::lanes(&member.stage.body, 16).is_none();
        streams.len() <= MOST_STREAMS
            && (work >= 3 * DIVISION || !members.iter().any(|member| is_ordered(&member.stage)))
            && (members.iter().all(is_scalar) || !members.iter().any(is_scalar))
    }
}

/// Whether the value is the same before the stage as after it.
fn leaves_alone(stage: &Stage, value: &Expr) -> bool {
    stage.effects.spares(value)
        && !value
            .any(|node| node.place().and_then(Place::as_memory).is_some_and(|memory| memory.origin == Origin::Unknown))
        && !stage.reduced().any(|original| value.any(|node| may_reach(node, original)))
}

/// Whether this node may be, or lead to, the variable at an address.
fn may_reach(node: &Expr, address: &Expr) -> bool {
    match node {
        Expr::Global(_) => address.any(|part| part == node),
        Expr::Load(Place::Var(var, _)) | Expr::Address(Place::Var(var, _)) => address.mentions(*var),
        Expr::Load(Place::Memory(memory)) => {
            !matches!(address, Expr::Address(Place::Var(..)))
                && !matches!(memory.origin, Origin::Object(_) | Origin::Descriptor)
        }
        _ => false,
    }
}
