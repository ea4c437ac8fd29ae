//! How diagnostics are shown.

use crate::Arguments;
use clap::ColorChoice;
use fortile_source::{Diagnostic, Fallible, Severity, SourceMap, Span};
use serde_json::json;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Full,
    Short,
    Json,
}

/// Of each JSON message.
const JSON_VERSION: u32 = 1;

/// Writes to standard error. If that fails there is nowhere to say so.
pub fn say(text: &str) {
    std::io::stderr().write_all(text.as_bytes()).ok();
}

/// The status to exit with, once any error is shown.
pub fn status(outcome: Fallible) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    say(&error.render(&SourceMap::default(), false));
    ExitCode::FAILURE
}

pub fn shown(diagnostic: &Diagnostic, sources: &SourceMap, arguments: &Arguments) -> String {
    match arguments.fdiagnostics_format {
        _ if arguments.no_warnings && diagnostic.severity == Severity::Warning => String::new(),
        Format::Full => {
            let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
            let is_coloured = match arguments.fdiagnostics_color {
                ColorChoice::Auto => std::io::stderr().is_terminal() && !is_refused,
                choice => choice == ColorChoice::Always,
            };
            diagnostic.render(sources, is_coloured)
        }
        Format::Short => short(diagnostic, sources),
        Format::Json => json(diagnostic, sources),
    }
}

fn short(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let line = |span: Span, word: &str, text: &str| match sources.position(span) {
        Some(at) => format!("{}:{}:{}: {word}: {text}\n", at.path.display(), at.line, at.column),
        None => format!("fortile: {word}: {text}\n"),
    };
    let diagnostic = diagnostic.clipped();
    let help = diagnostic.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    let first = line(diagnostic.span, diagnostic.severity.word(), &format!("{}{help}", diagnostic.message));
    diagnostic.notes.iter().fold(first, |text, (span, note)| text + &line(*span, "note", note))
}

fn json(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let location = |span: Span| {
        let start = sources.position(span)?;
        let end = sources.position(Span { start: span.end.max(span.start), ..span })?;
        Some(json!({
            "file": start.path.to_string_lossy(),
            "line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column,
        }))
    };
    let note = |(span, text): &(Span, String)| json!({ "message": text, "location": location(*span) });
    let object = json!({
        "version": JSON_VERSION,
        "severity": diagnostic.severity.word(),
        "message": diagnostic.message,
        "location": location(diagnostic.span),
        "notes": diagnostic.notes.iter().map(note).collect::<Vec<_>>(),
        "help": diagnostic.help,
    });
    format!("{object}\n")
}
