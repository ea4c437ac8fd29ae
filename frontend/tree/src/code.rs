//! Checked expressions and statements.

use crate::omp::Construct;
use crate::{Constant, Intrinsic, Signature, SymbolId, Transfer, Type};
use fortile_source::Span;
pub use fortile_syntax::ast::{IoVerb, Operator};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub rank: usize,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Constant),
    /// A variable, a named array constant or a procedure.
    Symbol(SymbolId),
    Component(Box<Expr>, SymbolId),
    /// Only as a callee: the binding or the procedure component of the argument that is its passed object.
    Selected(SymbolId),
    /// `%re`, or `%im` if true.
    ComplexPart(Box<Expr>, bool),
    Index(Box<Expr>, Vec<Subscript>),
    Substring(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    Paren(Box<Expr>),
    Convert(Box<Expr>),
    Unary(Operator, Box<Expr>),
    /// The operands have one type, except for a power with an integer exponent.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// The arguments stand in the order of the intrinsic's dummies.
    Intrinsic(Intrinsic, Vec<Option<Expr>>),
    Call(Box<Call>),
    /// With the character length, if the constructor names one.
    Constructor(Vec<Expr>, Option<Box<Expr>>),
    ImpliedDo(Vec<Expr>, Box<LoopControl>),
    /// One value for each component.
    Structure(Vec<Expr>),
    /// Only the chosen value is evaluated.
    Conditional(Box<[Expr; 3]>),
    /// Whether the host runs this, and not a device.
    IsOnHost,
    /// A statement function's body, with its dummies bound to values.
    Let(Vec<(SymbolId, Expr)>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub enum Subscript {
    /// A scalar, or a vector of indices.
    Value(Expr),
    Range(Box<[Option<Expr>; 3]>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Expr,
    pub signature: Option<Rc<Signature>>,
    pub args: Vec<Option<Expr>>,
    /// Whether it is written as an assignment.
    pub is_assignment: bool,
}

#[derive(Clone, Debug)]
pub struct LoopControl {
    pub variable: SymbolId,
    pub lower: Expr,
    pub upper: Expr,
    pub step: Expr,
    pub span: Span,
}

impl Expr {
    pub fn scalar(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, rank: 0, span }
    }

    pub fn integer(value: i64, ty: Type, span: Span) -> Expr {
        Expr::scalar(ExprKind::Constant(Constant::Integer(value.into())), ty, span)
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match &self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        self.as_constant()?.as_integer()
    }

    pub fn as_symbol(&self) -> Option<SymbolId> {
        match self.kind {
            ExprKind::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// What stands for a type alone.
    pub fn mold(ty: Type, span: Span) -> Expr {
        Expr::scalar(ExprKind::Constant(Constant::Null), ty, span)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, ExprKind::Constant(Constant::Null))
    }

    /// The designator that this one selects from.
    pub fn parent(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Component(base, _)
            | ExprKind::ComplexPart(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Substring(base, ..) => Some(base),
            _ => None,
        }
    }

    /// The symbol that a designator starts from.
    pub fn root(&self) -> Option<SymbolId> {
        self.parent().map_or(self.as_symbol(), Expr::root)
    }

    /// The variable or component that a designator names whole.
    pub fn whole(&self) -> Option<SymbolId> {
        match self.kind {
            ExprKind::Symbol(symbol) | ExprKind::Component(_, symbol) | ExprKind::Selected(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// This designator and each that it selects from.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(self), |part| part.parent())
    }

    /// Every variable and component that a designator passes through, from the last to the first.
    pub fn path(&self) -> impl Iterator<Item = SymbolId> {
        self.parts().filter_map(Expr::whole)
    }

    pub fn has_vector_subscript(&self) -> bool {
        let is_vector = |subscript: &Subscript| matches!(subscript, Subscript::Value(value) if value.rank > 0);
        matches!(&self.kind, ExprKind::Index(_, subscripts) if subscripts.iter().any(is_vector))
            || self.parent().is_some_and(Expr::has_vector_subscript)
    }
}

/// Unique within a procedure. Labels in the source keep their numbers.
pub type Label = u32;

/// Stands at the end of each procedure. Labels in the source are smaller, and those that typing makes are larger.
pub const RETURN_LABEL: Label = 100_000;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// A condition or mask and what it governs; the `else` branch has none.
pub type Branch = (Option<Expr>, Vec<Stmt>);

#[derive(Clone, Debug)]
pub struct Case {
    /// None for `case default`, which comes last.
    pub values: Vec<CaseValue>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub enum CaseValue {
    Single(Expr),
    /// At least one end is given.
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Assign(Expr, Expr),
    /// With the lower bounds, or both bounds, that the pointer is given.
    PointerAssign(Expr, Vec<(Expr, Option<Expr>)>, Expr),
    Call(Call),
    Intrinsic(Intrinsic, Vec<Option<Expr>>),
    If(Vec<Branch>),
    /// The selector is evaluated once, and the values of the cases are constants of its type.
    Select(Expr, Vec<Case>),
    Where(Vec<Branch>),
    Forall(Vec<LoopControl>, Option<Expr>, Vec<Stmt>),
    Do(LoopControl, Vec<Stmt>),
    /// Repeats until a jump leaves it.
    Repeat(Vec<Stmt>),
    Associate(Vec<(SymbolId, Expr)>, Vec<Stmt>),
    Block(Vec<SymbolId>, Vec<Stmt>),
    Label(Label),
    Goto(Label),
    Stop {
        is_error: bool,
        code: Option<Expr>,
        quiet: Option<Expr>,
    },
    Allocate(Box<Allocate>),
    Deallocate(Vec<Expr>, Status),
    Io(Box<Io>),
    Omp(Box<Construct>),
}

impl StmtKind {
    pub fn at(self, span: Span) -> Stmt {
        Stmt { kind: self, span }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    pub code: Option<Expr>,
    pub message: Option<Expr>,
}

#[derive(Clone, Debug, Default)]
pub struct Allocate {
    pub objects: Vec<(Expr, Vec<(Expr, Expr)>)>,
    /// The type that the statement names, and its length.
    pub ty: Option<Type>,
    pub length: Option<Expr>,
    /// `source=` or `mold=`.
    pub model: Option<Expr>,
    pub copies_model: bool,
    /// The OpenMP allocator and the alignment of each object, if a directive gives any.
    pub allocators: Vec<Option<[Expr; 2]>>,
    pub status: Status,
}

#[derive(Clone, Debug, Default)]
pub enum Format {
    #[default]
    Unformatted,
    List,
    Text(Expr),
    Namelist(SymbolId),
}

#[derive(Clone, Debug)]
pub struct Io {
    pub verb: IoVerb,
    /// A number or an internal file; absent for `*`.
    pub unit: Option<Expr>,
    pub format: Format,
    pub specifiers: Vec<(&'static str, Expr)>,
    /// `err=`, `end=` and `eor=`.
    pub jumps: Vec<(&'static str, Label)>,
    pub items: Vec<Expr>,
    /// The procedures for defined input or output that the scope has, apart from those that are bound to types.
    pub defined: Vec<SymbolId>,
}

impl Io {
    /// Nothing unless it reads or writes.
    pub fn transfer(&self) -> Option<Transfer> {
        let is_formatted = !matches!(self.format, Format::Unformatted);
        Transfer::ALL.into_iter().find(|sort| (sort.verb(), sort.is_formatted()) == (self.verb, is_formatted))
    }

    pub fn specifier(&self, name: &str) -> Option<&Expr> {
        self.specifiers.iter().find(|given| given.0 == name).map(|given| &given.1)
    }

    /// Whether the statement sets the variable of this specifier.
    pub fn sets(&self, specifier: &str) -> bool {
        matches!(specifier, "iostat" | "iomsg" | "newunit" | "size")
            || (specifier == "id" && matches!(self.verb, IoVerb::Read | IoVerb::Write))
            || (self.verb == IoVerb::Inquire && !matches!(specifier, "file" | "id"))
    }
}
