//! Says how a race can be mended.

use crate::iterations::{Access, is_scratch};
use fortile_tree::{ExprKind, Intrinsic, Operator, Program, Stmt, StmtKind, SymbolId};

/// The operator, if the statement only adds to the variable, or the like.
fn update_operator(statement: &Stmt, variable: SymbolId) -> Option<&'static str> {
    let StmtKind::Assign(target, value) = &statement.kind else { return None };
    if target.root() != Some(variable) {
        return None;
    }
    let (mut part, mut found) = (value, None);
    while !part.is_same_as(target) {
        let mut users = part.operands().into_iter().enumerate().filter(|operand| operand.1.mentions(variable));
        let ((position, inner), None) = (users.next()?, users.next()) else { return None };
        let operator = match &part.kind {
            ExprKind::Paren(_) | ExprKind::Convert(_) => found,
            ExprKind::Binary(Operator::Add, ..) => Some("+"),
            ExprKind::Binary(Operator::Subtract, ..) if position == 0 => Some("+"),
            ExprKind::Binary(Operator::Multiply, ..) => Some("*"),
            ExprKind::Binary(Operator::And, ..) => Some(".and."),
            ExprKind::Binary(Operator::Or, ..) => Some(".or."),
            ExprKind::Intrinsic(
                name @ (Intrinsic::Max | Intrinsic::Min | Intrinsic::Iand | Intrinsic::Ior | Intrinsic::Ieor),
                _,
            ) => Some(name.name()),
            _ => return None,
        };
        if found.is_some() && operator != found {
            return None;
        }
        (part, found) = (inner, operator);
    }
    found
}

/// The clause that gives each thread its own copy of `variable`, if one would be right.
pub fn clause(program: &Program, accesses: &[Access], variable: SymbolId) -> Option<String> {
    let name = &program.symbols[variable].name;
    let uses = || accesses.iter().filter(|access| access.variable() == variable);
    let mut operators = uses().map(|access| update_operator(access.statement, variable));
    match operators.next()? {
        _ if uses().any(|access| access.path.len() > 1) => None,
        Some(operator) if operators.all(|other| other == Some(operator)) => {
            Some(format!("reduction({operator}: {name})"))
        }
        _ => is_scratch(accesses, variable).then(|| format!("private({name})")),
    }
}
