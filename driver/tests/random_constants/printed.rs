//! Reads the values that a program prints, and compares them.

use crate::forms::Promise;

/// How many representable numbers a vectorised function may lie from the C library's.
const VECTOR_TOLERANCE: u128 = 1;
/// The same, for a function of the folder's own and that of the Fortran runtime.
const OWN_TOLERANCE: u128 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Optimisation {
    None,
    Full,
}

struct Printed<'a> {
    /// The bytes of a real number, or zero if these are not reals.
    format: usize,
    extents: &'a str,
    bytes: Vec<u8>,
}

fn read(line: &str) -> Printed<'_> {
    let [format, extents, digits] = line.split('|').collect::<Vec<_>>()[..] else { panic!("cannot read '{line}'") };
    let byte = |at: usize| u8::from_str_radix(&digits[at..at + 2], 16).expect("hexadecimal digits");
    let bytes = (0..digits.len()).step_by(2).map(byte).collect();
    Printed { format: format.parse().expect("a number"), extents: extents.trim(), bytes }
}

/// A real number, and its place in the order of its kind. The two zeros share a place.
fn real(bytes: &[u8]) -> (f64, i128) {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let value = if bytes.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    let magnitude = i128::from(bits & !(1 << (8 * bytes.len() - 1)));
    (value, if value.is_sign_negative() { -magnitude } else { magnitude })
}

/// Says how the two lines break the promise.
pub fn difference(folded: &str, computed: &str, promise: Promise, optimisation: Optimisation) -> Option<String> {
    let (one, other) = (read(folded), read(computed));
    let is_alike = one.extents == other.extents && one.bytes.len() == other.bytes.len();
    if !is_alike || other.format == 0 {
        return (!is_alike || one.bytes != other.bytes).then(|| format!("folded {folded}, computed {computed}"));
    }
    let pairs = one.bytes.chunks(other.format).zip(other.bytes.chunks(other.format));
    pairs.enumerate().filter(|(_, (one, other))| one != other).find_map(|(position, (one, other))| {
        let ((folded, one), (computed, other)) = (real(one), real(other));
        let is_allowed = match promise {
            _ if folded.is_nan() || computed.is_nan() => folded.is_nan() && computed.is_nan(),
            Promise::SameBits => false,
            Promise::EitherZero => one == other,
            Promise::Close => one.abs_diff(other) <= OWN_TOLERANCE,
            Promise::SameLibrary => optimisation == Optimisation::Full && one.abs_diff(other) <= VECTOR_TOLERANCE,
        };
        (!is_allowed).then(|| format!("number {}: folded {folded:e}, computed {computed:e}", position + 1))
    })
}
