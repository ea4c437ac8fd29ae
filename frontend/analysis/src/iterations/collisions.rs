//! Asks isl whether two accesses reach one element, and in which iterations.

use super::accesses::Access;
use super::conditions::{Condition, Form, Unknown};
use fortile_isl::{Context, Set};

const BUDGET: u64 = 300_000;
/// A race is proven if it is there whenever the loops are at least this long.
const LONG: i64 = 1000;
/// The value that an example gives a parameter if it can.
const USUAL: i64 = 10;
/// An example has no lower value.
const LOWEST: i64 = -1_000_000_000_000;

pub struct Pair<'p> {
    pub accesses: [&'p Access<'p>; 2],
    parameters: usize,
    /// When both run.
    running: Condition,
    same_element: Condition,
    dimensions: usize,
    is_exact: bool,
}

/// Values of the parameters, of the indices of each access, and of the subscripts.
pub struct Example {
    pub parameters: Vec<i64>,
    pub indices: [Vec<i64>; 2],
    pub element: Vec<i64>,
}

fn list(unknowns: &[Unknown]) -> String {
    unknowns.iter().map(Unknown::to_string).collect::<Vec<_>>().join(", ")
}

impl<'p> Pair<'p> {
    /// Nothing if the two are parts of different things, or both read.
    pub fn of(accesses: [&'p Access<'p>; 2], parameters: usize) -> Option<Pair<'p>> {
        let [first, second] = accesses;
        let common = || first.path.iter().zip(&second.path);
        if !(first.is_write || second.is_write) || common().any(|(one, other)| one.symbol != other.symbol) {
            return None;
        }
        let (mut equal, mut dimensions) = (Vec::new(), 0);
        let mut is_exact = !first.at.is_doubtful && !second.at.is_doubtful;
        for (one, other) in common().flat_map(|(one, other)| one.subscripts.iter().zip(&other.subscripts)) {
            let [one, other] = [one, other].map(|reach| reach.contains(Unknown::Element(dimensions)));
            is_exact &= one.is_some() && other.is_some();
            equal.extend(one.into_iter().chain(other.map(|other| other.for_other())));
            dimensions += 1;
        }
        let running =
            first.at.constraints.iter().cloned().chain(second.at.constraints.iter().map(Condition::for_other));
        let (running, same_element) = (Condition::All(running.collect()), Condition::All(equal));
        Some(Pair { accesses, parameters, running, same_element, dimensions, is_exact })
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
        self.set(&Context::new(BUDGET), &self.same_element.and(condition)).is_empty() != Ok(true)
    }

    /// Whether they collide for all values of the parameters that make the loops long.
    pub fn must_collide(&self, condition: &Condition) -> bool {
        if !self.is_exact || !self.may_collide(condition) {
            return false;
        }
        let lengths = self.accesses.iter().flat_map(|access| &access.at.lengths);
        let are_long = lengths.map(|length| Condition::at_most(&Form::constant(LONG), length));
        let context = Context::new(BUDGET);
        let long = self.set(&context, &Condition::All(are_long.collect())).parameters();
        let colliding = self.set(&context, &self.same_element.and(condition)).parameters();
        long.is_empty() == Ok(false) && long.subtract(&colliding).is_empty() == Ok(true)
    }

    /// Gives each unknown in turn its least value, positive if it can be.
    pub fn example(&self, condition: &Condition) -> Option<Example> {
        let (context, unknowns) = (Context::new(10 * BUDGET), [self.parameters(), self.variables()].concat());
        let mut settled = self.running.and(&self.same_element).and(condition);
        let mut values = Vec::new();
        for (position, &unknown) in unknowns.iter().enumerate() {
            let form = Form::unknown(unknown);
            let mut wishes = Vec::from([1, LOWEST].map(|least| Condition::at_most(&Form::constant(least), &form)));
            if let Unknown::Parameter(_) = unknown {
                wishes.insert(0, Condition::equal(&form, &Form::constant(USUAL)));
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
        Some(Example { parameters, indices, element: values })
    }

    /// Whether an example needs this parameter's value to be understood.
    pub fn uses_parameter(&self, number: usize) -> bool {
        self.same_element.mentions(Unknown::Parameter(number))
    }
}
