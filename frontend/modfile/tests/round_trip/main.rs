//! Random modules mean the same to a user that reads their files as to one that stands in the same source.

mod modules;

use fortile_modfile::{Search, Units, resolve_names, write_modules};
use fortile_source::{Diagnostic, ScanOptions, SourceMap, prescan};
use fortile_types::{Options, describe_symbols, type_file};
use std::path::Path;

/// Writes the module files into `folder`, and returns the symbols of the main program.
fn compile(text: &str, folder: &Path) -> String {
    let expect_no_errors = |diagnostics: Vec<Diagnostic>| {
        let files =
            std::fs::read_dir(folder).unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
        assert!(diagnostics.is_empty(), "{diagnostics:?} in\n{text}\nbeside\n{}", files.collect::<String>());
    };
    let mut sources = SourceMap::default();
    let file = sources.add("case.f90", text.as_bytes());
    let (statements, _) = prescan(&mut sources, file, &ScanOptions { openmp: true, ..ScanOptions::default() });
    let (units, problems) = fortile_syntax::parse(&statements);
    expect_no_errors(problems);
    let (search, modules) = (
        Search { folders: vec![folder.into()], builtin_sources: fortile_runtime::MODULES, ..Search::default() },
        Units::new(),
    );
    let ((names, headers), problems) = resolve_names(&units, &search, &mut sources, &modules);
    expect_no_errors(problems);
    let options = Options { openmp: Some(52), ..Options::default() };
    let (typed, problems) = type_file(&names, &options);
    expect_no_errors(problems);
    let (files, problems) = write_modules(
        &names,
        &typed.program,
        &typed.table,
        &headers,
        fortile_modfile::Bodies::LeftOut,
        &Default::default(),
    );
    expect_no_errors(problems);
    files.iter().for_each(|file| std::fs::write(folder.join(&file.name), &file.contents).unwrap());
    let symbols = describe_symbols(&names, &options);
    let of_program = symbols.lines().skip_while(|line| !line.starts_with("Main")).skip(1);
    of_program.take_while(|line| line.starts_with(' ')).collect::<Vec<_>>().join("\n")
}

#[test]
fn reading_a_written_file_gives_the_same_symbols() {
    let count = std::env::var("FORTILE_MODULES").map_or(60, |count| count.parse().unwrap());
    let mut names_compared = 0;
    for seed in 0..count {
        let modules = modules::random(seed);
        let user = format!("program user\nuse m{}\nend\n", modules.len() - 1);
        let [together, apart] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let expected = compile(&(modules.concat() + &user), together.path());
        // Each module is compiled from the files of the others, so that what is passed on is read and written again.
        modules.iter().for_each(|module| drop(compile(module, apart.path())));
        for folder in [&together, &apart] {
            let found = compile(&user, folder.path());
            let difference = expected.lines().zip(found.lines()).find(|(expected, found)| expected != found);
            assert!(expected == found, "with seed {seed}, {difference:#?} in\n{}", modules.concat());
        }
        names_compared += expected.lines().count() as u64;
    }
    assert!(names_compared > 10 * count, "the modules export too little to show anything");
}
