//! Gives types to the entities that `fortile_names` has found, and to the statements that use them.
//!
//! An entity is typed when something first needs it, so the order of declarations does not matter and a module costs
//! only what is used of it. Nothing here adds a name.

mod body;
mod dump;
mod entities;
mod expressions;
mod omp;
mod options;
mod storage;
mod table;
mod units;

pub use dump::describe_symbols;
pub use options::{Concurrency, DefaultKinds, Options, Presets, RealPreset, Underscores};
pub use table::SymbolTable;
pub use units::{TWIN_PREFIX, Typed, type_file};
