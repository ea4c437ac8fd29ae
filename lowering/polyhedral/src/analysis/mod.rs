//! Facts about HIR that need no polyhedral model.

pub mod effects;
pub mod liveness;
pub mod strides;
