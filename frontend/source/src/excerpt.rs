//! The parts of a source that a diagnostic shows. A long line is clipped to what surrounds its marks.

use crate::files::File;
use crate::{SourceMap, Span};
use std::collections::BTreeMap;
use std::ops::Range;

const LONGEST_WHOLE_LINE: usize = 200;
/// How many bytes of a longer one are shown on either side of a mark.
const SURROUNDING: usize = 50;
const GAP: &str = "...";

/// A file as the drawing library wants it, up to its last mark. The lines with no mark are empty.
pub(crate) struct Excerpt {
    pub name: String,
    pub text: String,
    /// Where each marked offset of the map lies in `text`, in characters.
    places: BTreeMap<u32, usize>,
}

/// Where a span is drawn.
pub(crate) struct Place {
    /// By its number.
    pub excerpt: usize,
    pub characters: Range<usize>,
    /// `line:column` of its start as it is drawn, and as it is in the file.
    pub heading: [String; 2],
}

/// The excerpts that hold `spans`, and the place of each span that has one.
pub(crate) fn excerpts(sources: &SourceMap, spans: &[Span]) -> (Vec<Excerpt>, Vec<Option<Place>>) {
    let mut marked: Vec<(&File, usize, Vec<u32>)> = Vec::new();
    let mut mark = |span: Span| {
        let file = sources.file_at(span.start)?;
        let [start, end] = ends(file, span);
        let index = file.line_index(start);
        let is_alike =
            |(known, first, _): &(&File, usize, _)| known.start == file.start && in_a_row(file, *first, index);
        let number = marked.iter().position(is_alike).unwrap_or_else(|| {
            marked.push((file, index, Vec::new()));
            marked.len() - 1
        });
        marked[number].2.extend([start, end]);
        Some((file, number, start, end))
    };
    let located: Vec<_> = spans.iter().map(|&span| mark(span)).collect();
    let excerpts: Vec<Excerpt> = marked.into_iter().map(|(file, _, marks)| Excerpt::of(file, marks)).collect();
    let place = |(file, number, start, end): (&File, usize, u32, u32)| {
        let (excerpt, index) = (&excerpts[number], file.line_index(start));
        let characters = excerpt.places[&start]..excerpt.places[&end];
        let drawn = excerpt
            .text
            .chars()
            .take(characters.start)
            .fold(0, |column, next| if next == '\n' { 0 } else { column + 1 });
        let (line_start, line) = file.line(index);
        let written = String::from_utf8_lossy(&line[..line.len().min((start - line_start) as usize)]).chars().count();
        let heading = [drawn, written].map(|column| format!("{}:{}", file.place_of(index).1, column + 1));
        Place { excerpt: number, characters, heading }
    };
    let places = located.into_iter().map(|found| found.map(place)).collect();
    (excerpts, places)
}

/// A span that leaves its file, or runs over a line marker, ends with its first line.
fn ends(file: &File, span: Span) -> [u32; 2] {
    let last = file.start + file.bytes.len() as u32;
    let (start, end) = (span.start.min(last), span.end.max(span.start));
    let index = file.line_index(start);
    if end <= last && in_a_row(file, index, file.line_index(end)) {
        return [start, end];
    }
    let (line_start, line) = file.line(index);
    [start, start.max(line_start + line.len() as u32)]
}

fn in_a_row(file: &File, one: usize, other: usize) -> bool {
    let [(path, line), (other_path, other_line)] = [one, other].map(|index| file.place_of(index));
    path == other_path && line + other == other_line + one
}

impl Excerpt {
    fn of(file: &File, mut marks: Vec<u32>) -> Excerpt {
        marks.sort_unstable();
        let mut index = file.line_index(marks[0]);
        let (path, line) = file.place_of(index);
        let (name, text, places) = (path.display().to_string(), "\n".repeat(line - 1), BTreeMap::new());
        let mut excerpt = Excerpt { name, text, places };
        for marks in marks.chunk_by(|&one, &other| file.line_index(one) == file.line_index(other)) {
            let own = file.line_index(marks[0]);
            excerpt.text += &"\n".repeat(own - std::mem::replace(&mut index, own));
            excerpt.add_line(file.line(own), marks);
        }
        excerpt.text.push('\n');
        excerpt
    }

    fn add_line(&mut self, (start, line): (u32, &[u8]), marks: &[u32]) {
        let reach = if line.len() > LONGEST_WHOLE_LINE { SURROUNDING } else { line.len() };
        let (mut done, mut after) = (0, 0);
        for &mark in marks {
            let at = line.len().min((mark - start) as usize);
            self.add_clipped(&line[done..at], after, reach);
            self.places.insert(mark, self.text.chars().count());
            (done, after) = (at, reach);
        }
        self.add_clipped(&line[done..], reach, 0);
    }

    /// Adds the first `head` bytes and the last `tail`.
    fn add_clipped(&mut self, bytes: &[u8], head: usize, tail: usize) {
        // Some of these would be taken for the end of a line, and others would upset a terminal.
        let is_shown = |character: char| {
            character == '\t' || !(character.is_control() || matches!(character, '\u{2028}' | '\u{2029}'))
        };
        let shown = |bytes| String::from_utf8_lossy(bytes).replace(|character| !is_shown(character), " ");
        if bytes.len() <= head + tail + GAP.len() {
            self.text += &shown(bytes);
        } else {
            self.text += &[shown(&bytes[..head]), shown(&bytes[bytes.len() - tail..])].join(GAP);
        }
    }
}
