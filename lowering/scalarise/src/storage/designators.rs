//! Finds the memory that a designator names.

use crate::*;
use sema::Subscript;

impl<'a> Lowering<'a> {
    /// The data of a variable; any other expression is evaluated into a temporary.
    pub fn reference(&mut self, expr: &'a sema::Expr) -> Reference {
        self.locate(expr, expr.rank > 0 || !expr.ty.is_plain()).data()
    }

    /// The descriptor of a whole allocatable or pointer, or a new one that describes anything else.
    pub fn slot(&mut self, expr: &'a sema::Expr) -> Slot {
        match self.locate(expr, true) {
            Binding::Indirect(slot) => slot,
            Binding::Direct(data) => {
                let whole = data.rebased(self.lower_bounds(expr, &data));
                self.describe(whole, Attrs::POINTER)
            }
        }
    }

    /// What `lbound` would give for an array that is not empty.
    pub fn lower_bounds(&self, expr: &sema::Expr, data: &Reference) -> Vec<Expr> {
        let keeps_bounds = self.program.whole_array(expr).is_some()
            || self.program.entity(expr).is_some_and(|entity| entity.has(Attrs::POINTER));
        data.bounds().into_iter().map(|bound| if keeps_bounds { bound.0 } else { 1.into() }).collect()
    }

    /// With `is_lasting`, the subscripts keep their values while arrays are stored to.
    pub fn locate(&mut self, expr: &'a sema::Expr, is_lasting: bool) -> Binding {
        Binding::Direct(match &expr.kind {
            ExprKind::Symbol(id)
                if expr.ty != Type::Procedure || self.symbol(*id).has(Attrs::POINTER | Attrs::DUMMY) =>
            {
                return self.binding(*id);
            }
            ExprKind::Component(owner, id) => {
                let owner = self.locate(owner, is_lasting).data();
                return self.component(&owner, *id);
            }
            ExprKind::ComplexPart(whole, is_imaginary) => {
                let size = i64::from(expr.ty.kind());
                self.locate(whole, is_lasting).data().part(
                    (size * i64::from(*is_imaginary)).into(),
                    expr.ty,
                    size.into(),
                )
            }
            ExprKind::Index(array, subscripts) => {
                let array = self.locate(array, is_lasting).data();
                let whole = self.checks_bounds.then(|| array.clone());
                let selected = self.subscripted(array, subscripts, is_lasting);
                whole.iter().for_each(|whole| self.check_subscripts(expr, whole, &selected));
                selected
            }
            ExprKind::Substring(written, first, last) => {
                let text = self.locate(written, is_lasting).data();
                let [first, last] = [(first, 1.into()), (last, text.size.clone())]
                    .map(|(given, default)| self.subscript(given.as_deref(), default, true));
                if self.checks_bounds {
                    self.check_substring(written, text.size.clone(), [first.clone(), last.clone()]);
                }
                let length = (last - first.clone() + 1).max(0.into());
                let length = self.stable(length);
                text.part(first - 1, Type::Character, length)
            }
            ExprKind::Constant(value) if expr.rank > 0 || !expr.ty.is_plain() => self.constant_object(value, expr),
            ExprKind::Call(call) if !self.is_elemental_call(expr) => return self.function_result(call, expr),
            _ => {
                let array = self.array(expr);
                array
                    .memory
                    .clone()
                    .filter(|_| !matches!(expr.kind, ExprKind::Paren(_)))
                    .unwrap_or_else(|| self.materialise(&array))
            }
        })
    }

    pub fn component(&mut self, owner: &Reference, id: SymbolId) -> Binding {
        let (symbol, origin) = (self.symbol(id), self.origins.component(owner.origin, id));
        let start = Reference { origin, ..owner.part((symbol.offset as i64).into(), Type::Integer(1), 1.into()) };
        match self.laid_over(symbol, start.address(), None, origin) {
            Binding::Indirect(slot) => {
                Binding::Indirect(Slot { always_exists: owner.always_exists && owner.dims.is_empty(), ..slot })
            }
            Binding::Direct(own) => Binding::Direct(Reference {
                dims: [own.dims, start.dims].concat(),
                ty: own.ty,
                size: own.size,
                ..start
            }),
        }
    }

    fn subscript(&mut self, given: Option<&'a sema::Expr>, default: Expr, is_lasting: bool) -> Expr {
        match given.map(|given| self.index(given)) {
            Some(value) if is_lasting => self.stable(value),
            value => value.unwrap_or(default),
        }
    }

    /// The array's own dimensions come before those of the arrays that it is a component of.
    fn subscripted(&mut self, mut array: Reference, subscripts: &'a [Subscript], is_lasting: bool) -> Reference {
        let mut leading_are_whole = true;
        for (dim, subscript) in array.dims.iter_mut().zip(subscripts) {
            let was_whole = std::mem::replace(&mut leading_are_whole, false);
            dim.selection = match subscript {
                Subscript::Value(index) if index.rank == 0 => {
                    Selection::Fixed(self.subscript(Some(index), 0.into(), is_lasting))
                }
                Subscript::Value(vector) => {
                    array.is_packed = false;
                    let vector = self.array(vector);
                    Selection::Vector(Box::new(self.materialise(&vector)))
                }
                Subscript::Range(parts) if parts.iter().all(Option::is_none) => {
                    array.is_packed &= was_whole;
                    leading_are_whole = was_whole;
                    continue;
                }
                Subscript::Range(parts) => {
                    let upper = dim.lower.clone() + dim.extent().expect("not yet subscripted") - 1;
                    let mut defaults = [dim.lower.clone(), upper, 1.into()].into_iter();
                    let [first, last, step] = parts
                        .each_ref()
                        .map(|part| self.subscript(part.as_ref(), defaults.next().expect("one for each"), true));
                    array.is_packed &= was_whole && step.as_int() == Some(1);
                    let extent = (last - first.clone() + step.clone()).binary(Op::Div, step.clone()).max(0.into());
                    Selection::Range { first, step, extent }
                }
            };
        }
        array
    }

    fn constant_object(&mut self, value: &sema::Constant, expr: &sema::Expr) -> Reference {
        let mut image = Vec::new();
        self.program.encode(value, expr.ty, &mut image);
        let size = if expr.ty == Type::Character {
            self.program.static_length(expr).unwrap_or(0).into()
        } else {
            self.type_size(expr.ty)
        };
        let first = Reference::scalar(self.constant_bytes(image), expr.ty, size, self.origins.fresh());
        first.packed(value.extents().iter().map(|&extent| (1.into(), extent.into())))
    }

    /// When `expr` is absent as the actual argument of an optional dummy that is no pointer or allocatable.
    pub fn presence(&mut self, expr: &'a sema::Expr) -> Option<Expr> {
        let is_passed = expr.as_symbol().and_then(|id| self.frame.presence.get(&id).cloned());
        if expr.ty == Type::Procedure || !expr.whole().is_some_and(|id| self.symbol(id).has(Attrs::INDIRECT)) {
            return is_passed;
        }
        let is_set = self.slot(expr).is_set();
        Some(is_passed.unwrap_or(true.into()).conditional(is_set, false.into()))
    }
}
