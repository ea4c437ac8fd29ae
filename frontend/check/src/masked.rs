//! What `where` and `forall` may hold.

use crate::shapes::check_conformance;
use fortile_source::{Fallible, fail};
use fortile_tree::{Branch, Expr, Program, Stmt, StmtKind};

pub fn check_where(program: &Program, branches: &[Branch]) -> Fallible {
    let masks: Vec<&Expr> = branches.iter().filter_map(|(mask, _)| mask.as_ref()).collect();
    let check_shape = |array: &Expr| masks.iter().try_for_each(|mask| check_conformance(program, mask, array));
    masks.iter().skip(1).try_for_each(|mask| check_shape(mask))?;
    for statement in branches.iter().flat_map(|(_, body)| body) {
        match &statement.kind {
            StmtKind::Assign(target, value) if target.rank > 0 => {
                check_shape(target)?;
                check_shape(value)?;
            }
            StmtKind::Where(_) => statement.expressions().into_iter().try_for_each(check_shape)?,
            StmtKind::Label(_) => {}
            _ => return fail(statement.span, "'where' may hold only array assignments"),
        }
    }
    Ok(())
}

pub fn check_forall(body: &[Stmt]) -> Fallible {
    for statement in body {
        match statement.kind {
            StmtKind::Assign(..)
            | StmtKind::PointerAssign(..)
            | StmtKind::Forall(..)
            | StmtKind::Where(_)
            | StmtKind::Label(_) => {}
            _ => return fail(statement.span, "'forall' may hold only assignments, 'where' and 'forall'"),
        }
    }
    Ok(())
}
