//! Evaluates constant expressions.

use crate::inquiry::trip_count;
use crate::*;
use std::cmp::Ordering;

pub const MAX_ELEMENTS: usize = 10_000_000;

/// The values of the implied-do variables in scope.
pub type Bindings = Vec<(SymbolId, Constant)>;

impl Program {
    /// The values of a loop or a range, whose ends default to `bounds`.
    pub fn loop_values(
        &self,
        parts: [Option<&Expr>; 3],
        bounds: (i64, i64),
        bindings: &mut Bindings,
    ) -> Option<impl Iterator<Item = i64> + use<>> {
        let mut part = |index: usize, default: i64| {
            parts[index].map_or(Some(default), |part| self.evaluate(part, bindings)?.as_integer())
        };
        let (first, last, step) = (part(0, bounds.0)?, part(1, bounds.1)?, part(2, 1)?);
        let count = trip_count(first, last, step).filter(|&count| count <= MAX_ELEMENTS as i64)?;
        let trips = if bindings.is_empty() { 0 } else { self.constant_trips.get() } + count as usize + 1;
        self.constant_trips.set(trips);
        (trips <= 2 * MAX_ELEMENTS).then_some(())?;
        Some((0..count).map(move |index| first + index * step))
    }

    pub fn evaluate(&self, expr: &Expr, bindings: &mut Bindings) -> Option<Constant> {
        match &expr.kind {
            ExprKind::Constant(value) => Some(value.clone()),
            ExprKind::Symbol(id) => match &self.symbols[*id].class {
                Class::Constant(value) => Some(value.clone()),
                _ => bindings.iter().rfind(|binding| binding.0 == *id).map(|binding| binding.1.clone()),
            },
            ExprKind::Component(base, id) => {
                let position = self.components(base.ty).iter().position(|component| component == id)?;
                self.evaluate(base, bindings)?.map(|record| match record {
                    Constant::Record(values)
                        if values[position] != Constant::Null
                            && (base.rank == 0 || self.symbols[*id].shape.rank() == 0) =>
                    {
                        Some(values[position].clone())
                    }
                    _ => None,
                })
            }
            ExprKind::ComplexPart(base, imaginary) => self.evaluate(base, bindings)?.map(|value| match value {
                Constant::Complex(a, b) => Some(Constant::Real(if *imaginary { *b } else { *a })),
                _ => None,
            }),
            ExprKind::Index(base, subscripts) => self.section(base, subscripts, bindings),
            ExprKind::Substring(base, first, last) => {
                let mut end = |end: &Option<Box<Expr>>| {
                    end.as_ref().map_or(Some(None), |end| self.evaluate(end, bindings)?.as_integer().map(Some))
                };
                let (first, last) = (end(first)?.unwrap_or(1), end(last)?);
                self.evaluate(base, bindings)?.map(|value| {
                    let text = value.as_text()?;
                    let last = last.unwrap_or(text.len() as i64);
                    Some(Constant::Text(
                        if last < first {
                            &[]
                        } else {
                            text.get(usize::try_from(first.checked_sub(1)?).ok()?..last as usize)?
                        }
                        .into(),
                    ))
                })
            }
            ExprKind::Paren(inner) => self.evaluate(inner, bindings),
            ExprKind::Convert(inner) => self.evaluate(inner, bindings)?.converted(expr.ty),
            ExprKind::Unary(operator, operand) => {
                self.evaluate(operand, bindings)?.map(|value| match (operator, value) {
                    (Operator::Not, _) => Some(Constant::Logical(!value.is_true())),
                    (_, Constant::Integer(value)) => Constant::Integer(value.checked_neg()?).converted(expr.ty),
                    (_, Constant::Real(value)) => Some(Constant::Real(-value)),
                    (_, Constant::Complex(real, imaginary)) => Some(Constant::Complex(-real, -imaginary)),
                    _ => None,
                })
            }
            ExprKind::Binary(operator, left, right) => {
                let operands = [Some(self.evaluate(left, bindings)?), Some(self.evaluate(right, bindings)?)];
                elementwise(&operands, |pair| apply(operator, pair[0]?, pair[1]?, left.ty))
            }
            ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() == Category::Inquiry => {
                self.inquire(*intrinsic, args)?.converted(expr.ty)
            }
            ExprKind::Intrinsic(intrinsic, args) => {
                let values: Vec<_> = args
                    .iter()
                    .map(|arg| arg.as_ref().map_or(Some(None), |arg| self.evaluate(arg, bindings).map(Some)))
                    .collect::<Option<_>>()?;
                self.fold_intrinsic(*intrinsic, args, &values, expr.ty)?.converted(expr.ty)
            }
            ExprKind::Constructor(items, length) => {
                let mut elements = Vec::new();
                self.gather(items, bindings, &mut elements)?;
                let vector = Constant::vector(elements);
                match length {
                    Some(length) => {
                        Some(vector.with_length(self.evaluate(length, bindings)?.as_integer()?.max(0) as usize))
                    }
                    None => Some(vector),
                }
            }
            ExprKind::Structure(values) => {
                let component = |(value, &id): (&Expr, &SymbolId)| {
                    let (component, value) = (&self.symbols[id], self.evaluate(value, bindings)?);
                    let extents: Vec<i64> =
                        component.static_bounds().unwrap_or_default().iter().map(|bound| bound.1).collect();
                    let value =
                        component.static_length().map_or(value.clone(), |length| value.with_length(length as usize));
                    match value {
                        Constant::Null | Constant::Array(..) if !component.has(Attrs::INDIRECT) => Some(value),
                        _ if component.has(Attrs::INDIRECT) => Some(value).filter(|value| *value == Constant::Null),
                        _ if extents.is_empty() => Some(value),
                        _ => Some(Constant::Array(
                            extents.into(),
                            vec![
                                value;
                                component.static_count().filter(|&count| count <= MAX_ELEMENTS as u64)? as usize
                            ]
                            .into(),
                        )),
                    }
                };
                values.iter().zip(self.components(expr.ty)).map(component).collect::<Option<_>>().map(Constant::Record)
            }
            ExprKind::Call(_) | ExprKind::ImpliedDo(..) | ExprKind::Let(..) | ExprKind::IsOnHost => None,
        }
    }

    fn gather(&self, items: &[Expr], bindings: &mut Bindings, elements: &mut Vec<Constant>) -> Option<()> {
        for item in items {
            let ExprKind::ImpliedDo(inner, control) = &item.kind else {
                elements.extend_from_slice(self.evaluate(item, bindings)?.elements());
                (elements.len() <= MAX_ELEMENTS).then_some(())?;
                continue;
            };
            for value in self.loop_values(control.bounds().map(Some), (0, 0), bindings)? {
                bindings.push((control.variable, Constant::Integer(value)));
                let outcome = self.gather(inner, bindings, elements);
                bindings.pop();
                outcome?;
            }
        }
        Some(())
    }

    fn section(&self, base: &Expr, subscripts: &[Subscript], bindings: &mut Bindings) -> Option<Constant> {
        let array = self.evaluate(base, bindings)?;
        let bounds = self
            .whole_array(base)
            .map_or(Some(array.extents().iter().map(|&extent| (1, extent)).collect()), Symbol::static_bounds)?;
        let (mut offsets, mut extents, mut stride) = (vec![0], Vec::new(), 1);
        for (subscript, (lower, extent)) in subscripts.iter().zip(bounds) {
            let indices: Vec<i64> = match subscript {
                Subscript::Value(value) => self
                    .evaluate(value, bindings)?
                    .elements()
                    .iter()
                    .map(Constant::as_integer)
                    .collect::<Option<_>>()?,
                Subscript::Range(parts) => self
                    .loop_values(parts.each_ref().map(Option::as_ref), (lower, lower + extent - 1), bindings)?
                    .collect(),
            };
            if !matches!(subscript, Subscript::Value(value) if value.rank == 0) {
                extents.push(indices.len() as i64);
            }
            (indices.iter().all(|index| (lower..lower + extent).contains(index))
                && indices.len() * offsets.len() <= MAX_ELEMENTS)
                .then_some(())?;
            offsets = indices
                .iter()
                .flat_map(|index| offsets.iter().map(move |offset| offset + (index - lower) * stride))
                .collect();
            stride *= extent;
        }
        let mut elements = offsets.into_iter().map(|offset| array.elements().get(offset as usize).cloned());
        if extents.is_empty() {
            elements.next()?
        } else {
            Some(Constant::Array(extents.into(), elements.collect::<Option<_>>()?))
        }
    }
}

pub fn elementwise(
    operands: &[Option<Constant>],
    apply: impl Fn(&[Option<&Constant>]) -> Option<Constant>,
) -> Option<Constant> {
    let at = |index: usize| {
        let elements = operands.iter().map(|operand| {
            operand
                .as_ref()
                .and_then(|operand| operand.elements().get(if operand.extents().is_empty() { 0 } else { index }))
        });
        apply(&elements.collect::<Vec<_>>())
    };
    match operands.iter().flatten().find(|operand| !operand.extents().is_empty()) {
        Some(array) => {
            Some(Constant::Array(array.extents().into(), (0..array.elements().len()).map(at).collect::<Option<_>>()?))
        }
        None => at(0),
    }
}

pub fn compare(a: &Constant, b: &Constant) -> Option<Ordering> {
    match (a, b) {
        (Constant::Integer(a), Constant::Integer(b)) => Some(a.cmp(b)),
        (Constant::Real(a), Constant::Real(b)) => a.partial_cmp(b),
        (Constant::Text(x), Constant::Text(y)) => {
            let length = x.len().max(y.len());
            Some(a.with_length(length).as_text().cmp(&b.with_length(length).as_text()))
        }
        _ => None,
    }
}

/// `ty` is the type of the left operand.
pub fn apply(operator: &Operator, a: &Constant, b: &Constant, ty: Type) -> Option<Constant> {
    use {Constant::*, Operator::*};
    let ordered = |test: fn(Ordering) -> bool| Some(Logical(compare(a, b).is_some_and(test)));
    match (operator, a, b) {
        (Eq | Ne, ..) => return Some(Logical((a == b || compare(a, b) == Some(Ordering::Equal)) == (*operator == Eq))),
        (Lt, ..) => return ordered(Ordering::is_lt),
        (Le, ..) => return ordered(Ordering::is_le),
        (Gt, ..) => return ordered(Ordering::is_gt),
        (Ge, ..) => return ordered(Ordering::is_ge),
        (And, ..) => Logical(a.is_true() && b.is_true()),
        (Or, ..) => Logical(a.is_true() || b.is_true()),
        (Eqv | Neqv, ..) => Logical((a == b) == (*operator == Eqv)),
        (Concat, Text(a), Text(b)) if a.len() + b.len() <= MAX_ELEMENTS => Text([&a[..], b].concat().into()),
        (Add, Integer(a), Integer(b)) => Integer(a.checked_add(*b)?),
        (Subtract, Integer(a), Integer(b)) => Integer(a.checked_sub(*b)?),
        (Multiply, Integer(a), Integer(b)) => Integer(a.checked_mul(*b)?),
        (Divide, Integer(a), Integer(b)) => Integer(a.checked_div(*b)?),
        (Power, Integer(a @ (1 | -1)), Integer(b)) => Integer(if b % 2 == 0 { 1 } else { *a }),
        (Power, Integer(a), Integer(b)) if *b < 0 => Integer(1i64.checked_div(*a)?),
        (Power, Integer(a), Integer(b)) => Integer(a.checked_pow((*b).try_into().ok()?)?),
        (Add, Real(a), Real(b)) => Real(a + b),
        (Subtract, Real(a), Real(b)) => Real(a - b),
        (Multiply, Real(a), Real(b)) => Real(a * b),
        (Divide, Real(a), Real(b)) => Real(a / b),
        (Power, Real(a), Real(b)) => Real(a.powf(*b)),
        (Power, Real(a), Integer(b)) => Real(a.powf(*b as f64)),
        (Add, Complex(a, b), Complex(c, d)) => Complex(a + c, b + d),
        (Subtract, Complex(a, b), Complex(c, d)) => Complex(a - c, b - d),
        (Multiply, Complex(a, b), Complex(c, d)) => Complex(a * c - b * d, a * d + b * c),
        (Divide, Complex(a, b), Complex(c, d)) if (c * c + d * d).is_normal() => {
            Complex((a * c + b * d) / (c * c + d * d), (b * c - a * d) / (c * c + d * d))
        }
        (Power, Complex(..), Integer(count @ 0..=64)) => {
            (0..*count).try_fold(Complex(1.0, 0.0), |product, _| apply(&Multiply, &product, a, Type::Complex(8)))?
        }
        _ => return None,
    }
    .converted(ty)
}

impl Program {
    /// The offset of a designator within its variable, if its subscripts are constant and in bounds.
    pub fn static_offset(&self, object: &Expr, bindings: &mut Bindings) -> Option<i64> {
        let mut integer = |expr: &Expr| self.evaluate(expr, bindings)?.as_integer();
        let own = match &object.kind {
            ExprKind::Symbol(id) => return matches!(self.symbols[*id].class, Class::Variable).then_some(0),
            ExprKind::Component(base, id) if base.rank == 0 => self.symbols[*id].offset as i64,
            ExprKind::Substring(base, first, _) if base.rank == 0 => first.as_deref().map_or(Some(1), integer)? - 1,
            ExprKind::Index(base, subscripts) => {
                let array = &self.symbols[base.whole()?];
                let (mut offset, mut stride) = (0, self.element_size(array)? as i64);
                for (subscript, (lower, extent)) in subscripts.iter().zip(array.static_bounds()?) {
                    let Subscript::Value(value) = subscript else { return None };
                    offset += integer(value)?.checked_sub(lower).filter(|index| (0..extent).contains(index))? * stride;
                    stride *= extent;
                }
                offset
            }
            _ => return None,
        };
        Some(own + self.static_offset(object.parent()?, bindings)?)
    }
}
