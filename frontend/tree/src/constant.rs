//! Values known at compile time.

use crate::Type;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Integer(i64),
    /// A `real(4)` is held exactly, already rounded.
    Real(f64),
    Complex(f64, f64),
    Logical(bool),
    Text(Rc<[u8]>),
    /// Extents, and elements in column-major order.
    Array(Rc<[i64]>, Rc<[Constant]>),
    Record(Rc<[Constant]>),
    /// A disassociated pointer, an unallocated component, or a component with no value.
    Null,
}

impl Constant {
    pub fn vector(elements: Vec<Constant>) -> Constant {
        Constant::Array([elements.len() as i64].into(), elements.into())
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Constant::Integer(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_real(&self) -> Option<f64> {
        match self {
            Constant::Real(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&[u8]> {
        match self {
            Constant::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        *self == Constant::Logical(true)
    }

    pub fn extents(&self) -> &[i64] {
        match self {
            Constant::Array(extents, _) => extents,
            _ => &[],
        }
    }

    /// A scalar is its own only element.
    pub fn elements(&self) -> &[Constant] {
        match self {
            Constant::Array(_, elements) => elements,
            scalar => std::slice::from_ref(scalar),
        }
    }

    pub fn map(&self, apply: impl Fn(&Constant) -> Option<Constant>) -> Option<Constant> {
        match self {
            Constant::Array(extents, elements) => {
                Some(Constant::Array(extents.clone(), elements.iter().map(apply).collect::<Option<_>>()?))
            }
            scalar => apply(scalar),
        }
    }

    /// Converts as assignment does; `None` if the value does not fit.
    pub fn converted(&self, ty: Type) -> Option<Constant> {
        let round = |value: f64| if ty.kind() == 4 { f64::from(value as f32) } else { value };
        let (real, imaginary) = match (self, ty) {
            (Constant::Array(..), _) => return self.map(|element| element.converted(ty)),
            (Constant::Integer(value), Type::Integer(kind)) => {
                return (wrap(*value, kind) == *value).then(|| self.clone());
            }
            (Constant::Integer(value), Type::Logical(_)) => return Some(Constant::Logical(*value != 0)),
            (Constant::Logical(value), Type::Integer(_)) => return Some(Constant::Integer(i64::from(*value))),
            (Constant::Integer(value), _) if ty.kind() == 4 => (f64::from(*value as f32), 0.0),
            (Constant::Integer(value), _) => (*value as f64, 0.0),
            (Constant::Real(value), _) => (*value, 0.0),
            (Constant::Complex(real, imaginary), _) => (*real, *imaginary),
            _ => return Some(self.clone()),
        };
        match ty {
            Type::Integer(_) if real.abs() < 2f64.powi(63) => Constant::Integer(real as i64).converted(ty),
            Type::Real(_) => Some(Constant::Real(round(real))),
            Type::Complex(_) => Some(Constant::Complex(round(real), round(imaginary))),
            _ => None,
        }
    }

    /// Cuts or pads character values to `length`.
    pub fn with_length(&self, length: usize) -> Constant {
        let resize = |element: &Constant| {
            Some(element.as_text()?.iter().copied().chain(std::iter::repeat(b' ')).take(length).collect())
        };
        self.map(|element| resize(element).map(Constant::Text)).unwrap_or_else(|| self.clone())
    }
}

/// Keeps the low `kind` bytes, as a signed number.
pub fn wrap(value: i64, kind: u8) -> i64 {
    let unused = 64 - 8 * u32::from(kind);
    (value << unused) >> unused
}
