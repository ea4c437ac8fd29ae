//! The `fortile` command.

mod arguments;
mod c_sources;
mod compile;
mod database;
mod dependencies;
mod front_end;
mod inputs;
mod job;
mod link;
mod lto;
mod machine;
mod messages;
mod objects;
mod order;
mod output;
mod pipeline;
mod report;
mod scratch;
mod tools;
mod tune;

use arguments::Arguments;
use fortile_source::{Diagnostic, Fallible, SourceMap, Span};
use fortile_timing::Timer;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The passes recurse as deep as the front end's limits let a program nest.
const STACK_BYTES: usize = 1 << 30;

/// An error that belongs to no place in a source.
fn problem(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Span::default(), message)
}

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        messages::say(&format!("fortile: internal error: {}\n", panic.to_string().replace('\n', " ")))
    }));
    if let Err(error) = scratch::remove_on_signals() {
        return messages::status(Err(problem(format!("cannot watch for signals: {error}"))));
    }
    match std::env::args_os().nth(1).as_ref().and_then(|word| word.to_str()) {
        Some("report") => return tool(report::run),
        Some("tune") => return tool(tune::run),
        _ => {}
    }
    let arguments = match Arguments::read() {
        Ok(arguments) => arguments,
        Err(status) => return status,
    };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let outcome = pool
        .map_err(|error| problem(error.to_string()))
        .and_then(|pool| pool.install(|| std::panic::catch_unwind(|| run(&arguments)).unwrap_or(Ok(false))));
    let succeeded = outcome.unwrap_or_else(|error| {
        messages::say(&messages::shown(&error, &SourceMap::default(), &arguments));
        false
    });
    ExitCode::from(u8::from(!succeeded))
}

fn tool<Options: clap::Parser>(run: fn(Options) -> Fallible) -> ExitCode {
    match Options::try_parse_from(std::env::args_os().skip(1)) {
        Ok(options) => messages::status(run(options)),
        Err(error) => arguments::shown(&error, &error.to_string()),
    }
}

/// Whether all went well. Errors in sources are reported here.
fn run(arguments: &Arguments) -> Result<bool, Diagnostic> {
    if arguments.dumpversion || arguments.dumpmachine {
        let answer = if arguments.dumpversion { env!("CARGO_PKG_VERSION") } else { link::TRIPLE };
        return output::write(None, format!("{answer}\n").as_bytes()).map(|()| true);
    }
    if arguments.verbose {
        messages::say(concat!("fortile ", env!("CARGO_PKG_VERSION"), "\n"));
    }
    arguments
        .warnings
        .iter()
        .for_each(|warning| messages::say(&messages::shown(warning, &SourceMap::default(), arguments)));
    let inputs = inputs::classify(arguments)?;
    if inputs.is_empty() {
        return Ok(true);
    }
    let scratch = scratch::folder().map_err(|error| problem(format!("cannot make a temporary folder: {error}")))?;
    let destination = |number: usize, source: &Path| {
        if arguments.links() { Some(scratch.path().join(format!("{number}.o"))) } else { arguments.destination(source) }
    };
    let mut objects: Vec<PathBuf> = inputs
        .iter()
        .enumerate()
        .map(|(number, input)| {
            let is_compiled = input.source.is_some() || input.is_c();
            destination(number, &input.path).filter(|_| is_compiled).unwrap_or(input.path.clone())
        })
        .collect();
    for (number, input) in inputs.iter().enumerate().filter(|pair| pair.1.is_c()) {
        let object = destination(number, &input.path).ok_or_else(|| problem("'cc' needs a file for its object"))?;
        c_sources::compile(&input.path, &object, scratch.path(), arguments)?;
    }
    for wave in order::waves(&inputs, arguments) {
        let compile = |&number: &usize| {
            compile::file(&inputs[number], destination(number, &inputs[number].path).as_deref(), arguments)
        };
        let reports: Vec<compile::Report> = wave.par_iter().map(compile).collect();
        reports.iter().try_for_each(compile::Report::print)?;
        if reports.iter().any(|report| report.failed) {
            return Ok(false);
        }
    }
    if arguments.links() {
        let timer = Timer::default();
        if arguments.flto {
            timer.time("inline across objects", || lto::recompile(&mut objects, scratch.path(), arguments))?;
        }
        let support = timer.time("runtime support", || support(scratch.path(), arguments))?;
        timer.time("link", || link::link(&objects, &support, scratch.path(), arguments))?;
        if arguments.ftime_report {
            messages::say(&format!("time for linking:\n{timer}"));
        }
    }
    Ok(true)
}

/// Puts in `folder` the parts of the runtime that the compiler carries and the program needs.
fn support(folder: &Path, arguments: &Arguments) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut support = Vec::new();
    // CMake names libomp when it links, and leaves out -fopenmp.
    if arguments.fopenmp || arguments.files.iter().any(|file| file.ends_with("libomp.so")) {
        let (name, text) = fortile_runtime::OPENMP;
        let sanitizes = if arguments.sanitizer() == Some(fortile_mlir::Sanitizer::Thread) {
            "#define SANITIZES_THREADS\n"
        } else {
            ""
        };
        support.push(folder.join("openmp.o"));
        output::write(Some(&support[0]), &compile::carried(name, &format!("{sanitizes}{text}"))?)?;
    }
    let has_openmp = !support.is_empty();
    for (name, text) in arguments.carried_sources() {
        let object = folder.join(name).with_extension("o");
        output::write(Some(&object), &compile::carried(name, text)?)?;
        support.push(object);
    }
    if has_openmp || arguments.fprofile_loops || arguments.prints_backtraces() {
        // With the extension of an archive, CMake would take it for a library that lasts.
        let library = folder.join("runtime");
        output::write(Some(&library), fortile_runtime::OFFLOAD_LIBRARY)?;
        support.push(library);
    }
    Ok(support)
}
