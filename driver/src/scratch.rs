//! Temporary folders, which go away even when a signal ends the compiler.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempDir;

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// The linker may still be making files in a folder.
const MOST_TRIES: usize = 10;

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal waits until `work` is done.
pub fn undisturbed<T>(work: impl FnOnce() -> T) -> T {
    let _folders = folders();
    work()
}

pub fn folder_in(parent: &Path) -> io::Result<TempDir> {
    let mut folders = folders();
    let folder = tempfile::Builder::new().prefix(".fortile").tempdir_in(parent)?;
    folders.push(folder.path().into());
    Ok(folder)
}

pub fn folder() -> io::Result<TempDir> {
    folder_in(&std::env::temp_dir())
}

/// `nohup` and a shell's `&` have the compiler ignore some signals, and it must go on doing so.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// A signal still ends the process, so that its parent sees why. A file that passes its limit gives an error instead.
pub fn remove_on_signals() -> io::Result<()> {
    let mut signals =
        Signals::new([SIGHUP, SIGINT, SIGTERM, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal)))?;
    std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        let folders = folders();
        for folder in folders.iter() {
            (0..MOST_TRIES).any(|_| std::fs::remove_dir_all(folder).is_ok());
        }
        signal_hook::low_level::emulate_default_handler(signal).ok();
    })?;
    Ok(())
}
