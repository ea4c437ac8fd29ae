//! The elements that one subscript reaches.

use super::conditions::{Condition, Form, Progression, Unknown};
use fortile_tree::{Intrinsic, Operator, SymbolId, Type};

/// The values that one subscript takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    All,
    One(Form),
    Range(Progression),
    /// A quotient or a remainder, plus the rest.
    Divided {
        dividend: Form,
        divisor: i64,
        is_remainder: bool,
        rest: Form,
    },
    /// At least one value, though not by an affine rule.
    Partly {
        /// On `Unknown::Element(0)`. It holds for some of the values, and for nothing else.
        known: Condition,
        formula: Option<Formula>,
    },
    Unknown,
}

/// A function of affine arguments, such as `where(i + 1)` or `i*n + j`. Equal arguments give it equal values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula {
    /// Each operation comes before its operands.
    pub terms: Vec<Term>,
    pub arguments: Vec<Form>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// The next of the arguments.
    Argument,
    /// A value that does not change, by its number in the reader.
    Fixed(usize),
    Unary(Operator),
    Binary(Operator),
    Convert(Type),
    /// With the number of its operands.
    Intrinsic(Intrinsic, usize),
    Element(usize),
    Component(SymbolId),
    /// The subscript that lies so far from the lower bound of its array.
    FromLowerBound,
}

impl Reach {
    /// That `element` is one of the values, if they are known.
    pub fn contains(&self, element: Unknown) -> Option<Condition> {
        match self {
            Reach::All => Some(Condition::TRUE),
            Reach::One(value) => Some(Condition::equal(&Form::unknown(element), value)),
            Reach::Range(values) => Some(values.contains(element)),
            Reach::Divided { dividend, divisor, is_remainder, rest } => {
                let own = Form::unknown(element).minus(rest);
                let remainder = if *is_remainder { own } else { dividend.clone().minus(&own.times(*divisor)) };
                Some(Condition::is_remainder(&remainder, dividend, *divisor))
            }
            Reach::Partly { .. } | Reach::Unknown => None,
        }
    }

    pub fn mentions(&self, unknown: Unknown) -> bool {
        let is_argument =
            |formula: &Formula| formula.arguments.iter().flat_map(Form::unknowns).any(|own| own == unknown);
        self.is_sure_to_contain(Unknown::Element(0)).mentions(unknown) || self.formula().is_some_and(is_argument)
    }

    pub fn is_sure_to_contain(&self, element: Unknown) -> Condition {
        match self {
            Reach::Partly { known, .. } => known.renamed(|own| if own == Unknown::Element(0) { element } else { own }),
            _ => self.contains(element).unwrap_or(Condition::FALSE),
        }
    }

    /// When this, in the first access of a pair, is sure to have a value of the other, though it is not known which.
    pub fn meets_somewhere(&self, other: &Reach) -> Condition {
        match (self.formula(), other.formula()) {
            _ if *self == Reach::All || *other == Reach::All => Condition::TRUE,
            (Some(one), Some(other)) if one.terms == other.terms => {
                let agree = |(one, other): (&Form, &Form)| Condition::equal(one, &other.renamed(Unknown::for_other));
                Condition::All(one.arguments.iter().zip(&other.arguments).map(agree).collect())
            }
            _ => Condition::FALSE,
        }
    }

    fn formula(&self) -> Option<&Formula> {
        if let Reach::Partly { formula, .. } = self { formula.as_ref() } else { None }
    }

    /// Whether the two are sure to start at different elements.
    pub fn starts_apart_from(&self, other: &Reach) -> bool {
        self.first()
            .zip(other.first())
            .and_then(|(one, other)| one.clone().minus(other).as_constant())
            .is_some_and(|by| by != 0)
    }

    pub fn first(&self) -> Option<&Form> {
        match self {
            Reach::One(first) | Reach::Range(Progression { first, .. }) => Some(first),
            Reach::All | Reach::Divided { .. } | Reach::Partly { .. } | Reach::Unknown => None,
        }
    }
}
