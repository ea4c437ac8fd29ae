//! Types OpenMP directives, and turns them into constructs of one leaf each, with explicit data sharing.

mod allocators;
mod atomic;
mod clauses;
mod constructs;
mod declarative;
mod mappers;
mod metadirectives;
mod reductions;
mod scratch;
mod sharing;
mod splitting;
mod transformations;
mod uses;
mod variants;

pub(crate) use declarative::subjects;
pub(crate) use sharing::settle_sharing;
pub(crate) use uses::uses_in;

use fortile_openmp::MemoryOrder;
use fortile_syntax::omp::Directive;
use fortile_tree::SymbolId;
use std::collections::HashMap;
use variants::Variant;

/// What the declarative directives so far have said.
#[derive(Default)]
pub(crate) struct Declared<'a> {
    /// The memory order that `requires` gives atomics.
    atomic_order: Option<MemoryOrder>,
    /// The directive of each of the program's mappers.
    mappers: Vec<&'a Directive>,
    /// By their base procedure.
    variants: HashMap<SymbolId, Vec<Variant>>,
}
