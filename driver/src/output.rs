//! Writes files whole or not at all.

use crate::{problem, scratch};
use fortile_source::{Diagnostic, Fallible};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// With no path, to standard output.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Diagnostic> {
    let Some(path) = path else {
        let mut out = std::io::stdout().lock();
        let outcome = out.write_all(bytes).and_then(|()| out.flush());
        return outcome.map_err(|error| problem(format!("cannot write the output: {}", reason(&error))));
    };
    let replace = || {
        let permissions = std::fs::Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    let outcome = if is_special(path) { std::fs::write(path, bytes) } else { scratch::undisturbed(replace) };
    outcome.map_err(|error| unwritable(path, &error))
}

/// Has `make` write a file elsewhere, which takes the place of `path` once it is whole.
pub fn through(path: &Path, make: impl FnOnce(&Path) -> Fallible) -> Fallible {
    let Some(name) = path.file_name().filter(|_| !is_special(path)) else { return make(path) };
    let folder = scratch::folder_in(folder_of(path)).map_err(|error| unwritable(path, &error))?;
    let draft = folder.path().join(name);
    make(&draft)?;
    match std::fs::rename(draft, path) {
        // A linker that is asked only for its version writes nothing.
        Err(error) if error.kind() != ErrorKind::NotFound => Err(unwritable(path, &error)),
        _ => Ok(()),
    }
}

/// Whether it must stay what it is, as `/dev/null` must, and `/dev/stdout` even when that leads to a file.
fn is_special(path: &Path) -> bool {
    let is_stream = path.is_symlink() && (path.starts_with("/dev") || path.starts_with("/proc"));
    is_stream || path.metadata().is_ok_and(|existing| !existing.is_file())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Without the name of a temporary file.
fn reason(error: &std::io::Error) -> String {
    if error.kind() == ErrorKind::NotFound { "its folder does not exist".into() } else { error.kind().to_string() }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Diagnostic {
    problem(format!("cannot write '{}': {}", path.display(), reason(error)))
}

/// Leaves a file alone that has these bytes already, so that `make` does not rebuild its users.
pub fn update(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { write(Some(path), bytes) }
}
