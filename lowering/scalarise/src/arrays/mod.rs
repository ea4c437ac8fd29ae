//! Array expressions, as recipes for their elements, so that an expression needs one loop nest and no temporary.

pub mod assignment;
pub mod conformance;
pub mod constructors;
pub mod elemental;
pub mod forall;
pub mod masked;
mod overlap;
mod postponed;

use crate::context::Context;
use crate::emit::{DynamicType, Flow, Reference, Value, product, text};
use crate::expressions::{self, Need, Outcome};
use crate::operand::{Operand, Operation};
use crate::storage::{designators, ownership, variables};
use crate::values;
use fortile_hir::{Expr, Origin};
use fortile_tree::{ExprKind, Type};
use std::rc::Rc;

type Element<'a> = dyn Fn(&mut Context<'a>, &[Expr]) -> Value + 'a;

/// A scalar has no extents, and is the same at any indices.
#[derive(Clone)]
pub struct Array<'a> {
    pub extents: Vec<Expr>,
    pub ty: Type,
    /// The bytes of one element.
    pub size: Expr,
    /// Of every element, if they are polymorphic.
    pub dynamic: Option<DynamicType>,
    /// Where the elements already lie, if they do.
    pub memory: Option<Reference>,
    /// Whether that memory is the expression's own, and so keeps its value whatever variable is set.
    is_temporary: bool,
    /// Those of a whole array. Any other counts from one.
    lowers: Option<Vec<Expr>>,
    element: Rc<Element<'a>>,
}

/// The argument of an intrinsic procedure, which may be an optional dummy argument of the caller.
pub struct Given<'a> {
    pub array: Array<'a>,
    pub presence: Option<Expr>,
}

impl<'a> Array<'a> {
    pub fn new(
        extents: Vec<Expr>,
        ty: Type,
        size: Expr,
        element: impl Fn(&mut Context<'a>, &[Expr]) -> Value + 'a,
    ) -> Array<'a> {
        Array {
            extents,
            ty,
            size,
            dynamic: None,
            memory: None,
            is_temporary: false,
            lowers: None,
            element: Rc::new(element),
        }
    }

    pub fn of(data: Reference) -> Array<'a> {
        let (memory, dynamic) = (Some(data.clone()), data.dynamic.clone());
        Array {
            memory,
            dynamic,
            ..Array::new(data.extents(), data.ty, data.size.clone(), move |_, indices| data.element(indices).load())
        }
    }

    pub fn whole(data: Reference) -> Array<'a> {
        Array { lowers: Some(data.lower_bounds()), ..Array::of(data) }
    }

    pub fn temporary(data: Reference) -> Array<'a> {
        Array { is_temporary: true, ..Array::of(data) }
    }

    /// What `lbound` gives, unless the array is empty.
    pub fn lower_bounds(&self) -> Vec<Expr> {
        self.lowers.clone().unwrap_or_else(|| vec![1.into(); self.extents.len()])
    }

    /// A scalar of the elements' type.
    pub fn element_at(&self, address: Expr, origin: Origin) -> Reference {
        Reference { dynamic: self.dynamic.clone(), ..Reference::scalar(address, self.ty, self.size.clone(), origin) }
    }

    /// `indices` count from zero.
    pub fn at(&self, cx: &mut Context<'a>, indices: &[Expr]) -> Value {
        (self.element)(cx, indices)
    }

    /// It keeps its bounds.
    pub fn converted(self, cx: &Context, ty: Type) -> Array<'a> {
        if ty == self.ty || ty.is_object() || ty == Type::Procedure {
            return self;
        }
        let size = converted_size(cx, &self, ty);
        let elements = self.derive(self.extents.clone(), move |cx, source, indices| {
            let value = source.at(cx, indices);
            values::operate(&mut cx.code, Operation::Convert, vec![Some(value)], ty)
        });
        Array { ty, size, lowers: self.lowers, ..elements }
    }

    /// An array of the same type, whose elements `element` takes from this one.
    pub fn derive(
        &self,
        extents: Vec<Expr>,
        element: impl Fn(&mut Context<'a>, &Array<'a>, &[Expr]) -> Value + 'a,
    ) -> Array<'a> {
        let (source, dynamic) = (self.clone(), self.dynamic.clone());
        Array {
            dynamic,
            ..Array::new(extents, self.ty, self.size.clone(), move |cx, indices| element(cx, &source, indices))
        }
    }
}

fn converted_size(cx: &Context, array: &Array, ty: Type) -> Expr {
    let count = if ty.is_character() { text::length_of(array.size.clone(), array.ty.kind()) } else { 1.into() };
    count * cx.type_size(ty)
}

/// The extents of conforming arrays, from the one of which most are constant.
pub fn common_extents(shapes: impl IntoIterator<Item = Vec<Expr>>) -> Vec<Expr> {
    let unknown = |shape: &Vec<Expr>| shape.iter().filter(|extent| extent.as_int().is_none()).count();
    shapes.into_iter().filter(|shape| !shape.is_empty()).min_by_key(unknown).unwrap_or_default()
}

/// A scalar is evaluated here, once.
pub fn evaluate<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Array<'a> {
    let (ty, is_whole) = (operand.ty, cx.program.whole_array(&operand).is_some());
    if operand.rank == 0 {
        let value = values::evaluate(cx, operand).map(|part| cx.code.stable(part));
        return broadcast(cx, value, ty);
    }
    match expressions::with_data(cx, operand, Need::LastingPlace) {
        Outcome::Stored(binding) if is_whole => Array::whole(binding.data()),
        Outcome::Stored(binding) => Array::of(binding.data()),
        Outcome::Scalar(value) => broadcast(cx, value, ty),
        Outcome::Elements(array) => array,
    }
}

/// Like `evaluate`, but a scalar variable is not read yet, since only its length may be wanted.
pub fn unread<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Array<'a> {
    if operand.rank == 0 && cx.program.is_variable(&operand) {
        Array::of(designators::reference(cx, operand))
    } else {
        evaluate(cx, operand)
    }
}

pub fn broadcast<'a>(cx: &mut Context<'a>, value: Value, ty: Type) -> Array<'a> {
    let (size, dynamic) = match &value {
        Value::Text(_, size, _) => (size.clone(), None),
        Value::Object(object) if ty.is_polymorphic() => (object.size.clone(), object.dynamic.clone()),
        _ => (cx.type_size(ty), None),
    };
    Array { dynamic, ..Array::new(Vec::new(), ty, size, move |_, _| value.clone()) }
}

pub fn optional<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Given<'a> {
    let variable = if let ExprKind::Convert(inner) = &operand.kind { inner } else { &*operand };
    let Some((id, presence)) = variable.as_symbol().and_then(|id| Some((id, cx.names.presence(id)?))) else {
        return Given { array: evaluate(cx, operand), presence: None };
    };
    let array = Array::of(variables::lookup(cx, id).data()).converted(cx, operand.ty);
    Given { array, presence: Some(presence) }
}

impl<'a> Given<'a> {
    /// `fallback` takes the place of an argument that is absent.
    pub fn or(self, fallback: Array<'a>) -> Array<'a> {
        let Given { array, presence: Some(presence) } = self else { return self.array };
        let extents = if fallback.extents.is_empty() { array.extents.clone() } else { fallback.extents.clone() };
        let (own, other) = (array.size.clone(), fallback.size.clone());
        let size = if own == other { own } else { presence.clone().conditional(own, other) };
        Array::new(extents, array.ty, size, move |cx, indices| {
            Value::chosen(presence.clone(), array.at(cx, indices), fallback.at(cx, indices))
        })
    }
}

/// Uninitialised memory for elements like those of `array`.
pub fn room_for(cx: &mut Context, array: &Array, extents: &[Expr]) -> Reference {
    let dynamic = array.dynamic.clone().map(|dynamic| dynamic.map(&mut |part| cx.code.freeze(part)));
    Reference { dynamic, ..cx.code.temporary(array.ty, array.size.clone(), extents) }
}

/// A copy that lasts as long as the current scope.
pub fn materialise<'a>(cx: &mut Context<'a>, array: &Array<'a>) -> Reference {
    let copy = room_for(cx, array, &array.extents);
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

/// Memory that holds the value, whatever variable is set later.
pub fn detached<'a>(cx: &mut Context<'a>, array: &Array<'a>) -> Reference {
    array.memory.clone().filter(|_| array.is_temporary).unwrap_or_else(|| materialise(cx, array))
}

/// The elements in order, with other extents.
pub fn reshaped<'a>(cx: &mut Context<'a>, array: &Array<'a>, extents: Vec<Expr>) -> Array<'a> {
    let is_temporary = array.is_temporary || array.memory.as_ref().is_none_or(|memory| !memory.is_packed);
    let first = Reference { dims: Vec::new(), ..flattened(cx, array) };
    Array { is_temporary, ..Array::of(first.packed(extents.into_iter().map(|extent| (1.into(), extent)))) }
}

/// The elements in order, as one vector in contiguous memory.
pub fn flattened<'a>(cx: &mut Context<'a>, array: &Array<'a>) -> Reference {
    let data = array.memory.clone().filter(|memory| memory.is_packed).unwrap_or_else(|| materialise(cx, array));
    let first = data.another_at(cx.code.freeze(data.address()), data.origin);
    first.packed([(1.into(), product(&array.extents))])
}
