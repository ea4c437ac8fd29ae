//! Asks isl whether two accesses reach one element, and in which iterations.

use super::accesses::Access;
use super::conditions::{Condition, Form, Unknown};
use super::reach::Reach;
use super::reader::THREAD;
use fortile_isl::{Context, Set};

const BUDGET: u64 = 300_000;
/// A race is proven if it is there whenever the loops have this many iterations.
pub const SHORT: i64 = 16;
/// The value that an example gives a parameter if it can.
const USUAL: i64 = 10;
/// An example has no lower value.
const LOWEST: i64 = -1_000_000_000_000;

pub struct Pair<'p> {
    pub accesses: [&'p Access<'p>; 2],
    parameters: usize,
    /// When both run.
    running: Condition,
    /// When they may reach one element, when they are sure to, and when they are sure to reach one that can be named.
    may_meet: Condition,
    must_meet: Condition,
    meet_at_known: Condition,
    dimensions: usize,
    is_exact: bool,
}

/// Values of the parameters, of the indices of each access, and of the subscripts.
pub struct Example {
    pub parameters: Vec<i64>,
    pub indices: [Vec<i64>; 2],
    pub element: Option<Vec<i64>>,
}

fn list(unknowns: &[Unknown]) -> String {
    unknowns.iter().map(Unknown::to_string).collect::<Vec<_>>().join(", ")
}

fn is_index(unknown: Unknown) -> bool {
    matches!(unknown, Unknown::Index(_))
}

/// Whether a divisor of all its coefficients does not divide its constant.
fn is_never_zero(form: &Form) -> bool {
    fn common_divisor(one: i128, other: i128) -> i128 {
        if other == 0 { one.abs() } else { common_divisor(other, one % other) }
    }
    let divisor = form.terms().map(|term| term.1).fold(0, common_divisor);
    form.constant_term().checked_rem(divisor).unwrap_or(form.constant_term()) != 0
}

/// Whether the form has the index at this depth, and no other.
fn has_only(form: &Form, depth: usize) -> bool {
    form.unknowns().filter(|&own| is_index(own)).eq([Unknown::Index(depth)])
}

/// The element that the access reaches in each dimension, with the index at `depth` in the place of the one value that
/// a condition leaves it.
fn in_terms_of(access: &Access, depth: usize) -> impl Iterator<Item = Option<Form>> {
    let fixing = access.at.constraints.iter().find_map(move |own| match own {
        Condition::Zero(form) if has_only(form, depth) => {
            Some(form.clone().times(form.terms().last()?.1.signum() as i64))
        }
        _ => None,
    });
    access.subscripts().map(move |reach| match (reach, &fixing) {
        (Reach::One(form), Some(zero)) if !form.unknowns().any(is_index) => Some(form.clone().plus(zero)),
        (Reach::One(form), _) => Some(form.clone()),
        _ => None,
    })
}

impl<'p> Pair<'p> {
    /// Whether the subscripts alone show that the two collide only where the indices at these depths are equal.
    pub fn pins(accesses: [&Access; 2], depths: [usize; 2]) -> bool {
        in_terms_of(accesses[0], depths[0]).zip(in_terms_of(accesses[1], depths[1])).any(|pair| {
            let (Some(one), Some(other)) = &pair else { return false };
            has_only(one, depths[0])
                && has_only(other, depths[1])
                && one.renamed(|own| if is_index(own) { Unknown::Index(depths[1]) } else { own }) == *other
        })
    }

    /// Nothing if the two are parts of different things, or both read.
    pub fn of(accesses: [&'p Access<'p>; 2], parameters: usize) -> Option<Pair<'p>> {
        let [first, second] = accesses;
        let common = || first.path.iter().zip(&second.path);
        if !(first.is_write || second.is_write) || common().any(|(one, other)| one.symbol != other.symbol) {
            return None;
        }
        let is_apart = |(one, other): (&Reach, &Reach)| match (one, other) {
            (Reach::One(one), Reach::One(other)) => {
                is_never_zero(&one.clone().minus(&other.renamed(Unknown::for_other)))
            }
            _ => false,
        };
        if first.copy != second.copy || first.subscripts().zip(second.subscripts()).any(is_apart) {
            return None;
        }
        let is_exact = first.is_exact() && second.is_exact();
        let [mut may_meet, mut must_meet, mut meet_at_known] = [const { Vec::new() }; 3];
        for (one, other) in common().flat_map(|(one, other)| one.subscripts.iter().zip(&other.subscripts)) {
            let element = Unknown::Element(must_meet.len());
            let known = one.is_sure_to_contain(element).and(&other.is_sure_to_contain(element).for_other());
            let [own, others] = [one, other].map(|reach| reach.contains(element));
            must_meet.push(match own.is_some() && others.is_some() {
                true => known.clone(),
                false => Condition::Any(vec![known.clone(), one.meets_somewhere(other)]),
            });
            may_meet.extend(own.into_iter().chain(others.map(|others| others.for_other())));
            meet_at_known.push(known);
        }
        let dimensions = must_meet.len();
        // A section that is empty touches nothing.
        let has_elements =
            |reach: &Reach| if let Reach::Range(own) = reach { Some(own.reaches(&own.first)) } else { None };
        let [one, other] = accesses.map(|access| {
            Condition::All(
                access.at.constraints.iter().cloned().chain(access.subscripts().filter_map(has_elements)).collect(),
            )
        });
        let [may_meet, must_meet, meet_at_known] = [may_meet, must_meet, meet_at_known].map(Condition::All);
        let running = one.and(&other.for_other());
        Some(Pair { accesses, parameters, running, may_meet, must_meet, meet_at_known, dimensions, is_exact })
    }

    fn parameters(&self) -> Vec<Unknown> {
        (0..self.parameters).map(Unknown::Parameter).collect()
    }

    fn variables(&self) -> Vec<Unknown> {
        let [first, second] = self.accesses.map(|access| 0..access.at.indices.len());
        let element = (0..self.dimensions).map(Unknown::Element);
        first.map(Unknown::Index).chain(second.map(Unknown::OtherIndex)).chain(element).collect()
    }

    /// Where both run and the condition holds.
    fn set<'c>(&self, context: &'c Context, condition: &Condition) -> Set<'c> {
        let (parameters, variables) = (list(&self.parameters()), list(&self.variables()));
        context.set(&format!("[{parameters}] -> {{ [{variables}] : {} and {condition} }}", self.running))
    }

    /// In iterations that meet the condition. What cannot be decided is possible.
    pub fn may_collide(&self, condition: &Condition) -> bool {
        self.set(&Context::new(BUDGET), &self.may_meet.and(condition)).is_empty() != Ok(true)
    }

    /// Whether they collide for all values of the parameters that give the loops `least` iterations, or two where the
    /// bounds of the arrays allow no more.
    pub fn must_collide(&self, condition: &Condition, least: i64) -> bool {
        if !self.is_exact || !self.may_collide(condition) {
            return false;
        }
        let context = Context::new(BUDGET);
        let outside = self.accesses[1].out_of_bounds.iter().map(Condition::for_other);
        let outside = Condition::Any(outside.chain(self.accesses[0].out_of_bounds.iter().cloned()).collect());
        // A bound that is passed whatever the parameters are tells nothing about them.
        let invalid = self.set(&context, &if self.parameters > 0 { outside } else { Condition::FALSE }).parameters();
        let with_iterations = |count: i64| {
            let ranges = self.accesses.iter().flat_map(|access| &access.at.ranges);
            let are_long = ranges.map(|range| {
                Condition::at_most(&Form::constant((count - 1).saturating_mul(range.step.abs())), &range.length())
            });
            self.set(&context, &Condition::All(are_long.collect())).parameters().subtract(&invalid)
        };
        let Some(long) = [least, 2].into_iter().map(with_iterations).find(|long| long.is_empty() == Ok(false)) else {
            return false;
        };
        long.subtract(&self.set(&context, &self.must_meet.and(condition)).parameters()).is_empty() == Ok(true)
    }

    pub fn example(&self, condition: &Condition) -> Option<Example> {
        let unnamed = || Some(Example { element: None, ..self.least_example(&self.must_meet.and(condition))? });
        self.least_example(&self.meet_at_known.and(condition)).or_else(unnamed)
    }

    /// Gives each unknown in turn its least value, positive if it can be.
    fn least_example(&self, condition: &Condition) -> Option<Example> {
        let (context, unknowns) = (Context::new(10 * BUDGET), [self.parameters(), self.variables()].concat());
        let mut settled = self.running.and(condition);
        let mut values = Vec::new();
        for (position, &unknown) in unknowns.iter().enumerate() {
            let form = Form::unknown(unknown);
            let mut wishes = Vec::from([1, LOWEST].map(|least| Condition::at_most(&Form::constant(least), &form)));
            match unknown {
                Unknown::Parameter(_) => wishes.insert(0, Condition::equal(&form, &Form::constant(USUAL))),
                Unknown::Index(0) | Unknown::OtherIndex(0) if self.accesses[0].at.indices.first() == Some(&THREAD) => {
                    wishes.reverse()
                }
                _ => {}
            }
            let with = |wish| context.set(&format!("{{ [{}] : {settled} and {wish} }}", list(&unknowns)));
            let possible = wishes.iter().map(with).find(|set| set.is_empty() == Ok(false))?;
            let value = possible.least_value(position.try_into().ok()?).ok()?.unwrap_or(0);
            settled = settled.and(&Condition::equal(&form, &Form::constant(value)));
            values.push(value);
        }
        let mut take = |count: usize| values.drain(..count).collect();
        let parameters = take(self.parameters);
        let indices = self.accesses.map(|access| take(access.at.indices.len()));
        Some(Example { parameters, indices, element: Some(values) })
    }

    /// Whether an example needs this parameter's value to be understood.
    pub fn uses_parameter(&self, number: usize) -> bool {
        self.meet_at_known.mentions(Unknown::Parameter(number))
    }
}
