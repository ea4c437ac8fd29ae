//! OpenMP's routines for devices and their memory, which libomp lacks or answers only for the host.

use crate::system::{self, Open};
use crate::{Outcome, Text, host_bytes};
use std::ffi::c_void;

const SUCCESS: i32 = 0;
/// `EINVAL`, as other runtimes return.
const FAILURE: i32 = 22;

unsafe extern "C" {
    safe fn malloc(bytes: usize) -> usize;
    fn free(memory: usize);
    safe fn __kmpc_global_thread_num(location: usize) -> i32;
    safe fn __kmpc_omp_taskwait(location: usize, thread: i32) -> i32;
}

fn device(number: i32) -> Outcome<Option<&'static Open>> {
    system::numbered(number.into())
}

fn status(succeeded: bool) -> i32 {
    if succeeded { SUCCESS } else { FAILURE }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_num_devices() -> i32 {
    system::device_count() as i32
}

/// libomp looks this up, to answer those who ask it and not us.
#[unsafe(no_mangle)]
pub extern "C" fn __tgt_get_num_devices() -> i32 {
    omp_get_num_devices()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_initial_device() -> i32 {
    omp_get_num_devices()
}

/// Device code never calls this: its compiler knows the answer.
#[unsafe(no_mangle)]
pub extern "C" fn omp_get_device_num() -> i32 {
    omp_get_num_devices()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_alloc(bytes: isize, number: i32) -> usize {
    match device(number) {
        Ok(None) if bytes > 0 => malloc(bytes as usize),
        Ok(Some(open)) if bytes > 0 => open.device.allocate(bytes as usize).unwrap_or(0),
        _ => 0,
    }
}

/// # Safety
/// `memory` is null, or came from `omp_target_alloc` for this device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn omp_target_free(memory: usize, number: i32) {
    match device(number) {
        // SAFETY: the caller's promise.
        Ok(None) => unsafe { free(memory) },
        Ok(Some(open)) if memory != 0 => open.device.free(memory),
        _ => {}
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_get_mapped_ptr(host: usize, number: i32) -> usize {
    match device(number) {
        Ok(Some(open)) if !open.shares_memory => open.table().find(host..host + 1).unwrap_or(0),
        Ok(_) => host,
        Err(_) => 0,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_is_present(host: usize, number: i32) -> i32 {
    (omp_get_mapped_ptr(host, number) != 0).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_is_accessible(_host: usize, _bytes: usize, number: i32) -> i32 {
    device(number).is_ok_and(|open| open.is_none_or(|open| open.device.can_reach_host())).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_associate_ptr(
    host: usize,
    memory: usize,
    bytes: usize,
    offset: usize,
    number: i32,
) -> i32 {
    let (Ok(Some(open)), 1.., 1.., 1..) = (device(number), host, memory, bytes) else { return FAILURE };
    let (name, place) = (Text(c"the program's own memory"), Text(c"omp_target_associate_ptr"));
    status(open.table().associate(host..host + bytes, memory + offset, name, place))
}

#[unsafe(no_mangle)]
pub extern "C" fn omp_target_disassociate_ptr(host: usize, number: i32) -> i32 {
    status(matches!(device(number), Ok(Some(open)) if open.table().disassociate(host)))
}

/// # Safety
/// Each address is that of `bytes` bytes on its device.
unsafe fn copy((to, to_device): (usize, i32), (from, from_device): (usize, i32), bytes: usize) -> Outcome {
    // SAFETY: the caller's promise. A host range is borrowed only for one call, so the two may overlap.
    let host = |address: usize| unsafe { host_bytes(address..address + bytes) };
    match (device(to_device)?, device(from_device)?) {
        _ if bytes == 0 => Ok(()),
        (Some(target), None) => target.device.write(to, host(from)),
        (None, Some(source)) => source.device.read(from, host(to)),
        (Some(target), Some(source)) => {
            let mut staged = vec![0; bytes];
            source.device.read(from, &mut staged).and_then(|()| target.device.write(to, &staged))
        }
        (None, None) => {
            // SAFETY: the caller's promise.
            unsafe { std::ptr::copy(from as *const u8, to as *mut u8, bytes) };
            Ok(())
        }
    }
}

/// Defines a routine, and its `_async` form, which waits for the earlier tasks if it has dependences and then copies.
macro_rules! copying {
    ($now:ident $later:ident ($($name:ident: $ty:ty),*) $body:block) => {
        /// # Safety
        /// The arguments describe memory of the program on the given devices.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $now($($name: $ty),*) -> i32 $body

        /// # Safety
        /// As for the routine that is not asynchronous.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $later($($name: $ty,)* dependences: i32, _objects: *const c_void) -> i32 {
            if dependences > 0 {
                __kmpc_omp_taskwait(0, __kmpc_global_thread_num(0));
            }
            // SAFETY: the caller's promise.
            unsafe { $now($($name),*) }
        }
    };
}

copying!(omp_target_memcpy omp_target_memcpy_async (
    to: usize, from: usize, bytes: usize, to_offset: usize, from_offset: usize, to_device: i32, from_device: i32
) {
    // SAFETY: the caller's promise.
    status(unsafe { copy((to + to_offset, to_device), (from + from_offset, from_device), bytes) }.is_ok())
});

// The dimensions are in the order of C.
copying!(omp_target_memcpy_rect omp_target_memcpy_rect_async (
    to: usize, from: usize, element: usize, rank: i32, volume: *const usize,
    to_offsets: *const usize, from_offsets: *const usize, to_extents: *const usize, from_extents: *const usize,
    to_device: i32, from_device: i32
) {
    if to == 0 || from == 0 || rank < 1 {
        return if to == 0 && from == 0 { i32::MAX } else { FAILURE };
    }
    // SAFETY: each list has an entry for each dimension.
    let [volume, to_offsets, from_offsets, to_extents, from_extents] =
        [volume, to_offsets, from_offsets, to_extents, from_extents]
            .map(|list| unsafe { std::slice::from_raw_parts(list, rank as usize) });
    let (length, rows) = volume.split_last().expect("the rank is positive");
    let start = |row: usize, offsets: &[usize], extents: &[usize]| {
        let (mut rest, mut stride, mut bytes) = (row * length, element, 0);
        for ((count, offset), extent) in volume.iter().zip(offsets).zip(extents).rev() {
            (bytes, rest, stride) = (bytes + (offset + rest % count) * stride, rest / count, stride * extent);
        }
        bytes
    };
    status((0..rows.iter().product()).filter(|_| *length > 0).all(|row| {
        let (to, from) = (to + start(row, to_offsets, to_extents), from + start(row, from_offsets, from_extents));
        // SAFETY: the caller's promise.
        unsafe { copy((to, to_device), (from, from_device), length * element) }.is_ok()
    }))
});
