//! The C library's mathematical functions. Few are correctly rounded, so constants use the ones that programs call.

use crate::complex::Complex;
use crate::wide::{Wide, wide};
use fortile_tree::Intrinsic;
use fortile_tree::constant::Real;

/// C's `_Complex`, which the x86-64 calling convention passes like this structure.
#[repr(C)]
struct Pair<T>(T, T);

/// Declares a function of the library in both precisions, and yields the two.
macro_rules! declared {
    ($single:ident, $double:ident, fn($($argument:ident),*) of $single_type:ty, $double_type:ty) => {{
        // SAFETY: these are the signatures in <math.h> and <complex.h>, and the functions take any value.
        unsafe extern "C" {
            safe fn $single($($argument: $single_type),*) -> $single_type;
            safe fn $double($($argument: $double_type),*) -> $double_type;
        }
        ($single, $double)
    }};
}

macro_rules! of_real {
    ($single:ident, $double:ident) => {{
        let (single, double) = declared!($single, $double, fn(x) of f32, f64);
        OfReal { single, double, wide: wide!($double) }
    }};
}

macro_rules! of_two_reals {
    ($single:ident, $double:ident) => {{
        let (single, double) = declared!($single, $double, fn(x, y) of f32, f64);
        OfTwoReals { single, double, wide: wide!($double) }
    }};
}

macro_rules! of_complex {
    ($single:ident, $double:ident) => {{
        let (single, double) = declared!($single, $double, fn(z) of Pair<f32>, Pair<f64>);
        OfComplex { single, double, wide: wide!($double) }
    }};
}

pub struct OfReal {
    single: extern "C" fn(f32) -> f32,
    double: extern "C" fn(f64) -> f64,
    wide: Wide,
}

pub struct OfTwoReals {
    single: extern "C" fn(f32, f32) -> f32,
    double: extern "C" fn(f64, f64) -> f64,
    wide: Wide,
}

pub struct OfComplex {
    single: extern "C" fn(Pair<f32>) -> Pair<f32>,
    double: extern "C" fn(Pair<f64>) -> Pair<f64>,
    wide: Wide,
}

pub const ATAN2: OfTwoReals = of_two_reals!(atan2f, atan2);
pub const HYPOT: OfTwoReals = of_two_reals!(hypotf, hypot);
pub const POW: OfTwoReals = of_two_reals!(powf, pow);

pub fn real_function(intrinsic: Intrinsic) -> Option<OfReal> {
    Some(match intrinsic {
        Intrinsic::Acos => of_real!(acosf, acos),
        Intrinsic::Acosh => of_real!(acoshf, acosh),
        Intrinsic::Asin => of_real!(asinf, asin),
        Intrinsic::Asinh => of_real!(asinhf, asinh),
        Intrinsic::Atan => of_real!(atanf, atan),
        Intrinsic::Atanh => of_real!(atanhf, atanh),
        Intrinsic::BesselJ0 => of_real!(j0f, j0),
        Intrinsic::BesselJ1 => of_real!(j1f, j1),
        Intrinsic::BesselY0 => of_real!(y0f, y0),
        Intrinsic::BesselY1 => of_real!(y1f, y1),
        Intrinsic::Cos => of_real!(cosf, cos),
        Intrinsic::Cosh => of_real!(coshf, cosh),
        Intrinsic::Erf => of_real!(erff, erf),
        Intrinsic::Erfc => of_real!(erfcf, erfc),
        Intrinsic::Exp => of_real!(expf, exp),
        Intrinsic::Gamma => of_real!(tgammaf, tgamma),
        Intrinsic::Log => of_real!(logf, log),
        Intrinsic::Log10 => of_real!(log10f, log10),
        Intrinsic::LogGamma => OfReal { single: log_gamma_single, double: log_gamma_double, wide: wide!(lgamma, "_r") },
        Intrinsic::Sin => of_real!(sinf, sin),
        Intrinsic::Sinh => of_real!(sinhf, sinh),
        Intrinsic::Sqrt => of_real!(sqrtf, sqrt),
        Intrinsic::Tan => of_real!(tanf, tan),
        Intrinsic::Tanh => of_real!(tanhf, tanh),
        _ => return None,
    })
}

pub fn complex_function(intrinsic: Intrinsic) -> Option<OfComplex> {
    Some(match intrinsic {
        Intrinsic::Acos => of_complex!(cacosf, cacos),
        Intrinsic::Acosh => of_complex!(cacoshf, cacosh),
        Intrinsic::Asin => of_complex!(casinf, casin),
        Intrinsic::Asinh => of_complex!(casinhf, casinh),
        Intrinsic::Atan => of_complex!(catanf, catan),
        Intrinsic::Atanh => of_complex!(catanhf, catanh),
        Intrinsic::Cos => of_complex!(ccosf, ccos),
        Intrinsic::Cosh => of_complex!(ccoshf, ccosh),
        Intrinsic::Exp => of_complex!(cexpf, cexp),
        Intrinsic::Log => of_complex!(clogf, clog),
        Intrinsic::Sin => of_complex!(csinf, csin),
        Intrinsic::Sinh => of_complex!(csinhf, csinh),
        Intrinsic::Sqrt => of_complex!(csqrtf, csqrt),
        Intrinsic::Tan => of_complex!(ctanf, ctan),
        Intrinsic::Tanh => of_complex!(ctanhf, ctanh),
        _ => return None,
    })
}

// SAFETY: these are the signatures in <math.h>, and the functions take any value.
unsafe extern "C" {
    // Plain `lgamma` stores the sign in a global variable, and files are compiled in parallel.
    safe fn lgammaf_r(x: f32, sign: &mut i32) -> f32;
    safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
    safe fn jn(n: i32, x: f64) -> f64;
    safe fn yn(n: i32, x: f64) -> f64;
}

pub fn bessel_jn(n: i32, x: Real) -> Real {
    of_order(jn, wide!(jn), n, x)
}

pub fn bessel_yn(n: i32, x: Real) -> Real {
    of_order(yn, wide!(yn), n, x)
}

/// It works in double or quad precision and then rounds to its kind, as programs do.
fn of_order(double: extern "C" fn(i32, f64) -> f64, wide: Wide, n: i32, x: Real) -> Real {
    let value = if x.kind() <= 8 { double(n, x.to_f64()).into() } else { wide.of_order(n, x.to_kind(16)) };
    value.to_kind(x.kind())
}

extern "C" fn log_gamma_single(x: f32) -> f32 {
    lgammaf_r(x, &mut 0)
}

extern "C" fn log_gamma_double(x: f64) -> f64 {
    lgamma_r(x, &mut 0)
}

impl OfReal {
    pub fn of(&self, x: Real) -> Real {
        match x.kind() {
            4 => (self.single)(x.to_f32()).into(),
            8 => (self.double)(x.to_f64()).into(),
            _ => self.wide.of::<1>(&[x])[0],
        }
    }
}

impl OfTwoReals {
    pub fn of(&self, x: Real, y: Real) -> Real {
        match x.kind() {
            4 => (self.single)(x.to_f32(), y.to_f32()).into(),
            8 => (self.double)(x.to_f64(), y.to_f64()).into(),
            _ => self.wide.of::<1>(&[x, y])[0],
        }
    }
}

impl OfComplex {
    pub fn of(&self, z: Complex) -> Complex {
        match z.re.kind() {
            4 => (self.single)(singles(z)).into(),
            8 => (self.double)(doubles(z)).into(),
            _ => wide_complex(self.wide, &[z.re, z.im]),
        }
    }
}

pub fn complex_power(base: Complex, exponent: Complex) -> Complex {
    let (single, double) = declared!(cpowf, cpow, fn(base, exponent) of Pair<f32>, Pair<f64>);
    match base.re.kind() {
        4 => single(singles(base), singles(exponent)).into(),
        8 => double(doubles(base), doubles(exponent)).into(),
        _ => wide_complex(wide!(cpow), &[base.re, base.im, exponent.re, exponent.im]),
    }
}

fn wide_complex(function: Wide, parts: &[Real]) -> Complex {
    let [re, im] = function.of(parts);
    Complex { re, im }
}

fn singles(z: Complex) -> Pair<f32> {
    Pair(z.re.to_f32(), z.im.to_f32())
}

fn doubles(z: Complex) -> Pair<f64> {
    Pair(z.re.to_f64(), z.im.to_f64())
}

impl<T: Into<Real>> From<Pair<T>> for Complex {
    fn from(Pair(re, im): Pair<T>) -> Complex {
        Complex { re: re.into(), im: im.into() }
    }
}
