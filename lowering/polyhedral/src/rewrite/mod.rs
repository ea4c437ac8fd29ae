//! Transformations that keep the order of a loop's statements, and whose legality the subscripts alone decide.
//!
//! They need no model, so their cost grows only with the size of the code, and they take bodies of any length.

mod branches;
pub mod columns;
pub mod innermost;
pub mod reservations;
pub mod rows;
pub mod sweeps;
mod tail;
mod upwind;
mod work_arrays;

use crate::analysis::liveness::{Live, Liveness};
use crate::model::{SerialForm, propagate};
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Header, Site, Stmt, StmtKind, Unroll, VarId};
use std::collections::BTreeMap;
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
        let mut form = SerialForm::of(function, slice::from_ref(nest), &[]).ok()?.body;
        let (liveness, position) =
            (Liveness::of(&form, live_after), form.iter().position(|part| matches!(part.kind, StmtKind::Do(..)))?);
        let live = liveness.inside(&form[position], &liveness.after_each(&form, live_after)[position]);
        let after = form.split_off(position + 1);
        let StmtKind::Do(header, Unroll::AsLlvmChooses, original) = form.pop()?.kind else { return None };
        let index = header
            .index
            .as_var()
            .filter(|index| header.step.as_int() == Some(1) && !Effects::of(&original).vars.contains(index))?;
        let (mut before, counter, mut body) =
            (Code { block: form, site: nest.site }, edit::counter(function, "lane"), original.clone());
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
