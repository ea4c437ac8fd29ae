//! Finds the file of a module that a source uses, and parses it.

use crate::header::{self, Checksum, Header};
use crate::write::{Bodies, COMMENT, DEEDS, EXTERNAL, holder};
use crate::{gfortran, specifics};
use fortile_names::{Library, ModuleSource, Names, Provenance, SPECIFICS_MODULE};
use fortile_source::{Diagnostic, Fallible, FileId, ScanOptions, SourceMap, Span, fail, prescan};
use fortile_syntax::ast::{Name, Nature, Unit};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// Made from the library's `mpif.h` where it has no module file that can be read.
const MPI: &str = "mpi";

#[derive(Clone, Debug, Default)]
pub struct Search {
    pub folders: Vec<PathBuf>,
    /// The sources of the intrinsic modules and headers, by file name.
    pub builtin_sources: &'static [(&'static str, &'static str)],
    pub bodies: Bodies,
    /// The texts of external procedures that may be inlined, by their link names. Module files bring more.
    pub externals: BTreeMap<String, String>,
}

impl Search {
    pub(crate) fn file_of(&self, module: &str) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(format!("{module}.mod"))).find(|path| path.is_file())
    }
}

/// Holds the parse trees of the modules, which names point into.
pub type Units = typed_arena::Arena<Unit>;

/// What the module files that have been read say in comments.
#[derive(Default)]
pub struct Headers {
    by_module: HashMap<String, Header>,
    /// By the link names of procedures.
    pub deeds: HashMap<String, String>,
}

/// Settles the names of a file, reading the modules that it uses into `modules`.
pub fn resolve_names<'a>(
    units: &'a [Unit],
    search: &Search,
    sources: &mut SourceMap,
    modules: &'a Units,
) -> ((Names<'a>, Headers), Vec<Diagnostic>) {
    let mut library = ModuleLibrary {
        search,
        sources,
        units: modules,
        headers: Headers::default(),
        exports: gfortran::Exports::default(),
        externals: search.externals.clone(),
    };
    let (names, mut diagnostics) = fortile_names::resolve(units, &mut library);
    diagnostics.extend(library.headers.stale_modules(&names, &library.headers.checksums()));
    ((names, library.headers), diagnostics)
}

struct ModuleLibrary<'a, 's> {
    search: &'s Search,
    sources: &'s mut SourceMap,
    units: &'a Units,
    headers: Headers,
    exports: gfortran::Exports,
    externals: BTreeMap<String, String>,
}

impl<'a> Library<'a> for ModuleLibrary<'a, '_> {
    fn find(&mut self, module: &Name, nature: Option<Nature>, defined: &[&str]) -> Fallible<ModuleSource<'a>> {
        if module.text == SPECIFICS_MODULE {
            let file = self.sources.add(SPECIFICS_MODULE, specifics::source().as_bytes());
            return self.parse(module, file, Provenance::Intrinsic);
        }
        if let Some(text) = self.externals.values().find(|text| holder(text) == Some(&module.text)) {
            let file = self.sources.add(&module.text, text.as_bytes());
            return self.parse(module, file, Provenance::ModuleFile);
        }
        let search = self.search;
        let builtins =
            || search.builtin_sources.iter().filter_map(|source| Some((source.0.strip_suffix(".f90")?, source)));
        let path = search.file_of(&module.text).filter(|_| nature != Some(Nature::Intrinsic));
        // Another compiler's omp_lib.mod on the include path does not replace ours, but an mpi.mod that we can read does.
        let (prefers_file, provenance) = if module.text == MPI {
            (
                path.as_ref().is_some_and(|path| {
                    std::fs::read(path).is_ok_and(|file| header::is_ours(&file) || gfortran::is_theirs(&file))
                }),
                Provenance::MpiHeader,
            )
        } else {
            (nature == Some(Nature::NonIntrinsic), Provenance::Intrinsic)
        };
        match (builtins().find(|builtin| builtin.0 == module.text && !prefers_file), path) {
            (Some((_, (file_name, text))), _) => {
                let file = self.sources.add(file_name, text.as_bytes());
                self.parse(module, file, provenance)
            }
            (None, Some(path)) => self.read_file(module, &path),
            (None, None) => Err(Diagnostic::error(module.span, format!("cannot find module '{}'", module.text))
                .with_help("compile it first, and name its folder with -I")
                .suggesting(&module.text, builtins().map(|builtin| builtin.0).chain(defined.iter().copied()))),
        }
    }

    fn external_bodies(&self) -> Vec<(String, Name)> {
        let holder = |text: &str| Some(Name { text: holder(text)?.into(), span: Span::default() });
        self.externals.iter().filter_map(|(link_name, text)| Some((link_name.clone(), holder(text)?))).collect()
    }
}

impl<'a> ModuleLibrary<'a, '_> {
    fn read_file(&mut self, module: &Name, path: &Path) -> Fallible<ModuleSource<'a>> {
        let unusable = |why: &str| Diagnostic::error(module.span, format!("cannot use '{}': {why}", path.display()));
        let stored = std::fs::read(path).map_err(|error| unusable(&error.to_string()))?;
        if gfortran::is_theirs(&stored) {
            let text = gfortran::translate(&module.text, &stored, self.search, &mut self.exports).map_err(unusable)?;
            self.headers
                .by_module
                .insert(module.text.clone(), Header { checksum: header::checksum(&stored), needs: Vec::new() });
            let file = self.sources.add(path, text.as_bytes());
            return self.parse(module, file, Provenance::ModuleFile);
        }
        let file = self.sources.load(path).map_err(|error| unusable(&error.to_string()))?;
        let header = Header::read(self.sources.bytes(file))
            .map_err(|why| unusable(why).with_help("compile that module again with fortile"))?;
        self.headers.by_module.insert(module.text.clone(), header);
        let (text, comment) = (String::from_utf8_lossy(self.sources.bytes(file)), format!("\n{COMMENT}"));
        let deeds = text.lines().filter_map(|line| line.strip_prefix(DEEDS)?.split_once(' '));
        self.headers.deeds.extend(deeds.map(|(procedure, words)| (procedure.into(), words.into())));
        let externals = text.lines().filter_map(|line| line.strip_prefix(EXTERNAL)?.split_once(' '));
        let externals = Vec::from_iter(externals.filter(|_| self.search.bodies == Bodies::Included));
        for lines in externals.chunk_by(|one, next| one.0 == next.0) {
            self.externals.insert(lines[0].0.into(), lines.iter().flat_map(|line| [line.1, "\n"]).collect());
        }
        if self.search.bodies == Bodies::Included && text.contains(&comment) {
            let uncommented = text.replace(&comment, "\n");
            let whole = self.sources.add(path, uncommented.as_bytes());
            return self.parse(module, whole, Provenance::ModuleFile);
        }
        self.parse(module, file, Provenance::ModuleFile)
    }

    fn parse(&mut self, module: &Name, file: FileId, provenance: Provenance) -> Fallible<ModuleSource<'a>> {
        let options = ScanOptions {
            openmp: true,
            builtin_includes: self.search.builtin_sources,
            include_dirs: self.search.folders.clone(),
            ..ScanOptions::default()
        };
        let (statements, scan_problems) = prescan(self.sources, file, &options);
        let (units, problems) = fortile_syntax::parse_module_file(&statements);
        if let Some(problem) = scan_problems.into_iter().chain(problems).find(Diagnostic::is_error) {
            let error = Diagnostic::error(module.span, format!("cannot use module '{}'", module.text));
            return Err(error.with_note(problem.span, problem.message));
        }
        match units.into_iter().find(|unit| unit.heading.module_key().as_ref() == Some(&module.text)) {
            Some(unit) => Ok(ModuleSource { unit: self.units.alloc(unit), provenance }),
            None => fail(module.span, format!("the file of module '{}' defines another module", module.text)),
        }
    }
}

impl Headers {
    pub(crate) fn checksums(&self) -> HashMap<String, Checksum> {
        self.by_module.iter().map(|(name, header)| (name.clone(), header.checksum)).collect()
    }

    /// An error for each file that was compiled against a module with another checksum.
    pub(crate) fn stale_modules(&self, names: &Names, checksums: &HashMap<String, Checksum>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (name, module) in &names.modules {
            let mut needs = self.by_module.get(name).into_iter().flat_map(|header| &header.needs);
            if let Some((needed, _)) =
                needs.find(|(needed, sum)| checksums.get(needed).is_some_and(|found| found != sum))
            {
                let message = format!("module '{name}' was compiled against another version of module '{needed}'");
                errors.push(Diagnostic::error(module.span, message).with_help("compile it again"));
            }
        }
        errors
    }
}
