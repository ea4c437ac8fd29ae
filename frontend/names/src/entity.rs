//! What a name stands for.

use crate::scope::ScopeId;
use fortile_source::{Diagnostic, Span};
use fortile_syntax::ast::{Arg, Binding, Expr, Initialiser, Name, TypeSpec};
use fortile_tree::Attrs;
use la_arena::Idx;

pub type EntityId = Idx<Entity<'static>>;

#[derive(Debug)]
pub struct Entity<'a> {
    pub name: String,
    /// Its first declaration, or its first use if it has none.
    pub span: Span,
    pub scope: ScopeId,
    pub kind: Kind<'a>,
    /// Those that its own scope gives it.
    pub attrs: Attrs,
    pub declared: Declared<'a>,
    /// Why it cannot be used. In a module from elsewhere that is an error only when something uses it.
    pub refusal: Option<Box<Diagnostic>>,
}

#[derive(Debug)]
pub enum Kind<'a> {
    /// A variable or a function, until a use tells. None is left when names are complete.
    Undecided,
    Variable,
    Constant(Value<'a>),
    Procedure(Interface),
    Intrinsic,
    StatementFunction {
        dummies: Vec<Name>,
        body: &'a Expr,
    },
    Generic(Generic),
    /// With the scope of its components and its bindings.
    Type(ScopeId),
    /// A type-bound procedure, with what it is bound to or, if it is deferred, its interface.
    Binding(Option<EntityId>),
    /// The specifics go by name, since an extension may override them.
    GenericBinding(Vec<&'a Name>),
    /// The members go by the names that they have in the group's scope.
    Namelist(Vec<EntityId>),
    /// A module, a submodule, a main program or a block data unit.
    Unit(ScopeId),
    /// An associate name, an index, or another name that a statement or a construct gives its meaning.
    Bound,
    /// A name for an entity of a module.
    Used(EntityId),
    /// A name for an entity of the host.
    Hosted(EntityId),
    /// Two modules provide the name, which is no error while nothing uses it.
    Ambiguous([EntityId; 2]),
}

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Written(&'a Expr),
    /// Without a value of its own it is one more than the previous, and the first is zero.
    Enumerator {
        written: Option<&'a Expr>,
        previous: Option<EntityId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interface {
    Implicit,
    /// That of another procedure.
    Like(EntityId),
    /// The scope of its definition or of its interface body.
    Own(ScopeId),
}

#[derive(Debug, Default)]
pub struct Generic {
    /// Those that this scope's interface blocks list.
    pub specifics: Vec<EntityId>,
    /// The generics of modules that it merges or extends.
    pub inherited: Vec<EntityId>,
    /// The type or the specific procedure whose name it shares, and hides.
    pub homonym: Option<EntityId>,
}

/// What the declarations of an entity say, as written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Declared<'a> {
    pub ty: Option<&'a TypeSpec>,
    /// After the name, as in `character word*8`.
    pub length: Option<&'a Arg>,
    pub dimensions: Option<&'a [Arg]>,
    pub codimensions: Option<&'a [Arg]>,
    pub initialiser: Option<&'a Initialiser>,
    pub binding: Option<&'a Binding>,
    /// The dummy argument that `pass` names.
    pub passed_object: Option<&'a Name>,
    pub is_cray_pointer: bool,
    /// An initial value also saves it.
    pub says_save: bool,
    /// The Cray pointer that holds its address.
    pub located_by: Option<EntityId>,
}

impl Entity<'_> {
    pub fn has(&self, attrs: Attrs) -> bool {
        self.attrs.intersects(attrs)
    }

    /// The entity that this is another name for.
    pub fn origin(&self) -> Option<EntityId> {
        match self.kind {
            Kind::Used(origin) | Kind::Hosted(origin) => Some(origin),
            _ => None,
        }
    }

    pub fn is_array(&self) -> bool {
        self.declared.dimensions.is_some()
    }

    pub(crate) fn refuse(&mut self, reason: Diagnostic) {
        self.refusal.get_or_insert(Box::new(reason));
    }

    /// What it is, for a message.
    pub fn description(&self) -> &'static str {
        match self.kind {
            Kind::Undecided | Kind::Variable if self.has(Attrs::DUMMY) => "a dummy argument",
            Kind::Variable if self.is_array() => "an array",
            Kind::Undecided | Kind::Variable | Kind::Bound => "a variable",
            Kind::Constant(_) => "a constant",
            Kind::Procedure(_) => "a procedure",
            Kind::Intrinsic => "an intrinsic procedure",
            Kind::StatementFunction { .. } => "a statement function",
            Kind::Generic(_) | Kind::GenericBinding(_) => "a generic name",
            Kind::Binding(_) => "a type-bound procedure",
            Kind::Type(_) => "a derived type",
            Kind::Namelist(_) => "a namelist group",
            Kind::Unit(_) => "a program unit",
            Kind::Used(_) | Kind::Ambiguous(_) => "a module's",
            Kind::Hosted(_) => "the host's",
        }
    }
}
