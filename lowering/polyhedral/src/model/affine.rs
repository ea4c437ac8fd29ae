//! Affine and piecewise affine functions of iterators and parameters.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    /// Of the enclosing loop at this depth.
    Iterator(usize),
    Parameter(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// None has the coefficient zero.
    pub terms: BTreeMap<Symbol, i64>,
    pub constant: i64,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Linear {
        Linear { terms: BTreeMap::new(), constant }
    }
}

impl From<Symbol> for Linear {
    fn from(symbol: Symbol) -> Linear {
        Linear { terms: BTreeMap::from([(symbol, 1)]), constant: 0 }
    }
}

impl Linear {
    pub fn iterator(depth: usize) -> Linear {
        Symbol::Iterator(depth).into()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, depth: usize) -> i64 {
        self.terms.get(&Symbol::Iterator(depth)).copied().unwrap_or(0)
    }

    pub fn uses(&self, depth: usize) -> bool {
        self.coefficient(depth) != 0
    }

    pub fn iterators(&self) -> impl Iterator<Item = usize> {
        self.terms.keys().filter_map(|symbol| if let Symbol::Iterator(depth) = symbol { Some(*depth) } else { None })
    }

    pub fn largest_coefficient(&self) -> i64 {
        self.terms.values().map(|coefficient| coefficient.abs()).max().unwrap_or(0)
    }

    /// In isl's notation, with iterators named by `letter` and their depth.
    pub fn text(&self, letter: char) -> String {
        let mut text = self.constant.to_string();
        for (symbol, coefficient) in &self.terms {
            let sign = if *coefficient < 0 { '-' } else { '+' };
            text += &match symbol {
                Symbol::Iterator(depth) => format!(" {sign} {}{letter}{depth}", coefficient.abs()),
                Symbol::Parameter(number) => format!(" {sign} {}p{number}", coefficient.abs()),
            };
        }
        text
    }
}

impl<Other: Into<Linear>> Add<Other> for Linear {
    type Output = Linear;

    fn add(mut self, other: Other) -> Linear {
        let other = other.into();
        other.terms.into_iter().for_each(|(symbol, coefficient)| *self.terms.entry(symbol).or_default() += coefficient);
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.constant += other.constant;
        self
    }
}

impl<Other: Into<Linear>> Sub<Other> for Linear {
    type Output = Linear;

    fn sub(self, other: Other) -> Linear {
        self.add(other.into().mul(-1))
    }
}

impl Mul<i64> for Linear {
    type Output = Linear;

    fn mul(self, factor: i64) -> Linear {
        let terms = self.terms.into_iter().map(|(symbol, coefficient)| (symbol, coefficient * factor));
        Linear { terms: terms.filter(|term| term.1 != 0).collect(), constant: self.constant * factor }
    }
}

/// A piecewise affine function. Every form but a negation grows with its operands.
#[derive(Clone, Debug)]
pub enum Bound {
    Linear(Linear),
    Min(Box<[Bound; 2]>),
    Max(Box<[Bound; 2]>),
    Sum(Box<[Bound; 2]>),
    Negated(Box<Bound>),
    /// By a positive divisor.
    Floor(Box<Bound>, i64),
}

impl Bound {
    pub fn plus(self, other: Bound) -> Bound {
        match (self, other) {
            (Bound::Linear(left), Bound::Linear(right)) => Bound::Linear(left + right),
            (left, right) => Bound::Sum(Box::new([left, right])),
        }
    }

    pub fn negated(self) -> Bound {
        match self {
            Bound::Linear(linear) => Bound::Linear(linear * -1),
            other => Bound::Negated(Box::new(other)),
        }
    }

    /// Rounds toward zero, as Fortran does.
    pub fn quotient(self, divisor: i64) -> Bound {
        let part = |bound| Bound::Floor(Box::new(Bound::Max(Box::new([bound, Bound::Linear(0.into())]))), divisor);
        part(self.clone()).plus(part(self.negated()).negated())
    }

    pub fn pieces(&self) -> Vec<&Linear> {
        match self {
            Bound::Linear(linear) => vec![linear],
            Bound::Min(pair) | Bound::Max(pair) | Bound::Sum(pair) => pair.iter().flat_map(Bound::pieces).collect(),
            Bound::Negated(inner) | Bound::Floor(inner, _) => inner.pieces(),
        }
    }

    pub fn uses(&self, depth: usize) -> bool {
        self.pieces().iter().any(|piece| piece.uses(depth))
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Bound::Linear(linear) => f.write_str(&linear.text('i')),
            Bound::Min(pair) => write!(f, "min({}, {})", pair[0], pair[1]),
            Bound::Max(pair) => write!(f, "max({}, {})", pair[0], pair[1]),
            Bound::Sum(pair) => write!(f, "0 + ({}) + ({})", pair[0], pair[1]),
            Bound::Negated(inner) => write!(f, "0 - ({inner})"),
            Bound::Floor(inner, divisor) => write!(f, "floor(({inner})/{divisor})"),
        }
    }
}
