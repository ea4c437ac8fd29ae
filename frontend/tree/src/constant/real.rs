//! Real numbers in the format of their kind, with IEEE arithmetic that rounds to nearest.

pub use rustc_apfloat::Round;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// `==` compares kinds and bits; `compare` compares values. The operands of an operation have one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Real {
    kind: u8,
    /// Little-endian. A `u128` would be aligned, and make every constant larger.
    bits: [u8; 16],
}

/// Evaluates `$body` with `$format` as the name of the floating-point type of `$kind`.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        match $kind {
            4 => {
                type $format = Single;
                $body
            }
            8 => {
                type $format = Double;
                $body
            }
            10 => {
                type $format = X87DoubleExtended;
                $body
            }
            16 => {
                type $format = Quad;
                $body
            }
            other => unreachable!("there is no real({other})"),
        }
    };
}

impl Real {
    /// Takes as many of the low bits as the kind has.
    pub fn from_bits(bits: u128, kind: u8) -> Real {
        let mut bits = bits.to_le_bytes();
        bits[kind.into()..].fill(0);
        Real { kind, bits }
    }

    pub fn bits(self) -> u128 {
        u128::from_le_bytes(self.bits)
    }

    pub fn kind(self) -> u8 {
        self.kind
    }

    fn pack<F: Float>(value: F) -> Real {
        Real::from_bits(value.to_bits(), (F::BITS / 8) as u8)
    }

    fn unpack<F: Float>(self) -> F {
        debug_assert_eq!(F::BITS, 8 * usize::from(self.kind));
        F::from_bits(self.bits())
    }

    /// Rounds a decimal number, such as `1.5e-3`, once. One that is too large gives an infinity.
    pub fn parse(decimal: &str, kind: u8) -> Option<Real> {
        match kind {
            // The standard library rounds correctly too, and is much faster.
            4 => decimal.parse::<f32>().ok().map(Real::from),
            8 => decimal.parse::<f64>().ok().map(Real::from),
            _ => in_format!(kind, F => decimal.parse::<F>().ok().map(Real::pack)),
        }
    }

    pub fn from_integer(value: i128, kind: u8) -> Real {
        in_format!(kind, F => Real::pack(F::from_i128(value).value))
    }

    /// Drops the fraction. Nothing if the rest does not fit an integer of this kind.
    pub fn to_integer(self, kind: u8) -> Option<i128> {
        let outcome = in_format!(self.kind, F => self.unpack::<F>().to_i128(8 * usize::from(kind)));
        (!outcome.status.contains(Status::INVALID_OP)).then_some(outcome.value)
    }

    pub fn to_kind(self, kind: u8) -> Real {
        if kind == self.kind {
            return self;
        }
        // Every format widens exactly to the widest, so this rounds only once.
        let wide: Quad = in_format!(self.kind, F => self.unpack::<F>().convert(&mut false).value);
        in_format!(kind, F => Real::pack::<F>(wide.convert(&mut false).value))
    }

    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.to_kind(4).bits() as u32)
    }

    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.to_kind(8).bits() as u64)
    }

    pub fn zero(kind: u8) -> Real {
        Real::from_bits(0, kind)
    }

    pub fn one(kind: u8) -> Real {
        Real::from_integer(1, kind)
    }

    pub fn pi(kind: u8) -> Real {
        Real::parse("3.14159265358979323846264338327950288419717", kind).expect("it is a number")
    }

    /// The quiet NaN with no sign and no payload.
    pub fn nan(kind: u8) -> Real {
        in_format!(kind, F => Real::pack(F::NAN))
    }

    pub fn huge(kind: u8) -> Real {
        in_format!(kind, F => Real::pack(F::largest()))
    }

    pub fn tiny(kind: u8) -> Real {
        in_format!(kind, F => Real::pack(F::smallest_normalized()))
    }

    /// The bits of the significand.
    /// Between these magnitudes `norm2` adds up plain squares, which can neither overflow nor underflow.
    pub fn range_for_squares(kind: u8) -> [f64; 2] {
        if kind == 4 { [-60, 40] } else { [-500, 480] }.map(|exponent| 2_f64.powi(exponent))
    }

    pub fn digits(kind: u8) -> i32 {
        in_format!(kind, F => F::PRECISION as i32)
    }

    pub fn is_nan(self) -> bool {
        in_format!(self.kind, F => self.unpack::<F>().is_nan())
    }

    pub fn is_signalling(self) -> bool {
        in_format!(self.kind, F => self.unpack::<F>().is_signaling())
    }

    pub fn is_finite(self) -> bool {
        in_format!(self.kind, F => self.unpack::<F>().is_finite())
    }

    pub fn is_zero(self) -> bool {
        self.abs().bits() == 0
    }

    fn sign_bit(self) -> u128 {
        1 << (8 * self.kind - 1)
    }

    /// True of a negative zero too, and of some NaNs.
    pub fn has_sign(self) -> bool {
        self.bits() & self.sign_bit() != 0
    }

    pub fn abs(self) -> Real {
        if self.has_sign() { -self } else { self }
    }

    pub fn with_sign_of(self, other: Real) -> Real {
        if self.has_sign() == other.has_sign() { self } else { -self }
    }

    /// Nothing if either is a NaN.
    pub fn compare(self, other: Real) -> Option<Ordering> {
        in_format!(self.kind, F => self.unpack::<F>().partial_cmp(&other.unpack()))
    }

    pub fn to_whole(self, round: Round) -> Real {
        in_format!(self.kind, F => Real::pack(self.unpack::<F>().round_to_integral(round).value))
    }

    pub fn next_up(self) -> Real {
        in_format!(self.kind, F => Real::pack(self.unpack::<F>().next_up().value))
    }

    /// Multiplies by two to the power `exponent`.
    pub fn scaled(self, exponent: i32) -> Real {
        in_format!(self.kind, F => Real::pack(self.unpack::<F>().scalbn(exponent)))
    }

    /// The exponent of a finite number whose fraction is taken to lie between a half and one. That of zero is zero.
    pub fn exponent(self) -> i32 {
        if self.is_zero() { 0 } else { in_format!(self.kind, F => self.unpack::<F>().ilogb() + 1) }
    }

    /// What the processor gives for an invalid operation, such as zero divided by zero.
    fn invalid(kind: u8) -> Real {
        -Real::nan(kind)
    }
}

impl From<f32> for Real {
    fn from(value: f32) -> Real {
        Real::from_bits(value.to_bits().into(), 4)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Real {
        Real::from_bits(value.to_bits().into(), 8)
    }
}

impl Neg for Real {
    type Output = Real;

    fn neg(self) -> Real {
        Real::from_bits(self.bits() ^ self.sign_bit(), self.kind)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Real {
            type Output = Real;

            fn $method(self, other: Real) -> Real {
                in_format!(self.kind, F => {
                    let (left, right) = (self.unpack::<F>(), other.unpack::<F>());
                    let result = left.$method(right).value;
                    let is_invalid = result.is_nan() && !left.is_nan() && !right.is_nan();
                    if is_invalid { Real::invalid(self.kind) } else { Real::pack(result) }
                })
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div, Rem rem);

/// A Fortran expression that has these very bits.
impl fmt::Display for Real {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (value, kind) = (*self, self.kind);
        if value.is_finite() {
            return match kind {
                4 => write!(out, "{:e}_4", value.to_f32()),
                8 => write!(out, "{:e}_8", value.to_f64()),
                // A width of zero asks for an exponent.
                _ => in_format!(kind, F => write!(out, "{:#width$}_{kind}", value.unpack::<F>(), width = 0)),
            };
        }
        if !value.is_nan() {
            write!(out, "({}1._{kind}/0._{kind})", if value.has_sign() { "-" } else { "" })
        } else if value == Real::invalid(kind) {
            write!(out, "(0._{kind}/0._{kind})")
        } else if value == -Real::invalid(kind) {
            write!(out, "(-(0._{kind}/0._{kind}))")
        } else {
            write!(out, "real(z'{:x}',kind={kind})", value.bits())
        }
    }
}

impl fmt::Debug for Real {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::Real;

    const KINDS: [u8; 4] = [4, 8, 10, 16];

    #[test]
    fn a_literal_is_rounded_once() {
        // Rounded to double precision first, this lies halfway between two neighbours, and would go down.
        let value = Real::parse("1.00000005960464477539062500001", 4);
        assert_eq!(value, Some(Real::one(4).next_up()));
    }

    #[test]
    fn an_integer_is_rounded_once() {
        let just_above_halfway = (1 << 60) + (1 << 36) + 1;
        assert_eq!(Real::from_integer(just_above_halfway, 4), Real::from_integer(1 << 60, 4).next_up());
    }

    #[test]
    fn finite_numbers_read_back_from_their_text() {
        for kind in KINDS {
            let (zero, third) = (Real::zero(kind), Real::one(kind) / Real::from_integer(3, kind));
            for value in [zero, -zero, zero.next_up(), third, -third.next_up(), Real::tiny(kind), Real::huge(kind)] {
                let text = value.to_string();
                let decimal = text.strip_suffix(&format!("_{kind}")).unwrap();
                assert!(decimal.contains('e'), "{text} is no real literal");
                assert_eq!(Real::parse(decimal, kind), Some(value), "{text}");
            }
        }
    }

    #[test]
    fn infinities_and_nans_are_written_as_expressions() {
        let zero = Real::zero(4);
        assert_eq!((-Real::one(4) / zero).to_string(), "(-1._4/0._4)");
        assert_eq!(Real::from_bits(0xffc0_0000, 4).to_string(), "(0._4/0._4)");
        assert_eq!(Real::nan(8).to_string(), "(-(0._8/0._8))");
        assert_eq!(Real::from_bits(0x7fa0_0001, 4).to_string(), "real(z'7fa00001',kind=4)");
    }

    #[test]
    fn each_kind_keeps_its_own_precision() {
        for kind in KINDS {
            let (one, epsilon) = (Real::one(kind), Real::one(kind).scaled(1 - Real::digits(kind)));
            assert_eq!(one + epsilon, one.next_up());
            assert_eq!(one + epsilon.scaled(-1), one);
        }
    }

    #[test]
    fn an_integer_must_fit_its_kind() {
        assert_eq!(Real::from(-128.9_f32).to_integer(1), Some(-128));
        assert_eq!(Real::from(128.0_f32).to_integer(1), None);
        assert_eq!(Real::from(1e30_f64).to_integer(16), Some(1e30_f64 as i128));
        assert_eq!(Real::nan(8).to_integer(8), None);
    }
}
