//! Sequences of statements.

use super::generator::{Generator, Rule};
use super::{assignments, calls, control, iterations, memory, neighbours, openmp, polymorphism, transfers};
use crate::draft::{mention, removable};

pub type StatementRule = Rule<fn(&mut Generator) -> Option<String>>;

fn simple_rules() -> impl Iterator<Item = StatementRule> {
    let rules = assignments::RULES.into_iter().chain(memory::RULES).chain(calls::RULES).chain(control::RULES);
    rules.chain(neighbours::RULES).chain(iterations::RULES).chain(transfers::RULES).chain(polymorphism::RULES)
}

pub fn rules() -> impl Iterator<Item = StatementRule> {
    let rules = simple_rules().chain(memory::CONSTRUCT_RULES).chain(control::CONSTRUCT_RULES);
    let rules = rules.chain(iterations::CONSTRUCT_RULES).chain(transfers::CONSTRUCT_RULES);
    rules.chain(openmp::CONSTRUCT_RULES).chain(polymorphism::CONSTRUCT_RULES)
}

/// Starts a statement afresh, and lets it be left out.
pub fn separately(g: &mut Generator, make: impl FnOnce(&mut Generator) -> Option<String>) -> String {
    let height = g.pick(&[0, 1, 1, 1, 2, 2, 3]);
    let text = g.uncounted(|g| g.at_height(height, make));
    text.map_or(String::new(), |text| removable(g.scope.id, &text))
}

pub fn statement(g: &mut Generator) -> String {
    let room = g.scope.room;
    let count = if room > 0 && g.fuel > 0 { usize::MAX } else { simple_rules().count() };
    g.scope.room = room.saturating_sub(1);
    let text = separately(g, |g| g.apply(rules().take(count), |g, name, rule| Some(mention(name) + &rule(g)?)));
    g.scope.room = room;
    text
}

pub fn statements(g: &mut Generator, least: i64, most: i64) -> String {
    let count = if g.fuel > 0 { g.between(least, most) } else { least };
    (0..count).map(|_| statement(g)).collect()
}
