//! Complex arithmetic, in the steps that compiled code takes.

use fortile_tree::Constant;
use fortile_tree::constant::Real;
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

#[derive(Clone, Copy)]
pub struct Complex {
    pub re: Real,
    pub im: Real,
}

impl From<Real> for Complex {
    fn from(re: Real) -> Complex {
        Complex { re, im: Real::zero(re.kind()) }
    }
}

impl From<Complex> for Constant {
    fn from(value: Complex) -> Constant {
        Constant::Complex(value.re, value.im)
    }
}

impl Add for Complex {
    type Output = Complex;

    fn add(self, other: Complex) -> Complex {
        Complex { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex {
    type Output = Complex;

    fn sub(self, other: Complex) -> Complex {
        Complex { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex {
    type Output = Complex;

    fn mul(self, other: Complex) -> Complex {
        Complex { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

/// Smith's method, which divides by the larger part of the divisor so that nothing overflows needlessly.
impl Div for Complex {
    type Output = Complex;

    fn div(self, Complex { re: c, im: d }: Complex) -> Complex {
        let Complex { re: a, im: b } = self;
        if c.abs().compare(d.abs()).is_some_and(Ordering::is_ge) {
            let ratio = d / c;
            let divisor = c + d * ratio;
            Complex { re: (a + b * ratio) / divisor, im: (b - a * ratio) / divisor }
        } else {
            let ratio = c / d;
            let divisor = d + c * ratio;
            Complex { re: (b + a * ratio) / divisor, im: (b * ratio - a) / divisor }
        }
    }
}
