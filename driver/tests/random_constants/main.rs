//! Demands that a folded expression equals the same expression computed from variables when the program runs.
//!
//! `FORTILE_CONSTANTS` sets how many expressions are tried, and `FORTILE_SEED` the number of the first. An expression
//! depends on its number alone.

mod case;
mod forms;
mod operands;
mod printed;
mod program;
#[path = "../seeded/mod.rs"]
mod seeded;
mod values;

use case::Case;
use fortile_tree::{Category, Intrinsic};
use printed::Optimisation;
use seeded::{keep, setting};
use std::path::Path;
use std::process::Command;

/// How often a quick run tries each form.
const QUICK_ROUNDS: u64 = 4;

fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() {
        return Ok(out);
    }
    Err(format!("{command:?}: {} after {} expressions\n{errors}", output.status, out.lines().count() / 2))
}

fn fortile(folder: &Path, flags: &str) -> Result<String, String> {
    run(Command::new(env!("CARGO_BIN_EXE_fortile")).current_dir(folder).args(flags.split_whitespace()))
}

fn compare(folder: &Path, cases: &[Case], optimisation: Optimisation) -> Result<(), String> {
    let flags = match optimisation {
        Optimisation::None => "-O0",
        // A fused multiply-add rounds once where the folder rounds twice.
        Optimisation::Full => "-O2 -march=native -ffp-contract=off",
    };
    fortile(folder, &format!("{flags} cases.f90 printing.o -o cases"))?;
    let output = run(&mut Command::new(folder.join("cases")))?;
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!(lines.len(), 2 * cases.len());
    let differences = cases.iter().zip(lines.chunks(2)).filter_map(|(case, lines)| {
        let difference = printed::difference(lines[0], lines[1], case.promise, optimisation)?;
        Some(format!("case {} with {flags}: {}: {difference}\n", case.number, case.computed))
    });
    let differences: String = differences.collect();
    if differences.is_empty() { Ok(()) } else { Err(differences) }
}

#[test]
fn folded_expressions_equal_computed_ones() {
    let forms = forms::all();
    let round = forms.len() as u64;
    let (first, count) = (setting("FORTILE_SEED", 0), setting("FORTILE_CONSTANTS", QUICK_ROUNDS * round));
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (folder, mut failures) = (folder.path(), Vec::new());
    std::fs::write(folder.join("printing.f90"), program::printing()).expect("a writable folder");
    fortile(folder, "-c printing.f90").unwrap();
    for start in (first..first + count).step_by(forms.len()) {
        let numbers = start..(start + round).min(first + count);
        let cases: Vec<Case> = numbers.map(|number| case::generate(number, &forms)).collect();
        let source = program::source(&cases);
        std::fs::write(folder.join("cases.f90"), &source).expect("a writable folder");
        // Optimising takes longest, so one round in four does it.
        let optimisation = if start / round % 4 == 3 { Optimisation::Full } else { Optimisation::None };
        if let Err(failure) = compare(folder, &cases, optimisation) {
            let kept = keep(&format!("constants_{start}.f90"), &(program::printing() + &source));
            eprintln!("{failure}see {}", kept.display());
            failures.push(start);
        }
    }
    assert!(failures.is_empty(), "the files that start at expressions {failures:?} fail");
}

#[test]
fn every_function_that_can_be_constant_has_a_form() {
    let forms = forms::all();
    let has_form = |name: &str| {
        forms.iter().any(|form| form.text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name))
    };
    // These are either never constant or never computed.
    let one_sided = {
        use Intrinsic::*;
        [
            CommandArgumentCount,
            Ftell,
            IeeeInt,
            Malloc,
            Null,
            NumImages,
            PercentRef,
            PercentVal,
            Reduce,
            SelectedCharKind,
        ]
    };
    let functions = Intrinsic::ALL.iter().filter(|intrinsic| {
        matches!(intrinsic.category(), Category::Elemental | Category::Transformational)
            && !one_sided.contains(intrinsic)
    });
    let missing: Vec<&str> = functions.map(|intrinsic| intrinsic.name()).filter(|name| !has_form(name)).collect();
    assert!(missing.is_empty(), "forms.rs lacks {missing:?}");
}
