//! Comments, sentinels, labels and column-6 continuation in fixed form.

use crate::prescan::Joiner;
use crate::{Diagnostic, ScanOptions, Text};

const CODE_COLUMN: usize = 6;
/// Lines longer than this count as unlimited, and a constant that runs over their end is not padded.
const LONGEST_PADDED_LINE: usize = 1000;

struct Fields {
    label: Vec<u8>,
    is_continuation: bool,
    is_directive: bool,
    code: Text,
}

pub(crate) fn join(lines: &[Text], options: &ScanOptions, joiner: &mut Joiner) {
    let width = options.fixed_line_length - CODE_COLUMN;
    let mut padding = 0;
    for line in lines {
        let Some(Fields { label, is_continuation, is_directive, code }) = split(line, options.openmp) else { continue };
        let code = &code.slice(0..visible_length(&code, width));
        if !is_continuation && label.is_empty() && matches!(code.bytes.trim_ascii(), [] | [b'!', ..]) {
            continue;
        }
        if !label.iter().all(u8::is_ascii_digit) {
            let error = Diagnostic::error(line.whole_span(), "in fixed form, columns 1 to 5 hold only a label");
            joiner.diagnostics.push(error.with_help("pass -ffree-form if this file is in free form"));
            continue;
        }
        if !is_continuation {
            joiner.finish_statement();
            joiner.label = String::from_utf8_lossy(&label).parse().ok();
            joiner.is_directive = is_directive;
        } else if is_directive != joiner.is_directive {
            joiner
                .diagnostics
                .push(Diagnostic::error(line.whole_span(), "a directive and a statement cannot continue each other"));
        }
        for _ in 0..padding {
            if joiner.in_constant() {
                joiner.push(b' ', line.origin(0));
            }
        }
        for (at, &byte) in code.bytes.iter().enumerate() {
            if byte == b'!' && !joiner.in_constant() {
                break;
            }
            joiner.push(byte, code.origin(at));
        }
        padding = if width < LONGEST_PADDED_LINE { width.saturating_sub(code.bytes.len()) } else { 0 };
    }
}

/// Columns are counted as written, so a macro's expansion is never cut off.
fn visible_length(code: &Text, width: usize) -> usize {
    let written = |at: usize| code.origin(at).saturating_sub(code.origin(0)) as usize;
    (0..code.bytes.len()).find(|&at| written(at) >= width).unwrap_or(code.bytes.len())
}

/// `None` for a comment line.
fn split(line: &Text, openmp: bool) -> Option<Fields> {
    let mut margin = line.bytes[..line.bytes.len().min(CODE_COLUMN)].to_ascii_lowercase();
    let mut is_directive = false;
    if let [b'c' | b'*' | b'!', rest @ ..] = &margin[..] {
        is_directive = rest.starts_with(b"$omp");
        let conditional = rest.strip_prefix(b"$").is_some_and(is_conditional_margin);
        if !openmp || !(is_directive || conditional) {
            return None;
        }
        margin[..if is_directive { 5 } else { 2 }].fill(b' ');
    }
    if margin.iter().take(5).any(|&byte| byte == b'!') && !margin.contains(&b'\t') {
        return None;
    }
    let (label_end, is_continuation, code_start) = match margin.iter().position(|&byte| byte == b'\t') {
        Some(tab) if matches!(line.bytes.get(tab + 1), Some(b'1'..=b'9')) => (tab, true, tab + 2),
        Some(tab) => (tab, false, tab + 1),
        None => (margin.len().min(5), margin.get(5).is_some_and(|mark| !b" 0".contains(mark)), margin.len()),
    };
    let label = margin[..label_end].iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    Some(Fields { label, is_continuation, is_directive, code: line.slice(code_start..line.bytes.len()) })
}

/// Whether columns 3 to 6 after `!$` make a line of code. Only a statement's first line may have a label.
fn is_conditional_margin(columns: &[u8]) -> bool {
    let is_continuation = !columns.contains(&b'\t') && columns.get(3).is_some_and(|mark| !b" 0".contains(mark));
    columns.iter().take(3).all(|byte| byte.is_ascii_whitespace() || (byte.is_ascii_digit() && !is_continuation))
}
