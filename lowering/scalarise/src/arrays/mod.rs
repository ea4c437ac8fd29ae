//! Array expressions, as recipes for their elements, so that an expression needs one loop nest and no temporary.

pub mod assignment;
pub mod constructors;
pub mod forall;
pub mod masked;
mod overlap;

use crate::context::Context;
use crate::emit::{Flow, Reference, Value, converted, product, stored};
use crate::storage::{designators, ownership};
use crate::{calls, intrinsics, values};
use fortile_hir::Expr;
use fortile_tree::{self as tree, Category, ExprKind, Intrinsic, Operator, Type};
use std::rc::Rc;

type Element<'a> = dyn Fn(&mut Context<'a>, &[Expr]) -> Value + 'a;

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
        element: impl Fn(&mut Context<'a>, &[Expr]) -> Value + 'a,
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
    pub fn at(&self, cx: &mut Context<'a>, indices: &[Expr]) -> Value {
        (self.element)(cx, indices)
    }

    /// An array of the same type, whose elements `element` takes from this one.
    pub fn derive(
        &self,
        extents: Vec<Expr>,
        element: impl Fn(&mut Context<'a>, &Array<'a>, &[Expr]) -> Value + 'a,
    ) -> Array<'a> {
        let source = self.clone();
        Array::new(extents, self.ty, self.size.clone(), move |cx, indices| element(cx, &source, indices))
    }
}

/// The extents of conforming arrays, constant where any of them has a constant.
pub fn common_extents(shapes: impl IntoIterator<Item = Vec<Expr>>) -> Vec<Expr> {
    let better = |known: Vec<Expr>, other: Vec<Expr>| {
        known.into_iter().zip(other).map(|(a, b)| if b.as_int().is_some() { b } else { a }).collect()
    };
    shapes.into_iter().filter(|shape| !shape.is_empty()).reduce(better).unwrap_or_default()
}

/// A scalar is evaluated here, once.
pub fn evaluate<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Array<'a> {
    match &expr.kind {
        _ if expr.rank == 0 => {
            let value = values::evaluate(cx, expr).map(|part| cx.code.stable(part));
            broadcast(cx, value, expr.ty)
        }
        ExprKind::Constructor(items, length) => constructors::array(cx, expr, items, length.as_deref()),
        ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() != Category::Elemental => {
            intrinsics::array(cx, *intrinsic, args, expr)
        }
        ExprKind::Call(call) if calls::is_elemental_call(expr) => calls::elemental_function(cx, call, expr),
        ExprKind::Paren(_)
        | ExprKind::Convert(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Intrinsic(..) => {
            let operands = elemental_operands(cx, expr);
            let extents = common_extents(operands.iter().flatten().map(|operand| operand.extents.clone()));
            let mut sizes = operands.iter().flatten().map(|operand| operand.size.clone());
            let size = match &expr.kind {
                _ if expr.ty != Type::Character => cx.type_size(expr.ty),
                ExprKind::Binary(Operator::Concat, ..) => sizes.fold(0.into(), |sum: Expr, size| sum + size),
                ExprKind::Intrinsic(Intrinsic::Achar, _) => 1.into(),
                ExprKind::Intrinsic(Intrinsic::Max | Intrinsic::Min, _) => sizes.fold(0.into(), Expr::max),
                _ => sizes.next().expect("an operation has an operand"),
            };
            Array::new(extents, expr.ty, size, move |cx, indices| {
                let values =
                    operands.iter().map(|operand| operand.as_ref().map(|operand| operand.at(cx, indices))).collect();
                values::operation(&mut cx.code, expr, values)
            })
        }
        _ => Array::of(designators::reference(cx, expr)),
    }
}

pub fn broadcast<'a>(cx: &mut Context<'a>, value: Value, ty: Type) -> Array<'a> {
    let size = if let Value::Text(_, length) = &value { length.clone() } else { cx.type_size(ty) };
    Array::new(Vec::new(), ty, size, move |_, _| value.clone())
}

/// The operands of an operator or an elemental intrinsic.
pub fn elemental_operands<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Vec<Option<Array<'a>>> {
    let operand = |cx: &mut Context<'a>, operand: &'a tree::Expr| match expr.rank {
        0 => {
            let value = values::evaluate(cx, operand);
            broadcast(cx, value, operand.ty)
        }
        _ => evaluate(cx, operand),
    };
    let ExprKind::Intrinsic(intrinsic, args) = &expr.kind else {
        return expr.operands().into_iter().map(|given| Some(operand(cx, given))).collect();
    };
    let mut operands: Vec<Option<Array>> = Vec::new();
    for (position, arg) in args.iter().enumerate() {
        let is_extra = matches!(intrinsic, Intrinsic::Max | Intrinsic::Min) && position >= 2 && expr.ty.is_plain();
        let fallback = match arg {
            Some(_) if is_extra => operands[0].clone(),
            Some(_) if intrinsic.position("back") == Some(position) => {
                Some(broadcast(cx, Value::Plain(false.into()), Type::LOGICAL))
            }
            Some(part) if *intrinsic == Intrinsic::Cmplx && position == 1 => {
                Some(broadcast(cx, Value::Plain(Expr::number(0, stored(part.ty))), part.ty))
            }
            Some(size) if intrinsic.position("size") == Some(position) => {
                Some(broadcast(cx, Value::Plain(Expr::Int(8 * i64::from(expr.ty.kind()), stored(size.ty))), size.ty))
            }
            _ => None,
        };
        operands.push(match (arg, fallback) {
            (Some(arg), Some(fallback)) => Some(given_or(cx, arg, fallback)),
            _ => arg.as_ref().map(|arg| operand(cx, arg)),
        });
    }
    operands
}

/// `expr`, or `fallback` if that is an optional dummy argument and absent.
pub fn given_or<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr, fallback: Array<'a>) -> Array<'a> {
    let variable = if let ExprKind::Convert(inner) = &expr.kind { inner } else { expr };
    let Some(presence) = variable.as_symbol().and_then(|id| cx.names.presence(id)) else {
        return evaluate(cx, expr);
    };
    let data = designators::reference(cx, variable);
    let extents = if fallback.extents.is_empty() { data.extents() } else { fallback.extents.clone() };
    Array::new(extents, expr.ty, fallback.size.clone(), move |cx, indices| {
        let given = converted(data.element(indices).load().word(), expr.ty);
        Value::Plain(presence.clone().conditional(given, fallback.at(cx, indices).word()))
    })
}

/// A copy that lasts as long as the current scope.
pub fn materialise<'a>(cx: &mut Context<'a>, array: &Array<'a>) -> Reference {
    let copy = cx.code.temporary(array.ty, array.size.clone(), &array.extents);
    fill(cx, &copy, array);
    cx.defer(|cx| ownership::destroy(cx, &copy));
    copy
}

/// Stores into memory that holds no value yet.
pub fn fill<'a>(cx: &mut Context<'a>, target: &Reference, source: &Array<'a>) {
    cx.each(&target.extents(), &mut |cx, indices| {
        let value = source.at(cx, indices);
        ownership::store_new(cx, &target.element(indices), value);
    });
}

pub fn in_memory<'a>(cx: &mut Context<'a>, array: &Array<'a>) -> Reference {
    array.memory.clone().filter(|memory| !memory.has_vector()).unwrap_or_else(|| materialise(cx, array))
}

/// The elements in order, as one vector in contiguous memory.
pub fn flattened<'a>(cx: &mut Context<'a>, array: &Array<'a>) -> Reference {
    let data = array.memory.clone().filter(|memory| memory.is_packed).unwrap_or_else(|| materialise(cx, array));
    let first = Reference::scalar(cx.code.freeze(data.address()), data.ty, data.size.clone(), data.origin);
    first.packed([(1.into(), product(&array.extents))])
}
