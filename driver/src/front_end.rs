//! The stages from a source's text to its checked program.

use crate::job::{Job, Staged};
use fortile_modfile::{Bodies, ExternalBody, ModuleFile};
use fortile_source::{FileId, Listing, ScanOptions};
use fortile_tree::{Attrs, Program};
use fortile_types::Typed;
use std::collections::{BTreeSet, HashMap};

/// What a source offers to others.
#[derive(Default)]
pub struct Exports {
    pub module_files: Vec<ModuleFile>,
    /// Under `-flto`.
    pub externals: Vec<ExternalBody>,
}

pub fn preprocess(job: &mut Job, file: FileId, options: &ScanOptions) -> Staged<Vec<u8>> {
    let listing = match (job.arguments.lists_macros, job.arguments.no_line_markers) {
        (true, _) => Listing::Macros,
        (_, true) => Listing::Text,
        _ => Listing::TextWithLineMarkers,
    };
    job.stage("preprocess", |sources| fortile_source::list(sources, file, options, listing))
}

pub fn run(job: &mut Job, file: FileId, options: &ScanOptions) -> Staged<(Program, Exports)> {
    // The parser runs even after an error here, so that one run reports the errors of both.
    let (statements, problems) = job.timer.time("prescan", || fortile_source::prescan(&mut job.sources, file, options));
    job.diagnostics.extend(problems);

    let units = job.stage("parse", |_| fortile_syntax::parse(&statements))?;
    if job.arguments.fdebug_dump_parse_tree {
        job.dump(&format!("{units:#?}"));
    }

    let (search, modules) = (job.search.clone(), fortile_modfile::Units::new());
    let (names, headers) =
        job.stage("names", |sources| fortile_modfile::resolve_names(&units, &search, sources, &modules))?;
    if job.arguments.fdebug_dump_names {
        job.dump(&names.to_string());
    }

    let options = job.arguments.types_options();
    let Typed { mut program, table } = job.stage("types", |_| fortile_types::type_file(&names, &options))?;
    if job.arguments.fdebug_dump_symbols {
        job.dump(&fortile_types::describe_symbols(&names, &options));
    }

    job.stage("check", |_| ((), fortile_check::check(&program)))?;

    let (flags, revision) = (&job.arguments.warning_topics, job.arguments.dialect.revision());
    if revision.is_some() || !flags.is_empty() {
        job.stage("advice", |sources| {
            let summaries = &fortile_analysis::Summaries::of(&program);
            let subject =
                fortile_advice::Subject { names: &names, program: &program, summaries, table: &table, sources };
            ((), fortile_advice::warnings(&subject, flags, revision))
        })?;
    }

    let mut deeds = HashMap::new();
    if job.arguments.fopenmp {
        let imported = program
            .symbols
            .iter()
            .filter(|(_, symbol)| symbol.is_procedure() && symbol.has(Attrs::IMPORTED) && !symbol.has(Attrs::POINTER));
        program.deeds = imported
            .filter_map(|(id, symbol)| Some((id, headers.deeds.get(&symbol.procedure_link_name())?.clone())))
            .collect();
        deeds.extend(job.timer.time("deeds", || fortile_analysis::exported_deeds(&program)));
    }
    let module_files = job.stage("modfile", |_| {
        fortile_modfile::write_modules(&names, &program, &table, &headers, search.bodies, &deeds)
    })?;
    let units = if job.arguments.flto && search.bodies == Bodies::Included { &names.units[..] } else { &[] };
    let externals = fortile_modfile::external_bodies(&names, &program, &table, units);
    let twins = module_files.iter().flat_map(|file| file.twins.clone());
    let twins = twins.chain(externals.iter().map(|body| (body.procedure, body.twin.clone())));
    program.exported_twins = twins.collect::<BTreeSet<_>>().into_iter().collect();
    Ok((program, Exports { module_files, externals }))
}
