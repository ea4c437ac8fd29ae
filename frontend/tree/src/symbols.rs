//! What names stand for.

use crate::omp::{ClauseKind, Construct, Mapper};
use crate::{BoundProcedures, Constant, Expr, Fill, Image, Stmt};
use fortile_source::Span;
use la_arena::{Arena, Idx};
use std::rc::Rc;

pub type SymbolId = Idx<Symbol>;
pub type TypeId = Idx<DerivedType>;
pub type AreaId = Idx<Area>;

/// A checked source file, with whatever it uses from modules.
#[derive(Default)]
pub struct Program {
    pub symbols: Arena<Symbol>,
    pub types: Arena<DerivedType>,
    pub areas: Arena<Area>,
    pub procedures: Vec<Procedure>,
    /// Each definition of a separate module procedure, with its interface.
    pub separate: Vec<(SymbolId, SymbolId)>,
    /// The text of each `format` statement, used or not.
    pub formats: Vec<Expr>,
    /// The procedures of the intrinsic modules in use.
    pub carried: Vec<Procedure>,
    /// The bodies of procedures of modules from elsewhere, by the symbols that stand for those.
    pub twins: std::collections::HashMap<SymbolId, Rc<Procedure>>,
    /// The procedures of this file that others may have inlined, each with the name of its twin.
    pub exported_twins: Vec<(SymbolId, String)>,
    /// What procedures of modules from elsewhere are sure to read and write, in the words of their files.
    pub deeds: std::collections::HashMap<SymbolId, String>,
    /// `declare target` directives, with their lists as clauses.
    pub device_declarations: Vec<Construct>,
    pub mappers: Vec<Mapper>,
    /// The last statement of each `do` construct, by the start of its first.
    pub loop_ends: std::collections::HashMap<u32, Span>,
    /// The variable of each loop over reals, by the counter of its trips. The loop's last statement steps it.
    pub real_loops: std::collections::HashMap<SymbolId, SymbolId>,
    /// The clauses of `requires` directives.
    pub requirements: Vec<(ClauseKind, Span)>,
}

/// The number is the kind: the size in bytes of the value, of each part of a complex one, or of each character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Integer(u8),
    Real(u8),
    Complex(u8),
    Logical(u8),
    Character(u8),
    Derived(TypeId),
    /// This type or any extension of it. With none, it is `class(*)`.
    Class(Option<TypeId>),
    Procedure,
    /// `type(*)`, a BOZ constant, or `null()` with no mold.
    Typeless,
}

impl Type {
    pub const INTEGER: Type = Type::Integer(4);
    pub const INDEX: Type = Type::Integer(8);
    pub const LOGICAL: Type = Type::Logical(4);
    pub const TEXT: Type = Type::Character(1);

    pub fn kind(self) -> u8 {
        match self {
            Type::Integer(kind)
            | Type::Real(kind)
            | Type::Complex(kind)
            | Type::Logical(kind)
            | Type::Character(kind) => kind,
            _ => 1,
        }
    }

    /// The kind, with the padding that extended precision has in memory.
    pub fn width(self) -> u8 {
        self.kind().next_power_of_two()
    }

    pub fn is_character(self) -> bool {
        matches!(self, Type::Character(_))
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Type::Integer(_) | Type::Real(_) | Type::Complex(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::Integer(_))
    }

    /// Whether one of the two is integer and the other logical.
    pub fn is_truth_as_number(self, other: Type) -> bool {
        self.is_integer() && other.is_logical() || self.is_logical() && other.is_integer()
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Type::Logical(_))
    }

    /// The derived type that it is declared with.
    pub fn derived(self) -> Option<TypeId> {
        match self {
            Type::Derived(id) => Some(id),
            Type::Class(declared) => declared,
            _ => None,
        }
    }

    /// The type without its extensions.
    pub fn declared(self) -> Type {
        self.derived().map_or(self, Type::Derived)
    }

    pub fn is_polymorphic(self) -> bool {
        matches!(self, Type::Class(_))
    }

    /// Whether it is derived or polymorphic.
    pub fn is_object(self) -> bool {
        matches!(self, Type::Derived(_) | Type::Class(_))
    }

    /// Whether a value fits a register.
    pub fn is_plain(self) -> bool {
        self.is_numeric() || self.is_logical()
    }
}

#[derive(Clone, Debug, Default)]
pub enum Length {
    #[default]
    None,
    Given(Expr),
    Assumed,
    Deferred,
    /// Of a derived type: one for each of its length parameters.
    Parameters(Vec<Length>),
}

#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Scalar,
    /// Lower and upper bounds; an assumed-size array lacks its last upper bound.
    Explicit(Vec<(Expr, Option<Expr>)>),
    /// Lower bounds. With `allocatable` or `pointer` the shape is deferred and they mean nothing.
    Open(Vec<Expr>),
    /// `(..)`.
    AssumedRank,
}

/// Stands for the rank of what has an assumed one. No array has it.
pub const ANY_RANK: usize = 16;

impl Shape {
    pub fn rank(&self) -> usize {
        match self {
            Shape::Scalar => 0,
            Shape::Explicit(bounds) => bounds.len(),
            Shape::Open(lower) => lower.len(),
            Shape::AssumedRank => ANY_RANK,
        }
    }

    pub fn is_assumed_size(&self) -> bool {
        matches!(self, Shape::Explicit(bounds) if bounds.iter().any(|bound| bound.1.is_none()))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Attrs: u64 {
        const ALLOCATABLE = 1;
        const POINTER = 1 << 1;
        const TARGET = 1 << 2;
        const SAVE = 1 << 3;
        const OPTIONAL = 1 << 4;
        const VALUE = 1 << 5;
        const IN = 1 << 6;
        const OUT = 1 << 7;
        const CONTIGUOUS = 1 << 8;
        const VOLATILE = 1 << 9;
        const PROTECTED = 1 << 10;
        const PRIVATE = 1 << 11;
        const NOPASS = 1 << 12;
        const BIND_C = 1 << 13;
        const PURE = 1 << 14;
        const ELEMENTAL = 1 << 15;
        const RECURSIVE = 1 << 16;
        const DUMMY = 1 << 17;
        const RESULT = 1 << 18;
        /// Used by an internal procedure.
        const CAPTURED = 1 << 19;
        const THREADPRIVATE = 1 << 20;
        const EQUIVALENCED = 1 << 21;
        const COMMON = 1 << 22;
        /// Declared in a module's specification part.
        const MODULE = 1 << 23;
        /// The name of an `associate` selector.
        const ASSOCIATE = 1 << 24;
        const INTERNAL = 1 << 25;
        const ABSTRACT = 1 << 26;
        /// An associate name whose selector is not a variable.
        const READ_ONLY = 1 << 27;
        /// Named by `declare target`.
        const ON_DEVICE = 1 << 28;
        /// Named by its `link` clause, and so on a device only while it is mapped.
        const LINKED = 1 << 29;
        /// An index of a `forall` or a `do concurrent`.
        const CONCURRENT_INDEX = 1 << 30;
        /// Named with `device_type(host)`.
        const HOST_ONLY = 1 << 31;
        /// Named with `device_type(nohost)`.
        const DEVICE_ONLY = 1 << 32;
        /// Its own scope does not declare it a target or volatile: `loc` or an inner scope makes it so.
        const INFERRED = 1 << 33;
        /// The component that an extension has for all that it inherits.
        const PARENT = 1 << 34;
        /// A type-bound procedure. Its offset is its place in the table of bindings.
        const BINDING = 1 << 35;
        const DEFERRED = 1 << 36;
        const NON_OVERRIDABLE = 1 << 37;
        /// Declared in a module from elsewhere.
        const IMPORTED = 1 << 38;
        /// A parameter of a type. One for a length is stored as a component.
        const KIND_PARAMETER = 1 << 39;
        const LENGTH_PARAMETER = 1 << 40;
        /// Of a signature: its descriptors are gfortran's.
        const GFORTRAN = 1 << 41;
        /// Of a dummy argument of assumed type and size: it takes any rank, even through a generic.
        const ANY_ARGUMENT = 1 << 42;
        /// Of a procedure that `declare simd` is about.
        const SIMD = 1 << 43;
        /// Of a dummy argument that each of those directives lists as `uniform`.
        const UNIFORM = 1 << 44;
        const INDIRECT = Self::ALLOCATABLE.bits() | Self::POINTER.bits();
    }
}

impl Attrs {
    /// With `TARGET` or `VOLATILE`, which the entity's own scope does not give it.
    pub fn inferring(self, added: Attrs) -> Attrs {
        let is_declared = self.intersects(Attrs::TARGET | Attrs::VOLATILE);
        self | added | if is_declared { Attrs::empty() } else { Attrs::INFERRED }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Class {
    #[default]
    Variable,
    Constant(Constant),
    /// With the procedure whose signature is its interface, if that is explicit.
    Procedure(Option<SymbolId>),
    /// With its specific procedures.
    Generic(Vec<SymbolId>),
    StatementFunction(Vec<SymbolId>, Expr),
    Type(TypeId),
    Namelist(Vec<Member>),
}

/// Of a namelist group.
#[derive(Clone, Debug)]
pub struct Member {
    /// The one that the variable has where the group is declared.
    pub name: String,
    pub variable: SymbolId,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: String,
    pub span: Span,
    pub class: Class,
    pub ty: Option<Type>,
    pub length: Length,
    pub shape: Shape,
    pub attrs: Attrs,
    pub initial: Option<Constant>,
    pub signature: Option<Rc<Signature>>,
    /// The name in the object file, for a procedure or a `bind(c)` variable.
    pub link_name: Option<String>,
    /// Where a variable lies if it is static or shares storage.
    pub area: Option<AreaId>,
    /// The offset in its area, or of a component in its type.
    pub offset: u64,
    /// The module that declares it.
    pub module: Option<String>,
    /// Of a coarray. Those of an allocatable one follow its descriptor.
    pub cobounds: Shape,
    /// A component whose size depends on a length parameter is stored as an allocatable. This is how it is declared.
    pub automatic: Option<SymbolId>,
    /// The Cray pointer that holds its address.
    pub located_by: Option<SymbolId>,
    /// Of a binding or a procedure component: the position of the dummy argument that takes the object.
    pub passed_object: Option<usize>,
    /// The allocator and the alignment that an `allocate` directive gives it.
    pub allocator: Option<Box<[Expr; 2]>>,
}

impl Symbol {
    pub fn has(&self, attrs: Attrs) -> bool {
        self.attrs.intersects(attrs)
    }

    pub fn is_procedure(&self) -> bool {
        matches!(self.class, Class::Procedure(_))
    }

    /// The name in the object file of a procedure that is neither a dummy nor a pointer.
    pub fn procedure_link_name(&self) -> String {
        self.link_name.clone().unwrap_or_else(|| format!("{}_", self.name))
    }

    /// The type of the data; a procedure pointer's is `Procedure`.
    pub fn data_type(&self) -> Type {
        if self.is_procedure() { Type::Procedure } else { self.ty.unwrap_or(Type::Typeless) }
    }

    /// Whether the program allocates it.
    pub fn is_allocatable(&self) -> bool {
        self.has(Attrs::ALLOCATABLE) && self.automatic.is_none()
    }

    /// Whether it is stored or passed as a descriptor.
    pub fn has_descriptor(&self) -> bool {
        let is_described =
            matches!(self.shape, Shape::Open(_) | Shape::AssumedRank) || self.data_type().is_polymorphic();
        !self.is_procedure() && (self.has(Attrs::INDIRECT) || is_described)
    }
}

#[derive(Debug, Default)]
pub struct Signature {
    pub dummies: Vec<SymbolId>,
    pub result: Option<SymbolId>,
    /// Where in the list of dummies each `*` stands.
    pub stars: Vec<usize>,
    /// The variable that says which of them is taken.
    pub alternate_return: Option<SymbolId>,
    /// `PURE`, `ELEMENTAL`, `RECURSIVE`, `BIND_C` and `GFORTRAN`.
    pub attrs: Attrs,
}

#[derive(Debug, Default)]
pub struct DerivedType {
    pub name: String,
    pub span: Span,
    /// The start of the link names of the module or the submodule whose specification part defines it.
    pub link_prefix: Option<String>,
    /// Whether the file is the one that defines it.
    pub is_own: bool,
    /// The parent component comes first, if there is one.
    pub components: Vec<SymbolId>,
    pub parent: Option<TypeId>,
    /// Each set of values of the kind parameters makes a type of its own. These are their names and values.
    pub kinds: Vec<(String, i64)>,
    /// The variables that stand for its length parameters in the declarations of its components.
    pub lengths: Vec<SymbolId>,
    /// Whether it, or a component that is always there, has length parameters.
    pub has_lengths: bool,
    pub is_abstract: bool,
    pub procedures: BoundProcedures,
    /// Whether it, its parent or a component has a final subroutine, or may have in its dynamic type.
    pub may_be_finalised: bool,
    /// The same for a defined assignment that is bound to a type.
    pub may_define_assignment: bool,
    pub is_complete: bool,
    /// `sequence` or `bind(c)`: such types are the same wherever they are declared alike.
    pub is_sequence: bool,
    pub is_bind_c: bool,
    pub owns_memory: bool,
    pub needs_initialisation: bool,
    pub size: u64,
    pub alignment: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Equivalenced locals, made anew on each call.
    Automatic,
    Internal,
    Exported,
    Imported,
    Common,
}

/// A stretch of memory that holds one or more variables.
#[derive(Debug)]
pub struct Area {
    pub link_name: String,
    pub linkage: Linkage,
    pub size: u64,
    pub alignment: u64,
    /// All zero if absent.
    pub image: Option<Image>,
    /// Too long for the image, and so stored when the program starts.
    pub fills: Vec<Fill>,
    pub is_threadprivate: bool,
    /// Static only for its size. A call that finds it in use takes memory of its own.
    pub is_unsaved: bool,
}

#[derive(Debug)]
pub struct Procedure {
    pub symbol: SymbolId,
    pub is_main: bool,
    /// Every variable, dummy argument and result, in the order declared.
    pub variables: Vec<SymbolId>,
    pub body: Vec<Stmt>,
    pub internal: Vec<Procedure>,
}
