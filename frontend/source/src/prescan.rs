//! Logical statements: lines joined, comments dropped, letters outside constants in lower case.

use crate::preprocess::{LongLines, Preprocessed, preprocess};
use crate::{Diagnostic, FileId, SourceMap, Text, escapes, fixed_form, free_form};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Free,
    Fixed,
}

/// What a line of fixed form is that starts with `D`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugLines {
    /// An error, since compilers disagree.
    #[default]
    Unsettled,
    Code,
    Comments,
}

#[derive(Clone, Debug, Default)]
pub struct ScanOptions {
    pub form: Form,
    pub fixed_line_length: usize,
    pub debug_lines: DebugLines,
    /// Whether a backslash in a character constant starts an escape.
    pub has_escapes: bool,
    pub preprocess: bool,
    /// Whether a directive turns the preprocessor on for the whole file, where it would otherwise be an error.
    pub preprocess_if_needed: bool,
    /// Read before a source that is preprocessed.
    pub first_includes: Vec<String>,
    pub openmp: bool,
    /// Definitions in command-line order; `None` removes one.
    pub macros: Vec<(String, Option<String>)>,
    pub include_dirs: Vec<PathBuf>,
    pub builtin_includes: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub label: Option<u32>,
    /// For a directive, what follows the sentinel.
    pub text: Text,
    pub is_directive: bool,
    /// In fixed form the text holds no blanks outside constants.
    pub form: Form,
}

pub fn prescan(sources: &mut SourceMap, file: FileId, options: &ScanOptions) -> (Vec<Statement>, Vec<Diagnostic>) {
    let Preprocessed { lines, diagnostics, .. } = preprocess(sources, file, options, LongLines::Cut);
    let mut joiner = Joiner { form: options.form, has_escapes: options.has_escapes, diagnostics, ..Joiner::default() };
    match options.form {
        Form::Free => free_form::join(&lines, options, &mut joiner),
        Form::Fixed => fixed_form::join(&lines, options, &mut joiner),
    }
    if options.openmp {
        joiner.diagnostics.extend(lines.iter().filter_map(|line| crate::near_misses::check(line, options.form)));
    }
    joiner.finish_statement();
    (joiner.statements, joiner.diagnostics)
}

/// Collects the bytes of the statement in progress.
#[derive(Default)]
pub(crate) struct Joiner {
    form: Form,
    has_escapes: bool,
    text: Text,
    pub label: Option<u32>,
    pub is_directive: bool,
    pub quote: Option<u8>,
    /// Where the last character constant starts.
    constant_start: usize,
    /// Whether the last byte is a backslash that starts an escape.
    is_escaping: bool,
    /// Bytes still to come after an `nH`.
    hollerith: usize,
    /// Whether they are a constant, which is put in quotes so that no later stage need count them.
    quotes_hollerith: bool,
    statements: Vec<Statement>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Joiner {
    pub fn in_constant(&self) -> bool {
        self.quote.is_some() || self.hollerith > 0
    }

    pub fn is_empty(&self) -> bool {
        self.text.bytes.is_empty()
    }

    /// Whether `byte` would double the quote that has just closed a constant.
    pub fn doubles_quote(&self, byte: u8) -> bool {
        matches!(byte, b'"' | b'\'') && self.text.bytes.last() == Some(&byte)
    }

    pub fn push(&mut self, byte: u8, origin: u32) {
        if let Some(quote) = self.quote {
            return self.push_quoted(quote, byte, origin);
        }
        if self.hollerith > 0 {
            return self.push_hollerith(byte, origin);
        }
        match byte {
            b';' if !self.is_directive => self.finish_statement(),
            _ if byte.is_ascii_whitespace() && (self.form == Form::Fixed || self.is_empty()) => {}
            _ if byte.is_ascii_whitespace() => self.text.push(b' ', origin),
            _ => {
                match byte {
                    b'"' | b'\'' => (self.quote, self.constant_start) = (Some(byte), self.text.bytes.len() + 1),
                    b'h' | b'H' => {
                        (self.hollerith, self.quotes_hollerith) = (self.hollerith_count(), !self.is_format())
                    }
                    _ => {}
                }
                self.text.push(byte.to_ascii_lowercase(), origin);
                if self.hollerith > 0 && self.quotes_hollerith {
                    self.text.push(b'\'', origin);
                }
            }
        }
    }

    fn push_quoted(&mut self, quote: u8, byte: u8, origin: u32) {
        let is_escaped = self.is_escaping;
        self.is_escaping = self.has_escapes && byte == b'\\' && !is_escaped;
        if byte == quote && !is_escaped {
            self.quote = None;
            if self.has_escapes {
                let inside = self.text.slice(self.constant_start..self.text.bytes.len());
                self.text.truncate(self.constant_start);
                match escapes::decoded(&inside, quote) {
                    Ok(plain) => self.text.append_all(&plain),
                    Err(error) => self.diagnostics.push(error),
                }
            }
        }
        self.text.push(byte, origin);
    }

    fn push_hollerith(&mut self, byte: u8, origin: u32) {
        self.hollerith -= 1;
        self.text.push(byte, origin);
        if self.quotes_hollerith {
            let quotes = usize::from(byte == b'\'') + usize::from(self.hollerith == 0);
            (0..quotes).for_each(|_| self.text.push(b'\'', origin));
        }
    }

    /// An editor may have dropped the blanks with which a constant ends its line.
    pub fn pad_hollerith(&mut self, most: usize, origin: u32) {
        (0..self.hollerith.min(most)).for_each(|_| self.push_hollerith(b' ', origin));
    }

    fn is_format(&self) -> bool {
        let keyword = &self.text.bytes[self.text.skip_while(0, |byte| byte.is_ascii_digit() || byte == b' ')..];
        let is_labelled = self.label.is_some() || keyword.len() < self.text.bytes.len();
        is_labelled && keyword.strip_prefix(b"format").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"("))
    }

    /// The number before an `H`, if that is where an edit descriptor or a constant may start.
    fn hollerith_count(&self) -> usize {
        let digits = self.text.bytes.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (before, count) = self.text.bytes.split_at(self.text.bytes.len() - digits);
        let may_start = match before.trim_ascii_end().last() {
            _ if digits == 0 || self.is_directive => false,
            _ if self.is_format() => matches!(before.last(), Some(b'(' | b',' | b'/' | b' ' | b':' | b'x')),
            // A repeat count, and not the size in `real*8 h`.
            Some(b'*') => before.contains(&b'/'),
            last => last.is_some_and(|last| b"([,/=.:)<>".contains(last)),
        };
        if may_start { String::from_utf8_lossy(count).parse().unwrap_or(0) } else { 0 }
    }

    pub fn finish_statement(&mut self) {
        let mut text = std::mem::take(&mut self.text).trimmed();
        let mut label = self.label.take();
        let digits = text.skip_while(0, |byte| byte.is_ascii_digit());
        if self.form == Form::Free && (1..=5).contains(&digits) && !self.is_directive {
            label = String::from_utf8_lossy(&text.bytes[..digits]).parse().ok();
            if digits == text.bytes.len() {
                self.diagnostics.push(Diagnostic::error(text.whole_span(), "a label needs a statement"));
            }
            text = text.slice(digits..text.bytes.len()).trimmed();
        }
        if self.quote.is_some() {
            self.diagnostics.push(Diagnostic::error(text.whole_span(), "character constant has no closing quote"));
        } else if self.hollerith > 0 && self.quotes_hollerith {
            self.diagnostics
                .push(Diagnostic::error(text.whole_span(), "the statement ends inside a Hollerith constant"));
        } else if !text.bytes.is_empty() {
            self.statements.push(Statement { label, text, is_directive: self.is_directive, form: self.form });
        }
        (self.quote, self.is_escaping, self.hollerith) = (None, false, 0);
    }
}
