//! What every part of lowering builds code with.

pub mod builder;
pub mod descriptors;
pub mod memory;
pub mod origins;
pub mod reference;
pub mod text;
