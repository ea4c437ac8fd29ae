//! Which symbol of the typed program each entity became.

use fortile_names::{EntityId, Kind, Names, ScopeId};
use fortile_source::Diagnostic;
use fortile_tree::{SymbolId, TypeId};
use la_arena::ArenaMap;
use std::collections::HashMap;

/// The members of one `equivalence` set, each with the offset in it of the byte that they share.
pub type Equivalence = Vec<(SymbolId, i64)>;

#[derive(Clone, Debug)]
pub(crate) enum Progress {
    /// Not even its type is known yet.
    Begun,
    /// Its own bounds and value may ask for its type and its rank.
    Partial(SymbolId),
    Done(SymbolId),
    Failed(Box<Diagnostic>),
}

#[derive(Default)]
pub struct SymbolTable {
    pub(crate) progress: ArenaMap<EntityId, Progress>,
    pub(crate) entities: ArenaMap<SymbolId, EntityId>,
    /// A pointer component may name a type before that is defined.
    pub(crate) types: ArenaMap<EntityId, TypeId>,
    pub(crate) type_entities: ArenaMap<TypeId, EntityId>,
    pub(crate) equivalences: HashMap<ScopeId, Vec<Equivalence>>,
    pub(crate) common_labels: HashMap<(ScopeId, String), String>,
}

impl SymbolTable {
    /// Nothing if the entity was never needed, or is in error.
    pub fn symbol(&self, entity: EntityId) -> Option<SymbolId> {
        if let Some(&Progress::Done(symbol)) = self.progress.get(entity) { Some(symbol) } else { None }
    }

    /// Nothing for a variable of the compiler's own.
    pub fn entity(&self, symbol: SymbolId) -> Option<EntityId> {
        self.entities.get(symbol).copied()
    }

    pub fn type_entity(&self, ty: TypeId) -> EntityId {
        self.type_entities[ty]
    }

    pub fn equivalences(&self, scope: ScopeId) -> &[Equivalence] {
        self.equivalences.get(&scope).map_or(&[], Vec::as_slice)
    }

    pub fn common_label(&self, scope: ScopeId, block: &str) -> Option<&str> {
        self.common_labels.get(&(scope, block.into())).map(String::as_str)
    }

    /// What a name leads to. Where two modules have interfaces to one procedure, it is the first of those.
    pub fn chosen(&self, names: &Names, id: EntityId) -> EntityId {
        let id = names.ultimate(id);
        match names[id].kind {
            Kind::Ambiguous([first, _]) => self.chosen(names, first),
            _ => id,
        }
    }
}
