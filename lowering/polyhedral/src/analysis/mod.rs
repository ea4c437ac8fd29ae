//! Facts about HIR that need no polyhedral model.

pub mod effort;
pub mod liveness;
pub mod measures;
pub mod strides;
pub mod sums;
pub mod touches;
