//! `fortile report`: the hot nests of a trace.

mod html;

use crate::{output, problem};
use fortile_source::Fallible;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

const VERSION: u64 = 1;

/// Shows where a profiled program spent its time.
#[derive(clap::Parser)]
#[command(bin_name = "fortile report")]
pub struct Options {
    /// The file that FORTILE_TRACE named
    trace: PathBuf,
    /// Write one page with the annotated source and a roofline plot, by default beside the trace
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    html: Option<Option<PathBuf>>,
    /// How many rows to print
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// The roofs of the plot; by default the best rates in the trace
    #[arg(long, value_name = "RATE")]
    peak_gflops: Option<f64>,
    #[arg(long, value_name = "RATE")]
    peak_gbs: Option<f64>,
}

/// All the runs of one nest, kernel or transfer.
#[derive(Default)]
struct Row {
    name: String,
    fields: Value,
    /// The runs and their seconds on each thread.
    threads: BTreeMap<u64, (u64, f64)>,
    operations: f64,
    bytes: f64,
}

const HEADINGS: [&str; 6] = ["Seconds", "Runs", "GFLOP/s", "GB/s", "Where", "What was done"];

impl Row {
    fn text(&self, field: &str) -> &str {
        self.fields[field].as_str().unwrap_or_default()
    }

    /// Threads run side by side, so the busiest one counts.
    fn busiest(&self) -> (u64, f64) {
        self.threads.values().copied().max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
    }

    /// GFLOP/s and GB/s, where the work was counted.
    fn rates(&self) -> [Option<f64>; 2] {
        [self.operations, self.bytes]
            .map(|amount| Some(amount / self.busiest().1 / 1e9).filter(|rate| rate.is_normal()))
    }

    fn cells(&self) -> [String; 6] {
        let ((runs, seconds), [flops, bytes]) =
            (self.busiest(), self.rates().map(|rate| rate.map_or("-".into(), |rate| format!("{rate:.2}"))));
        let place = match self.text("element_type") {
            "loop" => self.name.clone(),
            _ => format!("{} {}:{}", self.name, self.text("file_name"), self.fields["line_begin"]),
        };
        [format!("{seconds:.4}"), runs.to_string(), flops, bytes, place, self.text("optimisations").into()]
    }
}

fn rows(trace: &Value) -> Vec<Row> {
    let mut rows = BTreeMap::<String, Row>::new();
    for event in trace["traceEvents"].as_array().into_iter().flatten() {
        let (args, number) = (&event["args"], |value: &Value| value.as_f64().unwrap_or(0.0));
        let row = rows.entry(format!("{}{}", args["file_name"], args["region_uuid"])).or_insert_with(|| Row {
            name: event["name"].as_str().unwrap_or_default().into(),
            fields: args.clone(),
            ..Row::default()
        });
        let (runs, seconds) =
            row.threads.entry(args["thread"].as_u64().or(event["tid"].as_u64()).unwrap_or(0)).or_default();
        *runs = runs.saturating_add(args["aggregate"]["count"].as_u64().unwrap_or(1));
        *seconds += number(&event["dur"]) / 1e6;
        (row.operations, row.bytes) =
            (row.operations + number(&args["operations"]), row.bytes + number(&args["bytes"]));
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by(|one, other| other.busiest().1.total_cmp(&one.busiest().1));
    rows
}

pub fn run(options: Options) -> Fallible {
    let bad = |why: String| problem(format!("cannot use the trace '{}': {why}", options.trace.display()));
    let bytes = std::fs::read(&options.trace).map_err(|error| bad(error.to_string()))?;
    let trace: Value = serde_json::from_slice(&bytes).map_err(|error| bad(error.to_string()))?;
    if trace["fortile_trace_version"] != VERSION {
        return Err(bad(format!("it is not in version {VERSION} of fortile's format")));
    }
    let rows = rows(&trace);
    let table: Vec<[String; 6]> =
        [HEADINGS.map(String::from)].into_iter().chain(rows.iter().take(options.top).map(Row::cells)).collect();
    let width = table.iter().map(|cells| cells[4].chars().count()).max().unwrap_or(0);
    let line = |[seconds, runs, flops, bytes, place, done]: &[String; 6]| {
        format!("{seconds:>10} {runs:>9} {flops:>8} {bytes:>8}  {place:width$}  {done}")
            .replace(char::is_control, " ")
            .trim_end()
            .to_string()
            + "\n"
    };
    output::write(None, table.iter().map(line).collect::<String>().as_bytes())?;
    let page = options.html.clone().map(|named| named.unwrap_or(options.trace.with_extension("html")));
    page.map_or(Ok(()), |path| output::write(Some(&path), html::page(&rows, &options).as_bytes()))
}
