//! The command line, spelled as flang spells it.

mod dialect;
mod foreign;
mod reading;
mod settings;
mod spelling;
mod stages;

pub use dialect::Language;
pub use reading::shown;

use crate::messages;
use clap::Parser;
use fortile_mlir::Target;
use fortile_offload::Architecture;
use fortile_source::Diagnostic;
use std::ffi::OsString;
use std::path::PathBuf;

/// The bits of `fenv.h`.
const EXCEPTIONS: [(&str, i64); 6] =
    [("invalid", 1), ("denormal", 2), ("zero", 4), ("overflow", 8), ("underflow", 16), ("inexact", 32)];

/// Compiles Fortran with OpenMP.
#[derive(Parser, Debug)]
#[command(name = "fortile", version, args_override_self = true)]
#[command(group = clap::ArgGroup::new("rule").multiple(true))]
#[command(after_help = "'fortile report' reads a trace, and 'fortile tune' tunes captured nests; each has a --help.")]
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
    /// With -E, write no line markers
    #[arg(short = 'P')]
    pub no_line_markers: bool,
    /// With -E, list the macros and not the text
    #[arg(long = "dM", requires = "preprocess_only")]
    pub lists_macros: bool,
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
    /// Print the version alone
    #[arg(long, alias = "dumpfullversion")]
    pub dumpversion: bool,
    /// Print the target's triple
    #[arg(long, aliases = ["print-target-triple", "print-effective-triple"])]
    pub dumpmachine: bool,
    /// Only write the module files, and print the rule that -MD writes
    #[arg(short = 'M', long = "MM", group = "rule")]
    pub only_rule: bool,
    /// Also write a rule for make that names the included files and the modules
    #[arg(long = "MD", alias = "MMD", group = "rule")]
    pub writes_rule: bool,
    /// Write that rule to FILE
    #[arg(long = "MF", value_name = "FILE", requires = "rule")]
    pub rule_file: Option<PathBuf>,
    /// Make TARGET the target of that rule
    #[arg(long = "MT", value_name = "TARGET", requires = "rule")]
    pub rule_targets: Vec<String>,
    /// The same, with the characters that are special to make quoted
    #[arg(long = "MQ", value_name = "TARGET", requires = "rule")]
    pub quoted_rule_targets: Vec<PathBuf>,
    /// Add an empty rule for each file that it names
    #[arg(long = "MP", requires = "rule")]
    pub empty_rules: bool,

    /// Optimise; 'fast' is 3 with -ffast-math
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", value_parser = ["0", "1", "2", "3", "fast"])]
    level: String,
    /// Let real arithmetic be regrouped
    #[arg(long)]
    ffast_math: bool,
    /// Do not, even with -Ofast
    #[arg(long, overrides_with = "ffast_math")]
    fno_fast_math: bool,
    /// Generate code for this processor, or for 'native'
    #[arg(long, value_name = "CPU", default_value = "x86-64", value_parser = processor)]
    pub march: Processor,
    /// Schedule instructions for this processor, and use none that -march lacks
    #[arg(long, alias = "mcpu", value_name = "CPU", value_parser = tuning)]
    mtune: Option<Processor>,
    /// With 'off', do not fuse a multiplication and an addition
    #[arg(long, value_name = "MODE", default_value = "fast", value_parser = ["off", "on", "fast"])]
    ffp_contract: String,
    /// Size tiles for a first-level data cache of this many KiB
    #[arg(long, value_name = "KIB", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub fl1_cache_size: Option<u64>,
    /// Size tiles for a second-level cache of this many KiB
    #[arg(long, value_name = "KIB", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub fl2_cache_size: Option<u64>,
    /// Keep the loops as they are written
    #[arg(long)]
    fno_polyhedral: bool,
    /// Inline no call for the loop optimiser, and put no procedure's statements into a module file
    #[arg(long)]
    fno_inline: bool,
    /// Undo an earlier -fno-inline
    #[arg(long = "finline", overrides_with = "fno_inline")]
    _inline: bool,
    /// Inline external procedures of other objects when the program is linked. Each object then holds its sources
    #[arg(long)]
    pub flto: bool,
    /// Undo an earlier -flto
    #[arg(long = "fno-lto", overrides_with = "flto")]
    _no_lto: bool,
    /// Do not call vector versions of exp, log, sin, cos and pow
    #[arg(long)]
    pub fno_vector_math: bool,
    /// Do not ask the system to put large allocated arrays on huge pages
    #[arg(long)]
    fno_huge_pages: bool,
    /// Optimise even the largest procedures in full, however long that takes
    #[arg(long)]
    fno_optimization_limits: bool,
    /// Report the loop nests that were transformed
    #[arg(long = "Rpass", value_name = "PASS", value_parser = ["polyhedral"])]
    pub report_passed: Option<String>,
    /// Report the loop nests that were not, and why; or the races that are neither proven nor ruled out
    #[arg(long = "Rpass-missed", value_name = "PASS", value_parser = ["polyhedral", "race"])]
    report_missed: Vec<String>,

    /// Write each nest's model, recipe and features as JSON, beside the object
    #[arg(long)]
    pub fsave_optimization_record: bool,
    /// Let the program write a trace of its nests, and capture them
    #[arg(long)]
    pub fprofile_loops: bool,
    /// Give each nest the recipe of the nearest one that 'fortile tune' has stored in FILE
    #[arg(long, value_name = "FILE")]
    pub fschedule_db: Option<PathBuf>,
    /// What that file holds.
    #[arg(skip)]
    pub tunings: Vec<fortile_polyhedral::Entry>,

    /// Obey OpenMP directives, and link libomp
    #[arg(long)]
    pub fopenmp: bool,
    /// Undo an earlier -fopenmp
    #[arg(long = "fno-openmp", overrides_with = "fopenmp")]
    _no_openmp: bool,
    /// Refuse what is newer than this version of OpenMP
    #[arg(long, value_name = "N", default_value = "52", value_parser = ["45", "50", "51", "52"])]
    fopenmp_version: String,
    /// Run 'do concurrent' loops in parallel
    #[arg(long, value_name = "WHERE", default_value = "none", value_parser = ["none", "host", "device"], requires_ifs = [("host", "fopenmp"), ("device", "fopenmp")])]
    fdo_concurrent_to_openmp: String,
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
    /// Look there after the folders of -I
    #[arg(long, aliases = ["idirafter", "iquote", "fintrinsic-modules-path"], value_name = "DIR")]
    isystem: Vec<PathBuf>,
    /// Read FILE before each source that is preprocessed
    #[arg(long, value_name = "FILE")]
    pub include: Vec<String>,
    /// Write module files to DIR, and look for them there
    #[arg(short = 'J', long, alias = "module", value_name = "DIR")]
    pub module_dir: Option<PathBuf>,
    /// Take the files that follow for this language, whatever their extensions
    #[arg(short = 'x', value_name = "LANGUAGE")]
    named_languages: Vec<Language>,
    /// The language of each of `files`.
    #[arg(skip)]
    pub languages: Vec<Language>,
    #[command(flatten)]
    pub dialect: dialect::Dialect,

    /// Tell debuggers the source lines if N is 1, and the variables too if it is more
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub g_level: u8,
    /// Add them in this version of DWARF
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=5))]
    g_dwarf: Option<u32>,
    /// Check at run time: 'bounds' and shapes, 'pointer' and allocation status, the steps of 'do' loops, or 'all'
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = ["all", "bounds", "array-temps", "no-array-temps", "bits", "do", "mem", "pointer", "recursion"])]
    fcheck: Vec<String>,
    /// Find data races, or wrong uses of memory, while the program runs
    #[arg(long, value_name = "KIND", value_parser = ["thread", "address"], conflicts_with = "links_statically")]
    pub fsanitize: Option<String>,
    /// Let a program that crashes say where, as it does if it is linked with -g
    #[arg(long, overrides_with = "fno_backtrace")]
    fbacktrace: bool,
    /// Do not
    #[arg(long)]
    fno_backtrace: bool,
    /// The same as -fcheck=bounds
    #[arg(long)]
    fbounds_check: bool,
    /// Stop at these floating-point exceptions
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = EXCEPTIONS.map(|exception| exception.0))]
    ffpe_trap: Vec<String>,
    /// Show no warnings
    #[arg(short = 'w')]
    pub no_warnings: bool,
    /// Warn of this topic, or with 'no-' before it do not; 'all' stands for those that are not named
    #[arg(long = "W-topic", value_name = "TOPIC")]
    pub warning_topics: Vec<String>,
    /// Make each warning about a source an error
    #[arg(long = "Werror")]
    pub warnings_are_errors: bool,
    /// Undo an earlier -Werror
    #[arg(long = "Wno-error", overrides_with = "warnings_are_errors")]
    _no_errors: bool,
    /// Warn of proven data races, as is the default
    #[arg(long = "Wrace", overrides_with = "no_race_warnings")]
    _race_warnings: bool,
    /// Do not look for data races
    #[arg(long = "Wno-race")]
    pub no_race_warnings: bool,
    /// Make a proven data race an error
    #[arg(long = "Werror-race")]
    pub races_are_errors: bool,
    /// How messages are written
    #[arg(long, value_name = "FORMAT", default_value = "full")]
    pub fdiagnostics_format: messages::Format,
    /// When messages are coloured
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub fdiagnostics_color: clap::ColorChoice,
    /// Show at most N errors of each source, or all for 0
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub fmax_errors: usize,

    /// Look for libraries in DIR
    #[arg(short = 'L', value_name = "DIR")]
    pub library_dirs: Vec<PathBuf>,
    /// Link a library
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<OsString>,
    /// Pass options to the linker
    #[arg(long = "Wl", value_name = "OPTIONS", allow_hyphen_values = true)]
    linker_options: Vec<OsString>,
    /// Pass one word to the linker
    #[arg(long = "Xlinker", value_name = "WORD", allow_hyphen_values = true)]
    linker_words: Vec<OsString>,
    /// Link a shared library
    #[arg(long)]
    pub shared: bool,
    /// Export the program's symbols to the libraries that it loads
    #[arg(long)]
    pub rdynamic: bool,
    /// Link the thread library
    #[arg(long)]
    pub pthread: bool,
    /// Link no shared library
    #[arg(long = "static")]
    pub links_statically: bool,
    /// Leave the symbols out of the program
    #[arg(short = 's')]
    pub strips: bool,
    /// Link a program that is not position-independent
    #[arg(long, overrides_with = "_pie")]
    pub no_pie: bool,
    /// Link one that is, as is the default
    #[arg(long = "pie")]
    _pie: bool,
    /// Link gcc's support library statically
    #[arg(long)]
    pub static_libgcc: bool,
    /// Link with this linker
    #[arg(long, value_name = "NAME")]
    pub fuse_ld: Option<String>,
    /// Look for the linker in DIR
    #[arg(long = "B", value_name = "DIR")]
    pub linker_dirs: Vec<PathBuf>,
    /// The files, libraries and options for the linker, in the order given.
    #[arg(skip)]
    pub link_line: Vec<LinkItem>,
    /// The words that start with a dash, as they were written.
    #[arg(skip)]
    pub flags: String,
    /// All the words, as clap reads them.
    #[arg(skip)]
    pub words: Vec<std::ffi::OsString>,
    /// About the flags themselves.
    #[arg(skip)]
    pub warnings: Vec<Diagnostic>,

    /// Say how long each stage and pass takes
    #[arg(long)]
    pub ftime_report: bool,
    /// Print the parse tree
    #[arg(long)]
    pub fdebug_dump_parse_tree: bool,
    /// Print each scope, and what its names stand for
    #[arg(long)]
    pub fdebug_dump_names: bool,
    /// Print the type, shape and value of each name
    #[arg(long)]
    pub fdebug_dump_symbols: bool,
    /// Print what each procedure reads, writes and does
    #[arg(long)]
    pub fdebug_dump_summaries: bool,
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

fn tuning(name: &str) -> Result<Processor, String> {
    processor(if name == "generic" { "x86-64" } else { name })
}

#[derive(Clone, Debug)]
pub enum LinkItem {
    /// By its place in `files`.
    File(usize),
    Words(Vec<OsString>),
}
