//! The intrinsic operators, on scalars.

use crate::complex::Complex;
use crate::failure::{Outcome, Reason};
use crate::library;
use crate::scalars::{check_characters, fitted};
use fortile_tree::constant::{Real, Text};
use fortile_tree::{Constant, Operator, Type};
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

pub fn unary(operator: &Operator, operand: &Constant, ty: Type) -> Outcome<Constant> {
    match (operator, operand) {
        (Operator::Not, Constant::Logical(value)) => Ok(Constant::Logical(!value)),
        (Operator::Subtract, Constant::Integer(value)) => fitted(value.checked_neg(), ty.kind()),
        (Operator::Subtract, Constant::Real(value)) => Ok(Constant::Real(-*value)),
        (Operator::Subtract, Constant::Complex(re, im)) => Ok(Constant::Complex(-*re, -*im)),
        _ => Err(Reason::NeedsRunTime),
    }
}

/// `ty` is the type of the result.
pub fn binary(operator: &Operator, left: &Constant, right: &Constant, ty: Type) -> Outcome<Constant> {
    let is_ordered = |test: fn(Ordering) -> bool| compare(left, right).is_some_and(test);
    Ok(Constant::Logical(match operator {
        Operator::Eq | Operator::Eqv => are_equal(left, right),
        Operator::Ne | Operator::Neqv => !are_equal(left, right),
        Operator::Lt => is_ordered(Ordering::is_lt),
        Operator::Le => is_ordered(Ordering::is_le),
        Operator::Gt => is_ordered(Ordering::is_gt),
        Operator::Ge => is_ordered(Ordering::is_ge),
        Operator::And => left.is_true() && right.is_true(),
        Operator::Or => left.is_true() || right.is_true(),
        Operator::Power => return power(left, right, ty.kind()),
        Operator::Concat => return concatenation(left, right),
        Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide => {
            return arithmetic(operator, left, right, ty.kind());
        }
        Operator::Not | Operator::Defined(_) => return Err(Reason::NeedsRunTime),
    }))
}

/// Nothing for a NaN, or for a type that has no order.
pub fn compare(left: &Constant, right: &Constant) -> Option<Ordering> {
    match (left, right) {
        (Constant::Integer(left), Constant::Integer(right)) => Some(left.cmp(right)),
        (Constant::Real(left), Constant::Real(right)) => left.compare(*right),
        (Constant::Text(left), Constant::Text(right)) => {
            let length = left.length().max(right.length());
            Some(left.padded_codes(length).cmp(right.padded_codes(length)))
        }
        _ => None,
    }
}

pub fn are_equal(left: &Constant, right: &Constant) -> bool {
    let equal = Some(Ordering::Equal);
    match (left, right) {
        (Constant::Complex(a, b), Constant::Complex(c, d)) => a.compare(*c) == equal && b.compare(*d) == equal,
        (Constant::Logical(left), Constant::Logical(right)) => left == right,
        _ => compare(left, right) == equal,
    }
}

pub fn is_nan(value: &Constant) -> bool {
    matches!(value, Constant::Real(value) if value.is_nan())
}

/// The greater of two values, or the lesser if `wanted` is `Less`. A number wins over a NaN, and the first in a tie.
pub fn extreme<'a>(wanted: Ordering, first: &'a Constant, second: &'a Constant) -> &'a Constant {
    if is_nan(first) || compare(second, first) == Some(wanted) { second } else { first }
}

fn concatenation(left: &Constant, right: &Constant) -> Outcome<Constant> {
    let (Constant::Text(left), Constant::Text(right)) = (left, right) else { return Err(Reason::NeedsRunTime) };
    check_characters(left.length() + right.length(), 1)?;
    Ok(Constant::Text(Text::from_bytes(&[left.bytes(), right.bytes()].concat(), left.kind())))
}

fn arithmetic(operator: &Operator, left: &Constant, right: &Constant, kind: u8) -> Outcome<Constant> {
    match (left, right) {
        (&Constant::Integer(left), &Constant::Integer(right)) => match operator {
            Operator::Add => fitted(left.checked_add(right), kind),
            Operator::Subtract => fitted(left.checked_sub(right), kind),
            Operator::Multiply => fitted(left.checked_mul(right), kind),
            _ if right == 0 => Err(Reason::DivisionByZero),
            _ => fitted(left.checked_div(right), kind),
        },
        (&Constant::Real(left), &Constant::Real(right)) => Ok(Constant::Real(floating(operator, left, right))),
        (&Constant::Complex(a, b), &Constant::Complex(c, d)) => {
            Ok(floating(operator, Complex { re: a, im: b }, Complex { re: c, im: d }).into())
        }
        _ => Err(Reason::NeedsRunTime),
    }
}

fn floating<T>(operator: &Operator, left: T, right: T) -> T
where
    T: Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        _ => left / right,
    }
}

fn power(base: &Constant, exponent: &Constant, kind: u8) -> Outcome<Constant> {
    match (base, exponent) {
        (&Constant::Integer(base), &Constant::Integer(exponent)) => integer_power(base, exponent, kind),
        (&Constant::Real(base), &Constant::Integer(exponent)) => Ok(Constant::Real(real_power(base, exponent))),
        (&Constant::Complex(re, im), &Constant::Integer(exponent)) => {
            let one = Complex::from(Real::one(kind));
            let product = repeated_product(Complex { re, im }, exponent.unsigned_abs()).unwrap_or(one);
            Ok(if exponent < 0 { one / product } else { product }.into())
        }
        (&Constant::Real(base), &Constant::Real(exponent)) => Ok(Constant::Real(library::POW.of(base, exponent))),
        (&Constant::Complex(a, b), &Constant::Complex(c, d)) => {
            Ok(library::complex_power(Complex { re: a, im: b }, Complex { re: c, im: d }).into())
        }
        _ => Err(Reason::NeedsRunTime),
    }
}

fn integer_power(base: i128, exponent: i128, kind: u8) -> Outcome<Constant> {
    match (base, exponent) {
        (0, ..=-1) => Err(Reason::DivisionByZero),
        (1 | -1, _) => Ok(Constant::Integer(if exponent % 2 == 0 { 1 } else { base })),
        (0, 1..) | (_, ..=-1) => Ok(Constant::Integer(0)),
        _ => fitted(u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent)), kind),
    }
}

fn real_power(base: Real, exponent: i128) -> Real {
    let one = Real::one(base.kind());
    let product_of = |factor: Real| repeated_product(factor, exponent.unsigned_abs()).unwrap_or(one);
    let product = product_of(base);
    if exponent >= 0 {
        product
    } else if product.is_finite() {
        one / product
    } else {
        // Compiled code overflows here and gives zero, but programs name subnormal numbers so, as in `2.0**(-149)`.
        product_of(one / base)
    }
}

/// The product of `count` factors, by squaring, from the lowest bit of `count` up. Nothing if there are none.
fn repeated_product<T: Copy + Mul<Output = T>>(factor: T, mut count: u128) -> Option<T> {
    let (mut product, mut square) = (None, factor);
    while count != 0 {
        if count % 2 == 1 {
            product = Some(product.map_or(square, |product| product * square));
        }
        square = square * square;
        count /= 2;
    }
    product
}
