//! Functions of character strings.

use super::Call;
use crate::failure::{Outcome, Reason};
use crate::scalars::check_characters;
use fortile_tree::constant::{Text, integer_from_bits};
use fortile_tree::{Constant, Intrinsic};

pub(super) fn elemental(call: Call) -> Outcome<Constant> {
    if call.intrinsic == Intrinsic::Achar {
        return Ok(Constant::Text(Text::from_codes([call.integer(0)? as u32], call.result.kind())));
    }
    let text = call.text(0)?;
    Ok(match call.intrinsic {
        Intrinsic::Iachar => {
            let code = text.codes().next().ok_or(Reason::OutsideDomain(call.intrinsic, "'c' must have length 1"))?;
            Constant::Integer(integer_from_bits(code.into(), call.result.kind().max(2)))
        }
        Intrinsic::LenTrim => Constant::Integer(trimmed_length(text) as i128),
        Intrinsic::Adjustl => rotated(text, text.codes().take_while(|&code| code == Text::BLANK).count()),
        Intrinsic::Adjustr => rotated(text, trimmed_length(text)),
        _ => search(call, text, call.text(1)?),
    })
}

pub(super) fn trim(call: Call) -> Outcome<Constant> {
    let text = call.text(0)?;
    Ok(Constant::Text(text.slice(0..trimmed_length(text))))
}

pub(super) fn repeat(call: Call) -> Outcome<Constant> {
    let (text, copies) = (call.text(0)?, call.integer(1)?);
    call.require(copies >= 0, "'ncopies' cannot be negative")?;
    let copies = usize::try_from(copies).unwrap_or(usize::MAX);
    check_characters(text.length().saturating_mul(copies), 1)?;
    Ok(Constant::Text(Text::from_bytes(&text.bytes().repeat(copies), text.kind())))
}

fn trimmed_length(text: &Text) -> usize {
    text.codes().rposition(|code| code != Text::BLANK).map_or(0, |last| last + 1)
}

/// Moves the first `count` characters to the end.
fn rotated(text: &Text, count: usize) -> Constant {
    Constant::Text(Text::from_codes(text.codes().skip(count).chain(text.codes().take(count)), text.kind()))
}

/// `index`, `scan` and `verify`.
fn search(call: Call, text: &Text, wanted: &Text) -> Constant {
    let (text, wanted): (Vec<u32>, Vec<u32>) = (text.codes().collect(), wanted.codes().collect());
    let matches = |&at: &usize| match call.intrinsic {
        Intrinsic::Index => text[at..].starts_with(&wanted),
        Intrinsic::Scan => text.get(at).is_some_and(|code| wanted.contains(code)),
        _ => text.get(at).is_some_and(|code| !wanted.contains(code)),
    };
    // An empty substring is also found after the last character.
    let mut places = 0..=text.len();
    let found = if call.is_set("back") { places.rfind(matches) } else { places.find(matches) };
    Constant::Integer(found.map_or(0, |at| at as i128 + 1))
}
