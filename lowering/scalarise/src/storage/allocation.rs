//! `allocate`, `deallocate` and pointer assignment.

use crate::*;

/// The `stat=` codes of `ISO_Fortran_binding.h`.
const NOT_ALLOCATED: i64 = 11;
const ALREADY_ALLOCATED: i64 = 12;
const NO_MEMORY: i64 = 19;
const LARGEST_OBJECT: f64 = (1u64 << 60) as f64;

impl<'a> Lowering<'a> {
    fn report(&mut self, status: &'a sema::Status, code: i64, message: &str) {
        let Some(variable) = &status.code else { return self.fatal(message) };
        self.store_word(variable, code.into());
        if let Some(variable) = status.message.as_ref().filter(|_| code != 0) {
            let (variable, text) = (self.reference(variable), self.c_string(message));
            self.store(&variable, Value::Text(text, (message.len() as i64).into()));
        }
    }

    pub fn store_word(&mut self, variable: &'a sema::Expr, value: Expr) {
        let variable = self.reference(variable);
        self.store(&variable, Value::Plain(value));
    }

    fn clear(&mut self, status: &'a sema::Status) {
        status.code.iter().for_each(|code| self.store_word(code, 0.into()));
    }

    pub fn allocate(&mut self, statement: &'a sema::Allocate) {
        self.clear(&statement.status);
        let model = statement.model.as_ref().map(|model| match self.program.is_variable(model) {
            true => Array::of(self.reference(model)),
            false => self.array(model),
        });
        for (position, (object, written)) in statement.objects.iter().enumerate() {
            let allocator = statement
                .allocators
                .get(position)
                .and_then(Option::as_ref)
                .map(|given| given.each_ref().map(|part| self.index(part)));
            let (slot, name) = (self.slot(object), self.program.describe(object));
            let mut bounds: Vec<(Expr, Expr)> = Vec::new();
            for (lower, upper) in written {
                let lower = self.index(lower);
                bounds.push((lower.clone(), (self.index(upper) - lower + 1).max(0.into())));
            }
            if let (Some(expr), Some(model), []) = (&statement.model, &model, &written[..]) {
                let lowers =
                    model.memory.as_ref().map_or(vec![1.into(); slot.rank], |data| self.lower_bounds(expr, data));
                bounds.extend(lowers.into_iter().zip(model.extents.clone()));
            }
            let given = statement
                .length
                .as_ref()
                .map(|length| self.index(length).max(0.into()))
                .or(model.as_ref().map(|model| model.size.clone()));
            let size = slot.size.clone().or(given).unwrap_or(slot.target().size);
            let layout = self.pin(Reference::scalar(Expr::NULL, slot.ty, size, slot.origin).packed(bounds));
            self.branch(
                slot.is_set().and(slot.is_allocatable().into()),
                |this| this.report(&statement.status, ALREADY_ALLOCATED, &format!("'{name}' is already allocated")),
                |this| {
                    let base = this.memory_for(&layout, !slot.is_allocatable(), allocator);
                    let give = |this: &mut Self| {
                        this.point(&slot, Reference { base: base.clone(), ..layout });
                        match model.as_ref().filter(|_| statement.copies_model) {
                            Some(source) => this.fill(&slot.target(), source),
                            None => this.initialise(&slot.target()),
                        }
                    };
                    this.branch(base.clone().is_nonzero(), give, |this| {
                        this.report(&statement.status, NO_MEMORY, &format!("not enough memory for '{name}'"))
                    });
                },
            );
        }
    }

    /// Null if there is not enough.
    fn memory_for(&mut self, layout: &Reference, is_pointer: bool, allocator: Option<[Expr; 2]>) -> Expr {
        let take = |this: &mut Self, bytes: Expr| match &allocator {
            Some(allocator) => this.memory_like(allocator, bytes),
            None => this.try_malloc(bytes),
        };
        let estimate = layout
            .extents()
            .into_iter()
            .fold(layout.size.clone().convert(Ty::F64), |bytes, extent| bytes * extent.convert(Ty::F64));
        let fits = estimate.binary(Op::Lt, Expr::real(LARGEST_OBJECT, Ty::F64));
        let mut memory = self.or_zero(Some(fits), |this| {
            if !is_pointer {
                return vec![take(this, layout.bytes())];
            }
            // LLVM's runtime frees a pointer's target only if the inverse of its address follows it.
            let padded = this.freeze((layout.bytes() + 7).and((-8).into()));
            let memory = take(this, padded.clone() + 8);
            let footer = Place::at(memory.clone().offset(padded), Ty::I64, Origin::Unknown);
            this.when(memory.clone().is_nonzero(), |this| this.set(&footer, !memory.clone().convert(Ty::I64)));
            vec![memory]
        });
        memory.remove(0)
    }

    pub fn deallocate(&mut self, objects: &'a [sema::Expr], status: &'a sema::Status) {
        self.clear(status);
        for object in objects {
            let (slot, name) = (self.slot(object), self.program.describe(object));
            self.branch(
                slot.is_set(),
                |this| this.release(&slot),
                |this| this.report(status, NOT_ALLOCATED, &format!("'{name}' is not allocated")),
            );
        }
    }

    pub fn pointer_assignment(
        &mut self,
        pointer: &'a sema::Expr,
        bounds: &'a [(sema::Expr, Option<sema::Expr>)],
        target: &'a sema::Expr,
    ) {
        if pointer.ty == Type::Procedure {
            return self.assign_in_place(pointer, target);
        }
        let slot = self.slot(pointer);
        let slot = Slot { address: self.freeze(slot.address), ..slot };
        self.associate_pointer(&slot, bounds, target);
    }

    pub fn associate_pointer(
        &mut self,
        slot: &Slot,
        bounds: &'a [(sema::Expr, Option<sema::Expr>)],
        target: &'a sema::Expr,
    ) {
        if target.is_null() {
            return self.nullify(slot);
        }
        let data = self.reference(target);
        let lowers: Vec<Expr> = if bounds.is_empty() {
            self.lower_bounds(target, &data)
        } else {
            bounds.iter().map(|bound| self.index(&bound.0)).collect()
        };
        let uppers: Vec<Expr> = bounds.iter().filter_map(|bound| Some(self.index(bound.1.as_ref()?))).collect();
        if uppers.is_empty() {
            return self.point(slot, data.rebased(lowers));
        }
        let stride = if data.rank() == 1 { data.strides().remove(0) } else { data.size.clone() };
        let bounds =
            lowers.into_iter().zip(uppers).map(|(lower, upper)| (lower.clone(), (upper - lower + 1).max(0.into())));
        self.point(
            slot,
            Reference {
                size: data.size.clone(),
                ..Reference::scalar(data.address(), data.ty, stride, data.origin).packed(bounds)
            },
        );
    }

    pub fn move_alloc(&mut self, from: &'a sema::Expr, to: &'a sema::Expr) {
        let [from, to] = [from, to].map(|expr| self.slot(expr));
        let (data, to) = (self.pin(from.target()), Slot { address: self.freeze(to.address), ..to });
        self.set(&from.base(), Expr::NULL);
        self.end(&Binding::Indirect(to.clone()));
        // The data changes its origin, so no access may move across this point.
        self.run(Routine::AliasBarrier, [data.base.clone()]);
        self.point(&to, data);
    }
}
