//! Writes the interface of each module that a source defines.

mod declarations;
mod entities;
mod spelling;
mod uses;

use crate::header::with_header;
use crate::library::Headers;
use fortile_names::{Names, Provenance, ScopeId, ScopeKind};
use fortile_source::Diagnostic;
use fortile_tree::Program;
use fortile_types::SymbolTable;
use spelling::Spelling;

pub struct ModuleFile {
    pub name: String,
    pub contents: Vec<u8>,
}

/// A module that has been typed without error.
#[derive(Clone, Copy)]
struct Module<'m, 'a> {
    names: &'m Names<'a>,
    program: &'m Program,
    table: &'m SymbolTable,
    scope: ScopeId,
}

/// The errors are for module files in use that were compiled against earlier versions of these modules.
pub fn write_modules(
    names: &Names,
    program: &Program,
    table: &SymbolTable,
    headers: &Headers,
) -> (Vec<ModuleFile>, Vec<Diagnostic>) {
    let (mut files, mut checksums) = (Vec::new(), headers.checksums());
    for &scope in names.units.iter().filter(|&&scope| names[scope].kind == ScopeKind::Module) {
        let (module, name) = (Module { names, program, table, scope }, names.name_of(scope));
        let spelling = Spelling::new(module);
        let declarations = declarations::of_module(module, &spelling);
        let (uses, used_modules) = uses::of_module(module, &spelling.into_mentions());
        let files_used = used_modules
            .into_iter()
            .filter(|&used| matches!(names[used].provenance, Provenance::Source | Provenance::ModuleFile));
        let needs: Vec<_> = files_used.map(|used| names.name_of(used)).map(|used| (used, checksums[used])).collect();
        let (contents, checksum) = with_header(&needs, &[vec![format!("module {name}")], uses, declarations].concat());
        checksums.insert(name, checksum);
        files.push(ModuleFile { name: format!("{name}.mod"), contents });
    }
    (files, headers.stale_modules(names, &checksums))
}
