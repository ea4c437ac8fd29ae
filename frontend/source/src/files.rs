//! The files of one compilation, laid end to end so that a span is two offsets.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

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
}

impl File {
    /// Each line without its ending, and the offset of its first byte.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.line_starts
            .iter()
            .zip(self.bytes.split(|&byte| byte == b'\n'))
            .map(|(&start, line)| (self.start + start, line.strip_suffix(b"\r").unwrap_or(line)))
    }
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    /// The files that came from the disk, and not from the compiler.
    loaded: Vec<PathBuf>,
}

impl SourceMap {
    pub fn add(&mut self, path: impl Into<PathBuf>, bytes: &[u8]) -> FileId {
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        // Classic Mac OS ended lines with a carriage return alone.
        let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let bytes: Arc<[u8]> = bytes.iter().map(|&byte| if byte == line_end { b'\n' } else { byte }).collect();
        let breaks = bytes.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
        let line_starts = [0].into_iter().chain(breaks.map(|(at, _)| at as u32 + 1)).collect();
        self.files.push(File { path: path.into(), bytes, start: self.end() + 1, line_starts });
        FileId(self.files.len() - 1)
    }

    pub fn load(&mut self, path: &Path) -> io::Result<FileId> {
        if u64::from(self.end()) + path.metadata()?.len() > MAX_SOURCE_BYTES {
            return Err(io::Error::other("one compilation may read at most 256 MiB of source"));
        }
        let bytes = std::fs::read(path)?;
        if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
            return Err(io::Error::other("it is saved as UTF-16; save it as UTF-8"));
        }
        if !self.loaded.iter().any(|known| known == path) {
            self.loaded.push(path.into());
        }
        Ok(self.add(path, &bytes))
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

    pub fn position(&self, span: Span) -> Option<Position<'_>> {
        let file = self.file_at(span.start)?;
        let offset = span.start - file.start;
        let line = file.line_starts.partition_point(|&start| start <= offset);
        Some(Position { path: &file.path, line, column: (offset - file.line_starts[line - 1]) as usize + 1 })
    }

    /// The inverse of [`position`](Self::position).
    pub fn span_at(&self, path: &Path, line: usize, column: usize) -> Option<Span> {
        let file = self.files.iter().find(|file| file.path == path)?;
        let start = file.start + file.line_starts.get(line.checked_sub(1)?)? + column.saturating_sub(1) as u32;
        Some(Span { start, end: start + 1 })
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
