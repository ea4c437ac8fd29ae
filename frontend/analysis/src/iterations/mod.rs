//! Which elements the iterations of a loop touch, and whether two of them touch the same one.

mod accesses;
mod collisions;
mod conditions;
mod reader;
mod scratch;

pub use accesses::{Access, collect};
pub use collisions::{Example, Pair};
pub use conditions::{Condition, Form};
pub use reader::Reader;
pub use scratch::is_scratch;
