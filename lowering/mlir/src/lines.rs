//! Line tables for debuggers.

use crate::*;
use melior::ir::attribute::ArrayAttribute;
use std::path::Path;

impl<'c> Emitter<'c, '_> {
    fn file_text(&self, path: &Path) -> String {
        let folder = std::env::current_dir().unwrap_or_default();
        let [path, folder] = [path, &folder].map(|part| self.string(&part.to_string_lossy()));
        format!("#llvm.di_file<{path} in {folder}>")
    }

    /// One for each function, or none. They are parsed together, since only then do they share their unit.
    pub fn debugging_scopes(&mut self) -> Vec<Attribute<'c>> {
        let Some(source) = self.sources.loaded().next().filter(|_| self.options.has_lines) else { return Vec::new() };
        let unit = format!(
            "#llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_Fortran95, file = {}, \
             producer = \"fortile\", isOptimized = {}, emissionKind = Full>",
            self.file_text(source),
            self.options.level > 0
        );
        let subprogram = |(function, number): (&hir::Function, usize)| {
            let (path, line) = self.sources.position(function.span).map_or((source, 0), |at| (at.path, at.line));
            let name = self.program.symbols[function.id].shown_name();
            let (file, name) = (self.file_text(path), self.string(name));
            format!(
                "#llvm.di_subprogram<id = distinct[{number}]<>, compileUnit = {unit}, scope = {file}, name = {name}, \
                 file = {file}, line = {line}, scopeLine = {line}, subprogramFlags = Definition, \
                 type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal>>"
            )
        };
        let all: Vec<String> = self.program.functions.iter().zip(1..).map(subprogram).collect();
        let parsed = ArrayAttribute::try_from(self.parsed(format!("[{}]", all.join(", ")))).expect("it is a list");
        (0..all.len()).filter_map(|position| parsed.element(position).ok()).collect()
    }

    pub fn in_debugging_scope(&mut self, location: Location<'c>, path: &Path) -> Location<'c> {
        let Some(mut scope) = self.subprogram else { return location };
        let own = self.frame.function.and_then(|function| self.sources.position(function.span));
        if own.is_some_and(|own| own.path != path) {
            scope = llvm::scope_in_file(self.context, scope, self.parsed(self.file_text(path)));
        }
        Location::fused(self.context, &[location], scope)
    }
}
