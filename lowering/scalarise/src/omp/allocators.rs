//! OpenMP allocators for `allocate` statements and target regions.

use super::*;
use fortile_openmp::Placement;

/// `omp_default_mem_space`.
const DEFAULT_SPACE: i64 = 0;

impl<'a> Lowering<'a> {
    /// Any code may deallocate the object, with `free`. So the allocator is asked whether it has that much memory and
    /// how it aligns it, and the C library then gives the like. Null if either has not enough.
    pub fn memory_like(&mut self, choice @ [allocator, _]: &[Expr; 2], bytes: Expr) -> Expr {
        let bytes = self.freeze(bytes.max(1.into()));
        let sample = self.try_allocator(choice, bytes.clone());
        let mut memory = self.or_zero(Some(sample.clone().is_nonzero()), |this| {
            this.run(Routine::OmpFree, [sample.clone(), allocator.clone()]);
            let address = sample.convert(Ty::I64);
            let alignment = this.freeze(address.clone().and(address.unary(Op::Neg)));
            let whole = (bytes + alignment.clone() - 1).and(alignment.clone().unary(Op::Neg));
            vec![this.ask(Routine::AlignedAlloc, [alignment, whole])]
        });
        memory.remove(0)
    }

    /// Where an `allocate` clause puts its copies.
    pub(super) fn placed_storage(&mut self, placement: &'a Placement<sema::Expr>) -> Storage {
        let parts = [(&placement.allocator, 0), (&placement.alignment, 1)];
        Storage::Allocator(parts.map(|(given, default)| {
            let value = given.as_ref().map_or(default.into(), |given| self.index(given));
            self.freeze(value)
        }))
    }

    /// The allocators that `uses_allocators` makes, which last as long as the body.
    pub(super) fn own_allocators(&mut self, clauses: &mut Clauses<'a>) {
        for clause in clauses.process_uses_allocators() {
            let Terms::UsesAllocators { space, traits } = &clause.terms else { unreachable!("it is of that kind") };
            let space = space.as_ref().map_or(DEFAULT_SPACE.into(), |space| self.index(space));
            let traits = traits.as_ref().map(|traits| self.reference(traits));
            let [count, traits] = traits.map_or([int32(0), Expr::NULL], |traits| {
                [product(&traits.extents()).convert(Ty::I32), traits.address()]
            });
            let allocator = self.ask(Routine::OmpInitAllocator, [space, count, traits]);
            let handle = self.bind_register(clause.items[0].root().expect("a variable"));
            self.set(&handle, allocator.clone());
            self.defer(|this| this.run(Routine::OmpDestroyAllocator, [allocator]));
        }
        self.block(&clauses.construct.body);
    }
}
