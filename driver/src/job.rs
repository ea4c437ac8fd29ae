//! What the stages of one source share: its files, diagnostics, dumps and times.

use crate::Arguments;
use fortile_hir::Module;
use fortile_modfile::Search;
use fortile_polyhedral::NestReport;
use fortile_source::{Diagnostic, Severity, SourceMap};
use fortile_timing::Timer;

/// A stage has failed, and the job has its errors.
pub struct Stopped;

pub type Staged<T = ()> = Result<T, Stopped>;

pub struct Job<'a> {
    pub arguments: &'a Arguments,
    pub sources: SourceMap,
    pub search: Search,
    pub diagnostics: Vec<Diagnostic>,
    pub dumps: String,
    pub timer: Timer,
}

impl<'a> Job<'a> {
    pub fn new(arguments: &'a Arguments) -> Job<'a> {
        let (sources, timer) = (SourceMap::default(), Timer::default());
        Job {
            arguments,
            sources,
            search: arguments.module_search(),
            diagnostics: Vec::new(),
            dumps: String::new(),
            timer,
        }
    }

    /// Times a stage, and takes its result unless there has been an error.
    pub fn stage<T>(
        &mut self,
        name: &'static str,
        work: impl FnOnce(&mut SourceMap) -> (T, Vec<Diagnostic>),
    ) -> Staged<T> {
        let outcome = self.timer.time(name, || work(&mut self.sources));
        self.checked(outcome)
    }

    /// A stage that changes HIR. A debug build verifies what it leaves, so that a fault is laid at its door.
    pub fn pass<T>(
        &mut self,
        name: &'static str,
        module: &mut Module,
        work: impl FnOnce(&mut Module, &SourceMap) -> (T, Vec<Diagnostic>),
    ) -> Staged<T> {
        let result = self.stage(name, |sources| work(module, sources))?;
        self.verify_after(name, module)?;
        Ok(result)
    }

    /// Only in a debug build.
    pub fn verify_after(&mut self, pass: &str, module: &Module) -> Staged {
        if !cfg!(debug_assertions) {
            return Ok(());
        }
        let verdict = self.timer.time("verify HIR", || fortile_hir::verify(module));
        verdict.map_err(|fault| self.fail(fault.with_help(format!("the pass '{pass}' left it so"))))
    }

    /// In any build, since faulty HIR must not become code.
    pub fn verify(&mut self, module: &Module) -> Staged {
        self.timer.time("verify HIR", || fortile_hir::verify(module)).map_err(|fault| self.fail(fault))
    }

    pub fn checked<T>(&mut self, (result, diagnostics): (T, Vec<Diagnostic>)) -> Staged<T> {
        self.diagnostics.extend(diagnostics);
        if self.arguments.warnings_are_errors && !self.arguments.no_warnings {
            let warnings = self.diagnostics.iter_mut().filter(|diagnostic| diagnostic.severity == Severity::Warning);
            warnings.for_each(|warning| warning.severity = Severity::Error);
        }
        if self.diagnostics.iter().any(Diagnostic::is_error) { Err(Stopped) } else { Ok(result) }
    }

    pub fn fail(&mut self, error: Diagnostic) -> Stopped {
        self.diagnostics.push(error);
        Stopped
    }

    pub fn dump(&mut self, text: &str) {
        self.dumps.push_str(text.trim_end());
        self.dumps.push('\n');
    }

    /// Gives the remarks and the dumps about nests that were asked for.
    pub fn report(&mut self, nests: &[NestReport]) {
        let arguments = self.arguments;
        let (passed, missed) = (arguments.report_passed.is_some(), arguments.reports_missed("polyhedral"));
        for nest in nests {
            let is_asked_for = if nest.outcome.is_transformed() { passed } else { missed };
            if is_asked_for {
                self.diagnostics.push(nest.remark());
            }
            if arguments.fdebug_dump_schedule && !nest.schedule.is_empty() {
                self.dump(&nest.schedule);
            }
            if arguments.fdebug_dump_isl_ast && !nest.ast.is_empty() {
                self.dump(&nest.ast);
            }
        }
    }
}
