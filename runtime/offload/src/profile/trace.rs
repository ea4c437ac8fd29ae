//! Writes the logs in Chrome's trace format.

use super::{Events, Subject};
use crate::Text;
use fortile_abi::Nest;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;

/// Of the trace as a whole.
const VERSION: u32 = 1;

fn on_device(kind: &str, name: String, place: Text, device: &str) -> (Value, Value) {
    let place = place.to_string();
    let (file, line) = place.rsplit_once(':').unwrap_or((&place, ""));
    let line = line.parse::<u64>().unwrap_or(0);
    let key = format!("{name} at {place}");
    (
        name.into(),
        json!({ "element_type": kind, "target_type": device, "file_name": file, "line_begin": line, "line_end": line, "region_uuid": key }),
    )
}

/// The name and the fields.
fn describe(subject: Subject) -> (Value, Value) {
    match subject {
        Subject::Nest(address) => {
            // SAFETY: it is the address of a record, whose strings are constants.
            let [name, fields] = unsafe {
                let nest = &*(address as *const Nest);
                [crate::text(nest.name), crate::text(nest.fields)]
            };
            let parsed = |text: Text| serde_json::from_slice(text.0.to_bytes()).expect("the compiler writes JSON");
            (parsed(name), parsed(fields))
        }
        Subject::Kernel { place, device } => on_device("kernel", "kernel".into(), place, device),
        Subject::Transfer { place, variable, is_to_device } => on_device(
            "transfer",
            format!("{variable} {} the device", if is_to_device { "to" } else { "from" }),
            place,
            "device",
        ),
    }
}

pub(super) fn write<'a>(path: &str, threads: impl Iterator<Item = &'a Events>) -> std::io::Result<()> {
    let (mut file, mut known, mut separator) =
        (std::io::BufWriter::new(std::fs::File::create(path)?), BTreeMap::new(), "");
    write!(file, "{{\"fortile_trace_version\":{VERSION},\"traceEvents\":[")?;
    for (thread, events) in threads.enumerate() {
        let aggregated = events.aggregated.iter().map(|(subject, tally)| (*subject, *tally, true));
        for (subject, tally, is_aggregate) in
            events.single.iter().map(|&(subject, tally)| (subject, tally, false)).chain(aggregated)
        {
            let (name, mut args) = known.entry(subject).or_insert_with(|| describe(subject)).clone();
            (args["operations"], args["bytes"]) = (tally.operations.into(), tally.bytes.into());
            let mut event = json!({
                "name": name, "cat": args["element_type"], "ph": "X", "pid": std::process::id(), "tid": thread,
                "ts": tally.start, "dur": tally.mean * tally.count,
            });
            if is_aggregate {
                args["aggregate"] = json!({
                    "count": tally.count as u64, "mean": tally.mean, "variance": tally.spread / tally.count,
                    "minimum": tally.minimum, "maximum": tally.maximum,
                });
                // Sums of times do not nest as a thread's own events must, so each has a track of its own.
                args["thread"] = thread.into();
                event["tid"] = (1000 * (known.len() + 1) + thread).into();
            }
            event["args"] = args;
            write!(file, "{separator}\n{event}")?;
            separator = ",";
        }
    }
    writeln!(file, "\n]}}")?;
    file.flush()
}
