//! The functions that a module defines or refers to. Code names them by id, and only this table has their names.

use crate::Ty;
use std::collections::HashMap;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(u32);

/// That of a function that belongs to no module.
impl Default for FunctionId {
    fn default() -> FunctionId {
        FunctionId(u32::MAX)
    }
}

/// What a function that another object defines is taken to be written in. Only Fortran has versions for devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Fortran,
    C,
}

#[derive(Clone, Debug)]
pub struct FunctionSymbol {
    link_name: String,
    /// What the source calls it, unless the compiler made it.
    pub source_name: Option<String>,
    pub language: Language,
    pub vector_version: Option<VectorVersion>,
}

/// A function that makes many calls of another at once, and touches nothing but its arguments. It takes their number,
/// a row for their results if they have any, and a word for each argument. Its address is null if it was not made.
#[derive(Clone, Debug)]
pub struct VectorVersion {
    pub id: FunctionId,
    /// With the type of each, or of its elements.
    pub arguments: Vec<(Passing, Ty)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// In a row, with an element for each call.
    Varying,
    /// Likewise, and the calls may change it.
    Updated,
    /// As the value that all calls get.
    Uniform,
    /// As the address of the array that all calls read.
    Array,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionSymbols {
    symbols: Vec<FunctionSymbol>,
    by_link_name: HashMap<String, FunctionId>,
}

impl FunctionSymbol {
    pub fn link_name(&self) -> &str {
        &self.link_name
    }

    /// For messages and debuggers.
    pub fn shown_name(&self) -> &str {
        self.source_name.as_deref().unwrap_or(&self.link_name)
    }
}

impl FunctionSymbols {
    /// As for the linker, one name is one function however often it is declared.
    pub fn declare(&mut self, link_name: &str) -> FunctionId {
        if let Some(&known) = self.by_link_name.get(link_name) {
            return known;
        }
        let id = FunctionId(self.symbols.len() as u32);
        self.symbols.push(FunctionSymbol {
            link_name: link_name.into(),
            source_name: None,
            language: Language::default(),
            vector_version: None,
        });
        self.by_link_name.insert(link_name.into(), id);
        id
    }

    pub fn vector_versions(&self) -> impl Iterator<Item = FunctionId> {
        self.symbols.iter().filter_map(|symbol| Some(symbol.vector_version.as_ref()?.id))
    }

    pub fn contains(&self, id: FunctionId) -> bool {
        (id.0 as usize) < self.symbols.len()
    }
}

impl Index<FunctionId> for FunctionSymbols {
    type Output = FunctionSymbol;

    fn index(&self, id: FunctionId) -> &FunctionSymbol {
        &self.symbols[id.0 as usize]
    }
}

impl IndexMut<FunctionId> for FunctionSymbols {
    fn index_mut(&mut self, id: FunctionId) -> &mut FunctionSymbol {
        &mut self.symbols[id.0 as usize]
    }
}
