//! Scalar values, and the types in which they are stored.

use super::reference::Reference;
use fortile_hir::{Expr, Kind, Op, Origin, Ty};
use fortile_tree::Type;

#[derive(Clone, Debug)]
pub enum Value {
    /// A number, a boolean or the address of a procedure.
    Plain(Expr),
    /// The address of characters, their size in bytes, and their kind.
    Text(Expr, Expr, u8),
    /// The address of a value of derived type.
    Record(Expr),
    /// A polymorphic scalar.
    Object(Box<Reference>),
}

impl Value {
    /// The number, or the address of anything else.
    pub fn word(self) -> Expr {
        match self {
            Value::Plain(word) | Value::Text(word, ..) | Value::Record(word) => word,
            Value::Object(object) => object.address(),
        }
    }

    /// The address and the size in bytes.
    pub fn text(self) -> [Expr; 2] {
        let Value::Text(address, size, _) = self else { unreachable!("the front end checks types") };
        [address, size]
    }

    pub fn character_kind(&self) -> u8 {
        let Value::Text(.., kind) = self else { unreachable!("the front end checks types") };
        *kind
    }

    /// Only the chosen value is read. Strings have the same length.
    pub fn chosen(condition: Expr, then: Value, otherwise: Value) -> Value {
        match then {
            Value::Text(address, own, kind) => {
                let [other, length] = otherwise.text();
                let length = if own == length { length } else { condition.clone().conditional(own, length) };
                Value::Text(condition.conditional(address, other), length, kind)
            }
            // The two have one dynamic type.
            Value::Object(object) => {
                object.another_at(condition.conditional(object.address(), otherwise.word()), Origin::Unknown).load()
            }
            then => then.map(|word| condition.clone().conditional(word, otherwise.clone().word())),
        }
    }

    pub fn map(self, mut change: impl FnMut(Expr) -> Expr) -> Value {
        match self {
            Value::Plain(word) => Value::Plain(change(word)),
            Value::Text(address, size, kind) => Value::Text(change(address), change(size), kind),
            Value::Record(address) => Value::Record(change(address)),
            Value::Object(object) => Value::Object(Box::new(object.map(&mut change))),
        }
    }
}

impl Reference {
    pub fn load(&self) -> Value {
        match self.ty {
            Type::Character(kind) => Value::Text(self.address(), self.size.clone(), kind),
            Type::Derived(_) => Value::Record(self.address()),
            Type::Class(_) => Value::Object(Box::new(self.another_at(self.address(), self.origin))),
            Type::Logical(_) => Value::Plain(self.place().load().is_nonzero()),
            _ => Value::Plain(self.place().load()),
        }
    }
}

/// The type in which a value is stored; a logical is an integer there.
pub fn stored(ty: Type) -> Ty {
    match ty {
        Type::Integer(kind) | Type::Logical(kind) => Ty::new(Kind::Integer, kind),
        Type::Real(kind) => Ty { is_extended: kind == 10, ..Ty::new(Kind::Real, ty.width()) },
        Type::Complex(kind) => stored(Type::Real(kind)).paired(),
        Type::Procedure => Ty::PTR,
        Type::Typeless => Ty::I64,
        Type::Character(_) | Type::Derived(_) | Type::Class(_) => Ty::I8,
    }
}

pub fn int32(value: i64) -> Expr {
    Expr::Int(value, Ty::I32)
}

pub fn product(factors: &[Expr]) -> Expr {
    factors.iter().fold(1.into(), |product, factor| product * factor.clone())
}

pub fn complex(real: Expr, imaginary: Expr) -> Expr {
    Expr::Op(Op::MakeComplex, real.ty().paired(), vec![real, imaginary])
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
