//! The escapes that `-fbackslash` allows in character constants.

use crate::{Diagnostic, Text};

const LETTERS: &[u8] = b"abfnrtv\\'\"";
const MEANINGS: &[u8] = b"\x07\x08\x0c\n\r\t\x0b\\'\"";

/// The inside of a constant, as it is written without escapes. A backslash that starts none stays.
pub(crate) fn decoded(inside: &Text, quote: u8) -> Result<Text, Diagnostic> {
    let (mut plain, mut at) = (Text::default(), 0);
    while let Some(&written) = inside.bytes.get(at) {
        let escape = inside.bytes[at..].strip_prefix(b"\\").and_then(escape);
        let (code, length) = escape.unwrap_or((written.into(), 0));
        let code = char::from_u32(code).ok_or_else(|| {
            Diagnostic::error(inside.slice(at..at + 1 + length).whole_span(), "this is no character of Unicode")
        })?;
        for byte in u8::try_from(code).map_or_else(|_| code.to_string().into_bytes(), |byte| vec![byte]) {
            (0..=usize::from(byte == quote)).for_each(|_| plain.push(byte, inside.origin(at)));
        }
        at += 1 + length;
    }
    Ok(plain)
}

/// The code that the start of `text` stands for after a backslash, and how much of it does.
fn escape(text: &[u8]) -> Option<(u32, usize)> {
    let (prefix, radix, most) = match text.first()? {
        b'x' => (1, 16, 2),
        b'u' => (1, 16, 4),
        b'U' => (1, 16, 8),
        b'0'..=b'7' => (0, 8, 3),
        letter => return Some((MEANINGS[LETTERS.iter().position(|known| known == letter)?].into(), 1)),
    };
    let count = text[prefix..].iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let value = u32::from_str_radix(str::from_utf8(&text[prefix..prefix + count]).ok()?, radix).ok()?;
    Some((value, prefix + count))
}
