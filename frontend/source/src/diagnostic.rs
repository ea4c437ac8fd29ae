//! Messages for the user, and how they are drawn.

use crate::{SourceMap, Span};
use ariadne::{Color, Config, Label, Report, ReportKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Remark,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
        }
    }
}

/// Why an error may be no mistake of the program's, and so may wait until what it is about is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    /// A part of the language.
    Feature,
    /// A kind, which no value can have.
    Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
    /// What the compiler lacks, if that is the cause.
    pub lack: Option<Lack>,
}

pub type Fallible<T = ()> = Result<T, Diagnostic>;

pub fn fail<T>(span: Span, message: impl Into<String>) -> Fallible<T> {
    Err(Diagnostic::error(span, message))
}

/// Refuses valid Fortran that lies outside the subset.
pub fn unsupported<T>(span: Span, feature: impl std::fmt::Display) -> Fallible<T> {
    Err(Diagnostic::unsupported(span, feature))
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate));
    scored
        .filter(|&(distance, _)| distance > 0 && distance <= word.len().div_ceil(3).min(word.len() - 1))
        .min()
        .map(|best| best.1)
}

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity, span, message: message.into(), notes: Vec::new(), help: None, lack: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn unsupported(span: Span, feature: impl std::fmt::Display) -> Self {
        Self::error(span, format!("not supported: {feature}")).lacking(Lack::Feature)
    }

    pub fn lacking(self, lack: Lack) -> Self {
        Diagnostic { lack: Some(lack), ..self }
    }

    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, note.into()));
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn suggesting<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(candidate) => self.with_help(format!("did you mean '{candidate}'?")),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn render(&self, sources: &SourceMap, colour: bool) -> String {
        let word = self.severity.word();
        let tint = match self.severity {
            Severity::Error => Color::Red,
            Severity::Warning => Color::Yellow,
            Severity::Remark => Color::Cyan,
        };
        let mut texts = Vec::new();
        let mut locate = |span: Span| {
            let file = sources.file_at(span.start)?;
            let name = file.path.display().to_string();
            let characters = |offset: u32| {
                let length = ((offset - file.start) as usize).min(file.bytes.len());
                String::from_utf8_lossy(&file.bytes[..length]).chars().count()
            };
            texts.push((name.clone(), String::from_utf8_lossy(&file.bytes).into_owned()));
            Some((name, characters(span.start)..characters(span.end.max(span.start))))
        };
        let Some(primary) = locate(self.span) else {
            let help = self.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            return format!("fortile: {word}: {}{help}\n", self.message);
        };
        let paint = |label: Label<_>, tint| if colour { label.with_color(tint) } else { label };
        let kind = if colour { ReportKind::Custom(word, tint) } else { ReportKind::Error };
        let mut report = Report::build(kind, primary.clone())
            .with_config(Config::default().with_color(colour))
            .with_message(&self.message)
            .with_label(paint(Label::new(primary).with_message("here"), tint));
        for (span, note) in &self.notes {
            match locate(*span) {
                Some(place) => report.add_label(paint(Label::new(place).with_message(note), Color::Blue)),
                None => report.add_note(note),
            }
        }
        report.with_helps(&self.help);
        let mut drawn = Vec::new();
        report.finish().write(ariadne::sources(texts), &mut drawn).expect("writing to memory cannot fail");
        // ariadne paints a custom heading even when colour is off.
        let drawn = String::from_utf8_lossy(&drawn);
        drawn.strip_prefix("Error").map_or(drawn.to_string(), |rest| format!("{word}{rest}"))
    }
}
