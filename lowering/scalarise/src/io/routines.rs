//! Which routine of the runtime starts a statement, or takes a specifier.

use fortile_hir::Routine;
use fortile_tree::{Format, IoVerb};

/// What a `read` or a `write` works on.
#[derive(Clone, Copy)]
pub enum File {
    External,
    InternalScalar,
    InternalArray,
}

pub fn begin_transfer(verb: IoVerb, file: File, format: &Format) -> Routine {
    use Routine::*;
    let [input, output] = match (file, format) {
        (File::External, Format::Unformatted) => [BeginUnformattedInput, BeginUnformattedOutput],
        (File::External, Format::Text(_)) => [BeginExternalFormattedInput, BeginExternalFormattedOutput],
        (File::External, _) => [BeginExternalListInput, BeginExternalListOutput],
        (File::InternalScalar, Format::Text(_)) => [BeginInternalFormattedInput, BeginInternalFormattedOutput],
        (File::InternalScalar, _) => [BeginInternalListInput, BeginInternalListOutput],
        (File::InternalArray, Format::Text(_)) => [BeginInternalArrayFormattedInput, BeginInternalArrayFormattedOutput],
        (File::InternalArray, _) => [BeginInternalArrayListInput, BeginInternalArrayListOutput],
    };
    if verb == IoVerb::Read { input } else { output }
}

/// For a statement on a unit with a number.
pub fn begin_on_unit(verb: IoVerb, format: &Format) -> Routine {
    match verb {
        IoVerb::Read | IoVerb::Write => begin_transfer(verb, File::External, format),
        IoVerb::Open => Routine::BeginOpenUnit,
        IoVerb::Close => Routine::BeginClose,
        IoVerb::Inquire => Routine::BeginInquireUnit,
        IoVerb::Rewind => Routine::BeginRewind,
        IoVerb::Backspace => Routine::BeginBackspace,
        IoVerb::Endfile => Routine::BeginEndfile,
        IoVerb::Flush => Routine::BeginFlush,
        IoVerb::Wait => Routine::BeginWaitAll,
    }
}

/// Nothing for a specifier that the statement sets, or starts with.
pub fn setter(specifier: &str) -> Option<Routine> {
    Some(match specifier {
        "access" => Routine::SetAccess,
        "action" => Routine::SetAction,
        "advance" => Routine::SetAdvance,
        "asynchronous" => Routine::SetAsynchronous,
        "blank" => Routine::SetBlank,
        "convert" => Routine::SetConvert,
        "decimal" => Routine::SetDecimal,
        "delim" => Routine::SetDelim,
        "encoding" => Routine::SetEncoding,
        "file" => Routine::SetFile,
        "form" => Routine::SetForm,
        "pad" => Routine::SetPad,
        "pos" => Routine::SetPos,
        "position" => Routine::SetPosition,
        "rec" => Routine::SetRec,
        "recl" => Routine::SetRecl,
        "round" => Routine::SetRound,
        "sign" => Routine::SetSign,
        "status" => Routine::SetStatus,
        "id" | "iomsg" | "iostat" | "newunit" | "size" => return None,
        other => unreachable!("the front end knows no '{other}='"),
    })
}
