//! A region of a program in which each name has one meaning.

use crate::entity::EntityId;
use crate::library::Provenance;
use fortile_source::Span;
use fortile_syntax::ast::{Access, Binding, Expr, Stmt, TypeDefinition, TypeSpec, Unit};
use fortile_syntax::omp::Directive;
use indexmap::IndexMap;
use la_arena::Idx;
use std::ops::RangeInclusive;

pub type ScopeId = Idx<Scope<'static>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// Holds the program units, none of which it gives a name.
    File,
    /// Or a submodule, whose host is what it extends.
    Module,
    Main,
    BlockData,
    Procedure,
    InterfaceBody,
    /// Its components hide no name, so `real :: x(n)` may follow a component named `n`.
    DerivedType,
    Block,
    /// Holds the few names that one statement or construct binds.
    Construct,
}

#[derive(Debug)]
pub struct Scope<'a> {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub provenance: Provenance,
    /// The unit, the procedure or the type that this is the inside of.
    pub owner: Option<EntityId>,
    pub unit: Option<&'a Unit>,
    /// The statements before the first executable one.
    pub specification: &'a [Stmt],
    /// In the order of their declarations, with those that a generic name hides.
    pub entities: Vec<EntityId>,
    pub(crate) by_name: IndexMap<String, EntityId>,
    pub dummies: Vec<Dummy>,
    pub result: Option<EntityId>,
    /// The procedures after `contains`.
    pub contained: Vec<ScopeId>,
    /// Of a separate module procedure: the interface body that it defines.
    pub interface: Option<ScopeId>,
    /// The final subroutines of a type.
    pub finals: Vec<EntityId>,
    /// Of a type: its parameters, the inherited ones first, as its declarations see them.
    pub parameters: Vec<EntityId>,
    /// Of a type.
    pub definition: Option<&'a TypeDefinition>,
    pub used_modules: Vec<UsedModule>,
    /// The blank common block has an empty name.
    pub commons: IndexMap<String, Common<'a>>,
    pub equivalences: Vec<&'a [Expr]>,
    /// By the name of the generic that they go with, such as `operator(+)`. The latest comes first.
    pub reductions: IndexMap<String, Vec<ScopedDirective<'a>>>,
    pub mappers: IndexMap<String, Vec<ScopedDirective<'a>>>,
    pub saves_all: bool,
    pub default_access: Access,
    pub(crate) access: IndexMap<String, (Access, Span)>,
    pub(crate) implicit: Implicit<'a>,
    /// False for an interface body, unless it says `import`.
    pub(crate) sees_host: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dummy {
    Named(EntityId),
    AlternateReturn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UsedModule {
    pub scope: ScopeId,
    /// Whether some `use` statement has no only list.
    pub is_whole: bool,
}

#[derive(Debug)]
pub struct Common<'a> {
    pub span: Span,
    pub members: Vec<EntityId>,
    pub binding: Option<&'a Binding>,
}

/// A directive, with the scope in which its names have their meanings.
#[derive(Clone, Copy, Debug)]
pub struct ScopedDirective<'a> {
    pub directive: &'a Directive,
    pub scope: ScopeId,
}

/// What a scope's own `implicit` statements say.
#[derive(Debug, Default)]
pub(crate) struct Implicit<'a> {
    pub rules: Vec<(RangeInclusive<u8>, &'a TypeSpec)>,
    pub no_types: bool,
    pub no_externals: bool,
}

/// How a name with no declared type gets one.
#[derive(Clone, Copy, Debug)]
pub enum ImplicitRule<'a> {
    /// Integer from `i` to `n`, and otherwise real.
    Default,
    None,
    /// With the scope of the `implicit` statement.
    Given(&'a TypeSpec, ScopeId),
}

impl Scope<'_> {
    pub(crate) fn new(kind: ScopeKind, parent: Option<ScopeId>, provenance: Provenance) -> Self {
        Scope {
            kind,
            parent,
            provenance,
            owner: None,
            unit: None,
            specification: &[],
            entities: Vec::new(),
            by_name: IndexMap::new(),
            dummies: Vec::new(),
            result: None,
            contained: Vec::new(),
            interface: None,
            finals: Vec::new(),
            parameters: Vec::new(),
            definition: None,
            used_modules: Vec::new(),
            commons: IndexMap::new(),
            equivalences: Vec::new(),
            reductions: IndexMap::new(),
            mappers: IndexMap::new(),
            saves_all: false,
            default_access: Access::Public,
            access: IndexMap::new(),
            implicit: Implicit::default(),
            // A module file leaves out imports that its reader can do without.
            sees_host: kind != ScopeKind::InterfaceBody || provenance != Provenance::Source,
        }
    }

    /// What the name means in this scope itself.
    pub fn get(&self, name: &str) -> Option<EntityId> {
        self.by_name.get(name).copied()
    }

    pub fn is_private(&self, name: &str) -> bool {
        self.access.get(name).map_or(self.default_access, |given| given.0) == Access::Private
    }

    pub fn is_submodule(&self) -> bool {
        self.unit.is_some_and(|unit| unit.heading.ancestry.is_some())
    }

    pub fn is_unit(&self) -> bool {
        !matches!(self.kind, ScopeKind::DerivedType | ScopeKind::Block | ScopeKind::Construct)
    }

    pub fn named_dummies(&self) -> impl Iterator<Item = EntityId> {
        self.dummies.iter().filter_map(|dummy| if let Dummy::Named(id) = dummy { Some(*id) } else { None })
    }
}
