//! Variables: where they are, how they begin and end, and the parts of them that designators name.

mod aliasing;
pub mod allocation;
pub mod associations;
mod bounds;
pub mod designators;
mod destruction;
pub mod images;
mod names;
pub mod objects;
pub mod ownership;
pub mod parameters;
pub mod pointers;
mod specials;
pub mod statics;
pub mod status;
pub mod type_info;
pub mod variables;

pub use aliasing::Aliasing;
pub use names::{Binding, Names, Told};
pub use statics::Statics;
