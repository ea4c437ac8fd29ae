//! The pieces that the preprocessor sees in a line.

use crate::Text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    /// A name, a number or any single byte.
    Plain,
    Constant,
    /// A character constant that the line does not close, with its quote.
    OpenConstant(u8),
    CComment,
    OpenCComment,
    FortranComment,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tokens {
    /// Whether a backslash in a constant takes the next byte with it.
    pub has_escapes: bool,
    /// In a directive, `!` starts no comment.
    pub is_directive: bool,
}

impl Tokens {
    pub fn in_directive(self) -> Tokens {
        Tokens { is_directive: true, ..self }
    }

    /// The token that starts at `at`, and its end.
    pub fn at(self, line: &Text, at: usize) -> (Token, usize) {
        let length = line.bytes.len();
        match &line.bytes[at..] {
            [quote @ (b'"' | b'\''), ..] => match self.constant_end(line, at + 1, *quote) {
                Some(end) => (Token::Constant, end),
                None => (Token::OpenConstant(*quote), length),
            },
            [b'!', rest @ ..] if !self.is_directive && !is_sentinel(rest) => (Token::FortranComment, length),
            [b'/', b'*', rest @ ..] => match rest.windows(2).position(|pair| pair == b"*/") {
                Some(inside) => (Token::CComment, at + inside + 4),
                // A format may repeat a group without limit after a slash.
                None if rest.trim_ascii_start().starts_with(b"(") => (Token::Plain, at + 1),
                None => (Token::OpenCComment, length),
            },
            // The kind after a number is a name of its own.
            [b'0'..=b'9', ..] => (Token::Plain, line.skip_while(at, |byte| byte.is_ascii_alphanumeric())),
            _ => (Token::Plain, line.word_end(at).max(at + 1)),
        }
    }

    /// The position after the quote that closes a constant, from `at` inside it.
    pub fn constant_end(self, line: &Text, mut at: usize, quote: u8) -> Option<usize> {
        while *line.bytes.get(at)? != quote {
            at += if self.has_escapes && line.bytes[at] == b'\\' { 2 } else { 1 };
        }
        Some(at + 1)
    }

    /// Each token from `start` on, with its start and its end.
    pub fn from(self, line: &Text, mut start: usize) -> impl Iterator<Item = (Token, usize, usize)> {
        std::iter::from_fn(move || {
            let (token, end) = (start < line.bytes.len()).then(|| self.at(line, start))?;
            Some((token, std::mem::replace(&mut start, end), end))
        })
    }

    /// Where a Fortran comment starts, or else the line ends.
    pub fn code_end(self, line: &Text, start: usize) -> usize {
        let comment = self.from(line, start).find(|found| found.0 == Token::FortranComment);
        comment.map_or(line.bytes.len(), |found| found.1)
    }

    /// Puts `filler` in the place of each C comment.
    pub fn without_c_comments(self, line: &Text, filler: &[u8]) -> Text {
        let mut output = Text::default();
        for (token, start, end) in self.from(line, 0) {
            match token {
                Token::CComment | Token::OpenCComment => {
                    output.append_all(&Text::generated(line.origin(start), filler))
                }
                _ => output.append(line, start..end),
            }
        }
        output
    }
}

/// Whether what follows a comment mark makes the line OpenMP's.
pub(crate) fn is_sentinel(rest: &[u8]) -> bool {
    match rest {
        [b'$', b' ' | b'\t' | b'&' | b'0'..=b'9', ..] => true,
        _ => rest.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"$omp")),
    }
}
