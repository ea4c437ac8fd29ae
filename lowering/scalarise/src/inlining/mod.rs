//! Puts the bodies of procedures in the place of their calls, so that the loop optimiser sees whole nests.
//!
//! Each dummy is bound to its actual argument, and so keeps that one's strides and alias class.

mod binding;
mod choice;
mod versions;

pub use binding::expand;
pub use choice::Inlining;
pub use versions::export_versions;
