//! Takes one source through the stages.

use crate::front_end::Exports;
use crate::job::{Job, Staged};
use crate::{front_end, machine, objects, output, problem};
use fortile_abi::Kinds;
use fortile_analysis::{Nest, Race, Summaries};
use fortile_hir::Module;
use fortile_mlir::{Compiled, Gpu, LineInFunction, Output};
use fortile_offload::{Images, Prepared};
use fortile_polyhedral::{NestReport, OutermostLoop, Planned};
use fortile_profile::{Compilation, Profile};
use fortile_source::{FileId, ScanOptions};
use fortile_tree::Program;
use std::collections::HashSet;
use std::path::Path;

pub struct Products {
    pub exports: Exports,
    /// Nothing if the source is only checked.
    pub code: Option<Vec<u8>>,
}

/// What the stages have found out about nests, for the optimisation record and the profile.
#[derive(Default)]
struct Findings {
    races: Vec<Race>,
    reports: Vec<NestReport>,
    planned: Vec<Planned>,
}

pub fn run(job: &mut Job, file: FileId, options: &ScanOptions) -> Staged<Products> {
    if job.arguments.preprocess_only {
        return Ok(Products { exports: Exports::default(), code: Some(front_end::preprocess(job, file, options)?) });
    }
    let source = job.sources.path(file).to_path_buf();
    let mut findings = Findings::default();

    let (program, exports) = front_end::run(job, file, options)?;
    if job.arguments.only_rule {
        return Ok(Products { exports, code: None });
    }
    let summaries = summarise(job, &program);
    find_races(job, &summaries, &mut findings)?;
    let nests = find_nests(job, &summaries);
    let mut module = scalarise(job, &summaries, &nests)?;
    let profile = survey_nests(job, &summaries, nests, &mut module)?;
    let devices = offload(job, &source, &mut module, &mut findings)?;
    if let Some(product) = job.arguments.product().filter(|_| job.arguments.offload_device_only) {
        return Ok(Products { exports, code: Some(device_only(job, devices, product)?) });
    }
    embed_device_code(job, devices, &mut module)?;
    let loops = if job.arguments.reports_loops() { fortile_polyhedral::outermost_loops(&module) } else { Vec::new() };
    optimise_loops(job, &mut module, &mut findings)?;
    record_nests(job, &source, profile, &findings, &mut module)?;
    let code = generate_code(job, &module, &loops)?;
    Ok(Products { exports, code })
}

fn summarise<'p>(job: &mut Job, program: &'p Program) -> Summaries<'p> {
    let summaries = job.timer.time("summaries", || Summaries::of(program));
    if job.arguments.fdebug_dump_summaries {
        job.dump(&summaries.to_string());
    }
    summaries
}

fn find_races(job: &mut Job, summaries: &Summaries, findings: &mut Findings) -> Staged {
    if let Some(options) = job.arguments.race_options() {
        findings.races = job.stage("races", |_| fortile_analysis::check_races(summaries, options))?;
    }
    Ok(())
}

fn find_nests<'p>(job: &Job, summaries: &Summaries<'p>) -> Vec<Nest<'p>> {
    if !job.arguments.follows_nests() {
        return Vec::new();
    }
    job.timer.time("find nests", || fortile_analysis::outermost_nests(summaries))
}

fn scalarise(job: &mut Job, summaries: &Summaries, nests: &[Nest]) -> Staged<Module> {
    let options = job.arguments.scalarise_options();
    let module = job.stage("scalarise", |sources| fortile_scalarise::scalarise(summaries, nests, sources, options))?;
    job.verify_after("scalarise", &module)?;
    Ok(module)
}

fn survey_nests<'p>(
    job: &mut Job,
    summaries: &'p Summaries<'p>,
    nests: Vec<Nest<'p>>,
    module: &mut Module,
) -> Staged<Option<Profile<'p>>> {
    if !job.arguments.follows_nests() {
        return Ok(None);
    }
    job.pass("survey nests", module, |module, _| (Some(Profile::survey(summaries, nests, module)), Vec::new()))
}

/// Nothing if the source has no business with devices.
fn offload(job: &mut Job, source: &Path, module: &mut Module, findings: &mut Findings) -> Staged<Option<Prepared>> {
    let file = source.display().to_string();
    let options = job.arguments.offload_options(&file);
    let prepared =
        job.pass("offload", module, |module, sources| fortile_offload::prepare(module, sources, &options))?;
    if let Some(Prepared { gpu, reports, .. }) = &prepared {
        job.report(reports);
        findings.reports.extend_from_slice(reports);
        if job.arguments.fdebug_dump_hir && !gpu.functions.is_empty() {
            job.dump(&gpu.to_string());
        }
        job.verify(gpu)?;
    }
    Ok(prepared)
}

fn device_only(job: &mut Job, devices: Option<Prepared>, product: Output) -> Staged<Vec<u8>> {
    let gpu = job.arguments.devices().capability().map_or(Gpu::Spirv, Gpu::Ptx);
    generate_gpu_code(job, &devices.map(|prepared| prepared.gpu).unwrap_or_default(), gpu, product)
}

fn embed_device_code(job: &mut Job, prepared: Option<Prepared>, module: &mut Module) -> Staged {
    let Some(Prepared { unit, gpu, .. }) = prepared else { return Ok(()) };
    let devices = job.arguments.devices();
    let mut images = Images { capability: devices.capability().unwrap_or(0), ..Images::default() };
    if !gpu.functions.is_empty() && job.arguments.product().is_some() {
        if devices.kinds().contains(Kinds::SPIRV) {
            images.spirv = generate_gpu_code(job, &gpu, Gpu::Spirv, Output::Object)?;
        }
        if let Some(capability) = devices.capability() {
            images.ptx = generate_gpu_code(job, &gpu, Gpu::Ptx(capability), Output::Object)?;
        }
    }
    job.pass("embed device code", module, |module, _| (unit.complete(module, &images), Vec::new()))
}

fn optimise_loops(job: &mut Job, module: &mut Module, findings: &mut Findings) -> Staged {
    if !job.arguments.optimises_loops() {
        return Ok(());
    }
    let (options, tunings) = (job.arguments.optimiser_options(), &job.arguments.tunings);
    let (reports, planned) = job.pass("optimise loops", module, |module, _| {
        (fortile_polyhedral::optimise(module, &options, tunings), Vec::new())
    })?;
    job.report(&reports);
    findings.reports.extend(reports);
    findings.planned = planned;
    Ok(())
}

/// Writes the optimisation record and adds the profiling code, if either is asked for.
fn record_nests(
    job: &mut Job,
    source: &Path,
    profile: Option<Profile>,
    findings: &Findings,
    module: &mut Module,
) -> Staged {
    let Some(profile) = profile else { return Ok(()) };
    let record_file = job.arguments.record_file(source);
    let compilation = Compilation {
        sources: &job.sources,
        machine: machine::describe(job.arguments),
        reports: &findings.reports,
        planned: &findings.planned,
        races: &findings.races,
        devices: job.arguments.devices().to_string(),
        record_file: record_file.as_deref().unwrap_or(Path::new("")).display().to_string(),
    };
    let records = job.timer.time("record nests", || profile.records(module, &compilation));
    if let Some(path) = record_file {
        output::write(Some(&path), records.optimisation_record().as_bytes()).map_err(|error| job.fail(error))?;
    }
    if job.arguments.fprofile_loops {
        job.pass("instrument nests", module, |module, _| (records.instrument(module), Vec::new()))?;
    }
    Ok(())
}

fn generate_code(job: &mut Job, module: &Module, loops: &[OutermostLoop]) -> Staged<Option<Vec<u8>>> {
    if job.arguments.fdebug_dump_hir {
        job.dump(&module.to_string());
    }
    job.verify(module)?;
    let Some(product) = job.arguments.product() else { return Ok(None) };
    let outcome = fortile_mlir::compile(module, &job.sources, &job.arguments.emitter_options(), product, &job.timer);
    let compiled = job.checked(outcome)?;
    let Compiled { parts, in_vectors } = generated(job, compiled)?;
    if product != Output::Mlir {
        report_vectors(job, module, loops, &in_vectors);
    }
    job.timer.time("join objects", || objects::joined(parts, job.arguments)).map(Some).map_err(|error| job.fail(error))
}

fn report_vectors(job: &mut Job, module: &Module, loops: &[OutermostLoop], in_vectors: &HashSet<LineInFunction>) {
    let anywhere: HashSet<_> = in_vectors.iter().map(|(_, path, line)| (path.as_path(), *line)).collect();
    for nest in loops {
        // LLVM may have moved an internal function into its callers.
        let (name, is_exported) =
            (module.link_name(nest.function), module.function(nest.function).is_some_and(|own| own.is_exported));
        let is_vectorised = nest.parts.iter().filter_map(|&span| job.sources.position(span)).any(|at| {
            anywhere.contains(&(at.path, at.line))
                && (!is_exported || in_vectors.contains(&(name.into(), at.path.into(), at.line)))
        });
        if job.arguments.report_passed.is_some() || !is_vectorised {
            job.diagnostics.push(nest.remark(is_vectorised));
        }
    }
}

fn generate_gpu_code(job: &mut Job, module: &Module, gpu: Gpu, product: Output) -> Staged<Vec<u8>> {
    let options = job.arguments.emitter_options();
    let name = if gpu == Gpu::Spirv { "generate SPIR-V" } else { "generate PTX" };
    let bytes = job.stage(name, |sources| fortile_mlir::compile_for_gpu(module, sources, &options, gpu, product))?;
    generated(job, bytes)
}

/// LLVM's verifier may reject a module and tell only standard error.
fn generated<T>(job: &mut Job, code: Option<T>) -> Staged<T> {
    code.ok_or_else(|| job.fail(problem("internal error: no code was generated")))
}
