//! Says where a program was when it crashed or stopped with an error.

use std::ffi::c_int;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

const CRASHES: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "an invalid access to memory"),
    (libc::SIGBUS, "an invalid access to memory"),
    (libc::SIGFPE, "an arithmetic exception"),
    (libc::SIGILL, "an illegal instruction"),
    (libc::SIGABRT, "an abort"),
];
/// The program's own stack may be what has run out.
const HANDLER_STACK_BYTES: usize = 1 << 20;
/// To find lines takes memory, and the crash may have left the heap locked.
const PATIENCE_SECONDS: u32 = 20;
const LIBRARY_SOURCES: [&str; 3] = [".rs:", ".c:", ".S:"];
const MOST_FRAMES: usize = 100;

#[unsafe(no_mangle)]
extern "C" fn fortile_catch_crashes() {
    let memory = vec![0_u8; HANDLER_STACK_BYTES].leak();
    let stack = libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_flags: 0, ss_size: memory.len() };
    // SAFETY: the stack is never freed, and an action may be all zero.
    unsafe {
        libc::sigaltstack(&stack, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for (signal, _) in CRASHES {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn on_crash(signal: c_int) {
    // SAFETY: neither has a precondition. The signal is raised again, with its usual action, when this returns.
    unsafe {
        libc::alarm(PATIENCE_SECONDS);
        print(&format!(
            "The program ended with {}:",
            CRASHES.iter().find(|own| own.0 == signal).map_or("a signal", |own| own.1)
        ));
        libc::raise(signal);
    }
}

#[unsafe(no_mangle)]
extern "C" fn fortile_print_backtrace() {
    print("The program stops with an error:");
}

/// Lists the frames that have a line in the program's Fortran. Of several threads, the first prints.
fn print(heading: &str) {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if HAS_STARTED.swap(true, Ordering::Relaxed) {
        // Else this thread would end the program under the first.
        return std::thread::sleep(std::time::Duration::from_secs(2));
    }
    let trace = std::backtrace::Backtrace::force_capture().to_string();
    let lines: Vec<&str> = trace.lines().map(str::trim).collect();
    let frames = lines.windows(2).filter_map(|pair| Some((pair[0].rsplit(": ").next()?, pair[1].strip_prefix("at ")?)));
    let own = frames
        .filter(|(name, place)| {
            *name != "main" && !name.starts_with('_') && !LIBRARY_SOURCES.iter().any(|ending| place.contains(ending))
        })
        .take(MOST_FRAMES);
    let listed: String = own.map(|(name, place)| format!("  {place}: in {name}\n")).collect();
    write!(std::io::stderr(), "{heading}\n{listed}").ok();
}
