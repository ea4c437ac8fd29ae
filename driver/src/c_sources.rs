//! Hands C and C++ sources to `cc`, as gfortran does. fpm gives them to a Fortran compiler that it does not know.

use crate::link::LLVM;
use crate::{Arguments, tools};
use fortile_source::Fallible;
use std::path::Path;
use std::process::Command;

pub fn is_named_so(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["c", "cc", "cpp", "cxx"].iter().any(|&known| own == known))
}

fn add_rule_flags(command: &mut Command, arguments: &Arguments) {
    command.arg("-MD").args(arguments.empty_rules.then_some("-MP"));
    command.args(arguments.rule_targets.iter().flat_map(|target| ["-MT", target]));
    for (flag, paths) in [("-MF", arguments.rule_file.as_slice()), ("-MQ", &arguments.quoted_rule_targets)] {
        command.args(paths.iter().flat_map(|path| [Path::new(flag), path]));
    }
}

/// `cc` keeps its own temporary files in `scratch`.
pub fn compile(source: &Path, object: &Path, scratch: &Path, arguments: &Arguments) -> Fallible {
    let mut command = Command::new("cc");
    command.env("TMPDIR", scratch).args(["-c", "-fPIC", &format!("-O{}", arguments.level())]);
    let passed = [
        (arguments.g_level > 0, "-g"),
        (arguments.march.is_native, "-march=native"),
        (arguments.fopenmp, "-fopenmp"),
        (arguments.pthread, "-pthread"),
        (arguments.no_warnings, "-w"),
        (arguments.warnings_are_errors, "-Werror"),
    ];
    command.args(passed.into_iter().filter(|flag| flag.0).map(|flag| flag.1));
    command.args(arguments.fsanitize.iter().map(|name| format!("-fsanitize={name}")));
    command.args(arguments.macros.iter().map(|(name, text)| match text {
        Some(text) => format!("-D{name}={text}"),
        None => format!("-U{name}"),
    }));
    command.args(arguments.include_dirs.iter().flat_map(|folder| [Path::new("-I"), folder]));
    // GCC's own ISO_Fortran_binding.h describes other descriptors.
    command.arg("-isystem").arg(Path::new(LLVM).join("include/flang"));
    if arguments.writes_rule {
        add_rule_flags(&mut command, arguments);
    }
    command.arg(source).arg("-o").arg(object);
    tools::run(&mut command, "the C compiler", &format!("'cc' could not compile '{}'", source.display()), arguments)
}
