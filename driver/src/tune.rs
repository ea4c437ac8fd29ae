//! `fortile tune`: runs each captured nest alone under other recipes, and stores the best.

use crate::{database, messages, output, problem, scratch};
use fortile_polyhedral::{Entry, FEATURES, Strategy, Tuning};
use fortile_source::Fallible;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

/// A recipe must beat the cost model's by this factor, twice, since times are noisy.
const LEAST_GAIN: f64 = 1.03;

/// Tunes the nests that a program has captured.
#[derive(clap::Parser)]
#[command(bin_name = "fortile tune")]
pub struct Options {
    /// The folder that FORTILE_CAPTURE named
    folder: PathBuf,
    /// The database to add to
    #[arg(long, value_name = "FILE", default_value = "schedules.json")]
    db: PathBuf,
    /// Start no more candidates after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    budget: u32,
    /// The flags that the program is built with
    #[arg(last = true, default_values = ["-O3", "-march=native"])]
    flags: Vec<String>,
}

struct Replay<'a> {
    options: &'a Options,
    source: PathBuf,
    /// The inputs and the outputs of each run that was captured.
    runs: Vec<[PathBuf; 2]>,
    scratch: &'a Path,
}

/// One change to a recipe.
type Step = Box<dyn Fn(&mut Tuning)>;
type Field = fn(&mut Tuning) -> &mut i8;

/// Each is tried on the best recipe so far. Those most likely to matter come first, since the budget may end the search.
fn steps() -> Vec<Step> {
    let shifts: [(Field, &[i8]); 5] = [
        (|own| &mut own.l2_shift, &[1, -1, 2, -2]),
        (|own| &mut own.vector_shift, &[-1, 1]),
        (|own| &mut own.steps_shift, &[1, -1, 2]),
        (|own| &mut own.row_shift, &[1, -1, 2, -2]),
        (|own| &mut own.l1_shift, &[1, -1, 2, -2]),
    ];
    let mut steps: Vec<Step> = Vec::new();
    steps.extend([1, 2, 4, 8, 16].map(|copies| Box::new(move |own: &mut Tuning| own.copies = copies) as Step));
    for (field, values) in shifts {
        steps.extend(values.iter().map(|&value| Box::new(move |own: &mut Tuning| *field(own) = value) as Step));
    }
    steps.extend([1, 2, 3, 4].map(|vectors| Box::new(move |own: &mut Tuning| own.tile_vectors = vectors) as Step));
    steps.extend(Strategy::ALL.map(|strategy| Box::new(move |own: &mut Tuning| own.without.push(strategy)) as Step));
    steps.push(Box::new(|own| *own = Tuning { without: Strategy::ALL.into(), ..Tuning::default() }));
    steps
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let [text, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).trim().to_string());
    if output.status.success() { Ok(text) } else { Err(errors) }
}

impl Replay<'_> {
    /// Returns the program, and the features of the regions that the planner looked at.
    fn build(&self, name: &str, entries: &[Entry]) -> Result<(PathBuf, Vec<[f64; FEATURES]>), String> {
        let (program, advice) = (self.scratch.join(name), self.scratch.join("candidate.json"));
        database::write(&advice, entries).map_err(|error| error.message)?;
        let mut compiler = Command::new(std::env::current_exe().map_err(|error| error.to_string())?);
        compiler.current_dir(self.scratch).args(&self.options.flags).args([
            "-fopenmp",
            "-w",
            "-fsave-optimization-record",
        ]);
        output_of(compiler.arg("-fschedule-db").arg(advice).arg(&self.source).arg("-o").arg(&program))?;
        let record = self.scratch.join(self.source.file_name().unwrap_or_default()).with_extension("opt.json");
        let record: Value = serde_json::from_slice(&std::fs::read(record).map_err(|error| error.to_string())?)
            .map_err(|error| error.to_string())?;
        let nests = record["nests"].as_array().into_iter().flatten().filter(|nest| nest["function_name"] == "nest$");
        let regions = nests.flat_map(|nest| nest["regions"].as_array().into_iter().flatten());
        Ok((program, regions.filter_map(|region| serde_json::from_value(region["features"].clone()).ok()).collect()))
    }

    /// Fails if an output is not the one that was captured.
    fn seconds(&self, program: &Path, to_beat: f64) -> Result<f64, String> {
        let time = |files: &[PathBuf; 2]| {
            output_of(Command::new(program).args(files).arg(format!("{:e}", 2.0 * to_beat)))?
                .parse::<f64>()
                .map_err(|error| error.to_string())
        };
        self.runs.iter().map(time).sum()
    }

    fn tune(
        &self,
        session: &str,
        name: &str,
        deadline: Instant,
        bar: &indicatif::ProgressBar,
    ) -> Result<Vec<Entry>, String> {
        let (usual, regions) = self.build("usual", &[])?;
        if regions.is_empty() {
            return Err("the loop optimiser has no choice to make here".into());
        }
        let mut default_seconds = self.seconds(&usual, 1e9)?;
        let entries = |recipe: &Tuning, default_seconds, tuned_seconds| -> Vec<Entry> {
            let entry = |&features| Entry {
                features,
                recipe: recipe.clone(),
                session: session.into(),
                nest: name.into(),
                default_seconds,
                tuned_seconds,
            };
            regions.iter().map(entry).collect()
        };
        let (mut best, mut built) = (None::<(Tuning, f64)>, vec![std::fs::read(&usual).ok()]);
        for step in steps().into_iter().take_while(|_| Instant::now() < deadline) {
            bar.inc(1);
            let mut candidate = best.as_ref().map(|best| best.0.clone()).unwrap_or_default();
            step(&mut candidate);
            let (program, _) = self.build("candidate", &entries(&candidate, 0.0, 0.0))?;
            let code = std::fs::read(&program).ok();
            if built.contains(&code) {
                continue;
            }
            built.push(code);
            let wins = |seconds: f64, usual: f64| {
                seconds * LEAST_GAIN < usual && best.as_ref().is_none_or(|best| seconds * LEAST_GAIN < best.1)
            };
            match self.seconds(&program, default_seconds) {
                Err(why) => bar
                    .suspend(|| messages::say(&format!("{name}: rejected {}: {why}\n", serde_json::json!(candidate)))),
                Ok(first) if wins(first, default_seconds) => {
                    default_seconds = default_seconds.min(self.seconds(&usual, default_seconds)?);
                    let seconds = first.max(self.seconds(&program, default_seconds)?);
                    best = if wins(seconds, default_seconds) { Some((candidate, seconds)) } else { best };
                }
                Ok(_) => {}
            }
        }
        let (recipe, seconds) =
            best.filter(|best| best.1 * LEAST_GAIN < default_seconds).unwrap_or((Tuning::default(), default_seconds));
        Ok(entries(&recipe, default_seconds, seconds))
    }
}

pub fn run(options: Options) -> Fallible {
    let bad = |error: std::io::Error| problem(format!("cannot read '{}': {error}", options.folder.display()));
    let listing = std::fs::read_dir(options.folder.canonicalize().map_err(bad)?).map_err(bad)?;
    let mut sources: Vec<PathBuf> = listing
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == "f90"))
        .collect();
    sources.sort();
    if sources.is_empty() {
        return Err(problem(format!("'{}' holds no capture", options.folder.display()))
            .with_help("build with -fprofile-loops, and run with FORTILE_CAPTURE set"));
    }
    let mut stored = if options.db.exists() { database::read(&options.db)? } else { Vec::new() };
    let (session, scratch) = (uuid::Uuid::new_v4().to_string(), scratch::folder().map_err(bad)?);
    let (end, steps) = (Instant::now() + Duration::from_secs(options.budget.into()), steps().len() as u64);
    let bar = indicatif::ProgressBar::new(steps * sources.len() as u64);
    for (done, source) in sources.iter().enumerate() {
        let text = std::fs::read_to_string(source).map_err(bad)?;
        let name = text.lines().next().unwrap_or_default().trim_start_matches("! ");
        let files = |number: u32| ["in", "out"].map(|end| source.with_extension(format!("{number}.{end}")));
        let runs: Vec<_> = (1..).map(files).take_while(|pair| pair.iter().all(|file| file.exists())).collect();
        let share = end.saturating_duration_since(Instant::now()) / (sources.len() - done) as u32;
        let outcome = match () {
            _ if runs.is_empty() => Err("its capture is not complete".into()),
            _ if share.is_zero() => Err("the budget is spent".into()),
            _ => Replay { options: &options, source: source.clone(), runs, scratch: scratch.path() }.tune(
                &session,
                name,
                Instant::now() + share,
                &bar,
            ),
        };
        let line = match outcome {
            Err(why) => format!("not tuned: {why}"),
            Ok(found) => {
                let Entry { default_seconds, tuned_seconds, recipe, .. } = &found[0];
                let line = format!(
                    "{:.2}x, {tuned_seconds:.6} s with {}",
                    default_seconds / tuned_seconds,
                    serde_json::json!(recipe)
                );
                stored.retain(|old| old.nest != name || !found.iter().any(|new| new.features == old.features));
                stored.extend(found);
                database::write(&options.db, &stored)?;
                line
            }
        };
        bar.suspend(|| output::write(None, format!("{name}: {line}\n").as_bytes()))?;
        bar.set_position(steps * (done as u64 + 1));
    }
    bar.finish_and_clear();
    Ok(())
}
