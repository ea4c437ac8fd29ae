//! NVIDIA GPUs, through the driver's API. The driver is loaded at run time, and compiles our PTX.

mod api;

use super::gpu::{Driver, Gpu, Grid, Kernel, Traits};
use super::{Device, Rows, Way};
use crate::{Outcome, locked, units};
use api::{Api, Attribute, OWN_STREAM, Rectangle, Side, asked};
use fortile_abi::{Region, Unit};
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::CStr;
use std::ptr;
use std::sync::{Mutex, OnceLock};

const GROUPS_FOR_EACH_PROCESSOR: usize = 32;
const LARGEST_PITCH: usize = i32::MAX as usize;

struct Cuda {
    api: &'static Api,
    name: String,
    device: i32,
    processors: usize,
    /// The primary one, so that our addresses are good for cuBLAS and MPI too.
    context: OnceLock<Outcome<usize>>,
    /// By unit.
    modules: Mutex<HashMap<usize, usize>>,
}

fn up_to_zero(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}

fn attribute(api: &Api, device: i32, attribute: Attribute) -> Outcome<usize> {
    // SAFETY: the driver gave the device.
    asked(|value| unsafe { api.attribute(value, attribute, device) }).map(|value| value as usize)
}

pub fn find() -> Outcome<Vec<Box<dyn Device>>> {
    let api: &Api = Box::leak(Box::new(Api::load()?));
    let (needed, mut found) = (units::all().map(|unit| unit.capability).max().unwrap_or(0), Vec::new());
    // SAFETY: each call sets only what it is lent.
    unsafe {
        api.init(0)?;
        for ordinal in 0..asked(|count| api.device_count(count))? {
            let (device, mut name) = (asked(|device| api.device(device, ordinal))?, [0; 256]);
            let ask = |which| attribute(api, device, which);
            if (10 * ask(Attribute::MajorCapability)? + ask(Attribute::MinorCapability)?) as u64 >= needed {
                api.device_name(name.as_mut_ptr(), name.len() as i32 - 1, device)?;
                let (name, processors) = (up_to_zero(&name), ask(Attribute::Processors)?);
                let (context, modules) = Default::default();
                found.push(Gpu::with(Cuda { api, name, device, processors, context, modules }));
            }
        }
    }
    if found.is_empty() { Err(format!("no GPU is sm_{needed} or later")) } else { Ok(found) }
}

impl Cuda {
    /// Each call needs the context to be current on its thread.
    fn enter(&self) -> Outcome<&'static Api> {
        // SAFETY: the driver gave the device, and the context is never released.
        unsafe {
            let retain = || asked(|context| self.api.primary_context(context, self.device));
            self.api.set_context(self.context.get_or_init(retain).clone()?).map(|()| self.api)
        }
    }

    /// Compiles and links the PTX of the units.
    fn module(&self, units: &[&Unit]) -> Outcome<usize> {
        let api = self.enter()?;
        // Linking would make the code relocatable, which is slower.
        if let [only] = units {
            // SAFETY: PTX ends in a zero.
            let module = asked(|module| unsafe { api.load_module(module, only.ptx) });
            return module.map_err(|cause| format!("cannot load the PTX: {cause}"));
        }
        let (mut log, mut options, mut image) = ([0u8; 4096], api::ERROR_LOG_OPTIONS, ptr::null());
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
        // SAFETY: the options outlive the link, and the link outlives the use of its image. PTX ends in a zero.
        let module = unsafe {
            let link = asked(|link| api.start_link(2, options.as_mut_ptr(), values.as_mut_ptr(), link))?;
            let add = |unit: &&Unit| {
                let bytes = CStr::from_ptr(unit.ptx).count_bytes() + 1;
                api.add_to_link(link, api::INPUT_PTX, unit.ptx, bytes, unit.file, 0, 0, 0)
            };
            let linked = units.iter().try_for_each(add).and_then(|()| api.complete_link(link, &mut image, &mut 0));
            let module = linked.and_then(|()| asked(|module| api.load_module(module, image)));
            api.destroy_link(link).and(module)
        };
        module.map_err(|cause| format!("cannot load the PTX: {cause}\n{}", up_to_zero(&log)))
    }
}

impl Driver for Cuda {
    fn name(&self) -> &str {
        &self.name
    }

    fn traits(&self) -> Traits {
        let (processors, most_groups) = (self.processors, self.processors * GROUPS_FOR_EACH_PROCESSOR);
        Traits { processors, most_groups, group_stack_bytes: usize::MAX, is_gpu: true }
    }

    fn can_reach_host(&self) -> bool {
        attribute(self.api, self.device, Attribute::ReachesPageableMemory) == Ok(1)
    }

    fn free_bytes(&self) -> Outcome<usize> {
        // SAFETY: it sets only what it is lent.
        asked(|free| unsafe { self.enter()?.memory_left(free, &mut 0) })
    }

    fn allocate(&self, bytes: usize) -> Outcome<usize> {
        // SAFETY: the memory is only ever handled by its address.
        asked(|memory| unsafe { self.enter()?.allocate(memory, bytes) })
    }

    fn free(&self, memory: usize) {
        // SAFETY: it came from `allocate`. A context that has failed says so again at the next call that matters.
        self.enter().and_then(|api| unsafe { api.free(memory) }).ok();
    }

    unsafe fn copy(&self, way: Way, address: usize, rows: Rows) -> Outcome {
        let api = self.enter()?;
        // SAFETY: the caller's promise, and the copies end before the return.
        unsafe {
            if rows.count > 1 && rows.pitch <= LARGEST_PITCH {
                let (host, device) = (Side::host(rows.host, rows.pitch), Side::device(address, rows.pitch));
                let (from, to) = if way == Way::ToDevice { (host, device) } else { (device, host) };
                api.copy_rectangle(&Rectangle { from, to, width: rows.bytes, height: rows.count }, OWN_STREAM)?;
            } else {
                for (host, device) in rows.each().map(|row| (row.start, address + (row.start - rows.host))) {
                    match way {
                        Way::ToDevice => api.write(device, host, rows.bytes, OWN_STREAM)?,
                        Way::FromDevice => api.read(host, device, rows.bytes, OWN_STREAM)?,
                    }
                }
            }
            api.wait(OWN_STREAM)
        }
    }

    fn load(&self, region: &'static Region) -> Outcome<Kernel> {
        let (api, unit) = (self.enter()?, units::of(region));
        let module = match locked(&self.modules).entry(units::key(unit)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(self.module(&units::reachable(unit))?),
        };
        // SAFETY: the module stays loaded, and the kernel's name is a constant string.
        unsafe {
            let handle = asked(|function| api.function(function, module, region.kernel))?;
            let most_threads = asked(|most| api.function_attribute(most, api::FUNCTION_MOST_THREADS, handle))?;
            Ok(Kernel { handle, most_threads: most_threads as usize })
        }
    }

    fn resident_groups(&self, kernel: Kernel, threads: usize) -> Outcome<usize> {
        // SAFETY: the kernel is loaded.
        let each =
            asked(|groups| unsafe { self.enter()?.groups_on_processor(groups, kernel.handle, threads as i32, 0) })?;
        Ok(self.processors * each.max(1) as usize)
    }

    fn run(&self, kernel: Kernel, _: &Region, grid: &mut Grid) -> Outcome {
        let (api, groups, threads) = (self.enter()?, grid.groups as u32, grid.threads as u32);
        let mut parameters: Vec<*mut u64> = grid.parameters.iter_mut().map(ptr::from_mut).collect();
        // SAFETY: the kernel takes one word for each parameter, and declares its own shared memory.
        unsafe {
            api.launch(kernel.handle, groups, 1, 1, threads, 1, 1, 0, OWN_STREAM, parameters.as_mut_ptr(), 0)?;
            api.wait(OWN_STREAM)
        }
    }
}
