//! Reads a constant format.
//!
//! What the runtime takes is allowed, though the standard may not: widths and commas may be left out, `$` and `\` keep
//! the record open, and anything may follow the last bracket.

use crate::{Constant, Expr};
use std::collections::BTreeSet;

/// Descriptors past this many are read and forgotten.
pub const MOST_KEPT: usize = 256;

/// Nothing if the format is known only when the program runs.
pub fn read(format: &Expr) -> Result<Option<Edits>, Fault> {
    let text = format.as_constant().and_then(Constant::as_text);
    text.map(|text| Reader { rest: text, groups: Vec::new(), edits: Edits::default() }.format()).transpose()
}

/// A descriptor that edits data.
#[derive(Clone, Copy)]
pub enum Edit {
    Integer,
    Real,
    /// The runtime lets all the others edit data of any type, or of most.
    Other,
}

#[derive(Default)]
pub struct Edits {
    /// The first `MOST_KEPT`, with the repetitions written out.
    pub data: Vec<Edit>,
    /// Where the format starts again when items are left: at its last outermost group.
    restart: usize,
    pub has_zero_width: bool,
    /// The first letter of each descriptor for data.
    pub letters: BTreeSet<u8>,
}

impl Edits {
    pub fn in_order(&self) -> impl Iterator<Item = Edit> {
        self.data.iter().chain(self.data[self.restart..].iter().cycle()).copied()
    }

    fn add(&mut self, more: impl Iterator<Item = Edit>) {
        self.data.extend(more.take(MOST_KEPT - self.data.len()));
    }

    fn repeat(&mut self, group: &Group) {
        let once = self.data[group.start..].to_vec();
        self.add(once.iter().copied().cycle().take(once.len().saturating_mul(group.count - 1)));
    }
}

/// An open bracket.
struct Group {
    /// How many descriptors come before it.
    start: usize,
    count: usize,
}

pub enum Fault {
    Unknown(u8),
    Lacks(&'static str),
    /// `AT`, which the runtime lacks.
    Trims,
}

struct Reader<'a> {
    rest: &'a [u8],
    groups: Vec<Group>,
    edits: Edits,
}

impl Reader<'_> {
    fn format(mut self) -> Result<Edits, Fault> {
        if !self.skip(b"(") {
            return Err(Fault::Lacks("'(' at its start"));
        }
        self.groups.push(Group { start: 0, count: 1 });
        while !self.groups.is_empty() {
            self.item()?;
        }
        Ok(self.edits)
    }

    fn item(&mut self) -> Result<(), Fault> {
        if self.skip(b"+-") {
            let is_scale_factor = self.number().is_some() && self.skip(b"P");
            return if is_scale_factor { Ok(()) } else { Err(Fault::Lacks("a number and 'P' after a sign")) };
        }
        let count = self.number();
        match self.next().ok_or(Fault::Lacks("one ')' for each '('"))? {
            b',' | b'/' | b':' | b'$' | b'\\' | b'P' | b'X' => {}
            b'(' => self.open(repetitions(count)?),
            b'*' if self.skip(b"(") => self.open(usize::MAX),
            b'*' => return Err(Fault::Lacks("'(' after '*'")),
            b')' => self.close(),
            quote @ (b'\'' | b'"') => self.string(quote)?,
            b'H' => {
                let after = count.and_then(|count| self.rest.get(count..));
                self.rest = after.ok_or(Fault::Lacks("a number before 'H', and as many characters after it"))?;
            }
            b'T' => {
                self.skip(b"LR");
                self.number().ok_or(Fault::Lacks("a position after 'T', 'TL' and 'TR'"))?;
            }
            b'S' => _ = self.skip(b"SP"),
            b'B' if self.skip(b"NZ") => {}
            b'D' if self.skip(b"CP") => {}
            b'R' if self.skip(b"UDZNCP") => {}
            letter => self.data_descriptor(letter, repetitions(count)?)?,
        }
        Ok(())
    }

    fn data_descriptor(&mut self, letter: u8, count: usize) -> Result<(), Fault> {
        let edit = match letter {
            b'I' => Edit::Integer,
            b'A' if self.skip(b"T") => return Err(Fault::Trims),
            b'D' if self.skip(b"T") => Edit::Other,
            b'E' if self.skip(b"NSX") => Edit::Real,
            b'F' | b'E' | b'D' => Edit::Real,
            b'A' | b'B' | b'O' | b'Z' | b'G' | b'L' => Edit::Other,
            _ => return Err(Fault::Unknown(letter)),
        };
        self.edits.add(std::iter::repeat_n(edit, count));
        self.edits.letters.insert(letter);
        self.edits.has_zero_width |= self.number() == Some(0);
        if self.skip(b".") {
            self.number().ok_or(Fault::Lacks("a number of digits after '.'"))?;
            if matches!(letter, b'E' | b'G') && self.skip(b"E") {
                self.number().ok_or(Fault::Lacks("the width of the exponent after 'E'"))?;
            }
        }
        Ok(())
    }

    fn open(&mut self, count: usize) {
        self.groups.push(Group { start: self.edits.data.len(), count });
    }

    fn close(&mut self) {
        let group = self.groups.pop().expect("items are read only inside a bracket");
        self.edits.repeat(&group);
        if self.groups.len() == 1 {
            self.edits.restart = group.start;
        }
    }

    /// A doubled quote reads as the end of one string and the start of the next.
    fn string(&mut self, quote: u8) -> Result<(), Fault> {
        let length = self.rest.iter().position(|&byte| byte == quote).ok_or(Fault::Lacks("a closing quote"))?;
        self.rest = &self.rest[length + 1..];
        Ok(())
    }

    /// Outside strings, blanks and case mean nothing.
    fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().map(u8::to_ascii_uppercase)
    }

    fn next(&mut self) -> Option<u8> {
        let found = self.peek()?;
        self.rest = &self.rest[1..];
        Some(found)
    }

    /// Whether one of `choices` came next.
    fn skip(&mut self, choices: &[u8]) -> bool {
        self.peek().is_some_and(|found| choices.contains(&found)) && self.next().is_some()
    }

    fn number(&mut self) -> Option<usize> {
        let mut value: Option<usize> = None;
        while let Some(digit) = self.peek().filter(u8::is_ascii_digit) {
            self.next();
            value = Some(value.unwrap_or(0).saturating_mul(10).saturating_add(usize::from(digit - b'0')));
        }
        value
    }
}

fn repetitions(written: Option<usize>) -> Result<usize, Fault> {
    match written {
        Some(0) => Err(Fault::Lacks("repeat counts of at least 1")),
        _ => Ok(written.unwrap_or(1)),
    }
}
