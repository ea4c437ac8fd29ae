//! Checks OpenMP constructs.

mod allocators;
mod atomic;
mod clauses;
mod constructs;
mod declarative;
mod mappers;
mod nesting;
mod reductions;
mod sharing;
mod splitting;
mod transformations;
mod variants;

pub(crate) use declarative::{is_utility, spell};
pub use fortile_tree::omp::*;

use crate::*;
use fortile_source::Span;
use fortile_syntax::omp::{Association, Directive, Item};
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct State {
    /// The constructs around the statement being checked, without their bodies.
    enclosing: Vec<Construct>,
    /// The memory order that `requires` gives atomics.
    atomic_order: Option<ClauseKind>,
    /// The directive of each of the program's mappers.
    mappers: Vec<Rc<Directive>>,
    variants_are_off: bool,
}
