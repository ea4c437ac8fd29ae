//! Each thread's private memory: a frame of bounded size, and two stacks on the heap.
//!
//! In the arena a block is in one piece. In the column its words take turns with those of the group's other threads, as a
//! GPU wants, so only an array whose address goes nowhere else can lie there.

mod columns;
mod frames;
mod usage;

pub use frames::Frames;
pub use usage::Usage;

use super::Builder;
use super::library::Helper;
use fortile_hir::edit::Code;
use fortile_hir::{Block, Expr, Op, Place, Ty, VarId};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq)]
enum Stack {
    Arena,
    Column,
}

impl Builder<'_, '_> {
    fn take(&mut self, code: &mut Code, stack: Stack, memory: Place, bytes: Expr) {
        let (helper, home) = match stack {
            Stack::Arena => (Helper::Malloc, self.services.arena.clone()),
            Stack::Column => (Helper::TakeColumn, self.services.control.clone()),
        };
        self.library(code, Some(memory.clone()), helper, vec![home, bytes]);
        let mut failure = code.inner();
        self.fail(
            &mut failure,
            "error: this thread's part of the GPU's heap is full; raise FORTILE_GPU_HEAP",
            1.into(),
        );
        code.branch(memory.load().test(Op::Eq, 0), failure.block, Vec::new());
    }

    pub(super) fn allocate(&mut self, code: &mut Code, memory: Place, bytes: Expr) {
        self.take(code, Stack::Arena, memory, bytes);
    }

    pub(super) fn free(&mut self, code: &mut Code, memory: Expr) {
        self.library(code, None, Helper::Free, vec![memory]);
    }

    /// Each thread starts with an empty arena of `bytes`, if the runtime gave any, and must leave it so.
    pub(super) fn with_arena(&mut self, body: Block, bytes: Expr) -> Block {
        let [mut code, mut start, mut end, mut failure] = [(); 4].map(|()| Code::new(self.function.site()));
        let (arena, last) = (self.services.arena.clone(), self.function.temporary("last", Ty::PTR));
        self.library(&mut start, None, Helper::StartArena, vec![arena.clone(), bytes.clone()]);
        self.library(&mut end, Some(last.clone()), Helper::LastInUse, vec![arena]);
        self.fail(&mut failure, "error: memory that is allocated on a GPU must be freed in the same region", 1.into());
        end.branch(last.load().is_nonzero(), failure.block, Vec::new());
        code.branch(bytes.clone().is_nonzero(), start.block, Vec::new());
        code.block.extend(body);
        code.branch(bytes.is_nonzero(), end.block, Vec::new());
        code.block
    }

    /// Moves the buffers into one block of the stack, which lasts as long as the body.
    fn spill(&mut self, body: &mut Block, stack: Stack, buffers: &BTreeSet<VarId>, threads: &Expr) {
        let (memory, mut addresses, mut bytes) = (self.function.temporary("spilled", Ty::PTR), BTreeMap::new(), 0);
        for &buffer in buffers {
            let offset = if stack == Stack::Column { threads.clone() * bytes } else { bytes.into() };
            addresses.insert(buffer, memory.load().offset(offset));
            bytes += self.function.vars[buffer].buffer.unwrap_or(0).next_multiple_of(16) as i64;
        }
        for statement in body.iter_mut() {
            statement.rewrite(&mut |part| match part {
                Expr::Address(Place::Var(var, _)) => addresses.get(var).cloned(),
                _ => None,
            });
        }
        let [mut start, mut end] = [self.function.site(); 2].map(Code::new);
        self.take(&mut start, stack, memory.clone(), bytes.into());
        match stack {
            Stack::Arena => self.free(&mut end, memory.load()),
            Stack::Column => {
                self.library(&mut end, None, Helper::ResetColumn, vec![self.services.control.clone(), memory.load()])
            }
        }
        *body = [start.block, std::mem::take(body), end.block].concat();
    }

    /// The body has no constructs, so each buffer in it is one thread's.
    pub(super) fn place_private_memory(&mut self, body: &mut Block) -> Usage {
        let largest = self.generator.frames.largest_kept(self.function.id);
        let mut large = frames::buffers(&self.function, body);
        large.retain(|_, bytes| *bytes > largest);
        let (mut large, threads): (BTreeSet<VarId>, _) =
            (large.into_keys().collect(), self.function.temporary("threads", Ty::I64));
        if let Some(buffers) = self.interleave_arrays(body, &large, &threads.load()) {
            self.spill(body, Stack::Column, &buffers, &threads.load());
            let mut start = Code::new(self.function.site());
            start.call(Some(threads.clone()), fortile_hir::Routine::GpuThreads, Vec::new());
            body.splice(0..0, start.block);
            large.retain(|buffer| !buffers.contains(buffer));
        }
        if !large.is_empty() {
            self.spill(body, Stack::Arena, &large, &threads.load());
        }
        self.usage(body)
    }
}
