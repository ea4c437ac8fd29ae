//! Conversions between types and kinds.

use crate::arrays::map;
use crate::failure::Reason;
use crate::scalars::fitted;
use fortile_tree::constant::{Real, Text};
use fortile_tree::{Constant, Type};

/// Converts a scalar or an array as assignment does.
pub fn converted(value: &Constant, ty: Type) -> Result<Constant, Reason> {
    Ok(match (value, ty) {
        (Constant::Text(text), Type::Character(kind)) if text.kind() != kind => {
            Constant::Text(Text::from_codes(text.codes(), kind))
        }
        (Constant::Array(..), _) if ty.is_plain() || ty.is_character() => {
            map(value, usize::MAX, |element| converted(element, ty))?
        }
        (Constant::Integer(value), Type::Integer(kind)) => fitted(Some(*value), kind)?,
        (Constant::Integer(value), Type::Real(kind)) => Constant::Real(Real::from_integer(*value, kind)),
        (Constant::Integer(value), Type::Complex(kind)) => {
            Constant::Complex(Real::from_integer(*value, kind), Real::zero(kind))
        }
        (Constant::Integer(value), Type::Logical(_)) => Constant::Logical(*value != 0),
        (Constant::Logical(value), Type::Integer(_)) => Constant::Integer((*value).into()),
        (Constant::Real(re) | Constant::Complex(re, _), Type::Integer(kind)) => fitted(re.to_integer(kind), kind)?,
        (Constant::Real(re) | Constant::Complex(re, _), Type::Real(kind)) => Constant::Real(re.to_kind(kind)),
        (Constant::Real(re), Type::Complex(kind)) => Constant::Complex(re.to_kind(kind), Real::zero(kind)),
        (Constant::Complex(re, im), Type::Complex(kind)) => Constant::Complex(re.to_kind(kind), im.to_kind(kind)),
        _ => value.clone(),
    })
}
