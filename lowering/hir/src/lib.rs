//! HIR: structured code on scalars. Array accesses keep their subscripts and alias class, loops keep their bounds,
//! and OpenMP constructs keep their clauses. Expressions have no side effects.

mod build;
pub mod edit;
mod expr;
pub mod jumps;
mod printer;
mod routines;
mod stmt;
mod symbols;
mod verifier;
mod visit;

pub use expr::{Expr, Kind, Memory, Op, Origin, Place, Subscript, Ty};
pub use fortile_syntax::omp::{ClauseKind, Leaf};
pub use routines::{Access, Library, Math, Parameter, Routine, RoutineEffects, Word};
pub use stmt::{
    Atomic, Block, Callee, Clause, Construct, EVEN_SHARES, Function, Global, GlobalId, Header, Item, Label, Layout,
    Linkage, Module, Role, Stmt, StmtKind, Unroll, Var, VarId, map_flags,
};
pub use symbols::{FunctionId, FunctionSymbol, FunctionSymbols, Language};
pub use verifier::verify;
