//! The typed program: what the front end makes, and what analysis and lowering read.

pub mod affine;
pub mod association;
pub mod characteristics;
mod code;
pub mod constant;
pub mod effects;
pub mod inquiry;
pub mod intrinsics;
pub mod layout;
pub mod omp;
pub mod operations;
pub mod printer;
mod sameness;
mod shapes;
mod symbols;
mod walk;

pub use code::*;
pub use constant::Constant;
pub use intrinsics::{Category, Intrinsic};
pub use layout::descriptor;
pub use symbols::*;
