//! One piece of device memory, and the mappings in it.

use crate::Text;
use crate::device::Device;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Host storage that has a copy on the device.
pub struct Mapping {
    pub end: usize,
    /// None if it lasts for ever.
    pub references: Option<usize>,
    /// Whether a construct has had it that may have changed the device's copy.
    pub may_differ: bool,
}

/// Memory that the table owns, and frees with the last allocation in it.
pub struct Memory {
    pub device: &'static dyn Device,
    pub range: Range<usize>,
    /// Whether it holds several small allocations, which travel together.
    pub is_batch: bool,
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.free(self.range.start);
    }
}

/// It stands for a range of host addresses, of which only the mappings are present. So the components of a structure
/// come and go one by one, and yet lie at their offsets.
pub struct Allocation {
    pub host: Range<usize>,
    pub device: usize,
    /// None if the program owns it.
    pub memory: Option<Arc<Memory>>,
    pub mappings: BTreeMap<usize, Mapping>,
    /// What the device's copy of each attached descriptor holds. No transfer touches these.
    pub attached: BTreeMap<usize, Vec<u8>>,
    pub name: Text,
    pub place: Text,
}

/// Those of the disjoint things, keyed by their starts, that overlap `range`.
pub fn overlapping<T>(
    things: &BTreeMap<usize, T>,
    range: Range<usize>,
    end: impl Fn(usize, &T) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    let first = things.range(..=range.start).next_back().map_or(range.start, |found| *found.0);
    let all = things.range(first..range.end).map(move |(&start, thing)| start..end(start, thing));
    all.filter(move |own| own.end > range.start)
}

pub fn common(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}

pub fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// What `holes`, which are in order, leave of `range`.
pub fn without(range: Range<usize>, holes: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let (mut rest, mut start) = (Vec::new(), range.start);
    for hole in holes.chain(std::iter::once(range.end..range.end)) {
        rest.extend((start < hole.start).then_some(start..hole.start));
        start = hole.end;
    }
    rest
}

impl Allocation {
    /// `host` may lie outside, as the start of an array does when a section is mapped.
    pub fn on_device(&self, host: usize) -> usize {
        self.device.wrapping_add(host.wrapping_sub(self.host.start))
    }

    pub fn mappings_in(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        overlapping(&self.mappings, range, |_, mapping| mapping.end)
    }

    pub fn gaps_in(&self, range: Range<usize>) -> Vec<Range<usize>> {
        without(range.clone(), self.mappings_in(range))
    }

    pub fn unattached(&self, range: Range<usize>) -> Vec<Range<usize>> {
        without(range.clone(), overlapping(&self.attached, range, |start, bytes| start + bytes.len()))
    }
}
