//! Comments, sentinels and `&` continuation in free form.

use crate::prescan::Joiner;
use crate::{Diagnostic, ScanOptions, Text};

pub(crate) fn join(lines: &[Text], options: &ScanOptions, joiner: &mut Joiner) {
    let mut pending: Option<&Text> = None;
    for line in lines {
        let Some((mut at, is_directive)) = code_start(line, options.openmp, pending.is_some() && joiner.is_directive)
        else {
            continue;
        };
        if pending.is_some() && is_directive != joiner.is_directive {
            let expected = if joiner.is_directive { "must start with !$omp" } else { "cannot be a directive" };
            joiner.diagnostics.push(Diagnostic::error(line.whole_span(), format!("this continuation line {expected}")));
            joiner.finish_statement();
            pending = None;
        }
        joiner.is_directive = is_directive;
        let first = line.skip_blanks(at);
        if pending.is_some() && line.bytes.get(first) == Some(&b'&') {
            at = first + 1;
        } else if joiner.in_constant() || (pending.is_some() && joiner.doubles_quote(line.bytes[first])) {
            at = first;
        } else if pending.is_some() && (at < first || !is_directive) {
            joiner.push(b' ', line.origin(first));
        }
        pending = scan(line, at, joiner).then_some(line);
        if pending.is_none() {
            joiner.finish_statement();
        }
    }
    if let Some(line) = pending {
        joiner.diagnostics.push(Diagnostic::error(line.whole_span(), "the file ends where a continuation line is due"));
    }
}

/// Where the code begins and whether it is a directive; `None` for a comment.
fn code_start(line: &Text, openmp: bool, continues_directive: bool) -> Option<(usize, bool)> {
    let first = line.skip_blanks(0);
    let after_sentinel = |sentinel: &[u8]| {
        let end = first + sentinel.len();
        let separated = (continues_directive && sentinel == b"!$omp")
            || line.bytes.get(end).is_none_or(|&byte| byte.is_ascii_whitespace() || byte == b'&');
        (openmp && separated && line.bytes.get(first..end)?.eq_ignore_ascii_case(sentinel)).then_some(end)
    };
    let (start, is_directive) = match (after_sentinel(b"!$omp"), after_sentinel(b"!$")) {
        (Some(end), _) => (end, true),
        (_, Some(end)) => (end, false),
        _ => (0, false),
    };
    line.bytes.get(line.skip_blanks(start)).filter(|&&byte| byte != b'!').map(|_| (start, is_directive))
}

/// Returns whether the line is continued.
fn scan(line: &Text, start: usize, joiner: &mut Joiner) -> bool {
    for at in start..line.bytes.len() {
        match line.bytes[at] {
            b'!' if !joiner.in_constant() => break,
            b'&' => match line.bytes.get(line.skip_blanks(at + 1)) {
                None => return true,
                Some(b'!') if !joiner.in_constant() => return true,
                _ => joiner.push(b'&', line.origin(at)),
            },
            byte => joiner.push(byte, line.origin(at)),
        }
    }
    false
}
