//! Arithmetic on vectors that reads like arithmetic. Each operation is rounded as it is written.

use crate::llvm::build::Builder;
use crate::llvm::ir::{Element, Numeric, Value};
use llvm_sys::LLVMIntPredicate::{LLVMIntNE, LLVMIntULT};
use llvm_sys::LLVMOpcode::{
    self, LLVMAdd, LLVMAnd, LLVMBitCast, LLVMFAdd, LLVMFDiv, LLVMFMul, LLVMFPExt, LLVMFPToSI, LLVMFPTrunc, LLVMFSub,
    LLVMLShr, LLVMOr, LLVMSIToFP, LLVMShl, LLVMSub, LLVMXor,
};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Shl, Shr, Sub};

#[derive(Clone, Copy)]
pub struct Writer<'a, 'm> {
    pub code: &'a Builder<'m>,
    /// Whether the processor has fused multiply-add, and with it an instruction that rounds to integers.
    pub fuses: bool,
}

#[derive(Clone, Copy)]
pub struct Reals<'a, 'm>(pub Writer<'a, 'm>, pub Value<'m>);

/// The bits of reals, or a boolean for each lane.
#[derive(Clone, Copy)]
pub struct Bits<'a, 'm>(pub Writer<'a, 'm>, pub Value<'m>);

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

    /// The nearest integer, of no more than 30 bits, whatever the rounding mode.
    pub fn rounded(self) -> Self {
        if self.0.fuses {
            return Reals(self.0, self.0.code.intrinsic("roundeven", &[self.1]));
        }
        let away = self + ((self.bits() & self.sign_bit()) | self.bits_of(0.5)).reals();
        let whole = away.cast(LLVMFPToSI, Element::Integer(32).times(self.1.ty().lanes));
        Reals(self.0, self.0.code.cast(LLVMSIToFP, whole, self.1.ty()))
    }

    /// Of a small integer: bits whose lowest are its own in two's complement.
    pub fn low_bits(self) -> Bits<'a, 'm> {
        (self + (3_u64 << (self.fraction_bits() - 1)) as f64).bits()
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

    /// Whether it is at least `least`, which is positive, and below `limit`. No NaN is, and none raises a flag here.
    pub fn lies_in(self, least: f64, limit: f64) -> Bits<'a, 'm> {
        (self.bits() - self.bits_of(least)).is_below(self.bits_of(limit) - self.bits_of(least))
    }

    pub fn is_smaller_than(self, limit: f64) -> Bits<'a, 'm> {
        self.abs().bits().is_below(self.bits_of(limit))
    }

    /// Whether its magnitude is below `limit`, and not so small that a polynomial in it would underflow.
    pub fn is_moderate(self, limit: f64) -> Bits<'a, 'm> {
        let least = if self.is_double() { 1e-60 } else { 1e-15 };
        self.abs().lies_in(least, limit) | self.abs().bits().is_below(1)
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

    fn is_below(self, limit: u64) -> Self {
        Bits(self.0, self.0.code.compare_integers(LLVMIntULT, self.1, self.constant(limit).1))
    }

    pub fn is_nonzero(self) -> Self {
        Bits(self.0, self.0.code.compare_integers(LLVMIntNE, self.1, self.constant(0).1))
    }

    pub fn select(self, then: Reals<'a, 'm>, otherwise: Reals<'a, 'm>) -> Reals<'a, 'm> {
        Reals(self.0, self.0.code.select(self.1, then.1, otherwise.1))
    }

    /// The value where this is true, and otherwise zero.
    pub fn or_zero(self, value: Reals<'a, 'm>) -> Reals<'a, 'm> {
        self.select(value, value.constant(0.0))
    }
}
