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
    let is_compiled_alone = arguments.product().is_some() && !arguments.links();
    let object = arguments.destination(source).filter(|_| is_compiled_alone).unwrap_or(beside);
    let mut targets = arguments.rule_targets.clone();
    targets.extend(arguments.quoted_rule_targets.iter().map(|path| escaped(path)));
    if targets.is_empty() {
        targets.extend([&object].into_iter().chain(modules).map(|path| escaped(path)));
    }
    let read: Vec<String> = sources.loaded().map(escaped).collect();
    let mut text = format!("{}: {}\n", targets.join(" "), read.join(" \\\n  "));
    if arguments.empty_rules {
        text.extend(sources.loaded().filter(|&file| file != source).map(|file| format!("{}:\n", escaped(file))));
    }
    let usual = if arguments.only_rule { arguments.output.clone() } else { Some(object.with_extension("d")) };
    let path = arguments.rule_file.clone().or(usual).filter(|path| path != Path::new("-"));
    output::write(path.as_deref(), text.as_bytes())
}
