//! The CPU as a device: heap memory apart from the program's own, so that a missing `map` shows.

use crate::{Device, Error, Kind};
use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Repeated, it is a NaN of either size, a large negative integer and an invalid address.
const POISON: [u8; 4] = 0xfff7_dead_u32.to_le_bytes();
const ALIGNMENT: usize = 64;

#[derive(Default)]
pub struct Cpu {
    allocations: Mutex<BTreeMap<usize, Layout>>,
}

impl Cpu {
    fn allocations(&self) -> MutexGuard<'_, BTreeMap<usize, Layout>> {
        self.allocations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Device for Cpu {
    fn kind(&self) -> Kind {
        Kind::Cpu
    }

    fn name(&self) -> String {
        "CPU".into()
    }

    fn allocate(&self, bytes: usize) -> Result<usize, Error> {
        let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).map_err(|_| Error::OutOfMemory)?.pad_to_align();
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            return Err(Error::OutOfMemory);
        }
        for word in 0..layout.size() / POISON.len() {
            // SAFETY: the word lies inside the new allocation.
            unsafe { start.cast::<[u8; 4]>().add(word).write(POISON) };
        }
        self.allocations().insert(start as usize, layout);
        Ok(start as usize)
    }

    fn free(&self, address: usize) -> Result<(), Error> {
        let layout = self.allocations().remove(&address);
        let layout = layout.ok_or_else(|| Error::Driver(format!("{address:#x} was not allocated on the device")))?;
        // SAFETY: the table held this address with the layout of its allocation, and now no longer does.
        unsafe { alloc::dealloc(address as *mut u8, layout) };
        Ok(())
    }

    fn upload(&self, address: usize, bytes: &[u8]) -> Result<(), Error> {
        // SAFETY: the caller names device memory of this length, as it must for a GPU.
        unsafe { std::ptr::copy(bytes.as_ptr(), address as *mut u8, bytes.len()) };
        Ok(())
    }

    fn download(&self, address: usize, bytes: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the caller names device memory of this length, as it must for a GPU.
        unsafe { std::ptr::copy(address as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fresh_memory_is_poisoned_and_copies_come_back() {
        let device = Cpu::default();
        let address = device.allocate(16).unwrap();
        device.upload(address + 8, &1.5_f64.to_le_bytes()).unwrap();
        let mut bytes = [0; 16];
        device.download(address, &mut bytes).unwrap();
        assert!(f32::from_le_bytes(bytes[..4].try_into().unwrap()).is_nan());
        assert!(f64::from_le_bytes(bytes[..8].try_into().unwrap()).is_nan());
        assert_eq!(f64::from_le_bytes(bytes[8..].try_into().unwrap()), 1.5);
        device.free(address).unwrap();
        assert!(device.free(address).is_err());
    }

    #[test]
    fn too_much_is_out_of_memory() {
        assert!(matches!(Cpu::default().allocate(usize::MAX / 4), Err(Error::OutOfMemory)));
    }
}
