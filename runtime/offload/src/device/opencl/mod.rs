//! OpenCL devices that take SPIR-V and have shared virtual memory, in which a pointer is a plain address.

mod capabilities;

use super::gpu::{self, Driver, Gpu, Grid, Traits};
use super::{Device, Rows, Way};
use crate::{Outcome, locked, units};
use fortile_abi::{Region, Unit};
use opencl3::command_queue::{CommandQueue, enqueue_read_buffer_rect, enqueue_write_buffer_rect};
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::kernel::{CL_KERNEL_EXEC_INFO_SVM_PTRS, Kernel, create_kernel, set_kernel_arg, set_kernel_exec_info};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR, ClMem, svm_alloc, svm_free};
use opencl3::program::{CL_PROGRAM_BUILD_LOG, Program, get_program_build_info, link_program};
use opencl3::types::{CL_BLOCKING, cl_program};
use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

/// A processor runs a group's threads one after another, so there each is to take few iterations.
const GROUPS_FOR_EACH_PROCESSOR: [usize; 2] = [1 << 12, 32];
/// OpenCL does not tell.
const RESIDENT_GROUPS_FOR_EACH_PROCESSOR: usize = 4;
/// A runtime for the CPU keeps the private memory of a whole group on one stack.
const GROUP_STACK_BYTES: [usize; 2] = [4 << 20, usize::MAX];
const LONGEST_WAIT_FOR_LOG: std::time::Duration = std::time::Duration::from_secs(10);

/// Set unless the user has. In some kernels PoCL's usual way to run a group sends every thread down the first one's
/// branches, and the vectoriser of Intel's runtime for the CPU crashes.
const WORKAROUNDS: [(&str, &str); 2] = [("POCL_WORK_GROUP_METHOD", "cbs"), ("CL_CONFIG_CPU_VECTORIZER_MODE", "1")];

struct OpenCl {
    name: String,
    device: device::Device,
    traits: Traits,
    context: Context,
    /// Each call takes one for itself, so that those of several threads overlap.
    idle_queues: Mutex<Vec<CommandQueue>>,
    /// The bytes of each, by its address. A kernel may follow pointers to any of them.
    allocations: Mutex<BTreeMap<usize, usize>>,
    /// By unit.
    programs: Mutex<HashMap<usize, usize>>,
    kernels: Mutex<Vec<Kernel>>,
}

fn described(error: impl Into<ClError>) -> String {
    error.into().to_string()
}

pub fn find(is_gpu: bool) -> Outcome<Vec<Box<dyn Device>>> {
    let kind = if is_gpu { CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR } else { CL_DEVICE_TYPE_CPU };
    for (name, value) in WORKAROUNDS.into_iter().filter(|own| std::env::var_os(own.0).is_none()) {
        // SAFETY: this happens once, before any region runs, and the C library does not free what others may be reading.
        unsafe { std::env::set_var(name, value) };
    }
    let mut causes = Vec::new();
    for platform in opencl3::platform::get_platforms().map_err(|_| "no OpenCL platform is installed")? {
        let mut found = Vec::new();
        for device in platform.get_devices(kind).unwrap_or_default().into_iter().map(device::Device::new) {
            match &capabilities::missing(&device)[..] {
                [] => found.push(Gpu::with(OpenCl::open(device, is_gpu).map_err(described)?)),
                missing => causes.push(format!("{} lacks {}", device.name().unwrap_or_default(), missing.join(", "))),
            }
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    if causes.is_empty() {
        causes.push(format!("no platform has a {}", if is_gpu { "GPU" } else { "CPU" }));
    }
    Err(causes.join("; "))
}

/// A link that fails gives its program, and so its log, only to this.
unsafe extern "C" fn note_program(program: cl_program, noted: *mut c_void) {
    // SAFETY: `link` passes one that is never freed.
    unsafe { &*noted.cast::<AtomicPtr<c_void>>() }.store(program, SeqCst);
}

impl OpenCl {
    fn open(device: device::Device, is_gpu: bool) -> Result<OpenCl, ClError> {
        let (processors, sort) = (device.max_compute_units()? as usize, usize::from(is_gpu));
        let (most_groups, group_stack_bytes) = (processors * GROUPS_FOR_EACH_PROCESSOR[sort], GROUP_STACK_BYTES[sort]);
        let traits = Traits { processors, most_groups, group_stack_bytes, is_gpu };
        let (idle_queues, allocations, programs, kernels) = Default::default();
        let (name, context) = (device.name()?, Context::from_device(&device)?);
        Ok(OpenCl { name, device, traits, context, idle_queues, allocations, programs, kernels })
    }

    fn log(&self, program: cl_program) -> String {
        get_program_build_info(program, self.device.id(), CL_PROGRAM_BUILD_LOG).map(String::from).unwrap_or_default()
    }

    /// The handle of a program that is never released.
    fn build(&self, units: &[&Unit]) -> Outcome<usize> {
        let (devices, options, mut programs) =
            ([self.device.id()], capabilities::build_options(&self.device), Vec::new());
        let failed =
            |program: &Program, error| format!("cannot build the SPIR-V: {error}\n{}", self.log(program.get()));
        for unit in units {
            // SAFETY: the unit's SPIR-V is this long.
            let code = unsafe { std::slice::from_raw_parts(unit.spirv, unit.spirv_bytes) };
            programs.push(Program::create_from_il(&self.context, code).map_err(described)?);
        }
        if let [only] = &mut programs[..] {
            only.build(&devices, &options).map_err(|error| failed(only, error))?;
            return Ok(std::mem::ManuallyDrop::new(programs.remove(0)).get() as usize);
        }
        for program in &mut programs {
            program.compile(&devices, &options, &[], &[]).map_err(|error| failed(program, error))?;
        }
        self.link(&programs.iter().map(Program::get).collect::<Vec<_>>())
    }

    fn link(&self, parts: &[cl_program]) -> Outcome<usize> {
        let (context, devices) = (self.context.get(), [self.device.id()]);
        // SAFETY: all the parts are alive. `Program::link` would pass a program in the place of the context.
        let error = match unsafe { link_program(context, &devices, c"", parts, None, ptr::null_mut()) } {
            Ok(program) => return Ok(program as usize),
            Err(error) => described(error),
        };
        let noted: &AtomicPtr<c_void> = Box::leak(Box::default());
        // SAFETY: as above, and the place for the program lasts.
        unsafe {
            link_program(context, &devices, c"", parts, Some(note_program), ptr::from_ref(noted).cast_mut().cast())
        }
        .ok();
        let started = std::time::Instant::now();
        while noted.load(SeqCst).is_null() && started.elapsed() < LONGEST_WAIT_FOR_LOG {
            std::thread::sleep(LONGEST_WAIT_FOR_LOG / 100);
        }
        Err(format!("cannot link the SPIR-V: {error}\n{}", self.log(noted.load(SeqCst))))
    }

    /// Waits for the command that `start` puts in a queue.
    fn complete(&self, start: impl FnOnce(&CommandQueue) -> Result<Event, ClError>) -> Outcome {
        let idle = locked(&self.idle_queues).pop();
        let queue = idle.map_or_else(|| CommandQueue::create_default_with_properties(&self.context, 0, 0), Ok);
        let queue = queue.map_err(described)?;
        let outcome = start(&queue).and_then(|event| event.wait());
        locked(&self.idle_queues).push(queue);
        outcome.map_err(described)
    }

    /// Only a buffer has copies of rectangles, so one is laid over the allocation.
    ///
    /// # Safety
    /// As for `Driver::copy`.
    unsafe fn copy_rectangle(&self, way: Way, address: usize, rows: Rows) -> Outcome {
        let home = locked(&self.allocations).range(..=address).next_back().map(|(&start, &bytes)| (start, bytes));
        let (start, bytes) = home.ok_or("the memory is not the device's")?;
        let (offset, host, size) = (address - start, rows.host as *mut c_void, [rows.bytes, rows.count, 1]);
        let (origin, corner, pitch) = ([offset, 0, 0], [0; 3], rows.pitch);
        // SAFETY: the caller's promise, and the copy blocks.
        unsafe {
            let buffer =
                Buffer::<u8>::create(&self.context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, start as _);
            let (buffer, [origin, corner, size]) =
                (buffer.map_err(described)?, [&origin, &corner, &size].map(|three| three.as_ptr()));
            self.complete(|queue| {
                let (queue, buffer, none) = (queue.get(), buffer.get(), ptr::null());
                // The two differ only in the constness of the host's pointer.
                macro_rules! enqueue {
                    ($copy:ident) => {
                        $copy(queue, buffer, CL_BLOCKING, origin, corner, size, pitch, 0, pitch, 0, host, 0, none)?
                    };
                }
                Ok(Event::new(match way {
                    Way::ToDevice => enqueue!(enqueue_write_buffer_rect),
                    Way::FromDevice => enqueue!(enqueue_read_buffer_rect),
                }))
            })
        }
    }
}

impl Driver for OpenCl {
    fn name(&self) -> &str {
        &self.name
    }

    fn traits(&self) -> Traits {
        self.traits
    }

    fn can_reach_host(&self) -> bool {
        capabilities::can_reach_host(&self.device)
    }

    fn free_bytes(&self) -> Outcome<usize> {
        let used: usize = locked(&self.allocations).values().sum();
        let left = (self.device.global_mem_size().map_err(described)? as usize).saturating_sub(used);
        Ok(left.min(self.device.max_mem_alloc_size().map_err(described)? as usize))
    }

    fn allocate(&self, bytes: usize) -> Outcome<usize> {
        // SAFETY: the context is alive, and alignment zero is the largest that any type needs.
        let memory =
            unsafe { svm_alloc(self.context.get(), CL_MEM_READ_WRITE, bytes, 0) }.map_err(|_| "out of memory")?;
        locked(&self.allocations).insert(memory as usize, bytes);
        Ok(memory as usize)
    }

    fn free(&self, memory: usize) {
        locked(&self.allocations).remove(&memory);
        // SAFETY: it came from `allocate`, and no command is under way that the program meant to use it.
        unsafe { svm_free(self.context.get(), memory as *mut c_void) }.ok();
    }

    unsafe fn copy(&self, way: Way, address: usize, rows: Rows) -> Outcome {
        let (to, from) = if way == Way::ToDevice { (address, rows.host) } else { (rows.host, address) };
        // SAFETY: the caller's promise, and the copy blocks.
        unsafe {
            if rows.count > 1 {
                return self.copy_rectangle(way, address, rows);
            }
            self.complete(|queue| queue.enqueue_svm_mem_cpy(CL_BLOCKING, to as _, from as _, rows.bytes, &[]))
        }
    }

    fn load(&self, region: &'static Region) -> Outcome<gpu::Kernel> {
        let unit = units::of(region);
        let program = match locked(&self.programs).entry(units::key(unit)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(self.build(&units::reachable(unit))?),
        };
        // SAFETY: the kernel's name is a constant string.
        let name = unsafe { CStr::from_ptr(region.kernel) };
        let kernel = Kernel::new(create_kernel(program as *mut c_void, name).map_err(described)?);
        let (most_threads, mut kernels) =
            (kernel.get_work_group_size(self.device.id()).map_err(described)?, locked(&self.kernels));
        kernels.push(kernel);
        Ok(gpu::Kernel { handle: kernels.len() - 1, most_threads })
    }

    fn resident_groups(&self, _: gpu::Kernel, _: usize) -> Outcome<usize> {
        Ok(self.traits.processors * RESIDENT_GROUPS_FOR_EACH_PROCESSOR)
    }

    fn run(&self, kernel: gpu::Kernel, region: &Region, grid: &mut Grid) -> Outcome {
        self.complete(|queue| {
            // A kernel holds its arguments until it is in the queue.
            let (kernels, allocations) = (locked(&self.kernels), locked(&self.allocations));
            let (kernel, pointers) = (&kernels[kernel.handle], Vec::from_iter(allocations.keys().copied()));
            // SAFETY: the kernel takes one word for each parameter, and then its group's memory.
            unsafe {
                for (position, word) in (0..).zip(&grid.parameters) {
                    kernel.set_arg(position, word)?;
                }
                set_kernel_arg(kernel.get(), grid.parameters.len() as u32, region.shared_bytes.max(8), ptr::null())?;
                set_kernel_exec_info(
                    kernel.get(),
                    CL_KERNEL_EXEC_INFO_SVM_PTRS,
                    8 * pointers.len(),
                    pointers.as_ptr().cast(),
                )?;
                queue.enqueue_nd_range_kernel(
                    kernel.get(),
                    1,
                    ptr::null(),
                    &(grid.groups * grid.threads),
                    &grid.threads,
                    &[],
                )
            }
        })
    }
}
