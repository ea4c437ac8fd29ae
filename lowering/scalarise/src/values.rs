//! Scalar expressions.

use crate::context::Context;
use crate::emit::{Builder, Value, arithmetic, complex, converted, stored, text};
use crate::expressions::{self, Need, Outcome};
use crate::intrinsics::elemental;
use crate::operand::{Operand, Operation};
use fortile_hir::{Expr, Kind, Op, Ty};
use fortile_tree::{self as tree, Constant, Operator, Type};

fn real_constant(value: tree::constant::Real, ty: Ty) -> Option<Expr> {
    if value.is_signalling() && !ty.is_wide() {
        // Widening it to an `f64` would make it quiet.
        let bits = tree::constant::integer_from_bits(value.bits(), value.kind());
        return Some(Expr::from(bits as i64).convert(Ty::new(Kind::Integer, ty.bytes)).reinterpret(ty));
    }
    (value.to_kind(8).to_kind(value.kind()) == value).then(|| Expr::real(value.to_f64(), ty))
}

/// Nothing for one that lies in memory, as a number does that needs more than 64 bits.
pub fn constant(value: &Constant, ty: Type) -> Option<Expr> {
    let word = stored(ty);
    Some(match value {
        Constant::Integer(value) if word.is_wide() => Expr::Int((*value).try_into().ok()?, word),
        Constant::Integer(value) => Expr::Int(*value as i64, word),
        Constant::Real(value) => real_constant(*value, word)?,
        Constant::Complex(real, imaginary) => {
            complex(real_constant(*real, word.part())?, real_constant(*imaginary, word.part())?)
        }
        Constant::Logical(value) => (*value).into(),
        Constant::Null if !ty.is_object() && !ty.is_character() => Expr::NULL,
        Constant::Null | Constant::Text(_) | Constant::Array(..) | Constant::Record(_) | Constant::Target(_) => {
            return None;
        }
    })
}

pub fn plain<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Expr {
    evaluate(cx, operand).word()
}

/// An integer, in 64 bits.
pub fn index<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Expr {
    plain(cx, operand).convert(Ty::I64)
}

pub fn evaluate<'a>(cx: &mut Context<'a>, operand: Operand<'a>) -> Value {
    let need = if operand.ty.is_plain() { Need::Value } else { Need::LastingPlace };
    match expressions::with_data(cx, operand, need) {
        Outcome::Stored(binding) => binding.data().load(),
        Outcome::Scalar(value) => value,
        Outcome::Elements(only) => only.at(cx, &[]),
    }
}

/// `ty` is that of the result.
pub fn operate(code: &mut Builder, operation: Operation, operands: Vec<Option<Value>>, ty: Type) -> Value {
    if let Operation::Intrinsic(intrinsic) = operation {
        return elemental::evaluate(code, intrinsic, operands, ty);
    }
    let mut operands = operands.into_iter().flatten();
    let first = operands.next().expect("an operation has an operand");
    match (operation, first, operands.next()) {
        (Operation::Convert, value @ Value::Text(..), _) => text::converted(code, value, ty.kind()),
        (Operation::Convert, Value::Plain(value), _) => Value::Plain(converted(value, ty)),
        (Operation::Parentheses, Value::Plain(value), _) if matches!(ty, Type::Real(_) | Type::Complex(_)) => {
            Value::Plain(value.unary(Op::Parenthesised))
        }
        (Operation::Unary(Operator::Not), value, _) => Value::Plain(!value.word()),
        (Operation::Unary(_), value, _) => Value::Plain(value.word().unary(Op::Neg)),
        (Operation::Binary(Operator::Concat), left, Some(right)) => text::concatenate(code, left, right),
        (Operation::Binary(Operator::Power), base, Some(exponent)) => {
            Value::Plain(arithmetic::power(code, base.word(), exponent.word()))
        }
        (Operation::Binary(operator), left, Some(right)) => {
            Value::Plain(arithmetic::binary(code, operator_code(operator), left, right))
        }
        (_, value, _) => value,
    }
}

fn operator_code(operator: &Operator) -> Op {
    match operator {
        Operator::Add => Op::Add,
        Operator::Subtract => Op::Sub,
        Operator::Multiply => Op::Mul,
        Operator::Divide => Op::Div,
        Operator::Eq | Operator::Eqv => Op::Eq,
        Operator::Ne | Operator::Neqv => Op::Ne,
        Operator::Lt => Op::Lt,
        Operator::Le => Op::Le,
        Operator::Gt => Op::Gt,
        Operator::Ge => Op::Ge,
        Operator::And => Op::And,
        Operator::Or => Op::Or,
        Operator::Power | Operator::Concat | Operator::Not | Operator::Defined(_) => {
            unreachable!("these have no one operation")
        }
    }
}
