//! Compiles one source: reads it, runs the pipeline, and writes what comes out.

use crate::arguments::Language;
use crate::inputs::{self, Input};
use crate::job::{Job, Staged};
use crate::{Arguments, dependencies, lto, messages, output, pipeline, problem};
use fortile_source::{Diagnostic, Fallible};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// What a job has to say. It is held back so that the order does not depend on threads.
pub struct Report {
    dumps: String,
    messages: String,
    pub failed: bool,
}

impl Report {
    pub fn print(&self) -> Fallible {
        let outcome = output::write(None, self.dumps.as_bytes());
        messages::say(&self.messages);
        outcome
    }
}

pub fn file(input: &Input, destination: Option<&Path>, arguments: &Arguments) -> Report {
    let mut job = Job::new(arguments);
    let failed = compile_and_write(&mut job, input, destination).is_err();
    let shown = |diagnostic| messages::shown(&diagnostic, &job.sources, arguments);
    let mut messages: String = worth_showing(job.diagnostics, arguments.fmax_errors).into_iter().map(shown).collect();
    if arguments.ftime_report {
        messages += &format!("time for {}:\n{}", input.path.display(), job.timer);
    }
    Report { dumps: job.dumps, messages, failed }
}

/// The object of a source that the compiler carries.
pub fn carried(name: &str, text: &str) -> Result<Vec<u8>, Diagnostic> {
    let arguments = Arguments::from_words(["fortile", "--fopenmp", "-O1"]).expect("these are valid");
    let options = inputs::scan_options(Path::new(name), Language::None, &arguments).expect("it is a source");
    let mut job = Job::new(&arguments);
    let file = job.sources.add(name, text.as_bytes());
    let object = pipeline::run(&mut job, file, &options).ok().and_then(|products| products.code);
    object.ok_or_else(|| problem(format!("internal error: {}", job.diagnostics[0].render(&job.sources, false))))
}

fn compile_and_write(job: &mut Job, input: &Input, destination: Option<&Path>) -> Staged {
    let arguments = job.arguments;
    let unreadable = |error| problem(format!("cannot read '{}': {error}", input.path.display()));
    let file = input.load(&mut job.sources).map_err(|error| job.fail(unreadable(error)))?;
    let products = pipeline::run(job, file, input.source.as_ref().expect("only sources are compiled"))?;

    let folder = arguments.module_dir.clone().unwrap_or_default();
    let paths: Vec<PathBuf> = products.exports.module_files.iter().map(|module| folder.join(&module.name)).collect();
    for (path, module) in paths.iter().zip(&products.exports.module_files) {
        output::update(path, &module.contents).map_err(|error| job.fail(error))?;
    }
    if arguments.writes_rule || arguments.only_rule {
        dependencies::write(&input.path, &paths, &job.sources, arguments).map_err(|error| job.fail(error))?;
    }
    if let Some(mut bytes) = products.code {
        if lto::is_recorded(job, input) {
            bytes = lto::with_record(bytes, job, input, &products.exports).map_err(|error| job.fail(error))?;
        }
        output::write(destination, &bytes).map_err(|error| job.fail(error))?;
    }
    Ok(())
}

fn worth_showing(mut diagnostics: Vec<Diagnostic>, most_errors: usize) -> Vec<Diagnostic> {
    // What is analysed twice, such as a procedure with several entries, is reported once.
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    if let Some((cut, _)) = diagnostics.iter().enumerate().filter(|entry| entry.1.is_error()).nth(most_errors)
        && most_errors > 0
    {
        diagnostics.splice(
            cut..,
            [problem(format!("stopping after {most_errors} error{}", if most_errors == 1 { "" } else { "s" }))],
        );
    }
    diagnostics
}
