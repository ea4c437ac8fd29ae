//! Expands the macros in lines of Fortran, heeding their margins, comments and continuations.

use crate::fixed_form::{self, Margin};
use crate::macros::{Expansion, Macros};
use crate::tokens::{Token, Tokens};
use crate::{Fallible, Form, ScanOptions, SourceMap, Text, fail};

/// The lines of a file that are still to be read.
pub(crate) type Lines = std::vec::IntoIter<Text>;

pub(crate) struct CodeLines<'a> {
    pub macros: Macros,
    pub tokens: Tokens,
    options: &'a ScanOptions,
    /// Of the character constant that the last line of code left open.
    quote: Option<u8>,
}

/// A line, split after what no macro may change.
struct Parts {
    head: Text,
    code: Text,
}

impl<'a> CodeLines<'a> {
    pub fn new(options: &'a ScanOptions) -> Self {
        let tokens = Tokens { has_escapes: options.has_escapes, is_directive: false };
        CodeLines { macros: Macros::default(), tokens, options, quote: None }
    }

    pub fn expand_text(&self, text: &Text, tokens: Tokens, sources: &SourceMap) -> Fallible<Expansion> {
        self.macros.expand(text, tokens, &|word| match word {
            b"__LINE__" => Some(sources.position(text.whole_span())?.line.to_string()),
            b"__FILE__" => {
                let path = sources.position(text.whole_span())?.path.display().to_string();
                Some(format!("\"{}\"", path.replace('"', "\"\"")))
            }
            _ => None,
        })
    }

    /// Takes from `rest` the lines that a C comment, a backslash or a macro's arguments run into. What lies past the
    /// last column of fixed form is left out.
    pub fn expand(&mut self, line: Text, rest: &mut Lines, sources: &SourceMap) -> Fallible<Text> {
        let Some(Parts { mut head, code }) = self.parts(&line) else { return Ok(line) };
        let room = self.options.last_column(&line).saturating_sub(head.bytes.len());
        let is_long = code.bytes.len() > room;
        let whole = spliced(code.clone(), rest, self.tokens);
        let mut code = match is_long && whole.bytes.len() == code.bytes.len() {
            true if !self.is_meant_whole(&code, room, sources) => code.slice(0..room),
            _ => whole,
        };
        loop {
            if let Expansion::Done(expanded) = self.expand_text(&code, self.tokens, sources)? {
                if let Some((last, ..)) = self.tokens.from(&code, 0).last() {
                    self.quote = if let Token::OpenConstant(quote) = last { Some(quote) } else { None };
                }
                head.append_all(&expanded);
                return Ok(head);
            }
            code = self.continued(&code, rest)?;
        }
    }

    /// Nothing for a comment line.
    fn parts(&mut self, line: &Text) -> Option<Parts> {
        let first = line.skip_blanks(0);
        let (mut start, continues) = match self.options.form {
            Form::Free if self.tokens.code_end(line, 0) <= first => return None,
            Form::Free => (0, true),
            // A macro may decide whether its line is a comment.
            Form::Fixed if line.word_end(0) > 1 && self.macros.is_defined(&line.bytes[..line.word_end(0)]) => {
                (0, false)
            }
            Form::Fixed => match fixed_form::margin(line, self.options.debug_lines)? {
                margin if margin.has_label_only() => (margin.code_start, margin.is_continuation),
                _ => (0, false),
            },
        };
        if self.options.form == Form::Fixed
            && !continues
            && self.tokens.code_end(line, start) <= line.skip_blanks(start)
        {
            return None;
        }
        if let Some(quote) = self.quote.take().filter(|_| continues) {
            let end = self.tokens.constant_end(line, start, quote).filter(|&end| end <= self.options.last_column(line));
            self.quote = end.is_none().then_some(quote);
            start = end.unwrap_or(line.bytes.len().min(self.options.last_column(line)));
        }
        Some(Parts { head: line.slice(0..start), code: line.slice(start..line.bytes.len()) })
    }

    /// Whether a line that is written past the last column was counted as it is after expansion. It was not if it ends
    /// in a card's number.
    fn is_meant_whole(&self, code: &Text, room: usize, sources: &SourceMap) -> bool {
        let past = code.bytes[room..].trim_ascii();
        if past.iter().all(u8::is_ascii_alphanumeric) && code.bytes[..room].ends_with(b" ") {
            return false;
        }
        match [code, &code.slice(0..room)].map(|text| self.expand_text(text, self.tokens, sources)) {
            [Ok(Expansion::Done(_)), Ok(Expansion::Unclosed)] => true,
            [Ok(Expansion::Done(whole)), _] => whole.bytes.trim_ascii_end().len() <= room,
            _ => false,
        }
    }

    /// `code` with the next line of code joined to it.
    fn continued(&self, code: &Text, rest: &mut Lines) -> Fallible<Text> {
        let kept = code.bytes[..self.tokens.code_end(code, 0)].trim_ascii_end();
        let mut joined = code.slice(0..kept.strip_suffix(b"&").unwrap_or(kept).len());
        let code_start = |line: &Text| {
            let first = line.skip_blanks(0);
            match (self.options.form, line.bytes.get(first)?) {
                (Form::Fixed, _) => fixed_form::margin(line, self.options.debug_lines)
                    .map(|margin: Margin| if margin.is_continuation { margin.code_start } else { first }),
                (Form::Free, b'!') => None,
                (Form::Free, mark) => Some(first + usize::from(*mark == b'&')),
            }
        };
        let Some((start, next)) = rest.find_map(|line| Some((code_start(&line)?, line))) else {
            return fail(code.whole_span(), "a macro's argument list is not closed");
        };
        let end = next.bytes.len().min(self.options.last_column(&next));
        joined.append(&next, start.min(end)..end);
        Ok(spliced(joined, rest, self.tokens))
    }
}

/// Joins the lines that follow a last backslash, and those that a C comment runs over.
pub(crate) fn spliced(mut line: Text, rest: &mut Lines, tokens: Tokens) -> Text {
    let closes = |line: &Text| line.bytes.windows(2).any(|pair| pair == b"*/");
    let mut from = 0;
    while let Some((last, start, _)) = tokens.from(&line, from).last() {
        let kept = line.bytes.trim_ascii_end().strip_suffix(b"\\").map(<[u8]>::len);
        let taken = match (last, kept) {
            (Token::FortranComment, _) => break,
            (Token::OpenCComment, _) if let Some(lines) = rest.as_slice().iter().position(closes) => lines + 1,
            (_, Some(kept)) => {
                line.truncate(kept);
                1
            }
            _ => break,
        };
        from = if last == Token::Plain { from } else { start };
        rest.take(taken).for_each(|next| line.append_all(&next));
    }
    line
}
