//! The nests that have a `parallel do`, offloaded: the CPU device, SPIR-V and PTX must give the host's bits.
//!
//! `FORTILE_DEVICE` keeps to one of `cpu`, `opencl` and `cuda`.

use crate::nest::{self, Nest};
use crate::{folder_with_trials, fortile, keep_failure, program, results, run, same_bits, setting};
use std::path::Path;
use std::process::Command;

/// An OpenCL runtime takes about a second to compile each.
const QUICK_RUN: u64 = 12;
const NESTS_PER_FILE: usize = 12;
const DIRECTIVES: [&str; 4] = [
    "target teams distribute parallel do",
    "target teams distribute parallel do",
    "target teams distribute",
    "target parallel do",
];

/// Most lose their schedule, which would keep a GPU from tiling them.
fn offloaded(nest: Nest) -> Option<Nest> {
    let mut random = fastrand::Rng::with_seed(nest.number);
    let mut change = |line: &str| {
        let Some(clauses) = line.strip_prefix("!$omp parallel do") else { return line.to_string() };
        let directive = DIRECTIVES[random.usize(..DIRECTIVES.len())];
        let keeps_schedule = directive.ends_with("do") && random.u32(..3) == 0;
        let clauses = clauses.split_inclusive(')').filter(|clause| keeps_schedule || !clause.contains("schedule"));
        format!("!$omp {directive}{}", clauses.collect::<String>())
    };
    let text: String = nest.text.lines().map(|line| change(line) + "\n").collect();
    (text.contains("!$omp target") && !nest.is_for_host).then_some(Nest { text, ..nest })
}

fn devices() -> Vec<&'static str> {
    if let Ok(only) = std::env::var("FORTILE_DEVICE") {
        return vec![only.leak()];
    }
    let has_opencl = std::env::var_os("OCL_ICD_VENDORS").is_some_and(|folder| Path::new(&folder).exists());
    assert!(has_opencl || std::env::var_os("FORTILE_REQUIRE_TOOLS").is_none(), "OCL_ICD_VENDORS names no folder");
    if has_opencl {
        return vec!["cpu", "opencl", "cuda"];
    }
    // The test harness would hide `eprintln!`.
    std::io::Write::write_all(&mut std::io::stderr(), b"skipped: random nests as SPIR-V need OCL_ICD_VENDORS\n").ok();
    vec!["cpu", "cuda"]
}

/// PTX runs on the CPU, with its blocks and threads in both orders.
fn runs_on(device: &str, program: &Path) -> Result<Vec<String>, String> {
    if device != "cuda" {
        return Ok(vec![results(program, ("FORTILE_DEVICE", device))?]);
    }
    let in_order = |is_reversed| {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/ptx-on-cpu/run.py"));
        command.arg(program).envs([("FORTILE_DEVICE", device), ("PTX_PROCESSORS", "2"), ("PTX_REVERSE", is_reversed)]);
        Ok(run(&mut command)?.0)
    };
    ["0", "1"].into_iter().map(in_order).collect()
}

/// Returns the optimiser's remarks.
fn compare(folder: &Path, nests: &[Nest], devices: &[&str]) -> Result<String, String> {
    std::fs::write(folder.join("nests.f90"), program::source(nests)).expect("a writable folder");
    fortile(folder, "-O0 nests.f90 trials.o -o plain")?;
    let remarks = fortile(
        folder,
        "-O2 -fopenmp --offload-arch=cpu,spirv64,sm_80 -Rpass=polyhedral nests.f90 trials.o -o offloaded",
    )?;
    let expected = results(&folder.join("plain"), ("OMP_NUM_THREADS", "1"))?;
    for device in devices {
        for found in runs_on(device, &folder.join("offloaded"))? {
            same_bits(&expected, &found).map_err(|wrong| format!("{wrong} on the {device} device"))?;
        }
    }
    Ok(remarks)
}

#[test]
fn devices_give_the_same_bits() {
    let (first, count) = (setting("FORTILE_SEED", 0), setting("FORTILE_NESTS", QUICK_RUN));
    let nests: Vec<Nest> = (first..).map(nest::generate).filter_map(offloaded).take(count as usize).collect();
    let (folder, devices, mut remarks, mut failures) =
        (folder_with_trials(program::Report::Bits), devices(), String::new(), Vec::new());
    for file in nests.chunks(NESTS_PER_FILE) {
        match compare(folder.path(), file, &devices) {
            Ok(own) => remarks += &own,
            Err(failure) => {
                keep_failure(folder.path(), &format!("offloaded_{}.f90", file[0].number), &failure);
                failures.push(file[0].number);
            }
        }
    }
    let tally = ["adjacent threads", "threads too", "staged", "product with a register", "jammed"]
        .map(|words| (words, remarks.matches(words).count()));
    eprintln!("{count} offloaded nests from {first}: {tally:?}");
    assert!(failures.is_empty(), "the files that start at nests {failures:?} fail");
    assert!(tally[0].1 > 0, "no nest was mapped to a GPU's threads");
}
