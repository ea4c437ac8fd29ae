//! Calls of the user's procedures, and their results.

mod arguments;
mod carried;
mod procedures;

use crate::calls::arguments::Actual;
use crate::storage::variables::Passed;
use crate::*;
use sema::Call;

/// An argument of an elemental call, with the condition on which it is present.
type Operand<'a> = (Array<'a>, Option<Expr>);

impl<'a> Lowering<'a> {
    pub fn returns_in_memory(&self, result: &Symbol, is_c: bool) -> bool {
        let is_word = result.data_type().is_plain()
            || self.program.is_c_address(result.data_type())
            || (is_c && result.data_type() == Type::Character);
        !is_word || result.shape.rank() > 0 || result.has(Attrs::INDIRECT)
    }

    pub fn is_elemental_call(&self, expr: &sema::Expr) -> bool {
        matches!(&expr.kind, ExprKind::Call(call) if expr.rank > 0 && is_elemental(call))
    }

    pub fn subroutine_call(&mut self, call: &'a Call) {
        if !is_elemental(call) || call.args.iter().flatten().all(|arg| arg.rank == 0) {
            self.invoke(call, &written(call), None);
            return;
        }
        let (extents, arrays) = self.elemental_arguments(call, true);
        self.each(&extents, &mut |this, indices| {
            let actuals = this.elements(&arrays, indices);
            this.invoke(call, &actuals, None);
        });
    }

    pub fn function_result(&mut self, call: &'a Call, expr: &'a sema::Expr) -> Binding {
        self.invoke(call, &written(call), Some(expr)).expect("a function has a result")
    }

    pub fn elemental_function(&mut self, call: &'a Call, expr: &'a sema::Expr) -> Array<'a> {
        let (extents, arrays) = self.elemental_arguments(call, false);
        let length = self.program.static_length(expr);
        if expr.ty == Type::Character && length.is_none() {
            self.refuse(expr.span, "an elemental function whose length is not constant, applied to an array");
        }
        Array::new(extents, expr.ty, length.map_or(self.type_size(expr.ty), Expr::from), move |this, indices| {
            let actuals = this.elements(&arrays, indices);
            this.invoke(call, &actuals, Some(expr)).expect("a function has a result").data().load()
        })
    }

    /// With `are_stored`, expressions are evaluated before any call, which may change what they read.
    fn elemental_arguments(&mut self, call: &'a Call, are_stored: bool) -> (Vec<Expr>, Vec<Option<Operand<'a>>>) {
        let (mut shapes, mut arrays) = (Vec::new(), Vec::new());
        for (arg, &dummy) in
            call.args.iter().zip(&call.signature.as_ref().expect("an elemental procedure has an interface").dummies)
        {
            arrays.push(arg.as_ref().filter(|arg| !arg.is_null()).map(|arg| {
                let presence = if self.symbol(dummy).has(Attrs::OPTIONAL) { self.presence(arg) } else { None };
                let array = if are_stored || arg.rank == 0 { Array::of(self.reference(arg)) } else { self.array(arg) };
                shapes.push((presence.is_some(), array.extents.clone()));
                (array, presence)
            }));
        }
        shapes.sort_by_key(|shape| shape.0);
        (shapes.into_iter().map(|shape| shape.1).find(|shape| !shape.is_empty()).unwrap_or_default(), arrays)
    }

    fn elements(&mut self, arrays: &[Option<(Array<'a>, Option<Expr>)>], indices: &[Expr]) -> Vec<Actual<'a>> {
        let mut element = |(array, presence): &(Array<'a>, Option<Expr>)| {
            let data = array.memory.as_ref().map(|memory| memory.element(indices)).unwrap_or_else(|| {
                let value = array.at(self, indices);
                let scalar = self.broadcast(value, array.ty);
                self.materialise(&scalar)
            });
            Actual::Element(Box::new(data), presence.clone())
        };
        arrays.iter().map(|array| array.as_ref().map_or(Actual::Absent, &mut element)).collect()
    }

    /// `function` is the reference, if there is a result.
    fn invoke(&mut self, call: &'a Call, actuals: &[Actual<'a>], function: Option<&'a sema::Expr>) -> Option<Binding> {
        let signature = call.signature.as_deref();
        let has = |attrs: Attrs| signature.is_some_and(|signature| signature.attrs.intersects(attrs));
        let linked = call.callee.as_symbol().filter(|id| self.linked.contains(id));
        let callee = linked.map(|id| Expr::Function(self.function_id(id))).unwrap_or_else(|| self.plain(&call.callee));
        let (passed, copy_back): (Vec<Passed>, Block) = self.withholding(&[], |this| {
            let dummy = |position: usize| signature.map(|signature| &self.program.symbols[signature.dummies[position]]);
            actuals
                .iter()
                .enumerate()
                .map(|(position, actual)| this.pass(actual, dummy(position), has(Attrs::PURE | Attrs::ELEMENTAL)))
                .collect()
        });
        let declared = function.map(|function| {
            self.program.entity(function).or(self.program.entity(&call.callee)).expect("a procedure has a name")
        });
        let is_c = has(Attrs::BIND_C);
        if is_c {
            self.check_interoperable(call, declared);
        }
        let hidden = function.zip(declared).and_then(|(function, declared)| {
            let in_memory = if signature.is_some_and(|signature| signature.result.is_some()) {
                self.returns_in_memory(declared, is_c)
            } else {
                !function.ty.is_plain() && !self.program.is_c_address(function.ty)
            };
            in_memory.then(|| self.result_memory(call, &passed, declared, function.ty))
        });
        let mut args = Vec::new();
        match &hidden {
            Some(Binding::Indirect(slot)) => args.push(slot.address.clone()),
            Some(Binding::Direct(data)) if data.ty == Type::Character && data.rank() == 0 => {
                args.extend([data.address(), data.size.clone()])
            }
            Some(Binding::Direct(data)) => args.push(data.address()),
            None => {}
        }
        args.extend(passed.iter().map(|passed| passed.word.clone()));
        args.extend(passed.iter().filter_map(|passed| passed.length.clone()).filter(|_| !is_c));
        args.extend(linked.and_then(|_| self.frame.link.clone()));
        let in_register = function.map(|function| function.ty).filter(|_| hidden.is_none());
        let result = in_register.map(|ty| if matches!(ty, Type::Derived(_)) { Ty::PTR } else { stored(ty) });
        let word = self.call(self.callee_at(callee, &args, result), args, result);
        self.frame.block.extend(copy_back);
        hidden.or_else(|| {
            let (word, ty) = word.zip(in_register)?;
            Some(Binding::Direct(match word.place().filter(|_| ty.is_plain()) {
                Some(register) => Reference::to_register(register, ty),
                None => Reference::scalar(self.table("result", vec![word]), ty, self.type_size(ty), Origin::Unknown),
            }))
        })
    }

    fn check_interoperable(&mut self, call: &'a Call, result: Option<&'a Symbol>) {
        let dummies =
            call.signature.iter().flat_map(|signature| &signature.dummies).map(|&id| &self.program.symbols[id]);
        if dummies.filter(|dummy| dummy.has(Attrs::VALUE)).chain(result).any(|by_value| {
            matches!(by_value.data_type(), Type::Derived(_)) && !self.program.is_c_address(by_value.data_type())
        }) {
            self.refuse(call.callee.span, "a structure passed or returned by value in a bind(c) procedure");
        }
    }

    /// Lists the variables, apart from static ones, that the bounds and the length of `symbol` depend on.
    fn note_specification(&self, symbol: &Symbol, needed: &mut Vec<SymbolId>) {
        for part in symbol.specification() {
            part.walk(&mut |inner| {
                let is_local = |used: &Symbol| {
                    used.area.is_none() && (matches!(used.class, sema::Class::Variable) || used.has(Attrs::DUMMY))
                };
                if let Some(id) = inner.as_symbol().filter(|id| is_local(self.symbol(*id)) && !needed.contains(id)) {
                    needed.push(id);
                    self.note_specification(self.symbol(id), needed);
                }
            });
        }
    }

    /// The size of a result may depend on the arguments.
    fn result_memory(&mut self, call: &'a Call, passed: &[Passed], declared: &'a Symbol, ty: Type) -> Binding {
        let Some(signature) = call.signature.as_deref() else {
            let size = match &declared.length {
                sema::Length::Given(length) => self.index(length).max(0.into()),
                _ => self.type_size(ty),
            };
            if ty == Type::Character && !matches!(declared.length, sema::Length::Given(_)) {
                self.refuse(call.callee.span, "calling a dummy function of assumed length");
            }
            let result = self.temporary(ty, size, &[]);
            self.defer(|this| this.destroy(&result));
            return Binding::Direct(result);
        };
        self.rebinding(|this| {
            if declared.specification().iter().any(|part| part.as_constant().is_none()) {
                let mut needed = Vec::new();
                this.note_specification(declared, &mut needed);
                this.declare(&needed, &mut |this, id| {
                    match signature.dummies.iter().position(|&dummy| dummy == id) {
                        Some(position) => this.bind_dummy(id, passed[position].clone()),
                        // Of the callee's own variables only bounds and lengths can be asked for.
                        None if !(this.symbol(id).has(Attrs::CAPTURED) && this.frame.bindings.contains_key(&id)) => {
                            let binding = this.laid_over(this.symbol(id), Expr::NULL, None, Origin::Unknown);
                            this.bind(id, binding);
                        }
                        None => {}
                    }
                    true
                });
            }
            let origin = this.origins.fresh();
            this.create(declared, None, origin)
        })
    }
}

fn is_elemental(call: &Call) -> bool {
    call.signature.as_ref().is_some_and(|signature| signature.attrs.contains(Attrs::ELEMENTAL))
}

fn written(call: &Call) -> Vec<Actual<'_>> {
    call.args.iter().map(|arg| arg.as_ref().map_or(Actual::Absent, Actual::Written)).collect()
}
