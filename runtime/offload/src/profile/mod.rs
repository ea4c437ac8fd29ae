//! Times nests, kernels and transfers. Each thread has a log of its own, and the trace is written at exit.

mod capture;
mod trace;

use crate::Text;
use fortile_abi::{NEST_VERSION, Nest};
use std::cell::{RefCell, UnsafeCell};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

/// A thread's later events are aggregated, so that no run fills the memory.
const MOST_EVENTS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The address of its record.
    Nest(usize),
    Kernel {
        place: Text,
        device: &'static str,
    },
    Transfer {
        place: Text,
        variable: Text,
        is_to_device: bool,
    },
}

/// One or more runs of a subject. Times are in microseconds.
#[derive(Clone, Copy)]
struct Tally {
    start: f64,
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    spread: f64,
    minimum: f64,
    maximum: f64,
    operations: f64,
    bytes: f64,
}

#[derive(Default)]
struct Events {
    single: Vec<(Subject, Tally)>,
    aggregated: BTreeMap<Subject, Tally>,
}

#[derive(Default)]
struct Log {
    is_busy: AtomicBool,
    events: UnsafeCell<Events>,
}

// SAFETY: its thread touches the events only while it is busy and the trace is open, and no other before the trace is
// closed and it is not busy.
unsafe impl Sync for Log {}

struct Session {
    start: Instant,
    path: String,
    most_events: usize,
}

static SESSION: OnceLock<Option<Session>> = OnceLock::new();
static IS_CLOSED: AtomicBool = AtomicBool::new(false);
static LOGS: Mutex<Vec<&Log>> = Mutex::new(Vec::new());

thread_local! {
    static LOG: &'static Log = {
        let log = Box::leak(Box::default());
        LOGS.lock().expect("no thread panics with it").push(log);
        log
    };
    /// The start, the operations and the bytes of each nest that is running.
    static RUNNING: RefCell<Vec<(Instant, f64, f64)>> = const { RefCell::new(Vec::new()) };
}

unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> i32;
}

impl Tally {
    fn add(&mut self, next: Tally) {
        let distance = next.mean - self.mean;
        self.count += 1.0;
        self.mean += distance / self.count;
        self.spread += distance * (next.mean - self.mean);
        (self.minimum, self.maximum) = (self.minimum.min(next.mean), self.maximum.max(next.mean));
        (self.operations, self.bytes) = (self.operations + next.operations, self.bytes + next.bytes);
    }
}

fn session() -> Option<&'static Session> {
    SESSION.get()?.as_ref()
}

fn note(session: &Session, subject: Subject, (start, operations, bytes): (Instant, f64, f64)) {
    let [time, start] = [start.elapsed(), start - session.start].map(|duration| duration.as_secs_f64() * 1e6);
    let tally = Tally { start, count: 1.0, mean: time, spread: 0.0, minimum: time, maximum: time, operations, bytes };
    LOG.with(|log| {
        log.is_busy.store(true, SeqCst);
        if !IS_CLOSED.load(SeqCst) {
            // SAFETY: this is the log's thread, it is busy, and the trace is open.
            let events = unsafe { &mut *log.events.get() };
            if events.single.len() < session.most_events {
                events.single.push((subject, tally));
            } else {
                events.aggregated.entry(subject).and_modify(|known| known.add(tally)).or_insert(tally);
            }
        }
        log.is_busy.store(false, std::sync::atomic::Ordering::Release);
    });
}

pub fn timed<T>(subject: Subject, bytes: usize, work: impl FnOnce() -> T) -> T {
    let started = session().map(|session| (session, Instant::now()));
    let result = work();
    started.into_iter().for_each(|(session, start)| note(session, subject, (start, 0.0, bytes as f64)));
    result
}

extern "C" fn finish() {
    IS_CLOSED.store(true, SeqCst);
    let logs = LOGS.lock().expect("no thread panics with it");
    let events = logs.iter().map(|log| {
        while log.is_busy.load(SeqCst) {
            std::hint::spin_loop();
        }
        // SAFETY: the trace is closed, and the log is not busy.
        unsafe { &*log.events.get() }
    });
    let path = &session().expect("only a session has this called").path;
    if let Err(error) = trace::write(path, events) {
        eprintln!("fortile: cannot write the trace '{path}': {error}");
    }
}

/// The loader calls this for each object that is built for profiling.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_profile_start() {
    SESSION.get_or_init(|| {
        let path = std::env::var("FORTILE_TRACE").ok().filter(|path| !path.is_empty())?;
        let most_events = match std::env::var("FORTILE_TRACE_MODE").as_deref() {
            Ok("aggregate") => 0,
            Ok("events") | Err(_) => MOST_EVENTS,
            Ok(other) => {
                crate::fail("FORTILE_TRACE_MODE", format!("expected 'events' or 'aggregate', found '{other}'"))
            }
        };
        let path = std::path::absolute(path.replace("%p", &std::process::id().to_string())).ok()?;
        atexit(finish);
        Some(Session { start: Instant::now(), path: path.to_string_lossy().into(), most_events })
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_nest_begin(operations: f64, bytes: f64) {
    if session().is_some() {
        RUNNING.with_borrow_mut(|running| running.push((Instant::now(), operations, bytes)));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_nest_end(nest: &'static Nest) {
    if let Some(session) = session()
        && let Some(run) = RUNNING.with_borrow_mut(Vec::pop).filter(|_| nest.version == NEST_VERSION)
    {
        note(session, Subject::Nest(std::ptr::from_ref(nest) as usize), run);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tally_keeps_the_mean_the_spread_and_the_extremes() {
        let one = |time| Tally {
            start: 0.0,
            count: 1.0,
            mean: time,
            spread: 0.0,
            minimum: time,
            maximum: time,
            operations: 3.0,
            bytes: 8.0,
        };
        let mut all = one(4.0);
        [2.0, 9.0].into_iter().for_each(|time| all.add(one(time)));
        assert_eq!([all.count, all.mean, all.spread, all.minimum, all.maximum], [3.0, 5.0, 26.0, 2.0, 9.0]);
        assert_eq!([all.operations, all.bytes], [9.0, 24.0]);
    }
}
