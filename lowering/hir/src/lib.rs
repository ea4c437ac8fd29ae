//! HIR: structured code on scalars. Array accesses keep their subscripts and alias class, loops keep their bounds,
//! and OpenMP constructs keep their clauses. Expressions have no side effects.

mod build;
pub mod debugging;
pub mod edit;
pub mod effects;
mod expr;
pub mod jumps;
mod nests;
mod omp;
mod printer;
mod routines;
mod stmt;
mod symbols;
mod verifier;
mod visit;

pub use expr::{Expr, Kind, Memory, Op, Origin, Place, Shuffle, Subscript, Ty};
pub use fortile_openmp::{ClauseKind, Leaf, Terms};
pub use nests::{NestId, Site, SourceNest};
pub use omp::{Atomic, BUILTIN_REDUCTION, Clause, Construct, DECLARED_REDUCTION, Item, Layout, Role};
pub use routines::{Access, Library, Math, Parameter, Routine, RoutineEffects, Word};
pub use stmt::{
    Block, Callee, Function, Global, GlobalId, Header, Label, Linkage, Module, Stmt, StmtKind, Unroll, Var, VarId,
};
pub use symbols::{FunctionId, FunctionSymbol, FunctionSymbols, Language, Passing, VectorVersion};
pub use verifier::verify;
