//! What the flags mean together.

use super::{Arguments, EXCEPTIONS};
use fortile_mlir::{Output, Sanitizer};
use fortile_offload::Devices;
use fortile_runtime::{BACKTRACES, CLOSING, SANITIZERS};
use std::path::{Path, PathBuf};

impl Arguments {
    /// The floating-point exceptions that stop the program.
    pub fn traps(&self) -> i64 {
        EXCEPTIONS
            .iter()
            .filter(|exception| self.ffpe_trap.iter().any(|name| name == exception.0))
            .map(|exception| exception.1)
            .sum()
    }

    pub fn reports_missed(&self, pass: &str) -> bool {
        self.report_missed.iter().any(|asked| asked == pass)
    }

    pub fn reports_loops(&self) -> bool {
        self.optimises_loops() && (self.report_passed.is_some() || self.reports_missed("polyhedral"))
    }

    /// Whether `-fcheck` asks for this kind.
    pub fn checks(&self, wanted: &str) -> bool {
        self.fcheck.iter().any(|kind| kind == "all" || kind == wanted)
    }

    pub fn checks_bounds(&self) -> bool {
        self.fbounds_check || self.checks("bounds")
    }

    pub fn level(&self) -> u8 {
        self.level.parse().unwrap_or(3)
    }

    pub fn is_debugged(&self) -> bool {
        self.g_level > 0 || self.g_dwarf.is_some()
    }

    pub fn sanitizer(&self) -> Option<Sanitizer> {
        self.fsanitize.as_ref().map(|name| if name == "thread" { Sanitizer::Thread } else { Sanitizer::Address })
    }

    /// A sanitizer prints its own.
    pub fn prints_backtraces(&self) -> bool {
        (self.is_debugged() || self.fbacktrace) && !self.fno_backtrace && !self.shared && self.fsanitize.is_none()
    }

    /// The names and texts of those that a program is linked with, apart from OpenMP's.
    pub fn carried_sources(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let wanted = [(true, CLOSING), (self.prints_backtraces(), BACKTRACES), (self.fsanitize.is_some(), SANITIZERS)];
        wanted.into_iter().filter_map(|(is_wanted, source)| is_wanted.then_some(source))
    }

    pub fn optimises_loops(&self) -> bool {
        self.level() >= 2 && !self.fno_polyhedral && self.fsanitize.is_none()
    }

    /// Asks for the remarks that another command line asks for.
    pub fn report_as(&mut self, other: &Arguments) {
        (self.report_passed, self.report_missed) = (other.report_passed.clone(), other.report_missed.clone());
    }

    pub fn inlines(&self) -> bool {
        self.optimises_loops() && !self.fno_inline && !self.checks_bounds()
    }

    /// Never with traps, since idle lanes then compute with whatever they hold.
    pub fn fast_math(&self) -> bool {
        (self.ffast_math || (self.level == "fast" && !self.fno_fast_math)) && self.traps() == 0
    }

    /// The version of OpenMP times ten, if it is on.
    pub fn openmp(&self) -> Option<u32> {
        self.fopenmp_version.parse().ok().filter(|_| self.fopenmp)
    }

    pub fn devices(&self) -> Devices<'_> {
        Devices(&self.offload_arch)
    }

    /// Whether each nest is followed through the optimiser.
    pub fn follows_nests(&self) -> bool {
        self.fprofile_loops || self.fsave_optimization_record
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
            .filter(|_| !self.fsyntax_only && !self.preprocess_only && !self.only_rule)
    }

    pub fn links(&self) -> bool {
        self.product() == Some(Output::Object) && !self.compile_only
    }

    /// Where the product of `source` goes when nothing is linked; nowhere means standard output.
    pub fn destination(&self, source: &Path) -> Option<PathBuf> {
        let extension = self.product().map(|product| match product {
            Output::Mlir => "mlir",
            Output::LlvmIr => "ll",
            Output::Assembly if self.offload_device_only => self.devices().capability().map_or("spv", |_| "ptx"),
            Output::Assembly => "s",
            Output::Object => "o",
        });
        let beside = || Some(Path::new(source.file_name()?).with_extension(extension?));
        self.output.clone().or_else(beside).filter(|path| path != Path::new("-"))
    }

    /// Of the optimisation record of `source`.
    pub fn record_file(&self, source: &Path) -> Option<PathBuf> {
        let beside = || source.file_name().unwrap_or_default().into();
        let object: PathBuf = self.destination(source).filter(|_| !self.links()).unwrap_or_else(beside);
        self.fsave_optimization_record.then(|| object.with_extension("opt.json"))
    }
}
