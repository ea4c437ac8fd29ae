//! Devices and their data. It is linked into programs, and `docs/offload.md` describes what it does for them.

mod backtrace;
mod construct;
mod device;
mod entry;
mod present;
mod profile;
mod routines;
mod statics;
mod system;
mod units;

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::sync::{LazyLock, Mutex, MutexGuard};

type Outcome<T = ()> = Result<T, String>;

/// # Safety
/// `string` ends in a zero byte, and lasts as long as the program.
unsafe fn text(string: *const c_char) -> Text {
    // SAFETY: the caller's promise.
    Text(unsafe { CStr::from_ptr(string) })
}

/// A name or a place in the source, as the compiler spelled it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Text(&'static CStr);

impl Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.to_string_lossy().fmt(f)
    }
}

fn fail(place: impl Display, message: impl Display) -> ! {
    eprintln!("{place}: error: {message}");
    std::process::exit(1)
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("a panic ends the program")
}

fn inform(place: impl Display, message: std::fmt::Arguments) {
    static IS_WANTED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("FORTILE_INFO").is_some_and(|value| !value.is_empty() && value != "0"));
    if *IS_WANTED {
        eprintln!("{place}: {message}");
    }
}

/// # Safety
/// The program owns these bytes.
unsafe fn host_bytes<'a>(range: std::ops::Range<usize>) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(range.start as *mut u8, range.len()) }
}
