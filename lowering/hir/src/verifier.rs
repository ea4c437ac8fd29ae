//! Checks the invariants of HIR, so that a faulty pass is caught before its output is emitted.

use crate::*;
use fortile_source::{Diagnostic, Fallible};
use std::collections::HashSet;

pub fn verify(module: &Module) -> Fallible {
    for function in &module.functions {
        let mut statements = Vec::new();
        function.body.iter().for_each(|statement| statement.walk(&mut |inner| statements.push(inner)));
        let mut labels = HashSet::new();
        let repeated = statements
            .iter()
            .find(|statement| matches!(statement.kind, StmtKind::Label(label) if !labels.insert(label)));
        let problem = repeated.map(|statement| (statement, "a label is defined twice"));
        let problem = problem.or_else(|| {
            statements.iter().find_map(|statement| Some((statement, fault_in(statement, function, &labels)?)))
        });
        if let Some((statement, fault)) = problem {
            return Err(Diagnostic::error(
                statement.span,
                format!("internal error: {fault} in the code for this statement"),
            ));
        }
    }
    Ok(())
}

fn fault_in(statement: &Stmt, function: &Function, labels: &HashSet<Label>) -> Option<&'static str> {
    let is_wide =
        |header: &Header| [&header.lower, &header.upper, &header.step].iter().all(|bound| bound.ty() == Ty::I64);
    let is_sound = |place: &Place| match place {
        Place::Var(var, ty) => function.vars[*var].ty == *ty,
        Place::Memory(memory) => {
            memory.base.ty() == Ty::PTR && place.operands()[1..].iter().all(|part| part.ty() == Ty::I64)
        }
    };
    let is_faulty = |part: &Expr| match part {
        Expr::Op(op, ty, operands) => !operands_agree(*op, *ty, &operands.iter().map(Expr::ty).collect::<Vec<_>>()),
        _ => part.place().is_some_and(|place| !is_sound(place)),
    };
    match &statement.kind {
        StmtKind::Assign(target, value) if target.ty() != value.ty() => Some("an assignment changes type"),
        StmtKind::If(condition, ..) if condition.ty() != Ty::BOOL => Some("a condition is not boolean"),
        StmtKind::Goto(label) if !labels.contains(label) => Some("a jump has no label"),
        StmtKind::Do(header, ..) if !is_wide(header) => Some("a loop bound is not 64-bit"),
        StmtKind::Nest(headers, _) if !headers.iter().all(is_wide) => Some("a loop bound is not 64-bit"),
        _ if !statement.targets().into_iter().all(is_sound) => Some("a target is ill-typed"),
        _ if statement.expressions().iter().any(|expression| expression.any(is_faulty)) => {
            Some("an expression is ill-typed")
        }
        _ => None,
    }
}

fn operands_agree(op: Op, ty: Ty, operands: &[Ty]) -> bool {
    match (op, operands) {
        (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge, [a, b]) => a == b && ty.kind == Kind::Bool,
        (Op::Select | Op::Conditional, [test, a, b]) => test.kind == Kind::Bool && [*a, *b] == [ty, ty],
        (Op::Offset, _) => operands == [Ty::PTR, Ty::I64],
        (Op::MakeComplex, _) => operands == [ty.part(); 2],
        (Op::Power, [base, _]) => *base == ty,
        (Op::Convert | Op::Bits | Op::Narrow | Op::RealPart | Op::ImaginaryPart, [operand]) => {
            operand.lanes == ty.lanes
        }
        (Op::Math(_) | Op::Pack | Op::Lane(_), [_, ..]) => true,
        (Op::Neg | Op::Regroup, _) => operands == [ty],
        _ => operands == [ty, ty],
    }
}
