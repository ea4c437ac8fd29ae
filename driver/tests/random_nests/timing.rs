//! A benchmark that seeks the nests which the optimiser slows down. `just time-nests` runs it.

use crate::nest::{self, Nest};
use crate::{NESTS_PER_FILE, folder_with_trials, fortile, keep, program, results, setting};

const NOTABLE_LOSS: f64 = 1.25;
/// In seconds. Shorter runs are mostly noise.
const SHORTEST_RUN: f64 = 2e-5;

/// One size that fits the cache, and one that does not and whose columns fall into the same sets.
fn enlarged(nest: Nest) -> Nest {
    let aligned = if nest.has_cubes || nest.largest_extent < 97 { 64 } else { 512 };
    Nest { extents: vec![[nest.largest_extent; 3], [aligned - 2 * program::MARGIN as u32 - 1; 3]], ..nest }
}

#[test]
#[ignore = "a benchmark"]
fn list_losses() {
    let (first, count) = (setting("FORTILE_SEED", 0), setting("FORTILE_NESTS", 200));
    let (folder, mut gains) = (folder_with_trials(program::Report::Seconds), Vec::new());
    for start in (first..first + count).step_by(NESTS_PER_FILE as usize) {
        let nests: Vec<_> = (start..start + NESTS_PER_FILE).map(nest::generate).map(enlarged).collect();
        std::fs::write(folder.path().join("nests.f90"), program::source(&nests)).expect("a writable folder");
        let [plain, optimised] = ["-fno-polyhedral", ""].map(|flag| {
            fortile(folder.path(), &format!("-O3 -march=native -fopenmp {flag} nests.f90 trials.o -o timed")).unwrap();
            results(&folder.path().join("timed"), ("OMP_NUM_THREADS", "1")).unwrap()
        });
        for lines in plain.lines().zip(optimised.lines()) {
            let [(trial, before), (_, after)] = [lines.0, lines.1].map(|line| {
                let (trial, seconds) = line.rsplit_once(' ').expect("a trial and its time");
                (trial.trim(), seconds.parse::<f64>().expect("a time"))
            });
            if before >= SHORTEST_RUN {
                gains.push(before / after);
                if after > NOTABLE_LOSS * before {
                    let number: u64 = trial.split(' ').next().and_then(|word| word.parse().ok()).expect("a number");
                    let kept = keep(&format!("slow_{number}.f90"), &nests[(number - start) as usize].text);
                    println!("nest, n, m, l = {trial}: {:.2} times as slow; see {}", after / before, kept.display());
                }
            }
        }
    }
    assert!(!gains.is_empty(), "no nest ran long enough to be timed");
    let mean = (gains.iter().map(|gain| gain.ln()).sum::<f64>() / gains.len() as f64).exp();
    println!("{} runs, with a mean gain of {mean:.2}", gains.len());
}
