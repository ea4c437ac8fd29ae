//! Variables: where they are, how they begin and end, and the parts of them that designators name.

mod aliasing;
pub mod allocation;
mod bounds;
pub mod designators;
mod names;
pub mod ownership;
pub mod statics;
pub mod variables;

pub use aliasing::Aliasing;
pub use names::{Binding, Names};
pub use statics::Statics;
