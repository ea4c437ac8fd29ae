//! The part of the CUDA driver's API that is used. Handles are kept as addresses.
//!
//! It is loaded by hand because the crates for it try `libcuda.so` first, which may be the toolkit's stub.

use crate::Outcome;
use libloading::Library;
use std::ffi::{CStr, c_char};

const LIBRARY: &str = "libcuda.so.1";

/// Each thread of the host has a stream of this name, which also keeps in order with the legacy stream of cuBLAS.
pub const OWN_STREAM: usize = 2;

#[derive(Clone, Copy)]
#[repr(i32)]
pub enum Attribute {
    Processors = 16,
    MajorCapability = 75,
    MinorCapability = 76,
    ReachesPageableMemory = 88,
}

pub const FUNCTION_MOST_THREADS: i32 = 0;
pub const INPUT_PTX: i32 = 1;
pub const ERROR_LOG_OPTIONS: [i32; 2] = [5, 6];

/// Half of a `CUDA_MEMCPY2D`.
#[derive(Default)]
#[repr(C)]
pub struct Side {
    origin: [usize; 2],
    memory_type: u32,
    host: usize,
    device: usize,
    array: usize,
    pitch: usize,
}

impl Side {
    pub fn host(host: usize, pitch: usize) -> Side {
        Side { memory_type: 1, host, pitch, ..Side::default() }
    }

    pub fn device(device: usize, pitch: usize) -> Side {
        Side { memory_type: 2, device, pitch, ..Side::default() }
    }
}

#[repr(C)]
pub struct Rectangle {
    pub from: Side,
    pub to: Side,
    pub width: usize,
    pub height: usize,
}

macro_rules! functions {
    ($($method:ident $symbol:literal ($($name:ident: $ty:ty),*);)*) => {
        pub struct Api {
            $($method: unsafe extern "C" fn($($ty),*) -> i32,)*
            describe: unsafe extern "C" fn(i32, *mut *const c_char) -> i32,
        }

        impl Api {
            /// The library is never unloaded.
            pub fn load() -> Outcome<Api> {
                // SAFETY: it is the driver, and its functions have these types.
                unsafe {
                    let library = Library::new(LIBRARY).map_err(|_| format!("NVIDIA's driver, {LIBRARY}, is not installed"))?;
                    let library = Box::leak(Box::new(library));
                    let lacks = |name: &str| format!("NVIDIA's driver is too old: it lacks {name}");
                    Ok(Api {
                        $($method: *library.get($symbol.as_bytes()).map_err(|_| lacks($symbol))?,)*
                        describe: *library.get(b"cuGetErrorString").map_err(|_| lacks("cuGetErrorString"))?,
                    })
                }
            }

            $(
                /// # Safety
                /// As the driver's manual has it.
                #[allow(clippy::too_many_arguments)]
                pub unsafe fn $method(&self, $($name: $ty),*) -> Outcome {
                    // SAFETY: the caller's promise.
                    self.checked(unsafe { (self.$method)($($name),*) })
                }
            )*
        }
    };
}

functions! {
    init "cuInit" (flags: u32);
    device_count "cuDeviceGetCount" (count: *mut i32);
    device "cuDeviceGet" (device: *mut i32, ordinal: i32);
    device_name "cuDeviceGetName" (name: *mut u8, room: i32, device: i32);
    attribute "cuDeviceGetAttribute" (value: *mut i32, attribute: Attribute, device: i32);
    primary_context "cuDevicePrimaryCtxRetain" (context: *mut usize, device: i32);
    set_context "cuCtxSetCurrent" (context: usize);
    memory_left "cuMemGetInfo_v2" (free: *mut usize, total: *mut usize);
    allocate "cuMemAlloc_v2" (memory: *mut usize, bytes: usize);
    free "cuMemFree_v2" (memory: usize);
    write "cuMemcpyHtoDAsync_v2" (device: usize, host: usize, bytes: usize, stream: usize);
    read "cuMemcpyDtoHAsync_v2" (host: usize, device: usize, bytes: usize, stream: usize);
    copy_rectangle "cuMemcpy2DAsync_v2" (rectangle: *const Rectangle, stream: usize);
    wait "cuStreamSynchronize" (stream: usize);
    start_link "cuLinkCreate_v2" (count: u32, options: *mut i32, values: *mut usize, link: *mut usize);
    add_to_link "cuLinkAddData_v2"
        (link: usize, kind: i32, data: *const c_char, bytes: usize, name: *const c_char, count: u32, options: usize, values: usize);
    complete_link "cuLinkComplete" (link: usize, image: *mut *const c_char, bytes: *mut usize);
    destroy_link "cuLinkDestroy" (link: usize);
    load_module "cuModuleLoadData" (module: *mut usize, image: *const c_char);
    function "cuModuleGetFunction" (function: *mut usize, module: usize, name: *const c_char);
    function_attribute "cuFuncGetAttribute" (value: *mut i32, attribute: i32, function: usize);
    groups_on_processor "cuOccupancyMaxActiveBlocksPerMultiprocessor" (groups: *mut i32, function: usize, threads: i32, shared: usize);
    launch "cuLaunchKernel" (
        function: usize, groups_x: u32, groups_y: u32, groups_z: u32, threads_x: u32, threads_y: u32, threads_z: u32,
        shared: u32, stream: usize, parameters: *mut *mut u64, extra: usize
    );
}

impl Api {
    fn checked(&self, status: i32) -> Outcome {
        if status == 0 {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: the driver gives a constant string, or null for a number that it does not know.
        let text = unsafe {
            (self.describe)(status, &mut text);
            text.as_ref().map(|text| CStr::from_ptr(text))
        };
        Err(text.map_or_else(|| format!("error {status}"), |text| text.to_string_lossy().into_owned()))
    }
}

/// What a call sets.
pub fn asked<T: Default>(call: impl FnOnce(&mut T) -> Outcome) -> Outcome<T> {
    let mut answer = T::default();
    call(&mut answer).map(|()| answer)
}
