//! Writes the interface of each module that a source defines.

mod bodies;
mod declarations;
mod derived_types;
mod entities;
mod externals;
mod spelling;
mod uses;

use crate::header::with_header;
use crate::library::Headers;
use fortile_names::{Names, Provenance, Scope, ScopeId, ScopeKind};
use fortile_source::Diagnostic;
use fortile_syntax::ast::{Ancestry, Heading};
use fortile_tree::{Program, SymbolId};
use fortile_types::SymbolTable;
use spelling::Spelling;
use std::collections::HashMap;

pub(crate) use bodies::COMMENT;
pub(crate) use externals::{EXTERNAL, holder};
pub use externals::{ExternalBody, external_bodies};

/// Starts a line with the link name of a procedure, and what it is sure to read and write.
pub(crate) const DEEDS: &str = "!deeds$ ";

pub struct ModuleFile {
    pub name: String,
    pub contents: Vec<u8>,
    /// The procedures that other files may have inlined, each with the name of its twin.
    pub twins: Vec<(SymbolId, String)>,
}

/// Whether a module file has the statements of procedures, and whether those of one are read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bodies {
    #[default]
    LeftOut,
    Included,
}

/// A module that has been typed without error.
#[derive(Clone, Copy)]
struct Module<'m, 'a> {
    names: &'m Names<'a>,
    program: &'m Program,
    table: &'m SymbolTable,
    scope: ScopeId,
}

impl Module<'_, '_> {
    /// Whether submodules may see even its private names.
    fn may_be_extended(self) -> bool {
        let is_separate = |(id, scope): (ScopeId, &Scope)| {
            scope.parent == Some(self.scope) && self.names.heading(id).is_some_and(Heading::is_separate)
        };
        self.names[self.scope].is_submodule() || self.names.scopes().any(is_separate)
    }
}

/// The errors are for module files in use that were compiled against earlier versions of these modules.
pub fn write_modules(
    names: &Names,
    program: &Program,
    table: &SymbolTable,
    headers: &Headers,
    bodies: Bodies,
    deeds: &HashMap<SymbolId, String>,
) -> (Vec<ModuleFile>, Vec<Diagnostic>) {
    let (mut files, mut checksums) = (Vec::new(), headers.checksums());
    let procedures: HashMap<_, _> = program.procedures.iter().map(|procedure| (procedure.symbol, procedure)).collect();
    for &scope in names.units.iter().filter(|&&scope| names[scope].kind == ScopeKind::Module) {
        let (module, heading) = (Module { names, program, table, scope }, names.heading(scope).expect("it is a unit"));
        let spelling = Spelling::new(module);
        // An object names the twins at any level, since its users may have been compiled at a higher one.
        let (unwritten, mut twins, mut names_of_twins) = (Spelling::new(module), HashMap::new(), Vec::new());
        for &inner in &names[scope].contained {
            let Some(procedure) = names[inner].owner.and_then(|owner| procedures.get(&table.symbol(owner)?)) else {
                continue;
            };
            let twin = declarations::twin(
                module,
                if bodies == Bodies::Included { &spelling } else { &unwritten },
                inner,
                procedure,
            );
            names_of_twins.extend(twin.as_ref().map(|twin| (procedure.symbol, twin.0.clone())));
            twins.extend(
                twin.filter(|_| bodies == Bodies::Included && !names[scope].is_submodule()).map(|twin| (inner, twin)),
            );
        }
        let declarations = declarations::of_module(module, &spelling, &twins);
        let (uses, used_modules) = uses::of_module(module, &spelling.into_mentions());
        let files_used = used_modules
            .into_iter()
            .filter(|&used| matches!(names[used].provenance, Provenance::Source | Provenance::ModuleFile));
        // Build tools rebuild a submodule's descendants only if its file changes.
        let parent = heading.ancestry.as_ref().map(Ancestry::parent_key);
        let needed = files_used.map(|used| names.name_of(used)).chain(parent.as_ref().map(|key| key.text.as_str()));
        let needs: Vec<_> = needed.map(|used| (used, checksums[used])).collect();
        let contained = names[scope].contained.iter().filter_map(|&inner| table.symbol(names[inner].owner?));
        let line =
            |id: SymbolId| Some(format!("{DEEDS}{} {}", program.symbols[id].procedure_link_name(), deeds.get(&id)?));
        let deeds = contained.filter_map(line).filter(|_| !names[scope].is_submodule()).collect();
        let mut carried = Vec::new();
        for ExternalBody { procedure, link_name, twin, lines, .. } in externals::carried_by(module) {
            names_of_twins.push((procedure, twin));
            let lines = lines.iter().filter(|_| bodies == Bodies::Included);
            carried.extend(lines.map(|line| format!("{EXTERNAL}{link_name} {line}")));
        }
        let (contents, checksum) =
            with_header(&needs, &[vec![first_line(heading)], uses, declarations, deeds, carried].concat());
        let key = heading.module_key().expect("it is a module");
        files.push(ModuleFile { name: format!("{key}.mod"), contents, twins: names_of_twins });
        checksums.insert(key, checksum);
    }
    (files, headers.stale_modules(names, &checksums))
}

fn first_line(Heading { name, ancestry, .. }: &Heading) -> String {
    let Some(Ancestry { module, parent }) = ancestry else { return format!("module {}", name.text) };
    let parent = parent.as_ref().map_or(String::new(), |parent| format!(":{}", parent.text));
    format!("submodule({}{parent}) {}", module.text, name.text)
}
