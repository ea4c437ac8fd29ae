//! The `omp` dialect.

mod atomic;
mod clause_processor;
mod constructs;
mod data_clauses;
mod declare_target;
mod device_clauses;
mod legalise;
mod map_flags;
mod offload;
mod ops;

pub use constructs::{State, emit};
pub use declare_target::declare_target;
pub use legalise::legalise;
