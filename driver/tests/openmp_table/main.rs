//! Compiles each directive with and without each of its clauses, and demands that `docs/openmp.md` says what happened.

mod proofs;
mod samples;

use fortile_openmp::{ClauseKind, Leaf};
use proofs::Proof;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use std::process::Command;

const PAGE: &str = include_str!("../../../docs/openmp.md");
const HEADING: &str = "| Directive | State | Clauses that are lowered | Checked | Refused |";

#[derive(Clone, Copy, PartialEq)]
enum State {
    Lowered,
    Checked,
    Refused,
}

/// The MLIR, or the messages.
fn compile(source: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("sample.f90"), source).expect("a writable folder");
    let output = Command::new(env!("CARGO_BIN_EXE_fortile"))
        .current_dir(folder.path())
        .args(["-fopenmp", "-emit-mlir", "sample.f90", "-o", "-"])
        .output()
        .expect("the compiler starts");
    let [code, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(code) } else { Err(messages) }
}

/// Nothing if the sample is refused as unsupported.
fn code_of(sample: &str) -> Option<String> {
    match compile(sample) {
        Ok(code) => Some(code),
        Err(messages) if messages.contains("not supported") => None,
        Err(messages) => panic!("this sample should be valid:\n{sample}\n{messages}"),
    }
}

fn state(sample: &str, proof: Proof) -> State {
    let Some(code) = code_of(sample) else { return State::Refused };
    let has_effect = match proof {
        Proof::DiffersFrom(other) => code != code_of(&other).unwrap_or_else(|| panic!("this is refused:\n{other}")),
        Proof::Shows(text) => code.contains(text),
    };
    if has_effect { State::Lowered } else { State::Checked }
}

fn clause_state(leaf: Leaf, clause: ClauseKind) -> State {
    let (others, text) = samples::clause(leaf, clause);
    state(&samples::source(leaf, Some(clause), &format!("{others} {text}")), proofs::of_clause(leaf, clause, others))
}

fn directive_state(leaf: Leaf) -> &'static str {
    let sample = samples::source(leaf, None, samples::least_clauses(leaf));
    match state(&sample, proofs::of_directive(leaf, &sample)) {
        State::Lowered => "lowered",
        State::Checked => "checked",
        State::Refused => "refused",
    }
}

fn row(&leaf: &Leaf) -> String {
    let states: Vec<_> = leaf.clauses().iter().map(|&clause| (clause, clause_state(leaf, clause))).collect();
    let cell = |wanted: State| {
        let names = states.iter().filter(|entry| entry.1 == wanted).map(|entry| format!(" `{}`", entry.0.name()));
        names.collect::<String>() + " |"
    };
    let cells = [State::Lowered, State::Checked, State::Refused].map(cell).concat();
    format!("| `{}` | {} |{cells}", leaf.name(), directive_state(leaf))
}

#[test]
fn the_table_says_what_the_compiler_does() {
    let found: Vec<String> = Leaf::ALL.par_iter().map(row).collect();
    let after_heading = PAGE.lines().skip_while(|&line| line != HEADING).skip(2);
    let documented: Vec<&str> = after_heading.take_while(|line| line.starts_with('|')).collect();
    assert!(documented == found, "the rows in docs/openmp.md should be:\n{}", found.join("\n"));
}
