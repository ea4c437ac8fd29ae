//! The module in progress, with the constants and helpers that its functions share.

use fortile_hir::{self as hir, Expr};
use fortile_tree::TypeId;
use std::collections::{HashMap, HashSet};

/// Bytes, and the addresses that stand among them.
type Contents = (Vec<u8>, Vec<(u64, Expr)>);

#[derive(Default)]
pub struct ModuleBuilder {
    pub hir: hir::Module,
    constants: HashMap<Contents, hir::GlobalId>,
    type_infos: HashMap<TypeId, hir::GlobalId>,
    /// The types whose globals are still empty.
    undescribed: Vec<TypeId>,
    /// Each thread's list of unused trampolines.
    pub trampolines: Option<hir::GlobalId>,
    /// The functions that were made for the compiler's own use.
    helpers: HashSet<hir::FunctionId>,
}

impl ModuleBuilder {
    /// The address of these bytes, which the module holds once.
    pub fn constant(&mut self, image: Vec<u8>) -> Expr {
        self.constant_with(image, Vec::new())
    }

    pub fn constant_with(&mut self, image: Vec<u8>, addresses: Vec<(u64, Expr)>) -> Expr {
        let name = format!(".constant.{}", self.constants.len());
        let make = |(image, addresses): &Contents| {
            self.hir
                .globals
                .alloc(hir::Global { addresses: addresses.clone(), ..hir::Global::constant(name, image.clone()) })
        };
        Expr::Global(*self.constants.entry((image, addresses)).or_insert_with_key(make))
    }

    /// The address of the tables that describe a type to the runtime, which are made later.
    pub fn type_info(&mut self, ty: TypeId) -> Expr {
        Expr::Global(*self.type_infos.entry(ty).or_insert_with(|| {
            self.undescribed.push(ty);
            self.hir.globals.alloc(hir::Global::default())
        }))
    }

    pub fn next_type_info(&mut self) -> Option<(TypeId, hir::GlobalId)> {
        self.undescribed.pop().map(|ty| (ty, self.type_infos[&ty]))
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
