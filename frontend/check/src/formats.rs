//! Constant formats are well formed, and suit their items.
//!
//! What the runtime takes is allowed, though the standard may not: widths and commas may be left out, `$` and `\` keep
//! the record open, and anything may follow the last bracket.

use fortile_source::{Diagnostic, Fallible, fail, unsupported};
use fortile_tree::{Constant, Expr, ExprKind, Program, Type};

/// Items past this many are not compared with their descriptors.
const MOST_COMPARED: usize = 256;

const KNOWN: &str = "data is edited by I, B, O, Z, F, E, EN, ES, EX, D, G, L and A, and placed by X, T, TL, TR and '/'";

pub fn check(format: &Expr) -> Fallible {
    read(format).map(drop)
}

/// A width of zero asks for as few characters as the value needs, which only output can know.
pub fn check_for_input(program: &Program, format: &Expr) -> Fallible {
    if read(format)?.is_some_and(|edits| edits.has_zero_width) {
        // A format statement may serve output too, and compilers accept it for both.
        let is_statement = program.formats.iter().any(|labelled| labelled.is_same_as(format));
        let report = if is_statement { Diagnostic::warning } else { Diagnostic::error };
        let error = report(format.span, "a format for input needs widths of at least 1");
        return Err(error.with_help("the format '*' reads numbers of any width"));
    }
    Ok(())
}

/// Warns of what would be an error when the program runs.
pub fn check_items(program: &Program, format: &Expr, items: &[Expr]) -> Fallible {
    let Ok(Some(edits)) = read(format) else { return Ok(()) };
    let mut upcoming = edits.in_order().take(MOST_COMPARED);
    for item in items {
        let is_intrinsic = item.ty.is_plain() || item.ty == Type::Character;
        let is_list = matches!(item.kind, ExprKind::ImpliedDo(..));
        let Some(elements) = program.static_size(item).filter(|_| is_intrinsic && !is_list) else { break };
        if elements > 0 && edits.data.is_empty() {
            let warning = Diagnostic::warning(item.span, "the format has no descriptor for this, or for any data");
            return Err(warning.with_note(format.span, "the format").with_help(KNOWN));
        }
        let parts = if matches!(item.ty, Type::Complex(_)) { 2 } else { 1 };
        let mut own = upcoming.by_ref().take((elements as usize).saturating_mul(parts));
        if let Some(taken) = own.find_map(|edit| edit.takes_instead_of(item.ty)) {
            let ty = program.describe_type(item.ty);
            let warning = Diagnostic::warning(item.span, format!("this is {ty}, but its descriptor is for {taken}"));
            return Err(warning.with_note(format.span, "the format").with_help("'G' takes every type"));
        }
    }
    Ok(())
}

/// A descriptor that edits data.
#[derive(Clone, Copy)]
enum Edit {
    Integer,
    Real,
    /// The runtime lets all the others edit data of any type, or of most.
    Other,
}

impl Edit {
    /// What it takes, unless it takes `ty`.
    fn takes_instead_of(self, ty: Type) -> Option<&'static str> {
        match (self, ty) {
            (Edit::Integer, Type::Integer(_)) | (Edit::Real, Type::Real(_) | Type::Complex(_)) | (Edit::Other, _) => {
                None
            }
            (Edit::Integer, _) => Some("an integer"),
            (Edit::Real, _) => Some("a real"),
        }
    }
}

#[derive(Default)]
struct Edits {
    /// The first `MOST_COMPARED`, with the repetitions written out.
    data: Vec<Edit>,
    /// Where the format starts again when items are left: at its last outermost group.
    restart: usize,
    has_zero_width: bool,
}

impl Edits {
    fn in_order(&self) -> impl Iterator<Item = Edit> {
        self.data.iter().chain(self.data[self.restart..].iter().cycle()).copied()
    }

    fn add(&mut self, more: impl Iterator<Item = Edit>) {
        self.data.extend(more.take(MOST_COMPARED - self.data.len()));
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

/// Nothing if the format is known only when the program runs.
fn read(format: &Expr) -> Fallible<Option<Edits>> {
    let Some(text) = format.as_constant().and_then(Constant::as_text) else { return Ok(None) };
    match (Reader { rest: text, groups: Vec::new(), edits: Edits::default() }).format() {
        Ok(edits) => Ok(Some(edits)),
        Err(Fault::Unknown(found)) => {
            let message = format!("'{}' cannot stand here in a format", found.escape_ascii());
            Err(Diagnostic::error(format.span, message).with_help(KNOWN))
        }
        Err(Fault::Trims) => unsupported(format.span, "the edit descriptor AT"),
        Err(Fault::Lacks(what)) => fail(format.span, format!("this format needs {what}")),
    }
}

enum Fault {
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
