//! Each test types a small program, and asks the analyses about it.

mod affine;
mod effects;
mod nests;
mod races;
mod summaries;

use fortile_modfile::{Search, Units};
use fortile_source::{ScanOptions, SourceMap, prescan};
use fortile_tree::Program;

fn typed(text: &str) -> Program {
    let mut sources = SourceMap::default();
    let file = sources.add("case.f90", text.as_bytes());
    let scan = ScanOptions { openmp: true, builtin_includes: fortile_runtime::MODULES, ..ScanOptions::default() };
    let (statements, mut diagnostics) = prescan(&mut sources, file, &scan);
    let (units, problems) = fortile_syntax::parse(&statements);
    diagnostics.extend(problems);
    let (search, modules) = (Search { builtin_sources: fortile_runtime::MODULES, ..Search::default() }, Units::new());
    let ((names, _), problems) = fortile_modfile::resolve_names(&units, &search, &mut sources, &modules);
    diagnostics.extend(problems);
    let (typed, problems) =
        fortile_types::type_file(&names, &fortile_types::Options { openmp: Some(52), ..Default::default() });
    diagnostics.extend(problems);
    assert_eq!(diagnostics, [], "in\n{text}");
    typed.program
}
