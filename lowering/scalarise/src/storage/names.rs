//! What each name stands for at run time.

use crate::emit::{Reference, Slot};
use fortile_hir::{Expr, Ty};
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

    /// All that must be stored, to reach the same data from elsewhere.
    pub fn computed_parts(&self) -> Vec<Expr> {
        let mut parts = Vec::new();
        self.clone().map(&mut |part| {
            if part.as_int().is_none() {
                parts.push(part.clone());
            }
            part
        });
        parts
    }

    /// `read` gives back each of the computed parts in turn.
    pub fn with_computed_parts(&self, read: &mut impl FnMut(Ty) -> Expr) -> Binding {
        self.clone().map(&mut |part| if part.as_int().is_none() { read(part.ty()) } else { part })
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

/// What a caller says of a dummy argument, besides where it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Told {
    /// Whether an optional one is present.
    Presence,
    /// Of a function whose length is assumed.
    ResultLength,
}

/// The names of one procedure's body.
#[derive(Clone, Default)]
pub struct Names {
    bindings: HashMap<SymbolId, Binding>,
    told: HashMap<(SymbolId, Told), Expr>,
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
        self.told(id, Told::Presence)
    }

    pub fn told(&self, id: SymbolId, what: Told) -> Option<Expr> {
        self.told.get(&(id, what)).cloned()
    }

    pub fn tell(&mut self, id: SymbolId, what: Told, value: Expr) {
        self.told.insert((id, what), value);
    }
}
