//! Vectorises the innermost loops that LLVM would leave alone, or would mask at a loss.

use super::congruences::{self, Leaps};
use super::partials::{self, Partials};
use super::upwind::{self, Alike};
use super::{Counted, compaction, tail};
use crate::analysis::effort::{self, DIVISION, is_costly};
use crate::analysis::liveness::Live;
use crate::analysis::measures::size;
use crate::analysis::strides::is_dense;
use crate::analysis::touches::{Iterations, Sharing, motion, sure_places, touches};
use crate::generate::lanes;
use crate::plan::cost::Motion;
use crate::{Change, Options};
use fortile_hir::edit::{self, Code, Origins};
use fortile_hir::effects::{Effects, mentions_any};
use fortile_hir::{Block, Expr, Function, Header, Kind, Op, Place, Stmt, StmtKind, Unroll, VarId, jumps};
use std::slice;

/// LLVM unrolls a loop with a constant count up to this, and then seldom finds its vectors again.
pub const SHORT_LOOP: i64 = 12;
/// In nodes of expressions. The tail is repeated for each lane.
const LARGEST_TAIL: usize = 160;
const LARGEST_BODY: usize = 6000;

pub fn vectorise(
    function: &mut Function,
    origins: &mut Origins,
    options: &Options,
    nest: &Stmt,
    live_after: &Live,
) -> Option<(Block, Vec<Change>)> {
    let whole = slice::from_ref(nest);
    let lanes = effort::lanes(whole, options.machine.vector_bytes).filter(|_| size(whole) <= LARGEST_BODY)?;
    let may_wait = || congruences::may_have_one(whole) || nest.any(|inner| lanes::search_test(inner).is_some());
    if effort::of(whole)[0] < 2 && !may_wait() {
        return None;
    }
    let counted = Counted::of(function, nest, live_after)?;
    let trips = counted.header.trip_count().as_int();
    let lanes = trips.map_or(lanes, |trips| lanes.min(1 << trips.clamp(1, 64).ilog2()));
    match trips {
        Some(..=SHORT_LOOP) => short_loop(function, counted, lanes),
        _ => Parts::of(function, origins, counted, lanes).filter(|parts| parts.pay(options))?.code(function, origins),
    }
}

fn short_loop(function: &mut Function, mut counted: Counted, lanes: u8) -> Option<(Block, Vec<Change>)> {
    let sharing = Iterations::of(&counted.nest())?.sharing();
    let [free, tail] = tail::split(function, counted.body.clone(), &counted.live, sharing.origins)?;
    let is_plain = tail.is_empty() && !has_branch(&free) && sharing.conditions.is_empty();
    if lanes < 4 || !is_plain || Weights::of(&free, counted.counter).gathered > 0 {
        return None;
    }
    let step = lanes::at_once(function, counted.counter, &free, &[], lanes, 1)?;
    let (end, change) =
        (counted.end_of_vectors(function, lanes, 0), Change::InVectors { lanes: lanes.into(), has_tail: false });
    Some((counted.in_steps(end, lanes, step, [Unroll::Fully; 2]), vec![change]))
}

/// A loop's body, divided into what runs in vectors and what then runs for one lane after another.
struct Parts {
    counted: Counted,
    lanes: u8,
    conditions: Vec<Expr>,
    alike: Option<Alike>,
    leaps: Option<Leaps>,
    partials: Partials,
    free: Block,
    tail: Block,
}

impl Parts {
    fn of(function: &mut Function, origins: &mut Origins, counted: Counted, lanes: u8) -> Option<Parts> {
        let Sharing { origins: shared, conditions } = Iterations::of(&counted.nest())?.sharing();
        let alike = upwind::assume_alike(function, &counted.body, counted.counter, lanes);
        let leaps = (lanes >= 4 && alike.is_none())
            .then(|| congruences::of(function, origins, &counted.body, counted.counter, lanes))
            .flatten();
        let body = alike.as_ref().map(|alike| &alike.body).or(leaps.as_ref().map(|leaps| &leaps.body));
        let partials = partials::of(function, origins, body.unwrap_or(&counted.body), counted.counter, lanes);
        let [free, tail] = tail::split(function, partials.body.clone(), &counted.live, shared)?;
        Some(Parts { counted, lanes, conditions, alike, leaps, partials, free, tail })
    }

    fn pay(&self, options: &Options) -> bool {
        let Parts { free, tail, .. } = self;
        let weights = Weights::of(free, self.counted.counter);
        let only_searches = tail.iter().all(|update| lanes::search_test(update).is_some());
        let ends_a_wait = only_searches && (self.leaps.is_some() || !tail.is_empty());
        // LLVM takes a stride that it does not know for one, and has no vectors for any other.
        let gathers = weights.gathered > 0 && is_costly(free);
        let is_ours = self.alike.is_some()
            || self.leaps.is_some()
            || gathers
            || self.partials.is_beyond_llvm
            || is_beyond_llvm(free, tail, options);
        self.lanes > 1
            && size(tail) <= LARGEST_TAIL
            && (ends_a_wait && weights.gathered == 0 || is_ours && weights.pays(self.lanes, tail))
    }

    fn code(self, function: &mut Function, origins: &mut Origins) -> Option<(Block, Vec<Change>)> {
        let Parts { mut counted, lanes, conditions, alike, leaps, partials, free, tail } = self;
        let may_overlap = partials.is_idempotent && tail.is_empty() && alike.is_none() && leaps.is_none();
        let mut changes = vec![Change::InVectors { lanes: lanes.into(), has_tail: !tail.is_empty() }];
        // The tail may update a lane's total, which it finds only during the lane's own vector.
        let listed = (alike.is_none() && partials.step.is_empty() && lanes >= 4)
            .then(|| compaction::listed(function, origins, counted.counter, [&free, &tail], lanes))
            .flatten();
        let (mut step, strips) = match listed {
            Some((step, strips)) => (step, Some(strips)),
            None => (lanes::at_once(function, counted.counter, &free, &tail, lanes, 1)?, None),
        };
        if let Some(leaps) = leaps {
            counted.before.block.extend(leaps.start);
            step = [leaps.before, step, leaps.after].concat();
            changes.push(Change::JumpedAhead);
        }
        if let Some(alike) = alike {
            step = where_alike(function, &counted, alike, lanes, step);
        }
        let step = [partials.step, step].concat();
        if may_overlap {
            let [holds, last] = counted.last_vector(function, lanes, conditions);
            let steps = counted.in_overlapping_steps(function, last, lanes, step);
            return Some((counted.either(holds, [partials.start, steps, partials.finish].concat()), changes));
        }
        let (end, mut code) = (counted.end_where(function, lanes, conditions), Code::new(counted.site()));
        let lower = counted.header.lower.clone();
        changes.extend(strips.is_some().then_some(Change::Listed));
        match strips {
            Some(strips) => strips.run(&mut code, lower.clone(), end.clone(), step),
            None => code.count(counted.counter, lower.clone(), end.clone() - 1, i64::from(lanes), step),
        }
        let (whole, mut guarded) = ([partials.start, code.block, partials.finish].concat(), Code::new(counted.site()));
        guarded.branch(lower.binary(Op::Lt, end.clone()), whole, Vec::new());
        Some((counted.finish(guarded.block, end, Unroll::NorVectorise), changes))
    }
}

/// Runs `step` if the lanes choose alike, and otherwise the original body for each.
fn where_alike(function: &mut Function, counted: &Counted, alike: Alike, lanes: u8, step: Block) -> Block {
    let (mut choice, first) = (Code { block: alike.test, site: counted.site() }, edit::value(counted.counter));
    let header = Header { lower: first.clone(), upper: first + (i64::from(lanes) - 1), ..counted.header.clone() };
    let singly = StmtKind::Do(Box::new(header), Unroll::NorVectorise, jumps::duplicate(function, &counted.original));
    choice.branch(alike.holds, step, vec![singly.at(counted.site())]);
    choice.block
}

fn has_branch(block: &[Stmt]) -> bool {
    block.iter().any(|statement| !statement.blocks().is_empty())
}

fn is_beyond_llvm(free: &[Stmt], tail: &[Stmt], options: &Options) -> bool {
    let is_regrouped = |statement: &Stmt| match &statement.kind {
        StmtKind::Assign(Place::Var(..), Expr::Op(op, ty, _)) => {
            options.fast_math || matches!(op, Op::Regroup | Op::Min | Op::Max) || ty.kind == Kind::Integer
        }
        StmtKind::Assign(Place::Var(..), _) => true,
        _ => false,
    };
    let set_anyway = sure_places(free, false);
    let is_masked_at_a_loss = |statement: &Stmt| {
        let sets_again =
            |arm: &Block| touches(arm).iter().any(|touch| touch.is_write && set_anyway.contains(&touch.memory));
        statement.blocks().into_iter().any(|arm| is_costly(arm) || sets_again(arm))
    };
    !tail.iter().all(is_regrouped) || free.iter().any(is_masked_at_a_loss)
}

/// What one iteration does.
struct Weights {
    arithmetic: usize,
    scalar_arithmetic: usize,
    adjacent: usize,
    gathered: usize,
}

impl Weights {
    fn of(body: &[Stmt], index: VarId) -> Weights {
        let ([arithmetic, scalar_arithmetic], changed) = (effort::of(body), Effects::of(body).vars);
        let (mut weights, mut seen) = (Weights { arithmetic, scalar_arithmetic, adjacent: 0, gathered: 0 }, Vec::new());
        for touch in touches(body) {
            if seen.contains(&touch) {
                continue;
            }
            match motion(touch.memory, index, |part| mentions_any(part, &changed)) {
                Motion::Still => {}
                Motion::Contiguous if is_dense(touch.memory) => weights.adjacent += 1,
                Motion::Contiguous | Motion::Strided => weights.gathered += 1,
            }
            seen.push(touch);
        }
        weights
    }

    fn pays(&self, lanes: u8, tail: &[Stmt]) -> bool {
        let unchanged = self.scalar_arithmetic + 2 * effort::of(tail).iter().sum::<usize>();
        let alone = self.arithmetic + self.adjacent + self.gathered + unchanged;
        // Masks add about half to the work in vectors, and a gathered element must also be put in its lane.
        let together =
            (3 * (self.arithmetic + self.adjacent)).div_ceil(2 * usize::from(lanes)) + 2 * self.gathered + unchanged;
        (tail.is_empty() || self.arithmetic >= DIVISION) && 5 * together <= 4 * alone
    }
}
