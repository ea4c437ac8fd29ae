//! `sin` and `cos`. Each polynomial interpolates its function at the Chebyshev nodes of its range.

use super::Estimate;
use super::lanes::{Flags, Reals};
use std::f64::consts::{FRAC_1_PI, FRAC_2_PI};

/// Below this, the count of quarter turns has an exact product with each part of π but the last.
const LIMIT: f64 = 1.6e6;
const HALF_PI: [f64; 4] = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];
const PI: [f64; 2] = [3.1415926534682512, 1.2154201013012384e-10];

/// (sin(r) - r) / r³ in terms of r², for |r| up to π/4.
const SINE: [f64; 7] = [
    -0.16666666666666666,
    0.008333333333333331,
    -0.00019841269841265063,
    2.7557319219337312e-6,
    -2.5052106231802837e-8,
    1.6058531516797758e-10,
    -7.586691094197958e-13,
];
/// (cos(r) - 1 + r²/2) / r⁴, likewise.
const COSINE: [f64; 6] = [
    0.041666666666666664,
    -0.0013888888888887398,
    2.480158729876456e-5,
    -2.7557317271145144e-7,
    2.087614614655861e-9,
    -1.1382623647474604e-11,
];
/// As `SINE`, to single precision and for |r| up to π/2.
const WIDE_SINE: [f64; 5] =
    [-0.1666666666387985, 0.008333332768529359, -0.0001984108650700057, 2.753645944364609e-6, -2.408009508712208e-8];

pub fn sin<'a, 'm>(x: Reals<'a, 'm>) -> Estimate<'a, 'm> {
    let Estimate { value, rare } = turned_sine(x, 0);
    Estimate { value: (value.bits() ^ (x.bits() & x.sign_bit())).reals(), rare }
}

pub fn cos<'a, 'm>(x: Reals<'a, 'm>) -> Estimate<'a, 'm> {
    turned_sine(x, 1)
}

/// Of the magnitude of `x` plus this many quarter turns.
fn turned_sine<'a, 'm>(x: Reals<'a, 'm>, quarters: u8) -> Estimate<'a, 'm> {
    let rare = x.is_extreme(LIMIT);
    let x = rare.cleared_from(x.abs());
    let value =
        if x.is_double() { by_quarter_turns(x, quarters) } else { by_half_turns(x.widened(), quarters).narrowed() };
    Estimate { value, rare }
}

/// Good only to single precision.
fn by_half_turns<'a, 'm>(x: Reals<'a, 'm>, quarters: u8) -> Reals<'a, 'm> {
    let offset = f64::from(quarters) / 2.0;
    let (turns, count) = x.nearest_integer(FRAC_1_PI, offset);
    let turns = if quarters == 0 { turns } else { turns - offset };
    let r = PI.iter().fold(x, |rest, &part| turns.times_from(part, rest));
    let square = r * r;
    let sine = (square * r).mul_add(square.polynomial(&WIDE_SINE), r);
    (sine.bits() ^ (count << 63)).reals()
}

fn by_quarter_turns<'a, 'm>(x: Reals<'a, 'm>, quarters: u8) -> Reals<'a, 'm> {
    let (turns, count) = x.nearest_integer(FRAC_2_PI, 0.0);
    // The remainder is `r + low`, which stays accurate even next to a multiple of π/2.
    let (mut r, mut low) = (turns.times_from(HALF_PI[0], x), turns * -HALF_PI[3]);
    for part in [HALF_PI[1], HALF_PI[2]] {
        let rest = turns.times_from(part, r);
        (r, low) = (rest, low + turns.times_from(part, r - rest));
    }
    let square = r * r;
    let half_square = square * 0.5;
    let first_terms = r.constant(1.0) - half_square;
    let sine = r + (square * r).mul_add(square.polynomial(&SINE), low * first_terms);
    let lost = r.constant(1.0) - first_terms - half_square;
    let cosine = first_terms + (square * square).mul_add(square.polynomial(&COSINE), (-r).mul_add(low, lost));
    let quadrant = count + u64::from(quarters);
    let magnitude = Flags(quadrant << 63).select(cosine, sine);
    (magnitude.bits() ^ ((quadrant & 2) << 62)).reals()
}
