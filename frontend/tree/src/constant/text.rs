//! Character values.

use std::ops::Range;
use std::rc::Rc;

/// A string of characters, as it lies in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The bytes of one character.
    kind: u8,
    bytes: Rc<[u8]>,
}

impl Text {
    pub const BLANK: u32 = b' ' as u32;

    /// Keeps the low bytes of a code that is too large for the kind.
    pub fn from_codes(codes: impl IntoIterator<Item = u32>, kind: u8) -> Text {
        let bytes = codes.into_iter().flat_map(|code| code.to_le_bytes().into_iter().take(kind.into()));
        Text { kind, bytes: bytes.collect() }
    }

    pub fn from_bytes(bytes: &[u8], kind: u8) -> Text {
        Text { kind, bytes: bytes.into() }
    }

    pub fn kind(&self) -> u8 {
        self.kind
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn length(&self) -> usize {
        self.bytes.len() / usize::from(self.kind)
    }

    pub fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator {
        let code = |bytes: &[u8]| bytes.iter().rfold(0, |code, &byte| code << 8 | u32::from(byte));
        self.bytes.chunks_exact(self.kind.into()).map(code)
    }

    /// The codes of `length` characters: its own, then blanks.
    pub fn padded_codes(&self, length: usize) -> impl Iterator<Item = u32> {
        self.codes().chain(std::iter::repeat(Text::BLANK)).take(length)
    }

    pub fn with_length(&self, length: usize) -> Text {
        Text::from_codes(self.padded_codes(length), self.kind)
    }

    /// `range` counts characters from zero.
    pub fn slice(&self, range: Range<usize>) -> Text {
        let width = usize::from(self.kind);
        Text::from_bytes(&self.bytes[range.start * width..range.end * width], self.kind)
    }
}

/// Characters of the default kind.
impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Text {
        Text::from_bytes(bytes, 1)
    }
}
