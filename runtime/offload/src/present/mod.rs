//! The present table: which host storage has a copy on one device, and where.

mod allocation;
mod batches;
#[cfg(test)]
mod tests;
mod transfer;

use crate::device::{Device, Way};
use crate::entry::Entry;
use crate::{Outcome, Text, host_bytes};
use allocation::{Allocation, Mapping, Memory, common, covers, overlapping};
use batches::Batches;
use fortile_abi::Map;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

/// No Fortran data needs more.
const ALIGNMENT: usize = 16;
/// Up to this size the cost of a copy is all in starting it.
const LARGEST_BATCHED: usize = 1 << 10;
const MOST_IN_BATCH: usize = 64;

pub struct Table {
    device: &'static dyn Device,
    allocations: BTreeMap<usize, Allocation>,
}

/// For the base of each entry, the corresponding device address.
pub type Bases = BTreeMap<usize, usize>;

fn with_storage(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    entries.iter().filter(|entry| entry.has_storage())
}

fn with_data(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    with_storage(entries).filter(|entry| !entry.has(Map::PARTIAL))
}

impl Table {
    pub fn new(device: &'static dyn Device) -> Table {
        Table { device, allocations: BTreeMap::new() }
    }

    fn allocations_in(&self, range: Range<usize>) -> impl Iterator<Item = &Allocation> {
        overlapping(&self.allocations, range, |_, found| found.host.end).map(|found| &self.allocations[&found.start])
    }

    fn mappings_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.allocations_in(range.clone()).flat_map(move |found| found.mappings_in(range.clone()))
    }

    fn allocation_at(&mut self, host: usize) -> &mut Allocation {
        self.allocations.range_mut(..=host).next_back().expect("it was found before").1
    }

    /// The device address for the start of `range`, if any of that is present.
    pub fn find(&self, range: Range<usize>) -> Option<usize> {
        let mut present = self.allocations_in(range.clone());
        present
            .find(|found| found.mappings_in(range.clone()).next().is_some())
            .map(|found| found.on_device(range.start))
    }

    /// An address that corresponds to nothing stays as it is.
    pub fn translate(&self, base: usize, bases: &Bases) -> usize {
        bases.get(&base).copied().or_else(|| self.find(base..base.saturating_add(1))).unwrap_or(base)
    }

    /// The mappings that `entry` holds a reference to.
    fn held_by(&self, entry: &Entry) -> impl Iterator<Item = Range<usize>> {
        self.mappings_in(entry.span()).filter(|found| !entry.has(Map::DESCRIPTOR) || covers(&entry.span(), found))
    }

    pub fn check_present(&self, entries: &[Entry]) -> Outcome {
        for entry in with_data(entries).filter(|entry| entry.has(Map::PRESENT)) {
            let found: usize = self.mappings_in(entry.span()).map(|found| common(&found, &entry.span()).len()).sum();
            if found == 0 || (found < entry.span().len() && !entry.has(Map::IMPLICIT)) {
                return Err(format!("'{}' must be present on {}, but is not", entry.name, self.device.name()));
            }
        }
        Ok(())
    }

    fn overlap(&self, entry: &Entry, other: &Allocation) -> String {
        let (name, bytes) = (entry.name, entry.span().len());
        format!(
            "the {bytes} bytes of '{name}' are only partly inside the {} bytes that {} mapped for '{}'",
            other.host.len(),
            other.place,
            other.name
        )
    }

    fn insert(&mut self, host: Range<usize>, device: usize, memory: Option<Arc<Memory>>, name: Text, place: Text) {
        let (mappings, attached) = Default::default();
        self.allocations.insert(host.start, Allocation { host, device, memory, mappings, attached, name, place });
    }

    /// Makes room for what has none. Entries that overlap, or that are parts of one variable, share theirs.
    fn reserve(&mut self, entries: &[Entry], place: Text, batches: &mut Batches) -> Outcome {
        let mut by_base: BTreeMap<usize, (Range<usize>, &Entry)> = BTreeMap::new();
        for entry in with_storage(entries).filter(|entry| self.allocations_in(entry.span()).next().is_none()) {
            let (hull, span) = (&mut by_base.entry(entry.base).or_insert((entry.span(), entry)).0, entry.span());
            *hull = hull.start.min(span.start)..hull.end.max(span.end);
        }
        let mut wanted: Vec<_> = by_base.into_values().collect();
        wanted.sort_by_key(|wanted| wanted.0.start);
        wanted.dedup_by(|(later, _), (earlier, _)| {
            let overlaps = later.start < earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        for (host, entry) in &wanted {
            if let Some(other) = self.allocations_in(host.clone()).next() {
                return Err(self.overlap(entry, other));
            }
        }
        let (small, large): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|wanted| wanted.0.len() <= LARGEST_BATCHED);
        small
            .chunks(MOST_IN_BATCH)
            .chain(large.chunks(1))
            .try_for_each(|together| self.allocate(together, place, batches))
    }

    fn allocate(&mut self, together: &[(Range<usize>, &Entry)], place: Text, batches: &mut Batches) -> Outcome {
        let mut bytes = 0_usize;
        let mut offset_of = |host: &Range<usize>| {
            let offset = bytes.next_multiple_of(ALIGNMENT) + host.start % ALIGNMENT;
            bytes = offset + host.len();
            offset
        };
        let offsets: Vec<usize> = together.iter().map(|wanted| offset_of(&wanted.0)).collect();
        let start = self.device.allocate(bytes).map_err(|cause| {
            let (host, entry) = &together[0];
            format!("{} has no room for the {} bytes of '{}': {cause}", self.device.name(), host.len(), entry.name)
        })?;
        let memory =
            Arc::new(Memory { device: self.device, range: start..start + bytes, is_batch: together.len() > 1 });
        batches.add_new(&memory);
        for ((host, entry), offset) in together.iter().zip(offsets) {
            self.insert(host.clone(), start + offset, Some(memory.clone()), entry.name, place);
        }
        Ok(())
    }

    /// The start of a construct. Each mapping gains one reference, however many entries name it.
    pub fn enter(&mut self, entries: &[Entry], place: Text) -> Outcome<Bases> {
        self.check_present(entries)?;
        let batches = &mut Batches::default();
        self.reserve(entries, place, batches)?;
        let mut largest_first: Vec<&Entry> = with_storage(entries).collect();
        largest_first.sort_by_key(|entry| std::cmp::Reverse(entry.span().len()));
        let (mut bases, mut fresh, mut held) = (Bases::new(), BTreeSet::new(), BTreeSet::new());
        for entry in largest_first {
            let found: Vec<&Allocation> = self.allocations_in(entry.span()).take(2).collect();
            let (home, base) = (found[0], found[0].on_device(entry.base));
            let fits = covers(&home.host, &entry.span());
            if !fits && (found.len() > 1 || !entry.has(Map::IMPLICIT | Map::PARTIAL)) {
                return Err(self.overlap(entry, home));
            }
            if *bases.entry(entry.base).or_insert(base) != base {
                return Err(format!("'{}' was mapped apart from another part of its variable", entry.name));
            }
            if entry.has(Map::PARTIAL) {
                continue;
            }
            for gap in home.gaps_in(common(&home.host, &entry.span())) {
                fresh.insert(gap.start);
                let mapping = Mapping { end: gap.end, references: Some(0), may_differ: false };
                self.allocation_at(gap.start).mappings.insert(gap.start, mapping);
            }
            for start in self.held_by(entry).map(|found| found.start).collect::<Vec<_>>() {
                self.mapping_at(start).may_differ |= !entry.has(Map::UNCHANGED);
                held.insert(start);
            }
        }
        for start in held {
            self.mapping_at(start).references.iter_mut().for_each(|count| *count += 1);
        }
        for entry in with_data(entries).filter(|entry| entry.has(Map::TO)) {
            self.transfer(entry, Way::ToDevice, place, batches, |start| {
                entry.has(Map::ALWAYS) || fresh.contains(&start)
            })?;
        }
        for entry in entries.iter().filter(|entry| entry.has(Map::ATTACH) && entry.base != 0) {
            self.attach(entry.span(), &bases, batches)?;
        }
        batches.send(self.device)?;
        with_storage(entries).for_each(|entry| self.free_if_unused(entry.span()));
        Ok(bases)
    }

    fn mapping_at(&mut self, start: usize) -> &mut Mapping {
        self.allocation_at(start).mappings.get_mut(&start).expect("it was found before")
    }

    fn attach(&mut self, descriptor: Range<usize>, bases: &Bases, batches: &mut Batches) -> Outcome {
        let Some(address) = self.find(descriptor.clone()) else { return Ok(()) };
        // SAFETY: the entry names a descriptor of the program.
        let mut bytes = unsafe { host_bytes(descriptor.clone()) }.to_vec();
        let base = bytes.first_chunk_mut().expect("a descriptor starts with its base");
        *base = self.translate(usize::from_ne_bytes(*base), bases).to_ne_bytes();
        if self.allocation_at(descriptor.start).attached.get(&descriptor.start) != Some(&bytes) {
            batches.write(self.device, address, &bytes)?;
            self.allocation_at(descriptor.start).attached.insert(descriptor.start, bytes);
        }
        Ok(())
    }

    pub fn exit(&mut self, entries: &[Entry], place: Text) -> Outcome {
        let mut held = BTreeMap::new();
        for entry in with_data(entries) {
            for mapping in self.held_by(entry) {
                *held.entry(mapping.start).or_default() |= entry.has(Map::DELETE);
            }
        }
        held.retain(|&start, is_deleted: &mut bool| {
            let references = &mut self.mapping_at(start).references;
            *references = references.map(|count| if *is_deleted { 0 } else { count - 1 });
            *references == Some(0)
        });
        let changed: BTreeSet<usize> =
            held.keys().copied().filter(|&start| self.mapping_at(start).may_differ).collect();
        let batches = &mut Batches::default();
        for entry in with_data(entries).filter(|entry| entry.has(Map::FROM)) {
            let is_wanted = |start| entry.has(Map::ALWAYS) || changed.contains(&start);
            self.transfer(entry, Way::FromDevice, place, batches, is_wanted)?;
        }
        for start in held.into_keys() {
            let home = self.allocation_at(start);
            let end = home.mappings.remove(&start).expect("it was found before").end;
            home.attached.extract_if(start..end, |_, _| true).for_each(drop);
            self.free_if_unused(start..end);
        }
        Ok(())
    }

    fn free_if_unused(&mut self, range: Range<usize>) {
        let unused = self.allocations_in(range).find(|found| found.mappings.is_empty()).map(|found| found.host.start);
        if let Some(start) = unused {
            self.allocations.remove(&start);
        }
    }

    pub fn update(&mut self, entries: &[Entry], place: Text) -> Outcome {
        self.check_present(entries)?;
        let batches = &mut Batches::default();
        for entry in with_data(entries).filter(|entry| entry.has(Map::TO | Map::FROM)) {
            let way = if entry.has(Map::TO) { Way::ToDevice } else { Way::FromDevice };
            self.transfer(entry, way, place, batches, |_| true)?;
        }
        Ok(())
    }

    /// Makes `host` correspond to memory that the table does not own, for good. False if it already has other memory.
    pub fn associate(&mut self, host: Range<usize>, device: usize, name: Text, place: Text) -> bool {
        if let Some(other) = self.allocations_in(host.clone()).next() {
            return other.host == host && other.device == device;
        }
        self.insert(host.clone(), device, None, name, place);
        let mapping = Mapping { end: host.end, references: None, may_differ: true };
        self.allocation_at(host.start).mappings.insert(host.start, mapping);
        true
    }

    pub fn disassociate(&mut self, host: usize) -> bool {
        self.allocations.get(&host).is_some_and(|found| found.memory.is_none())
            && self.allocations.remove(&host).is_some()
    }
}
