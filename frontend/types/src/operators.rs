//! Intrinsic and defined operators.

use crate::analyser::Analyser;
use crate::calls::Actual;
use crate::*;
use fortile_source::{Diagnostic, Fallible, Span, fail};

/// The type in which two numbers, or two logicals, are combined.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
    let kind = a.kind().max(b.kind());
    match (a, b) {
        (Type::Integer(_), Type::Integer(_)) => Some(Type::Integer(kind)),
        (Type::Logical(_), Type::Logical(_)) => Some(Type::Logical(kind)),
        (Type::Integer(_), other) | (other, Type::Integer(_)) => Some(other).filter(|other| other.is_numeric()),
        (Type::Real(_), Type::Real(_)) => Some(Type::Real(kind)),
        _ => (a.is_numeric() && b.is_numeric()).then_some(Type::Complex(kind)),
    }
}

impl Analyser<'_> {
    /// The rank of an elemental operation, whose array operands must agree.
    pub fn conformable_rank<'e>(&self, operands: impl IntoIterator<Item = &'e Expr>) -> Fallible<usize> {
        let mut arrays = operands.into_iter().filter(|operand| operand.rank > 0);
        let Some(first) = arrays.next() else { return Ok(0) };
        for other in arrays {
            if other.rank != first.rank {
                let error = Diagnostic::error(
                    other.span,
                    format!("this has rank {} where rank {} is needed", other.rank, first.rank),
                );
                return Err(error.with_note(first.span, format!("this has rank {}", first.rank)));
            }
            // Long chains of operations would make the search for extents quadratic.
            let is_chain = matches!(first.kind, ExprKind::Binary(..));
            let mut pairs = (!is_chain)
                .then(|| self.program.static_shape(first).into_iter().zip(self.program.static_shape(other)))
                .into_iter()
                .flatten();
            if let Some((Some(a), Some(b))) = pairs.find(|pair| matches!(pair, (Some(a), Some(b)) if a != b)) {
                return Err(Diagnostic::error(other.span, format!("this has an extent of {b} where {a} is needed"))
                    .with_note(first.span, format!("this has {a}")));
            }
        }
        Ok(first.rank)
    }

    pub fn unary(&mut self, operator: &Operator, operand: Expr, span: Span) -> Fallible<Expr> {
        match operator {
            Operator::Add if operand.ty.is_numeric() => Ok(self.parenthesised(operand)),
            Operator::Subtract | Operator::Not
                if if *operator == Operator::Not { operand.ty.is_logical() } else { operand.ty.is_numeric() } =>
            {
                Ok(self.folded(Expr {
                    ty: operand.ty,
                    rank: operand.rank,
                    span,
                    kind: ExprKind::Unary(operator.clone(), Box::new(operand)),
                }))
            }
            _ => self.defined_operation(operator, vec![operand], span),
        }
    }

    pub fn binary(&mut self, operator: &Operator, mut left: Expr, mut right: Expr, span: Span) -> Fallible<Expr> {
        use Operator::*;
        if left.ty == Type::Typeless && right.ty.is_integer() {
            left = self.assignable(left, right.ty)?;
        } else if right.ty == Type::Typeless && left.ty.is_integer() {
            right = self.assignable(right, left.ty)?;
        }
        let common = common_type(left.ty, right.ty)
            .or((left.ty == Type::Character && right.ty == Type::Character).then_some(Type::Character));
        let types = common.and_then(|common| match (operator, common) {
            (Add | Subtract | Multiply | Divide | Power, _) if common.is_numeric() => Some((common, common)),
            (Eq | Ne, Type::Complex(_))
            | (Eq | Ne | Lt | Le | Gt | Ge, Type::Integer(_) | Type::Real(_) | Type::Character) => {
                Some((common, Type::LOGICAL))
            }
            (And | Or | Eqv | Neqv, Type::Logical(_)) | (Concat, Type::Character) => Some((common, common)),
            _ => None,
        });
        let ranks_differ = left.rank != right.rank && left.rank > 0 && right.rank > 0;
        let Some((common, ty)) = types.filter(|_| !ranks_differ || self.lookup(&operator.generic_name()).is_none())
        else {
            return self.defined_operation(operator, vec![left, right], span);
        };
        let rank = self.conformable_rank([&left, &right])?;
        let keeps_exponent = *operator == Power && right.ty.is_integer() && !common.is_integer();
        let right = if keeps_exponent { right } else { self.convert(right, common) };
        Ok(self.folded(Expr {
            kind: ExprKind::Binary(operator.clone(), Box::new(self.convert(left, common)), Box::new(right)),
            ty,
            rank,
            span,
        }))
    }

    fn defined_operation(&mut self, operator: &Operator, operands: Vec<Expr>, span: Span) -> Fallible<Expr> {
        let actuals: Vec<Actual> = operands.into_iter().map(Actual::from).collect();
        if let Some(generic) = self.lookup(&operator.generic_name())
            && let Some(specific) = self.choose_specific(generic, &actuals, span)?
        {
            return self.function_call(self.procedure_expr(specific, span), actuals, span);
        }
        let types: Vec<String> = actuals.iter().map(|actual| self.program.describe_type(actual.value.ty)).collect();
        let message = format!("'{}' is not defined for {}", operator.spelling(), types.join(" and "));
        if matches!(operator, Operator::Eq | Operator::Ne) && actuals.iter().all(|actual| actual.value.ty.is_logical())
        {
            return Err(Diagnostic::error(span, message).with_help("compare logicals with .eqv. or .neqv."));
        }
        fail(span, message)
    }
}
