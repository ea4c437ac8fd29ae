//! Takes one source through the stages.

use crate::devices::Architecture;
use crate::inputs::{self, Input};
use crate::{Arguments, dependencies, machine, messages, output, problem};
use fortile_analysis::{Race, RaceOptions, Summaries};
use fortile_hir as hir;
use fortile_mlir::{Gpu, Output};
use fortile_polyhedral::{NestReport, Outcome, Planned};
use fortile_profile::Region;
use fortile_source::{Diagnostic, FileId, ScanOptions, Severity, SourceMap};
use fortile_tree::Program;
use fortile_types::ModuleFile;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Later ones mostly follow from the earlier.
const MOST_ERRORS: usize = 50;

/// What a job has to say. It is held back so that the order does not depend on threads.
pub struct Report {
    dumps: String,
    messages: String,
    pub failed: bool,
}

impl Report {
    pub fn print(&self) {
        // A reader that has gone away is no fault of the source.
        std::io::stdout().write_all(self.dumps.as_bytes()).ok();
        eprint!("{}", self.messages);
    }
}

struct Job<'a> {
    arguments: &'a Arguments,
    sources: SourceMap,
    diagnostics: Vec<Diagnostic>,
    dumps: String,
    module_files: Vec<ModuleFile>,
    /// For the optimisation record and the profile.
    races: Vec<Race>,
    reports: Vec<NestReport>,
}

pub fn compile_file(input: &Input, destination: Option<&Path>, arguments: &Arguments) -> Report {
    let (mut job, options) = (Job::new(arguments), input.source.as_ref().expect("only sources are compiled"));
    let outcome = job
        .sources
        .load(&input.path)
        .map_err(|error| problem(format!("cannot read '{}': {error}", input.path.display())))
        .and_then(|file| {
            let Some(product) = job.run(file, options) else { return Ok(()) };
            let folder = arguments.module_dir.clone().unwrap_or_default();
            let paths: Vec<PathBuf> = job.module_files.iter().map(|module| folder.join(&module.name)).collect();
            paths
                .iter()
                .zip(&job.module_files)
                .try_for_each(|(path, module)| output::update(path, &module.contents))?;
            if arguments.writes_rule {
                dependencies::write(&input.path, &paths, &job.sources, arguments)?;
            }
            product.map_or(Ok(()), |bytes| output::write(destination, &bytes))
        });
    job.diagnostics.extend(outcome.err());
    // What is analysed twice, such as a procedure with several entries, is reported once.
    let mut seen = std::collections::HashSet::new();
    job.diagnostics.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    let failed = job.diagnostics.iter().any(Diagnostic::is_error);
    if let Some((cut, _)) = job.diagnostics.iter().enumerate().filter(|entry| entry.1.is_error()).nth(MOST_ERRORS) {
        job.diagnostics.splice(cut.., [problem(format!("stopping after {MOST_ERRORS} errors"))]);
    }
    Report {
        messages: job
            .diagnostics
            .iter()
            .map(|diagnostic| messages::shown(diagnostic, &job.sources, arguments))
            .collect(),
        dumps: job.dumps,
        failed,
    }
}

/// The object of a source that the compiler carries.
pub fn compile_support(name: &str, text: &str) -> Result<Vec<u8>, Diagnostic> {
    let arguments = Arguments::from_words(["fortile", "-fopenmp", "-O1"]).expect("these are valid");
    let (mut job, options) =
        (Job::new(&arguments), inputs::scan_options(Path::new(name), &arguments).expect("it is a source"));
    let file = job.sources.add(name, text.as_bytes());
    job.run(file, &options)
        .flatten()
        .ok_or_else(|| problem(format!("internal error: {}", job.diagnostics[0].render(&job.sources, false))))
}

impl<'a> Job<'a> {
    fn new(arguments: &'a Arguments) -> Job<'a> {
        Job {
            arguments,
            sources: SourceMap::default(),
            diagnostics: Vec::new(),
            dumps: String::new(),
            module_files: Vec::new(),
            races: Vec::new(),
            reports: Vec::new(),
        }
    }

    /// Takes a stage's result, unless it came with an error.
    fn checked<T>(&mut self, (result, diagnostics): (T, Vec<Diagnostic>)) -> Option<T> {
        self.diagnostics.extend(diagnostics);
        if self.arguments.warnings_are_errors && !self.arguments.no_warnings {
            let warnings = self.diagnostics.iter_mut().filter(|diagnostic| diagnostic.severity == Severity::Warning);
            warnings.for_each(|warning| warning.severity = Severity::Error);
        }
        (!self.diagnostics.iter().any(Diagnostic::is_error)).then_some(result)
    }

    fn dump(&mut self, is_wanted: bool, text: impl FnOnce() -> String) {
        self.dumps.extend(is_wanted.then(|| text().trim_end().to_string() + "\n"));
    }

    /// Nothing on an error, and otherwise the product if one is wanted.
    fn run(&mut self, file: FileId, options: &ScanOptions) -> Option<Option<Vec<u8>>> {
        let arguments = self.arguments;
        if arguments.preprocess_only {
            let lines = fortile_source::preprocess(&mut self.sources, file, options);
            return Some(Some(
                self.checked(lines)?.into_iter().flat_map(|line| line.bytes.into_iter().chain([b'\n'])).collect(),
            ));
        }
        let (statements, problems) = fortile_source::prescan(&mut self.sources, file, options);
        self.diagnostics.extend(problems);
        let units = self.checked(fortile_syntax::parse(&statements))?;
        self.dump(arguments.fdebug_dump_parse_tree, || format!("{units:#?}"));
        let module_dirs = [PathBuf::from(".")].into_iter().chain(arguments.include_dirs.iter().cloned());
        let options = fortile_types::Options {
            module_dirs: arguments.module_dir.iter().cloned().chain(module_dirs).collect(),
            builtin_sources: fortile_runtime::MODULES,
            openmp: arguments.openmp(),
            device_traits: arguments.device_traits(),
            implicit_none: arguments.fimplicit_none,
            default_real_8: arguments.fdefault_real_8,
            all_recursive: arguments.frecursive,
            concurrency: arguments.concurrency(),
            command_line: arguments.flags.clone(),
        };
        let analysis = fortile_types::analyse(&units, &mut self.sources, &options);
        self.module_files = self.checked((analysis.module_files, analysis.diagnostics))?;
        self.checked(((), fortile_check::check(&analysis.program)))?;
        let summaries = Summaries::of(&analysis.program);
        self.dump(arguments.fdebug_dump_summaries, || summaries.to_string());
        self.check_races(&summaries)?;
        let follows_nests = arguments.fprofile_loops || arguments.fsave_optimization_record;
        let nests = if follows_nests { fortile_analysis::outermost_nests(&summaries) } else { Vec::new() };
        let captured = nests.iter().filter(|_| arguments.fprofile_loops).filter_map(|nest| {
            nest.replay.as_ref().map(|replay| (nest.statement.span, [replay.inputs.clone(), replay.outputs.clone()]))
        });
        let options = fortile_scalarise::Options {
            captured: captured.collect(),
            offloads: !arguments.offload_arch.is_empty(),
            checks_bounds: arguments.checks_bounds(),
            traps: arguments.traps(),
        };
        let mut module = self.checked(fortile_scalarise::scalarise(&summaries, &self.sources, options))?;
        let regions = fortile_profile::regions(&analysis.program, nests, &mut module);
        self.lower(module, file, &analysis.program, regions)
    }

    fn check_races(&mut self, summaries: &Summaries) -> Option<()> {
        let arguments = self.arguments;
        if !arguments.fopenmp || arguments.no_race_warnings {
            return Some(());
        }
        let options = RaceOptions {
            proven_are_errors: arguments.races_are_errors,
            reports_unproven: arguments.reports_missed("race"),
        };
        self.races = self.checked(fortile_analysis::check_races(summaries, options))?;
        Some(())
    }

    /// Writes the optimisation record and adds the profiling code, if either is asked for.
    fn follow_nests(
        &mut self,
        module: &mut hir::Module,
        source: &str,
        program: &Program,
        regions: &mut [Region],
        planned: &[Planned],
    ) -> Option<()> {
        let (arguments, record_file) = (self.arguments, self.arguments.record_file(Path::new(source)));
        if !arguments.fprofile_loops && record_file.is_none() {
            return Some(());
        }
        fortile_profile::note_fusions(regions, module);
        let compilation = fortile_profile::Compilation {
            program,
            planned,
            sources: &self.sources,
            machine: machine::describe(arguments),
            reports: &self.reports,
            races: &self.races,
            devices: arguments.offload_arch.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
            record_file: record_file.as_deref().unwrap_or(Path::new("")).display().to_string(),
        };
        let records = fortile_profile::records(regions, &compilation);
        if arguments.fprofile_loops {
            fortile_profile::instrument(module, regions, &records);
        }
        let written = record_file
            .map(|path| output::write(Some(&path), fortile_profile::optimisation_record(&records).as_bytes()));
        self.checked(((), written.and_then(Result::err).into_iter().collect()))
    }

    fn lower(
        &mut self,
        mut module: hir::Module,
        file: FileId,
        program: &Program,
        mut regions: Vec<Region>,
    ) -> Option<Option<Vec<u8>>> {
        let (arguments, file) = (self.arguments, self.sources.path(file).display().to_string());
        let options = fortile_offload::Options {
            file: &file,
            kinds: arguments.device_kinds(),
            optimises: arguments.optimises_loops(),
        };
        let prepared = self.checked(fortile_offload::prepare(&mut module, &self.sources, &options))?;
        let (unit, gpu) = prepared.map_or((None, hir::Module::default()), |prepared| {
            self.report(prepared.reports);
            (Some(prepared.unit), prepared.gpu)
        });
        self.dump(arguments.fdebug_dump_hir && !gpu.functions.is_empty(), || gpu.to_string());
        self.verify(&gpu)?;
        if let Some(product) = arguments.product().filter(|_| arguments.offload_device_only) {
            return self.compile_for(arguments.capability().map_or(Gpu::Spirv, Gpu::Ptx), &gpu, product).map(Some);
        }
        if let Some(unit) = unit {
            let mut images =
                fortile_offload::Images { capability: arguments.capability().unwrap_or(0), ..Default::default() };
            let spirv = arguments.offload_arch.contains(&Architecture::Spirv).then_some(Gpu::Spirv);
            for (kind, image) in [(spirv, &mut images.spirv), (arguments.capability().map(Gpu::Ptx), &mut images.ptx)] {
                if let Some(kind) = kind.filter(|_| !gpu.functions.is_empty() && arguments.product().is_some()) {
                    *image = self.compile_for(kind, &gpu, Output::Object)?;
                }
            }
            unit.complete(&mut module, &images);
        }
        let mut planned = Vec::new();
        if arguments.optimises_loops() {
            self.verify(&module)?;
            let options =
                fortile_polyhedral::Options { machine: machine::describe(arguments), fast_math: arguments.fast_math() };
            let reports;
            (reports, planned) = fortile_polyhedral::optimise(&mut module, &options, &arguments.tunings);
            self.report(reports);
        }
        self.follow_nests(&mut module, &file, program, &mut regions, &planned)?;
        self.dump(arguments.fdebug_dump_hir, || module.to_string());
        self.verify(&module)?;
        let Some(product) = arguments.product() else { return Some(None) };
        self.generated(fortile_mlir::compile(&module, &self.sources, &self.emitter_options(), product)).map(Some)
    }

    fn emitter_options(&self) -> fortile_mlir::Options {
        fortile_mlir::Options {
            target: self.arguments.target(),
            contracts: self.arguments.contracts(),
            has_lines: self.arguments.g_level > 0,
            level: self.arguments.level(),
            fast_math: self.arguments.fast_math(),
            vector_math: !self.arguments.fno_vector_math,
            offloads: !self.arguments.offload_arch.is_empty(),
        }
    }

    fn compile_for(&mut self, gpu: Gpu, module: &hir::Module, product: Output) -> Option<Vec<u8>> {
        let options = fortile_mlir::Options { has_lines: false, ..self.emitter_options() };
        self.generated(fortile_mlir::compile_for_gpu(module, &self.sources, &options, gpu, product))
    }

    /// LLVM's verifier may reject a module and tell only standard error.
    fn generated(&mut self, outcome: (Option<Vec<u8>>, Vec<Diagnostic>)) -> Option<Vec<u8>> {
        let bytes = self.checked(outcome)?;
        self.diagnostics.extend(bytes.is_none().then(|| problem("internal error: no code was generated")));
        bytes
    }

    fn verify(&mut self, module: &hir::Module) -> Option<()> {
        self.checked(((), hir::verify(module).err().into_iter().collect()))
    }

    /// A nest that both the host and the CPU device run is reported once.
    fn report(&mut self, nests: Vec<NestReport>) {
        let (arguments, mut seen) = (self.arguments, std::collections::HashSet::new());
        for nest in nests.into_iter().filter(|nest| seen.insert((nest.span.start, nest.outcome.to_string()))) {
            self.reports.push(nest.clone());
            let remark = Diagnostic::new(Severity::Remark, nest.span, nest.outcome.to_string());
            self.diagnostics.extend(match nest.outcome {
                Outcome::Transformed(_) => arguments.report_passed.as_ref().map(|_| remark),
                _ if !arguments.reports_missed("polyhedral") => None,
                Outcome::Kept(_, blamed) if blamed != nest.span => Some(remark.with_note(blamed, "because of this")),
                Outcome::Kept(..) => Some(remark),
            });
            self.dump(arguments.fdebug_dump_schedule && !nest.schedule.is_empty(), || nest.schedule);
            self.dump(arguments.fdebug_dump_isl_ast && !nest.ast.is_empty(), || nest.ast);
        }
    }
}
