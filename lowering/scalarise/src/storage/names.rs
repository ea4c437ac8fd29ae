//! What each name stands for at run time.

use crate::emit::{Reference, Slot};
use fortile_hir::Expr;
use fortile_tree::SymbolId;
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub enum Binding {
    Direct(Reference),
    Indirect(Slot),
}

impl Binding {
    pub fn data(&self) -> Reference {
        match self {
            Binding::Direct(reference) => reference.clone(),
            Binding::Indirect(slot) => slot.target(),
        }
    }

    /// Replaces everything that is computed at run time.
    pub fn map(self, change: &mut impl FnMut(Expr) -> Expr) -> Binding {
        match self {
            Binding::Direct(reference) => Binding::Direct(reference.map(change)),
            Binding::Indirect(slot) => {
                Binding::Indirect(Slot { address: change(slot.address), size: slot.size.map(change), ..slot })
            }
        }
    }
}

/// The names of one procedure's body.
#[derive(Clone, Default)]
pub struct Names {
    bindings: HashMap<SymbolId, Binding>,
    presence: HashMap<SymbolId, Expr>,
    /// The table of the host's variables.
    pub host_link: Option<Expr>,
}

impl Names {
    /// Static variables and constants are bound only while a construct has its own copy.
    pub fn get(&self, id: SymbolId) -> Option<&Binding> {
        self.bindings.get(&id)
    }

    pub fn is_bound(&self, id: SymbolId) -> bool {
        self.bindings.contains_key(&id)
    }

    pub fn bind(&mut self, id: SymbolId, binding: Binding) {
        self.bindings.insert(id, binding);
    }

    pub fn bind_all(&mut self, bindings: impl IntoIterator<Item = (SymbolId, Binding)>) {
        self.bindings.extend(bindings);
    }

    /// Whether an optional dummy argument is present; nothing for any other name.
    pub fn presence(&self, id: SymbolId) -> Option<Expr> {
        self.presence.get(&id).cloned()
    }

    pub fn set_presence(&mut self, id: SymbolId, presence: Expr) {
        self.presence.insert(id, presence);
    }
}
