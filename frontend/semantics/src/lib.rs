//! Resolves names, checks types, folds constants and settles OpenMP data sharing. What comes out is valid.

mod analyser;
mod branches;
mod calls;
mod constant;
mod data;
mod declarations;
mod designators;
mod expressions;
mod fold;
mod fold_intrinsics;
mod inquiry;
mod intrinsic_calls;
mod intrinsics;
mod io;
mod layout;
mod memory;
mod module_writer;
mod modules;
pub mod omp;
mod operators;
mod printer;
mod scope;
mod statements;
mod storage;
mod symbols;
mod tree;
mod type_specs;
mod units;
mod walk;

pub use analyser::{Analysis, ModuleFile, Options, analyse};
pub use constant::Constant;
pub use intrinsics::{Category, Intrinsic};
pub use layout::descriptor;
pub use symbols::*;
pub use tree::*;
