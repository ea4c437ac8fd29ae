//! The typed program: what the front end makes, and what analysis and lowering read.

pub mod affine;
pub mod association;
pub mod characteristics;
mod code;
pub mod constant;
pub mod effects;
pub mod formats;
pub mod inquiry;
pub mod intrinsics;
pub mod layout;
mod objects;
pub mod omp;
pub mod operations;
pub mod printer;
mod sameness;
mod shapes;
mod symbols;
mod walk;

pub use code::{
    Allocate, Branch, Call, Case, CaseValue, Expr, ExprKind, Format, Io, IoVerb, Label, LoopControl, Operator,
    RETURN_LABEL, Status, Stmt, StmtKind, Subscript,
};
pub use constant::{Address, Constant, Fill, Image};
pub use intrinsics::{Category, Intrinsic};
pub use layout::descriptor;
pub use objects::{ASSIGNMENT, BoundGeneric, BoundProcedures, Transfer};
pub use symbols::{
    ANY_RANK, Area, AreaId, Attrs, Class, DerivedType, Length, Linkage, Member, Procedure, Program, Shape, Signature,
    Symbol, SymbolId, Type, TypeId,
};
