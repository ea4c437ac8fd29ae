//! What a GPU needs of the runtime, whatever its driver.

mod geometry;
mod lane;
mod output;
mod pool;

use super::{Device, Launch, Rows, Way};
use crate::{Outcome, locked, units};
use fortile_abi::{Control, MOST_DIRECT_ARGUMENTS, Region};
use geometry::{Demand, Geometry};
use lane::Lane;
use pool::Pool;
use std::collections::HashMap;
use std::sync::Mutex;

/// A loaded kernel, and what the device allows it.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub handle: usize,
    pub most_threads: usize,
}

pub struct Grid {
    pub groups: usize,
    pub threads: usize,
    pub parameters: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub processors: usize,
    /// More groups than this would gain nothing, since each thread takes many iterations if it must.
    pub most_groups: usize,
    /// What the frames of a group's threads may take together.
    pub group_stack_bytes: usize,
    pub is_gpu: bool,
}

/// Each call is complete when it returns, and several threads may be in calls at once.
pub trait Driver: Send + Sync {
    fn name(&self) -> &str;

    fn traits(&self) -> Traits;

    fn can_reach_host(&self) -> bool;

    /// The most that one allocation could get now.
    fn free_bytes(&self) -> Outcome<usize>;

    fn allocate(&self, bytes: usize) -> Outcome<usize>;

    fn free(&self, memory: usize);

    /// # Safety
    /// The rows are the program's or the runtime's, and the device has room for them from `address` on.
    unsafe fn copy(&self, way: Way, address: usize, rows: Rows) -> Outcome;

    fn load(&self, region: &'static Region) -> Outcome<Kernel>;

    /// How many groups of this size the whole device runs at once.
    fn resident_groups(&self, kernel: Kernel, threads: usize) -> Outcome<usize>;

    fn run(&self, kernel: Kernel, region: &Region, grid: &mut Grid) -> Outcome;
}

/// Memory that is kept from one launch to the next, and replaced when it is too small.
#[derive(Clone, Copy, Default)]
struct Kept {
    start: usize,
    bytes: usize,
}

#[derive(Default)]
struct Heap {
    memory: Kept,
    column_tops: Kept,
}

pub struct Gpu {
    driver: Box<dyn Driver>,
    pool: Mutex<Pool>,
    /// By region.
    kernels: Mutex<HashMap<usize, Kernel>>,
    /// One kernel at a time has it.
    heap: Mutex<Heap>,
    idle_lanes: Mutex<Vec<Lane>>,
}

fn one_row(host: *const u8, bytes: usize) -> Rows {
    Rows { host: host.expose_provenance(), bytes, count: 1, pitch: bytes }
}

impl Gpu {
    pub fn with(driver: impl Driver + 'static) -> Box<dyn Device> {
        let (pool, kernels, heap, idle_lanes) = Default::default();
        Box::new(Gpu { driver: Box::new(driver), pool, kernels, heap, idle_lanes })
    }

    fn kernel(&self, launch: &Launch) -> Outcome<Kernel> {
        let (mut kernels, key) = (locked(&self.kernels), std::ptr::from_ref(launch.region).addr());
        if let Some(&known) = kernels.get(&key) {
            return Ok(known);
        }
        if let Some(name) = units::recursive_import(launch.unit()) {
            return Err(format!("not supported: '{name}' calls itself by way of another file, on a GPU"));
        }
        let kernel = self.driver.load(launch.region)?;
        kernels.insert(key, kernel);
        Ok(kernel)
    }

    /// Says whether the memory is new.
    fn grow(&self, kept: &mut Kept, bytes: usize) -> Outcome<bool> {
        if bytes <= kept.bytes {
            return Ok(false);
        }
        self.give_up(kept);
        *kept = Kept { start: self.allocate(bytes)?, bytes };
        Ok(true)
    }

    fn give_up(&self, kept: &mut Kept) {
        if kept.bytes > 0 {
            self.free(std::mem::take(kept).start);
        }
    }

    /// Hands the driver all that is kept only to save time.
    fn make_room(&self) {
        if let Ok(mut heap) = self.heap.try_lock() {
            self.give_up(&mut heap.memory);
        }
        locked(&self.pool).drain().into_iter().for_each(|memory| self.driver.free(memory));
    }

    fn prepare_heap(&self, heap: &mut Heap, geometry: &Geometry) -> Outcome {
        let (threads, name) = (geometry.groups * geometry.threads, self.name());
        let bytes = threads * (geometry.arena_bytes + geometry.column_bytes);
        let no_room = |cause| format!("{name} has no room for a heap of {bytes} bytes: {cause}; see FORTILE_GPU_HEAP");
        self.grow(&mut heap.memory, bytes).map_err(no_room)?;
        if geometry.column_bytes > 0 && self.grow(&mut heap.column_tops, 8 * threads)? {
            self.write(heap.column_tops.start, &vec![0; 8 * threads])?;
        }
        Ok(())
    }
}

impl Device for Gpu {
    fn name(&self) -> &str {
        self.driver.name()
    }

    fn allocate(&self, bytes: usize) -> Outcome<usize> {
        if let Some(memory) = locked(&self.pool).take(bytes) {
            return Ok(memory);
        }
        let memory = self.driver.allocate(bytes).or_else(|_| {
            self.make_room();
            self.driver.allocate(bytes)
        })?;
        locked(&self.pool).note(memory, bytes);
        Ok(memory)
    }

    fn free(&self, memory: usize) {
        let surplus = locked(&self.pool).give_back(memory);
        surplus.into_iter().for_each(|memory| self.driver.free(memory));
    }

    fn write(&self, address: usize, bytes: &[u8]) -> Outcome {
        // SAFETY: the bytes are borrowed, and only read.
        unsafe { self.driver.copy(Way::ToDevice, address, one_row(bytes.as_ptr(), bytes.len())) }
    }

    fn read(&self, address: usize, bytes: &mut [u8]) -> Outcome {
        // SAFETY: the bytes are borrowed.
        unsafe { self.driver.copy(Way::FromDevice, address, one_row(bytes.as_mut_ptr(), bytes.len())) }
    }

    unsafe fn copy_rows(&self, way: Way, address: usize, rows: Rows) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe { self.driver.copy(way, address, rows) }
    }

    fn run(&self, launch: &Launch) -> Outcome {
        let (kernel, demand) = (self.kernel(launch)?, Demand::of(launch));
        let mut heap = demand.has_heap().then(|| locked(&self.heap));
        let geometry =
            Geometry::of(launch, &demand, &*self.driver, kernel, heap.as_ref().map_or(0, |own| own.memory.bytes))?;
        let (column_bytes, device_number) = (geometry.column_bytes, launch.device_number);
        let mut control = Control { column_bytes, device_number, ..Control::default() };
        let mut arenas = 0;
        if let Some(heap) = &mut heap {
            self.prepare_heap(heap, &geometry)?;
            arenas = heap.memory.start;
            control.columns = arenas + geometry.groups * geometry.threads * geometry.arena_bytes;
            control.column_tops = heap.column_tops.start;
        }
        let mut lane = locked(&self.idle_lanes).pop().unwrap_or_default();
        let control = lane.prepare(self, control, &demand, geometry.groups)?;
        let mut parameters = launch.arguments.to_vec();
        if parameters.len() > MOST_DIRECT_ARGUMENTS {
            parameters = vec![lane.store_arguments(self, &parameters)? as u64];
        }
        parameters.extend([launch.table, control, arenas, geometry.arena_bytes].map(|word| word as u64));
        let (groups, threads) = (geometry.groups, geometry.threads);
        let run = || self.driver.run(kernel, launch.region, &mut Grid { groups, threads, parameters });
        launch
            .logged(format_args!("{}, {groups} groups of {threads} threads", self.name()), run)
            .map_err(|cause| format!("the kernel failed: {cause}"))?;
        lane.report(self, launch, demand.needs)?;
        locked(&self.idle_lanes).push(lane);
        Ok(())
    }

    fn can_reach_host(&self) -> bool {
        self.driver.can_reach_host()
    }

    fn is_gpu(&self) -> bool {
        self.driver.traits().is_gpu
    }
}
