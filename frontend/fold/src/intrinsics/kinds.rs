//! The numeric models of the kinds, and the functions that choose a kind.

use super::Call;
use crate::failure::Outcome;
use fortile_tree::constant::{Real, largest_integer};
use fortile_tree::{Constant, Intrinsic, Type};
use std::f64::consts::LOG10_2;

const INTEGER_KINDS: [u8; 5] = [1, 2, 4, 8, 16];
const REAL_KINDS: [u8; 4] = [4, 8, 10, 16];
const RADIX: i128 = 2;

/// The answer to an inquiry that depends only on the type of its argument.
pub(super) fn of_type(intrinsic: Intrinsic, ty: Type) -> Option<Constant> {
    let kind = ty.kind();
    let bit_size = 8 * i128::from(kind);
    Some(Constant::Integer(match (intrinsic, ty) {
        (Intrinsic::Kind, _) => kind.into(),
        (Intrinsic::Radix, _) => RADIX,
        (Intrinsic::BitSize, _) => bit_size,
        (Intrinsic::Digits, Type::Integer(_)) => bit_size - 1,
        (Intrinsic::Huge, Type::Integer(_)) => largest_integer(kind),
        (Intrinsic::Range, Type::Integer(_)) => integer_range(kind),
        (Intrinsic::Digits, Type::Real(_)) => Real::digits(kind).into(),
        (Intrinsic::Huge, Type::Real(_)) => return Some(Constant::Real(Real::huge(kind))),
        (Intrinsic::Tiny, Type::Real(_)) => return Some(Constant::Real(Real::tiny(kind))),
        (Intrinsic::Epsilon, Type::Real(_)) => {
            return Some(Constant::Real(Real::one(kind).scaled(1 - Real::digits(kind))));
        }
        (Intrinsic::Maxexponent, Type::Real(_)) => Real::huge(kind).exponent().into(),
        (Intrinsic::Minexponent, Type::Real(_)) => Real::tiny(kind).exponent().into(),
        (Intrinsic::Precision, Type::Real(_) | Type::Complex(_)) => precision(kind),
        (Intrinsic::Range, Type::Real(_) | Type::Complex(_)) => real_range(kind),
        _ => return None,
    }))
}

fn integer_range(kind: u8) -> i128 {
    largest_integer(kind).ilog10().into()
}

/// The whole decimal digits that this many binary ones are worth.
fn decimal_digits(bits: i32) -> i128 {
    (f64::from(bits) * LOG10_2) as i128
}

fn precision(kind: u8) -> i128 {
    decimal_digits(Real::digits(kind) - 1)
}

fn real_range(kind: u8) -> i128 {
    decimal_digits(1 - Real::tiny(kind).exponent())
}

pub(super) fn selected_int_kind(call: Call) -> Outcome<Constant> {
    let range = call.integer(0)?;
    let found = INTEGER_KINDS.into_iter().find(|&kind| integer_range(kind) >= range);
    Ok(Constant::Integer(found.map_or(-1, i128::from)))
}

pub(super) fn selected_logical_kind(call: Call) -> Outcome<Constant> {
    let bits = call.integer(0)?;
    Ok(Constant::Integer([1, 2, 4, 8].into_iter().find(|kind| 8 * kind >= bits).unwrap_or(-1)))
}

pub(super) fn selected_real_kind(call: Call) -> Outcome<Constant> {
    let (digits, range) = (call.optional_integer("p")?.unwrap_or(0), call.optional_integer("r")?.unwrap_or(0));
    if call.optional_integer("radix")?.is_some_and(|radix| radix != RADIX) {
        return Ok(Constant::Integer(-5));
    }
    let (has_digits, has_range) = (|kind| precision(kind) >= digits, |kind| real_range(kind) >= range);
    if let Some(kind) = REAL_KINDS.into_iter().find(|&kind| has_digits(kind) && has_range(kind)) {
        return Ok(Constant::Integer(kind.into()));
    }
    Ok(Constant::Integer(match (REAL_KINDS.into_iter().any(has_digits), REAL_KINDS.into_iter().any(has_range)) {
        (false, true) => -1,
        (true, false) => -2,
        (false, false) => -3,
        (true, true) => -4,
    }))
}

pub(super) fn selected_char_kind(call: Call) -> Outcome<Constant> {
    let name = call.text(0)?.bytes().trim_ascii().to_ascii_lowercase();
    Ok(Constant::Integer(match &name[..] {
        b"ascii" | b"default" => 1,
        b"ucs-2" => 2,
        b"iso_10646" | b"ucs-4" => 4,
        _ => -1,
    }))
}
