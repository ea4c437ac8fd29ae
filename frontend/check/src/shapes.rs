//! Arrays that are combined element by element have one shape.

use fortile_source::{Diagnostic, Fallible};
use fortile_tree::{Expr, Program, Stmt, StmtKind};

pub fn check_statement(program: &Program, statement: &Stmt) -> Fallible {
    let StmtKind::Where(branches) = &statement.kind else { return Ok(()) };
    let Some(mask) = &branches[0].0 else { return Ok(()) };
    for inner in branches.iter().flat_map(|(_, body)| body) {
        if let StmtKind::Assign(target, _) = &inner.kind {
            check_extents(program, mask, target)?;
        }
    }
    Ok(())
}

fn check_extents(program: &Program, first: &Expr, other: &Expr) -> Fallible {
    for extents in program.static_shape(first).into_iter().zip(program.static_shape(other)) {
        if let (Some(needed), Some(found)) = extents
            && needed != found
        {
            let error =
                Diagnostic::error(other.span, format!("this has an extent of {found} where {needed} is needed"));
            return Err(error.with_note(first.span, format!("this has {needed}")));
        }
    }
    Ok(())
}
