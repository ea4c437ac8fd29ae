//! Integers as sequences of bits.

use super::Call;
use crate::failure::{Outcome, Reason};
use fortile_tree::constant::integer_from_bits;
use fortile_tree::{Constant, Intrinsic};

pub(super) fn elemental(call: Call) -> Outcome<Constant> {
    use Intrinsic::*;
    let (bits, width) = (unsigned(call, 0)?, 8 * u32::from(call.kind_of(0)));
    let shift = |position| count(call, position, width, "'shift' must lie between 0 and the bit size");
    let single_bit =
        || count(call, 1, width - 1, "'pos' must be at least 0 and less than the bit size").map(|pos| 1 << pos);
    let result: u128 = match call.intrinsic {
        Btest => return Ok(Constant::Logical(bits & single_bit()? != 0)),
        Iand => bits & unsigned(call, 1)?,
        Ior => bits | unsigned(call, 1)?,
        Ieor => bits ^ unsigned(call, 1)?,
        Not => !bits,
        MergeBits => bits & unsigned(call, 2)? | unsigned(call, 1)? & !unsigned(call, 2)?,
        Dshiftl | Dshiftr => {
            let left = if call.intrinsic == Dshiftl { shift(2)? } else { width - shift(2)? };
            bits.unbounded_shl(left) | unsigned(call, 1)?.unbounded_shr(width - left)
        }
        Ibset => bits | single_bit()?,
        Ibclr => bits & !single_bit()?,
        Ibits => {
            let rule = "'pos' and 'len' cannot be negative, and their sum may be at most the bit size";
            let position = count(call, 1, width, rule)?;
            bits.unbounded_shr(position) & low_ones(count(call, 2, width - position, rule)?)
        }
        Shiftl => bits.unbounded_shl(shift(1)?),
        Shiftr => bits.unbounded_shr(shift(1)?),
        Shifta => call.integer(0)?.unbounded_shr(shift(1)?).cast_unsigned(),
        Ishft => {
            let shift = call.integer(1)?;
            call.require(shift.unsigned_abs() <= width.into(), "'shift' may be at most the bit size, either way")?;
            if shift < 0 { bits.unbounded_shr(-shift as u32) } else { bits.unbounded_shl(shift as u32) }
        }
        Ishftc => rotated(call, bits, width)?,
        Popcnt => bits.count_ones().into(),
        Poppar => (bits.count_ones() % 2).into(),
        Leadz => (bits.leading_zeros() - (u128::BITS - width)).into(),
        Trailz => bits.trailing_zeros().min(width).into(),
        _ => return Err(Reason::NeedsRunTime),
    };
    Ok(Constant::Integer(integer_from_bits(result, call.result.kind())))
}

fn low_ones(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

/// The bits of an argument, with zeros above them.
fn unsigned(call: Call, position: usize) -> Outcome<u128> {
    Ok(call.integer(position)?.cast_unsigned() & low_ones(8 * u32::from(call.kind_of(position))))
}

/// An argument that counts bits, from zero to `most`.
fn count(call: Call, position: usize, most: u32, rule: &'static str) -> Outcome<u32> {
    let count = call.integer(position)?;
    call.require((0..=most.into()).contains(&count), rule)?;
    Ok(count as u32)
}

fn rotated(call: Call, bits: u128, width: u32) -> Outcome<u128> {
    let (shift, size) = (call.integer(1)?, call.optional_integer("size")?.unwrap_or(width.into()));
    call.require((1..=width.into()).contains(&size), "'size' must lie between 1 and the bit size")?;
    call.require((-size..=size).contains(&shift), "'shift' may be at most 'size', either way")?;
    let (left, field) = (shift.rem_euclid(size) as u32, low_ones(size as u32));
    let turned = (bits << left) | (bits & field).unbounded_shr(size as u32 - left);
    Ok(bits & !field | turned & field)
}
