//! Facts about HIR that need no polyhedral model.

pub mod liveness;
pub mod measures;
pub mod strides;
