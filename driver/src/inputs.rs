//! Tells sources from objects, and how each source is to be read.

use crate::arguments::Language;
use crate::{Arguments, c_sources, problem};
use chrono::{DateTime, Local};
use fortile_source::{Diagnostic, FileId, Form, ScanOptions, SourceMap};
use std::io;
use std::path::{Path, PathBuf};

pub struct Input {
    pub path: PathBuf,
    /// Absent for a file that is not Fortran.
    pub source: Option<ScanOptions>,
}

impl Input {
    pub fn is_piped(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn is_c(&self) -> bool {
        self.source.is_none() && c_sources::is_named_so(&self.path)
    }

    pub fn load(&self, sources: &mut SourceMap) -> io::Result<FileId> {
        if self.is_piped() { sources.read("<stdin>", io::stdin()) } else { sources.load(&self.path) }
    }
}

/// The dates that `_OPENMP` stands for.
const OPENMP_DATES: [(u32, &str); 4] = [(45, "201511"), (50, "201811"), (51, "202011"), (52, "202111")];

/// Build systems choose flags by the compiler that they detect, and flang's are the right ones.
const MACROS: [(&str, &str); 7] = [
    ("__linux__", "1"),
    ("__x86_64__", "1"),
    ("__FORTILE__", "1"),
    ("__flang__", "1"),
    ("__flang_major__", "22"),
    ("__flang_minor__", "1"),
    ("__flang_patchlevel__", "0"),
];

pub fn classify(arguments: &Arguments) -> Result<Vec<Input>, Diagnostic> {
    let inputs: Vec<Input> = arguments
        .files
        .iter()
        .zip(&arguments.languages)
        .map(|(path, &language)| Input { path: path.clone(), source: scan_options(path, language, arguments) })
        .collect();
    for input @ Input { path, source } in inputs.iter().filter(|input| !input.is_piped()) {
        let own = path.canonicalize().map_err(|error| problem(format!("cannot read '{}': {error}", path.display())))?;
        if arguments.output.as_ref().is_some_and(|output| output.canonicalize().is_ok_and(|output| output == own)) {
            return Err(problem(format!("the output would overwrite the input '{}'", path.display())));
        }
        let goes_to_cc = input.is_c() && arguments.product() == Some(fortile_mlir::Output::Object);
        if source.is_none() && !arguments.links() && !goes_to_cc {
            return Err(problem(format!("'{}' is not a Fortran source", path.display()))
                .with_help("name it .f90 or .f, or .F90 or .F to preprocess it, or pass -x f95"));
        }
    }
    let gpus = (arguments.devices().kinds() & fortile_abi::Kinds::GPU).iter().count();
    if arguments.offload_device_only && (gpus != 1 || arguments.product() == Some(fortile_mlir::Output::Object)) {
        return Err(problem("--offload-device-only needs -S, -emit-llvm or -emit-mlir, and one of sm_NN and spirv64"));
    }
    if arguments.links_statically && arguments.fopenmp && arguments.links() {
        return Err(problem("not supported: -static with -fopenmp, since libomp is a shared library"));
    }
    match inputs.len() {
        0 if !arguments.verbose => Err(problem("no input files")),
        2.. if arguments.output.is_some() && !arguments.links() => {
            Err(problem("-o names one output, but each of several sources has its own"))
        }
        _ => Ok(inputs),
    }
}

/// A build that must be reproducible gives the time in `SOURCE_DATE_EPOCH`.
fn clock_macros() -> [(String, Option<String>); 2] {
    let given =
        std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|text| DateTime::from_timestamp(text.parse().ok()?, 0));
    let now = given.map_or_else(|| Local::now().naive_local(), |time| time.naive_utc());
    [("__DATE__", "%b %e %Y"), ("__TIME__", "%T")]
        .map(|(name, form)| (name.into(), Some(format!("\"{}\"", now.format(form)))))
}

/// The form of a source, and whether it is preprocessed.
fn by_name(path: &Path) -> Option<(Form, bool)> {
    let extension = path.extension()?.to_str()?;
    let form = match extension.to_ascii_lowercase().as_str() {
        "f" | "for" | "ftn" | "f77" | "fpp" => Form::Fixed,
        "f90" | "f95" | "f03" | "f08" | "f18" => Form::Free,
        _ => return None,
    };
    Some((form, extension.starts_with('F') || extension == "fpp"))
}

pub fn scan_options(path: &Path, language: Language, arguments: &Arguments) -> Option<ScanOptions> {
    let named_form = by_name(path).map_or(Form::Free, |named| named.0);
    let (form, preprocess) = match language {
        // Makefiles run templates of any name through the preprocessor.
        Language::None if arguments.preprocess_only || path == Path::new("-") => (named_form, true),
        Language::None => by_name(path)?,
        Language::F95 => (named_form, false),
        Language::F95CppInput => (named_form, true),
        Language::F77 => (Form::Fixed, false),
        Language::F77CppInput => (Form::Fixed, true),
    };
    let openmp =
        OPENMP_DATES.into_iter().filter(|date| Some(date.0) == arguments.openmp()).map(|date| ("_OPENMP", date.1));
    let predefined = MACROS.into_iter().chain(openmp).map(|(name, text)| (name.into(), Some(text.into())));
    Some(ScanOptions {
        form: arguments.dialect.form().unwrap_or(form),
        fixed_line_length: arguments.dialect.ffixed_line_length,
        debug_lines: arguments.dialect.debug_lines(),
        has_escapes: arguments.dialect.fbackslash,
        preprocess: (preprocess || arguments.cpp || arguments.preprocess_only) && !arguments.nocpp,
        preprocess_if_needed: matches!(language, Language::None) && !arguments.nocpp,
        first_includes: arguments.include.clone(),
        openmp: arguments.fopenmp,
        macros: predefined.chain(clock_macros()).chain(arguments.macros.iter().cloned()).collect(),
        include_dirs: arguments.include_dirs.clone(),
        builtin_includes: fortile_runtime::MODULES,
    })
}
