//! The device memory that one launch has to itself, so that several can run at once.

use super::geometry::Demand;
use super::{Gpu, Kept, output};
use crate::device::{Device, Launch};
use crate::{Outcome, host_bytes, system};
use fortile_abi::{Control, Failure, Needs, OUTPUT_BYTES, PARTIAL_BYTES};

const MOST_PARTIAL_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Lane {
    control: Kept,
    /// What the device's copy holds.
    written: Control,
    arguments: Kept,
    output: Kept,
    partials: Kept,
}

impl Lane {
    /// Completes `control`, and returns its address on the device.
    pub fn prepare(&mut self, gpu: &Gpu, mut control: Control, demand: &Demand, groups: usize) -> Outcome<usize> {
        if demand.needs.contains(Needs::OUTPUT) && gpu.grow(&mut self.output, 8 + OUTPUT_BYTES)? {
            gpu.write(self.output.start, &[0; 8])?;
        }
        control.output = self.output.start;
        control.partial_count = demand.partials.min(MOST_PARTIAL_BYTES / PARTIAL_BYTES / groups);
        gpu.grow(&mut self.partials, groups * control.partial_count * PARTIAL_BYTES)?;
        control.partials = self.partials.start;
        // What this kernel does not read stays as it is, so that kernels which take turns need no copy.
        if demand.partials == 0 {
            control.partial_count = self.written.partial_count;
        }
        if control.column_bytes == 0 {
            let Control { column_tops, columns, column_bytes, .. } = self.written;
            control = Control { column_tops, columns, column_bytes, ..control };
        }
        if gpu.grow(&mut self.control, size_of::<Control>())? || control != self.written {
            // SAFETY: it is all words.
            gpu.write(self.control.start, &unsafe {
                std::mem::transmute::<Control, [u8; size_of::<Control>()]>(control)
            })?;
            self.written = control;
        }
        Ok(self.control.start)
    }

    pub fn store_arguments(&mut self, gpu: &Gpu, words: &[u64]) -> Outcome<usize> {
        gpu.grow(&mut self.arguments, size_of_val(words))?;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        gpu.write(self.arguments.start, &bytes).map(|()| self.arguments.start)
    }

    /// Prints what the kernel has, and ends the program if it has stopped.
    pub fn report(&self, gpu: &Gpu, launch: &Launch, needs: Needs) -> Outcome {
        if needs.contains(Needs::OUTPUT) {
            output::print(gpu, self.output.start, launch.place)?;
        }
        if needs.contains(Needs::STATUS) { self.stop_on_failure(gpu) } else { Ok(()) }
    }

    fn stop_on_failure(&self, gpu: &Gpu) -> Outcome {
        let mut words = [[0; 8]; size_of::<Failure>() / 8];
        gpu.read(self.control.start, words.as_flattened_mut())?;
        let [message, message_bytes, exit_status] = words.map(usize::from_ne_bytes);
        if message == 0 {
            return Ok(());
        }
        let mut text = vec![0; message_bytes];
        if system::shares_memory() {
            // SAFETY: the message is a constant of the program.
            text.copy_from_slice(unsafe { host_bytes(message..message + message_bytes) });
        } else {
            gpu.read(message, &mut text)?;
        }
        eprintln!("{}", String::from_utf8_lossy(&text));
        std::process::exit(exit_status as i32)
    }
}
