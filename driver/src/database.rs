//! The file that holds what tuning has found.

use crate::{output, problem};
use fortile_polyhedral::Entry;
use fortile_source::Fallible;
use serde_json::{Value, json};
use std::path::Path;

const KEY: &str = "fortile_schedule_database_version";
/// Version 1 lacks the later fields of a recipe, which are then zero.
const VERSION: u64 = 2;

pub fn read(path: &Path) -> Fallible<Vec<Entry>> {
    let bad = |why: String| problem(format!("cannot use the schedule database '{}': {why}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| bad(error.to_string()))?;
    let mut whole: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| bad(error.to_string()))?;
    match whole[KEY].as_u64() {
        Some(1..=VERSION) => serde_json::from_value(whole["entries"].take()).map_err(|error| bad(error.to_string())),
        Some(version) => {
            Err(bad(format!("it has version {version} of the format, and this fortile knows versions up to {VERSION}")))
        }
        None => Err(bad("'fortile tune' did not write it".into())),
    }
}

pub fn write(path: &Path, entries: &[Entry]) -> Fallible {
    output::write(Some(path), format!("{:#}\n", json!({ KEY: VERSION, "entries": entries })).as_bytes())
}
