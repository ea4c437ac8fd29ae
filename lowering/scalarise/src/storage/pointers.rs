//! Pointer assignment.

use super::designators;
use crate::arrays::assignment;
use crate::context::Context;
use crate::emit::{Reference, Slot};
use crate::operand::Operand;
use crate::values;
use fortile_hir::Expr;
use fortile_tree::{self as tree, Type};

/// The lower bounds, or both bounds, that a pointer is given.
pub type Bounds<'a> = Vec<(Operand<'a>, Option<Operand<'a>>)>;

pub fn bounds(written: &[(tree::Expr, Option<tree::Expr>)]) -> Bounds<'_> {
    written.iter().map(|(lower, upper)| (Operand::of(lower), upper.as_ref().map(Operand::of))).collect()
}

pub fn assign<'a>(cx: &mut Context<'a>, pointer: Operand<'a>, bounds: Bounds<'a>, target: Operand<'a>) {
    if pointer.ty == Type::Procedure {
        return assignment::assign_in_place(cx, pointer, target);
    }
    let slot = designators::slot(cx, pointer);
    let slot = Slot { address: cx.code.freeze(slot.address), ..slot };
    associate(cx, &slot, bounds, target);
}

pub fn associate<'a>(cx: &mut Context<'a>, slot: &Slot, bounds: Bounds<'a>, target: Operand<'a>) {
    if target.is_null() {
        return cx.code.nullify(slot);
    }
    let (data, mut lowers, mut extents) = (designators::with_bounds(cx, target), Vec::<Expr>::new(), Vec::new());
    for (lower, upper) in bounds {
        let lower = values::index(cx, lower);
        extents.extend(upper.map(|upper| (values::index(cx, upper) - lower.clone() + 1).max(0.into())));
        lowers.push(lower);
    }
    let data = if lowers.is_empty() {
        data
    } else if extents.is_empty() {
        data.rebased(lowers)
    } else {
        let stride = if data.rank() == 1 { data.strides().remove(0) } else { data.size.clone() };
        let first = Reference { size: stride, ..data.another_at(data.address(), data.origin) };
        Reference { size: data.size, ..first.packed(lowers.into_iter().zip(extents)) }
    };
    cx.code.point(slot, data);
}
