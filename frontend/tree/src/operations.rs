//! The operands that intrinsic operations take.

use crate::{ASSIGNMENT, Expr, Operator, Program, Transfer, Type};
use fortile_source::{Diagnostic, Fallible};

/// What a generic is for.
pub enum Purpose {
    Name,
    Operator(Operator),
    Assignment,
    Transfer(Transfer),
}

impl Purpose {
    /// The generic of an operator, or of assignment, is declared under a name that no identifier can have.
    pub fn of_generic(name: &str) -> Purpose {
        use Operator::{
            Add, And, Concat, Divide, Eq, Eqv, Ge, Gt, Le, Lt, Multiply, Ne, Neqv, Not, Or, Power, Subtract,
        };
        let Some(spelling) = name.strip_prefix("operator(").and_then(|rest| rest.strip_suffix(')')) else {
            let other = if name == ASSIGNMENT { Purpose::Assignment } else { Purpose::Name };
            return Transfer::named(name).map_or(other, Purpose::Transfer);
        };
        let intrinsic =
            [Add, Subtract, Multiply, Divide, Power, Concat, Eq, Ne, Lt, Le, Gt, Ge, Not, And, Or, Eqv, Neqv];
        let found = intrinsic.into_iter().find(|operator| operator.spelling() == spelling);
        Purpose::Operator(found.unwrap_or_else(|| Operator::Defined(spelling.into())))
    }
}

pub struct BinaryTypes {
    /// What both operands are converted to.
    pub operands: Type,
    pub result: Type,
}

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

pub fn is_intrinsic_unary(operator: &Operator, operand: Type) -> bool {
    match operator {
        Operator::Add | Operator::Subtract => operand.is_numeric(),
        Operator::Not => operand.is_logical(),
        _ => false,
    }
}

/// Nothing if the operator has no intrinsic meaning for these types.
pub fn intrinsic_binary(operator: &Operator, left: Type, right: Type) -> Option<BinaryTypes> {
    use Operator::*;
    let operands = if left.is_character() && left == right { left } else { common_type(left, right)? };
    let result = match (operator, operands) {
        (Add | Subtract | Multiply | Divide | Power, _) if operands.is_numeric() => operands,
        (Eq | Ne, Type::Complex(_)) => Type::LOGICAL,
        (Eq | Ne | Lt | Le | Gt | Ge, Type::Integer(_) | Type::Real(_) | Type::Character(_)) => Type::LOGICAL,
        (And | Or | Eqv | Neqv, Type::Logical(_)) | (Concat, Type::Character(_)) => operands,
        _ => return None,
    };
    Some(BinaryTypes { operands, result })
}

/// Two arrays that are combined element by element have one rank. A scalar goes with any.
pub fn check_ranks(first: &Expr, other: &Expr) -> Fallible {
    if first.rank == other.rank || first.rank == 0 || other.rank == 0 {
        return Ok(());
    }
    let error =
        Diagnostic::error(other.span, format!("this has rank {} where rank {} is needed", other.rank, first.rank));
    Err(error.with_note(first.span, format!("this has rank {}", first.rank)))
}

/// They also have the same extents, as far as those are constant.
pub fn check_extents(program: &Program, first: &Expr, other: &Expr) -> Fallible {
    if first.rank == 0 || other.rank == 0 {
        return Ok(());
    }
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
