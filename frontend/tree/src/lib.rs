//! The typed program: what the front end makes, and what analysis and lowering read.

mod code;
pub mod constant;
pub mod inquiry;
pub mod intrinsics;
pub mod layout;
pub mod omp;
pub mod printer;
mod shapes;
mod symbols;
mod walk;

pub use code::*;
pub use constant::Constant;
pub use intrinsics::{Category, Intrinsic};
pub use layout::descriptor;
pub use symbols::*;
