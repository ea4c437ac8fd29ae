//! Messages for the user, and how they are drawn.

use crate::excerpt::{Place, excerpts};
use crate::{SourceMap, Span};
use ariadne::{Cache, Color, Config, Label, Report, ReportKind, Source};
use std::fmt::{Debug, Display};

const LONGEST_TEXT: usize = 500;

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

/// Refuses valid Fortran that the compiler lacks.
pub fn unsupported<T>(span: Span, feature: impl Display) -> Fallible<T> {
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

    pub fn unsupported(span: Span, feature: impl Display) -> Self {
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

    /// With no text longer than a reader can use. A message may quote a name or a constant of any length.
    pub fn clipped(&self) -> Diagnostic {
        Diagnostic {
            message: clipped(&self.message),
            notes: self.notes.iter().map(|(span, note)| (*span, clipped(note))).collect(),
            help: self.help.as_deref().map(clipped),
            ..*self
        }
    }

    pub fn render(&self, sources: &SourceMap, colour: bool) -> String {
        let Diagnostic { message, notes, help, .. } = self.clipped();
        let word = self.severity.word();
        let tint = match self.severity {
            Severity::Error => Color::Red,
            Severity::Warning => Color::Yellow,
            Severity::Remark => Color::Cyan,
        };
        let spans: Vec<Span> = [self.span].into_iter().chain(notes.iter().map(|note| note.0)).collect();
        let (excerpts, places) = excerpts(sources, &spans);
        let drawn_at = |place: &Place| (place.excerpt, place.characters.clone());
        let Some(primary) = places[0].as_ref().map(drawn_at) else {
            let help = help.map(|help| format!("; {help}")).unwrap_or_default();
            return format!("fortile: {word}: {message}{help}\n");
        };
        let paint = |label: Label<_>, tint| if colour { label.with_color(tint) } else { label };
        let kind = if colour { ReportKind::Custom(word, tint) } else { ReportKind::Error };
        let mut report = Report::build(kind, primary.clone())
            .with_config(Config::default().with_color(colour))
            .with_message(message)
            .with_label(paint(Label::new(primary).with_message("here"), tint));
        for (place, (_, note)) in places[1..].iter().zip(&notes) {
            match place {
                Some(place) => report.add_label(paint(Label::new(drawn_at(place)).with_message(note), Color::Blue)),
                None => report.add_note(note),
            }
        }
        report.with_helps(help);

        let shelf =
            Shelf(excerpts.iter().map(|excerpt| (excerpt.name.clone(), Source::from(excerpt.text.clone()))).collect());
        let mut drawn = Vec::new();
        report.finish().write(shelf, &mut drawn).expect("writing to memory cannot fail");
        let mut drawn = String::from_utf8_lossy(&drawn).into_owned();
        // ariadne counts the columns of a clipped line.
        for place in places.iter().flatten() {
            let [seeming, real] = place.heading.each_ref().map(|at| format!(" {}:{at} ", excerpts[place.excerpt].name));
            drawn = drawn.replacen(&seeming, &real, 1);
        }
        // ariadne paints a custom heading even when colour is off.
        drawn.strip_prefix("Error").map_or(drawn.clone(), |rest| format!("{word}{rest}"))
    }
}

fn clipped(text: &str) -> String {
    if text.len() <= LONGEST_TEXT {
        return text.into();
    }
    let (head, tail) =
        (text.floor_char_boundary(LONGEST_TEXT / 4), text.floor_char_boundary(text.len() - LONGEST_TEXT / 4));
    format!("{}...{}", &text[..head], &text[tail..])
}

/// The excerpts of one diagnostic, with the names of their files.
struct Shelf(Vec<(String, Source)>);

impl Cache<usize> for Shelf {
    type Storage = String;

    fn fetch(&mut self, number: &usize) -> Result<&Source, impl Debug> {
        Ok::<_, ()>(&self.0[*number].1)
    }

    fn display<'a>(&self, number: &'a usize) -> Option<impl Display + 'a> {
        Some(self.0[*number].0.clone())
    }
}
