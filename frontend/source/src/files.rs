//! The files of one compilation, laid end to end so that a span is two offsets.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const MAX_SOURCE_BYTES: u64 = 256 << 20;

/// A range of offsets in a [`SourceMap`]. The default span is nowhere.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start, end: other.end.max(self.end) }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}..{}", self.start, self.end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(usize);

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    pub path: &'a Path,
    pub line: usize,
    pub column: usize,
}

pub(crate) struct File {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    pub start: u32,
    line_starts: Vec<u32>,
    /// In the order of their lines.
    markers: Vec<LineMarker>,
}

/// Says where a part of a generated file came from.
struct LineMarker {
    /// Of the first line of that part, from 0.
    index: usize,
    path: PathBuf,
    line: usize,
}

impl File {
    /// Of the line that holds an offset of the map, from 0.
    pub fn line_index(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset - self.start) - 1
    }

    /// The offset in the map of a line, and its bytes without their ending.
    pub fn line(&self, index: usize) -> (u32, &[u8]) {
        let start = self.line_starts[index];
        let end = self.line_starts.get(index + 1).map_or(self.bytes.len(), |&next| next as usize - 1);
        let line = &self.bytes[start as usize..end];
        (self.start + start, line.strip_suffix(b"\r").unwrap_or(line))
    }

    /// The file and the number that a line is known by.
    pub fn place_of(&self, index: usize) -> (&Path, usize) {
        match self.markers[..self.markers.partition_point(|marker| marker.index <= index)].last() {
            Some(marker) => (&marker.path, marker.line + index - marker.index),
            None => (&self.path, index + 1),
        }
    }

    /// Each line without its ending, and the offset of its first byte.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &[u8])> {
        (0..self.line_starts.len()).map(|index| self.line(index))
    }
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    /// The files that came from the disk, and not from the compiler.
    loaded: Vec<PathBuf>,
    /// If given, these stand for all the sources on the disk.
    snapshot: Option<BTreeMap<PathBuf, Vec<u8>>>,
}

impl SourceMap {
    pub fn add(&mut self, path: impl Into<PathBuf>, bytes: &[u8]) -> FileId {
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        // DOS ended a file with this byte.
        let bytes = bytes.trim_ascii_end().strip_suffix(b"\x1a").unwrap_or(bytes);
        // Classic Mac OS ended lines with a carriage return alone.
        let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let bytes: Arc<[u8]> = bytes.iter().map(|&byte| if byte == line_end { b'\n' } else { byte }).collect();
        let breaks = bytes.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
        let line_starts = [0].into_iter().chain(breaks.map(|(at, _)| at as u32 + 1)).collect();
        self.files.push(File { path: path.into(), bytes, start: self.end() + 1, line_starts, markers: Vec::new() });
        FileId(self.files.len() - 1)
    }

    /// What `snapshot` gave, so that a compilation can be repeated after its sources have changed or gone.
    pub fn from_snapshot(files: BTreeMap<PathBuf, Vec<u8>>) -> SourceMap {
        SourceMap { snapshot: Some(files), ..SourceMap::default() }
    }

    /// The files that came from the disk.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let first =
            |path: &PathBuf| Some((path.clone(), self.files.iter().find(|own| own.path == *path)?.bytes.to_vec()));
        self.loaded.iter().filter_map(first).collect()
    }

    pub(crate) fn can_include(&self, path: &Path) -> bool {
        self.snapshot.as_ref().map_or_else(|| path.is_file(), |files| files.contains_key(path))
    }

    pub fn load(&mut self, path: &Path) -> io::Result<FileId> {
        if let Some(bytes) = self.snapshot.as_ref().and_then(|files| files.get(path)).cloned() {
            return Ok(self.add(path, &bytes));
        }
        let file = self.read(path, std::fs::File::open(path)?)?;
        if !self.loaded.iter().any(|known| known == path) {
            self.loaded.push(path.into());
        }
        Ok(file)
    }

    pub fn read(&mut self, name: impl Into<PathBuf>, source: impl Read) -> io::Result<FileId> {
        let (mut bytes, room) = (Vec::new(), MAX_SOURCE_BYTES.saturating_sub(self.end().into()));
        if source.take(room + 1).read_to_end(&mut bytes)? as u64 > room {
            return Err(io::Error::other("one compilation may read at most 256 MiB of source"));
        }
        if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
            return Err(io::Error::other("it is saved as UTF-16; save it as UTF-8"));
        }
        Ok(self.add(name, &bytes))
    }

    pub fn loaded(&self) -> impl Iterator<Item = &Path> {
        self.loaded.iter().map(PathBuf::as_path)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file.0].path
    }

    pub fn bytes(&self, file: FileId) -> &[u8] {
        &self.files[file.0].bytes
    }

    /// As it stands in its file.
    pub fn text(&self, span: Span) -> Option<&[u8]> {
        let file = self.file_at(span.start)?;
        file.bytes.get((span.start - file.start) as usize..span.end.checked_sub(file.start)? as usize)
    }

    pub fn position(&self, span: Span) -> Option<Position<'_>> {
        let file = self.file_at(span.start)?;
        let index = file.line_index(span.start);
        let (path, line) = file.place_of(index);
        Some(Position { path, line, column: (span.start - file.line(index).0) as usize + 1 })
    }

    /// The inverse of [`position`](Self::position).
    pub fn span_at(&self, path: &Path, line: usize, column: usize) -> Option<Span> {
        let in_file = |file: &File| {
            let parts = file.markers.iter().map(|marker| (marker.index, marker.line)).chain([(0, 1)]);
            let mut indices = parts.filter_map(|(index, first)| Some(index + line.checked_sub(first)?));
            let index =
                indices.find(|&index| index < file.line_starts.len() && file.place_of(index) == (path, line))?;
            Some(file.line(index).0)
        };
        let start = self.files.iter().find_map(in_file)? + column.saturating_sub(1) as u32;
        Some(Span { start, end: start + 1 })
    }

    /// Gives the line after `marker` this number, in this file or else in the same.
    pub(crate) fn renumber_after(&mut self, marker: Span, path: Option<PathBuf>, line: u32) {
        let files = self.files.partition_point(|file| file.start <= marker.start);
        let file = &mut self.files[files - 1];
        let index = file.line_index(marker.end - 1) + 1;
        let path = path.unwrap_or_else(|| file.place_of(index).0.into());
        file.markers.push(LineMarker { index, path, line: line.max(1) as usize });
    }

    pub(crate) fn file(&self, file: FileId) -> &File {
        &self.files[file.0]
    }

    pub(crate) fn file_at(&self, offset: u32) -> Option<&File> {
        self.files[..self.files.partition_point(|file| file.start <= offset)].last()
    }

    fn end(&self) -> u32 {
        self.files.last().map_or(0, |file| file.start + file.bytes.len() as u32)
    }
}
