//! Compiles random programs at `-O0` and `-O3`, and demands the output that gfortran or flang gives.
//!
//! `FORTILE_PROGRAMS` sets how many programs are tried, and `FORTILE_SEED` the number of the first. A program depends on
//! its number alone. `FORTILE_SHRINK` sets how many mismatches are shrunk, and `FORTILE_COMPILER` names another build.

mod compilers;
mod draft;
mod grammar;
mod layout;
mod mutants;
#[path = "../seeded/mod.rs"]
mod seeded;
mod shrink;
mod support;
mod verdict;

use compilers::Program;
use draft::{Draft, Edits};
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use seeded::{keep, setting};
use std::collections::BTreeMap;
use std::io::Write;

use verdict::{Mismatch, Panel, Verdict};

const QUICK_RUN: u64 = 16;
const PROGRAMS_PER_LINK: usize = 50;
/// This many programs have every feature between them.
const FULL_VARIETY: u64 = 2000;

fn draft(number: u64) -> Draft {
    Draft::new(&grammar::program(number))
}

fn program(number: u64, source: &str) -> Program {
    Program { number, source: layout::lay_out(source) }
}

/// Writes a file that builds by itself.
fn report(Program { number, source }: &Program, suffix: &str, Mismatch { fault, evidence }: &Mismatch) {
    let whole = format!("{}\n{source}call p{number}\nend\n", support::modules());
    let kept = keep(&format!("program_{number}{suffix}.f90"), &whole);
    eprintln!("program {number}: {fault:?}; see {}\n{evidence}", kept.display());
}

fn judge(panel: &Panel, numbers: &[u64]) -> Vec<(u64, Verdict)> {
    let programs: Vec<Program> = numbers.iter().map(|&n| program(n, &draft(n).render(&Edits::new()).source)).collect();
    let verdicts = panel.judge(&programs);
    for (program, verdict) in programs.iter().zip(&verdicts) {
        if let Verdict::Mismatch(mismatch) = verdict {
            report(program, "", mismatch);
        }
    }
    eprintln!("tried programs {} to {}", numbers[0], numbers[numbers.len() - 1]);
    numbers.iter().copied().zip(verdicts).collect()
}

fn report_shrunk(panel: &Panel, number: u64, mut mismatch: Mismatch) {
    let keeps_fault = |source: &str| {
        panel.shows(&program(number, source), &mismatch.fault).map(|smaller| mismatch = smaller).is_some()
    };
    let source = shrink::shrink(&draft(number), keeps_fault);
    report(&program(number, &source), "_shrunk", &mismatch);
}

fn panel() -> Option<Panel> {
    let panel = Panel::new(&std::env::var("FORTILE_COMPILER").unwrap_or(env!("CARGO_BIN_EXE_fortile").into()));
    if !panel.has_peers() {
        assert!(std::env::var_os("FORTILE_REQUIRE_TOOLS").is_none(), "gfortran or flang-22 is missing");
        // The test harness would hide `eprintln!`.
        std::io::stderr().write_all(b"skipped: random programs need gfortran and flang-22\n").ok();
        return None;
    }
    Some(panel)
}

#[test]
fn a_leak_is_a_mismatch() {
    let Some(panel) = panel() else { return };
    let source = "subroutine p0\ninteger, pointer :: lost(:)\ndo i = 1, 9\nallocate(lost(i))\nend do\nend subroutine\n";
    let verdicts = panel.judge(&[program(0, source)]);
    assert!(matches!(&verdicts[..], [Verdict::Mismatch(found)] if found.evidence.contains("detected memory leaks")));
}

#[test]
fn programs_print_what_a_peer_prints() {
    let (first, count) = (setting("FORTILE_SEED", 0), setting("FORTILE_PROGRAMS", QUICK_RUN));
    let Some(panel) = panel() else { return };
    let numbers: Vec<u64> = (first..first + count).collect();
    let batches: Vec<&[u64]> = numbers.chunks(PROGRAMS_PER_LINK).collect();
    let verdicts: Vec<_> = batches.into_par_iter().flat_map_iter(|batch| judge(&panel, batch)).collect();
    let (mut tally, mut failures) = (BTreeMap::new(), Vec::new());
    for (number, verdict) in verdicts {
        let heading = match verdict {
            Verdict::AgreesWithGfortran => "agree with gfortran",
            Verdict::AgreesWithFlang => "agree with flang only",
            Verdict::AgreesLineByLine => "agree with one peer or the other on each line",
            Verdict::Unopposed => "defeat both peers",
            Verdict::Mismatch(mismatch) => {
                if (failures.len() as u64) < setting("FORTILE_SHRINK", 3) {
                    report_shrunk(&panel, number, mismatch);
                }
                failures.push(number);
                "mismatch"
            }
        };
        *tally.entry(heading).or_insert(0) += 1;
    }
    eprintln!("{count} programs from {first}: {tally:?}");
    assert!(failures.is_empty(), "programs {failures:?} fail");
    assert!(
        tally.get("defeat both peers").is_none_or(|&many| many <= 1 + count / 20),
        "too few programs were compared"
    );
}

#[test]
fn every_feature_is_generated() {
    let (mut rules, mut spellings) = (grammar::rule_names(), grammar::SPELLINGS.to_vec());
    for number in (setting("FORTILE_SEED", 0)..).take(FULL_VARIETY as usize) {
        let draft = draft(number);
        let rendering = draft.render(&Edits::new());
        rules.retain(|rule| !rendering.mentions.contains(rule));
        spellings.retain(|spelling| !rendering.source.contains(spelling));
        if rules.is_empty() && spellings.is_empty() {
            return;
        }
    }
    panic!("never generated: {rules:?} and {spellings:?}");
}
