//! Who calls whom, and what a call does.

mod graph;
mod library;
mod overlaps;
mod printer;
mod summaries;
mod summary;

pub use graph::{CallGraph, Callee, ProcedureId};
pub use library::Routine;
pub use summaries::Summaries;
pub use summary::Summary;
