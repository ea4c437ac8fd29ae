//! Any bytes, under a header with their checksum, are read as a module file without a panic.

#![no_main]

use fortile_modfile::{Search, Units};
use fortile_source::{ScanOptions, SourceMap, prescan};
use std::hash::Hasher;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (folder, mut sum) = (tempfile::tempdir().expect("there is a temporary folder"), fnv::FnvHasher::default());
    sum.write(bytes);
    let header = format!("\u{feff}!mod$ v1 sum:{:016x}\n", sum.finish());
    std::fs::write(folder.path().join("m.mod"), [header.as_bytes(), bytes].concat()).expect("it can be written");

    let mut sources = SourceMap::default();
    let file = sources.add("user", b"module user\nuse m\nend\n");
    let (units, _) = fortile_syntax::parse(&prescan(&mut sources, file, &ScanOptions::default()).0);
    let (search, modules) = (
        Search { folders: vec![folder.path().into()], builtin_sources: fortile_runtime::MODULES, ..Search::default() },
        Units::new(),
    );
    let ((names, _), problems) = fortile_modfile::resolve_names(&units, &search, &mut sources, &modules);
    if problems.is_empty() {
        // This types all that the module declares.
        fortile_types::describe_symbols(&names, &fortile_types::Options { openmp: Some(52), ..Default::default() });
    }
});
