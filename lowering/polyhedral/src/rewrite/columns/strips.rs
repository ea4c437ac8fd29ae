//! Moves the loop over a strip of columns inside the loops and branches of its body.

use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::touches::Iterations;
use crate::generate::jam::assigned;
use crate::generate::lanes;
use crate::region::Setting;
use crate::rewrite::stack_row::Row;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable, mentions_any};
use fortile_hir::{Block, Expr, Function, Header, Origin, Place, Stmt, StmtKind, Subscript, Unroll, VarId, jumps};
use std::collections::{BTreeMap, BTreeSet};

fn has_counted_loop(statement: &Stmt) -> bool {
    statement.any(|inner| matches!(inner.kind, StmtKind::Do(..)))
}

/// Leaves no counted loop under a branch that columns take differently: the branch moves inside, as `guard` does.
pub fn inside_out(
    function: &mut Function,
    block: &[Stmt],
    guard: &Expr,
    iterations: &Iterations,
    live: &Live,
) -> Option<Block> {
    let mut code = Code::new(block.first().map(|first| first.site).unwrap_or_default());
    let StmtKind::Do(_, _, whole) = &iterations.nest.kind else { return None };
    let (varying, is_guarded) = (assigned(whole), guard.as_int().is_none());
    let is_uniform = |control: &Expr| {
        !control.mentions(iterations.index)
            && !mentions_any(control, &varying)
            && iterations.effects.spares_memory_of(control)
            && (!is_guarded || is_speculable(control))
    };
    for stretch in stretches(block) {
        let mut statement = stretch[0].clone();
        code.site = statement.site;
        match &mut statement.kind {
            _ if jumps::labels(stretch) != jumps::destinations(stretch) => return None,
            _ if !has_counted_loop(&stretch[0]) => {
                code.branch(guard.clone(), stretch.to_vec(), Vec::new());
                continue;
            }
            StmtKind::Do(header, _, body) => {
                let index = header.index.as_var().filter(|index| !varying.contains(index) && !live.contains(*index))?;
                let shows_if_run =
                    is_guarded && (header.step.as_int().is_none() || is_read_outside_its_loops(whole, index));
                if shows_if_run || ![&header.lower, &header.upper, &header.step].into_iter().all(is_uniform) {
                    return None;
                }
                *body = inside_out(function, body, guard, iterations, live)?;
            }
            StmtKind::If(condition, then, otherwise) if is_uniform(condition) && !is_guarded => {
                for arm in [then, otherwise] {
                    *arm = inside_out(function, arm, guard, iterations, live)?;
                }
            }
            StmtKind::If(condition, then, otherwise) => {
                let holds = code.save(function, "holds", guard.clone().conditional(condition.clone(), false.into()));
                for (arm, own) in [(then, holds.clone()), (otherwise, guard.clone().and(!holds))] {
                    let own = code.save(function, "holds", own);
                    code.block.extend(inside_out(function, arm, &own, iterations, live)?);
                }
                continue;
            }
            _ => return None,
        }
        code.block.push(statement);
    }
    Some(code.block)
}

pub fn is_read_outside_its_loops(block: &[Stmt], index: VarId) -> bool {
    block.iter().any(|statement| {
        let counts_it = matches!(&statement.kind, StmtKind::Do(header, ..) if header.index.as_var() == Some(index));
        statement.expressions().into_iter().any(|expr| expr.mentions(index))
            || (!counts_it && statement.blocks().into_iter().any(|inner| is_read_outside_its_loops(inner, index)))
    })
}

fn stretches(block: &[Stmt]) -> impl Iterator<Item = &[Stmt]> {
    block.chunk_by(|one, next| !has_counted_loop(one) && !has_counted_loop(next))
}

/// Which stretch of the body must take the columns in order. Nothing if that would not do.
pub fn ordered_stretch(body: &[Stmt], carried: &BTreeSet<VarId>, shared: &BTreeSet<Origin>) -> Option<Order> {
    let is_carried = |place: &Place| {
        place.as_var().is_some_and(|var| carried.contains(&var))
            || place.as_memory().is_some_and(|memory| shared.contains(&memory.origin))
    };
    let mut order = Order::Free;
    for (number, stretch) in stretches(body).enumerate() {
        let mut carries = false;
        stretch.iter().for_each(|statement| statement.walk_places(&mut |place, _| carries |= is_carried(place)));
        match order {
            _ if !carries => {}
            Order::Free if !has_counted_loop(&stretch[0]) => order = Order::KeptIn(number),
            Order::Free | Order::KeptIn(_) => return None,
        }
    }
    Some(order)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Free,
    KeptIn(usize),
}

pub struct Strips<'a, 's> {
    pub function: &'a mut Function,
    pub setting: &'a mut Setting<'s>,
    pub liveness: Liveness,
    /// Of a column in its strip, without the stride.
    pub lane: Subscript,
    pub counter: VarId,
    /// The last column of the strip.
    pub stop: Expr,
    pub lanes: u8,
    pub width: i64,
    /// The variables of which each column has its own, and the rows of those that outlast a stretch.
    pub private: BTreeSet<VarId>,
    pub rows: BTreeMap<VarId, Place>,
}

impl Strips<'_, '_> {
    pub fn block(&mut self, block: &[Stmt], after: &Live, order: Order) -> Option<Block> {
        let (afters, mut done, mut strips) = (self.liveness.after_each(block, after), 0, Vec::new());
        for (number, stretch) in stretches(block).enumerate() {
            done += stretch.len();
            if !has_counted_loop(&stretch[0]) {
                strips.push(self.stretch(stretch, &afters[done - 1], order == Order::KeptIn(number))?);
                continue;
            }
            let (mut control, inside) = (stretch[0].clone(), self.liveness.inside(&stretch[0], &afters[done - 1]));
            for inner in control.blocks_mut() {
                *inner = self.block(inner, &inside, Order::Free)?;
            }
            if let StmtKind::Do(_, unroll, _) = &mut control.kind {
                *unroll = Unroll::NorVectorise;
            }
            strips.push(control);
        }
        Some(strips)
    }

    fn stretch(&mut self, stretch: &[Stmt], after: &Live, is_ordered: bool) -> Option<Stmt> {
        let set = Effects::of(stretch).vars;
        let kept: Vec<VarId> =
            self.private.iter().copied().filter(|var| set.contains(var) && after.contains(*var)).collect();
        let needed = Liveness::at_start(stretch, &kept.iter().copied().collect());
        let mut code = Code::new(stretch[0].site);
        for var in self.private.clone().into_iter().filter(|&var| needed.contains(var)) {
            let (ty, row) = (self.function.vars[var].ty, self.row(var));
            code.assign(&Place::Var(var, ty), row.load().convert(ty));
        }
        code.block.extend_from_slice(stretch);
        for var in kept {
            let (ty, row) = (self.function.vars[var].ty, self.row(var));
            code.assign(&row, Place::Var(var, ty).load().convert(row.ty()));
        }
        let (step, unroll, body) = match is_ordered {
            true => (1, Unroll::AsLlvmChooses, jumps::duplicate(self.function, &code.block)),
            false => (
                self.lanes,
                Unroll::NorVectorise,
                lanes::at_once(self.function, self.counter, &code.block, &[], self.lanes, 1)?,
            ),
        };
        let header = Header {
            index: edit::counter_place(self.counter),
            lower: self.lane.lower.clone(),
            upper: self.stop.clone(),
            step: i64::from(step).into(),
        };
        Some(StmtKind::Do(Box::new(header), unroll, body).at(code.site))
    }

    /// A column's element of the row that stands for a variable.
    fn row(&mut self, var: VarId) -> Place {
        let make = || {
            let ty = self.function.vars[var].ty;
            let row = Row::new(self.function, &mut self.setting.origins, ty, self.width);
            row.element(self.lane.index.clone(), self.lane.lower.clone())
        };
        self.rows.entry(var).or_insert_with(make).clone()
    }
}
