//! OpenCL devices that take SPIR-V and have shared virtual memory, in which a pointer is a plain address.

use super::gpu::{Grid, Limits, Services};
use super::{Device, Launch};
use crate::{Outcome, statics};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use opencl3::error_codes::ClError;
use opencl3::kernel::{CL_KERNEL_EXEC_INFO_SVM_PTRS, Kernel, create_kernel, set_kernel_arg, set_kernel_exec_info};
use opencl3::memory::{CL_MEM_READ_WRITE, svm_alloc, svm_free};
use opencl3::program::{Program, link_program};
use opencl3::types::CL_BLOCKING;
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Mutex;

/// A processor runs a group's threads one after another, so there each is to take few iterations.
const GROUPS_FOR_EACH_PROCESSOR: [usize; 2] = [1 << 12, 32];

const POCL_METHOD: &str = "POCL_WORK_GROUP_METHOD";

struct OpenCl {
    name: String,
    device: device::Device,
    is_gpu: bool,
    context: Context,
    queue: CommandQueue,
    /// A kernel may follow pointers to any of these.
    allocations: Mutex<Vec<usize>>,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    /// By unit.
    programs: HashMap<usize, usize>,
    /// By region.
    kernels: HashMap<usize, Kernel>,
    services: Services,
}

fn described(error: impl Into<ClError>) -> String {
    error.into().to_string()
}

pub fn find(is_gpu: bool) -> Outcome<Vec<Box<dyn Device>>> {
    let kind = if is_gpu { CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR } else { CL_DEVICE_TYPE_CPU };
    let is_fit = |device: &device::Device| {
        device.il_version().is_ok_and(|languages| languages.contains("SPIR-V"))
            && device.svm_mem_capability() != 0
            && device.double_fp_config().is_ok_and(|features| features != 0)
    };
    let open = |device: device::Device| -> Result<Box<dyn Device>, ClError> {
        let context = Context::from_device(&device)?;
        let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
        let (allocations, loaded) = Default::default();
        Ok(Box::new(OpenCl { name: device.name()?, device, is_gpu, context, queue, allocations, loaded }))
    };
    // PoCL's usual way to run a group sends every thread down the first one's branches in some kernels.
    if std::env::var_os(POCL_METHOD).is_none() {
        // SAFETY: this happens once, before any region runs, and the C library does not free what others may be reading.
        unsafe { std::env::set_var(POCL_METHOD, "cbs") };
    }
    for platform in opencl3::platform::get_platforms().map_err(|_| "no OpenCL platform is installed")? {
        let devices = platform.get_devices(kind).unwrap_or_default().into_iter().map(device::Device::new);
        let found: Vec<_> = devices.filter(is_fit).map(open).collect::<Result<_, _>>().map_err(described)?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Err("no device has SPIR-V, shared virtual memory and double precision".into())
}

impl OpenCl {
    /// The handle of a program that is never released.
    fn build(&self, launch: &Launch) -> Outcome<usize> {
        let (devices, mut programs) = ([self.device.id()], Vec::new());
        let failed = |program: &Program, error: ClError| {
            format!("cannot build the SPIR-V: {error}\n{}", program.get_build_log(devices[0]).unwrap_or_default())
        };
        for unit in statics::reachable(launch.unit()) {
            // SAFETY: the unit's SPIR-V is this long.
            let code = unsafe { std::slice::from_raw_parts(unit.spirv, unit.spirv_bytes) };
            programs.push(Program::create_from_il(&self.context, code).map_err(described)?);
        }
        if let [only] = &mut programs[..] {
            only.build(&devices, "").map_err(|error| failed(only, error))?;
            return Ok(std::mem::ManuallyDrop::new(programs.remove(0)).get() as usize);
        }
        for program in &mut programs {
            program.compile(&devices, "", &[], &[]).map_err(|error| failed(program, error))?;
        }
        let parts: Vec<_> = programs.iter().map(Program::get).collect();
        // SAFETY: all the parts are alive. `Program::link` would pass a program in the place of the context.
        let linked = unsafe { link_program(self.context.get(), &devices, c"", &parts, None, ptr::null_mut()) };
        linked.map(|program| program as usize).map_err(|error| format!("cannot link the SPIR-V: {}", described(error)))
    }

    fn copy(&self, to: *mut c_void, from: *const c_void, bytes: usize) -> Outcome {
        // SAFETY: the callers give this many bytes on each side, and the copy blocks.
        unsafe { self.queue.enqueue_svm_mem_cpy(CL_BLOCKING, to, from, bytes, &[]) }.map(drop).map_err(described)
    }

    fn start(&self, kernel: &Kernel, grid: &Grid, shared_bytes: usize) -> Result<(), ClError> {
        let (allocations, all) =
            (self.allocations.lock().expect("a panic ends the program"), grid.groups * grid.threads);
        // SAFETY: the kernel takes one word for each parameter, and then its group's memory.
        unsafe {
            for (position, word) in (0..).zip(&grid.parameters) {
                kernel.set_arg(position, word)?;
            }
            set_kernel_arg(kernel.get(), grid.parameters.len() as u32, shared_bytes.max(8), ptr::null())?;
            set_kernel_exec_info(
                kernel.get(),
                CL_KERNEL_EXEC_INFO_SVM_PTRS,
                8 * allocations.len(),
                allocations.as_ptr().cast(),
            )?;
            self.queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), &all, &grid.threads, &[])?.wait()
        }
    }
}

impl Device for OpenCl {
    fn name(&self) -> &str {
        &self.name
    }

    fn allocate(&self, bytes: usize) -> Outcome<usize> {
        // SAFETY: the context is alive, and alignment zero is the largest that any type needs.
        let memory =
            unsafe { svm_alloc(self.context.get(), CL_MEM_READ_WRITE, bytes, 0) }.map_err(|_| "out of memory")?;
        self.allocations.lock().expect("a panic ends the program").push(memory as usize);
        Ok(memory as usize)
    }

    fn free(&self, memory: usize) {
        self.allocations.lock().expect("a panic ends the program").retain(|&other| other != memory);
        // SAFETY: it came from `allocate`, and no command is under way that the program meant to use it.
        unsafe { svm_free(self.context.get(), memory as *mut c_void) }.ok();
    }

    fn write(&self, address: usize, bytes: &[u8]) -> Outcome {
        self.copy(address as *mut c_void, bytes.as_ptr().cast(), bytes.len())
    }

    fn read(&self, address: usize, bytes: &mut [u8]) -> Outcome {
        self.copy(bytes.as_mut_ptr().cast(), address as *const c_void, bytes.len())
    }

    fn run(&self, launch: &Launch) -> Outcome {
        let Loaded { programs, kernels, services } = &mut *self.loaded.lock().expect("a panic ends the program");
        let program = match programs.entry(statics::key(launch.unit())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.build(launch)?),
        };
        let kernel = match kernels.entry(ptr::from_ref(launch.region).addr()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                // SAFETY: the kernel's name is a constant string.
                let name = unsafe { CStr::from_ptr(launch.region.kernel) };
                new.insert(Kernel::new(create_kernel(*program as *mut c_void, name).map_err(described)?))
            }
        };
        let processors = self.device.max_compute_units().map_err(described)? as usize;
        let groups = processors * GROUPS_FOR_EACH_PROCESSOR[usize::from(self.is_gpu)];
        let threads = kernel.get_work_group_size(self.device.id()).map_err(described)?;
        services.run(self, launch, &Limits { processors, groups, threads }, |grid| {
            self.start(kernel, grid, launch.region.shared_bytes).map_err(described)
        })
    }
}
