//! The escapes that `-fbackslash` allows in character constants.

use crate::Text;

const LETTERS: &[u8] = b"abfnrtv\\'\"";
const MEANINGS: &[u8] = b"\x07\x08\x0c\n\r\t\x0b\\'\"";

/// The inside of a constant, as it is written without escapes. A backslash that starts none stays.
pub(crate) fn decoded(inside: &Text, quote: u8) -> Text {
    let (mut plain, mut at) = (Text::default(), 0);
    while let Some(&written) = inside.bytes.get(at) {
        let escape = inside.bytes[at..].strip_prefix(b"\\").and_then(escape);
        let (code, length) = escape.unwrap_or((written.into(), 0));
        for byte in u8::try_from(code).map_or_else(|_| code.to_string().into_bytes(), |byte| vec![byte]) {
            (0..=usize::from(byte == quote)).for_each(|_| plain.push(byte, inside.origin(at)));
        }
        at += 1 + length;
    }
    plain
}

/// The character that the start of `text` stands for after a backslash, and how much of it does.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let (prefix, radix, most) = match text.first()? {
        b'x' => (1, 16, 2),
        b'u' => (1, 16, 4),
        b'U' => (1, 16, 8),
        b'0'..=b'7' => (0, 8, 3),
        letter => return Some((MEANINGS[LETTERS.iter().position(|known| known == letter)?].into(), 1)),
    };
    let count = text[prefix..].iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let value = u32::from_str_radix(str::from_utf8(&text[prefix..prefix + count]).ok()?, radix).ok()?;
    Some((char::from_u32(value)?, prefix + count))
}
