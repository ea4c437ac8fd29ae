//! Tells sources from objects, and how each source is to be read.

use crate::{Arguments, problem};
use fortile_source::{Diagnostic, Form, ScanOptions};
use std::path::{Path, PathBuf};

pub struct Input {
    pub path: PathBuf,
    /// Absent for a file that only the linker reads.
    pub source: Option<ScanOptions>,
}

/// The dates that `_OPENMP` stands for.
const OPENMP_DATES: [(u32, &str); 4] = [(45, "201511"), (50, "201811"), (51, "202011"), (52, "202111")];

/// Build systems choose flags by the compiler that they detect, and flang's are the right ones.
const MACROS: [(&str, &str); 5] = [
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
        .map(|path| Input { path: path.clone(), source: scan_options(path, arguments) })
        .collect();
    for Input { path, source } in &inputs {
        let own = path.canonicalize().map_err(|error| problem(format!("cannot read '{}': {error}", path.display())))?;
        if arguments.output.as_ref().is_some_and(|output| output.canonicalize().is_ok_and(|output| output == own)) {
            return Err(problem(format!("the output would overwrite the input '{}'", path.display())));
        }
        if source.is_none() && !arguments.links() {
            return Err(problem(format!("'{}' is not a Fortran source", path.display()))
                .with_help("name it .f90 or .f, or .F90 or .F to preprocess it"));
        }
    }
    let gpus = (arguments.devices().kinds() & fortile_abi::Kinds::GPU).iter().count();
    if arguments.offload_device_only && (gpus != 1 || arguments.product() == Some(fortile_mlir::Output::Object)) {
        return Err(problem("--offload-device-only needs -S, -emit-llvm or -emit-mlir, and one of sm_NN and spirv64"));
    }
    if arguments.shared && !arguments.offload_arch.is_empty() {
        return Err(problem("not supported: device code in a shared library").with_help("make a static library"));
    }
    match inputs.len() {
        0 if !arguments.verbose => Err(problem("no input files")),
        2.. if arguments.output.is_some() && !arguments.links() => {
            Err(problem("-o names one output, but each of several sources has its own"))
        }
        _ => Ok(inputs),
    }
}

pub fn scan_options(path: &Path, arguments: &Arguments) -> Option<ScanOptions> {
    let extension = path.extension()?.to_str()?;
    let usual = match extension.to_ascii_lowercase().as_str() {
        "f" | "for" | "ftn" | "f77" | "fpp" => Form::Fixed,
        "f90" | "f95" | "f03" | "f08" | "f18" => Form::Free,
        _ => return None,
    };
    let chosen =
        [(arguments.ffixed_form, Form::Fixed), (arguments.ffree_form, Form::Free)].into_iter().find(|choice| choice.0);
    let openmp =
        OPENMP_DATES.into_iter().filter(|date| Some(date.0) == arguments.openmp()).map(|date| ("_OPENMP", date.1));
    let predefined = MACROS.into_iter().chain(openmp).map(|(name, text)| (name.into(), Some(text.into())));
    Some(ScanOptions {
        form: chosen.map_or(usual, |choice| choice.1),
        fixed_line_length: arguments.ffixed_line_length,
        preprocess: (extension.starts_with('F') || extension == "fpp" || arguments.cpp || arguments.preprocess_only)
            && !arguments.nocpp,
        openmp: arguments.fopenmp,
        macros: predefined.chain(arguments.macros.iter().cloned()).collect(),
        include_dirs: arguments.include_dirs.clone(),
        builtin_includes: fortile_runtime::MODULES,
    })
}
