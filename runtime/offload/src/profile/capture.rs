//! Saves what a nest reads and what it leaves, with the program that runs it alone.

use crate::{fail, text};
use fortile_abi::{NEST_VERSION, Nest};
use std::cell::RefCell;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

/// The digit is the version of the format.
const MAGIC: &[u8] = b"FORTCAP1";
const VARIABLE: &str = "FORTILE_CAPTURE";

/// The folder, and how many runs of each nest go there.
static WANTED: LazyLock<Option<(PathBuf, u64)>> = LazyLock::new(|| {
    let folder = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty())?;
    let count = std::env::var("FORTILE_CAPTURE_COUNT").map_or(Ok(1), |count| count.parse());
    checked(std::fs::create_dir_all(&folder));
    Some((checked(std::path::absolute(folder)), count.unwrap_or_else(|error| fail("FORTILE_CAPTURE_COUNT", error))))
});

thread_local! {
    /// A thread has one at a time. With it, its path without an extension.
    static OPEN: RefCell<Option<(File, String)>> = const { RefCell::new(None) };
}

fn checked<T>(outcome: std::io::Result<T>) -> T {
    outcome.unwrap_or_else(|error| fail(VARIABLE, format!("cannot save a nest: {error}")))
}

/// The file gets its name when it is whole.
fn open(stem: String) -> Option<(File, String)> {
    let mut file = checked(File::create(format!("{stem}.{}.part", std::process::id())));
    checked(file.write_all(MAGIC));
    Some((file, stem))
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_is_capturing() -> u64 {
    WANTED.is_some().into()
}

/// Whether the inputs of this run are to be written. They are not while a nest that calls this one is captured.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_capture_inputs(nest: &Nest) -> u64 {
    let Some((folder, count)) =
        WANTED.as_ref().filter(|_| nest.version == NEST_VERSION && OPEN.with_borrow(Option::is_none))
    else {
        return 0;
    };
    let Ok(number) = nest.captures.fetch_update(Relaxed, Relaxed, |done| (done < *count).then_some(done + 1)) else {
        return 0;
    };
    // SAFETY: both strings are constants.
    let [key, replay] = unsafe { [text(nest.key), text(nest.replay)] };
    checked(std::fs::write(folder.join(format!("{key}.f90")), replay.0.to_bytes()));
    OPEN.set(open(format!("{}/{key}.{}", folder.display(), number + 1)));
    1
}

fn close(extension: &str) -> Option<String> {
    let (_, stem) = OPEN.take()?;
    checked(std::fs::rename(format!("{stem}.{}.part", std::process::id()), format!("{stem}.{extension}")));
    Some(stem)
}

/// Whether the inputs were written, so that the outputs are to be.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_capture_outputs() -> u64 {
    OPEN.set(close("in").and_then(open));
    OPEN.with_borrow(Option::is_some).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_capture_end() {
    close("out");
}

/// # Safety
/// The bytes are the program's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fortile_capture_write(start: usize, length: usize) {
    if length > 0 {
        // SAFETY: the caller's promise.
        let bytes = unsafe { crate::host_bytes(start..start + length) };
        OPEN.with_borrow_mut(|open| open.iter_mut().for_each(|(file, _)| checked(file.write_all(bytes))));
    }
}
