//! Initial values as repeated pieces, so that a huge object with a simple value needs no image of its size.

use super::{Constant, Image};
use crate::{Attrs, Program, Symbol, Type};

/// A larger structure is taken a component at a time.
const LARGEST_WHOLE: u64 = 4096;

/// `count` adjacent copies of a value.
#[derive(Clone, Debug)]
pub struct Fill {
    pub offset: u64,
    pub value: Image,
    pub count: u64,
    /// One for each array of structures that the copies lie in, from the innermost out.
    pub repeats: Vec<Repeat>,
}

#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub count: u64,
    pub stride: u64,
}

impl Fill {
    pub fn new(offset: u64, value: Image, count: u64) -> Fill {
        Fill { offset, value, count, repeats: Vec::new() }
    }

    pub fn copies(&self) -> u64 {
        self.repeats.iter().fold(self.count, |count, repeat| count.saturating_mul(repeat.count))
    }

    /// The offset of each copy.
    pub fn starts(&self) -> impl Iterator<Item = u64> {
        let adjacent = Repeat { count: self.count, stride: self.value.bytes.len() as u64 };
        (0..self.copies()).map(move |mut number| {
            [adjacent].iter().chain(&self.repeats).fold(self.offset, |offset, repeat| {
                let position = number % repeat.count;
                number /= repeat.count;
                offset + position * repeat.stride
            })
        })
    }

    /// The offset just past the last copy.
    pub fn end(&self) -> u64 {
        let last_run: u64 = self.repeats.iter().map(|repeat| repeat.count.saturating_sub(1) * repeat.stride).sum();
        self.offset + last_run + self.count * self.value.bytes.len() as u64
    }
}

impl Program {
    /// What gives a variable or component `value`, or its default if that is `Null`. What has none may be left out.
    pub fn fills(&self, symbol: &Symbol, value: &Constant) -> Vec<Fill> {
        let (ty, count) = (symbol.data_type(), symbol.static_count().unwrap_or(0));
        if symbol.has(Attrs::INDIRECT) || !value.extents().is_empty() {
            return vec![Fill::new(0, self.object_image(symbol, value), 1)];
        }
        if count == 0 || (*value == Constant::Null && !self.needs_initialisation(ty)) {
            return Vec::new();
        }
        let value = symbol.static_length().map_or(value.clone(), |length| value.with_length(length as usize));
        let (mut fills, stride) = (self.element_fills(&value, ty), self.element_size(symbol).unwrap_or(0));
        match &mut fills[..] {
            [whole] if whole.count * whole.value.bytes.len() as u64 == stride => whole.count *= count,
            _ if count == 1 => {}
            parts => parts.iter_mut().for_each(|part| part.repeats.push(Repeat { count, stride })),
        }
        fills
    }

    /// What gives one element of the type its default value.
    pub fn default_fills(&self, ty: Type) -> Vec<Fill> {
        self.element_fills(&Constant::Null, ty)
    }

    fn element_fills(&self, value: &Constant, ty: Type) -> Vec<Fill> {
        if self.type_size(ty) <= LARGEST_WHOLE {
            return vec![Fill::new(0, self.image(value, ty), 1)];
        }
        let of_component = |(component, value): (&Symbol, &Constant)| {
            let offset = component.offset;
            self.fills(component, value).into_iter().map(move |fill| Fill { offset: offset + fill.offset, ..fill })
        };
        self.component_values(value, ty).flat_map(of_component).collect()
    }
}
