//! Arithmetic on vectors that reads like arithmetic. Each operation is rounded as it is written.

use crate::llvm::build::Builder;
use crate::llvm::ir::{Element, Numeric, Value};
use llvm_sys::LLVMIntPredicate::{self, LLVMIntNE, LLVMIntSLT};
use llvm_sys::LLVMOpcode::{
    self, LLVMAdd, LLVMAnd, LLVMBitCast, LLVMFAdd, LLVMFDiv, LLVMFMul, LLVMFPExt, LLVMFPTrunc, LLVMFSub, LLVMLShr,
    LLVMOr, LLVMShl, LLVMSub, LLVMTrunc, LLVMXor,
};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Shl, Shr, Sub};

#[derive(Clone, Copy)]
pub struct Writer<'a, 'm> {
    pub code: &'a Builder<'m>,
    /// Whether the processor has fused multiply-add.
    pub fuses: bool,
}

#[derive(Clone, Copy)]
pub struct Reals<'a, 'm>(pub Writer<'a, 'm>, pub Value<'m>);

/// The bits of reals.
#[derive(Clone, Copy)]
pub struct Bits<'a, 'm>(pub Writer<'a, 'm>, pub Value<'m>);

/// A boolean in the sign bit of each lane. Older processors have no instruction that compares 64-bit integers.
#[derive(Clone, Copy)]
pub struct Flags<'a, 'm>(pub Bits<'a, 'm>);

macro_rules! operators {
    ($vector:ident $scalar:ty: $($trait:ident $method:ident $opcode:ident),*) => {$(
        impl $trait for $vector<'_, '_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.code.binary($opcode, self.1, other.1))
            }
        }

        impl $trait<$scalar> for $vector<'_, '_> {
            type Output = Self;

            fn $method(self, other: $scalar) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}

operators!(Reals f64: Add add LLVMFAdd, Sub sub LLVMFSub, Mul mul LLVMFMul, Div div LLVMFDiv);
operators!(Bits u64: Add add LLVMAdd, Sub sub LLVMSub, BitAnd bitand LLVMAnd, BitOr bitor LLVMOr, BitXor bitxor LLVMXor);
operators!(Bits u64: Shl shl LLVMShl, Shr shr LLVMLShr);

impl Neg for Reals<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        Reals(self.0, self.0.code.negated(self.1))
    }
}

impl<'a, 'm> Reals<'a, 'm> {
    pub fn is_double(self) -> bool {
        self.1.ty().element == Element::F64
    }

    pub fn fraction_bits(self) -> u64 {
        if self.is_double() { 52 } else { 23 }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.1.ty().element.bits() - 1)
    }

    /// Those of a number of this kind.
    pub fn bits_of(self, number: f64) -> u64 {
        if self.is_double() { number.to_bits() } else { (number as f32).to_bits().into() }
    }

    pub fn constant(self, value: f64) -> Self {
        Reals(self.0, self.0.code.real(value, self.1.ty()))
    }

    fn cast(self, opcode: LLVMOpcode, to: Numeric) -> Value<'m> {
        self.0.code.cast(opcode, self.1, to)
    }

    pub fn bits(self) -> Bits<'a, 'm> {
        Bits(self.0, self.cast(LLVMBitCast, self.1.ty().integers()))
    }

    pub fn widened(self) -> Self {
        Reals(self.0, self.cast(LLVMFPExt, Element::F64.times(self.1.ty().lanes)))
    }

    pub fn narrowed(self) -> Self {
        Reals(self.0, self.cast(LLVMFPTrunc, Element::F32.times(self.1.ty().lanes)))
    }

    pub fn abs(self) -> Self {
        Reals(self.0, self.0.code.intrinsic("fabs", &[self.1]))
    }

    /// Rounded once if the processor can do that, and otherwise twice.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        if self.0.fuses {
            Reals(self.0, self.0.code.intrinsic("fma", &[self.1, factor.1, addend.1]))
        } else {
            self * factor + addend
        }
    }

    /// Likewise, for `self * factor` taken from `minuend`.
    pub fn times_from(self, factor: f64, minuend: Self) -> Self {
        self.mul_add(self.constant(-factor), minuend)
    }

    /// The integer nearest to `self * factor + offset`, and bits whose lowest are its own in two's complement.
    ///
    /// A large addend leaves only a few bits of the fraction, and those are cut off. So the rounding mode hardly counts.
    pub fn nearest_integer(self, factor: f64, offset: f64) -> (Self, Bits<'a, 'm>) {
        let kept = if self.is_double() { 28 } else { 13 };
        let large = (3_u64 << (self.fraction_bits() - 1 - kept)) as f64;
        let sum = self.mul_add(self.constant(factor), self.constant(large + offset + 0.5)).bits();
        ((sum & (u64::MAX << kept)).reals() - large, sum >> kept)
    }

    /// From the constant term up. A long one runs as two chains, which the processor overlaps.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let horner = |x: Self, first: usize, step: usize| {
            let terms = coefficients[first..].iter().step_by(step).rev().map(|&term| x.constant(term));
            terms.reduce(|sum, term| sum.mul_add(x, term)).expect("a polynomial has terms")
        };
        if coefficients.len() < 7 {
            return horner(self, 0, 1);
        }
        let square = self * self;
        horner(square, 1, 2).mul_add(self, horner(square, 0, 2))
    }

    /// Where it is below `least`, which is positive, or not below `limit`. A NaN is, and raises no flag here.
    pub fn lies_outside(self, least: f64, limit: f64) -> Flags<'a, 'm> {
        Flags(self.bits() - self.bits_of(least)) | self.is_not_below(limit)
    }

    /// Of a number that has no sign.
    pub fn is_not_below(self, limit: f64) -> Flags<'a, 'm> {
        Flags(self.bits().constant(self.bits_of(limit) - 1) - self.bits())
    }

    /// Where its magnitude is not below `limit`, or so small that a polynomial in it would underflow.
    pub fn is_extreme(self, limit: f64) -> Flags<'a, 'm> {
        let (least, magnitude) = (if self.is_double() { 1e-60 } else { 1e-15 }, self.abs());
        let bits = magnitude.bits();
        Flags((bits - self.bits_of(least)) & (bits.constant(0) - bits)) | magnitude.is_not_below(limit)
    }
}

impl<'a, 'm> Bits<'a, 'm> {
    pub fn constant(self, value: u64) -> Self {
        Bits(self.0, self.0.code.integer(value, self.1.ty()))
    }

    pub fn reals(self) -> Reals<'a, 'm> {
        let ty = self.1.ty();
        let element = if ty.element.bits() == 64 { Element::F64 } else { Element::F32 };
        Reals(self.0, self.0.code.cast(LLVMBitCast, self.1, element.times(ty.lanes)))
    }

    fn compared_with_zero(self, predicate: LLVMIntPredicate) -> Value<'m> {
        self.0.code.compare_integers(predicate, self.1, self.constant(0).1)
    }

    pub fn is_nonzero(self) -> Value<'m> {
        self.compared_with_zero(LLVMIntNE)
    }
}

impl BitOr for Flags<'_, '_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Flags(self.0 | other.0)
    }
}

impl<'a, 'm> Flags<'a, 'm> {
    pub fn mask(self) -> Value<'m> {
        self.0.compared_with_zero(LLVMIntSLT)
    }

    pub fn select(self, then: Reals<'a, 'm>, otherwise: Reals<'a, 'm>) -> Reals<'a, 'm> {
        Reals(then.0, then.0.code.select(self.mask(), then.1, otherwise.1))
    }

    /// The value, with zero in the flagged lanes.
    pub fn cleared_from(self, value: Reals<'a, 'm>) -> Reals<'a, 'm> {
        self.select(value.constant(0.0), value)
    }

    /// For the single-precision numbers that the lanes were widened from.
    pub fn narrowed(self) -> Self {
        let Bits(writer, high) = self.0 >> 32;
        Flags(Bits(writer, writer.code.cast(LLVMTrunc, high, Element::Integer(32).times(high.ty().lanes))))
    }
}
