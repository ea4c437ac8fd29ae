//! Copies between the host and a device.

use super::Table;
use super::allocation::{Allocation, common};
use crate::entry::Entry;
use crate::profile::{self, Subject};
use crate::{Outcome, Text, host_bytes};
use fortile_abi::Map;
use std::ops::Range;

/// With more pieces than this, one copy of all that they span is cheaper than a copy of each.
const MOST_SINGLE_COPIES: usize = 16;

impl Table {
    /// Copies what `entry` covers of each mapping that `is_wanted`, by its start.
    pub(super) fn transfer(&self, entry: &Entry, way: Map, place: Text, is_wanted: impl Fn(usize) -> bool) -> Outcome {
        for home in self.allocations_in(entry.span()) {
            if !home.mappings_in(entry.span()).any(|mapping| is_wanted(mapping.start)) {
                continue;
            }
            let wanted = entry.runs().flat_map(|run| {
                let mappings = home.mappings_in(run.clone()).filter(|mapping| is_wanted(mapping.start));
                mappings.map(move |mapping| common(&mapping, &run))
            });
            let pieces: Vec<Range<usize>> = wanted.flat_map(|range| home.unattached(range)).collect();
            let bytes: usize = pieces.iter().map(Range::len).sum();
            if bytes > 0 && !entry.has(Map::DESCRIPTOR) {
                let (name, direction) = (entry.name, if way == Map::TO { "to" } else { "from" });
                crate::inform(place, format_args!("copy '{name}' {direction} {}, {bytes} bytes", self.device.name()));
            }
            let subject = Subject::Transfer { place, variable: entry.name, is_to_device: way == Map::TO };
            profile::timed(subject, bytes, || self.copy(home, common(&home.host, &entry.span()), &pieces, way))
                .map_err(|cause| format!("cannot copy '{}': {cause}", entry.name))?;
        }
        Ok(())
    }

    fn copy(&self, home: &Allocation, span: Range<usize>, pieces: &[Range<usize>], way: Map) -> Outcome {
        // What lies between the pieces may be in use on either side, so it is read but never written.
        let mut staged = Vec::new();
        if way == Map::FROM && pieces.len() > MOST_SINGLE_COPIES {
            staged.resize(span.len(), 0);
            self.device.read(home.on_device(span.start), &mut staged)?;
        }
        for piece in pieces {
            // SAFETY: the pieces are parts of a variable that the program named.
            let (host, device) = (unsafe { host_bytes(piece.clone()) }, home.on_device(piece.start));
            if way == Map::TO {
                self.device.write(device, host)?;
            } else if staged.is_empty() {
                self.device.read(device, host)?;
            } else {
                host.copy_from_slice(&staged[piece.start - span.start..piece.end - span.start]);
            }
        }
        Ok(())
    }
}
