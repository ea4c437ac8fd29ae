//! Bytes that remember where in the source each one came from.

use crate::Span;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    origins: Vec<u32>,
    /// In order, the starts of the names that a macro's expansion left as they were because they are its own.
    spent: Vec<usize>,
}

impl Text {
    pub(crate) fn verbatim(start: u32, bytes: &[u8]) -> Text {
        Text { bytes: bytes.to_vec(), origins: (start..start + bytes.len() as u32).collect(), spent: Vec::new() }
    }

    /// Text that stands for something written at `origin`, as a macro's expansion does.
    pub(crate) fn generated(origin: u32, bytes: &[u8]) -> Text {
        Text { bytes: bytes.to_vec(), origins: vec![origin; bytes.len()], spent: Vec::new() }
    }

    pub fn push(&mut self, byte: u8, origin: u32) {
        self.bytes.push(byte);
        self.origins.push(origin);
    }

    pub(crate) fn append(&mut self, other: &Text, range: Range<usize>) {
        let spent = other.spent[other.spent.partition_point(|&at| at < range.start)..].iter();
        self.spent.extend(spent.take_while(|&&at| at < range.end).map(|at| at - range.start + self.bytes.len()));
        self.bytes.extend_from_slice(&other.bytes[range.clone()]);
        self.origins.extend_from_slice(&other.origins[range]);
    }

    /// Appends a name that must never be expanded, even where an outer macro scans it again.
    pub(crate) fn append_spent(&mut self, other: &Text, name: Range<usize>) {
        self.spent.push(self.bytes.len());
        self.append(other, name);
    }

    pub(crate) fn is_spent(&self, at: usize) -> bool {
        self.spent.binary_search(&at).is_ok()
    }

    pub(crate) fn append_all(&mut self, other: &Text) {
        self.append(other, 0..other.bytes.len());
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        let mut part = Text::default();
        part.append(self, range);
        part
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        self.origins.truncate(length);
        self.spent.retain(|&at| at < length);
    }

    pub(crate) fn trimmed(&self) -> Text {
        let start = self.skip_blanks(0);
        self.slice(start..self.bytes.trim_ascii_end().len().max(start))
    }

    pub fn origin(&self, at: usize) -> u32 {
        self.origins.get(at).or(self.origins.last()).copied().unwrap_or_default()
    }

    /// The first position from `at` on that holds no blank.
    pub fn skip_blanks(&self, at: usize) -> usize {
        self.skip_while(at, |byte| byte.is_ascii_whitespace())
    }

    pub fn skip_while(&self, at: usize, accept: impl Fn(u8) -> bool) -> usize {
        at + self.bytes.iter().skip(at).take_while(|&&byte| accept(byte)).count()
    }

    /// The end of the name or number that starts at `at`.
    pub fn word_end(&self, at: usize) -> usize {
        self.skip_while(at, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let start = self.origin(range.start);
        Span { start, end: self.origin(range.end.saturating_sub(1)).max(start) + 1 }
    }

    pub fn whole_span(&self) -> Span {
        self.span(self.skip_blanks(0)..self.bytes.len())
    }
}
