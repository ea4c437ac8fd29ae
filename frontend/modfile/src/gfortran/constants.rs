//! The literals of a module file of gfortran, as those of ours.

use super::nodes::Node;
use fortile_syntax::escapes;
use fortile_tree::constant::{Real, largest_integer};

/// Of an intrinsic type.
pub fn literal(constant: &Node) -> Option<String> {
    let (kind, value) = (constant.at(1).at(1).text().parse::<u8>().ok()?, constant.at(3).text());
    Some(match (constant.at(0).text(), constant.at(1).at(0).text(), kind) {
        ("CONSTANT", "INTEGER", 1..=16) => match value.parse::<i128>().ok()? {
            least if least < -largest_integer(kind) => format!("({}_{kind}-1_{kind})", least + 1),
            other => format!("{other}_{kind}"),
        },
        ("CONSTANT", "LOGICAL", _) => format!(".{}._{kind}", value != "0"),
        ("CONSTANT", "REAL", 4 | 8 | 10 | 16) => real(value, kind)?.to_string(),
        ("CONSTANT", "COMPLEX", 4 | 8 | 10 | 16) => {
            format!("({},{})", real(value, kind)?, real(constant.at(4).text(), kind)?)
        }
        ("CONSTANT", "CHARACTER", 1) => {
            format!("\"{}\"", escapes::encode(&text(constant.at(4).text())?).replace('"', "\"\""))
        }
        _ => return None,
    })
}

/// It is written as `-0.18@1`: a hexadecimal fraction, and a power of 16.
fn real(written: &str, kind: u8) -> Option<Real> {
    let (is_negative, size) = written.strip_prefix('-').map_or((false, written), |rest| (true, rest));
    let size = match size {
        "@Inf@" => Real::huge(kind).next_up(),
        "@NaN@" => Real::nan(kind),
        _ => {
            let (digits, exponent) = size.strip_prefix("0.")?.split_once('@')?;
            let exponent = i32::from(exponent.parse::<i16>().ok()?) - digits.len() as i32;
            Real::from_integer(i128::from_str_radix(digits, 16).ok()?, kind).scaled(4 * exponent)
        }
    };
    Some(if is_negative { -size } else { size })
}

fn text(mut written: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match written.as_bytes() {
            [] => return Some(bytes),
            [b'\\', b'U', ..] => (u8::from_str_radix(written.get(2..10)?, 16).ok()?, 10),
            [doubled @ (b'\\' | b'\''), ..] => (*doubled, 2),
            [plain, ..] => (*plain, 1),
        };
        bytes.push(byte);
        written = written.get(length..)?;
    }
}
