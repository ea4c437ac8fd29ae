//! Any bytes go through the preprocessor and the prescanner, in both source forms, without a panic.

#![no_main]

use fortile_source::{Form, ScanOptions, SourceMap, prescan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for form in [Form::Free, Form::Fixed] {
        let mut sources = SourceMap::default();
        let file = sources.add("input", bytes);
        let options =
            ScanOptions { form, fixed_line_length: 72, preprocess: true, openmp: true, ..ScanOptions::default() };
        prescan(&mut sources, file, &options)
            .1
            .iter()
            .take(2)
            .for_each(|problem| drop(problem.render(&sources, false)));
    }
});
