//! The state of one file's analysis, and its entry point.

use crate::scope::{Scope, ScopeId};
use crate::statements::Flow;
use crate::*;
use fortile_source::{Diagnostic, Fallible, SourceMap};
use fortile_syntax::ast;
use la_arena::Arena;
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub module_dirs: Vec<PathBuf>,
    /// The sources of the intrinsic modules and headers, by file name.
    pub builtin_sources: &'static [(&'static str, &'static str)],
    /// The version of OpenMP times ten, if it is on.
    pub openmp: Option<u32>,
    /// The properties of a context selector that hold for every device; none if there is no offload.
    pub device_traits: Vec<&'static str>,
    pub implicit_none: bool,
    pub default_real_8: bool,
    /// Whether no local variable is static unless it is saved.
    pub all_recursive: bool,
    pub concurrency: Concurrency,
    /// What `compiler_options` gives.
    pub command_line: String,
}

pub struct ModuleFile {
    pub name: String,
    pub contents: Vec<u8>,
}

/// The program is usable only if no diagnostic is an error.
pub struct Analysis {
    pub program: Program,
    pub module_files: Vec<ModuleFile>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn analyse(units: &[ast::Unit], sources: &mut SourceMap, options: &Options) -> Analysis {
    let mut scopes = Arena::new();
    let scope = scopes.alloc(Scope::global(options));
    let mut analyser = Analyser {
        program: Program::default(),
        sources,
        options,
        scopes,
        scope,
        modules: HashMap::new(),
        module_files: Vec::new(),
        owners: HashMap::new(),
        procedure_scopes: HashMap::new(),
        commons: HashMap::new(),
        importing: false,
        flow: Flow::default(),
        omp: omp::State::default(),
        diagnostics: Vec::new(),
    };
    units.iter().for_each(|unit| analyser.program_unit(unit));
    Analysis { program: analyser.program, module_files: analyser.module_files, diagnostics: analyser.diagnostics }
}

pub(crate) struct Analyser<'a> {
    pub program: Program,
    pub sources: &'a mut SourceMap,
    pub options: &'a Options,
    pub scopes: Arena<Scope>,
    pub scope: ScopeId,
    pub modules: HashMap<String, modules::Module>,
    pub module_files: Vec<ModuleFile>,
    pub owners: HashMap<SymbolId, ScopeId>,
    pub procedure_scopes: HashMap<SymbolId, ScopeId>,
    /// By link name: a common block is one area however often it is declared, and entries share their saved variables.
    pub commons: HashMap<String, AreaId>,
    /// Whether a module file is being read.
    pub importing: bool,
    pub flow: Flow,
    pub omp: omp::State,
    pub diagnostics: Vec<Diagnostic>,
}

impl Analyser<'_> {
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.program.symbols[id]
    }

    pub fn symbol_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.program.symbols[id]
    }

    /// Records an error and goes on.
    pub fn recover<T>(&mut self, outcome: Fallible<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(error)).ok()
    }
}
