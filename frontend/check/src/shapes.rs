//! Arrays that are combined element by element have one shape.

use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::operations::{check_extents, check_ranks};
use fortile_tree::{Attrs, Category, Expr, ExprKind, Intrinsic, Program};
use std::collections::HashSet;

pub fn check_conformance(program: &Program, first: &Expr, other: &Expr) -> Fallible {
    check_ranks(first, other)?;
    check_extents(program, first, other)
}

/// Compares the operands of `expr` and of all inside it. Typing sees only neighbours, such as `b` and `c` in `a + b + c`.
pub fn check_expression(program: &Program, expr: &Expr) -> Fallible {
    let mut pending = vec![expr];
    while let Some(next) = pending.pop() {
        let operands = combined_operands(next);
        check_arrays(program, operands.iter().copied())?;
        for operand in operands {
            check_matmul(program, operand)?;
            pending.extend(operand.operands());
        }
    }
    Ok(())
}

/// What a tree of elemental operations starts from, from left to right.
fn combined_operands(expr: &Expr) -> Vec<&Expr> {
    let (mut pending, mut operands) = (vec![expr], Vec::new());
    while let Some(next) = pending.pop() {
        if is_elemental(next) {
            pending.extend(next.operands().into_iter().rev());
        } else {
            operands.push(next);
        }
    }
    operands
}

fn is_elemental(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Paren(_) | ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => true,
        ExprKind::Intrinsic(intrinsic, _) => intrinsic.category() == Category::Elemental,
        ExprKind::Call(call) => call.signature.as_ref().is_some_and(|callee| callee.attrs.contains(Attrs::ELEMENTAL)),
        _ => false,
    }
}

/// Holds each array to the first one that has a constant extent in each dimension.
pub fn check_arrays<'a>(program: &Program, operands: impl Iterator<Item = &'a Expr>) -> Fallible {
    let (mut models, mut known) = (Vec::<&Expr>::new(), HashSet::new());
    for array in operands.filter(|operand| operand.rank > 0) {
        models.iter().try_for_each(|model| check_conformance(program, model, array))?;
        let known_before = known.len();
        known.extend(program.static_shape(array).iter().enumerate().filter_map(|(at, extent)| extent.and(Some(at))));
        if known.len() > known_before {
            models.push(array);
        }
    }
    Ok(())
}

fn check_matmul(program: &Program, expr: &Expr) -> Fallible {
    let ExprKind::Intrinsic(Intrinsic::Matmul, args) = &expr.kind else { return Ok(()) };
    let [Some(left), Some(right)] = &args[..] else { return Ok(()) };
    match (program.static_shape(left).last(), program.static_shape(right).first()) {
        (Some(Some(needed)), Some(Some(found))) if needed != found => {
            let error =
                Diagnostic::error(right.span, format!("the first extent of this must be {needed}, not {found}"));
            Err(error.with_note(left.span, format!("the last extent of this is {needed}")))
        }
        _ => Ok(()),
    }
}

pub fn check_has_size(program: &Program, expr: &Expr) -> Fallible {
    match expr.as_symbol().map(|id| &program.symbols[id]) {
        Some(array) if array.shape.is_assumed_size() => {
            fail(expr.span, format!("'{}' has an assumed size, so it needs a last upper bound here", array.name))
        }
        _ => Ok(()),
    }
}
