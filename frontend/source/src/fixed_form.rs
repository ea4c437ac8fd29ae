//! Comments, sentinels, labels and column-6 continuation in fixed form.

use crate::prescan::Joiner;
use crate::tokens::Tokens;
use crate::{DebugLines, Diagnostic, Form, ScanOptions, Text};

const CODE_COLUMN: usize = 6;
/// Lines longer than this count as unlimited, and a constant that runs over their end is not padded.
const LONGEST_PADDED_LINE: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Sentinel {
    Conditional,
    Directive,
}

/// What the first six columns of a line say.
pub(crate) struct Margin {
    label: Vec<u8>,
    sentinel: Option<Sentinel>,
    pub is_continuation: bool,
    pub code_start: usize,
}

impl Margin {
    pub fn has_label_only(&self) -> bool {
        self.label.iter().all(u8::is_ascii_digit)
    }
}

impl ScanOptions {
    /// How many bytes of a line count. A tab in the margin stands for all the columns up to the seventh.
    pub(crate) fn last_column(&self, line: &Text) -> usize {
        match (self.form, line.bytes.iter().take(CODE_COLUMN).position(|&byte| byte == b'\t')) {
            (Form::Free, _) => usize::MAX,
            (Form::Fixed, None) => self.fixed_line_length,
            (Form::Fixed, Some(tab)) => after_tab(line, tab) + self.fixed_line_length - CODE_COLUMN,
        }
    }
}

/// The lines have been cut at the last column.
pub(crate) fn join(lines: &[Text], options: &ScanOptions, joiner: &mut Joiner) {
    let width = options.fixed_line_length - CODE_COLUMN;
    let mut padding = 0;
    for line in lines {
        let Some(margin) = margin(line, options.debug_lines) else { continue };
        let (code, is_directive) =
            (line.slice(margin.code_start..line.bytes.len()), margin.sentinel == Some(Sentinel::Directive));
        let is_empty =
            !margin.is_continuation && margin.label.is_empty() && matches!(code.bytes.trim_ascii(), [] | [b'!', ..]);
        if is_empty || (margin.sentinel.is_some() && !options.openmp) {
            continue;
        }
        if !margin.has_label_only() {
            let error = Diagnostic::error(line.whole_span(), "in fixed form, columns 1 to 5 hold only a label");
            joiner.diagnostics.push(error.with_help(match &margin.label[..] {
                [b'd', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => {
                    "pass -fd-lines-as-code or -fd-lines-as-comments"
                }
                _ => "pass -ffree-form if this file is in free form",
            }));
            continue;
        }
        if !margin.is_continuation {
            joiner.pad_hollerith(padding, line.origin(0));
            joiner.finish_statement();
            joiner.label = String::from_utf8_lossy(&margin.label).parse().ok();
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

/// Where the code starts. A digit after the tab marks a continuation.
fn after_tab(line: &Text, tab: usize) -> usize {
    tab + 1 + usize::from(matches!(line.bytes.get(tab + 1), Some(b'1'..=b'9')))
}

/// Nothing for a comment line.
pub(crate) fn margin(line: &Text, debug_lines: DebugLines) -> Option<Margin> {
    let mut columns = line.bytes[..line.bytes.len().min(CODE_COLUMN)].to_ascii_lowercase();
    let (sentinel, blanked) = match &columns[..] {
        [b'c' | b'*' | b'!', b'$', b'o', b'm', b'p', ..] => (Some(Sentinel::Directive), 5),
        [b'c' | b'*' | b'!', b'$', rest @ ..] if is_conditional_margin(rest) => (Some(Sentinel::Conditional), 2),
        [b'c' | b'*' | b'!', ..] => return None,
        [b'd', ..] if debug_lines == DebugLines::Comments => return None,
        [b'd', ..] if debug_lines == DebugLines::Code => (None, 1),
        _ => (None, 0),
    };
    columns[..blanked].fill(b' ');
    let (label_end, is_continuation, code_start) = match columns.iter().position(|&byte| byte == b'\t') {
        Some(tab) => (tab, after_tab(line, tab) > tab + 1, after_tab(line, tab)),
        None => {
            let is_mark = |mark: &u8| *mark != b'0' && !mark.is_ascii_whitespace();
            (columns.len().min(5), columns.get(5).is_some_and(is_mark), columns.len())
        }
    };
    let label: Vec<u8> = columns[..label_end].iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    (!label.contains(&b'!')).then_some(Margin { label, sentinel, is_continuation, code_start })
}

/// Continues a line that macros have made too long, so that it reads the same from a file. Each break is at the last
/// column, where a constant gains no blanks.
pub(crate) fn wrapped(mut line: Text, options: &ScanOptions, tokens: Tokens) -> Vec<Text> {
    let last_column = options.last_column(&line);
    let Some(margin) = margin(&line, options.debug_lines).filter(|_| line.bytes.len() > last_column) else {
        return vec![line];
    };
    line.truncate(line.bytes[..tokens.code_end(&line, margin.code_start)].trim_ascii_end().len());
    let mark: &[u8] = match margin.sentinel {
        None => b"     &",
        Some(Sentinel::Conditional) => b"!$   &",
        Some(Sentinel::Directive) => b"!$omp&",
    };
    let (length, width) = (line.bytes.len(), options.fixed_line_length - CODE_COLUMN);
    let continuation = |start: usize| {
        let mut next = Text::generated(line.origin(0), mark);
        next.append(&line, start..length.min(start + width));
        next
    };
    [line.slice(0..length.min(last_column))]
        .into_iter()
        .chain((last_column..length).step_by(width).map(continuation))
        .collect()
}

/// Whether columns 3 to 6 after `!$` make a line of code. Only a statement's first line may have a label.
fn is_conditional_margin(columns: &[u8]) -> bool {
    let is_continuation = !columns.contains(&b'\t') && columns.get(3).is_some_and(|mark| !b" 0".contains(mark));
    columns.iter().take(3).all(|byte| byte.is_ascii_whitespace() || (byte.is_ascii_digit() && !is_continuation))
}
