//! All the scopes of a file and of the modules that it uses, and the ways to look a name up in them.

use crate::entity::{Declared, Entity, EntityId, Kind};
use crate::library::Provenance;
use crate::scope::{Common, ImplicitRule, Scope, ScopeId, ScopeKind, ScopedDirective};
use fortile_source::Span;
use fortile_syntax::ast::{BlockNumber, Heading, Name, UnitKind};
use fortile_tree::Attrs;
use indexmap::{IndexMap, IndexSet};
use la_arena::{Idx, RawIdx};
use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};

#[derive(Debug, Default)]
pub struct Names<'a> {
    scopes: Vec<Scope<'a>>,
    entities: Vec<Entity<'a>>,
    /// The program units of the file, in order.
    pub units: Vec<ScopeId>,
    /// The file's own and those from elsewhere, each after those that it uses. A submodule is `module-submodule`.
    pub modules: IndexMap<String, Module>,
    /// Those that are named anywhere but in their own declarations.
    pub mentioned: HashSet<EntityId>,
    /// In the file itself.
    pub intrinsic_calls: Vec<Name>,
    pub holleriths: Vec<Span>,
    /// Procedures that stand for external ones when those are inlined, each with the link name of its original.
    pub external_twins: Vec<(String, ScopeId)>,
    pub(crate) blocks: HashMap<(ScopeId, BlockNumber), ScopeId>,
    pub(crate) constructs: HashMap<(ScopeId, Vec<String>), ScopeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Module {
    pub scope: ScopeId,
    /// Its definition in the file, or else the place there that first needs it.
    pub span: Span,
}

impl<'a> Names<'a> {
    pub fn entities(&self) -> impl Iterator<Item = (EntityId, &Entity<'a>)> {
        self.entities.iter().enumerate().map(|(position, entity)| (id_at(position), entity))
    }

    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope<'a>)> {
        self.scopes.iter().enumerate().map(|(position, scope)| (id_at(position), scope))
    }

    /// From `scope` itself outwards.
    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The program unit, procedure or interface body that `scope` is or lies in.
    pub fn unit_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestors(scope).find(|&scope| self[scope].is_unit()).expect("a file counts as a unit")
    }

    /// For what lies in a submodule, it is the module that this extends.
    pub fn module_of(&self, scope: ScopeId) -> Option<ScopeId> {
        self.ancestors(scope).filter(|&scope| self[scope].kind == ScopeKind::Module).last()
    }

    /// That of its interface, for a procedure that starts with `module procedure`.
    pub fn heading(&self, scope: ScopeId) -> Option<&'a Heading> {
        let own = &self[scope].unit?.heading;
        match self[scope].interface {
            Some(interface) if own.kind == UnitKind::SeparateBody => self.heading(interface),
            _ => Some(own),
        }
    }

    /// The components of a type, which are all the entities of its scope but the bindings and the kind parameters.
    pub fn components(&self, inside: ScopeId) -> impl Iterator<Item = EntityId> {
        let is_bound = |&id: &EntityId| matches!(self[id].kind, Kind::Binding(_) | Kind::GenericBinding(_));
        self[inside].entities.iter().copied().filter(move |id| !is_bound(id) && !self[*id].has(Attrs::KIND_PARAMETER))
    }

    /// The name of the unit, the procedure or the type.
    pub fn name_of(&self, scope: ScopeId) -> &str {
        self[scope].owner.map_or("", |owner| &self[owner].name)
    }

    pub fn block(&self, parent: ScopeId, number: BlockNumber) -> Option<ScopeId> {
        self.blocks.get(&(parent, number)).copied()
    }

    /// The scope of the constructs in `parent` that bind these names. They share it, as they differ in nothing here.
    pub fn construct<'n>(&self, parent: ScopeId, bound: impl IntoIterator<Item = &'n str>) -> Option<ScopeId> {
        let bound: Vec<String> = bound.into_iter().map(String::from).collect();
        if bound.is_empty() { Some(parent) } else { self.constructs.get(&(parent, bound)).copied() }
    }

    /// The scopes whose names can be seen from `scope`, from the innermost out.
    pub fn visible(&self, scope: ScopeId) -> impl Iterator<Item = &Scope<'a>> {
        let host = |inner: &&Scope| inner.parent.filter(|_| inner.sees_host).map(|parent| &self[parent]);
        std::iter::successors(Some(&self[scope]), host).filter(|scope| scope.kind != ScopeKind::DerivedType)
    }

    pub fn visible_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.visible(scope).flat_map(|scope| scope.by_name.keys()).map(String::as_str)
    }

    /// The innermost entity of this name, which may be another name for some other.
    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<EntityId> {
        self.visible(scope).find_map(|scope| scope.get(name))
    }

    /// Follows use and host association to the end.
    pub fn ultimate(&self, mut id: EntityId) -> EntityId {
        while let Some(origin) = self[id].origin() {
            id = origin;
        }
        id
    }

    /// What a reference may mean, in order: a generic leaves to the host what none of its procedures takes.
    pub fn meanings(&self, scope: ScopeId, name: &str) -> Vec<EntityId> {
        let mut found = Vec::new();
        for id in self.visible(scope).filter_map(|scope| scope.get(name)).map(|id| self.ultimate(id)) {
            if !found.contains(&id) {
                found.push(id);
            }
            if !matches!(self[id].kind, Kind::Generic(_)) {
                break;
            }
        }
        found
    }

    /// The entity of this name that is no generic, even if one hides it.
    pub fn specific(&self, scope: ScopeId, name: &str) -> Option<EntityId> {
        self.meanings(scope, name).into_iter().find_map(|id| match self[id].kind {
            Kind::Generic(_) => self.homonym(id),
            _ => Some(id),
        })
    }

    /// A generic, and all that it inherits from.
    fn lineage(&self, generic: EntityId) -> IndexSet<EntityId> {
        let mut lineage = IndexSet::from([self.ultimate(generic)]);
        let mut next = 0;
        while let Some(&id) = lineage.get_index(next) {
            if let Kind::Generic(generic) = &self[id].kind {
                lineage.extend(generic.inherited.iter().map(|&part| self.ultimate(part)));
            }
            next += 1;
        }
        lineage
    }

    /// Each once, those of the modules first.
    pub fn specifics(&self, generic: EntityId) -> Vec<EntityId> {
        let mut specifics = IndexSet::new();
        for id in self.lineage(generic).into_iter().rev() {
            if let Kind::Generic(generic) = &self[id].kind {
                specifics.extend(generic.specifics.iter().map(|&specific| self.ultimate(specific)));
            }
        }
        specifics.into_iter().collect()
    }

    /// The type or the specific procedure that shares the name of a generic.
    pub fn homonym(&self, generic: EntityId) -> Option<EntityId> {
        self.lineage(generic).into_iter().find_map(|id| match &self[id].kind {
            Kind::Generic(generic) => generic.homonym.map(|homonym| self.ultimate(homonym)),
            _ => None,
        })
    }

    /// The blocks of a module can be named wherever the module is used.
    pub fn common(&self, scope: ScopeId, name: &str) -> Option<&Common<'a>> {
        let mut near: IndexSet<ScopeId> = IndexSet::new();
        for scope in self.visible(scope) {
            if let Some(common) = scope.commons.get(name) {
                return Some(common);
            }
            let mut next = near.len();
            near.extend(scope.used_modules.iter().map(|used| used.scope));
            while let Some(module) = near.get_index(next).map(|&module| &self[module]) {
                if let Some(common) = module.commons.get(name) {
                    return Some(common);
                }
                near.extend(module.used_modules.iter().map(|used| used.scope));
                next += 1;
            }
        }
        None
    }

    /// The `declare reduction` directives for an identifier, the nearest first.
    pub fn reductions(&self, scope: ScopeId, identifier: &str) -> Vec<ScopedDirective<'a>> {
        self.visible(scope).filter_map(|scope| scope.reductions.get(identifier)).flatten().copied().collect()
    }

    pub fn mappers(&self, scope: ScopeId, identifier: &str) -> Vec<ScopedDirective<'a>> {
        self.visible(scope).filter_map(|scope| scope.mappers.get(identifier)).flatten().copied().collect()
    }

    /// The scopes whose `implicit` statements hold in `scope`. An interface body or a submodule has only its own.
    pub(crate) fn implicit_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        let inherits = |inner: &Scope| !matches!(inner.kind, ScopeKind::InterfaceBody | ScopeKind::Module);
        let host = move |&inner: &ScopeId| self[inner].parent.filter(|_| inherits(&self[inner]));
        std::iter::successors(Some(scope), host)
    }

    pub fn implicit_rule(&self, scope: ScopeId, name: &str) -> ImplicitRule<'a> {
        let Some(letter) = name.bytes().next().filter(u8::is_ascii_alphabetic) else { return ImplicitRule::None };
        for scope in self.implicit_scopes(scope) {
            let implicit = &self[scope].implicit;
            if let Some((_, spec)) = implicit.rules.iter().rfind(|rule| rule.0.contains(&letter)) {
                return ImplicitRule::Given(spec, scope);
            }
            if implicit.no_types {
                return ImplicitRule::None;
            }
        }
        ImplicitRule::Default
    }

    pub(crate) fn add_root(&mut self, provenance: Provenance) -> ScopeId {
        self.scopes.push(Scope::new(ScopeKind::File, None, provenance));
        id_at(self.scopes.len() - 1)
    }

    pub(crate) fn add_scope(&mut self, kind: ScopeKind, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope::new(kind, Some(parent), self[parent].provenance));
        id_at(self.scopes.len() - 1)
    }

    /// An entity of `scope` that no name leads to yet.
    pub(crate) fn add_hidden(&mut self, scope: ScopeId, name: &Name, kind: Kind<'a>) -> EntityId {
        let id = id_at(self.entities.len());
        let attrs = if self[scope].kind == ScopeKind::Module { Attrs::MODULE } else { Attrs::empty() };
        let (name, span) = (name.text.clone(), name.span);
        self.entities.push(Entity { name, span, scope, kind, attrs, declared: Declared::default(), refusal: None });
        self[scope].entities.push(id);
        id
    }

    /// Takes the name from whatever had it in `scope`.
    pub(crate) fn add(&mut self, scope: ScopeId, name: &Name, kind: Kind<'a>) -> EntityId {
        let id = self.add_hidden(scope, name, kind);
        self[scope].by_name.insert(name.text.clone(), id);
        id
    }
}

// Ids are those of an arena, but have no lifetime, as the contents do.
fn id_at<T>(position: usize) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(position as u32))
}

fn position<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}

impl<'a> Index<ScopeId> for Names<'a> {
    type Output = Scope<'a>;

    fn index(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[position(id)]
    }
}

impl IndexMut<ScopeId> for Names<'_> {
    fn index_mut(&mut self, id: ScopeId) -> &mut Self::Output {
        &mut self.scopes[position(id)]
    }
}

impl<'a> Index<EntityId> for Names<'a> {
    type Output = Entity<'a>;

    fn index(&self, id: EntityId) -> &Entity<'a> {
        &self.entities[position(id)]
    }
}

impl IndexMut<EntityId> for Names<'_> {
    fn index_mut(&mut self, id: EntityId) -> &mut Self::Output {
        &mut self.entities[position(id)]
    }
}
