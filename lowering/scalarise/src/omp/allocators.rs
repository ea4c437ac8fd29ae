//! OpenMP allocators for `allocate` statements and target regions.

use super::*;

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

    /// The allocators that `uses_allocators` makes, which last as long as the body.
    pub(super) fn own_allocators(&mut self, construct: &'a Construct) {
        for clause in clauses_of(construct, ClauseKind::UsesAllocators) {
            let (space, traits) =
                (self.index(&clause.values[0]), clause.values.get(1).map(|traits| self.reference(traits)));
            let [count, traits] = traits.map_or([int32(0), Expr::NULL], |traits| {
                [product(&traits.extents()).convert(Ty::I32), traits.address()]
            });
            let allocator = self.ask(Routine::OmpInitAllocator, [space, count, traits]);
            let handle = self.bind_register(clause.items[0].root().expect("a variable"));
            self.set(&handle, allocator.clone());
            self.defer(|this| this.run(Routine::OmpDestroyAllocator, [allocator]));
        }
        self.block(&construct.body);
    }
}
