//! Calls through a variable that only ever holds one of a few named procedures, as for a binding. A GPU has no others.

use crate::{replace_statements, statements};
use fortile_hir::edit::Code;
use fortile_hir::{Callee, Expr, Function, FunctionId, Op, Stmt, StmtKind, Ty, VarId};
use std::collections::BTreeSet;

fn pointer_of(statement: &Stmt) -> Option<VarId> {
    if let StmtKind::Call { callee: Callee::Pointer(pointer), .. } = &statement.kind { pointer.as_var() } else { None }
}

/// Nothing if the variable may hold anything else, or is used for more than calls and tests for null.
fn choices(function: &Function, pointer: VarId) -> Option<Vec<FunctionId>> {
    let mut found = Vec::new();
    for statement in statements(&function.body) {
        let is_set = statement.targets().iter().any(|target| target.as_var() == Some(pointer));
        let uses = statement.expressions().into_iter().filter(|expression| expression.mentions(pointer)).count();
        match &statement.kind {
            StmtKind::Assign(_, Expr::Function(id)) if is_set => found.push(*id),
            StmtKind::Assign(_, value) if is_set && *value == Expr::NULL => {}
            StmtKind::If(Expr::Op(Op::Eq, _, sides), ..)
                if sides[0].as_var() == Some(pointer) && sides[1] == Expr::NULL => {}
            _ if !is_set && uses == usize::from(pointer_of(statement) == Some(pointer)) => {}
            _ => return None,
        }
    }
    found.sort();
    found.dedup();
    Some(found).filter(|_| !function.parameters.contains(&pointer))
}

/// The variable comes to hold a number, from one on, in the place of each address.
pub fn make_calls_direct(function: &mut Function) {
    let pointers: BTreeSet<VarId> = statements(&function.body).into_iter().filter_map(pointer_of).collect();
    for pointer in pointers {
        let Some(choices) = choices(function, pointer) else { continue };
        let numbered = || (1..).map(|number| Expr::from(number).convert(Ty::PTR)).zip(choices.iter().copied());
        replace_statements(&mut function.body, &mut |statement| {
            let mut code = Code::new(statement.site);
            match &statement.kind {
                StmtKind::Assign(target, Expr::Function(id)) if target.as_var() == Some(pointer) => {
                    code.assign(target, numbered().find(|choice| choice.1 == *id).expect("it was listed").0)
                }
                StmtKind::Call { result, callee: Callee::Pointer(chosen), args }
                    if chosen.as_var() == Some(pointer) =>
                {
                    for (number, id) in numbered() {
                        let mut call = code.inner();
                        call.call(result.clone(), id, args.clone());
                        code.branch(chosen.clone().binary(Op::Eq, number), call.block, Vec::new());
                    }
                }
                _ => code.block.push(statement),
            }
            code.block
        });
    }
}
