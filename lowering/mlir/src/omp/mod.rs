//! The `omp` dialect.

mod atomic;
mod clause_processor;
mod constructs;
mod data_clauses;
mod device_clauses;
mod legalise;
mod map_flags;
mod offload;
mod ops;

use crate::*;
use clause_processor::ClauseProcessor;
use hir::{Clause, ClauseKind, Construct, Leaf, Role, Terms};
use ops::{Operands, Segment};
