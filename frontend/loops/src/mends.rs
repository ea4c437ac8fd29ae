//! Says how a race can be mended.

use crate::accesses::Access;
use crate::*;

/// The operator, if the statement only adds to its target, or the like.
pub fn update_operator(program: &Program, statement: &Stmt) -> Option<&'static str> {
    let StmtKind::Assign(target, value) = &statement.kind else { return None };
    let (root, text) = (target.root()?, program.describe(target));
    let (mut part, mut found) = (value, None);
    while program.describe(part) != text {
        let mut users = part.operands().into_iter().enumerate().filter(|operand| operand.1.mentions(root));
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

/// Whether each iteration sets the scalar, or the same element of the array, before it uses it.
pub fn is_scratch(accesses: &[Access], variable: SymbolId) -> bool {
    let uses: Vec<&Access> = accesses.iter().filter(|access| access.variable() == variable).collect();
    let covers = |write: &Access, read: &Access| {
        let is_known = write
            .path
            .iter()
            .flat_map(|part| &part.1)
            .all(|subscript| subscript.as_ref().is_some_and(|text| !text.contains("@0")));
        write.is_write
            && is_known
            && write.path == read.path
            && read.at.constraints.starts_with(&write.at.constraints)
            && (!write.at.is_doubtful || read.at.is_doubtful)
    };
    let is_covered = |position: usize| uses[..=position].iter().any(|earlier| covers(earlier, uses[position]));
    uses.iter().any(|access| !access.is_write) && (0..uses.len()).all(is_covered)
}

/// The clause that gives each thread its own copy of `variable`, if one would be right.
pub fn clause(program: &Program, accesses: &[Access], variable: SymbolId) -> Option<String> {
    let (name, uses) =
        (&program.symbols[variable].name, || accesses.iter().filter(|access| access.variable() == variable));
    let is_in_update = |access: &Access| matches!(&access.statement.kind, StmtKind::Assign(target, _) if target.root() == Some(variable));
    let mut operators =
        uses().map(|access| update_operator(program, access.statement).filter(|_| is_in_update(access)));
    match operators.next()? {
        _ if uses().any(|access| access.path.len() > 1) => None,
        Some(operator) if operators.all(|other| other == Some(operator)) => {
            Some(format!("reduction({operator}: {name})"))
        }
        _ => is_scratch(accesses, variable).then(|| format!("private({name})")),
    }
}
