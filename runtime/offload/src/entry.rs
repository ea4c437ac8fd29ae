//! One item of a `map` or motion clause, and the bytes that it covers.

use crate::Text;
use fortile_abi::{Map, Mapper};
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub name: Text,
    /// The address by which the program reaches the whole variable.
    pub base: usize,
    pub first: usize,
    pub element_bytes: usize,
    /// The number of elements and the bytes from each to the next, for each dimension.
    pub dimensions: Vec<(usize, isize)>,
    pub flags: Map,
    pub mapper: Option<Mapper>,
}

/// The addresses of a grid of things, the first dimension changing fastest.
fn addresses(first: usize, dimensions: &[(usize, isize)]) -> impl Iterator<Item = usize> {
    let place = move |number: usize| {
        let step = |(address, rest): (usize, usize), &(count, stride): &(usize, isize)| {
            (address.wrapping_add_signed((rest % count) as isize * stride), rest / count)
        };
        dimensions.iter().fold((first, number), step).0
    };
    (0..dimensions.iter().map(|dimension| dimension.0).product()).map(place)
}

impl Entry {
    pub fn has(&self, flags: Map) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether it stands for storage. Absent, unallocated and empty things do not.
    pub fn has_storage(&self) -> bool {
        !self.has(Map::ATTACH | Map::ADDRESS | Map::LITERAL)
            && self.base != 0
            && self.element_bytes > 0
            && self.dimensions.iter().all(|dimension| dimension.0 > 0)
    }

    /// From its lowest byte to its highest.
    pub fn span(&self) -> Range<usize> {
        self.dimensions.iter().fold(self.first..self.first + self.element_bytes, |span, &(count, stride)| {
            let reach = (count as isize - 1) * stride;
            span.start.wrapping_add_signed(reach.min(0))..span.end.wrapping_add_signed(reach.max(0))
        })
    }

    pub fn elements(&self) -> impl Iterator<Item = usize> {
        addresses(self.first, &self.dimensions)
    }

    /// Its stretches of adjacent elements.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let (mut bytes, mut rest) = (self.element_bytes, &self.dimensions[..]);
        while let [(count, stride), outer @ ..] = rest
            && (*count == 1 || *stride == bytes as isize)
        {
            (bytes, rest) = (bytes * count, outer);
        }
        addresses(self.first, rest).map(move |start| start..start + bytes)
    }
}
