//! What `where` and `forall` may hold, and the bounds of `forall` and `do concurrent`.

use crate::shapes::check_conformance;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::{Attrs, Branch, Call, Expr, LoopControl, Program, Stmt, StmtKind, SymbolId};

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
            StmtKind::Call(call)
                if call.is_assignment && call.args.iter().flatten().take(1).any(|target| target.rank > 0) =>
            {
                if !call.signature.as_ref().is_some_and(|signature| signature.attrs.contains(Attrs::ELEMENTAL)) {
                    return fail(statement.span, "a defined assignment in 'where' must be elemental");
                }
                call.args.iter().flatten().try_for_each(check_shape)?
            }
            StmtKind::Where(_) => statement.expressions().into_iter().try_for_each(check_shape)?,
            StmtKind::Label(_) => {}
            _ => return fail(statement.span, "'where' may hold only array assignments"),
        }
    }
    Ok(())
}

pub fn check_forall(loops: &[LoopControl], body: &[Stmt]) -> Fallible {
    let indices: Vec<SymbolId> = loops.iter().map(|control| control.variable).collect();
    check_bounds(&indices, loops.iter().flat_map(LoopControl::bounds))?;
    for statement in body {
        match statement.kind {
            StmtKind::Assign(..)
            | StmtKind::PointerAssign(..)
            | StmtKind::Forall(..)
            | StmtKind::Where(_)
            | StmtKind::Label(_)
            | StmtKind::Call(Call { is_assignment: true, .. }) => {}
            _ => return fail(statement.span, "'forall' may hold only assignments, 'where' and 'forall'"),
        }
    }
    Ok(())
}

/// A `do concurrent` is an `associate` that holds its bounds, around a block that declares its indices.
pub fn check_concurrent_bounds(program: &Program, names: &[(SymbolId, Expr)], body: &[Stmt]) -> Fallible {
    match body {
        [Stmt { kind: StmtKind::Block(indices, _), .. }]
            if indices.iter().all(|&index| program.symbols[index].has(Attrs::CONCURRENT_INDEX)) =>
        {
            check_bounds(indices, names.iter().map(|name| &name.1))
        }
        _ => Ok(()),
    }
}

fn check_bounds<'a>(indices: &[SymbolId], mut bounds: impl Iterator<Item = &'a Expr>) -> Fallible {
    match bounds.find(|bound| indices.iter().any(|&index| bound.mentions(index))) {
        Some(bound) => {
            let error =
                Diagnostic::error(bound.span, "the bounds of an index cannot depend on an index of the same list");
            Err(error.with_help("nest two constructs, or use a mask"))
        }
        None => Ok(()),
    }
}
