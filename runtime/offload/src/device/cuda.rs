//! NVIDIA GPUs, through the driver's API. The driver is loaded at run time, and compiles our PTX.

use super::gpu::{Limits, Services};
use super::{Device, Launch};
use crate::{Outcome, statics, system};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUjit_option};
use cudarc::driver::{DriverError, result};
use fortile_abi::Unit;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::ptr::{self, null_mut};
use std::sync::{Mutex, OnceLock};

const GROUPS_FOR_EACH_PROCESSOR: usize = 32;

/// The driver's handles are kept as addresses, which any thread may use once it has made the context current.
struct Cuda {
    name: String,
    device: sys::CUdevice,
    processors: usize,
    context: OnceLock<Outcome<usize>>,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    /// By unit.
    modules: HashMap<usize, usize>,
    /// By region: the function, and the most threads that it can have.
    kernels: HashMap<usize, (usize, usize)>,
    services: Services,
}

fn described(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

pub fn find() -> Outcome<Vec<Box<dyn Device>>> {
    // SAFETY: this only tries to load the driver's library.
    if !unsafe { sys::is_culib_present() } {
        return Err("NVIDIA's driver, libcuda.so.1, is not installed".into());
    }
    result::init().map_err(described)?;
    let needed = system::units().map(|unit| unit.capability).max().unwrap_or(0);
    let mut found: Vec<Box<dyn Device>> = Vec::new();
    for ordinal in 0..result::device::get_count().map_err(described)? {
        let device = result::device::get(ordinal).map_err(described)?;
        // SAFETY: the driver gave the device.
        let ask = |attribute| unsafe { result::device::get_attribute(device, attribute) }.map_err(described);
        let capability = 10 * ask(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + ask(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        if capability as u64 >= needed {
            found.push(Box::new(Cuda {
                name: result::device::get_name(device).map_err(described)?,
                device,
                processors: ask(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
                context: OnceLock::new(),
                loaded: Mutex::default(),
            }));
        }
    }
    if found.is_empty() { Err(format!("no GPU is sm_{needed} or later")) } else { Ok(found) }
}

/// Compiles and links the PTX of the units.
fn load(units: &[&Unit]) -> Outcome<usize> {
    // Linking would make the code relocatable, which is slower.
    if let [only] = units {
        // SAFETY: PTX ends in a zero.
        let module = unsafe { result::module::load_data(only.ptx.cast()) };
        return module
            .map(|module| module as usize)
            .map_err(|error| format!("cannot load the PTX: {}", described(error)));
    }
    let (mut log, mut state, mut image, mut bytes) = ([0u8; 4096], null_mut(), null_mut(), 0);
    let mut options = [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast::<c_void>(), ptr::without_provenance_mut(log.len() - 1)];
    // SAFETY: the options outlive the link state, and the state outlives the use of its image. PTX ends in a zero.
    let module = unsafe {
        sys::cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut state).result().map_err(described)?;
        let add = |unit: &&Unit| {
            let (kind, bytes) = (sys::CUjitInputType::CU_JIT_INPUT_PTX, CStr::from_ptr(unit.ptx).count_bytes() + 1);
            sys::cuLinkAddData_v2(state, kind, unit.ptx.cast_mut().cast(), bytes, unit.file, 0, null_mut(), null_mut())
                .result()
        };
        let linked =
            units.iter().try_for_each(add).and_then(|()| sys::cuLinkComplete(state, &mut image, &mut bytes).result());
        let module = linked.and_then(|()| result::module::load_data(image));
        sys::cuLinkDestroy(state).result().and(module)
    };
    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
    module.map(|module| module as usize).map_err(|error| format!("cannot load the PTX: {}\n{log}", described(error)))
}

impl Cuda {
    /// Each call needs the context to be current on its thread.
    fn enter(&self) -> Outcome {
        // SAFETY: the driver gave the device, and the context is never released.
        unsafe {
            let retain = || result::primary_ctx::retain(self.device).map(|context| context as usize).map_err(described);
            result::ctx::set_current(self.context.get_or_init(retain).clone()? as sys::CUcontext).map_err(described)
        }
    }
}

impl Loaded {
    fn kernel(&mut self, launch: &Launch) -> Outcome<(usize, usize)> {
        let (region, unit) = (ptr::from_ref(launch.region).addr(), statics::key(launch.unit()));
        if let Some(&known) = self.kernels.get(&region) {
            return Ok(known);
        }
        let module = self.modules.get(&unit).copied().map_or_else(|| load(&statics::reachable(launch.unit())), Ok)?;
        self.modules.insert(unit, module);
        // SAFETY: the module stays loaded, and the kernel's name is a constant string.
        let kernel = unsafe {
            let name = CStr::from_ptr(launch.region.kernel).into();
            let function = result::module::get_function(module as sys::CUmodule, name).map_err(described)?;
            let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
            (
                function as usize,
                result::function::get_function_attribute(function, attribute).map_err(described)? as usize,
            )
        };
        Ok(*self.kernels.entry(region).or_insert(kernel))
    }
}

impl Device for Cuda {
    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, bytes: usize) -> Outcome<usize> {
        self.enter()?;
        // SAFETY: the memory is only ever handled by its address.
        unsafe { result::malloc_sync(bytes) }.map(|memory| memory as usize).map_err(described)
    }

    fn free(&self, memory: usize) {
        // SAFETY: it came from `allocate`. A context that has failed says so again at the next call that matters.
        self.enter().and_then(|()| unsafe { result::free_sync(memory as u64) }.map_err(described)).ok();
    }

    /// A copy from pageable memory may still be under way on return, but all later work follows it in the one stream.
    fn write(&self, address: usize, bytes: &[u8]) -> Outcome {
        self.enter()?;
        // SAFETY: the address is in this device's memory.
        unsafe { result::memcpy_htod_sync(address as u64, bytes) }.map_err(described)
    }

    fn read(&self, address: usize, bytes: &mut [u8]) -> Outcome {
        self.enter()?;
        // SAFETY: the address is in this device's memory.
        unsafe { result::memcpy_dtoh_sync(bytes, address as u64) }.map_err(described)
    }

    fn run(&self, launch: &Launch) -> Outcome {
        self.enter()?;
        let mut loaded = self.loaded.lock().expect("a panic ends the program");
        let (function, threads) = loaded.kernel(launch)?;
        let limits =
            Limits { processors: self.processors, groups: self.processors * GROUPS_FOR_EACH_PROCESSOR, threads };
        loaded.services.run(self, launch, &limits, |grid| {
            let (groups, threads) = ((grid.groups as u32, 1, 1), (grid.threads as u32, 1, 1));
            let mut parameters: Vec<*mut c_void> =
                grid.parameters.iter_mut().map(|word| ptr::from_mut(word).cast()).collect();
            // SAFETY: the kernel takes one word for each parameter, and declares its own shared memory.
            unsafe {
                result::launch_kernel(
                    function as sys::CUfunction,
                    groups,
                    threads,
                    0,
                    result::stream::null(),
                    &mut parameters,
                )
            }
            .and_then(|()| result::ctx::synchronize())
            .map_err(described)
        })
    }
}
