//! Writes what a source's object depends on, as a rule for `make`.

use crate::{Arguments, output};
use fortile_source::{Diagnostic, SourceMap};
use std::path::{Path, PathBuf};

fn escaped(path: &Path) -> String {
    path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

/// `modules` are the module files that were written.
pub fn write(source: &Path, modules: &[PathBuf], sources: &SourceMap, arguments: &Arguments) -> Result<(), Diagnostic> {
    let beside = Path::new(source.file_name().unwrap_or_default()).with_extension("o");
    let object = arguments.destination(source).filter(|_| !arguments.links()).unwrap_or(beside);
    let targets: Vec<String> = match &arguments.rule_targets[..] {
        [] => [&object].into_iter().chain(modules).map(|path| escaped(path)).collect(),
        named => named.to_vec(),
    };
    let read: Vec<String> = sources.loaded().map(escaped).collect();
    let mut text = format!("{}: {}\n", targets.join(" "), read.join(" \\\n  "));
    text.extend(read[1..].iter().filter(|_| arguments.empty_rules).map(|file| format!("{file}:\n")));
    output::write(Some(&arguments.rule_file.clone().unwrap_or(object.with_extension("d"))), text.as_bytes())
}
