//! How a module file names what its declarations mention.

use super::Module;
use fortile_names::{EntityId, Kind, SPECIFIC_PREFIX, SPECIFICS_MODULE, ScopeId, ScopeKind};
use fortile_syntax::escapes;
use fortile_tree::printer::{self, Printer};
use fortile_tree::{SymbolId, TypeId};
use indexmap::IndexMap;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

/// The entities of other modules that the declarations need.
#[derive(Default)]
pub struct Mentions {
    /// The module's own names for some.
    pub names: HashSet<String>,
    /// The others, each with the private name that the file gives it.
    pub aliases: IndexMap<EntityId, String>,
    /// Whether a submodule, or what is written as its text, may have any name in it.
    pub may_need_all: bool,
}

pub struct Spelling<'m, 'a> {
    module: Module<'m, 'a>,
    /// The module's name for each entity that it uses.
    used: HashMap<EntityId, &'m str>,
    /// Where the declarations stand that are being written.
    scope: Cell<ScopeId>,
    mentions: RefCell<Mentions>,
}

impl<'m, 'a> Spelling<'m, 'a> {
    pub fn new(module: Module<'m, 'a>) -> Self {
        let (names, mut used) = (module.names, HashMap::new());
        for entity in names[module.scope].entities.iter().map(|&id| &names[id]) {
            if let Some(meant) = names.specific(module.scope, &entity.name) {
                used.entry(meant).or_insert(entity.name.as_str());
            }
        }
        let mentions = Mentions { may_need_all: module.may_be_extended(), ..Mentions::default() };
        Spelling { module, used, scope: Cell::new(module.scope), mentions: RefCell::new(mentions) }
    }

    pub fn into_mentions(self) -> Mentions {
        self.mentions.into_inner()
    }

    pub fn printer(&self) -> Printer<'_> {
        Printer { program: self.module.program, names: self }
    }

    pub fn within(&self, scope: ScopeId, write: impl FnOnce()) {
        let outer = self.scope.replace(scope);
        write();
        self.scope.set(outer);
    }

    pub fn verbatim(&self, text: &str) -> String {
        self.mentions.borrow_mut().may_need_all = true;
        text.into()
    }

    /// The module's own name for an entity, where no other will do.
    pub fn local(&self, id: EntityId) -> String {
        self.known_as(&self.module.names[id].name)
    }

    pub fn known_as(&self, name: &str) -> String {
        self.mentions.borrow_mut().names.insert(name.into());
        name.into()
    }

    pub fn entity(&self, id: EntityId) -> String {
        let names = self.module.names;
        let entity = &names[id];
        let is_own = names.ancestors(self.module.scope).any(|scope| scope == entity.scope);
        if is_own || names[entity.scope].kind != ScopeKind::Module {
            return entity.name.clone();
        }
        let home = names.name_of(entity.scope);
        if let Some(intrinsic) = entity.name.strip_prefix(SPECIFIC_PREFIX).filter(|_| home == SPECIFICS_MODULE) {
            return intrinsic.into();
        }
        let mut mentions = self.mentions.borrow_mut();
        match self.used.get(&id).filter(|name| !self.is_hidden(name)) {
            Some(&name) => {
                mentions.names.insert(name.into());
                name.into()
            }
            None => mentions.aliases.entry(id).or_insert_with(|| format!("{home}${}", entity.name)).clone(),
        }
    }

    /// Whether the procedure that is being written declares the name for itself.
    fn is_hidden(&self, name: &str) -> bool {
        let names = self.module.names;
        let inner = names.ancestors(self.scope.get()).take_while(|&scope| scope != self.module.scope);
        inner
            .filter_map(|scope| names[scope].get(name))
            .any(|id| !matches!(names[id].kind, Kind::Used(_) | Kind::Hosted(_)))
    }
}

impl printer::Names for Spelling<'_, '_> {
    fn symbol(&self, id: SymbolId) -> String {
        match self.module.table.entity(id) {
            Some(entity) => self.entity(entity),
            None => self.module.program.symbols[id].name.clone(),
        }
    }

    fn derived_type(&self, id: TypeId) -> String {
        self.entity(self.module.table.type_entity(id))
    }

    fn text(&self, text: &[u8]) -> String {
        format!("\"{}\"", escapes::encode(text).replace('"', "\"\""))
    }
}
