//! Transformations that keep the order of a loop's statements, and whose legality the subscripts alone decide.
//!
//! They need no model, so their cost grows only with the size of the code, and they take bodies of any length.

mod branches;
pub mod calls;
pub mod columns;
mod compaction;
mod congruences;
pub mod flattening;
pub mod innermost;
pub mod interior;
pub mod invariants;
pub mod pairs;
mod partials;
pub mod records;
pub mod recurrences;
pub mod reservations;
pub mod rows;
mod serial_loop;
mod stack_row;
pub mod sweeps;
mod tail;
pub mod unrolled;
mod upwind;
pub mod while_loops;
mod work_arrays;

use crate::analysis::liveness::Live;
use crate::analysis::measures::is_loop;
use crate::analysis::touches::sure_reads;
use crate::model::propagate;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable};
use fortile_hir::{Block, Expr, Function, Header, Kind, Op, Place, Site, Stmt, StmtKind, Unroll, VarId, jumps};
use serial_loop::SerialLoop;
use std::collections::{BTreeMap, HashMap};
use std::slice;

/// A loop with the step one, whose first iterations are to run in another form.
struct Counted {
    /// What takes the place of a `simd` directive's clauses, and saves the bounds.
    before: Code,
    after: Block,
    header: Header,
    original: Block,
    /// Counts in 64 bits. The body has this for its index, and its subscripts are spelled out.
    counter: VarId,
    body: Block,
    /// After each iteration.
    live: Live,
}

impl Counted {
    fn of(function: &mut Function, nest: &Stmt, live_after: &Live) -> Option<Counted> {
        let SerialLoop { before, after, header, index, body: original, live, .. } =
            SerialLoop::of(function, slice::from_ref(nest), live_after).filter(|found| {
                matches!(found.unroll, Unroll::AsLlvmChooses) && found.header.step.as_int() == Some(1)
            })?;
        let (mut before, counter, mut body) =
            (Code { block: before, site: nest.site }, edit::counter(function, "lane"), original.clone());
        edit::substitute(&mut body, &BTreeMap::from([(index, edit::value(counter).narrow(header.index.ty()))]));
        branches::select_indices(function, &mut body);
        propagate(&mut body, &live);
        branches::merge_arms(function, &mut body);
        Some(Counted {
            header: before.with_saved_bounds(function, &header),
            before,
            after,
            original,
            counter,
            body,
            live,
        })
    }

    /// Reads once, before the loop, the elements that the bounds of its inner loops read in each iteration.
    fn save_inner_bounds(&mut self, function: &mut Function) {
        let effects = Effects::of(slice::from_ref(&self.nest()));
        let sure = self.body.iter().take_while(|statement| jumps::is_closed(slice::from_ref(statement)));
        let mut reads = Vec::new();
        for bound in sure.filter(|statement| is_loop(statement)).flat_map(Stmt::expressions) {
            sure_reads(bound, &mut reads);
        }
        let reads: Vec<Place> = reads.into_iter().map(|memory| memory.clone().into()).collect();
        let mut saved = HashMap::new();
        for read in reads {
            if read.ty().kind == Kind::Integer
                && effects.spares(&read.load())
                && !is_speculable(&read.load())
                && !saved.contains_key(&read)
            {
                let is_entered = self.header.lower.clone().binary(Op::Le, self.header.upper.clone());
                let copy = function.temporary("bound", read.ty());
                self.before.assign(&copy, is_entered.conditional(read.load(), Expr::number(0, read.ty())));
                saved.insert(read, copy);
            }
        }
        edit::change_loads(&mut self.body, &mut |place| {
            if let Some(copy) = saved.get(place) {
                *place = copy.clone();
            }
        });
    }

    fn site(&self) -> Site {
        self.before.site
    }

    /// The loop around the new body.
    fn nest(&self) -> Stmt {
        let header = Header { index: edit::counter_place(self.counter), ..self.header.clone() };
        StmtKind::Do(Box::new(header), Unroll::default(), self.body.clone()).at(self.site())
    }

    /// The index that follows the most whole vectors that leave `spare` iterations.
    fn end_of_vectors(&mut self, function: &mut Function, lanes: u8, spare: i64) -> Expr {
        let count = (self.header.trip_count() - spare).max(0.into()).and((-i64::from(lanes)).into());
        self.before.save(function, "end", self.header.lower.clone() + count)
    }

    /// The same with none to spare, or the first index unless the conditions hold.
    fn end_where(&mut self, function: &mut Function, lanes: u8, conditions: Vec<Expr>) -> Expr {
        let end = self.end_of_vectors(function, lanes, 0);
        match conditions.is_empty() {
            true => end,
            false => self.before.save(function, "end", in_turn(conditions).select(end, self.header.lower.clone())),
        }
    }

    /// Runs `step` for so many iterations at a time until `end`, and then the original loop.
    fn in_steps(self, end: Expr, lanes: u8, step: Block, [steps, rest]: [Unroll; 2]) -> Block {
        let header = Header {
            index: edit::counter_place(self.counter),
            lower: self.header.lower.clone(),
            upper: end.clone() - 1,
            step: i64::from(lanes).into(),
        };
        let first = vec![StmtKind::Do(Box::new(header), steps, step).at(self.site())];
        self.finish(first, end, rest)
    }

    /// Whether the loop fills a vector and the conditions hold, and the index from which its last vector starts.
    fn last_vector(&mut self, function: &mut Function, lanes: u8, conditions: Vec<Expr>) -> [Expr; 2] {
        let last = self.before.save(function, "last", self.header.upper.clone() - (i64::from(lanes) - 1));
        let fills_one = self.header.lower.clone().binary(Op::Le, last.clone());
        [self.before.save(function, "holds", in_turn([vec![fills_one], conditions].concat())), last]
    }

    /// Runs `step` for all iterations, so many at a time. The one from `last` on may repeat some.
    fn in_overlapping_steps(&self, function: &mut Function, last: Expr, lanes: u8, step: Block) -> Block {
        let (unclamped, mut code) = (edit::counter(function, "step"), Code::new(self.site()));
        let mut clamped = code.inner();
        clamped.assign(&edit::counter_place(self.counter), edit::value(unclamped).min(last));
        let [lower, upper] = [&self.header.lower, &self.header.upper].map(Expr::clone);
        code.count(unclamped, lower, upper, i64::from(lanes), [clamped.block, step].concat());
        code.block
    }

    /// Runs `whole` in the place of the original loop if the condition holds.
    fn either(self, holds: Expr, whole: Block) -> Block {
        let (Header { lower, upper, step, .. }, mut code) = (self.header.clone(), Code::new(self.site()));
        code.branch(holds.clone(), whole, Vec::new());
        self.finish(code.block, holds.select(upper + step, lower), Unroll::NorVectorise)
    }

    /// Runs `first`, and then the original loop from the index `next` on.
    fn finish(mut self, first: Block, next: Expr, rest: Unroll) -> Block {
        self.before.block.extend(first);
        self.before.push(StmtKind::Do(Box::new(Header { lower: next, ..self.header }), rest, self.original));
        [self.before.block, self.after].concat()
    }
}

/// Each is tested only if those before it hold.
pub fn in_turn(conditions: Vec<Expr>) -> Expr {
    conditions.into_iter().rfold(true.into(), |rest, test| test.conditional(rest, false.into()))
}
