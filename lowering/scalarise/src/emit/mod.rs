//! Builds HIR. It knows Fortran's types and descriptors, and nothing of expressions, names or OpenMP.

pub mod arithmetic;
mod builder;
mod descriptors;
pub mod dynamic;
mod flow;
mod memory;
mod module;
mod origins;
mod reference;
mod scratch;
pub mod text;
mod value;

pub use builder::Builder;
pub use descriptors::Slot;
pub use dynamic::DynamicType;
pub use flow::Flow;
pub use memory::{CACHE_LINE, Growable, SMALLEST_ALIGNED, Storage, word};
pub use origins::Origins;
pub use reference::{Dim, Reference, Selection};
pub use value::{Value, complex, converted, int32, product, stored};
