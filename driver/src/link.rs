//! Runs the system linker.

use crate::arguments::LinkItem;
use crate::{Arguments, output, problem, tools};
use fortile_source::Diagnostic;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The LLVM that the compiler was built with, which also has the runtime libraries.
pub const LLVM: &str = match option_env!("LLVM_SYS_221_PREFIX") {
    Some(prefix) => prefix,
    None => "/usr/lib/llvm-22",
};

pub const TRIPLE: &str = "x86_64-pc-linux-gnu";

/// What libomp looks up, and what a library that is loaded later must share with the program.
const SHARED_SYMBOLS: [&str; 4] = ["__tgt_get_num_devices", "fortile_*", "omp_target_*", "omp_get_mapped_ptr"];

/// The linker keeps its own temporary files in `scratch`.
pub fn link(objects: &[PathBuf], support: &[PathBuf], scratch: &Path, arguments: &Arguments) -> Result<(), Diagnostic> {
    let libraries = Path::new(LLVM).join("lib");
    let fortran_runtime = libraries.join(format!("clang/22/lib/{TRIPLE}/libflang_rt.runtime.a"));
    if !fortran_runtime.exists() {
        return Err(problem(format!("cannot find LLVM's Fortran runtime, '{}'", fortran_runtime.display()))
            .with_help("install libflang-22-dev"));
    }
    let mut command = Command::new("cc");
    command.env("TMPDIR", scratch).args(arguments.fuse_ld.iter().map(|name| format!("-fuse-ld={name}")));
    for folder in &arguments.linker_dirs {
        command.arg("-B").arg(folder);
    }
    for folder in &arguments.library_dirs {
        command.arg("-L").arg(folder);
    }
    for item in &arguments.link_line {
        match item {
            LinkItem::File(number) => command.arg(&objects[*number]),
            LinkItem::Words(words) => command.args(words),
        };
    }
    // CMake learns from the linker's own command line which libraries a Fortran program needs.
    let passed = [
        (arguments.shared, "-shared"),
        (arguments.rdynamic, "-rdynamic"),
        (arguments.pthread, "-pthread"),
        (arguments.links_statically, "-static"),
        (arguments.static_libgcc, "-static-libgcc"),
        (arguments.no_pie, "-no-pie"),
        (arguments.strips, "-s"),
        (arguments.verbose, "-v"),
    ];
    command.args(passed.into_iter().filter(|flag| flag.0).map(|flag| flag.1));
    command
        .args(support)
        .args(
            arguments
                .carried_sources()
                .flat_map(|(_, text)| fortile_runtime::wrapped_functions(text))
                .map(|name| format!("-Wl,--wrap={name}")),
        )
        .arg(fortran_runtime)
        // CMake takes no path of a shared library from this line.
        .args(arguments.fopenmp.then(|| [format!("-L{}", libraries.display()), "-lomp".into()]).into_iter().flatten())
        .args(["-lm", "-Wl,--gc-sections"]);
    if let Some(name) = &arguments.fsanitize {
        command.arg(format!("-fsanitize={name}")).arg("-Wl,--export-dynamic-symbol=__?san_default_*");
    }
    // libomp starts the tool that it finds loaded, and Archer tells the sanitizer how it orders threads.
    if arguments.fopenmp && arguments.sanitizer() == Some(fortile_mlir::Sanitizer::Thread) {
        command
            .args(["-Wl,--push-state,--no-as-needed,-larcher,--pop-state", "-Xlinker", "-rpath", "-Xlinker"])
            .arg(&libraries);
    }
    if arguments.fopenmp {
        command.args(SHARED_SYMBOLS.map(|pattern| format!("-Wl,--export-dynamic-symbol={pattern}")));
        // The runtime keeps the addresses of a library's device code.
        command.args(arguments.shared.then_some("-Wl,-z,nodelete"));
    }
    output::through(arguments.output.as_deref().unwrap_or(Path::new("a.out")), |program| {
        tools::run(command.arg("-o").arg(program), "the linker", "the link failed", arguments)
    })
}
