//! Which specifiers of input and output go together, and the words that they take.

use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::{Constant, Expr, Format, Io, IoVerb};

pub fn check(io: &Io, span: Span) -> Fallible {
    if let Some(rule) = broken_rule(io) {
        return fail(span, rule);
    }
    if io.verb == IoVerb::Inquire || handles_errors(io) {
        return Ok(());
    }
    io.specifiers.iter().try_for_each(|(name, value)| check_word(io.verb, name, value))
}

/// A program that looks at the outcome may be trying whether something is allowed.
pub fn handles_errors(io: &Io) -> bool {
    io.specifier("iostat").is_some() || io.jumps.iter().any(|jump| jump.0 == "err")
}

fn broken_rule(io: &Io) -> Option<&'static str> {
    let has = |name: &str| io.specifier(name).is_some() || io.jumps.iter().any(|jump| jump.0 == name);
    let is_internal = io.unit.as_ref().is_some_and(|unit| unit.ty.is_character());
    let is_numbered = io.unit.is_some() && !is_internal;
    let is_edited = matches!(io.format, Format::Text(_));
    let is_directed = matches!(io.format, Format::List | Format::Namelist(_));
    let asynchronous = io.specifier("asynchronous").and_then(|value| value.as_constant()?.as_text());
    let is_asynchronous = asynchronous.is_some_and(|word| word.trim_ascii().eq_ignore_ascii_case(b"yes"));
    Some(match io.verb {
        IoVerb::Open if has("newunit") && is_numbered => "'open' takes either a unit or 'newunit='",
        IoVerb::Open if has("newunit") && !has("file") && !has("status") => "'newunit=' needs 'file=' or 'status='",
        IoVerb::Inquire if has("file") && is_numbered => "'inquire' takes either a unit or 'file='",
        IoVerb::Read | IoVerb::Write => match (has("rec"), has("pos")) {
            (true, true) => "a statement takes either 'rec=' or 'pos='",
            (true, _) | (_, true) if is_internal => "'rec=' and 'pos=' need a numbered unit",
            (true, _) if is_directed => "'rec=' needs an explicit format, or none",
            (true, _) if has("end") => "'rec=' and 'end=' exclude each other",
            _ if io.verb == IoVerb::Read && ["delim", "sign"].into_iter().any(has) => {
                "'delim=' and 'sign=' are for output"
            }
            _ if io.verb == IoVerb::Write && ["blank", "pad", "size"].into_iter().any(has) => {
                "'blank=', 'pad=' and 'size=' are for input"
            }
            _ if !is_edited
                && !is_directed
                && ["blank", "decimal", "delim", "pad", "round", "sign"].into_iter().any(has) =>
            {
                "a mode of editing needs a format"
            }
            _ if has("asynchronous") && asynchronous.is_none() => "'asynchronous=' needs a constant",
            _ if has("id") && !is_asynchronous => "'id=' needs asynchronous='yes'",
            _ if is_asynchronous && is_internal => "an internal file cannot be asynchronous",
            _ if has("advance") && !is_edited => "'advance=' needs an explicit format",
            _ if has("eor") && !has("advance") => "'eor=' needs advance='no'",
            _ => return None,
        },
        _ => return None,
    })
}

fn check_word(verb: IoVerb, name: &str, value: &Expr) -> Fallible {
    let (Some(choices), Some(text)) = (words(verb, name), value.as_constant().and_then(Constant::as_text)) else {
        return Ok(());
    };
    let word = String::from_utf8_lossy(text.trim_ascii()).to_ascii_lowercase();
    if choices.contains(&word.as_str()) {
        return Ok(());
    }
    let error = Diagnostic::error(value.span, format!("'{name}=' takes {}, not '{word}'", choices.join(", ")));
    Err(if word.is_empty() { error } else { error.suggesting(&word, choices.iter().copied()) })
}

/// Those of the standard, and those that the runtime adds.
fn words(verb: IoVerb, specifier: &str) -> Option<&'static [&'static str]> {
    Some(match specifier {
        "access" => &["sequential", "direct", "stream", "append"],
        "action" => &["read", "write", "readwrite"],
        "advance" | "asynchronous" | "pad" => &["yes", "no"],
        "blank" => &["null", "zero"],
        "convert" => &["native", "big_endian", "little_endian", "swap", "unknown"],
        "decimal" => &["comma", "point"],
        "delim" => &["apostrophe", "quote", "none"],
        "encoding" => &["default", "utf-8"],
        "form" => &["formatted", "unformatted", "binary"],
        "position" => &["asis", "rewind", "append"],
        "round" => &["up", "down", "zero", "nearest", "compatible", "processor_defined"],
        "sign" => &["plus", "suppress", "processor_defined"],
        "status" if verb == IoVerb::Close => &["keep", "delete"],
        "status" => &["old", "new", "scratch", "replace", "unknown"],
        _ => return None,
    })
}
