//! Conditions on affine forms, and their spelling for isl.

use fortile_tree::affine::Affine;
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    /// A value that does not change, by its number in the reader.
    Parameter(usize),
    /// The index of the loop at this depth.
    Index(usize),
    /// The same index, when the second access of a pair is made.
    OtherIndex(usize),
    /// A subscript of the element that both accesses reach.
    Element(usize),
    /// Stands for a part of an expression while that is being read.
    Part(usize),
}

impl Unknown {
    pub fn for_other(self) -> Unknown {
        if let Unknown::Index(depth) = self { Unknown::OtherIndex(depth) } else { self }
    }
}

pub type Form = Affine<Unknown>;

/// Puts a form in the place of each unknown. Nothing if the numbers would grow large.
pub fn substituted(form: &Form, mut value: impl FnMut(Unknown) -> Option<Form>) -> Option<Form> {
    let small = |number: i128| i32::try_from(number).ok().map(i64::from);
    let sum =
        form.terms().try_fold(Form::constant(form.constant_term().try_into().ok()?), |sum, (unknown, factor)| {
            Some(sum.plus(&value(unknown)?.times(small(factor)?)))
        })?;
    let is_small = sum.terms().all(|(_, factor)| small(factor).is_some()) && i64::try_from(sum.constant_term()).is_ok();
    is_small.then_some(sum)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Zero(Form),
    NotNegative(Form),
    Multiple(Form, u64),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(Vec::new());
    pub const FALSE: Condition = Condition::Any(Vec::new());

    pub fn equal(left: &Form, right: &Form) -> Condition {
        Condition::Zero(left.clone().minus(right))
    }

    pub fn unequal(left: &Form, right: &Form) -> Condition {
        Condition::Any(vec![Condition::less(left, right), Condition::less(right, left)])
    }

    pub fn at_most(left: &Form, right: &Form) -> Condition {
        Condition::NotNegative(right.clone().minus(left))
    }

    pub fn less(left: &Form, right: &Form) -> Condition {
        Condition::at_most(&left.clone().plus(&Form::constant(1)), right)
    }

    /// As Fortran divides: the remainder has the sign of the dividend.
    pub fn is_remainder(remainder: &Form, dividend: &Form, divisor: i64) -> Condition {
        let with_sign = |sign: i64| {
            let [remainder, dividend] = [remainder, dividend].map(|form| form.clone().times(sign));
            let is_small = Condition::less(&remainder, &Form::constant(divisor));
            Condition::All(vec![Condition::NotNegative(dividend), Condition::NotNegative(remainder), is_small])
        };
        let divides = Condition::Multiple(dividend.clone().minus(remainder), divisor.unsigned_abs());
        Condition::Any(vec![with_sign(1), with_sign(-1)]).and(&divides)
    }

    pub fn and(&self, other: &Condition) -> Condition {
        Condition::All(vec![self.clone(), other.clone()])
    }

    /// By how much the second access's index at this depth exceeds the first's.
    pub fn distance(depth: usize) -> Form {
        Form::unknown(Unknown::OtherIndex(depth)).minus(&Form::unknown(Unknown::Index(depth)))
    }

    /// That two accesses differ in one of their first `depth` indices.
    pub fn differ(depth: usize) -> Condition {
        Condition::Any((0..depth).map(|at| Condition::unequal(&Condition::distance(at), &Form::constant(0))).collect())
    }

    /// That they agree in all of them.
    pub fn agree(depth: usize) -> Condition {
        Condition::All((0..depth).map(|at| Condition::Zero(Condition::distance(at))).collect())
    }

    /// The same condition on the indices of the second access.
    pub fn for_other(&self) -> Condition {
        self.renamed(Unknown::for_other)
    }

    pub fn renamed(&self, rename: impl Fn(Unknown) -> Unknown + Copy) -> Condition {
        let each = |parts: &[Condition]| parts.iter().map(|part| part.renamed(rename)).collect();
        match self {
            Condition::Zero(form) => Condition::Zero(form.renamed(rename)),
            Condition::NotNegative(form) => Condition::NotNegative(form.renamed(rename)),
            Condition::Multiple(form, step) => Condition::Multiple(form.renamed(rename), *step),
            Condition::All(parts) => Condition::All(each(parts)),
            Condition::Any(parts) => Condition::Any(each(parts)),
        }
    }

    pub fn mentions(&self, unknown: Unknown) -> bool {
        match self {
            Condition::Zero(form) | Condition::NotNegative(form) | Condition::Multiple(form, _) => {
                form.unknowns().any(|other| other == unknown)
            }
            Condition::All(parts) | Condition::Any(parts) => parts.iter().any(|part| part.mentions(unknown)),
        }
    }
}

/// The values `first:last:step`.
#[derive(Clone, Debug, PartialEq)]
pub struct Progression {
    pub first: Form,
    pub last: Form,
    pub step: i64,
}

impl Progression {
    fn ends(&self) -> (&Form, &Form) {
        if self.step > 0 { (&self.first, &self.last) } else { (&self.last, &self.first) }
    }

    /// From the lower end to the upper.
    pub fn length(&self) -> Form {
        let (low, high) = self.ends();
        high.clone().minus(low)
    }

    /// That a value is not beyond the last.
    pub fn reaches(&self, value: &Form) -> Condition {
        Condition::NotNegative(self.last.clone().minus(value).times(self.step.signum()))
    }

    pub fn contains(&self, unknown: Unknown) -> Condition {
        let ((low, high), value) = (self.ends(), Form::unknown(unknown));
        let mut all = vec![Condition::at_most(low, &value), Condition::at_most(&value, high)];
        if self.step.unsigned_abs() != 1 {
            all.push(Condition::Multiple(value.minus(&self.first), self.step.unsigned_abs()));
        }
        Condition::All(all)
    }
}

impl Display for Unknown {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Unknown::Parameter(number) => write!(f, "p{number}"),
            Unknown::Index(depth) => write!(f, "a{depth}"),
            Unknown::OtherIndex(depth) => write!(f, "b{depth}"),
            Unknown::Element(number) => write!(f, "e{number}"),
            Unknown::Part(_) => unreachable!("the reader replaces it"),
        }
    }
}

fn spelled(form: &Form) -> String {
    let sign = |number: i128| if number < 0 { '-' } else { '+' };
    let terms = form.terms().map(|(unknown, factor)| format!(" {} {}*{unknown}", sign(factor), factor.unsigned_abs()));
    format!("0{} {} {}", terms.collect::<String>(), sign(form.constant_term()), form.constant_term().unsigned_abs())
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let joined = |parts: &[Condition], word| parts.iter().map(Condition::to_string).collect::<Vec<_>>().join(word);
        match self {
            Condition::Zero(form) => write!(f, "{} = 0", spelled(form)),
            Condition::NotNegative(form) => write!(f, "{} >= 0", spelled(form)),
            Condition::Multiple(form, step) => write!(f, "0 + ({}) mod {step} = 0", spelled(form)),
            Condition::All(parts) if parts.is_empty() => f.write_str("true"),
            Condition::Any(parts) if parts.is_empty() => f.write_str("false"),
            Condition::All(parts) => f.write_str(&joined(parts, " and ")),
            Condition::Any(parts) => write!(f, "({})", joined(parts, " or ")),
        }
    }
}
