//! The variables that a statement can name, and what it may do to them.

use super::instances::Instance;
use super::types::{INTEGER, Object};
use std::collections::BTreeMap;

/// Variables may overlap only if they have the same storage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Storage(pub u32);

/// All that a pointer can reach.
pub const TARGETS: Storage = Storage(0);
pub const OUTPUT: Storage = Storage(1);
/// The count that the function `next` keeps.
pub const CALLS: Storage = Storage(2);
/// Writing it stands for starting OpenMP threads.
pub const THREADS: Storage = Storage(3);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Read,
    Write,
    /// To change what is allocated or associated.
    Reshape,
}

pub type Effects = BTreeMap<Storage, Access>;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub object: Object,
    pub storage: Storage,
    pub origin: Origin,
    /// The subscripts that every reference must have, by position.
    pub pinned: BTreeMap<usize, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Declared,
    /// It outlives every pointer.
    Target,
    /// An associate name, or a part of a variable, which no clause may list.
    Alias,
    /// An integer in this range that does not change while it is in scope.
    Index(i64, i64),
}

impl Variable {
    pub fn new(name: &str, object: Object, storage: Storage, origin: Origin) -> Self {
        Self { name: name.into(), object, storage, origin, pinned: BTreeMap::new() }
    }

    pub fn index(name: &str, storage: Storage, (low, high): (i64, i64)) -> Self {
        Self::new(name, Object::plain(INTEGER, Vec::new()), storage, Origin::Index(low, high))
    }
}

/// A variable that statements may only update, with an operation whose order does not matter.
#[derive(Clone)]
pub struct Accumulator {
    pub variable: Variable,
    pub operation: &'static str,
    pub exclusion: Exclusion,
}

/// How an update keeps other threads out.
#[derive(Clone, Copy, PartialEq)]
pub enum Exclusion {
    None,
    Atomic,
    Critical,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// A statement stays valid wherever the scope has the same id.
    pub id: u32,
    pub variables: Vec<Variable>,
    pub instances: Vec<Instance>,
    pub limits: Effects,
    pub accumulators: Vec<Accumulator>,
    /// The statements that may leave a construct from here.
    pub jumps: Vec<String>,
    /// An element of a hidden array, and the condition under which no dummy argument is associated with it.
    pub neighbour: Option<(Variable, String)>,
    /// How often the loops around a statement may run it, at most.
    pub repeats: i64,
    /// How many more constructs may nest.
    pub room: u32,
    pub is_pure: bool,
    pub forbids_calls: bool,
}

impl Scope {
    pub fn access(&self, storage: Storage) -> Access {
        self.limits.get(&storage).copied().unwrap_or(Access::Reshape)
    }

    pub fn allows(&self, effects: &Effects) -> bool {
        effects.iter().all(|(&storage, &access)| access <= self.access(storage))
    }

    pub fn restrict(&mut self, storage: Storage, access: Access) {
        self.limits.insert(storage, access.min(self.access(storage)));
    }

    /// Each with its range.
    pub fn indices(&self) -> Vec<(String, i64, i64)> {
        let index = |variable: &Variable| match variable.origin {
            Origin::Index(low, high) => Some((variable.name.clone(), low, high)),
            _ => None,
        };
        self.variables.iter().filter_map(index).collect()
    }
}
