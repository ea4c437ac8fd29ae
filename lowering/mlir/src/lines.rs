//! The locations of ops, and line tables for debuggers.

use crate::builder::Builder;
use crate::context::FunctionContext;
use crate::llvm;
use crate::module::Input;
use fortile_hir as hir;
use fortile_source::Span;
use melior::ir::attribute::ArrayAttribute;
use melior::ir::{Attribute, Location};
use std::path::Path;

/// One for each function, or none. They are parsed together, since only then do they share their unit.
pub fn debugging_scopes<'c>(code: &mut Builder<'c>, input: Input) -> Vec<Attribute<'c>> {
    let Some(source) = input.sources.loaded().next().filter(|_| input.options.has_lines || input.options.finds_vectors)
    else {
        return Vec::new();
    };
    if let Some(version) = input.options.dwarf_version {
        let flags = code.parsed(format!("[#llvm.mlir.module_flag<max, \"Dwarf Version\", {version} : i32>]"));
        code.effect("llvm.module_flags", &[], &[("flags", flags)]);
    }
    let unit = format!(
        "#llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_Fortran95, file = {}, \
             producer = \"fortile\", isOptimized = {}, emissionKind = Full>",
        file_text(code, source),
        input.options.level > 0
    );
    let subprogram = |(function, number): (&hir::Function, usize)| {
        let (path, line) = input.sources.position(function.span).map_or((source, 0), |at| (at.path, at.line));
        let name = input.program.symbols[function.id].shown_name();
        let (file, name) = (file_text(code, path), code.string(name));
        format!(
            "#llvm.di_subprogram<id = distinct[{number}]<>, compileUnit = {unit}, scope = {file}, name = {name}, \
                 file = {file}, line = {line}, scopeLine = {line}, subprogramFlags = Definition, \
                 type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal>>"
        )
    };
    let all: Vec<String> = input.program.functions.iter().zip(1..).map(subprogram).collect();
    let parsed = ArrayAttribute::try_from(code.parsed(format!("[{}]", all.join(", ")))).expect("it is a list");
    (0..all.len()).filter_map(|position| parsed.element(position).ok()).collect()
}

/// Gives the ops to come this place in the source.
pub fn locate(cx: &mut FunctionContext, span: Span) {
    let Some(at) = cx.sources.position(span) else { return };
    cx.code.location = Location::new(cx.code.context, &at.path.to_string_lossy(), at.line, at.column);
    let Some(mut scope) = cx.subprogram else { return };
    if cx.sources.position(cx.function.span).is_some_and(|own| own.path != at.path) {
        let file = file_text(cx.code, at.path);
        scope = llvm::scope_in_file(cx.code.context, scope, cx.code.parsed(file));
    }
    cx.code.location = Location::fused(cx.code.context, &[cx.code.location], scope);
}

fn file_text(code: &Builder, path: &Path) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let [path, folder] = [path, &folder].map(|part| code.string(&part.to_string_lossy()));
    format!("#llvm.di_file<{path} in {folder}>")
}
