//! Roughly how long code takes, in units of one addition. Nothing here bears on correctness.

use fortile_hir::{Expr, Kind, Math, Op, Stmt};

pub const DIVISION: usize = 6;
const FUNCTION: usize = 24;

/// Whether a vector takes about as long as one number, and not as long as one for each lane.
pub fn has_vector_version(function: Math) -> bool {
    is_cheap(function) || matches!(function, Math::Sqrt | Math::Exp | Math::Log | Math::Sin | Math::Cos | Math::Pow)
}

fn is_cheap(function: Math) -> bool {
    matches!(
        function,
        Math::Fabs | Math::Copysign | Math::Floor | Math::Ceil | Math::Trunc | Math::Round | Math::Fma | Math::Abs
    )
}

/// Of this node alone. Integers are mostly subscripts, and count for nothing.
fn of_node(expr: &Expr) -> usize {
    match expr {
        Expr::Op(op, _, operands) if operands.first().is_some_and(|first| first.ty().kind == Kind::Real) => match op {
            Op::Div | Op::Math(Math::Sqrt) => DIVISION,
            Op::Math(function) if !is_cheap(*function) => FUNCTION,
            Op::Parenthesised | Op::Regroup => 0,
            _ => 1,
        },
        _ => 0,
    }
}

pub fn each_node<'a>(block: &'a [Stmt], mut visit: impl FnMut(&'a Expr)) {
    for statement in block {
        statement.walk(&mut |inner| inner.expressions().into_iter().for_each(|expr| expr.walk(&mut visit)));
    }
}

pub fn any_node(block: &[Stmt], test: impl Fn(&Expr) -> bool) -> bool {
    block.iter().any(|statement| statement.any(|inner| inner.expressions().into_iter().any(|expr| expr.any(&test))))
}

/// The work that vectors speed up, and the work that they do not.
pub fn of(block: &[Stmt]) -> [usize; 2] {
    of_those(block, |_| true)
}

/// The same, for the operations that count.
pub fn of_those(block: &[Stmt], counts: impl Fn(&Expr) -> bool) -> [usize; 2] {
    let mut total = [0; 2];
    each_node(block, |node| {
        if of_node(node) == 0 || !counts(node) {
            return;
        }
        let is_scalar = matches!(node, Expr::Op(op, ..) if *op == Op::Rem || matches!(op, Op::Math(function) if !has_vector_version(*function)));
        total[usize::from(is_scalar)] += of_node(node);
    });
    total
}

/// Whether it divides, or calls a function.
pub fn is_costly(block: &[Stmt]) -> bool {
    any_node(block, |node| of_node(node) >= DIVISION)
}

/// How many of the block's widest reals fill a vector. Nothing if it has numbers that no vector holds, or has vectors.
pub fn lanes(block: &[Stmt], vector_bytes: u32) -> Option<u8> {
    let (mut widest, mut fits) = (4, true);
    each_node(block, |node| {
        let ty = node.ty();
        fits &= ty.lanes == 1 && !ty.is_wide() && !matches!(ty.kind, Kind::Complex | Kind::Pair(_));
        widest = widest.max(if ty.kind == Kind::Real { ty.bytes } else { 0 });
    });
    fits.then_some((vector_bytes / u32::from(widest)) as u8)
}
