//! Variables: where they are, how they begin and end, and the parts of them that designators name.

mod aliasing;
pub mod allocation;
mod bounds;
pub mod designators;
pub mod images;
mod names;
pub mod ownership;
pub mod pointers;
pub mod statics;
pub mod type_info;
pub mod variables;

pub use aliasing::Aliasing;
pub use names::{Binding, Names, Told};
pub use statics::Statics;
