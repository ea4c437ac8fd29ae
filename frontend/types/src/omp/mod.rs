//! Types OpenMP directives, and turns them into constructs of one leaf each, with explicit data sharing.

mod allocators;
mod atomic;
mod clauses;
mod constructs;
mod declarative;
mod mappers;
mod reductions;
mod sharing;
mod splitting;
mod transformations;
mod uses;
mod variants;

pub(crate) use declarative::is_utility;
pub(crate) use fortile_openmp::Leaf;

use fortile_openmp::MemoryOrder;
use fortile_syntax::omp::Directive;
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct State {
    /// The constructs around the statement being typed, from the outermost in.
    enclosing: Vec<Leaf>,
    /// The memory order that `requires` gives atomics.
    atomic_order: Option<MemoryOrder>,
    /// The directive of each of the program's mappers.
    mappers: Vec<Rc<Directive>>,
    variants_are_off: bool,
}
