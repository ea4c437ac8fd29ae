//! The parse tree.

mod declarations;
mod expressions;
mod statements;
mod units;

pub use declarations::{
    Access, Attribute, AttributeKind, Binding, CrayPointer, DataValue, Declaration, Entity, Group, Initialiser, Intent,
    InterfaceKind, Listed, Nature, Rename, TypeDefinition, TypeForm, TypeKeyword, TypeSpec, Use,
};
pub use expressions::{Arg, ArgValue, Expr, ExprKind, Literal, LoopControl, Operator};
pub use statements::{
    BlockNumber, Branch, Guard, ImageVerb, IndexHeader, IoVerb, Locality, LoopKind, Selection, Stmt, StmtKind,
};
pub use units::{Ancestry, Dummy, Heading, Prefix, Unit, UnitKind};

use fortile_source::Span;

pub type Label = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}
