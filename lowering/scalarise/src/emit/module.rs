//! The module in progress, with the constants and helpers that its functions share.

use fortile_hir::{self as hir, Expr};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct ModuleBuilder {
    pub hir: hir::Module,
    constants: HashMap<Vec<u8>, hir::GlobalId>,
    /// The functions that were made for the compiler's own use.
    helpers: HashSet<hir::FunctionId>,
}

impl ModuleBuilder {
    /// The address of these bytes, which the module holds once.
    pub fn constant(&mut self, image: Vec<u8>) -> Expr {
        let name = format!(".constant.{}", self.constants.len());
        let make = |image: &Vec<u8>| self.hir.globals.alloc(hir::Global::constant(name, image.clone()));
        Expr::Global(*self.constants.entry(image).or_insert_with_key(make))
    }

    pub fn declare(&mut self, link_name: &str) -> hir::FunctionId {
        self.hir.symbols.declare(link_name)
    }

    /// Says whether the helper is new, and so has yet to be built.
    pub fn add_helper(&mut self, id: hir::FunctionId) -> bool {
        self.helpers.insert(id)
    }

    /// A number for the name of a helper that is made for one use.
    pub fn helper_number(&self) -> usize {
        self.helpers.len()
    }
}
