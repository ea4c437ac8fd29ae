//! Statements and constructs.

use super::{Arg, Declaration, Expr, Heading, Label, LoopControl, Name, TypeSpec};
use crate::omp::{Clause, Directive};
use fortile_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IoVerb {
    Read,
    Write,
    Open,
    Close,
    Inquire,
    Rewind,
    Backspace,
    Endfile,
    Flush,
    Wait,
}

/// The statements by which images work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageVerb {
    EventPost,
    EventWait,
    FailImage,
    Lock,
    SyncAll,
    SyncImages,
    SyncMemory,
    Unlock,
}

/// What starts a block of `select type` or `select rank`.
#[derive(Clone, Debug)]
pub enum Guard {
    TypeIs(TypeSpec),
    ClassIs(TypeSpec),
    /// A number, or `*`.
    Rank(Box<Arg>),
    Default(Span),
}

#[derive(Clone, Debug)]
pub struct Selection {
    /// That of the selector, unless another is given.
    pub name: Name,
    pub selector: Expr,
    pub cases: Vec<(Guard, Vec<Stmt>)>,
}

#[derive(Clone, Debug)]
pub enum Locality {
    Local(Vec<Name>),
    LocalInit(Vec<Name>),
    Shared(Vec<Name>),
    /// With the clause of OpenMP that is written the same.
    Reduce(Vec<Name>, Box<Clause>),
    DefaultNone(Span),
}

impl Locality {
    pub fn variables(&self) -> &[Name] {
        match self {
            Self::Local(names) | Self::LocalInit(names) | Self::Shared(names) | Self::Reduce(names, _) => names,
            Self::DefaultNone(_) => &[],
        }
    }

    /// Those of which each iteration has its own.
    pub fn own_variables(&self) -> &[Name] {
        if let Self::Local(names) | Self::LocalInit(names) = self { names } else { &[] }
    }
}

/// What stands in parentheses after `forall` and `do concurrent`.
#[derive(Clone, Debug)]
pub struct IndexHeader {
    pub ty: Option<TypeSpec>,
    pub indices: Vec<LoopControl>,
    pub mask: Option<Expr>,
}

/// Tells a `block` construct from the others in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockNumber(pub u32);

#[derive(Clone, Debug)]
pub enum LoopKind {
    Forever,
    Counted(Box<LoopControl>),
    While(Expr),
    Concurrent { header: Box<IndexHeader>, locality: Vec<Locality> },
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub label: Option<Label>,
    /// The construct's name.
    pub name: Option<Name>,
    pub kind: StmtKind,
    pub span: Span,
}

/// A condition or mask and what it governs; the `else` branch has none.
pub type Branch = (Option<Expr>, Vec<Stmt>);

#[derive(Clone, Debug)]
pub enum StmtKind {
    Declaration(Box<Declaration>),
    Format(Vec<u8>),
    Continue,
    Assign(Expr, Expr),
    PointerAssign(Expr, Expr),
    Call(Expr),
    If(Vec<Branch>),
    Where(Vec<Branch>),
    Forall(Box<IndexHeader>, Vec<Stmt>),
    Do(LoopKind, Vec<Stmt>),
    Select(Expr, Vec<(Option<Vec<Arg>>, Vec<Stmt>)>),
    SelectType(Box<Selection>),
    SelectRank(Box<Selection>),
    Associate(Vec<(Name, Expr)>, Vec<Stmt>),
    Critical(Vec<Arg>, Vec<Stmt>),
    Images(ImageVerb, Vec<Arg>),
    Block(BlockNumber, Vec<Stmt>),
    Exit(Option<Name>),
    Cycle(Option<Name>),
    Goto(Label),
    ComputedGoto(Vec<Label>, Expr),
    ArithmeticIf(Expr, [Label; 3]),
    AssignLabel(Label, Name),
    /// With the labels that it lists.
    AssignedGoto(Name, Vec<Label>),
    Pause(Option<Expr>),
    /// Each entry is a unit of its own, whose body starts with the heading of the whole procedure as one more entry.
    Entry(Box<Heading>),
    Return(Option<Expr>),
    Stop {
        is_error: bool,
        code: Option<Expr>,
        quiet: Option<Expr>,
    },
    Allocate(Option<TypeSpec>, Vec<Arg>),
    Deallocate(Vec<Arg>),
    Nullify(Vec<Arg>),
    Io(IoVerb, Vec<Arg>, Vec<Expr>),
    Omp(Box<Directive>, Vec<Stmt>),
}

impl StmtKind {
    /// The blocks of statements directly inside this one.
    pub fn blocks(&self) -> Vec<&[Stmt]> {
        match self {
            Self::If(branches) | Self::Where(branches) => branches.iter().map(|branch| &branch.1[..]).collect(),
            Self::Select(_, cases) => cases.iter().map(|case| &case.1[..]).collect(),
            Self::SelectType(selection) | Self::SelectRank(selection) => {
                selection.cases.iter().map(|case| &case.1[..]).collect()
            }
            Self::Forall(_, body)
            | Self::Critical(_, body)
            | Self::Do(_, body)
            | Self::Associate(_, body)
            | Self::Block(_, body)
            | Self::Omp(_, body) => vec![body],
            _ => Vec::new(),
        }
    }
}

impl Stmt {
    pub fn as_declaration(&self) -> Option<&Declaration> {
        if let StmtKind::Declaration(declaration) = &self.kind { Some(declaration) } else { None }
    }

    pub fn as_entry(&self) -> Option<&Heading> {
        if let StmtKind::Entry(heading) = &self.kind { Some(heading) } else { None }
    }
}
