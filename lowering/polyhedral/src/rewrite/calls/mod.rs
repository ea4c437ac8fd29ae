//! Calls the vector versions of `declare simd` procedures, once for each strip of a loop.
//!
//! The body is cut at the calls, and each piece gets a loop of its own. Arguments, results and the variables that
//! cross a cut wait in rows. The original loop stays, for a procedure whose definition has made no version.

mod pieces;
mod stand_ins;

use super::in_turn;
use super::serial_loop::SerialLoop;
use crate::Change;
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::touches::{Iterations, touches};
use crate::model::propagate;
use crate::region::Setting;
use fortile_hir::edit::{self, Code, value};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Header, Op, Stmt, StmtKind, Ty, Unroll, jumps};
use pieces::{Pieces, Strip};
use std::collections::BTreeMap;
use std::slice;

/// In iterations; a multiple of what any loop of vectors takes in one step.
const STRIP: i64 = 128;
/// Fewer iterations do not repay the rows.
const FEWEST: i64 = 8;

pub fn in_strips(
    function: &mut Function,
    setting: &mut Setting,
    nest: &Stmt,
    live_after: &Live,
) -> Option<(Block, Vec<Change>)> {
    let (plain, calls) = stand_ins::replace(function, setting.symbols, nest)?;
    let SerialLoop { before, after, header, index, mut body, live, .. } = SerialLoop::of(function, &plain, live_after)?;
    if header.trip_count().as_int().is_some_and(|trips| trips < FEWEST) {
        return None;
    }

    let mut code = Code { block: before, site: nest.site };
    let header = code.with_saved_bounds(function, &header);
    let count = code.save(function, "count", header.trip_count());
    let [counter, first] = ["number", "strip"].map(|name| edit::counter(function, name));
    edit::substitute(&mut body, &BTreeMap::from([(index, header.value_at(value(counter)))]));
    let numbered = |lower: Expr, upper: Expr, body: Block| {
        let header = Header { index: edit::counter_place(counter), lower, upper, step: 1.into() };
        StmtKind::Do(Box::new(header), Unroll::default(), body).at(nest.site)
    };
    let effects = Effects::of(&[numbered(0.into(), count.clone() - 1, body.clone())]);
    let mut spelled_out = body.clone();
    // No statement reads what is sent, and yet it is needed.
    propagate(&mut spelled_out, &effects.vars.iter().copied().collect());
    let sharing = Iterations::of(&numbered(0.into(), count.clone() - 1, spelled_out))?.sharing();
    let pieces = Pieces::of(function, &body, &calls)?;
    let is_in_one_piece = |origin| {
        let is_touched = |piece: &&Block| touches(piece).iter().any(|touch| touch.memory.origin == origin);
        pieces.blocks.iter().filter(is_touched).count() <= 1
    };
    if !(sharing.origins.into_iter().all(is_in_one_piece)
        && pieces.keep_apart(&Liveness::at_start(&body, &live))
        && stand_ins::are_uniform(&body, &calls, &effects))
    {
        return None;
    }

    let mut step = code.inner();
    let length = step.save(function, "length", (count.clone() - value(first)).min(STRIP.into()));
    let strip = Strip { counter, first: value(first), length: length.clone(), longest: STRIP };
    let around = |piece| numbered(value(first), value(first) + length.clone() - 1, piece);
    pieces.run(function, &mut setting.origins, &mut step, &strip, &live, around);
    let mut strips = code.inner();
    strips.count(first, 0.into(), count.clone() - 1, STRIP, step.block);
    strips.assign(&header.index, header.value_at(count.clone()));

    let are_made = calls.iter().map(|call| Expr::Function(call.version).convert(Ty::I64).is_nonzero());
    let conditions = [count.test(Op::Ge, FEWEST)].into_iter().chain(are_made).chain(sharing.conditions);
    let original = jumps::duplicate(function, slice::from_ref(nest));
    code.branch(in_turn(conditions.collect()), [strips.block, after].concat(), original);
    let mut changes = Vec::from_iter(calls.into_iter().map(|call| Change::CalledInStrips { procedure: call.name }));
    changes.dedup();
    Some((code.block, changes))
}
