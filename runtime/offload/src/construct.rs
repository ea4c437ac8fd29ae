//! The entry points that compiled code calls. Each construct makes a list of maps, and ends it with one action.

use crate::device::Launch;
use crate::entry::Entry;
use crate::present::Bases;
use crate::profile::{self, Subject};
use crate::system::{self, Open};
use crate::{Outcome, Text, fail, text};
use fortile_abi::{Map, Mapper, Region};
use std::collections::BTreeSet;
use std::ffi::c_char;

pub struct List {
    place: Text,
    /// None for the host, and wherever the device shares its memory.
    data: Option<&'static Open>,
    device: Option<&'static Open>,
    entries: Vec<Entry>,
    bases: Bases,
}

impl List {
    fn checked<T>(&self, outcome: Outcome<T>) -> T {
        outcome.unwrap_or_else(|message| fail(self.place, message))
    }

    /// Adds what the mappers name, with no more motion than the entry that led to them.
    fn run_mappers(&mut self) {
        let (mut position, mut visited) = (0, BTreeSet::new());
        while let Some(entry) = self.entries.get(position) {
            position += 1;
            let Some(mapper) = entry.mapper.filter(|_| entry.has_storage()) else { continue };
            let (parent, first_new) = (entry.clone(), self.entries.len());
            let inherited = parent.flags & (Map::ALWAYS | Map::DELETE | Map::PRESENT | Map::IMPLICIT);
            for element in parent.elements() {
                if visited.insert((element, mapper as usize, parent.flags.bits())) {
                    // SAFETY: the compiler made the mapper for elements of this type.
                    unsafe { mapper(std::ptr::from_mut(self).cast(), element) };
                }
            }
            for new in &mut self.entries[first_new..] {
                new.flags -= (Map::TO | Map::FROM) - parent.flags;
                new.flags |= if new.has(Map::DESCRIPTOR) { inherited - Map::PRESENT } else { inherited };
            }
        }
    }

    fn enter(&mut self) {
        if let Some(open) = self.data {
            self.run_mappers();
            self.bases = self.checked(open.table().enter(&self.entries, self.place));
        }
    }

    fn exit(&self) {
        self.data.into_iter().for_each(|open| self.checked(open.table().exit(&self.entries, self.place)));
    }

    fn address(&self, base: usize) -> usize {
        self.data.map_or(base, |open| open.table().translate(base, &self.bases))
    }
}

/// `device` counts only if `has_device`. A construct whose `if` fails is not `is_enabled`.
///
/// # Safety
/// `place` is a constant string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fortile_maps(
    place: *const c_char,
    is_enabled: u64,
    has_device: u64,
    device: i64,
) -> Box<List> {
    // SAFETY: the caller's promise.
    let place = unsafe { text(place) };
    let chosen = if is_enabled == 0 { Ok(None) } else { system::choose((has_device != 0).then_some(device)) };
    let device = chosen.unwrap_or_else(|message| fail(place, message));
    let data = device.filter(|open| !open.shares_memory);
    Box::new(List { place, data, device, entries: Vec::new(), bases: Bases::new() })
}

/// Adds a scalar, which `fortile_map_dimension` may then make the first element of an array.
///
/// # Safety
/// `name` is a constant string, and the entry describes storage of the program or another list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fortile_map(
    list: &mut List,
    name: *const c_char,
    base: usize,
    offset: isize,
    element_bytes: usize,
    flags: Map,
    mapper: Option<Mapper>,
) {
    if flags.contains(Map::LIST) {
        // SAFETY: the caller's promise. Each list is used once.
        return list.entries.extend(unsafe { Box::from_raw(base as *mut List) }.entries);
    }
    // SAFETY: the caller's promise.
    let (name, first) = (unsafe { text(name) }, base.wrapping_add_signed(offset));
    list.entries.push(Entry { name, base, first, element_bytes, dimensions: Vec::new(), flags, mapper });
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_map_dimension(list: &mut List, count: isize, stride: isize) {
    list.entries.last_mut().expect("an entry comes first").dimensions.push((count.max(0) as usize, stride));
}

/// Returns zero if the caller is to run the region on the host.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_target(mut list: Box<List>, region: &'static Region) -> u64 {
    let Some(open) = list.device else { return 0 };
    list.enter();
    let passed = list.entries.iter().filter(|entry| entry.has(Map::ADDRESS | Map::LITERAL));
    let word = |entry: &Entry| if entry.has(Map::LITERAL) { entry.base } else { list.address(entry.base) } as u64;
    let arguments: Vec<u64> = passed.map(word).collect();
    let table = list.checked(open.statics(region));
    let launch = Launch { region, arguments: &arguments, table, device_number: open.number, place: list.place };
    let subject = Subject::Kernel { place: list.place, device: open.device.name() };
    list.checked(profile::timed(subject, 0, || open.device.run(&launch)));
    list.exit();
    1
}

/// The flags that the task of a `nowait` construct gains. One of libomp's helper threads can wait for a GPU while the
/// program goes on, but a region that it ran on the host would get no team.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_nowait_flags() -> i32 {
    const HIDDEN_HELPER: i32 = 0x80;
    if system::has_gpus() && system::choose(None).is_ok_and(|open| open.is_some()) { HIDDEN_HELPER } else { 0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_data_begin(list: &mut List) {
    list.enter();
}

/// For `use_device_addr` and `use_device_ptr`.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_data_address(list: &List, base: usize) -> usize {
    list.address(base)
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_data_end(list: Box<List>) {
    list.exit();
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_enter_data(mut list: Box<List>) {
    list.enter();
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_exit_data(mut list: Box<List>) {
    if let Some(open) = list.data {
        list.run_mappers();
        let outcome = open.table().check_present(&list.entries);
        list.checked(outcome);
        list.exit();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn fortile_update(mut list: Box<List>) {
    if let Some(open) = list.data {
        list.run_mappers();
        let outcome = open.table().update(&list.entries, list.place);
        list.checked(outcome);
    }
}
