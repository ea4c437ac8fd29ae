//! Writes files whole or not at all.

use crate::problem;
use fortile_source::Diagnostic;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// With no path, to standard output.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Diagnostic> {
    let Some(path) = path else {
        return std::io::stdout()
            .write_all(bytes)
            .map_err(|error| problem(format!("cannot write the output: {error}")));
    };
    let replace = || {
        // A device such as /dev/null must stay what it is.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut file =
            tempfile::Builder::new().permissions(std::fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| problem(format!("cannot write '{}': {}", path.display(), error.kind())))
}

/// Leaves a file alone that has these bytes already, so that `make` does not rebuild its users.
pub fn update(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { write(Some(path), bytes) }
}
