//! Resolves names, checks types, folds constants and settles OpenMP data sharing. What comes out is valid.

mod analyser;
mod branches;
mod calls;
mod carried;
mod concurrent;
mod data;
mod declarations;
mod derived_intrinsics;
mod designators;
mod entries;
mod expressions;
mod fold;
mod generics;
mod intrinsic_calls;
mod io;
mod literals;
mod memory;
mod module_writer;
mod modules;
mod old_control;
mod omp;
mod operators;
mod refusals;
mod scope;
mod statements;
mod storage;
mod type_specs;
mod units;

pub use analyser::{Analysis, ModuleFile, Options, analyse};
pub use concurrent::Concurrency;
use fortile_tree::*;
