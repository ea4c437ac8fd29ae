//! `use`: finds a module, reads its file, and brings in its names.

use crate::analyser::Analyser;
use crate::module_writer::{HEADER, checksum};
use crate::scope::ScopeId;
use crate::*;
use fortile_source::{Diagnostic, Fallible, FileId, ScanOptions, fail, prescan};
use fortile_syntax::ast::{Name, Use};

/// Made from the library's `mpif.h`, since its module file is another compiler's.
const MPI: &str = "mpi";

#[derive(Clone, Default)]
pub(crate) struct Module {
    /// Absent while the module is being read.
    pub scope: Option<ScopeId>,
    pub checksum: u64,
    pub is_intrinsic: bool,
}

impl Analyser<'_> {
    pub fn finish_module(&mut self, name: &Name, scope: ScopeId) {
        let mut module = self.modules.remove(&name.text).unwrap_or_default();
        if !self.importing {
            self.program.own_modules.push(name.text.clone());
            if module.scope.is_some() {
                self.diagnostics.push(Diagnostic::error(
                    name.span,
                    format!("module '{}' is defined twice, or used before its definition", name.text),
                ));
            }
            if !self.diagnostics.iter().any(Diagnostic::is_error) {
                let (contents, sum) = self.module_file(&name.text, scope);
                self.module_files.push(ModuleFile { name: format!("{}.mod", name.text), contents });
                module.checksum = sum;
            }
        }
        self.modules.insert(name.text.clone(), Module { scope: Some(scope), ..module });
    }

    pub fn find_module(&mut self, statement: &Use) -> Fallible<ScopeId> {
        let name = &statement.module;
        if !self.modules.contains_key(&name.text) {
            let nature = statement.nature.as_ref().map(|nature| nature.text.as_str());
            let builtin =
                self.options.builtin_sources.iter().find(|source| source.0.strip_suffix(".f90") == Some(&name.text));
            let candidates = self.options.module_dirs.iter().map(|folder| folder.join(format!("{}.mod", name.text)));
            let path = candidates.filter(|_| nature != Some("intrinsic")).find(|path| path.is_file());
            // Another compiler's omp_lib.mod on the include path does not replace ours, but an mpi.mod that we can read does.
            let is_readable = |path: &std::path::PathBuf| {
                std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(format!("\u{feff}{HEADER}").as_bytes()))
            };
            let prefers_file =
                if name.text == MPI { path.as_ref().is_some_and(is_readable) } else { nature == Some("non_intrinsic") };
            match (builtin.filter(|_| !prefers_file), path) {
                (Some((file, text)), _) => {
                    let file = self.sources.add(file, text.as_bytes());
                    self.read_module(name, file, Module { is_intrinsic: true, ..Module::default() })?;
                }
                (None, Some(path)) => {
                    let bad =
                        |why: String| Diagnostic::error(name.span, format!("cannot use '{}': {why}", path.display()));
                    let file = self.sources.load(&path).map_err(|error| bad(error.to_string()))?;
                    let checksum = verified_checksum(self.sources.bytes(file))
                        .map_err(|why| bad(why.into()).with_help("compile that module again with fortile"))?;
                    self.read_module(name, file, Module { checksum, ..Module::default() })?;
                }
                (None, None) => {
                    let error = Diagnostic::error(name.span, format!("cannot find module '{}'", name.text));
                    let builtins =
                        self.options.builtin_sources.iter().filter_map(|source| source.0.strip_suffix(".f90"));
                    let known = builtins.chain(self.modules.keys().map(String::as_str));
                    return Err(error
                        .with_help("compile it first, and name its folder with -I")
                        .suggesting(&name.text, known));
                }
            }
        }
        self.modules[&name.text].scope.map_or_else(
            || fail(name.span, format!("module '{}' uses itself, or its file defines another module", name.text)),
            Ok,
        )
    }

    pub fn read_module(&mut self, name: &Name, file: FileId, module: Module) -> Fallible {
        self.modules.insert(name.text.clone(), module);
        let options = ScanOptions {
            openmp: true,
            builtin_includes: self.options.builtin_sources,
            include_dirs: self.options.module_dirs.clone(),
            ..ScanOptions::default()
        };
        let (statements, mut problems) = prescan(self.sources, file, &options);
        let (units, more) = fortile_syntax::parse_module_file(&statements);
        problems.extend(more);
        let outer = (
            std::mem::replace(&mut self.importing, true),
            std::mem::take(&mut self.flow),
            std::mem::take(&mut self.omp),
            std::mem::take(&mut self.diagnostics),
        );
        self.within(self.global_scope(), |this| units.iter().for_each(|unit| this.program_unit(unit)));
        problems.append(&mut self.diagnostics);
        (self.importing, self.flow, self.omp, self.diagnostics) = outer;
        for (needed, sum) in needs(self.sources.bytes(file)) {
            if self.modules.get(&needed).is_some_and(|found| !found.is_intrinsic && found.checksum != sum) {
                let error = Diagnostic::error(
                    name.span,
                    format!("module '{}' was compiled against another version of module '{needed}'", name.text),
                );
                return Err(error.with_help("compile it again"));
            }
        }
        match problems.into_iter().find(Diagnostic::is_error) {
            Some(problem) => Err(Diagnostic::error(name.span, format!("cannot use module '{}'", name.text))
                .with_note(problem.span, problem.message)),
            None => Ok(()),
        }
    }

    pub fn use_module(&mut self, statement: &Use) -> Fallible {
        let source = self.find_module(statement)?;
        if statement.module.text == MPI && self.modules[MPI].is_intrinsic {
            // mpif.h declares none of the subroutines that an only list may name.
            for name in
                statement.renames.iter().map(|rename| &rename.original).filter(|name| name.text.starts_with("mpi_"))
            {
                self.within(source, |this| this.declare(name, Class::Procedure(None))).ok();
            }
        }
        let module = &self.scopes[source];
        let is_visible = |name: &str| self.importing || !module.is_private(name);
        let mut wanted = Vec::new();
        for rename in &statement.renames {
            let original = &rename.original;
            let Some(&symbol) = module.names.get(&original.text).filter(|_| is_visible(&original.text)) else {
                let what = if module.names.contains_key(&original.text) { "is private to" } else { "is not in" };
                let error = Diagnostic::error(
                    original.span,
                    format!("'{}' {what} module '{}'", original.text, statement.module.text),
                );
                return Err(error.suggesting(&original.text, module.names.keys().map(String::as_str)));
            };
            wanted.push((rename.local.clone(), symbol));
            // A reduction is renamed with its operator.
            let [old, new] = [original, &rename.local].map(|name| name.text.replacen("operator(", "reduction(", 1));
            wanted.extend(
                module
                    .names
                    .get(&old)
                    .filter(|_| old != original.text && old != new)
                    .map(|&reduction| (Name { text: new, span: original.span }, reduction)),
            );
        }
        let is_renamed = |name: &str| statement.renames.iter().any(|rename| rename.original.text == name);
        for (name, &symbol) in &module.names {
            // A declared reduction has no name that an only list could give.
            let comes_along = matches!(self.symbol(symbol).class, Class::Directives(_));
            if comes_along || (!statement.only && !module.is_private(name) && !is_renamed(name)) {
                wanted.push((Name { text: name.clone(), span: statement.module.span }, symbol));
            }
        }
        self.current().uses.push(statement.module.text.clone());
        wanted.into_iter().try_for_each(|(name, symbol)| self.bring_in(&name, symbol))
    }

    fn bring_in(&mut self, name: &Name, symbol: SymbolId) -> Fallible {
        let Some(earlier) = self.current().names.get(&name.text).copied().filter(|&earlier| earlier != symbol) else {
            self.current().names.insert(name.text.clone(), symbol);
            return Ok(());
        };
        let (old, new) = (self.symbol(earlier), self.symbol(symbol));
        let merged = match (&old.class, &new.class) {
            (Class::Generic(..) | Class::Procedure(_) | Class::Type(_), Class::Generic(specifics, ty)) => {
                return self.extend_generic(name, specifics.clone(), *ty);
            }
            (Class::Generic(..), Class::Procedure(_) | Class::Type(_))
            | (Class::Common(_), _)
            | (Class::Intrinsic(_), Class::Intrinsic(_)) => return Ok(()),
            (Class::Directives(first), Class::Directives(second)) => Class::Directives([&first[..], second].concat()),
            (Class::Procedure(_), Class::Procedure(_)) if old.link_name.is_some() && old.link_name == new.link_name => {
                return Ok(());
            }
            _ if old.module == self.scopes[self.scope].module
                && self.owners[&earlier] == self.scope
                && !matches!(old.class, Class::Unusable(_)) =>
            {
                return Err(self.redeclared(name, earlier));
            }
            _ => {
                let [first, second] = [old, new].map(|symbol| symbol.module.clone().unwrap_or_default());
                Class::Unusable(format!(
                    "'{}' is ambiguous: modules '{first}' and '{second}' both provide it",
                    name.text
                ))
            }
        };
        let id = self.new_symbol(name, merged);
        self.current().names.insert(name.text.clone(), id);
        Ok(())
    }
}

fn verified_checksum(bytes: &[u8]) -> Result<u64, &'static str> {
    let foreign = "it is not a module file in version 1 of the format of fortile and flang";
    let (written, body) =
        bytes.strip_prefix(HEADER.as_bytes()).and_then(|rest| rest.split_at_checked(17)).ok_or(foreign)?;
    let sum = checksum(body);
    if written == format!("{sum:016x}\n").as_bytes() { Ok(sum) } else { Err("its checksum is wrong") }
}

/// The modules that a module file names in its `!need$` lines, with their checksums.
fn needs(bytes: &[u8]) -> Vec<(String, u64)> {
    let need = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["!need$", sum, "n", name] => Some((name.to_string(), u64::from_str_radix(sum, 16).ok()?)),
        _ => None,
    };
    String::from_utf8_lossy(bytes).lines().filter_map(need).collect()
}
