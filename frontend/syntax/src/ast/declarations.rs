//! Types, attributes and the statements that declare.

use super::{Arg, ArgValue, Expr, Name, Stmt, Unit};
use crate::omp::Directive;
use fortile_source::{Diagnostic, Span};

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
    Refused(Option<Name>, Diagnostic),
}
