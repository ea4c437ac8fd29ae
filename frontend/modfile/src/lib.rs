//! Module files, in flang's format: a line with a checksum, the checksums of the modules that it needs, and then
//! Fortran declarations. Reading what was written gives the same symbols.

mod gfortran;
mod header;
mod library;
mod specifics;
mod write;

pub use library::{Headers, Search, Units, resolve_names};
pub use write::{Bodies, ExternalBody, ModuleFile, external_bodies, write_modules};
