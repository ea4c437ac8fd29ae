//! Intrinsic types, and random values of them as Fortran text.

use fastrand::Rng;
use std::fmt;

#[derive(Clone, Copy)]
pub enum Type {
    Integer(u8),
    Real(u8),
    Complex(u8),
    Logical(u8),
    /// With its length.
    Character(usize),
}

/// The values that an operand may have. For a complex number they are those of each part.
#[derive(Clone, Copy, Default)]
pub struct Domain {
    pub range: Option<(i128, i128)>,
    pub excludes_zero: bool,
}

const REAL_KINDS: [u8; 6] = [4, 4, 8, 8, 10, 16];

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl Type {
    /// One of the types that `letters` name, of any kind or length.
    pub fn among(letters: &str, random: &mut Rng) -> Type {
        match pick(random, letters.as_bytes()) {
            b'I' => Type::Integer(pick(random, &[1, 2, 4, 8, 16])),
            b'R' => Type::Real(pick(random, &REAL_KINDS)),
            b'Z' => Type::Complex(pick(random, &REAL_KINDS)),
            b'L' => Type::Logical(pick(random, &[1, 2, 4, 8])),
            b'C' => Type::Character(random.usize(0..=5)),
            _ => panic!("'{letters}' are no types"),
        }
    }

    pub fn kind(self) -> u8 {
        match self {
            Type::Integer(kind) | Type::Real(kind) | Type::Complex(kind) | Type::Logical(kind) => kind,
            Type::Character(_) => 1,
        }
    }

    /// A primary, so that it can stand beside any operator.
    pub fn literal(self, domain: Domain, random: &mut Rng) -> String {
        match self {
            Type::Integer(kind) => integer(kind, domain, random),
            Type::Real(kind) => real(kind, domain, random),
            Type::Complex(kind) => {
                format!("cmplx({}, {}, {kind})", real(kind, domain, random), real(kind, domain, random))
            }
            Type::Logical(kind) => format!(".{}._{kind}", random.bool()),
            Type::Character(length) => text(length, random),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Integer(kind) => write!(out, "integer({kind})"),
            Type::Real(kind) => write!(out, "real({kind})"),
            Type::Complex(kind) => write!(out, "complex({kind})"),
            Type::Logical(kind) => write!(out, "logical({kind})"),
            Type::Character(length) => write!(out, "character({length})"),
        }
    }
}

pub fn huge(kind: u8) -> i128 {
    i128::MAX >> (128 - 8 * kind)
}

fn integer(kind: u8, domain: Domain, random: &mut Rng) -> String {
    let (low, high) = domain.range.unwrap_or((i128::MIN, i128::MAX));
    let (low, high) = (low.max(-huge(kind) - 1), high.min(huge(kind)));
    let value = match random.u8(..4) {
        0 => pick(random, &[low, high, 0, 1, -1]),
        1 => random.i128(low..=high) >> random.u8(..8 * kind),
        _ => random.i128(low..=high),
    };
    match value.clamp(low, high) {
        0 if domain.excludes_zero => integer(kind, domain, random),
        value if value < -huge(kind) => format!("(-{}_{kind} - 1_{kind})", huge(kind)),
        value => format!("({value}_{kind})"),
    }
}

fn real(kind: u8, domain: Domain, random: &mut Rng) -> String {
    let value = match domain.range {
        Some((low, high)) => {
            let value = low as f64 + (high - low) as f64 * random.f64();
            // Whole numbers and halves make ties.
            pick(random, &[value, value, value.round(), (2.0 * value).round() / 2.0])
        }
        None => any_real(kind, random),
    };
    let single = value as f32;
    match kind {
        _ if single == 0.0 && domain.excludes_zero => real(kind, domain, random),
        4 if single.is_finite() => format!("({single:e}_4)"),
        4 => format!("real(z'{:x}', 4)", single.to_bits()),
        _ if value.is_finite() => format!("({value:e}_{kind})"),
        _ => format!("real(real(z'{:x}', 8), {kind})", value.to_bits()),
    }
}

fn any_real(kind: u8, random: &mut Rng) -> f64 {
    let [largest, tiny, epsilon, from_bits] = if kind == 4 {
        [f32::MAX, f32::MIN_POSITIVE, f32::EPSILON, f32::from_bits(random.u32(..0x7f80_0000))].map(f64::from)
    } else {
        [f64::MAX, f64::MIN_POSITIVE, f64::EPSILON, f64::from_bits(random.u64(..0x7ff0 << 48))]
    };
    let magnitude = match random.u8(..8) {
        0 => pick(random, &[0.0, 0.0, f64::INFINITY, f64::NAN, largest, tiny, tiny * epsilon, tiny / 3.0]),
        1 => pick(random, &[0.0, 0.5, 0.5 - epsilon / 4.0, 1.0, 1.5, 2.0, 2.5, 1.0 / epsilon + 1.0]),
        2 => from_bits,
        _ => random.f64() * pick(random, &[1.0, 4.0, 30.0]),
    };
    if random.u8(..3) == 0 { -magnitude } else { magnitude }
}

/// Few letters, so that searches succeed. One lies below the blank, and one beyond ASCII.
fn text(length: usize, random: &mut Rng) -> String {
    let letters = ["a", "a", "a", "b", "b", " ", " ", " ", "'//achar(9)//'", "'//char(200)//'"];
    format!("('{}')", (0..length).map(|_| pick(random, &letters)).collect::<String>())
}
