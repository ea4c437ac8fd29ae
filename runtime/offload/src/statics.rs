//! Static data on a device. Device code finds it through a table of addresses, one for each unit.

use crate::device::Device;
use crate::present::Table;
use crate::units::{self, key, reachable, slots};
use crate::{Outcome, host_bytes, text};
use fortile_abi::{Slot, SlotKind, Unit};
use std::collections::BTreeMap;

pub struct Statics {
    device: &'static dyn Device,
    /// By the address of the unit: where its table is, and what that holds.
    tables: BTreeMap<usize, (usize, Vec<usize>)>,
}

fn copy_of(device: &dyn Device, slot: &Slot, image: &[u8]) -> Outcome<usize> {
    const ZEROS_AT_ONCE: usize = 1 << 24;
    // SAFETY: a slot's name is a constant string.
    let name = unsafe { text(slot.name) };
    let no_room = |cause| format!("{} has no room for the {} bytes of '{name}': {cause}", device.name(), slot.bytes);
    let (memory, zeros) =
        (device.allocate(slot.bytes.max(1)).map_err(no_room)?, vec![0; slot.bytes.min(ZEROS_AT_ONCE)]);
    for start in (image.len()..slot.bytes).step_by(ZEROS_AT_ONCE) {
        device.write(memory + start, &zeros[..zeros.len().min(slot.bytes - start)])?;
    }
    if !image.is_empty() {
        device.write(memory, image)?;
    }
    Ok(memory)
}

impl Statics {
    pub fn new(device: &'static dyn Device) -> Statics {
        Statics { device, tables: BTreeMap::new() }
    }

    /// Gives the device the `declare target` variables that it lacks, with their initial values.
    pub fn add_residents(&self, table: &mut Table) -> Outcome {
        // Several units may declare one common block, of which one has the values and one is the longest.
        let mut residents: BTreeMap<usize, (&Slot, &Slot, &Unit)> = BTreeMap::new();
        for unit in units::all() {
            for slot in slots(unit).iter().filter(|slot| slot.kind == SlotKind::Resident) {
                let (longest, initialised, _) = residents.entry(slot.host).or_insert((slot, slot, unit));
                *longest = if slot.bytes > longest.bytes { slot } else { longest };
                *initialised = if slot.image_bytes > 0 { slot } else { initialised };
            }
        }
        for (host, (slot, Slot { image, image_bytes, .. }, unit)) in residents {
            let range = host..host + slot.bytes.max(1);
            if table.find(range.clone()).is_none() {
                // SAFETY: the image is this long, and the name is a constant string.
                let (image, name) = unsafe { (host_bytes(image.addr()..image.addr() + image_bytes), text(slot.name)) };
                table.associate(range, copy_of(self.device, slot, image)?, name, units::file(unit));
            }
        }
        Ok(())
    }

    /// Returns the address of the unit's table.
    pub fn prepare(&mut self, unit: &'static Unit, present: Option<&Table>) -> Outcome<usize> {
        let units = reachable(unit);
        for unit in units.iter().filter(|unit| unit.slot_count > 0) {
            if !self.tables.contains_key(&key(unit)) {
                self.tables.insert(key(unit), (self.device.table_memory(unit)?, vec![0; unit.slot_count]));
            }
        }
        let address = |this: &Self, unit: &Unit| this.tables.get(&key(unit)).map_or(0, |table| table.0);
        for unit in units.iter().filter(|unit| unit.slot_count > 0) {
            let (memory, old) = &self.tables[&key(unit)];
            let word = |(slot, &old): (&Slot, &usize)| match (slot.kind, present) {
                (SlotKind::Unit, _) => Ok(address(self, units::home_of(slot.host))),
                (SlotKind::Type, _) | (_, None) => Ok(slot.host),
                (SlotKind::Constant, _) if old != 0 => Ok(old),
                (SlotKind::Constant, _) => {
                    // SAFETY: the slot describes a constant of the program.
                    copy_of(self.device, slot, unsafe { host_bytes(slot.host..slot.host + slot.bytes) })
                }
                (_, Some(present)) => Ok(present.find(slot.host..slot.host + slot.bytes.max(1)).unwrap_or(0)),
            };
            let new: Vec<usize> = slots(unit).iter().zip(old).map(word).collect::<Outcome<_>>()?;
            if new != *old {
                self.device.write(*memory, &new.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>())?;
                self.tables.insert(key(unit), (*memory, new));
            }
        }
        Ok(address(self, unit))
    }
}
