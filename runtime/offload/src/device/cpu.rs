//! The host's processors as a device with memory of its own.

use super::{Device, Launch};
use crate::{Outcome, host_bytes};
use fortile_abi::Unit;
use std::ptr::null_mut;

/// Data that was never copied reads as NaN or -1.
const POISON: u8 = 0xff;
const CACHE_LINE: usize = 64;
const STACK_BYTES: usize = 64 << 20;

unsafe extern "C" {
    safe fn aligned_alloc(alignment: usize, bytes: usize) -> *mut u8;
    fn free(memory: usize);
    safe fn omp_get_level() -> i32;
    safe fn omp_get_max_threads() -> i32;
    safe fn omp_set_num_threads(count: i32);
    safe fn __kmpc_global_thread_num(location: usize) -> i32;
    safe fn __kmpc_set_thread_limit(location: usize, thread: i32, limit: i32);
}

pub struct Cpu;

pub fn find() -> Outcome<Vec<Box<dyn Device>>> {
    Ok(vec![Box::new(Cpu)])
}

fn run(launch: &Launch) -> Outcome {
    let (code, arguments) = (launch.region.cpu.expect("every unit has CPU code"), launch.arguments);
    // SAFETY: the compiler made the code for these arguments.
    let run = move || unsafe { code(arguments.as_ptr()) };
    if omp_get_level() == 0 {
        let threads = omp_get_max_threads();
        run();
        omp_set_num_threads(threads);
        return Ok(());
    }
    // The region is no part of the host's team, and to libomp only a new thread is outside every team.
    let [_, limit] = launch.limits();
    let alone = move || {
        limit.into_iter().for_each(|limit| __kmpc_set_thread_limit(0, __kmpc_global_thread_num(0), limit as i32));
        run();
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, alone);
        thread.map(drop).map_err(|error| format!("cannot start a thread: {error}"))
    })
}

impl Device for Cpu {
    fn name(&self) -> &str {
        "the CPU device"
    }

    fn allocate(&self, bytes: usize) -> Outcome<usize> {
        let memory =
            bytes.checked_next_multiple_of(CACHE_LINE).map_or(null_mut(), |all| aligned_alloc(CACHE_LINE, all));
        if memory.is_null() {
            return Err("out of memory".into());
        }
        // SAFETY: it was just allocated.
        unsafe { memory.write_bytes(POISON, bytes) };
        Ok(memory as usize)
    }

    fn free(&self, memory: usize) {
        // SAFETY: it came from `allocate`.
        unsafe { free(memory) }
    }

    fn write(&self, address: usize, bytes: &[u8]) -> Outcome {
        // SAFETY: the address is in this device's memory.
        unsafe { host_bytes(address..address + bytes.len()) }.copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, address: usize, bytes: &mut [u8]) -> Outcome {
        // SAFETY: the address is in this device's memory.
        bytes.copy_from_slice(unsafe { host_bytes(address..address + bytes.len()) });
        Ok(())
    }

    fn run(&self, launch: &Launch) -> Outcome {
        launch.logged(format_args!("{}", self.name()), || run(launch))
    }

    fn can_reach_host(&self) -> bool {
        true
    }

    fn is_gpu(&self) -> bool {
        false
    }

    fn table_memory(&self, unit: &Unit) -> Outcome<usize> {
        Ok(unit.cpu_table as usize)
    }
}
