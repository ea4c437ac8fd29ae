//! Where the modules come from that a file uses and does not define.

use fortile_source::Fallible;
use fortile_syntax::ast::{Name, Nature, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The file that is being compiled.
    Source,
    ModuleFile,
    /// A module that the compiler carries, with the bodies of its procedures.
    Intrinsic,
    /// The same, made from MPI's header, which declares none of the library's subroutines.
    MpiHeader,
}

impl Provenance {
    pub fn is_carried(self) -> bool {
        matches!(self, Provenance::Intrinsic | Provenance::MpiHeader)
    }
}

pub struct ModuleSource<'a> {
    pub unit: &'a Unit,
    pub provenance: Provenance,
}

pub trait Library<'a> {
    /// `defined` names the modules that are known already, one of which `module` may be a misspelling of.
    fn find(&mut self, module: &Name, nature: Option<Nature>, defined: &[&str]) -> Fallible<ModuleSource<'a>>;

    /// The modules that each hold the statements of one external procedure, with that one's link name. They are asked for
    /// once the file's own names are settled.
    fn external_bodies(&self) -> Vec<(String, Name)> {
        Vec::new()
    }
}
