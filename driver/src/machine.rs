//! What the loop optimiser needs to know of the processor.

use crate::arguments::Arguments;
use fortile_polyhedral::Machine;

/// For a processor that is named, and not at hand.
const USUAL_L1_BYTES: u64 = 32 << 10;
const USUAL_L2_BYTES: u64 = 512 << 10;

/// Linux lists the first-level data cache as 0, and the second level as 2.
fn cache_bytes(index: u32) -> Option<u64> {
    let size = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
    Some(size.trim().strip_suffix('K')?.parse::<u64>().ok()? << 10)
}

pub fn describe(arguments: &Arguments) -> Machine {
    let processor = &arguments.march;
    let found = |index| processor.is_native.then(|| cache_bytes(index)).flatten();
    let l1_bytes = arguments.fl1_cache_size.map(|kib| kib << 10).or_else(|| found(0)).unwrap_or(USUAL_L1_BYTES);
    let l2_bytes = arguments.fl2_cache_size.map(|kib| kib << 10).or_else(|| found(2)).unwrap_or(USUAL_L2_BYTES);
    Machine::new(processor.target.vector_bytes, l1_bytes, l2_bytes)
}
