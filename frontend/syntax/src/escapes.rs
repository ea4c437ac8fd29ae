//! The backslash escapes in the character constants of a module file.

const NAMED: [(u8, u8); 8] =
    [(b'a', 7), (b'b', 8), (b't', 9), (b'n', 10), (b'v', 11), (b'f', 12), (b'r', 13), (b'\\', b'\\')];

/// The result is printable ASCII.
pub fn encode(text: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b'\\' => r"\\".into(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.iter().map(escaped).collect()
}

pub(crate) fn decode(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match text {
            [] => return bytes,
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', rest @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), rest)
            }
            [b'\\', letter, rest @ ..] if let Some(named) = NAMED.iter().find(|named| named.0 == *letter) => {
                (named.1, rest)
            }
            [plain, rest @ ..] => (*plain, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::{decode, encode};

    #[test]
    fn every_byte_reads_back_before_a_digit() {
        for byte in 0..=u8::MAX {
            assert_eq!(decode(encode(&[byte, b'1', b'n']).as_bytes()), [byte, b'1', b'n']);
        }
    }

    #[test]
    fn letters_stand_for_control_characters() {
        assert_eq!(decode(br"a\n\\n\r\310"), b"a\n\\n\r\xc8");
    }
}
