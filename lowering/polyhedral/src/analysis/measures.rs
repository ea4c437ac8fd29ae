//! Whether code has loops, and how large it is.

use fortile_hir::{Expr, Stmt, StmtKind};

pub fn is_loop(statement: &Stmt) -> bool {
    matches!(statement.kind, StmtKind::Do(..) | StmtKind::Repeat(_) | StmtKind::Nest(..))
}

pub fn has_loop(block: &[Stmt]) -> bool {
    block.iter().any(|statement| statement.any(is_loop))
}

/// Counts the nodes of all expressions, as a measure of code size.
pub fn size(block: &[Stmt]) -> usize {
    let mut total = 0;
    for statement in block {
        statement.walk(&mut |inner| total += inner.expressions().into_iter().map(Expr::size).sum::<usize>());
    }
    total
}
