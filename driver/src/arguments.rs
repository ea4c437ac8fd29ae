//! The command line, spelled as flang spells it.

use crate::devices::Architecture;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use fortile_mlir::{Output, Target};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The options that take their value with no separator.
const JOINED: &str = "DIJLOUlo";
/// The long options that have two dashes.
const DOUBLE_DASHED: [&str; 4] = ["help", "version", "offload-arch", "offload-device-only"];

/// Compiles Fortran with OpenMP.
#[derive(Parser, Debug)]
#[command(name = "fortile", version, args_override_self = true)]
pub struct Arguments {
    /// Sources, objects and libraries
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write the output to FILE, or to standard output for '-'
    #[arg(short = 'o', value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Compile to objects, and do not link
    #[arg(short = 'c')]
    compile_only: bool,
    /// Compile to assembly
    #[arg(short = 'S')]
    assembly: bool,
    /// Only preprocess
    #[arg(short = 'E')]
    pub preprocess_only: bool,
    /// Only check the sources and write their module files
    #[arg(long)]
    fsyntax_only: bool,
    /// Compile to LLVM IR, as text
    #[arg(long)]
    emit_llvm: bool,
    /// Compile to MLIR, as text
    #[arg(long)]
    emit_mlir: bool,
    /// Show the version and the link command
    #[arg(short = 'v')]
    pub verbose: bool,

    /// Optimise; 'fast' is 3 with -ffast-math
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", value_parser = ["0", "1", "2", "3", "fast"])]
    level: String,
    /// Let real arithmetic be regrouped
    #[arg(long)]
    ffast_math: bool,
    /// Generate code for this processor, or for 'native'
    #[arg(long, value_name = "CPU", default_value = "x86-64", value_parser = processor)]
    pub march: Processor,
    /// Size tiles for a first-level data cache of this many KiB
    #[arg(long, value_name = "KIB", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub fl1_cache_size: Option<u64>,
    /// Size tiles for a second-level cache of this many KiB
    #[arg(long, value_name = "KIB", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub fl2_cache_size: Option<u64>,
    /// Keep the loops as they are written
    #[arg(long)]
    fno_polyhedral: bool,
    /// Do not call vector versions of exp, log, sin, cos and pow
    #[arg(long)]
    pub fno_vector_math: bool,
    /// Report the loop nests that were transformed
    #[arg(long = "Rpass", value_name = "PASS", value_parser = ["polyhedral"])]
    pub report_passed: Option<String>,
    /// Report the loop nests that were not, and why
    #[arg(long = "Rpass-missed", value_name = "PASS", value_parser = ["polyhedral"])]
    pub report_missed: Option<String>,

    /// Obey OpenMP directives, and link libomp
    #[arg(long)]
    pub fopenmp: bool,
    /// Refuse what is newer than this version of OpenMP
    #[arg(long, value_name = "N", default_value = "52", value_parser = ["45", "50", "51", "52"])]
    fopenmp_version: String,
    /// Compile target regions for these devices: sm_NN, spirv64 and cpu
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Architecture::named, requires = "fopenmp")]
    pub offload_arch: Vec<Architecture>,
    /// With -S, -emit-llvm or -emit-mlir, write the code of the one GPU that is named
    #[arg(long, requires = "offload_arch")]
    pub offload_device_only: bool,

    /// Preprocess, whatever the file's extension
    #[arg(long, overrides_with = "nocpp")]
    pub cpp: bool,
    /// Do not preprocess, whatever the file's extension
    #[arg(long)]
    pub nocpp: bool,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=TEXT]")]
    defined: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    undefined: Vec<String>,
    /// Both of those, in the order given.
    #[arg(skip)]
    pub macros: Vec<(String, Option<String>)>,
    /// Look for included files and modules in DIR
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Write module files to DIR, and look for them there
    #[arg(short = 'J', long, value_name = "DIR")]
    pub module_dir: Option<PathBuf>,
    /// Read fixed form, whatever the file's extension
    #[arg(long, overrides_with = "ffree_form")]
    pub ffixed_form: bool,
    /// Read free form, whatever the file's extension
    #[arg(long)]
    pub ffree_form: bool,
    /// The last column of fixed form
    #[arg(long, value_name = "N", default_value_t = 72, value_parser = clap::value_parser!(u16).range(7..))]
    pub ffixed_line_length: u16,

    /// Look for libraries in DIR
    #[arg(short = 'L', value_name = "DIR")]
    pub library_dirs: Vec<PathBuf>,
    /// Link a library
    #[arg(short = 'l', value_name = "NAME")]
    pub libraries: Vec<OsString>,

    /// Print the parse tree
    #[arg(long)]
    pub fdebug_dump_parse_tree: bool,
    /// Print the HIR, after the loop optimiser if that runs
    #[arg(long)]
    pub fdebug_dump_hir: bool,
    /// Print the isl schedule of each nest
    #[arg(long)]
    pub fdebug_dump_schedule: bool,
    /// Print the isl AST of each nest, as C
    #[arg(long)]
    pub fdebug_dump_isl_ast: bool,
}

#[derive(Clone, Debug)]
pub struct Processor {
    pub target: Target,
    pub is_native: bool,
}

fn processor(name: &str) -> Result<Processor, String> {
    let target = Target::named(name)
        .ok_or_else(|| format!("the processors are {}", Target::names().collect::<Vec<_>>().join(", ")))?;
    Ok(Processor { target, is_native: name == "native" })
}

/// clap wants two dashes before a long option.
fn respelled(argument: OsString) -> OsString {
    match argument.to_str().and_then(|text| text.strip_prefix('-')) {
        Some("O") => "-O1".into(),
        Some(name) if name.len() > 1 && !name.starts_with(|first| first == '-' || JOINED.contains(first)) => {
            format!("--{name}").into()
        }
        _ => argument,
    }
}

/// Undoes `respelled` in what clap says.
fn as_typed(text: &str) -> String {
    DOUBLE_DASHED.iter().fold(text.replace("--", "-"), |text, name| {
        text.replace(&format!("-{name}"), &format!("--{name}")).replace("openmp--", "openmp-")
    })
}

impl Arguments {
    /// The error is the status to exit with, once the message is shown.
    pub fn read() -> Result<Arguments, ExitCode> {
        Self::from_words(std::env::args_os()).map_err(|mut error| {
            error.remove(clap::error::ContextKind::Suggested);
            error.remove(clap::error::ContextKind::Usage);
            let text = as_typed(&error.to_string());
            if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
                print!("{text}");
                return ExitCode::SUCCESS;
            }
            eprint!("fortile: {text}");
            ExitCode::FAILURE
        })
    }

    pub fn from_words(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Arguments, clap::Error> {
        let matches = Self::command().try_get_matches_from(words.into_iter().map(|word| respelled(word.into())))?;
        let mut arguments = <Self as clap::FromArgMatches>::from_arg_matches(&matches)?;
        let define = |text: &String| {
            text.split_once('=')
                .map_or((text.clone(), Some("1".into())), |(name, value)| (name.into(), Some(value.into())))
        };
        let positions =
            ["defined", "undefined"].into_iter().flat_map(|id| matches.indices_of(id).into_iter().flatten());
        let changes =
            arguments.defined.iter().map(define).chain(arguments.undefined.iter().map(|name| (name.clone(), None)));
        arguments.macros = positions.zip(changes).collect::<std::collections::BTreeMap<_, _>>().into_values().collect();
        Ok(arguments)
    }

    pub fn level(&self) -> u8 {
        self.level.parse().unwrap_or(3)
    }

    pub fn optimises_loops(&self) -> bool {
        self.level() >= 2 && !self.fno_polyhedral
    }

    pub fn fast_math(&self) -> bool {
        self.ffast_math || self.level == "fast"
    }

    /// The version of OpenMP times ten, if it is on.
    pub fn openmp(&self) -> Option<u32> {
        self.fopenmp_version.parse().ok().filter(|_| self.fopenmp)
    }

    pub fn device_kinds(&self) -> fortile_abi::Kinds {
        self.offload_arch.iter().map(|architecture| architecture.kind()).collect()
    }

    pub fn device_traits(&self) -> Vec<&'static str> {
        let all = self.offload_arch.iter().flat_map(|architecture| architecture.traits()).copied();
        all.filter(|own| self.offload_arch.iter().all(|other| other.traits().contains(own))).collect()
    }

    /// Of the PTX, which the driver compiles for any later GPU too.
    pub fn capability(&self) -> Option<u32> {
        self.offload_arch.iter().filter_map(|architecture| architecture.capability()).min()
    }

    /// What each source is compiled to, if anything.
    pub fn product(&self) -> Option<Output> {
        let asked = [
            (self.emit_mlir, Output::Mlir),
            (self.emit_llvm, Output::LlvmIr),
            (self.assembly, Output::Assembly),
            (true, Output::Object),
        ];
        asked
            .into_iter()
            .find(|choice| choice.0)
            .map(|choice| choice.1)
            .filter(|_| !self.fsyntax_only && !self.preprocess_only)
    }

    pub fn links(&self) -> bool {
        self.product() == Some(Output::Object) && !self.compile_only
    }

    /// Where the product of `source` goes when nothing is linked; nowhere means standard output.
    pub fn destination(&self, source: &Path) -> Option<PathBuf> {
        let extension = self.product().map(|product| match product {
            Output::Mlir => "mlir",
            Output::LlvmIr => "ll",
            Output::Assembly if self.offload_device_only => self.capability().map_or("spv", |_| "ptx"),
            Output::Assembly => "s",
            Output::Object => "o",
        });
        let beside = || Some(Path::new(source.file_name()?).with_extension(extension?));
        self.output.clone().or_else(beside).filter(|path| path != Path::new("-"))
    }

    /// Zero leaves the number to rayon.
    pub fn jobs(&self) -> usize {
        usize::from(self.files.len() <= 1)
    }
}
