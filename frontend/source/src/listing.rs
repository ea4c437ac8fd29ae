//! What `-E` writes.

use crate::preprocess::{LongLines, Preprocessed, preprocess};
use crate::{Diagnostic, FileId, ScanOptions, SourceMap, Text};
use std::path::Path;

/// A shorter gap is filled with empty lines.
const LEAST_MARKED_GAP: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Text,
    TextWithLineMarkers,
    Macros,
}

pub fn list(
    sources: &mut SourceMap,
    file: FileId,
    options: &ScanOptions,
    listing: Listing,
) -> (Vec<u8>, Vec<Diagnostic>) {
    let Preprocessed { mut lines, macros, diagnostics } = preprocess(sources, file, options, LongLines::Kept);
    lines.pop_if(|last| last.bytes.is_empty());
    let text = match listing {
        Listing::Text => lines.into_iter().flat_map(|line| line.bytes.into_iter().chain([b'\n'])).collect(),
        Listing::TextWithLineMarkers => with_markers(&lines, sources, sources.path(file)),
        Listing::Macros => macros.listed(),
    };
    (text, diagnostics)
}

fn marker(path: &Path, line: usize) -> Vec<u8> {
    format!("# {line} \"{}\"\n", path.to_string_lossy().replace('\\', "\\\\")).into_bytes()
}

fn with_markers(lines: &[Text], sources: &SourceMap, source: &Path) -> Vec<u8> {
    // Build systems learn from the markers what a source depends on, so even a header that gives no line gets one.
    let headers: Vec<&Path> = sources.loaded().filter(|&path| path != source).collect();
    let again = headers.first().map(|_| source);
    let mut text: Vec<u8> = [source].into_iter().chain(headers).chain(again).flat_map(|path| marker(path, 1)).collect();
    let mut next = (source, 1);
    for line in lines.iter().filter(|line| !line.bytes.is_empty()) {
        if let Some(at) = sources.position(line.span(0..1)) {
            match at.line.checked_sub(next.1).filter(|&gap| at.path == next.0 && gap < LEAST_MARKED_GAP) {
                Some(gap) => text.extend(b"\n".repeat(gap)),
                None => text.extend(marker(at.path, at.line)),
            }
            next = (at.path, at.line + 1);
        }
        text.extend(&line.bytes);
        text.push(b'\n');
    }
    text
}
