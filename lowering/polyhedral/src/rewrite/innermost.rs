//! Vectorises the innermost loops that LLVM would leave alone, or would mask at a loss.

use super::upwind::{self, Alike};
use super::{Counted, partials, tail};
use crate::analysis::effort::{self, DIVISION, is_costly};
use crate::analysis::liveness::Live;
use crate::analysis::measures::size;
use crate::analysis::strides::is_dense;
use crate::analysis::touches::{Iterations, motion, sure_places, touches};
use crate::generate::lanes;
use crate::plan::cost::Motion;
use crate::{Change, Options};
use fortile_hir::edit::Origins;
use fortile_hir::edit::{self, Code};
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
) -> Option<(Block, Change)> {
    let whole = slice::from_ref(nest);
    let lanes = effort::lanes(whole, options.machine.vector_bytes).filter(|_| size(whole) <= LARGEST_BODY)?;
    if effort::of(whole)[0] < 2 {
        return None;
    }
    let mut counted = Counted::of(function, nest, live_after)?;
    let trips = counted.header.trip_count().as_int();
    let lanes = trips.map_or(lanes, |trips| lanes.min(1 << trips.clamp(1, 64).ilog2()));
    let is_short = trips.is_some_and(|trips| trips <= SHORT_LOOP);
    let sharing = Iterations::of(&counted.nest())?.sharing();
    let alike = upwind::assume_alike(function, &counted.body, counted.counter, lanes);
    let body = alike.as_ref().map_or(&counted.body, |alike| &alike.body);
    let partials = partials::of(function, origins, body, counted.counter, lanes);
    let [free, tail] =
        tail::split(function, if is_short { body } else { &partials.body }.clone(), &counted.live, sharing.origins)?;
    let weights = Weights::of(&free, counted.counter);
    let pays = match is_short {
        true => {
            lanes >= 4
                && tail.is_empty()
                && weights.gathered == 0
                && !has_branch(&free)
                && sharing.conditions.is_empty()
        }
        false => {
            // LLVM takes a stride that it does not know for one, and has no vectors for any other.
            let gathers = weights.gathered > 0 && is_costly(&free);
            lanes > 1
                && (alike.is_some() || gathers || partials.is_mixed || is_beyond_llvm(&free, &tail, options))
                && weights.pays(lanes, &tail)
        }
    };
    if !pays {
        return None;
    }
    let mut step = lanes::at_once(function, counted.counter, &free, &tail, lanes, 1)?;
    if let Some(Alike { test, holds, .. }) = alike {
        let (mut choice, mut singly, first) =
            (Code { block: test, site: nest.site }, Code::new(nest.site), edit::value(counted.counter));
        let header = Header { lower: first.clone(), upper: first + (i64::from(lanes) - 1), ..counted.header.clone() };
        singly.push(StmtKind::Do(
            Box::new(header),
            Unroll::NorVectorise,
            jumps::duplicate(function, &counted.original),
        ));
        choice.branch(holds, step, singly.block);
        step = choice.block;
    }
    let mut finish = Vec::new();
    if !is_short {
        counted.before.block.extend(partials.start);
        (step, finish) = ([partials.step, step].concat(), partials.finish);
    }
    let end = counted.end_where(function, lanes, sharing.conditions);
    let unrolls = if is_short { [Unroll::Fully; 2] } else { [Unroll::Never, Unroll::NorVectorise] };
    let change = Change::InVectors { lanes: lanes.into(), has_tail: !tail.is_empty() };
    Some((counted.in_steps(end, lanes, [step, finish], unrolls), change))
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
        (tail.is_empty() || self.arithmetic >= DIVISION) && size(tail) <= LARGEST_TAIL && 5 * together <= 4 * alone
    }
}
