//! Arrays that are combined element by element have one shape. Typing holds the operands of an expression to this, since
//! it may fold them away.

use fortile_source::{Fallible, fail};
use fortile_tree::operations::{check_extents, check_ranks};
use fortile_tree::{Expr, Program};

pub fn check_conformance(program: &Program, first: &Expr, other: &Expr) -> Fallible {
    check_ranks(first, other)?;
    check_extents(program, first, other)
}

pub fn check_has_size(program: &Program, expr: &Expr) -> Fallible {
    match expr.as_symbol().map(|id| &program.symbols[id]) {
        Some(array) if array.shape.is_assumed_size() => {
            fail(expr.span, format!("'{}' has an assumed size, so it needs a last upper bound here", array.name))
        }
        _ => Ok(()),
    }
}
