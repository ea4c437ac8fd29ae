//! `exp`, `log` and `pow`. Each polynomial interpolates its function at the Chebyshev nodes of its range.

use super::Estimate;
use super::lanes::{Flags, Reals};
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// The logarithm of 2 in two parts, of which the first has an exact product with any exponent.
const LN_2_DOUBLE: [f64; 2] = [0.6931471806019545, -4.2009150726810846e-11];
const LN_2_SINGLE: [f64; 2] = [0.693145751953125, 1.428606765330187e-6];

/// (exp(r) - 1 - r) / r², for |r| up to log(2) / 2.
const EXP_DOUBLE: [f64; 11] = [
    0.5,
    0.1666666666666667,
    0.04166666666666667,
    0.008333333333326136,
    0.0013888888888883748,
    0.00019841269874820627,
    2.4801587325547743e-5,
    2.7557255400206422e-6,
    2.75572736431103e-7,
    2.5105217004720745e-8,
    2.0914686968086876e-9,
];
const EXP_SINGLE: [f64; 6] = [
    0.500000001346581,
    0.16666666681623232,
    0.041666464925285904,
    0.0083333109254809,
    0.0013933649996309251,
    0.00019890990824673654,
];

/// (2 atanh(s) - 2s) / s³ in terms of s², for |s| up to 3 - √8.
const LOG_DOUBLE: [f64; 7] = [
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
];
const LOG_SINGLE: [f64; 3] = [0.6666668504515603, 0.39988778282162807, 0.2958005304318844];
/// (2 atanh(s) - 2s - 2s³/3) / s⁵, likewise.
const LOG_TAIL: [f64; 8] = [
    0.4,
    0.28571428571429364,
    0.22222222221655885,
    0.18181818335392802,
    0.1538459496251843,
    0.1333480469384731,
    0.11706236339491206,
    0.11723178623876518,
];
const TWO_THIRDS: [f64; 2] = [2.0 / 3.0, 3.700743415417188e-17];

/// Below these magnitudes the exponential is a normal number.
const EXP_LIMIT_DOUBLE: f64 = 708.0;
const EXP_LIMIT_SINGLE: f64 = 87.0;
/// A larger exponent would magnify the error of the logarithm too much.
const POWER_LIMIT: f64 = 128.0;

fn ln_2(x: Reals) -> [f64; 2] {
    if x.is_double() { LN_2_DOUBLE } else { LN_2_SINGLE }
}

pub fn exp<'a, 'm>(x: Reals<'a, 'm>) -> Estimate<'a, 'm> {
    let (limit, terms) =
        if x.is_double() { (EXP_LIMIT_DOUBLE, &EXP_DOUBLE[..]) } else { (EXP_LIMIT_SINGLE, &EXP_SINGLE[..]) };
    let rare = x.is_extreme(limit);
    Estimate { value: exp_of_sum(rare.cleared_from(x), None, terms), rare }
}

/// Of `x` plus a much smaller `tail`, as 2^k exp(r).
fn exp_of_sum<'a, 'm>(x: Reals<'a, 'm>, tail: Option<Reals<'a, 'm>>, terms: &[f64]) -> Reals<'a, 'm> {
    let ((k, exponent), [ln_2_high, ln_2_low]) = (x.nearest_integer(LOG2_E, 0.0), ln_2(x));
    let high = k.times_from(ln_2_high, x);
    let low = tail.map_or_else(|| k * -ln_2_low, |tail| k.times_from(ln_2_low, tail));
    let r = high + low;
    // What `head` loses is added back, so that only the last sum rounds by much.
    let head = high + 1.0;
    let near_one = head + (r * r).mul_add(r.polynomial(terms), high - (head - 1.0) + low);
    (near_one.bits() + (exponent << x.fraction_bits())).reals()
}

/// Flags where `x` is not positive and normal, and elsewhere gives k and m such that it is 2^k m, with m between √½ and √2.
fn split<'a, 'm>(x: Reals<'a, 'm>) -> (Flags<'a, 'm>, Reals<'a, 'm>, Reals<'a, 'm>) {
    let least = if x.is_double() { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
    let (fraction_bits, start, one) = (x.fraction_bits(), x.bits_of(FRAC_1_SQRT_2), x.bits_of(1.0));
    let (shifted, unit) = (x.bits() + (one - start), (1_u64 << fraction_bits) as f64);
    let k = ((shifted >> fraction_bits) | x.bits_of(unit)).reals() - (unit + (one >> fraction_bits) as f64);
    (x.lies_outside(least, f64::INFINITY), k, ((shifted & ((1 << fraction_bits) - 1)) + start).reals())
}

/// With f = m - 1 and s = f / (2 + f), log(m) is 2 atanh(s). The sum is ordered so that f, which is exact, comes last.
pub fn log<'a, 'm>(x: Reals<'a, 'm>) -> Estimate<'a, 'm> {
    let ((rare, k, m), [ln_2_high, ln_2_low]) = (split(x), ln_2(x));
    let f = m - 1.0;
    let (s, half_square) = (f / (f + 2.0), f * 0.5 * f);
    let square = s * s;
    let series = square.mul_add(square.polynomial(if x.is_double() { &LOG_DOUBLE } else { &LOG_SINGLE }), half_square);
    let small = half_square - s.mul_add(series, k * ln_2_low);
    Estimate { value: k.times_from(-ln_2_high, f - small), rare }
}

/// Double precision needs fused multiply-add.
pub fn pow<'a, 'm>(x: Reals<'a, 'm>, y: Reals<'a, 'm>) -> Estimate<'a, 'm> {
    let (rare, k, m) = split(x);
    let rare = rare | y.is_extreme(POWER_LIMIT);
    let y = rare.cleared_from(y);
    if x.is_double() {
        let [high, low] = long_log(k, m);
        let product = y * high;
        let is_large = product.abs().is_not_below(EXP_LIMIT_DOUBLE);
        let tail = y.mul_add(low, y.mul_add(high, -product));
        let value = exp_of_sum(is_large.cleared_from(product), Some(tail), &EXP_DOUBLE);
        return Estimate { value, rare: rare | is_large };
    }
    let (k, m) = (k.widened(), m.widened());
    let s = (m - 1.0) / (m + 1.0);
    let square = s * s;
    let log_m = s * square.mul_add(square.polynomial(&LOG_DOUBLE), s.constant(2.0));
    let product = y.widened() * k.times_from(-LN_2, log_m);
    let is_large = product.abs().is_not_below(EXP_LIMIT_SINGLE);
    let value = exp_of_sum(is_large.cleared_from(product), None, &EXP_SINGLE).narrowed();
    Estimate { value, rare: rare | is_large.narrowed() }
}

/// The logarithm of 2^k m as the sum of two numbers, good to about 65 bits.
fn long_log<'a, 'm>(k: Reals<'a, 'm>, m: Reals<'a, 'm>) -> [Reals<'a, 'm>; 2] {
    let (above, below) = (m - 1.0, m + 1.0);
    let (below_low, inverse) = (m - (below - 1.0), m.constant(1.0) / below);
    let s = above * inverse;
    let s_low = (-s).mul_add(below_low, (-s).mul_add(below, above)) * inverse;
    let square = s * s;
    let cube = square * s;
    let cube_low = s.mul_add(s, -square).mul_add(s, square.mul_add(s, -cube));
    let second = cube * TWO_THIRDS[0];
    let second_low =
        cube.times_from(-TWO_THIRDS[1], cube_low.times_from(-TWO_THIRDS[0], cube.times_from(-TWO_THIRDS[0], -second)));
    // The derivative, 2 / (1 - s²), carries what `s` lacks.
    let mut low = s_low.mul_add(square.polynomial(&[2.0; 3]), k.times_from(-LN_2_DOUBLE[1], second_low));
    let mut high = k * LN_2_DOUBLE[0];
    for term in [s + s, second, cube * square * square.polynomial(&LOG_TAIL)] {
        let sum = high + term;
        (high, low) = (sum, low + (high - sum + term));
    }
    [high, low]
}
