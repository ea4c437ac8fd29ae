//! Array expressions, as recipes for their elements, so that an expression needs one loop nest and no temporary.

mod assignment;
pub mod constructors;
mod forall;
mod masked;
mod overlap;

use crate::*;
use sema::{Category, Operator};
use std::rc::Rc;

type Element<'a> = dyn Fn(&mut Lowering<'a>, &[Expr]) -> Value + 'a;

/// A scalar has no extents, and is the same at any indices.
#[derive(Clone)]
pub struct Array<'a> {
    pub extents: Vec<Expr>,
    pub ty: Type,
    /// The bytes of one element.
    pub size: Expr,
    /// Where the elements already lie, if they do.
    pub memory: Option<Reference>,
    element: Rc<Element<'a>>,
}

impl<'a> Array<'a> {
    pub fn new(
        extents: Vec<Expr>,
        ty: Type,
        size: Expr,
        element: impl Fn(&mut Lowering<'a>, &[Expr]) -> Value + 'a,
    ) -> Array<'a> {
        Array { extents, ty, size, memory: None, element: Rc::new(element) }
    }

    pub fn of(data: Reference) -> Array<'a> {
        let memory = Some(data.clone());
        Array {
            memory,
            ..Array::new(data.extents(), data.ty, data.size.clone(), move |_, indices| data.element(indices).load())
        }
    }

    /// `indices` count from zero.
    pub fn at(&self, lowering: &mut Lowering<'a>, indices: &[Expr]) -> Value {
        (self.element)(lowering, indices)
    }

    /// An array of the same type, whose elements `element` takes from this one.
    pub fn derive(
        &self,
        extents: Vec<Expr>,
        element: impl Fn(&mut Lowering<'a>, &Array<'a>, &[Expr]) -> Value + 'a,
    ) -> Array<'a> {
        let source = self.clone();
        Array::new(extents, self.ty, self.size.clone(), move |this, indices| element(this, &source, indices))
    }
}

/// The extents of conforming arrays, constant where any of them has a constant.
pub fn common_extents(shapes: impl IntoIterator<Item = Vec<Expr>>) -> Vec<Expr> {
    let better = |known: Vec<Expr>, other: Vec<Expr>| {
        known.into_iter().zip(other).map(|(a, b)| if b.as_int().is_some() { b } else { a }).collect()
    };
    shapes.into_iter().filter(|shape| !shape.is_empty()).reduce(better).unwrap_or_default()
}

impl<'a> Lowering<'a> {
    /// A scalar is evaluated here, once.
    pub fn array(&mut self, expr: &'a sema::Expr) -> Array<'a> {
        match &expr.kind {
            _ if expr.rank == 0 => {
                let value = self.value(expr).map(|part| self.stable(part));
                self.broadcast(value, expr.ty)
            }
            ExprKind::Constructor(items, length) => self.constructor(expr, items, length.as_deref()),
            ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() != Category::Elemental => {
                self.array_intrinsic(*intrinsic, args, expr)
            }
            ExprKind::Call(call) if self.is_elemental_call(expr) => self.elemental_function(call, expr),
            ExprKind::Paren(_)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Intrinsic(..) => {
                let operands = self.elemental_operands(expr);
                let extents = common_extents(operands.iter().flatten().map(|operand| operand.extents.clone()));
                let mut sizes = operands.iter().flatten().map(|operand| operand.size.clone());
                let size = match &expr.kind {
                    _ if expr.ty != Type::Character => self.type_size(expr.ty),
                    ExprKind::Binary(Operator::Concat, ..) => sizes.fold(0.into(), |sum: Expr, size| sum + size),
                    ExprKind::Intrinsic(Intrinsic::Achar, _) => 1.into(),
                    ExprKind::Intrinsic(Intrinsic::Max | Intrinsic::Min, _) => sizes.fold(0.into(), Expr::max),
                    _ => sizes.next().expect("an operation has an operand"),
                };
                Array::new(extents, expr.ty, size, move |this, indices| {
                    let values = operands
                        .iter()
                        .map(|operand| operand.as_ref().map(|operand| operand.at(this, indices)))
                        .collect();
                    this.operation(expr, values)
                })
            }
            _ => Array::of(self.reference(expr)),
        }
    }

    pub fn broadcast(&mut self, value: Value, ty: Type) -> Array<'a> {
        let size = if let Value::Text(_, length) = &value { length.clone() } else { self.type_size(ty) };
        Array::new(Vec::new(), ty, size, move |_, _| value.clone())
    }

    /// The operands of an operator or an elemental intrinsic.
    pub fn elemental_operands(&mut self, expr: &'a sema::Expr) -> Vec<Option<Array<'a>>> {
        let operand = |this: &mut Self, operand: &'a sema::Expr| match expr.rank {
            0 => {
                let value = this.value(operand);
                this.broadcast(value, operand.ty)
            }
            _ => this.array(operand),
        };
        let ExprKind::Intrinsic(intrinsic, args) = &expr.kind else {
            return expr.operands().into_iter().map(|given| Some(operand(self, given))).collect();
        };
        let mut operands: Vec<Option<Array>> = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            let is_extra = matches!(intrinsic, Intrinsic::Max | Intrinsic::Min) && position >= 2 && expr.ty.is_plain();
            let fallback = match arg {
                Some(_) if is_extra => operands[0].clone(),
                Some(_) if intrinsic.position("back") == Some(position) => {
                    Some(self.broadcast(Value::Plain(false.into()), Type::LOGICAL))
                }
                Some(part) if *intrinsic == Intrinsic::Cmplx && position == 1 => {
                    Some(self.broadcast(Value::Plain(Expr::number(0, stored(part.ty))), part.ty))
                }
                Some(size) if intrinsic.position("size") == Some(position) => Some(
                    self.broadcast(Value::Plain(Expr::Int(8 * i64::from(expr.ty.kind()), stored(size.ty))), size.ty),
                ),
                _ => None,
            };
            operands.push(match (arg, fallback) {
                (Some(arg), Some(fallback)) => Some(self.given_or(arg, fallback)),
                _ => arg.as_ref().map(|arg| operand(self, arg)),
            });
        }
        operands
    }

    /// `expr`, or `fallback` if that is an optional dummy argument and absent.
    pub fn given_or(&mut self, expr: &'a sema::Expr, fallback: Array<'a>) -> Array<'a> {
        let variable = if let ExprKind::Convert(inner) = &expr.kind { inner } else { expr };
        let Some(presence) = variable.as_symbol().and_then(|id| self.frame.presence.get(&id).cloned()) else {
            return self.array(expr);
        };
        let data = self.reference(variable);
        Array::new(fallback.extents.clone(), expr.ty, fallback.size.clone(), move |this, indices| {
            let given = values::converted(data.element(indices).load().word(), expr.ty);
            Value::Plain(presence.clone().conditional(given, fallback.at(this, indices).word()))
        })
    }

    /// A copy that lasts as long as the current scope.
    pub fn materialise(&mut self, array: &Array<'a>) -> Reference {
        let copy = self.temporary(array.ty, array.size.clone(), &array.extents);
        self.fill(&copy, array);
        self.defer(|this| this.destroy(&copy));
        copy
    }

    /// Stores into memory that holds no value yet.
    pub fn fill(&mut self, target: &Reference, source: &Array<'a>) {
        self.each(&target.extents(), &mut |this, indices| {
            let value = source.at(this, indices);
            this.store_new(&target.element(indices), value);
        });
    }

    pub fn in_memory(&mut self, array: &Array<'a>) -> Reference {
        array.memory.clone().filter(|memory| !memory.has_vector()).unwrap_or_else(|| self.materialise(array))
    }

    /// The elements in order, as one vector in contiguous memory.
    pub fn flattened(&mut self, array: &Array<'a>) -> Reference {
        let data = array.memory.clone().filter(|memory| memory.is_packed).unwrap_or_else(|| self.materialise(array));
        let first = Reference::scalar(self.freeze(data.address()), data.ty, data.size.clone(), data.origin);
        first.packed([(1.into(), product(&array.extents))])
    }
}
