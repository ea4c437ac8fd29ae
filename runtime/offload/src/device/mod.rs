//! What every kind of device can do.

pub mod cpu;
pub mod cuda;
mod gpu;
pub mod opencl;

use crate::{Outcome, Text};
use fortile_abi::{Region, Unit};

pub struct Launch<'a> {
    pub region: &'static Region,
    pub arguments: &'a [u64],
    /// The address of the unit's table of static data.
    pub table: usize,
    pub place: Text,
}

impl Launch<'_> {
    /// What `num_teams` and `thread_limit` give.
    fn limits(&self) -> [Option<usize>; 2] {
        let given = self.arguments.last_chunk().expect("every region has these two");
        given.map(|value| Some(value as usize).filter(|_| value as i64 > 0))
    }

    fn logged(&self, on: std::fmt::Arguments, run: impl FnOnce() -> Outcome) -> Outcome {
        crate::inform(self.place, format_args!("launch on {on}"));
        let start = std::time::Instant::now();
        run()
            .inspect(|()| crate::inform(self.place, format_args!("finished in {:.6} s", start.elapsed().as_secs_f64())))
    }

    fn unit(&self) -> &'static Unit {
        // SAFETY: a region points at its unit.
        unsafe { &*self.region.unit }
    }
}

/// Each call is complete when it returns, and any thread may make it.
pub trait Device: Send + Sync {
    fn name(&self) -> &str;

    /// At least one byte, aligned for any data.
    fn allocate(&self, bytes: usize) -> Outcome<usize>;

    fn free(&self, memory: usize);

    fn write(&self, address: usize, bytes: &[u8]) -> Outcome;

    fn read(&self, address: usize, bytes: &mut [u8]) -> Outcome;

    fn run(&self, launch: &Launch) -> Outcome;

    fn can_reach_host(&self) -> bool {
        false
    }

    /// Where the unit's code is to find its table of static data.
    fn table_memory(&self, unit: &Unit) -> Outcome<usize> {
        self.allocate(8 * unit.slot_count)
    }
}
