//! Combines the groups' parts in a fixed order, so that a real sum is the same on every run.
//!
//! Each group leaves its parts in device memory, and the last to do so combines them all. A part that finds no room
//! there is added atomically.

use super::Combination;
use crate::gpu::{Builder, Level, Team, field, volatile};
use crate::{replace_statements, statements};
use fortile_abi::{Control, MOST_JOINT_REDUCTIONS, PARTIAL_BYTES};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Construct, Expr, Kind, Leaf, Op, Origin, Place, Routine, Stmt, StmtKind, Ty};
use std::mem::offset_of;

/// The room that is asked for an array whose size is not constant.
const PARTIALS_OF_UNKNOWN_ARRAY: i64 = 1 << 14;

fn count(block: &[Stmt]) -> Option<i64> {
    let own = |statement: &Stmt| match &statement.kind {
        StmtKind::Do(header, _, body) => header.trip_count().as_int()?.checked_mul(count(body)?),
        StmtKind::If(_, then, otherwise) => Some(count(then)?.max(count(otherwise)?)),
        _ => Some(1),
    };
    block.iter().map(own).sum()
}

/// What leaves a real sum or product as it is.
fn identity(combination: &Combination) -> Option<Expr> {
    let ty = combination.total.ty();
    let value = match combination.value {
        Expr::Op(Op::Regroup, _, operands) => &operands[0],
        value => value,
    };
    match value {
        _ if !matches!(ty.kind, Kind::Real | Kind::Complex) => None,
        Expr::Op(Op::Add, ..) => Some(Expr::number(0, ty).unary(Op::Neg)),
        Expr::Op(Op::Mul, ..) => Some(Expr::number(1, ty)),
        _ => None,
    }
}

/// A walk over the combinations, which numbers them.
struct Pass {
    number: Place,
    control: Expr,
    groups: Expr,
}

impl Pass {
    fn has_room(&self) -> Expr {
        self.number.load().binary(Op::Lt, field(&self.control, offset_of!(Control, partial_count), Ty::I64).load())
    }

    fn partial(&self, group: Expr, ty: Ty) -> Place {
        let start = field(&self.control, offset_of!(Control, partials), Ty::PTR).load();
        let position = self.number.load() * self.groups.clone() + group;
        volatile(Place::at(start.offset(position * PARTIAL_BYTES as i64), ty, Origin::Unknown))
    }
}

impl Builder<'_, '_> {
    /// Atomic updates do as well for a scalar whose total does not depend on their order.
    pub(super) fn is_joint(&self, statement: &Stmt, team: &Team) -> bool {
        let Some(grid) = self.grid.as_ref().filter(|grid| grid.reductions.joint < MOST_JOINT_REDUCTIONS) else {
            return false;
        };
        let fits = |combination: Combination| {
            combination.total.as_memory().is_some_and(|total| grid.definitions.in_parameters(&total.base).is_some())
                && (statement.loop_depth() > 0 || identity(&combination).is_some())
        };
        team.is_common && statements(std::slice::from_ref(statement)).into_iter().filter_map(Combination::of).all(fits)
    }

    /// `step` is told whether the combination is of an array's element.
    fn pass(
        &mut self,
        block: &[Stmt],
        first: i64,
        mut step: impl FnMut(&mut Self, &mut Code, &Pass, &Combination, bool),
    ) -> Block {
        let (number, groups) =
            (self.function.temporary("number", Ty::I64), self.grid.as_ref().expect("it is a kernel").groups.clone());
        let (pass, mut code) =
            (Pass { number, control: self.services.control.clone(), groups }, Code::new(block[0].site));
        code.assign(&pass.number, first.into());
        for statement in block {
            let mut own = vec![statement.clone()];
            let indices: Vec<_> = statements(&own)
                .into_iter()
                .filter(|inner| inner.loop_depth() > 0)
                .flat_map(Stmt::targets)
                .filter_map(Place::as_var)
                .collect();
            let twins = edit::twins(&mut self.function, indices);
            edit::rename(&mut own, &twins);
            replace_statements(&mut own, &mut |inner| {
                let (Some(combination), mut code) = (Combination::of(&inner), Code::new(inner.site)) else {
                    return vec![inner];
                };
                step(self, &mut code, &pass, &combination, statement.loop_depth() > 0);
                code.assign(&pass.number, pass.number.load() + 1);
                code.block
            });
            code.block.extend(own);
        }
        code.block
    }

    fn leave_part(&mut self, code: &mut Code, pass: &Pass, combination: &Combination, team: &Team) {
        let group = self.grid.as_ref().expect("it is a kernel").group.clone();
        let (mut part, [mut leave, mut keep, mut add]) = (combination.part.load(), [code.site; 3].map(Code::new));
        if team.level == Level::Flat {
            part = self.gather_in_group(code, combination, part, team);
        }
        keep.assign(&pass.partial(group, part.ty()), part.clone());
        self.update(&mut add, combination, part, team);
        leave.branch(pass.has_room(), keep.block, add.block);
        if team.level == Level::Flat { self.on_first_thread(code, leave.block) } else { code.block.extend(leave.block) }
    }

    /// Whether this group is the last to have left its parts.
    fn is_last_group(&mut self, code: &mut Code, joint: usize) -> Expr {
        let grid = self.grid.as_mut().expect("it is a kernel");
        grid.scratch_bytes = grid.scratch_bytes.max(8);
        let (told, groups) = (Place::at(grid.scratch.load(), Ty::I64, Origin::Unknown), grid.groups.clone());
        let finished = field(&self.services.control, offset_of!(Control, finished_groups) + 8 * joint, Ty::I64);
        let [mut first, mut reset] = [code.inner(), code.inner()];
        first.call(None, Routine::GpuFence, Vec::new());
        let earlier = self.ask(&mut first, Routine::GpuAdd, vec![finished.address(), 1.into()], Ty::I64);
        first.call(None, Routine::GpuFence, Vec::new());
        first.assign(&told, groups - 1 - earlier);
        reset.assign(&volatile(finished), 0.into());
        first.branch(told.load().test(Op::Eq, 0), reset.block, Vec::new());
        self.on_first_thread(code, first.block);
        let is_last = code.save(&mut self.function, "is_last", told.load().test(Op::Eq, 0));
        code.call(None, Routine::GpuBarrier, Vec::new());
        is_last
    }

    /// The threads take the elements of an array in turn.
    fn finish_element(&mut self, code: &mut Code, pass: &Pass, combination: &Combination, is_last: &Expr, team: &Team) {
        let (grid, total) = (self.grid.as_ref().expect("it is a kernel"), combination.total);
        let [number, threads, thread] =
            [pass.number.load(), grid.threads.clone(), grid.thread.clone()].map(|own| own.narrow(Ty::I32));
        let (group, sum) = (edit::counter(&mut self.function, "group"), self.function.temporary("total", total.ty()));
        let [mut own, mut add] = [code.inner(), code.inner()];
        add.assign(&sum, combination.applied_to(sum.load(), pass.partial(edit::value(group), total.ty()).load()));
        own.assign(&sum, pass.partial(0.into(), total.ty()).load());
        own.count(group, 1.into(), pass.groups.clone() - 1, 1, add.block);
        self.update(&mut own, combination, sum.load(), team);
        let is_own = pass.has_room().and(number.binary(Op::Rem, threads).binary(Op::Eq, thread));
        code.branch(is_last.clone().conditional(is_own, false.into()), own.block, Vec::new());
    }

    /// The threads take the groups in turn.
    fn finish_scalar(&mut self, code: &mut Code, pass: &Pass, combination: &Combination, is_last: &Expr, team: &Team) {
        let (grid, total) = (self.grid.as_ref().expect("it is a kernel"), combination.total);
        let (thread, threads, has_work) =
            (grid.thread.clone(), grid.threads.clone(), is_last.clone().and(pass.has_room()));
        let (group, sum) = (edit::counter(&mut self.function, "group"), self.function.temporary("total", total.ty()));
        let [mut add, mut all, mut store, mut last] = [code.site; 4].map(Code::new);
        add.assign(&sum, combination.applied_to(sum.load(), pass.partial(edit::value(group), total.ty()).load()));
        all.count(group, thread, pass.groups.clone() - 1, threads, add.block);
        code.assign(&sum, identity(combination).expect("only those scalars are joint"));
        code.branch(has_work.clone(), all.block, Vec::new());
        let part = self.gather_in_group(code, combination, sum.load(), team);
        self.update(&mut store, combination, part, team);
        last.branch(has_work, store.block, Vec::new());
        self.on_first_thread(code, last.block);
    }

    pub(super) fn combine_jointly(&mut self, code: &mut Code, block: &[Stmt], team: &Team) {
        let tally = &mut self.grid.as_mut().expect("it is a kernel").reductions;
        let (first, joint) = (tally.partials, tally.joint);
        // An array of unknown size may fill all the room, so nothing can come after it.
        let is_known = count(block).is_some();
        let sizes = block.chunks(1).map(|statement| count(statement).unwrap_or(PARTIALS_OF_UNKNOWN_ARRAY));
        (tally.partials, tally.joint) =
            (first + sizes.sum::<i64>(), if is_known { joint + 1 } else { MOST_JOINT_REDUCTIONS });
        let mut block = block.to_vec();
        block.sort_by_key(|statement| count(std::slice::from_ref(statement)).unwrap_or(i64::MAX));

        code.block.extend(
            self.pass(&block, first, |this, code, pass, combination, _| this.leave_part(code, pass, combination, team)),
        );
        let mut everyone = code.inner();
        let is_last = self.is_last_group(&mut everyone, joint);
        everyone.block.extend(self.pass(&block, first, |this, code, pass, combination, is_array| match is_array {
            true => this.finish_element(code, pass, combination, &is_last, team),
            false => this.finish_scalar(code, pass, combination, &is_last, team),
        }));
        everyone.call(None, Routine::GpuBarrier, Vec::new());
        match team.level {
            Level::Lead => code.block.push(Construct::new(Leaf::Parallel, Vec::new(), everyone.block).at(code.site)),
            _ => code.block.extend(everyone.block),
        }
    }
}
