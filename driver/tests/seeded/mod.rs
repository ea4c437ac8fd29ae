//! What the tests on seeded random sources share.

use std::path::{Path, PathBuf};

/// The number in this environment variable.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

/// Saves a source that fails where it outlives the test.
pub fn keep(name: &str, source: &str) -> PathBuf {
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&kept, source).expect("a writable folder");
    kept
}
