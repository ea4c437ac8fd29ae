//! OpenMP allocators for private copies and target regions.

use super::clauses::Clauses;
use crate::context::Context;
use crate::emit::{Flow, Storage, int32, product};
use crate::operand::Operand;
use crate::storage::{designators, variables};
use crate::{statements, values};
use fortile_hir::{Expr, Routine, Ty};
use fortile_openmp::{Placement, Terms};
use fortile_tree as tree;

/// `omp_default_mem_space`.
const DEFAULT_SPACE: i64 = 99;

/// Where an `allocate` clause puts its copies.
pub fn placed_storage<'a>(cx: &mut Context<'a>, placement: &'a Placement<tree::Expr>) -> Storage {
    let parts = [(&placement.allocator, 0), (&placement.alignment, 1)];
    Storage::Allocator(parts.map(|(given, default)| {
        let value = given.as_ref().map_or(default.into(), |given| values::index(cx, Operand::of(given)));
        cx.code.freeze(value)
    }))
}

/// The allocators that `uses_allocators` makes, which last as long as the body.
pub fn own_allocators<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    for clause in clauses.process_uses_allocators() {
        let Terms::UsesAllocators { space, traits } = &clause.terms else { unreachable!("it is of that kind") };
        let space = space.as_ref().map_or(DEFAULT_SPACE.into(), |space| values::index(cx, Operand::of(space)));
        let traits = traits.as_ref().map(|traits| designators::reference(cx, Operand::of(traits)));
        let [count, traits] = traits
            .map_or([int32(0), Expr::NULL], |traits| [product(&traits.extents()).convert(Ty::I32), traits.address()]);
        let allocator = cx.code.ask(Routine::OmpInitAllocator, [space, count, traits]);
        let handle = variables::bind_register(cx, clause.items[0].root().expect("a variable"));
        cx.code.set(&handle, allocator.clone());
        cx.defer(|cx| cx.code.run(Routine::OmpDestroyAllocator, [allocator]));
    }
    statements::block(cx, &clauses.construct.body);
}
