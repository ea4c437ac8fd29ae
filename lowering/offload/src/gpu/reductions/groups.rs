//! Combines one number from each thread of a group, always in the same order: in each warp, and then in shared memory.

use super::Combination;
use crate::gpu::{Builder, Level, Team};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Kind, Op, Origin, Place, Routine, StmtKind, Ty};

/// The threads that each gather part of a group's values, for the first of them to finish.
const BRANCHES: i64 = 16;
/// The distances of the shuffles in a warp of 32.
const DISTANCES: [i64; 5] = [16, 8, 4, 2, 1];

impl Builder<'_, '_> {
    fn shuffled(&mut self, code: &mut Code, value: Expr, distance: i64) -> Expr {
        let ty = value.ty();
        if ty.kind == Kind::Complex {
            let parts =
                [Op::RealPart, Op::ImaginaryPart].map(|part| self.shuffled(code, value.clone().unary(part), distance));
            return Expr::Op(Op::MakeComplex, ty, parts.into());
        }
        let mut shuffle = |word: Expr| {
            self.ask(code, Routine::GpuShuffle, vec![word.reinterpret(Ty::I32), Expr::Int(distance, Ty::I32)], Ty::I32)
        };
        if ty.bytes < 8 {
            return shuffle(value).reinterpret(ty);
        }
        let bits = value.reinterpret(Ty::I64);
        let [low, high] =
            [bits.clone(), bits.binary(Op::ShiftRight, 32.into())].map(|half| shuffle(half).reinterpret(Ty::I64));
        high.binary(Op::ShiftLeft, 32.into()).or(low.and(0xffff_ffff.into())).reinterpret(ty)
    }

    /// Every thread of the group comes here, or under `Level::Part` every thread of the team. Only the first has the
    /// result, and `on_first_thread` must follow.
    pub(super) fn gather_in_group(
        &mut self,
        code: &mut Code,
        combination: &Combination,
        part: Expr,
        team: &Team,
    ) -> Expr {
        let (ty, grid) = (part.ty(), self.grid.as_mut().expect("only a kernel has groups"));
        grid.scratch_bytes = grid.scratch_bytes.max(grid.most_threads * i64::from(ty.bytes));
        let values = edit::Scratch { base: grid.scratch.load(), ty, origin: Origin::Unknown };
        let (thread, threads) =
            (grid.thread.clone(), if team.level == Level::Part { &team.threads } else { &grid.threads }.clone());
        let (own, slot) =
            (self.function.temporary("part", ty), |position: &Expr| Place::from(values.at([(position.clone(), 1)])));
        code.assign(&own, part);

        let (mut width, mut in_warp) = (Expr::from(1), code.inner());
        if team.level != Level::Part {
            for distance in DISTANCES {
                let other = self.shuffled(&mut in_warp, own.load(), distance);
                in_warp.assign(&own, combination.applied_to(own.load(), other));
            }
            let lanes = self.ask(code, Routine::GpuLanes, Vec::new(), Ty::I64);
            let is_whole = threads.clone().and(lanes.clone() - 1).test(Op::Eq, 0);
            width = code.save(&mut self.function, "width", is_whole.select(lanes, 1.into()));
            code.branch(width.clone().test(Op::Gt, 1), in_warp.block, Vec::new());
        }
        let bits = Expr::math(fortile_hir::Math::TrailingZeros, [width.clone()]);
        let [position, count] = [&thread, &threads].map(|number| number.clone().binary(Op::ShiftRight, bits.clone()));
        let store = StmtKind::Assign(slot(&position), own.load()).at(code.site);
        code.branch(thread.clone().and(width - 1).test(Op::Eq, 0), vec![store], Vec::new());
        code.call(None, Routine::GpuBarrier, Vec::new());

        let other = edit::counter(&mut self.function, "other");
        let gather =
            StmtKind::Assign(own.clone(), combination.applied_to(own.load(), slot(&edit::value(other)).load()))
                .at(code.site);
        let [mut branch, mut root] = [code.inner(), code.inner()];
        branch.assign(&own, slot(&thread).load());
        branch.count(other, thread.clone() + BRANCHES, count.clone() - 1, BRANCHES, vec![gather.clone()]);
        branch.assign(&slot(&thread), own.load());
        let workers = count.min(BRANCHES.into());
        code.branch(thread.clone().binary(Op::Lt, workers.clone()), branch.block, Vec::new());
        code.call(None, Routine::GpuBarrier, Vec::new());
        root.count(other, 1.into(), workers - 1, 1, vec![gather]);
        code.branch(thread.test(Op::Eq, 0), root.block, Vec::new());
        own.load()
    }

    /// The others wait, so that the shared memory is free again.
    pub(super) fn on_first_thread(&mut self, code: &mut Code, block: Block) {
        let thread = self.grid.as_ref().expect("only a kernel has groups").thread.clone();
        code.branch(thread.test(Op::Eq, 0), block, Vec::new());
        code.call(None, Routine::GpuBarrier, Vec::new());
    }
}
