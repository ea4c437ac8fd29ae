//! Integer expressions as sums of multiples of unknowns.

use crate::{Expr, ExprKind, Operator};
use std::collections::BTreeMap;

/// The form is canonical: two that are equal for all values of the unknowns compare equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine<Unknown> {
    /// No coefficient is zero.
    terms: BTreeMap<Unknown, i128>,
    constant: i128,
}

/// No number in a form that is read is larger, so that sums of such forms cannot overflow.
const LARGEST: u128 = 1 << 63;

impl<Unknown: Copy + Ord> Affine<Unknown> {
    pub fn constant(value: i64) -> Self {
        Affine { terms: BTreeMap::new(), constant: value.into() }
    }

    pub fn unknown(unknown: Unknown) -> Self {
        Affine { terms: BTreeMap::from([(unknown, 1)]), constant: 0 }
    }

    /// `name` is asked for the unknown that stands for each part that is no constant, sum or multiple.
    pub fn read<'a>(expr: &'a Expr, name: &mut impl FnMut(&'a Expr) -> Option<Unknown>) -> Option<Self> {
        if !expr.ty.is_integer() || expr.rank > 0 {
            return None;
        }
        let form = match &expr.kind {
            ExprKind::Constant(value) => Self::constant(value.as_integer()?),
            ExprKind::Convert(inner) | ExprKind::Paren(inner) | ExprKind::Unary(Operator::Add, inner)
                if inner.ty.is_integer() =>
            {
                Self::read(inner, name)?
            }
            ExprKind::Unary(Operator::Subtract, inner) => Self::read(inner, name)?.times(-1),
            ExprKind::Binary(Operator::Add, left, right) => Self::read(left, name)?.plus(&Self::read(right, name)?),
            ExprKind::Binary(Operator::Subtract, left, right) => {
                Self::read(left, name)?.minus(&Self::read(right, name)?)
            }
            ExprKind::Binary(Operator::Multiply, left, right) if let Some(factor) = left.as_integer() => {
                Self::read(right, name)?.times(factor)
            }
            ExprKind::Binary(Operator::Multiply, left, right) if let Some(factor) = right.as_integer() => {
                Self::read(left, name)?.times(factor)
            }
            _ => Self::unknown(name(expr)?),
        };
        let is_small = form.terms.values().chain([&form.constant]).all(|number| number.unsigned_abs() <= LARGEST);
        is_small.then_some(form)
    }

    pub fn plus(mut self, other: &Self) -> Self {
        for (&unknown, coefficient) in &other.terms {
            *self.terms.entry(unknown).or_default() += coefficient;
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.constant += other.constant;
        self
    }

    pub fn minus(self, other: &Self) -> Self {
        self.plus(&other.clone().times(-1))
    }

    pub fn times(mut self, factor: i64) -> Self {
        if factor == 0 {
            return Self::constant(0);
        }
        self.terms.values_mut().chain([&mut self.constant]).for_each(|number| *number *= i128::from(factor));
        self
    }

    /// Each unknown with its coefficient.
    pub fn terms(&self) -> impl Iterator<Item = (Unknown, i128)> {
        self.terms.iter().map(|(&unknown, &coefficient)| (unknown, coefficient))
    }

    pub fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.terms.keys().copied()
    }

    pub fn constant_term(&self) -> i128 {
        self.constant
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `rename` must keep different unknowns apart.
    pub fn renamed(&self, rename: impl Fn(Unknown) -> Unknown) -> Self {
        let terms = self.terms().map(|(unknown, coefficient)| (rename(unknown), coefficient)).collect();
        Affine { terms, constant: self.constant }
    }
}
