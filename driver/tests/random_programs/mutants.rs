//! Takes one clause, barrier or `taskwait` out of programs that have no race, and holds the compiler's warnings against
//! what `-fsanitize=thread` sees.

use crate::draft::Edits;
use crate::seeded::{keep, setting};
use crate::{draft, layout, support};
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

const QUICK_RUN: u64 = 10;
const CLAUSES: [&str; 5] = [" private(", " firstprivate(", " lastprivate(", " reduction(", " depend("];
const WAITS: [&str; 2] = ["!$omp barrier\n", "!$omp taskwait\n"];
/// With fewer racing mutants than this, their share says little.
const FEWEST_JUDGED: usize = 100;
const LEAST_PERCENT: usize = 85;

/// The stretches of the source of which a mutant may lack one.
fn removable(source: &str) -> Vec<Range<usize>> {
    let clause = |(start, _): (usize, &str)| {
        let (line, mut depth) = (&source[source[..start].rfind('\n')? + 1..], 0);
        let closes = |letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ')' && depth == 0
        };
        let length = source[start..].find(closes).filter(|_| line.starts_with("!$omp"))?;
        Some(start..start + length + 1)
    };
    let clauses = CLAUSES.iter().flat_map(|word| source.match_indices(word)).filter_map(clause);
    clauses
        .chain(WAITS.iter().flat_map(|wait| source.match_indices(wait)).map(|(start, wait)| start..start + wait.len()))
        .collect()
}

/// Returns whether it succeeds, and its standard error.
fn run(folder: &Path, words: &[&str]) -> (bool, String) {
    let mut command = Command::new("timeout");
    command.current_dir(folder).arg("120").args(words).env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive");
    let output = command.env("TSAN_OPTIONS", "halt_on_error=1").output().expect("coreutils' timeout");
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
}

fn fortile(folder: &Path, flags: &[&str]) -> (bool, String) {
    run(folder, &[&[env!("CARGO_BIN_EXE_fortile"), "-fopenmp", "-fsanitize=thread"], flags].concat())
}

struct Findings {
    is_warned_of: bool,
    races: bool,
}

/// Nothing if it is refused, as a mutant may be.
fn examine(support: &str, number: u64, source: &str) -> Option<Findings> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("p.f90"), format!("{}call p{number}\nend\n", layout::lay_out(source)))
        .expect("a writable folder");
    let (is_built, messages) = fortile(folder.path(), &["-I", support, "p.f90", &format!("{support}/support.o")]);
    let races = || run(folder.path(), &["./a.out"]).1.contains("ThreadSanitizer: data race");
    is_built.then(|| Findings { is_warned_of: messages.contains("data race on"), races: races() })
}

fn keep_whole(number: u64, kind: &str, source: &str) {
    let whole = format!("{}\n{}call p{number}\nend\n", support::modules(), layout::lay_out(source));
    eprintln!("see {}", keep(&format!("{kind}_{number}.f90"), &whole).display());
}

#[test]
fn races_of_mutants_are_warned_of() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("support.f90"), support::modules()).expect("a writable folder");
    assert!(fortile(folder.path(), &["-c", "support.f90"]).0);
    let support = &*folder.path().to_string_lossy();
    let sources = (setting("FORTILE_SEED", 0)..).map(|number| (number, draft(number).render(&Edits::new()).source));
    let sources = sources
        .filter(|(_, source)| !removable(source).is_empty())
        .take(setting("FORTILE_PROGRAMS", QUICK_RUN) as usize);
    let judge = |(number, source): (u64, String)| {
        let is_quiet = examine(support, number, &source).is_some_and(|own| !own.is_warned_of && !own.races);
        let (mut mutant, places) = (source.clone(), removable(&source));
        let place = places[fastrand::Rng::with_seed(number).usize(..places.len())].clone();
        mutant.replace_range(place.clone(), "");
        let found = examine(support, number, &mutant).filter(|own| own.races).map(|own| own.is_warned_of);
        if !is_quiet {
            keep_whole(number, "false_alarm", &source);
        } else if found == Some(false) {
            keep_whole(
                number,
                "missed_race",
                &format!("! It lacks{}\n{mutant}", source[place].replace("!$omp", "").trim_end()),
            );
        }
        (is_quiet, found)
    };
    let outcomes: Vec<_> = Vec::from_iter(sources).into_par_iter().map(judge).collect();
    let racing: Vec<bool> = outcomes.iter().filter_map(|outcome| outcome.1).collect();
    let warned_of = racing.iter().filter(|&&is_warned_of| is_warned_of).count();
    eprintln!("{} programs; {} mutants race, and {warned_of} of them are warned of", outcomes.len(), racing.len());
    assert!(outcomes.iter().all(|outcome| outcome.0), "a program with no race is refused, warned of or reported");
    assert!(warned_of > 0 && (racing.len() < FEWEST_JUDGED || 100 * warned_of >= LEAST_PERCENT * racing.len()));
}
