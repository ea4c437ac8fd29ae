//! Intrinsic assignment.

use super::overlap;
use crate::*;

impl<'a> Lowering<'a> {
    pub fn assignment(&mut self, target: &'a sema::Expr, value: &'a sema::Expr) {
        let is_allocatable = target.whole().is_some_and(|id| self.symbol(id).has(Attrs::ALLOCATABLE));
        if is_allocatable && target.rank == value.rank && !has_shape_of(value, target) {
            // A new length frees the old characters even where each element is read before it is set.
            let may_overlap = if target.ty == Type::Character {
                self.may_read(value, target)
            } else {
                self.may_overwrite(target, value)
            };
            if let Some(Binding::Direct(mapped)) = target.as_symbol().map(|id| self.binding(id)) {
                return self.assign_to_mapped(&mapped, value, may_overlap);
            }
            let slot = self.slot(target);
            return self.assign_allocatable(&slot, value, may_overlap);
        }
        self.assign_in_place(target, value);
    }

    /// A device has the data of this allocatable, but not its descriptor.
    fn assign_to_mapped(&mut self, target: &Reference, value: &'a sema::Expr, may_overlap: bool) {
        let source = self.source(value, may_overlap);
        let extents = target.extents().into_iter().zip(&source.extents);
        let differs = extents
            .fold(target.base.clone().test(Op::Eq, 0), |any, (own, new)| any.or(own.binary(Op::Ne, new.clone())));
        self.when(differs, |this| this.fatal("this would reallocate a mapped variable on the device"));
        self.copy(target, &source);
    }

    pub fn assign_in_place(&mut self, target: &'a sema::Expr, value: &'a sema::Expr) {
        if target.rank == 0 {
            let (value, target) = (self.value(value), self.reference(target));
            return self.store(&target, value);
        }
        let may_overlap = self.may_overwrite(target, value);
        let (source, target) = (self.source(value, may_overlap), self.reference(target));
        self.copy(&target, &source);
    }

    fn source(&mut self, value: &'a sema::Expr, may_overlap: bool) -> Array<'a> {
        let source = self.array(value);
        if may_overlap { Array::of(self.materialise(&source)) } else { source }
    }

    pub fn copy(&mut self, target: &Reference, source: &Array<'a>) {
        self.each(&arrays::common_extents([target.extents(), source.extents.clone()]), &mut |this, indices| {
            let value = source.at(this, indices);
            this.store(&target.element(indices), value);
        });
    }

    pub fn assign_allocatable(&mut self, slot: &Slot, value: &'a sema::Expr, may_overlap: bool) {
        let written = if let ExprKind::Convert(unconverted) = &value.kind { unconverted } else { value };
        let lowers = if self.program.whole_array(written).is_some() {
            self.reference(written).bounds()
        } else {
            vec![(1.into(), 1.into()); slot.rank]
        };
        let lowers = lowers.into_iter().map(|bound| self.freeze(bound.0)).collect();
        let source = self.source(value, may_overlap);
        self.reallocate_and_copy(slot, lowers, &source);
    }

    fn reallocate_and_copy(&mut self, slot: &Slot, lowers: Vec<Expr>, source: &Array<'a>) {
        let (old, size) = (slot.target(), slot.size.clone().unwrap_or(source.size.clone()));
        let mut differs = (!slot.is_set()).or(old.size.clone().binary(Op::Ne, size.clone()));
        for (old, new) in old.extents().into_iter().zip(&source.extents) {
            differs = differs.or(old.binary(Op::Ne, new.clone()));
        }
        self.when(differs, |this| {
            let layout = Reference::scalar(Expr::NULL, slot.ty, size, slot.origin)
                .packed(lowers.into_iter().zip(source.extents.clone()));
            let layout = this.pin(layout);
            this.end(&Binding::Indirect(slot.clone()));
            let base = this.malloc(layout.bytes());
            this.point(slot, Reference { base, ..layout });
            this.initialise(&slot.target());
        });
        self.copy(&slot.target(), source);
    }

    /// Gives one copy of a variable the value, the allocation status or the association of another.
    pub fn copy_variable(&mut self, target: &Binding, source: &Binding) {
        match (target, source) {
            (Binding::Indirect(to), Binding::Indirect(from)) if to.is_allocatable() => {
                let lowers = from.target().bounds().into_iter().map(|bound| bound.0).collect();
                self.branch(
                    from.is_set(),
                    |this| this.reallocate_and_copy(to, lowers, &Array::of(from.target())),
                    |this| this.end(target),
                );
            }
            (Binding::Indirect(to), Binding::Indirect(from)) => self.point(to, from.target()),
            _ => self.copy(&target.data(), &Array::of(source.data())),
        }
    }
}

/// Whether `array` itself is an operand that gives `value` its shape.
fn has_shape_of(value: &sema::Expr, array: &sema::Expr) -> bool {
    match &value.kind {
        _ if array.rank == 0 || array.ty == Type::Character || value.rank == 0 => false,
        ExprKind::Paren(_) | ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => {
            value.operands().iter().any(|operand| has_shape_of(operand, array))
        }
        _ => overlap::is_same(value, array),
    }
}
