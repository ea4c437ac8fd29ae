//! Builds expressions, folding integer constants so that subscripts and sizes stay simple.

use crate::{Expr, Header, Kind, Math, Memory, Op, Origin, Place, Ty};
use std::ops::{Add, Mul, Not, Sub};

impl From<i64> for Expr {
    fn from(value: i64) -> Expr {
        Expr::Int(value, Ty::I64)
    }
}

impl From<bool> for Expr {
    fn from(value: bool) -> Expr {
        Expr::Int(value.into(), Ty::BOOL)
    }
}

impl Place {
    pub fn at(base: Expr, ty: Ty, origin: Origin) -> Place {
        Memory { base, subscripts: Vec::new(), ty, origin, always_exists: false, is_volatile: false }.into()
    }

    pub fn load(&self) -> Expr {
        Expr::Load(self.clone())
    }

    pub fn address(&self) -> Expr {
        match self {
            Place::Memory(memory) if memory.subscripts.iter().all(|subscript| subscript.index == subscript.lower) => {
                memory.base.clone()
            }
            _ => Expr::Address(self.clone()),
        }
    }
}

impl From<Memory> for Place {
    fn from(memory: Memory) -> Place {
        Place::Memory(Box::new(memory))
    }
}

impl Header {
    /// The index in the iteration with this number from zero.
    pub fn value_at(&self, number: Expr) -> Expr {
        (self.lower.clone() + number * self.step.clone()).narrow(self.index.ty())
    }

    pub fn trip_count(&self) -> Expr {
        (self.upper.clone() - self.lower.clone() + self.step.clone()).binary(Op::Div, self.step.clone()).max(0.into())
    }
}

impl Expr {
    pub const NULL: Expr = Expr::Int(0, Ty::PTR);

    /// The number `value` in any numeric type.
    pub fn number(value: i64, ty: Ty) -> Expr {
        match ty.kind {
            Kind::Real => Expr::real(value as f64, ty),
            Kind::Complex => {
                Expr::Op(Op::MakeComplex, ty, vec![Expr::number(value, ty.part()), Expr::number(0, ty.part())])
            }
            _ => Expr::Int(value, ty),
        }
    }

    pub fn real(value: f64, ty: Ty) -> Expr {
        Expr::Real(value.to_bits(), ty)
    }

    /// The result has the type of the first operand.
    pub fn math(function: Math, operands: impl Into<Vec<Expr>>) -> Expr {
        let operands = operands.into();
        Expr::Op(Op::Math(function), operands[0].ty(), operands)
    }

    pub fn unary(self, op: Op) -> Expr {
        let ty = if matches!(op, Op::RealPart | Op::ImaginaryPart) { self.ty().part() } else { self.ty() };
        Expr::Op(op, ty, vec![self])
    }

    pub fn binary(self, op: Op, other: Expr) -> Expr {
        let is_comparison = matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge);
        let ty = if is_comparison { Ty::BOOL.with_lanes(self.ty().lanes) } else { self.ty() };
        match (op, self.as_int(), other.as_int()) {
            (_, Some(a), Some(b)) if let Some(value) = fold(op, a, b).filter(|&value| fits(value, ty)) => {
                Expr::Int(value, ty)
            }
            (Op::Add | Op::Sub | Op::Offset | Op::Or, _, Some(0))
            | (Op::Mul | Op::Div, _, Some(1))
            | (Op::Mul | Op::And, Some(0), _) => self,
            (Op::Add | Op::Or, Some(0), _) | (Op::Mul, Some(1), _) | (Op::Mul | Op::And, _, Some(0)) => other,
            (Op::And, Some(1), _) if ty == Ty::BOOL => other,
            (Op::And, _, Some(1)) if ty == Ty::BOOL => self,
            (Op::Sub | Op::Eq, ..) if self == other && self.ty().kind == Kind::Integer => {
                Expr::Int((op == Op::Eq).into(), ty)
            }
            (Op::Sub, _, Some(b)) if ty == Ty::I64 && b != i64::MIN => self + Expr::from(-b),
            (Op::Add | Op::Offset, _, Some(b)) if other.ty() == Ty::I64 => match self {
                Expr::Op(inner, _, mut operands)
                    if inner == op && operands[1].as_int().is_some_and(|a| a.checked_add(b).is_some()) =>
                {
                    let sum = operands.remove(1) + other;
                    operands.remove(0).binary(op, sum)
                }
                _ => Expr::Op(op, ty, vec![self, other]),
            },
            _ => Expr::Op(op, ty, vec![self, other]),
        }
    }

    pub fn min(self, other: Expr) -> Expr {
        self.binary(Op::Min, other)
    }

    pub fn max(self, other: Expr) -> Expr {
        self.binary(Op::Max, other)
    }

    pub fn and(self, other: Expr) -> Expr {
        self.binary(Op::And, other)
    }

    pub fn or(self, other: Expr) -> Expr {
        self.binary(Op::Or, other)
    }

    pub fn offset(self, bytes: impl Into<Expr>) -> Expr {
        self.binary(Op::Offset, bytes.into())
    }

    /// Compares with a constant of the same type.
    pub fn test(self, op: Op, value: i64) -> Expr {
        let constant = Expr::number(value, self.ty());
        self.binary(op, constant)
    }

    pub fn is_nonzero(self) -> Expr {
        self.test(Op::Ne, 0)
    }

    pub fn select(self, chosen: Expr, other: Expr) -> Expr {
        self.choose(Op::Select, chosen, other)
    }

    pub fn conditional(self, chosen: Expr, other: Expr) -> Expr {
        self.choose(Op::Conditional, chosen, other)
    }

    fn choose(self, op: Op, chosen: Expr, other: Expr) -> Expr {
        match self.as_int() {
            Some(0) => other,
            Some(_) => chosen,
            None => Expr::Op(op, chosen.ty(), vec![self, chosen, other]),
        }
    }

    /// Widening passes through arithmetic, which cannot overflow, so that subscripts are 64-bit throughout.
    pub fn convert(self, ty: Ty) -> Expr {
        let widens = ty == Ty::I64 && self.ty().kind == Kind::Integer && !self.ty().is_wide();
        match self {
            _ if self.ty() == ty => self,
            Expr::Int(value, _) if ty.kind == Kind::Integer && fits(value, ty) => Expr::Int(value, ty),
            Expr::Op(op @ (Op::Add | Op::Sub | Op::Mul | Op::Min | Op::Max), _, mut operands) if widens => {
                let right = operands.remove(1).convert(ty);
                operands.remove(0).convert(ty).binary(op, right)
            }
            Expr::Op(Op::Neg, _, mut operands) if widens => Expr::from(0) - operands.remove(0).convert(ty),
            Expr::Op(Op::Narrow, _, mut operands) if widens => operands.remove(0).convert(ty),
            _ => Expr::Op(Op::Convert, ty, vec![self]),
        }
    }

    /// Keeps the bits of a real, and otherwise the value, of what an integer of any size holds or is to hold.
    pub fn reinterpret(self, ty: Ty) -> Expr {
        let same_size = |real: Ty| Ty::new(Kind::Integer, real.bytes);
        match (self.ty().kind, ty.kind) {
            _ if self.ty() == ty => self,
            (Kind::Real, _) => Expr::Op(Op::Bits, same_size(self.ty()), vec![self]).reinterpret(ty),
            (_, Kind::Real) => Expr::Op(Op::Bits, ty, vec![self.reinterpret(same_size(ty))]),
            _ => Expr::Op(Op::Convert, ty, vec![self]),
        }
    }

    pub fn narrow(self, ty: Ty) -> Expr {
        if self.ty() == ty || self.as_int().is_some() { self.convert(ty) } else { Expr::Op(Op::Narrow, ty, vec![self]) }
    }
}

fn fits(value: i64, ty: Ty) -> bool {
    let unused = 64_u32.saturating_sub(ty.bits());
    (value << unused) >> unused == value
}

fn fold(op: Op, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Op::Add => a.checked_add(b)?,
        Op::Sub => a.checked_sub(b)?,
        Op::Mul => a.checked_mul(b)?,
        Op::Div => a.checked_div(b)?,
        Op::Rem => a.checked_rem(b)?,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Lt => (a < b).into(),
        Op::Le => (a <= b).into(),
        Op::Gt => (a > b).into(),
        Op::Ge => (a >= b).into(),
        _ => return None,
    })
}

macro_rules! arithmetic {
    ($($name:ident $method:ident),*) => {$(
        impl<Other: Into<Expr>> $name<Other> for Expr {
            type Output = Expr;

            fn $method(self, other: Other) -> Expr {
                self.binary(Op::$name, other.into())
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul);

/// Inverts a boolean, or each bit of an integer.
impl Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        let ones = Expr::Int(if self.ty().kind == Kind::Bool { 1 } else { -1 }, self.ty());
        self.binary(Op::Xor, ones)
    }
}
