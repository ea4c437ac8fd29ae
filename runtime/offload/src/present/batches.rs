//! The host's images of the memory that small allocations share, so that one copy serves them all. They last for one
//! step of one construct.

use super::allocation::Memory;
use crate::Outcome;
use crate::device::Device;
use std::collections::btree_map::{BTreeMap, Entry};

/// What was never copied reads as NaN or -1.
const POISON: u8 = 0xff;

/// Each is under the device's address of its start.
#[derive(Default)]
pub struct Batches {
    /// Of memory that holds nothing yet, with whether anything is to go there.
    outgoing: BTreeMap<usize, (Vec<u8>, bool)>,
    incoming: BTreeMap<usize, Vec<u8>>,
}

impl Batches {
    pub fn add_new(&mut self, memory: &Memory) {
        if memory.is_batch {
            self.outgoing.insert(memory.range.start, (vec![POISON; memory.range.len()], false));
        }
    }

    pub fn is_new(&self, memory: &Memory) -> bool {
        self.outgoing.contains_key(&memory.range.start)
    }

    pub fn write(&mut self, device: &dyn Device, address: usize, bytes: &[u8]) -> Outcome {
        match self.outgoing.range_mut(..=address).next_back() {
            Some((start, (image, is_wanted))) if address - start < image.len() => {
                image[address - start..][..bytes.len()].copy_from_slice(bytes);
                *is_wanted = true;
                Ok(())
            }
            _ => device.write(address, bytes),
        }
    }

    pub fn send(&self, device: &dyn Device) -> Outcome {
        let mut wanted = self.outgoing.iter().filter(|(_, (_, is_wanted))| *is_wanted);
        wanted.try_for_each(|(&start, (image, _))| device.write(start, image))
    }

    pub fn read(&mut self, memory: &Memory, address: usize, bytes: &mut [u8]) -> Outcome {
        let image = match self.incoming.entry(memory.range.start) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let image = new.insert(vec![0; memory.range.len()]);
                memory.device.read(memory.range.start, image)?;
                image
            }
        };
        bytes.copy_from_slice(&image[address - memory.range.start..][..bytes.len()]);
        Ok(())
    }
}
