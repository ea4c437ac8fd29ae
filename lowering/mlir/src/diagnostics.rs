//! Brings MLIR's diagnostics back to the Fortran source.

use fortile_source::{Diagnostic, Severity, SourceMap};
use melior::Context;
use melior::diagnostic::DiagnosticSeverity;
use melior::ir::Location;
use std::cell::RefCell;
use std::rc::Rc;

struct Message {
    /// File, line and column.
    position: Option<(String, usize, usize)>,
    text: String,
}

/// A message with its notes after it.
type Report = (Severity, Vec<Message>);

pub struct Reports(Rc<RefCell<Vec<Report>>>);

fn position(location: Location) -> Option<(String, usize, usize)> {
    let file = location.is_file_line_col_range().then(|| location.file_line_col_range_filename())?;
    Some((
        file.as_string_ref().as_str().ok()?.into(),
        location.file_line_col_range_start_line(),
        location.file_line_col_range_start_column(),
    ))
}

impl Reports {
    pub fn attach(context: &Context) -> Reports {
        let reports = Rc::new(RefCell::new(Vec::new()));
        let shared = Rc::clone(&reports);
        context.attach_diagnostic_handler(move |diagnostic| {
            let severity = match diagnostic.severity() {
                DiagnosticSeverity::Error => Severity::Error,
                DiagnosticSeverity::Warning => Severity::Warning,
                DiagnosticSeverity::Note | DiagnosticSeverity::Remark => Severity::Remark,
            };
            let message = |part: &melior::diagnostic::Diagnostic| Message {
                position: position(part.location()),
                text: part.to_string(),
            };
            let notes = (0..diagnostic.note_count())
                .filter_map(|number| diagnostic.note(number).ok())
                .map(|note| message(&note));
            // Such a note is a dump of IR.
            let notes = notes.filter(|note| !note.text.starts_with("see current operation"));
            shared.borrow_mut().push((severity, [message(&diagnostic)].into_iter().chain(notes).collect()));
            true
        });
        Reports(reports)
    }

    pub fn located(self, sources: &SourceMap) -> Vec<Diagnostic> {
        let span = |message: &Message| {
            message
                .position
                .as_ref()
                .and_then(|(file, line, column)| sources.span_at(file.as_ref(), *line, *column))
                .unwrap_or_default()
        };
        let convert = |(severity, messages): (Severity, Vec<Message>)| {
            let first = Diagnostic::new(severity, span(&messages[0]), &messages[0].text);
            messages[1..].iter().fold(first, |diagnostic, note| diagnostic.with_note(span(note), &note.text))
        };
        self.0.take().into_iter().map(convert).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Reports;
    use fortile_source::SourceMap;

    #[test]
    fn a_verifier_error_and_its_note_point_at_the_fortran() {
        let mut sources = SourceMap::default();
        sources.add("twice.f90", b"first\n  second\n");
        let context = crate::llvm::mlir_context();
        let reports = Reports::attach(&context);
        let twice = r#"llvm.func @f() loc("twice.f90":1:1) llvm.func @f() loc("twice.f90":2:3)"#;
        assert!(melior::ir::Module::parse(&context, twice).is_none());

        let [error] = &reports.located(&sources)[..] else { panic!("there should be one report") };
        let place = |span| sources.position(span).map(|position| (position.line, position.column));
        assert!(error.is_error() && error.message.contains("redefinition"));
        assert_eq!(place(error.span), Some((2, 3)));
        assert_eq!(error.notes.iter().map(|note| place(note.0)).collect::<Vec<_>>(), [Some((1, 1))]);
    }
}
