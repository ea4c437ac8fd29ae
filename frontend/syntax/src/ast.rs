//! The parse tree. `Apply` stands for subscripts, calls and substrings alike.

use crate::omp::Directive;
use fortile_source::Span;

pub type Label = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Concat,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Not,
    And,
    Or,
    Eqv,
    Neqv,
    Defined(String),
}

impl Operator {
    pub fn spelling(&self) -> &str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "**",
            Self::Concat => "//",
            Self::Eq => "==",
            Self::Ne => "/=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::Not => ".not.",
            Self::And => ".and.",
            Self::Or => ".or.",
            Self::Eqv => ".eqv.",
            Self::Neqv => ".neqv.",
            Self::Defined(name) => name,
        }
    }

    /// The name of the generic interface that extends this operator.
    pub fn generic_name(&self) -> String {
        format!("operator({})", self.spelling())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub digits: String,
    pub kind: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(Literal),
    Real(Literal),
    Logical(Literal),
    Boz(u64),
    Text(Vec<u8>),
    Name(String),
    Apply(Box<Expr>, Vec<Arg>),
    Component(Box<Expr>, Name),
    Unary(Operator, Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Paren(Box<Expr>),
    Complex(Box<Expr>, Box<Expr>),
    Constructor(Option<TypeSpec>, Vec<Expr>),
    ImpliedDo(Vec<Expr>, Box<LoopControl>),
}

impl Expr {
    pub fn as_name(&self) -> Option<Name> {
        match &self.kind {
            ExprKind::Name(text) => Some(Name { text: text.clone(), span: self.span }),
            _ => None,
        }
    }

    /// The name that a designator starts with.
    pub fn root_name(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Apply(base, _) | ExprKind::Component(base, _) => base.root_name(),
            _ => self.as_name().map(|name| name.text),
        }
    }

    /// The name and arguments of `name(arguments)`.
    pub fn as_call(&self) -> Option<(Name, &[Arg])> {
        match &self.kind {
            ExprKind::Apply(base, args) => Some((base.as_name()?, args)),
            _ => None,
        }
    }
}

impl From<Name> for Expr {
    fn from(name: Name) -> Expr {
        Expr { kind: ExprKind::Name(name.text), span: name.span }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub keyword: Option<Name>,
    pub value: ArgValue,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArgValue {
    Expr(Expr),
    Range(Option<Expr>, Option<Expr>, Option<Box<Expr>>),
    /// `*`, or `lower:*`.
    Star(Option<Expr>),
    /// An alternate return, `*10`.
    Label(Label),
}

impl Arg {
    pub fn expr(&self) -> Option<&Expr> {
        match &self.value {
            ArgValue::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<Name> {
        self.expr()?.as_name()
    }
}

impl From<Expr> for Arg {
    fn from(expr: Expr) -> Arg {
        Arg { keyword: None, span: expr.span, value: ArgValue::Expr(expr) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopControl {
    pub variable: Name,
    pub lower: Expr,
    pub upper: Expr,
    pub step: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKeyword {
    Integer,
    Real,
    DoublePrecision,
    Complex,
    DoubleComplex,
    Logical,
    Character,
    Byte,
    Type,
    Class,
    Procedure,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeSpec {
    pub keyword: TypeKeyword,
    pub parameters: Vec<Arg>,
    /// The size or length after `*`.
    pub star: Option<Box<Arg>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Name,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug)]
pub struct Entity {
    /// A common block's name keeps its slashes.
    pub name: Name,
    pub dimensions: Option<Vec<Arg>>,
    pub length: Option<Arg>,
    pub initialiser: Option<Initialiser>,
}

#[derive(Clone, Debug)]
pub enum Initialiser {
    Value(Expr),
    Target(Expr),
    Data(Vec<DataValue>),
}

#[derive(Clone, Debug)]
pub struct DataValue {
    pub repeat: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Rename {
    pub local: Name,
    pub original: Name,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub module: Name,
    pub nature: Option<Name>,
    pub only: bool,
    pub renames: Vec<Rename>,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Typed(TypeSpec, Vec<Attribute>, Vec<Entity>),
    Attribute(Attribute, Vec<Entity>),
    Parameter(Vec<Arg>),
    Implicit(Vec<(TypeSpec, Vec<Arg>)>),
    ImplicitNone,
    Use(Use),
    Import(Vec<Name>),
    /// Block names, in slashes, each followed by its members.
    Common(Vec<Entity>),
    Namelist(Vec<Entity>),
    Equivalence(Vec<Vec<Expr>>),
    /// Each is a pointer and what it points at.
    CrayPointers(Vec<Vec<Arg>>),
    Data(Vec<(Vec<Expr>, Vec<DataValue>)>),
    Sequence,
    DerivedType {
        name: Name,
        attributes: Vec<Attribute>,
        body: Vec<Stmt>,
    },
    Interface {
        generic: Option<Name>,
        is_abstract: bool,
        bodies: Vec<Unit>,
        procedures: Vec<Name>,
    },
    Enum(Vec<Entity>),
    Directive(Directive),
    /// In a module file, a statement outside the subset, with the name that it declares.
    Refused(Option<Name>, fortile_source::Diagnostic),
}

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
}

#[derive(Clone, Debug)]
pub struct Locality {
    pub word: Name,
    /// Of `reduce`, as the same clause of OpenMP has it.
    pub reduction: Option<crate::omp::Clause>,
    pub variables: Vec<Arg>,
}

#[derive(Clone, Debug)]
pub enum LoopKind {
    Forever,
    Counted(Box<LoopControl>),
    While(Expr),
    Concurrent { header: Vec<Arg>, locality: Vec<Locality> },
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
    Forall(Vec<Arg>, Vec<Stmt>),
    Do(LoopKind, Vec<Stmt>),
    Select(Expr, Vec<(Option<Vec<Arg>>, Vec<Stmt>)>),
    Associate(Vec<(Name, Expr)>, Vec<Stmt>),
    Block(Vec<Stmt>),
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
            Self::Forall(_, body)
            | Self::Do(_, body)
            | Self::Associate(_, body)
            | Self::Block(body)
            | Self::Omp(_, body) => vec![body],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Program,
    Module,
    Subroutine,
    Function,
    BlockData,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub kind: UnitKind,
    pub name: Name,
    /// An alternate return is named `*`.
    pub dummies: Vec<Name>,
    /// `pure`, `recursive`, `result(r)`, `bind(c)` and their like.
    pub attributes: Vec<Attribute>,
    pub result_type: Option<TypeSpec>,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub heading: Heading,
    /// Declarations and executable statements, as written.
    pub body: Vec<Stmt>,
    pub contained: Vec<Unit>,
}
