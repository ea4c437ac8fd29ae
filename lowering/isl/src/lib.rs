//! A small safe wrapper around isl, the integer set library.
//!
//! Objects are built from isl's text notation. An operation that fails yields an invalid object, and so does every
//! operation on that object; the failure surfaces as an [`Error`] from the first question that is asked afterwards.

pub mod ast;
mod context;
mod relations;

pub use context::{Context, Error, Result, version};
pub use relations::{Map, Set};

#[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, clippy::all)]
#[allow(clippy::undocumented_unsafe_blocks)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

#[cfg(test)]
mod tests;
