//! Intrinsic and defined operators.

use super::{Actual, Expressions};
use fortile_names::Usage;
use fortile_source::{Diagnostic, Fallible, Span};
use fortile_syntax::ast;
use fortile_tree::operations::{BinaryTypes, check_extents, check_ranks, intrinsic_binary, is_intrinsic_unary};
use fortile_tree::{Expr, ExprKind, Operator, Type};

/// The last array among the operands of a chain of operations. Asking the whole chain for its shape at each link
/// would take quadratic time.
fn last_array(mut expr: &Expr) -> &Expr {
    while let ExprKind::Binary(_, left, right) = &expr.kind {
        expr = if right.rank > 0 { right } else { left };
    }
    expr
}

impl Expressions<'_, '_> {
    /// The rank of an elemental operation, whose array operands must agree.
    pub fn conformable_rank<'e>(&self, operands: impl IntoIterator<Item = &'e Expr>) -> Fallible<usize> {
        let mut arrays = operands.into_iter().filter(|operand| operand.rank > 0);
        let Some(first) = arrays.next() else { return Ok(0) };
        for other in arrays {
            check_ranks(first, other)?;
            check_extents(self.program(), last_array(first), other)?;
        }
        Ok(first.rank)
    }

    pub fn unary(&mut self, operator: &Operator, operand: Expr, span: Span) -> Fallible<Expr> {
        match operator {
            _ if !is_intrinsic_unary(operator, operand.ty) => self.defined_operation(operator, vec![operand], span),
            Operator::Add => Ok(self.parenthesised(operand)),
            _ => {
                let (ty, rank) = (operand.ty, operand.rank);
                Ok(self.folded(Expr { kind: ExprKind::Unary(operator.clone(), Box::new(operand)), ty, rank, span }))
            }
        }
    }

    pub fn binary(&mut self, operator: &Operator, mut left: Expr, mut right: Expr, span: Span) -> Fallible<Expr> {
        if left.ty == Type::Typeless && right.ty.is_integer() {
            left = self.assignable(left, right.ty)?;
        } else if right.ty == Type::Typeless && left.ty.is_integer() {
            right = self.assignable(right, left.ty)?;
        }
        let types = intrinsic_binary(operator, left.ty, right.ty);
        let ranks_differ = left.rank != right.rank && left.rank > 0 && right.rank > 0;
        let Some(BinaryTypes { operands: common, result: ty }) =
            types.filter(|_| !ranks_differ || self.lookup(&operator.generic_name()).is_none())
        else {
            return self.defined_operation(operator, vec![left, right], span);
        };
        let is_comparison = ty.is_logical() && !common.is_logical();
        let ty = if is_comparison { self.defaults().logical() } else { ty };
        let rank = self.conformable_rank([&left, &right])?;
        let keeps_exponent = *operator == Operator::Power && right.ty.is_integer() && !common.is_integer();
        let right = if keeps_exponent { right } else { self.convert(right, common) };
        Ok(self.folded(Expr {
            kind: ExprKind::Binary(operator.clone(), Box::new(self.convert(left, common)), Box::new(right)),
            ty,
            rank,
            span,
        }))
    }

    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[ast::Expr; 3], span: Span) -> Fallible<Expr> {
        let (condition, then, otherwise) = (self.condition(condition)?, self.value(then)?, self.value(otherwise)?);
        if !self.program().same_type(then.ty.declared(), otherwise.ty.declared()) || then.rank != otherwise.rank {
            let error = Diagnostic::error(otherwise.span, "the choices of a conditional need one type, kind and rank");
            return Err(error.with_note(then.span, "the other"));
        }
        let (ty, rank) = (if otherwise.ty.is_polymorphic() { otherwise.ty } else { then.ty }, then.rank);
        Ok(self.folded(Expr { kind: ExprKind::Conditional(Box::new([condition, then, otherwise])), ty, rank, span }))
    }

    fn defined_operation(&mut self, operator: &Operator, operands: Vec<Expr>, span: Span) -> Fallible<Expr> {
        let actuals: Vec<Actual> = operands.into_iter().map(Actual::from).collect();
        let generic = operator.generic_name();
        if let Some(callee) = self.operation_callee(&generic, Usage::Function, &actuals, span)? {
            return self.function_call(callee, actuals, span);
        }
        let types: Vec<String> = actuals.iter().map(|actual| self.program().describe_type(actual.value.ty)).collect();
        let message = format!("'{}' is not defined for {}", operator.spelling(), types.join(" and "));
        let mut error = self.with_misfits(&generic, Usage::Function, &actuals, Diagnostic::error(span, message));
        if matches!(operator, Operator::Eq | Operator::Ne) && actuals.iter().all(|actual| actual.value.ty.is_logical())
        {
            error = error.with_help("compare logicals with .eqv. or .neqv.");
        }
        Err(error)
    }
}
