//! Default initialisation, and the deep copy and release of allocatable components.

use crate::*;

impl<'a> Lowering<'a> {
    /// Gives new memory its default value.
    pub fn begin(&mut self, variable: &Binding) {
        match variable {
            Binding::Direct(data) => self.initialise(data),
            Binding::Indirect(slot) => self.nullify(slot),
        }
    }

    /// Frees all that a variable owns.
    pub fn end(&mut self, variable: &Binding) {
        match variable {
            Binding::Direct(data) => self.destroy(data),
            Binding::Indirect(slot) if slot.is_allocatable() => self.when(slot.is_set(), |this| this.release(slot)),
            Binding::Indirect(_) => {}
        }
    }

    /// Frees the target of a slot that has one.
    pub fn release(&mut self, slot: &Slot) {
        self.destroy(&slot.target());
        self.run(Routine::Free, [slot.base().load()]);
        self.set(&slot.base(), Expr::NULL);
    }

    pub fn initialise(&mut self, data: &Reference) {
        if self.program.needs_initialisation(data.ty) {
            let mut image = Vec::new();
            self.program.encode(&sema::Constant::Null, data.ty, &mut image);
            let default = self.constant_bytes(image);
            self.each(&data.extents(), &mut |this, indices| {
                this.copy_bytes(data.element(indices).address(), default.clone(), data.size.clone())
            });
        }
    }

    pub fn destroy(&mut self, data: &Reference) {
        self.for_owned_components("destroy", data, |this, component| this.end(component));
    }

    /// Turns a copy of the bytes into a copy of the value.
    pub fn duplicate(&mut self, data: &Reference) {
        self.for_owned_components("duplicate", data, Self::duplicate_variable);
    }

    pub fn duplicate_variable(&mut self, variable: &Binding) {
        match variable {
            Binding::Direct(data) => self.duplicate(data),
            Binding::Indirect(slot) if slot.is_allocatable() => self.when(slot.is_set(), |this| {
                let bytes = this.freeze(slot.target().bytes());
                let memory = this.malloc(bytes.clone());
                this.copy_bytes(memory.clone(), slot.base().load(), bytes);
                this.set(&slot.base(), memory);
                this.duplicate(&slot.target());
            }),
            Binding::Indirect(_) => {}
        }
    }

    /// Calls a function for each element, since a type may hold itself.
    fn for_owned_components(&mut self, action: &str, data: &Reference, act: fn(&mut Self, &Binding)) {
        let (Type::Derived(id), true) = (data.ty, self.program.owns_memory(data.ty)) else { return };
        let name = format!("{action}.{}.{}", self.program.types[id].name, id.into_raw());
        let helper = self.helper(name, |this, [address]| {
            let record = Reference::scalar(address, data.ty, this.type_size(data.ty), Origin::Unknown);
            for &component in this.program.components(data.ty) {
                let component = this.component(&record, component);
                act(this, &component);
            }
        });
        self.each(&data.extents(), &mut |this, indices| {
            this.call(helper.into(), vec![data.element(indices).address()], None);
        });
    }

    /// Stores into a scalar that holds no value yet.
    pub fn store_new(&mut self, target: &Reference, value: Value) {
        match value {
            Value::Plain(value) => {
                let place = target.place();
                let value = self.regrouped(&place, value.convert(place.ty()));
                self.set(&place, value);
            }
            Value::Text(..) => self.store_text(target.address(), target.size.clone(), value),
            Value::Record(address) => {
                self.copy_bytes(target.address(), address, target.size.clone());
                self.duplicate(target);
            }
        }
    }

    pub fn store(&mut self, target: &Reference, value: Value) {
        if !self.program.owns_memory(target.ty) {
            return self.store_new(target, value);
        }
        // The value may be a part of the target.
        let (copy, target) = (self.temporary(target.ty, target.size.clone(), &[]), self.pin(target.counted_from_one()));
        self.store_new(&copy, value);
        self.destroy(&target);
        self.copy_bytes(target.address(), copy.address(), target.size.clone());
    }
}
