//! Copies between the host and a device.

use super::Table;
use super::allocation::{Allocation, common};
use super::batches::Batches;
use crate::device::{Rows, Way};
use crate::entry::Entry;
use crate::profile::{self, Subject};
use crate::{Outcome, Text, host_bytes};
use fortile_abi::Map;
use std::ops::Range;

/// Starting a copy takes about as long as moving this much.
const BYTES_WORTH_A_COPY: usize = 32 << 10;
const MOST_SINGLE_COPIES: usize = 16;

/// Gathers each series of pieces that are equally long and evenly spaced. The pieces are in order.
pub(super) fn as_rows(pieces: &[Range<usize>]) -> Vec<Rows> {
    let mut all: Vec<Rows> = Vec::new();
    for piece in pieces {
        match all.last_mut().filter(|last| last.bytes == piece.len()) {
            Some(last) if last.count == 1 => (last.count, last.pitch) = (2, piece.start - last.host),
            Some(last) if piece.start == last.host + last.count * last.pitch => last.count += 1,
            _ => all.push(Rows { host: piece.start, bytes: piece.len(), count: 1, pitch: piece.len() }),
        }
    }
    all
}

impl Table {
    /// Copies what `entry` covers of each mapping that `is_wanted`, by its start.
    pub(super) fn transfer(
        &self,
        entry: &Entry,
        way: Way,
        place: Text,
        batches: &mut Batches,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Outcome {
        for home in self.allocations_in(entry.span()) {
            if !home.mappings_in(entry.span()).any(|mapping| is_wanted(mapping.start)) {
                continue;
            }
            let wanted = entry.runs().flat_map(|run| {
                let mappings = home.mappings_in(run.clone()).filter(|mapping| is_wanted(mapping.start));
                mappings.map(move |mapping| common(&mapping, &run))
            });
            let mut pieces: Vec<Range<usize>> = wanted.flat_map(|range| home.unattached(range)).collect();
            pieces.sort_unstable_by_key(|piece| piece.start);
            pieces.dedup();
            let bytes: usize = pieces.iter().map(Range::len).sum();
            if bytes > 0 && !entry.has(Map::DESCRIPTOR) {
                let (name, direction) = (entry.name, if way == Way::ToDevice { "to" } else { "from" });
                crate::inform(place, format_args!("copy '{name}' {direction} {}, {bytes} bytes", self.device.name()));
            }
            let subject = Subject::Transfer { place, variable: entry.name, is_to_device: way == Way::ToDevice };
            profile::timed(subject, bytes, || self.copy(home, &pieces, way, batches))
                .map_err(|cause| format!("cannot copy '{}': {cause}", entry.name))?;
        }
        Ok(())
    }

    fn copy(&self, home: &Allocation, pieces: &[Range<usize>], way: Way, batches: &mut Batches) -> Outcome {
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return Ok(()) };
        // SAFETY: the pieces are parts of a variable that the program named.
        let mut sides = pieces.iter().map(|piece| (home.on_device(piece.start), unsafe { host_bytes(piece.clone()) }));
        let (all_rows, span) = (as_rows(pieces), first.start..last.end);
        match (way, home.memory.as_deref().filter(|memory| memory.is_batch)) {
            (Way::ToDevice, Some(memory)) if batches.is_new(memory) => {
                sides.try_for_each(|(device, host)| batches.write(self.device, device, host))
            }
            (Way::FromDevice, Some(memory)) => sides.try_for_each(|(device, host)| batches.read(memory, device, host)),
            // What lies between the pieces may be in use on either side, so it is read but never written.
            (Way::FromDevice, None)
                if all_rows.len() > MOST_SINGLE_COPIES && span.len() < all_rows.len() * BYTES_WORTH_A_COPY =>
            {
                let (mut staged, start) = (vec![0; span.len()], home.on_device(span.start));
                self.device.read(start, &mut staged)?;
                sides.for_each(|(device, host)| host.copy_from_slice(&staged[device - start..][..host.len()]));
                Ok(())
            }
            // SAFETY: as above.
            _ => all_rows
                .into_iter()
                .try_for_each(|rows| unsafe { self.device.copy_rows(way, home.on_device(rows.host), rows) }),
        }
    }
}
