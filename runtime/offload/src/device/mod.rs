//! What every kind of device can do.

pub mod cpu;
pub mod cuda;
mod gpu;
pub mod opencl;

use crate::{Outcome, Text, host_bytes, units};
use fortile_abi::{Region, Unit};

pub struct Launch<'a> {
    pub region: &'static Region,
    pub arguments: &'a [u64],
    /// The address of the unit's table of static data.
    pub table: usize,
    pub device_number: usize,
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
        units::of(self.region)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    ToDevice,
    FromDevice,
}

/// Stretches of one length that lie evenly apart, alike on both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows {
    pub host: usize,
    pub bytes: usize,
    pub count: usize,
    /// From the start of each to that of the next.
    pub pitch: usize,
}

impl Rows {
    pub fn each(self) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.count).map(move |row| self.host + row * self.pitch).map(move |start| start..start + self.bytes)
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

    /// `address` is that of the first row on the device.
    ///
    /// # Safety
    /// The program owns the rows.
    unsafe fn copy_rows(&self, way: Way, address: usize, rows: Rows) -> Outcome {
        rows.each().try_for_each(|row| {
            // SAFETY: the caller's promise.
            let (device, host) = (address + (row.start - rows.host), unsafe { host_bytes(row) });
            if way == Way::ToDevice { self.write(device, host) } else { self.read(device, host) }
        })
    }

    fn run(&self, launch: &Launch) -> Outcome;

    fn can_reach_host(&self) -> bool;

    fn is_gpu(&self) -> bool;

    /// Where the unit's code is to find its table of static data.
    fn table_memory(&self, unit: &Unit) -> Outcome<usize> {
        self.allocate(8 * unit.slot_count)
    }
}
