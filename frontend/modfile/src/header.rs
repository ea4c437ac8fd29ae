//! The lines that start a module file.

use std::hash::Hasher;

const START: &str = "!mod$ v1 sum:";
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub type Checksum = u64;

#[derive(Debug, PartialEq)]
pub struct Header {
    pub checksum: Checksum,
    /// The modules that it was compiled against, other than the intrinsic ones.
    pub needs: Vec<(String, Checksum)>,
}

pub fn checksum(body: &[u8]) -> Checksum {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(body);
    hasher.finish()
}

/// Whether a file, as it is stored, is of this format at all.
pub fn is_ours(file: &[u8]) -> bool {
    file.starts_with(format!("{BYTE_ORDER_MARK}{START}").as_bytes())
}

impl Header {
    /// `text` has lost its byte order mark. The error says what is wrong with it.
    pub fn read(text: &[u8]) -> Result<Header, &'static str> {
        let foreign = "it is not a module file in version 1 of the format of fortile and flang";
        let (written, body) =
            text.strip_prefix(START.as_bytes()).and_then(|rest| rest.split_at_checked(17)).ok_or(foreign)?;
        let checksum = checksum(body);
        if written != format!("{checksum:016x}\n").as_bytes() {
            return Err("its checksum is wrong");
        }
        let need = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            ["!need$", sum, "n", name] => Some((name.to_string(), Checksum::from_str_radix(sum, 16).ok()?)),
            _ => None,
        };
        Ok(Header { checksum, needs: String::from_utf8_lossy(body).lines().filter_map(need).collect() })
    }
}

/// The whole file, and its checksum.
pub fn with_header(needs: &[(&str, Checksum)], lines: &[String]) -> (Vec<u8>, Checksum) {
    let needs = needs.iter().map(|(module, sum)| format!("!need$ {sum:016x} n {module}\n"));
    let body: String = needs.chain(lines.iter().map(|line| format!("{line}\n"))).collect();
    let sum = checksum(body.as_bytes());
    (format!("{BYTE_ORDER_MARK}{START}{sum:016x}\n{body}").into_bytes(), sum)
}

#[cfg(test)]
mod tests {
    use super::{BYTE_ORDER_MARK, Header, is_ours, with_header};

    #[test]
    fn a_header_reads_back_until_a_byte_changes() {
        let (mut file, checksum) = with_header(&[("base", 7)], &["module m".into(), "end".into()]);
        assert!(is_ours(&file));
        assert_eq!(
            Header::read(&file[BYTE_ORDER_MARK.len()..]),
            Ok(Header { checksum, needs: vec![("base".into(), 7)] })
        );
        file.push(b'\n');
        assert_eq!(Header::read(&file[BYTE_ORDER_MARK.len()..]), Err("its checksum is wrong"));
    }
}
