//! Compiles random loop nests with and without the optimiser, and demands the same bits from both.
//!
//! `FORTILE_NESTS` sets how many nests are tried, and `FORTILE_SEED` the number of the first. A nest depends on its
//! number alone.

mod bodies;
mod columns;
mod devices;
mod edges;
mod families;
mod nest;
mod pipelines;
mod program;
mod records;
#[path = "../seeded/mod.rs"]
mod seeded;
mod timing;
mod vector_calls;
mod wild;

use seeded::{keep, setting};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

const QUICK_RUN: u64 = 180;
const NESTS_PER_FILE: u64 = 20;
/// A run that does not reach each of these has stopped testing it.
const TRANSFORMATIONS: [&str; 28] = [
    "walked by rows",
    "contiguous arrays",
    "distributed",
    "fused",
    "expanded",
    "made the innermost loop",
    "tiled in time",
    "blocked across",
    "wavefront",
    "packed product",
    "vectorised by",
    "jammed by",
    "inlined",
    "shrunk",
    "in each lane",
    "widened",
    "interleaved",
    "loop run in",
    "updates in order",
    "copied in and out",
    "kept whole",
    "adjacent rows packed",
    "transposed into vectors",
    "run as one",
    "jumps ahead",
    "listed first",
    "ends run apart",
    "vector version",
];

/// Returns standard output and standard error.
fn run(command: &mut Command) -> Result<(String, String), String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok((out, errors)) } else { Err(format!("{command:?}: {}\n{errors}", output.status)) }
}

fn fortile(folder: &Path, flags: &str) -> Result<String, String> {
    Ok(run(Command::new(env!("CARGO_BIN_EXE_fortile")).current_dir(folder).args(flags.split_whitespace()))?.1)
}

fn results(program: &Path, (variable, value): (&str, &str)) -> Result<String, String> {
    Ok(run(Command::new(program).env(variable, value).env("OMP_WAIT_POLICY", "passive"))?.0)
}

fn same_bits(expected: &str, found: &str) -> Result<(), String> {
    let wrong = expected.lines().zip(found.lines()).filter(|(one, other)| one != other);
    let wrong: BTreeSet<_> = wrong.filter_map(|(line, _)| line.split_whitespace().next()).collect();
    if found == expected { Ok(()) } else { Err(format!("nests {wrong:?} differ")) }
}

/// It holds the object of the code that tries each nest.
fn folder_with_trials(report: program::Report) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("trials.f90"), program::trials(report)).expect("a writable folder");
    fortile(folder.path(), "-O2 -fno-polyhedral -c trials.f90").unwrap();
    folder
}

fn keep_failure(folder: &Path, name: &str, failure: &str) {
    let source = std::fs::read_to_string(folder.join("nests.f90")).expect("it was just written");
    let kept = keep(name, &(program::trials(program::Report::Bits) + &source));
    eprintln!("{failure}; see {}", kept.display());
}

/// Small caches make small tiles, so that most files cross many of their edges.
fn flags(file: u64) -> String {
    let processor = match file % 3 {
        1 if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") => "x86-64-v3",
        2 => "x86-64",
        _ => "native",
    };
    let caches = [
        "-fl1-cache-size=1 -fl2-cache-size=1",
        "-fl1-cache-size=2 -fl2-cache-size=8",
        "-fl1-cache-size=1 -fl2-cache-size=2",
        "",
    ];
    let inlining = if keeps_calls(file) { "-fno-inline" } else { "" };
    format!("-O2 -march={processor} {inlining} {}", caches[(file % 4) as usize])
}

/// Only a call that is not inlined goes to a vector version.
fn keeps_calls(file: u64) -> bool {
    file % 7 == 6
}

/// Returns the optimiser's remarks.
fn compare(folder: &Path, numbers: std::ops::Range<u64>, flags: &str) -> Result<String, String> {
    let nests: Vec<_> = numbers.map(nest::generate).collect();
    std::fs::write(folder.join("nests.f90"), program::source(&nests)).expect("a writable folder");
    fortile(folder, "-O0 -fopenmp nests.f90 trials.o -o plain")?;
    let remarks = fortile(folder, &format!("{flags} -fopenmp -Rpass=polyhedral nests.f90 trials.o -o optimised"))?;
    for threads in 1..=3 {
        let on_threads = |program| results(&folder.join(program), ("OMP_NUM_THREADS", &threads.to_string()));
        let (expected, found) = (on_threads("plain")?, on_threads("optimised")?);
        assert_eq!(expected.lines().count(), nests.iter().map(|nest| nest.extents.len()).sum::<usize>());
        same_bits(&expected, &found).map_err(|wrong| format!("{wrong} on {threads} threads with {flags}"))?;
    }
    Ok(remarks)
}

#[test]
fn optimised_nests_give_the_same_bits() {
    let (first, count) = (setting("FORTILE_SEED", 0), setting("FORTILE_NESTS", QUICK_RUN));
    let folder = folder_with_trials(program::Report::Bits);
    let (mut seen, mut failures) = (TRANSFORMATIONS.map(|_| 0), Vec::new());
    for start in (first..first + count).step_by(NESTS_PER_FILE as usize) {
        match compare(folder.path(), start..(start + NESTS_PER_FILE).min(first + count), &flags(start / NESTS_PER_FILE))
        {
            Ok(remarks) => {
                seen.iter_mut().zip(TRANSFORMATIONS).for_each(|(seen, words)| *seen += remarks.matches(words).count())
            }
            Err(failure) => {
                keep_failure(folder.path(), &format!("nests_{start}.f90"), &failure);
                failures.push(start);
            }
        }
    }
    let tally: Vec<_> = TRANSFORMATIONS.iter().zip(seen).collect();
    eprintln!("{count} nests from {first}: {tally:?}");
    assert!(failures.is_empty(), "the files that start at nests {failures:?} fail");
    assert!(count < QUICK_RUN || !seen.contains(&0), "a transformation was never made");
}
