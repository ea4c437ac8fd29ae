//! The parse tree. `Apply` stands for subscripts, calls and substrings alike.

use crate::omp::{Clause, Directive};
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

    /// What stands before the last parentheses, and what in them.
    pub fn split_arguments(&self) -> (&Expr, &[Arg]) {
        match &self.kind {
            ExprKind::Apply(head, args) => (head, args),
            _ => (self, &[]),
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
    /// Whether these are `first:last` alone, which no function takes.
    pub fn is_substring_range(args: &[Arg]) -> bool {
        matches!(args, [Arg { value: ArgValue::Range(.., None), keyword: None, .. }])
    }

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

/// What a type specification names, with `type(real(8))` taken for `real(8)`.
#[derive(Clone, Debug)]
pub enum TypeForm<'a> {
    /// With what stands in parentheses, and the size or length after `*`.
    Intrinsic(TypeKeyword, &'a [Arg], Option<&'a Arg>),
    /// With its type parameters. In `procedure(name)` the name is that of an interface.
    Named(Name, &'a [Arg]),
    /// `type(*)`.
    Assumed,
    Polymorphic,
    /// `procedure()`, or parentheses that hold no type.
    Absent,
}

impl TypeSpec {
    pub fn form(&self) -> TypeForm<'_> {
        let inner = match (self.keyword, &self.parameters[..]) {
            (TypeKeyword::Class, _) => return TypeForm::Polymorphic,
            (TypeKeyword::Type, [Arg { value: ArgValue::Star(None), .. }]) => return TypeForm::Assumed,
            (TypeKeyword::Type | TypeKeyword::Procedure, [inner]) => inner.expr(),
            (TypeKeyword::Type | TypeKeyword::Procedure, _) => None,
            (keyword, parameters) => return TypeForm::Intrinsic(keyword, parameters, self.star.as_deref()),
        };
        let named = inner.and_then(|inner| inner.as_call().or_else(|| Some((inner.as_name()?, &[][..]))));
        let Some((name, parameters)) = named else { return TypeForm::Absent };
        let keyword = match name.text.as_str() {
            "integer" => TypeKeyword::Integer,
            "real" => TypeKeyword::Real,
            "complex" => TypeKeyword::Complex,
            "logical" => TypeKeyword::Logical,
            "character" => TypeKeyword::Character,
            _ => return TypeForm::Named(name, parameters),
        };
        TypeForm::Intrinsic(keyword, parameters, None)
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum AttributeKind {
    Abstract,
    Access(Access),
    Allocatable,
    Asynchronous,
    Bind(Binding),
    Codimension,
    Contiguous,
    /// Empty in a `dimension` statement, where the bounds follow each name.
    Dimension(Vec<Arg>),
    Extends,
    External,
    Intent(Intent),
    Intrinsic,
    NoPass,
    Optional,
    Parameter,
    Pass,
    Pointer,
    Protected,
    Save,
    Target,
    /// The list after the name of a parameterised type, and `kind` or `len` on one of its members.
    TypeParameter,
    Value,
    Volatile,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    In,
    Out,
    InOut,
}

/// `bind(c)`.
#[derive(Clone, Debug)]
pub struct Binding {
    pub label: Option<Box<Expr>>,
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub name: Name,
    pub dimensions: Option<Vec<Arg>>,
    pub length: Option<Arg>,
    pub initialiser: Option<Initialiser>,
}

/// What an attribute statement lists.
#[derive(Clone, Debug)]
pub enum Listed {
    Entity(Box<Entity>),
    /// A name between slashes, which is empty for the blank common block.
    Group(Name),
}

/// A common block or a namelist group, as far as one statement gives it.
#[derive(Clone, Debug)]
pub struct Group {
    /// Empty for the blank common block.
    pub name: Name,
    pub members: Vec<Entity>,
}

#[derive(Clone, Debug)]
pub struct CrayPointer {
    pub pointer: Name,
    pub pointee: Entity,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Intrinsic,
    NonIntrinsic,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub module: Name,
    pub nature: Option<Nature>,
    pub only: bool,
    pub renames: Vec<Rename>,
}

#[derive(Clone, Debug)]
pub enum InterfaceKind {
    Specific,
    Abstract,
    /// An operator's name is spelt `operator(+)`, and that of assignment `assignment(=)`.
    Generic(Name),
    /// `read(formatted)` and its like.
    DefinedIo(Name),
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Typed(TypeSpec, Vec<Attribute>, Vec<Entity>),
    Attribute(Attribute, Vec<Listed>),
    Parameter(Vec<Arg>),
    Implicit(Vec<(TypeSpec, Vec<Arg>)>),
    ImplicitNone {
        types: bool,
        externals: bool,
    },
    Use(Use),
    Import(Vec<Name>),
    Common(Vec<Group>),
    Namelist(Vec<Group>),
    Equivalence(Vec<Vec<Expr>>),
    CrayPointers(Vec<CrayPointer>),
    Data(Vec<(Vec<Expr>, Vec<DataValue>)>),
    Sequence,
    DerivedType {
        name: Name,
        attributes: Vec<Attribute>,
        body: Vec<Stmt>,
    },
    Interface {
        kind: InterfaceKind,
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
    Associate(Vec<(Name, Expr)>, Vec<Stmt>),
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
            Self::Forall(_, body)
            | Self::Do(_, body)
            | Self::Associate(_, body)
            | Self::Block(_, body)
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Elemental,
    Impure,
    Module,
    NonRecursive,
    Pure,
    Recursive,
}

#[derive(Clone, Debug)]
pub enum Dummy {
    Named(Name),
    /// `*`.
    AlternateReturn,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub kind: UnitKind,
    pub name: Name,
    pub dummies: Vec<Dummy>,
    pub prefixes: Vec<Prefix>,
    pub result_type: Option<TypeSpec>,
    pub result: Option<Name>,
    pub binding: Option<Binding>,
}

impl Heading {
    pub fn new(kind: UnitKind, name: Name) -> Heading {
        let (dummies, prefixes) = (Vec::new(), Vec::new());
        Heading { kind, name, dummies, prefixes, result_type: None, result: None, binding: None }
    }

    /// The name of a function's result variable.
    pub fn result_name(&self) -> &Name {
        self.result.as_ref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub heading: Heading,
    /// Declarations and executable statements, as written.
    pub body: Vec<Stmt>,
    pub contained: Vec<Unit>,
}

impl Unit {
    /// The heading of the procedure that this unit is, or is an entry of.
    pub fn first_heading(&self) -> &Heading {
        self.body.first().and_then(Stmt::as_entry).unwrap_or(&self.heading)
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
