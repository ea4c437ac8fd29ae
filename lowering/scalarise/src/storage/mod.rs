//! Variables: where they are, how they begin and end, and the parts of them that designators name.

mod allocation;
mod bounds;
mod captures;
mod designators;
mod ownership;
pub mod variables;
