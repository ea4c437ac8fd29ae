//! HIR: structured code on scalars. Array accesses keep their subscripts and alias class, loops keep their bounds,
//! and OpenMP constructs keep their clauses. Expressions have no side effects.

mod build;
pub mod edit;
mod expr;
pub mod gpu;
pub mod jumps;
mod printer;
mod stmt;
mod verifier;
mod visit;

pub use expr::*;
pub use fortile_syntax::omp::{ClauseKind, Leaf};
pub use stmt::*;
pub use verifier::verify;
