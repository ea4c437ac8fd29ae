//! Takes scalars out of constants. Typing has ruled out any other value, except for `null()`.

use crate::MAX_ELEMENTS;
use crate::failure::{Outcome, Reason};
use fortile_tree::Constant;
use fortile_tree::constant::{Real, Text, fits_integer};

pub fn integer(value: &Constant) -> Outcome<i128> {
    match value {
        Constant::Integer(value) => Ok(*value),
        _ => Err(Reason::NeedsRunTime),
    }
}

/// An integer that serves as a subscript or a count.
pub fn index(value: &Constant) -> Outcome<i64> {
    i64::try_from(integer(value)?).map_err(|_| Reason::Overflow(8))
}

pub fn real(value: &Constant) -> Outcome<Real> {
    match value {
        Constant::Real(value) => Ok(*value),
        _ => Err(Reason::NeedsRunTime),
    }
}

pub fn text(value: &Constant) -> Outcome<&Text> {
    match value {
        Constant::Text(value) => Ok(value),
        _ => Err(Reason::NeedsRunTime),
    }
}

/// The result of checked arithmetic, which must also fit its kind.
pub fn fitted(value: Option<i128>, kind: u8) -> Outcome<Constant> {
    value.filter(|&value| fits_integer(value, kind)).map(Constant::Integer).ok_or(Reason::Overflow(kind))
}

/// Refuses to make `count` strings of `length` characters if they would take too much memory.
pub fn check_characters(length: usize, count: usize) -> Outcome<()> {
    const MAX_CHARACTERS_IN_ALL: usize = 100 * MAX_ELEMENTS;
    if length > MAX_ELEMENTS || length.saturating_mul(count) > MAX_CHARACTERS_IN_ALL {
        return Err(Reason::TooLarge);
    }
    Ok(())
}
