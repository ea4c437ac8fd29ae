//! Scalar expressions.

use crate::arrays::{self, constructors};
use crate::calls::callees;
use crate::context::Context;
use crate::emit::{Builder, Value, arithmetic, complex, converted, stored, text};
use crate::intrinsics::{self, elemental};
use crate::storage::{designators, variables};
use fortile_hir::{Expr, Kind, Op, Ty};
use fortile_tree::{self as tree, Attrs, Constant, ExprKind, Operator, Type};

fn real_constant(value: tree::constant::Real, ty: Ty) -> Expr {
    if value.is_signalling() {
        // Widening it to an `f64` would make it quiet.
        let bits = tree::constant::integer_from_bits(value.bits(), value.kind());
        return Expr::from(bits as i64).convert(Ty::new(Kind::Integer, ty.bytes)).reinterpret(ty);
    }
    Expr::real(value.to_f64(), ty)
}

pub fn plain<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Expr {
    evaluate(cx, expr).word()
}

/// An integer, in 64 bits.
pub fn index<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Expr {
    plain(cx, expr).convert(Ty::I64)
}

pub fn evaluate<'a>(cx: &mut Context<'a>, expr: &'a tree::Expr) -> Value {
    let ty = stored(expr.ty);
    match &expr.kind {
        ExprKind::Constant(Constant::Integer(value)) => Value::Plain(Expr::Int(*value as i64, ty)),
        ExprKind::Constant(Constant::Real(value)) => Value::Plain(real_constant(*value, ty)),
        ExprKind::Constant(Constant::Complex(real, imaginary)) => {
            Value::Plain(complex(real_constant(*real, ty.part()), real_constant(*imaginary, ty.part())))
        }
        ExprKind::Constant(Constant::Logical(value)) => Value::Plain((*value).into()),
        ExprKind::Constant(Constant::Null) if !matches!(expr.ty, Type::Derived(_)) => Value::Plain(Expr::NULL),
        ExprKind::Symbol(id) if expr.ty == Type::Procedure && !cx.symbol(*id).has(Attrs::POINTER | Attrs::DUMMY) => {
            if cx.linked.contains(*id) {
                cx.refuse(expr.span, "passing or pointing at an internal procedure that uses its host's variables");
            }
            Value::Plain(callees::procedure_address(cx, *id))
        }
        ExprKind::ComplexPart(whole, is_imaginary) => {
            Value::Plain(plain(cx, whole).unary(if *is_imaginary { Op::ImaginaryPart } else { Op::RealPart }))
        }
        ExprKind::Constant(_)
        | ExprKind::Symbol(_)
        | ExprKind::Component(..)
        | ExprKind::Index(..)
        | ExprKind::Substring(..)
        | ExprKind::Call(_) => designators::reference(cx, expr).load(),
        ExprKind::IsOnHost => Value::Plain(Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new())),
        ExprKind::Structure(components) => constructors::structure(cx, expr.ty, components).load(),
        ExprKind::Let(bindings, body) => cx.rebinding(|cx| {
            // An argument may use the same function, so each is evaluated before any is bound.
            let mut values = Vec::new();
            for (id, value) in bindings {
                values.push(cx.rebinding(|cx| {
                    variables::bind_value(cx, *id, value);
                    (*id, variables::lookup(cx, *id))
                }));
            }
            cx.names.bind_all(values);
            evaluate(cx, body)
        }),
        ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() != tree::Category::Elemental => {
            intrinsics::scalar(cx, *intrinsic, args, expr)
        }
        _ => {
            let operands = arrays::elemental_operands(cx, expr)
                .iter()
                .map(|operand| operand.as_ref().map(|operand| operand.at(cx, &[])))
                .collect();
            operation(&mut cx.code, expr, operands)
        }
    }
}

/// Applies the outermost operator or elemental intrinsic of `expr`.
pub fn operation(code: &mut Builder, expr: &tree::Expr, operands: Vec<Option<Value>>) -> Value {
    if let ExprKind::Intrinsic(intrinsic, _) = &expr.kind {
        return elemental::evaluate(code, *intrinsic, operands, expr.ty);
    }
    let mut operands = operands.into_iter().flatten();
    let first = operands.next().expect("an operation has an operand");
    match (&expr.kind, first, operands.next()) {
        (ExprKind::Convert(_), Value::Plain(value), _) => Value::Plain(converted(value, expr.ty)),
        (ExprKind::Unary(Operator::Not, _), value, _) => Value::Plain(!value.word()),
        (ExprKind::Unary(..), value, _) => Value::Plain(value.word().unary(Op::Neg)),
        (ExprKind::Binary(Operator::Concat, ..), left, Some(right)) => text::concatenate(code, left, right),
        (ExprKind::Binary(Operator::Power, ..), base, Some(exponent)) => {
            Value::Plain(arithmetic::power(code, base.word(), exponent.word()))
        }
        (ExprKind::Binary(operator, ..), left, Some(right)) => {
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
