//! Runs the system linker.

use crate::{Arguments, problem};
use fortile_source::Diagnostic;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The LLVM that the compiler was built with, which also has the runtime libraries.
const LLVM: &str = match option_env!("LLVM_SYS_221_PREFIX") {
    Some(prefix) => prefix,
    None => "/usr/lib/llvm-22",
};

pub fn link(objects: &[PathBuf], support: &[PathBuf], arguments: &Arguments) -> Result<(), Diagnostic> {
    let libraries = Path::new(LLVM).join("lib");
    let fortran_runtime = libraries.join("clang/22/lib/x86_64-pc-linux-gnu/libflang_rt.runtime.a");
    if !fortran_runtime.exists() {
        return Err(problem(format!("cannot find LLVM's Fortran runtime, '{}'", fortran_runtime.display()))
            .with_help("install libflang-22-dev"));
    }
    let mut command = Command::new("cc");
    command.args(objects).arg("-o").arg(arguments.output.as_deref().unwrap_or(Path::new("a.out")));
    for folder in &arguments.library_dirs {
        command.arg("-L").arg(folder);
    }
    for library in &arguments.libraries {
        command.arg("-l").arg(library);
    }
    command
        .args(support)
        .arg(fortran_runtime)
        .args(arguments.fopenmp.then(|| libraries.join("libomp.so")))
        .args(["-lm", "-Wl,--gc-sections"]);
    if arguments.verbose {
        eprintln!("{command:?}");
    }
    let status = command.status().map_err(|error| problem(format!("cannot run the linker, 'cc': {error}")))?;
    if status.success() { Ok(()) } else { Err(problem("the link failed")) }
}
