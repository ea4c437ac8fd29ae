//! What the loop optimiser needs to know of the processor.

use crate::arguments::Processor;
use fortile_polyhedral::Machine;

/// For a processor that is named, and not at hand.
const USUAL_L1_BYTES: u64 = 32 << 10;
const USUAL_L2_BYTES: u64 = 512 << 10;

/// Linux lists the first-level data cache as 0, and the second level as 2.
fn cache_bytes(index: u32) -> Option<u64> {
    let size = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
    Some(size.trim().strip_suffix('K')?.parse::<u64>().ok()? << 10)
}

pub fn describe(processor: &Processor) -> Machine {
    let vector_bytes = processor.target.vector_bytes;
    let [l1_bytes, l2_bytes] = [(0, USUAL_L1_BYTES), (2, USUAL_L2_BYTES)]
        .map(|(index, usual)| processor.is_native.then(|| cache_bytes(index)).flatten().unwrap_or(usual));
    Machine {
        vector_bytes,
        vector_registers: if vector_bytes == 64 { 32 } else { 16 },
        has_fma: vector_bytes >= 32,
        l1_bytes,
        l2_bytes,
    }
}
