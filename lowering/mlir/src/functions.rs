//! Functions, and the stack slots of their variables.

use crate::calls::Signature;
use crate::*;

#[derive(Default)]
pub struct Frame<'c, 'm> {
    pub function: Option<&'m hir::Function>,
    /// The function, and the outlined regions around the current statement.
    pub scopes: Vec<Scope<'c>>,
    pub slots: HashMap<VarId, Slot<'c>>,
    pub labels: HashMap<hir::Label, BlockRef<'c, 'c>>,
    pub aliasing: aliasing::Classes<'c>,
    /// Expressions whose values are already at hand.
    pub known: Vec<(Expr, Value<'c>)>,
    /// The addresses of the arrays in the enclosing `nontemporal` clauses.
    pub nontemporal: Vec<&'m Expr>,
    /// The outermost outlined construct around the current statement.
    pub outermost: Option<&'m hir::Construct>,
}

pub struct Scope<'c> {
    /// It gets its terminator last, so that slots can be added.
    pub entry: BlockRef<'c, 'c>,
    pub threadprivates: HashMap<hir::GlobalId, Value<'c>>,
}

/// A slot is made at its first use, in the scope at `depth`.
#[derive(Clone, Copy, Default)]
pub struct Slot<'c> {
    pub depth: usize,
    pub address: Option<Value<'c>>,
}

impl<'c, 'm> Emitter<'c, 'm> {
    pub fn function(&mut self, function: &'m hir::Function) {
        self.frame = Frame { function: Some(function), aliasing: self.alias_classes(function), ..Frame::default() };
        self.locate(function.span);
        let signature = Signature::of(function);
        let types: Vec<Type> = signature.parameters.iter().map(|&ty| self.ty(calls::in_registers(ty))).collect();
        let body = self.region(&types, |this, arguments| {
            this.scope(|this| {
                this.declare_alias_scopes();
                for (&var, argument) in function.parameters.iter().zip(arguments) {
                    let ty = function.vars[var].ty;
                    let value = this.received(argument, ty);
                    this.store(&Place::Var(var, ty), value);
                }
                this.statements(&function.body);
                let result = function.result.map(|var| this.passed(&Place::Var(var, function.vars[var].ty).load()));
                this.effect("llvm.return", result.as_slice(), &[]);
            });
        });
        self.define_function(function, body);
    }

    /// Starts the body of a function or an outlined region, which has stack slots of its own.
    pub fn scope(&mut self, build: impl FnOnce(&mut Self)) {
        let (entry, first) = (self.block, self.new_block(&[]));
        self.frame.scopes.push(Scope { entry, threadprivates: HashMap::new() });
        self.block = first;
        build(self);
        self.frame.scopes.pop();
        self.at(entry, |this| this.jump(first, &[]));
    }

    pub fn var(&self, var: VarId) -> &'m hir::Var {
        &self.frame.function.expect("variables belong to functions").vars[var]
    }

    pub fn alloca(&mut self, depth: usize, ty: Ty, buffer: Option<u64>) -> Value<'c> {
        let alignment = match buffer {
            Some(bytes) => bytes.next_power_of_two().clamp(8, if bytes < 256 { 16 } else { 64 }),
            None => u64::from(ty.alignment()) * u64::from(ty.lanes).next_power_of_two(),
        };
        let element = buffer.map_or(builder::type_text(ty), |bytes| format!("!llvm.array<{bytes} x i8>"));
        let attributes = [("elem_type", self.parsed(element)), ("alignment", self.number(alignment as i64, Ty::I64))];
        self.at(self.frame.scopes[depth].entry, |this| {
            let one = this.constant(1, Ty::I64);
            this.op("llvm.alloca", &[one], &attributes, Ty::PTR)
        })
    }

    pub fn slot(&mut self, var: VarId) -> Value<'c> {
        let slot = self.frame.slots.get(&var).copied().unwrap_or_default();
        let address = slot.address.unwrap_or_else(|| self.alloca(slot.depth, self.var(var).ty, self.var(var).buffer));
        self.frame.slots.insert(var, Slot { address: Some(address), ..slot });
        address
    }

    /// Within `build`, each variable is at the given address, or in a new slot of the current scope.
    pub fn with_slots(&mut self, slots: Vec<(VarId, Option<Value<'c>>)>, build: impl FnOnce(&mut Self)) {
        let depth = self.frame.scopes.len() - 1;
        let outer: Vec<_> = slots
            .into_iter()
            .map(|(var, address)| (var, self.frame.slots.insert(var, Slot { depth, address })))
            .collect();
        build(self);
        self.frame.slots.extend(outer.into_iter().rev().map(|(var, slot)| (var, slot.unwrap_or_default())));
    }
}
