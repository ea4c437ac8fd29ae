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
    /// The kind of a real number, or zero if these are not reals.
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

/// The place of a real number in the order of its kind, or nothing for a NaN. The two zeros share a place.
fn place(bytes: &[u8]) -> Option<i128> {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let sign = 1 << (8 * bytes.len() - 1);
    let (magnitude, infinity) = match (bits & !sign, bytes.len()) {
        (magnitude, 4) => (magnitude, 0xff << 23),
        (magnitude, 8) => (magnitude, 0x7ff << 52),
        // Its leading bit is stored.
        (magnitude, 10) => (magnitude >> 64 << 63 | magnitude & u128::from(u64::MAX >> 1), 0x7fff << 63),
        (magnitude, _) => (magnitude, 0x7fff << 112),
    };
    (magnitude <= infinity).then(|| if bits & sign == 0 { magnitude as i128 } else { -(magnitude as i128) })
}

/// Says how the two lines break the promise.
pub fn difference(folded: &str, computed: &str, promise: Promise, optimisation: Optimisation) -> Option<String> {
    let (one, other) = (read(folded), read(computed));
    let is_alike = one.extents == other.extents && one.bytes.len() == other.bytes.len();
    if !is_alike || other.format == 0 {
        return (!is_alike || one.bytes != other.bytes).then(|| format!("folded {folded}, computed {computed}"));
    }
    let (kind, stored) = (other.format, other.format.next_power_of_two());
    let pairs =
        one.bytes.chunks(stored).zip(other.bytes.chunks(stored)).map(|(one, other)| (&one[..kind], &other[..kind]));
    pairs.enumerate().filter(|(_, (one, other))| one != other).find_map(|(position, (folded, computed))| {
        let is_allowed = match (place(folded), place(computed), promise) {
            (None, None, _) => true,
            (None, ..) | (_, None, _) | (.., Promise::SameBits) => false,
            (Some(one), Some(other), Promise::EitherZero) => one == other,
            (Some(one), Some(other), Promise::Close) => one.abs_diff(other) <= OWN_TOLERANCE,
            (Some(one), Some(other), Promise::SameLibrary) => {
                optimisation == Optimisation::Full && one.abs_diff(other) <= VECTOR_TOLERANCE
            }
        };
        (!is_allowed).then(|| format!("number {}: folded {folded:02x?}, computed {computed:02x?}", position + 1))
    })
}
