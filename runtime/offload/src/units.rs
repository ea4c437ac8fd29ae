//! The program's units, and the reading of their records in each version.

use crate::{Outcome, Text, fail, locked, system, text};
use fortile_abi::{Procedure, Region, RegionTail, Slot, SlotKind, Unit, UnitTail, VERSION};
use std::collections::BTreeSet;
use std::ptr;
use std::sync::Mutex;

unsafe extern "C" {
    static __start_fortile_units: usize;
    static __stop_fortile_units: usize;
}

/// The linker marks the ends of a section only if there is one.
#[used]
#[unsafe(link_section = "fortile_units")]
static mut NO_UNIT: usize = 0;

/// Those of other shared objects than the one that holds the runtime.
static REGISTERED: Mutex<Vec<usize>> = Mutex::new(Vec::new());

fn linked() -> impl Iterator<Item = usize> {
    let (start, stop) = (&raw const __start_fortile_units, &raw const __stop_fortile_units);
    // SAFETY: the section holds nothing but pointers to units, and the null one above.
    (start.addr()..stop.addr()).step_by(8).map(|at| unsafe { *(at as *const usize) }).filter(|&unit| unit != 0)
}

pub fn all() -> impl Iterator<Item = &'static Unit> {
    let registered = locked(&REGISTERED).clone();
    // SAFETY: a library with a unit is never unloaded.
    linked().chain(registered).map(|unit| unsafe { &*(unit as *const Unit) })
}

/// The loader calls this for each object with device code. The first runtime that it finds serves them all.
#[unsafe(no_mangle)]
pub extern "C" fn fortile_register(unit: &'static Unit) {
    if linked().all(|known| known != key(unit)) {
        locked(&REGISTERED).push(key(unit));
        system::admit(unit).unwrap_or_else(|message| fail(file(unit), message));
    }
}

pub fn check_version(unit: &Unit) -> Outcome {
    if unit.version > VERSION {
        return Err("a newer fortile compiled part of this program; link with that one".into());
    }
    Ok(())
}

/// An object of version 1 does not register itself.
pub fn check_known(unit: &Unit) -> Outcome {
    if unit.version == 1 && linked().all(|known| known != key(unit)) {
        return Err(format!("compile {} again, to use it beside device code in a shared library", file(unit)));
    }
    Ok(())
}

pub fn key(unit: &Unit) -> usize {
    ptr::from_ref(unit).expose_provenance()
}

pub fn file(unit: &Unit) -> Text {
    // SAFETY: a unit's file is a constant string.
    unsafe { text(unit.file) }
}

pub fn of(region: &Region) -> &'static Unit {
    // SAFETY: a region points at its unit.
    unsafe { &*region.unit }
}

pub fn slots(unit: &Unit) -> &'static [Slot] {
    // SAFETY: a unit has this many slots.
    if unit.slot_count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(unit.slots, unit.slot_count) } }
}

/// # Safety
/// From version 2 on, a `Tail` follows the record.
unsafe fn tail_of<Record, Tail: Copy + Default>(record: &Record, version: u64) -> Tail {
    let address = ptr::from_ref(record).addr() + size_of::<Record>();
    // SAFETY: the caller's promise.
    if version < 2 { Tail::default() } else { unsafe { *(address as *const Tail) } }
}

pub fn tail(unit: &Unit) -> UnitTail {
    // SAFETY: so the records are laid out.
    unsafe { tail_of(unit, unit.version) }
}

pub fn region_tail(region: &Region) -> RegionTail {
    // SAFETY: so the records are laid out.
    unsafe { tail_of(region, of(region).version) }
}

/// `procedure` is the address of a `Procedure`.
pub fn home_of(procedure: usize) -> &'static Unit {
    // SAFETY: every version has the first word.
    unsafe { *(procedure as *const &Unit) }
}

fn imports(unit: &Unit) -> impl Iterator<Item = usize> + use<> {
    slots(unit).iter().filter(|slot| slot.kind == SlotKind::Unit).map(|slot| slot.host)
}

/// The unit, and then all whose procedures its code may call.
pub fn reachable(unit: &'static Unit) -> Vec<&'static Unit> {
    let (mut found, mut next) = (vec![unit], 0);
    while let Some(&caller) = found.get(next) {
        for callee in imports(caller).map(home_of) {
            if found.iter().all(|known| key(known) != key(callee)) {
                found.push(callee);
            }
        }
        next += 1;
    }
    found
}

/// The name of a procedure that the unit leads to, and that calls itself by way of another unit.
pub fn recursive_import(unit: &Unit) -> Option<Text> {
    fn search(procedure: usize, callers: &mut Vec<usize>, cleared: &mut BTreeSet<usize>) -> Option<Text> {
        if home_of(procedure).version < 2 || cleared.contains(&procedure) {
            return None;
        }
        // SAFETY: this version has the whole record, with its name and its callees.
        let (name, callees) = unsafe {
            let record = &*(procedure as *const Procedure);
            let first = (procedure + size_of::<Procedure>()) as *const usize;
            (text(record.name), std::slice::from_raw_parts(first, record.callee_count))
        };
        if callers.contains(&procedure) {
            return Some(name);
        }
        callers.push(procedure);
        let found = callees.iter().find_map(|&callee| search(callee, callers, cleared));
        cleared.extend(callers.pop());
        found
    }
    let mut cleared = BTreeSet::new();
    imports(unit).find_map(|procedure| search(procedure, &mut Vec::new(), &mut cleared))
}
