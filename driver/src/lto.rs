//! Inlines external procedures from one object into another.
//!
//! Under `-flto` an object has its code as usual, and a record of its command line, its sources and the statements of its
//! external procedures. The link compiles again each one that calls such a procedure of another.

use crate::front_end::Exports;
use crate::inputs::{self, Input};
use crate::job::Job;
use crate::{Arguments, messages, output, pipeline, problem, scratch, tools};
use fortile_mlir::Output;
use fortile_modfile::Bodies;
use fortile_source::{Fallible, Severity, SourceMap};
use object::{Object, ObjectSection, ObjectSymbol};
use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Another version of the compiler does not find it, and links the code as it is.
const SECTION: &str = concat!(".fortile.lto.1.", env!("CARGO_PKG_VERSION"));

#[derive(Serialize, Deserialize)]
struct Record {
    words: Vec<OsString>,
    source: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// Those that it read and those that it wrote, by the names of their files.
    modules: BTreeMap<OsString, Vec<u8>>,
    /// Texts by link names.
    externals: BTreeMap<String, String>,
    defined: BTreeSet<String>,
}

struct Unit {
    record: Record,
    called: BTreeSet<String>,
}

/// The global symbols that an object defines, and those that it needs.
fn symbols(object: &object::File) -> [BTreeSet<String>; 2] {
    [false, true].map(|is_needed| {
        let own = object.symbols().filter(|symbol| symbol.is_global() && symbol.is_undefined() == is_needed);
        own.filter_map(|symbol| Some(symbol.name().ok()?.into())).collect()
    })
}

pub fn is_recorded(job: &Job, input: &Input) -> bool {
    let arguments = job.arguments;
    let is_object = arguments.product() == Some(Output::Object) && !arguments.preprocess_only;
    // A profile and a record describe the code that was made with them.
    arguments.flto
        && is_object
        && job.search.bodies == Bodies::Included
        && !input.is_piped()
        && !arguments.follows_nests()
}

pub fn with_record(object: Vec<u8>, job: &Job, input: &Input, exports: &Exports) -> Fallible<Vec<u8>> {
    let failed =
        |error: &dyn std::error::Error| problem(format!("cannot add the record for -flto to the object: {error}"));
    let (read, files): (BTreeMap<_, _>, _) =
        job.sources.snapshot().into_iter().partition(|(path, _)| path.extension().is_some_and(|own| own == "mod"));
    let read = read.into_iter().filter_map(|(path, bytes)| Some((path.file_name()?.into(), bytes)));
    let written = exports.module_files.iter().map(|file| (file.name.clone().into(), file.contents.clone()));
    let [defined, _] = symbols(&object::File::parse(&*object).map_err(|error| failed(&error))?);
    let record = Record {
        words: job.arguments.words.clone(),
        source: input.path.clone(),
        files,
        modules: read.chain(written).collect(),
        externals: exports.externals.iter().map(|body| (body.link_name.clone(), body.lines.join("\n"))).collect(),
        defined,
    };
    let folder = scratch::folder().map_err(|error| failed(&error))?;
    output::write(Some(&folder.path().join("object")), &object)?;
    output::write(Some(&folder.path().join("record")), &postcard::to_stdvec(&record).map_err(|error| failed(&error))?)?;
    let mut editor = Command::new("objcopy");
    editor.current_dir(folder.path()).arg(format!("--add-section={SECTION}=record"));
    editor.arg(format!("--set-section-flags={SECTION}=exclude,readonly")).arg("object");
    tools::run(&mut editor, "the object editor", "the record for -flto could not be added", job.arguments)?;
    std::fs::read(folder.path().join("object")).map_err(|error| failed(&error))
}

/// Nothing for a file with no record, and for one that has been joined with others or edited since.
fn unit(path: &Path) -> Option<Unit> {
    let bytes = std::fs::read(path).ok()?;
    let object = object::File::parse(&*bytes).ok()?;
    let (record, rest) = postcard::take_from_bytes::<Record>(object.section_by_name(SECTION)?.data().ok()?).ok()?;
    let [defined, called] = symbols(&object);
    (rest.is_empty() && defined == record.defined).then_some(Unit { record, called })
}

/// Puts in the place of some objects new ones in `folder`.
pub fn recompile(objects: &mut [PathBuf], folder: &Path, link: &Arguments) -> Fallible {
    let units: Vec<Option<Unit>> = objects.par_iter().map(|path| unit(path)).collect();
    let records = units.iter().flatten().map(|unit| &unit.record);
    let offers = records.flat_map(|record| record.externals.keys().map(move |name| (name, record))).collect();
    let with_callees = |(number, unit): (usize, &Option<Unit>)| {
        let own = folder.join(format!("lto{number}"));
        unit.as_ref().map_or(Ok(None), |unit| compiled_again(unit, &offers, &own, link))
    };
    let outcomes: Vec<_> = units.par_iter().enumerate().map(with_callees).collect::<Fallible<_>>()?;
    for (object, (new, remarks)) in objects.iter_mut().zip(outcomes).filter_map(|(old, new)| Some((old, new?))) {
        messages::say(&remarks);
        *object = new;
    }
    Ok(())
}

/// The new object and the remarks on it. Nothing if it has no callee to take, or needs a module file of gfortran's.
fn compiled_again(
    Unit { record, called }: &Unit,
    offers: &BTreeMap<&String, &Record>,
    folder: &Path,
    link: &Arguments,
) -> Fallible<Option<(PathBuf, String)>> {
    let (mut externals, mut modules) = (BTreeMap::new(), BTreeMap::from_iter(&record.modules));
    for (name, other) in called.iter().filter_map(|name| Some((name, offers.get(name)?))) {
        if other.modules.iter().all(|(file, text)| modules.get(file).is_none_or(|known| *known == text)) {
            modules.extend(&other.modules);
            externals.insert(name.clone(), other.externals[name].clone());
        }
    }
    let Some(mut arguments) = Arguments::from_words(&record.words).ok().filter(|_| !externals.is_empty()) else {
        return Ok(None);
    };
    arguments.report_as(link);
    std::fs::create_dir(folder).map_err(|error| problem(format!("cannot make a temporary folder: {error}")))?;
    modules.iter().try_for_each(|(name, text)| output::write(Some(&folder.join(name)), text))?;
    let mut job = Job::new(&arguments);
    job.sources = SourceMap::from_snapshot(record.files.clone());
    (job.search.folders, job.search.externals) = (vec![folder.into()], externals);
    let language = arguments.files.iter().zip(&arguments.languages).find(|(path, _)| **path == record.source);
    let options = language.and_then(|(path, &language)| inputs::scan_options(path, language, &arguments));
    let source = job.sources.load(&record.source).ok().zip(options);
    let Some(code) = source.and_then(|(file, options)| pipeline::run(&mut job, file, &options).ok()?.code) else {
        return Ok(None);
    };
    output::write(Some(&folder.join("code.o")), &code)?;
    // Its warnings were shown the first time.
    let remarks = job.diagnostics.iter().filter(|own| own.severity == Severity::Remark);
    Ok(Some((folder.join("code.o"), remarks.map(|own| messages::shown(own, &job.sources, link)).collect())))
}
