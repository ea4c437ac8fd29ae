//! Each file in `sources/` is a table of small programs, set apart by lines of `!---`. A line that must draw a
//! diagnostic ends in `! error: TEXT` or `! warning: TEXT`, where TEXT is part of the message, its notes or its help.
//! No other line may draw one.

use fortile_modfile::{Search, Units};
use fortile_source::{Diagnostic, ScanOptions, SourceMap, prescan};
use std::fs;
use std::path::Path;

const SEPARATOR: &str = "!---\n";

/// What the stages say, up to the first that finds an error.
fn diagnose(text: &str, sources: &mut SourceMap) -> Vec<Diagnostic> {
    let file = sources.add("case.f90", text.as_bytes());
    let scan = ScanOptions { openmp: true, builtin_includes: fortile_runtime::MODULES, ..ScanOptions::default() };
    let (statements, mut diagnostics) = prescan(sources, file, &scan);
    let (units, problems) = fortile_syntax::parse(&statements);
    diagnostics.extend(problems);
    let (search, modules) = (Search { builtin_sources: fortile_runtime::MODULES, ..Search::default() }, Units::new());
    let ((names, _), problems) = fortile_modfile::resolve_names(&units, &search, sources, &modules);
    diagnostics.extend(problems);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return diagnostics;
    }
    let (typed, problems) =
        fortile_types::type_file(&names, &fortile_types::Options { openmp: Some(52), ..Default::default() });
    diagnostics.extend(problems);
    if !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(fortile_check::check(&typed.program));
    }
    diagnostics
}

/// The severity and the text that a line expects.
fn expectation(line: &str) -> Option<(&str, &str)> {
    ["error", "warning"]
        .into_iter()
        .find_map(|severity| Some((severity, line.split_once(&format!("! {severity}: "))?.1)))
}

fn full_text(diagnostic: &Diagnostic) -> String {
    let notes = diagnostic.notes.iter().map(|(_, note)| note);
    let parts: Vec<&str> =
        [&diagnostic.message].into_iter().chain(notes).chain(&diagnostic.help).map(String::as_str).collect();
    parts.join("; ")
}

/// How one program falls short, by line.
fn shortfalls(text: &str) -> Vec<(usize, String)> {
    let mut sources = SourceMap::default();
    let mut unmet: Vec<_> =
        (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, expectation(text)?))).collect();
    let mut shortfalls = Vec::new();
    for diagnostic in diagnose(text, &mut sources) {
        let line = sources.position(diagnostic.span).map_or(0, |position| position.line);
        let (severity, said) = (diagnostic.severity.word(), full_text(&diagnostic));
        match unmet.iter().position(|&(at, expected)| at == line && expected.0 == severity && said.contains(expected.1))
        {
            Some(index) => drop(unmet.remove(index)),
            None => shortfalls.push((line, format!("unexpected {severity}: {said}"))),
        }
    }
    shortfalls.extend(unmet.into_iter().map(|(line, (severity, text))| (line, format!("missing {severity}: {text}"))));
    shortfalls
}

#[test]
fn each_line_draws_what_it_expects() {
    let (mut programs, mut failures) = (0, Vec::new());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sources")).unwrap() {
        let path = entry.unwrap().path();
        let mut lines_before = 0;
        for text in fs::read_to_string(&path).unwrap().split(SEPARATOR) {
            for (line, shortfall) in shortfalls(text) {
                failures.push(format!("{}:{}: {shortfall}", path.display(), lines_before + line));
            }
            lines_before += text.lines().count() + 1;
            programs += 1;
        }
    }
    assert!(programs > 0, "no sources were found");
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
