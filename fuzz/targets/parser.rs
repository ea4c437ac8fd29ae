//! Any bytes are parsed, in both source forms, without a panic.

#![no_main]

use fortile_source::{Form, ScanOptions, SourceMap, prescan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for form in [Form::Free, Form::Fixed] {
        let mut sources = SourceMap::default();
        let file = sources.add("input", bytes);
        let (statements, _) = prescan(
            &mut sources,
            file,
            &ScanOptions { form, fixed_line_length: 72, openmp: true, ..ScanOptions::default() },
        );
        fortile_syntax::parse(&statements).1.iter().take(2).for_each(|problem| drop(problem.render(&sources, false)));
    }
});
