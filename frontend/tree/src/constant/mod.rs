//! Values known at compile time, each exact for its kind. The `fold` crate computes with them.

mod fills;
mod image;
mod real;
mod text;

pub use fills::{Fill, Repeat};
pub use image::{Address, Image};
pub use real::{Real, Round};
pub use text::Text;

use crate::{Expr, ExprKind, SymbolId, Type};
use std::rc::Rc;

/// Two constants are equal if they have the same bits: a NaN equals itself, and the two zeros differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    /// Within the range of its kind. A BOZ constant holds its bits.
    Integer(i128),
    Real(Real),
    Complex(Real, Real),
    Logical(bool),
    Text(Text),
    /// Extents, and elements in column-major order.
    Array(Rc<[i64]>, Rc<[Constant]>),
    Record(Rc<[Constant]>),
    /// A disassociated pointer, an unallocated component, or a component with no value.
    Null,
    /// What a pointer is initialised to point at.
    Target(Rc<Target>),
}

/// A procedure, or a part of a saved variable.
#[derive(Debug)]
pub struct Target {
    pub designator: Expr,
    pub root: SymbolId,
    /// Of the first element.
    pub offset: i64,
    /// Of one element.
    pub size: i64,
    /// The lower bound, the extent and the stride in bytes of each.
    pub dimensions: Vec<[i64; 3]>,
}

impl PartialEq for Target {
    fn eq(&self, other: &Target) -> bool {
        (self.root, self.offset, self.size, &self.dimensions)
            == (other.root, other.offset, other.size, &other.dimensions)
    }
}

impl Eq for Target {}

impl Constant {
    pub fn vector(elements: Vec<Constant>) -> Constant {
        Constant::Array([elements.len() as i64].into(), elements.into())
    }

    /// Nothing for an integer that needs more than 64 bits.
    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Constant::Integer(value) => i64::try_from(*value).ok(),
            _ => None,
        }
    }

    /// The bytes that a character value occupies.
    pub fn as_text(&self) -> Option<&[u8]> {
        match self {
            Constant::Text(text) => Some(text.bytes()),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Constant::Logical(true))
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

    /// The length of a character value, or of the elements of an array of them, if it has any.
    pub fn length(&self) -> Option<usize> {
        match self.elements().first()? {
            Constant::Text(text) => Some(text.length()),
            _ => None,
        }
    }

    /// Cuts or pads character values to `length`.
    pub fn with_length(&self, length: usize) -> Constant {
        let differs = |element: &Constant| element.length().is_some_and(|own| own != length);
        match self {
            Constant::Text(text) if differs(self) => Constant::Text(text.with_length(length)),
            Constant::Array(extents, elements) if elements.iter().any(differs) => {
                Constant::Array(extents.clone(), elements.iter().map(|element| element.with_length(length)).collect())
            }
            _ => self.clone(),
        }
    }
}

impl Expr {
    /// The bits of a binary, octal or hexadecimal constant that has not been given a type.
    pub fn as_boz(&self) -> Option<u128> {
        match (&self.kind, self.ty) {
            (ExprKind::Constant(Constant::Integer(bits)), Type::Typeless) => Some(bits.cast_unsigned()),
            _ => None,
        }
    }
}

/// The integer of this kind that the low bytes of `bits` stand for.
pub fn integer_from_bits(bits: u128, kind: u8) -> i128 {
    let unused = u128::BITS - 8 * u32::from(kind);
    (bits << unused).cast_signed() >> unused
}

pub fn largest_integer(kind: u8) -> i128 {
    i128::MAX >> (i128::BITS - 8 * u32::from(kind))
}

pub fn fits_integer(value: i128, kind: u8) -> bool {
    integer_from_bits(value.cast_unsigned(), kind) == value
}
