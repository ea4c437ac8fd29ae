//! Scalar expressions.

use crate::*;
use sema::{Constant, Operator};

#[derive(Clone, Debug)]
pub enum Value {
    /// A number, a boolean or the address of a procedure.
    Plain(Expr),
    /// The address and the length of characters.
    Text(Expr, Expr),
    /// The address of a value of derived type.
    Record(Expr),
}

impl Value {
    /// The number, or the address of anything else.
    pub fn word(self) -> Expr {
        match self {
            Value::Plain(word) | Value::Text(word, _) | Value::Record(word) => word,
        }
    }

    pub fn text(self) -> [Expr; 2] {
        let Value::Text(address, length) = self else { unreachable!("the front end checks types") };
        [address, length]
    }

    pub fn map(self, mut change: impl FnMut(Expr) -> Expr) -> Value {
        match self {
            Value::Plain(word) => Value::Plain(change(word)),
            Value::Text(address, length) => Value::Text(change(address), change(length)),
            Value::Record(address) => Value::Record(change(address)),
        }
    }
}

impl Reference {
    pub fn load(&self) -> Value {
        match self.ty {
            Type::Character => Value::Text(self.address(), self.size.clone()),
            Type::Derived(_) => Value::Record(self.address()),
            Type::Logical(_) => Value::Plain(self.place().load().is_nonzero()),
            _ => Value::Plain(self.place().load()),
        }
    }
}

pub fn complex(real: Expr, imaginary: Expr) -> Expr {
    Expr::Op(Op::MakeComplex, Ty::new(Kind::Complex, 2 * real.ty().bytes), vec![real, imaginary])
}

fn real_constant(value: sema::constant::Real, ty: Ty) -> Expr {
    if value.is_signalling() {
        // Widening it to an `f64` would make it quiet.
        let bits = sema::constant::integer_from_bits(value.bits(), value.kind());
        return Expr::from(bits as i64).convert(Ty::new(Kind::Integer, ty.bytes)).reinterpret(ty);
    }
    Expr::real(value.to_f64(), ty)
}

/// Converts as assignment does.
pub fn converted(value: Expr, to: Type) -> Expr {
    let ty = stored(to);
    match (value.ty().kind, ty.kind) {
        (Kind::Bool, _) if to.is_logical() => value,
        _ if to.is_logical() => value.is_nonzero(),
        _ if value.ty() == ty => value,
        (Kind::Complex, Kind::Complex) => complex(
            value.clone().unary(Op::RealPart).convert(ty.part()),
            value.unary(Op::ImaginaryPart).convert(ty.part()),
        ),
        (Kind::Complex, _) => value.unary(Op::RealPart).convert(ty),
        (_, Kind::Complex) => complex(value.convert(ty.part()), Expr::number(0, ty.part())),
        _ => value.convert(ty),
    }
}

impl<'a> Lowering<'a> {
    pub fn plain(&mut self, expr: &'a sema::Expr) -> Expr {
        self.value(expr).word()
    }

    /// An integer, in 64 bits.
    pub fn index(&mut self, expr: &'a sema::Expr) -> Expr {
        self.plain(expr).convert(Ty::I64)
    }

    pub fn value(&mut self, expr: &'a sema::Expr) -> Value {
        let ty = stored(expr.ty);
        match &expr.kind {
            ExprKind::Constant(Constant::Integer(value)) => Value::Plain(Expr::Int(*value as i64, ty)),
            ExprKind::Constant(Constant::Real(value)) => Value::Plain(real_constant(*value, ty)),
            ExprKind::Constant(Constant::Complex(real, imaginary)) => {
                Value::Plain(complex(real_constant(*real, ty.part()), real_constant(*imaginary, ty.part())))
            }
            ExprKind::Constant(Constant::Logical(value)) => Value::Plain((*value).into()),
            ExprKind::Constant(Constant::Null) if !matches!(expr.ty, Type::Derived(_)) => Value::Plain(Expr::NULL),
            ExprKind::Symbol(id)
                if expr.ty == Type::Procedure && !self.symbol(*id).has(Attrs::POINTER | Attrs::DUMMY) =>
            {
                if self.linked.contains(id) {
                    self.refuse(
                        expr.span,
                        "passing or pointing at an internal procedure that uses its host's variables",
                    );
                }
                Value::Plain(self.procedure_address(*id))
            }
            ExprKind::ComplexPart(whole, is_imaginary) => {
                Value::Plain(self.plain(whole).unary(if *is_imaginary { Op::ImaginaryPart } else { Op::RealPart }))
            }
            ExprKind::Constant(_)
            | ExprKind::Symbol(_)
            | ExprKind::Component(..)
            | ExprKind::Index(..)
            | ExprKind::Substring(..)
            | ExprKind::Call(_) => self.reference(expr).load(),
            ExprKind::IsOnHost => Value::Plain(Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new())),
            ExprKind::Structure(components) => self.structure(expr.ty, components).load(),
            ExprKind::Let(bindings, body) => self.rebinding(|this| {
                // An argument may use the same function, so each is evaluated before any is bound.
                let mut values = Vec::new();
                for (id, value) in bindings {
                    values.push(this.rebinding(|this| {
                        this.bind_value(*id, value);
                        (*id, this.binding(*id))
                    }));
                }
                this.frame.bindings.extend(values);
                this.value(body)
            }),
            ExprKind::Intrinsic(intrinsic, args) if intrinsic.category() != sema::Category::Elemental => {
                self.scalar_intrinsic(*intrinsic, args, expr)
            }
            _ => {
                let operands = self
                    .elemental_operands(expr)
                    .iter()
                    .map(|operand| operand.as_ref().map(|operand| operand.at(self, &[])))
                    .collect();
                self.operation(expr, operands)
            }
        }
    }

    /// Applies the outermost operator or elemental intrinsic of `expr`.
    pub fn operation(&mut self, expr: &'a sema::Expr, operands: Vec<Option<Value>>) -> Value {
        if let ExprKind::Intrinsic(intrinsic, _) = &expr.kind {
            return self.elemental_intrinsic(*intrinsic, operands, expr.ty);
        }
        let mut operands = operands.into_iter().flatten();
        let first = operands.next().expect("an operation has an operand");
        match (&expr.kind, first, operands.next()) {
            (ExprKind::Convert(_), Value::Plain(value), _) => Value::Plain(converted(value, expr.ty)),
            (ExprKind::Unary(Operator::Not, _), value, _) => Value::Plain(!value.word()),
            (ExprKind::Unary(..), value, _) => Value::Plain(value.word().unary(Op::Neg)),
            (ExprKind::Binary(Operator::Concat, ..), left, Some(right)) => self.concatenate(left, right),
            (ExprKind::Binary(Operator::Power, ..), base, Some(exponent)) => {
                Value::Plain(self.power(base.word(), exponent.word()))
            }
            (ExprKind::Binary(operator, ..), left, Some(right)) => {
                Value::Plain(self.binary(operator_code(operator), left, right))
            }
            (_, value, _) => value,
        }
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Expr {
        match left {
            Value::Text(..) => self.compare_text(left, right).test(op, 0),
            _ => left.word().binary(op, right.word()),
        }
    }

    /// A value that is cheap to use more than once.
    pub fn shared(&mut self, value: Expr) -> Expr {
        if value.size() > 8 { self.freeze(value) } else { value }
    }

    fn power(&mut self, base: Expr, exponent: Expr) -> Expr {
        let (ty, one) = (base.ty(), Expr::number(1, base.ty()));
        match (ty.kind, exponent.ty().kind, exponent.as_int()) {
            (Kind::Real, Kind::Real, _) => return Expr::math(Math::Pow, vec![base, exponent]),
            (_, Kind::Complex, _) => return Expr::math(Math::Pow, vec![base, exponent]),
            (_, _, Some(0..)) => return Expr::Op(Op::Power, ty, vec![base, exponent]),
            (Kind::Real | Kind::Complex, _, Some(negative @ -64..0)) => {
                return one.binary(Op::Div, Expr::Op(Op::Power, ty, vec![base, (-negative).into()]));
            }
            (Kind::Real, ..) if exponent.ty().bytes <= 4 => {
                return Expr::math(Math::Powi, vec![base, exponent.convert(Ty::I32)]);
            }
            _ => {}
        }
        let (base, exponent) = (self.freeze(base), self.freeze(exponent.convert(Ty::I64)));
        let [result, square, rest] = [one.clone(), base.clone(), Expr::math(Math::Abs, vec![exponent.clone()])]
            .map(|value| self.mutable("power", value));
        let is_negative = exponent.clone().test(Op::Lt, 0);
        if ty.kind == Kind::Integer {
            // Only 1 and -1 have a reciprocal other than zero, and it is themselves.
            let reciprocal =
                Expr::math(Math::Abs, vec![base.clone()]).test(Op::Eq, 1).select(base.clone(), Expr::number(0, ty));
            self.set(&square, is_negative.clone().select(reciprocal, base));
        }
        self.repeat_while(rest.load().is_nonzero(), |this| {
            this.when(rest.load().and(1.into()).is_nonzero(), |this| this.set(&result, result.load() * square.load()));
            this.set(&rest, rest.load().binary(Op::ShiftRight, 1.into()));
            this.when(rest.load().is_nonzero(), |this| this.set(&square, square.load() * square.load()));
        });
        if ty.kind == Kind::Integer {
            result.load()
        } else {
            is_negative.conditional(one.binary(Op::Div, result.load()), result.load())
        }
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
