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
    TypeOf,
    ClassOf,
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
    /// With its type parameters. After `class` it is polymorphic, and in `procedure(name)` it names an interface.
    Named(Name, &'a [Arg]),
    /// `type(*)`.
    Assumed,
    /// `class(*)`.
    Unlimited,
    /// `typeof` or `classof` this.
    Like(&'a Expr),
    /// `procedure()`, or parentheses that hold no type.
    Absent,
}

impl TypeSpec {
    /// `type(name)`.
    pub fn naming(name: Name) -> TypeSpec {
        let span = name.span;
        TypeSpec { keyword: TypeKeyword::Type, parameters: vec![Expr::from(name).into()], star: None, span }
    }

    pub fn is_polymorphic(&self) -> bool {
        matches!(self.keyword, TypeKeyword::Class | TypeKeyword::ClassOf)
    }

    pub fn form(&self) -> TypeForm<'_> {
        let inner = match (self.keyword, &self.parameters[..]) {
            (TypeKeyword::Class, [Arg { value: ArgValue::Star(None), .. }]) => return TypeForm::Unlimited,
            (TypeKeyword::TypeOf | TypeKeyword::ClassOf, [model]) if let Some(model) = model.expr() => {
                return TypeForm::Like(model);
            }
            (TypeKeyword::Type, [Arg { value: ArgValue::Star(None), .. }]) => return TypeForm::Assumed,
            (TypeKeyword::Type | TypeKeyword::Class | TypeKeyword::Procedure, [inner]) => inner.expr(),
            (
                TypeKeyword::Type
                | TypeKeyword::Class
                | TypeKeyword::TypeOf
                | TypeKeyword::ClassOf
                | TypeKeyword::Procedure,
                _,
            ) => None,
            (keyword, parameters) => return TypeForm::Intrinsic(keyword, parameters, self.star.as_deref()),
        };
        let named = inner.and_then(|inner| inner.as_call().or_else(|| Some((inner.as_name()?, &[][..]))));
        let Some((name, parameters)) = named else { return TypeForm::Absent };
        let keyword = match name.text.as_str() {
            _ if self.keyword == TypeKeyword::Class => return TypeForm::Named(name, parameters),
            "doubleprecision" => TypeKeyword::DoublePrecision,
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
    /// Empty in a `codimension` statement.
    Codimension(Vec<Arg>),
    Contiguous,
    Deferred,
    /// Empty in a `dimension` statement, where the bounds follow each name.
    Dimension(Vec<Arg>),
    /// With the type of the parent component.
    Extends(Box<TypeSpec>),
    External,
    Intent(Intent),
    Intrinsic,
    Kind,
    Len,
    /// Only in the translation of gfortran's module files: the argument takes any rank.
    NoArgCheck,
    NonOverridable,
    NoPass,
    Optional,
    Parameter,
    /// With the dummy argument that takes the object, unless that is the first.
    Pass(Option<Name>),
    Pointer,
    Protected,
    Save,
    Target,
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
    /// `bind(gfortran)`, which only the translation of that compiler's module files has.
    pub is_gfortran: bool,
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub name: Name,
    pub dimensions: Option<Vec<Arg>>,
    pub codimensions: Option<Vec<Arg>>,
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
    /// The name may be spelt as `operator(+)`, `assignment(=)` or `read(formatted)` are.
    Generic(Name),
}

#[derive(Clone, Debug)]
pub struct TypeDefinition {
    pub name: Name,
    pub attributes: Vec<Attribute>,
    pub parameters: Vec<Name>,
    /// The declarations of its parameters and its components.
    pub body: Vec<Stmt>,
    /// What follows `contains`. A specific binding is written as a procedure pointer is.
    pub bindings: Vec<Stmt>,
    /// If it has parameters, or may inherit some: all its statements but the first, as a module file has them.
    pub text: Vec<String>,
}

impl TypeDefinition {
    pub fn new(name: Name, attributes: Vec<Attribute>, parameters: Vec<Name>) -> TypeDefinition {
        TypeDefinition { name, attributes, parameters, body: Vec::new(), bindings: Vec::new(), text: Vec::new() }
    }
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
    DerivedType(TypeDefinition),
    Generic {
        access: Option<Access>,
        name: Name,
        specifics: Vec<Name>,
    },
    Final(Vec<Name>),
    Interface {
        kind: InterfaceKind,
        bodies: Vec<Unit>,
        procedures: Vec<Name>,
    },
    Enum(Vec<Entity>),
    Directive(Directive),
    /// In a module file, a refused statement, with the name that it declares.
    Refused(Option<Name>, Diagnostic),
}
