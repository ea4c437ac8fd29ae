//! Subscripts that are always within bounds.

use super::expressions::expression;
use super::generator::Generator;
use super::scope::{Access, CALLS};
use super::types::{Dimension, Extent, INTEGER, plus};
use crate::draft::frozen;

/// One dimension of an array.
pub struct Axis {
    /// Added to each subscript where the lower bound is not known.
    origin: String,
    lower: i64,
    pub extent: Extent,
}

/// An integer from `low` to `low + count - 1`.
pub fn integer_in(g: &mut Generator, low: i64, count: i64) -> String {
    if count > 1 && g.may_count && g.chance(60) && g.exercise(CALLS, Access::Write).is_some() {
        g.may_count = false;
        return plus(&format!("next({count})"), low);
    }
    let fitting = g.scope.indices().into_iter().filter(|(_, first, last)| last - first < count).collect();
    if let Some((index, first, last)) = g.any(fitting).filter(|_| g.chance(75)) {
        return sweep(g, &index, (first, last), low, count);
    }
    if count > 1 && g.height > 0 && g.chance(35) {
        let value = g.at_height(g.height - 1, |g| expression(g, INTEGER, &[]));
        return plus(&format!("modulo({}, {count})", value.text), low);
    }
    let value = g.between(low, low + count - 1);
    g.number(value)
}

/// The same, but different for each value of the index.
fn sweep(g: &mut Generator, index: &str, (first, last): (i64, i64), low: i64, count: i64) -> String {
    let start = low + g.between(0, count - 1 - (last - first));
    if g.chance(80) { plus(index, start - first) } else { format!("{} - {index}", start + last) }
}

impl Axis {
    pub fn new(array: &str, position: usize, dimension: &Dimension) -> Self {
        let origin = dimension.lower.map_or(format!(" + lbound({array}, {})", position + 1), |_| String::new());
        Self { origin, lower: dimension.lower.unwrap_or(0), extent: dimension.extent(array, position) }
    }

    pub fn has_room_for(&self, extent: &Extent) -> bool {
        extent.most <= self.extent.least || self.extent.equals(extent)
    }

    pub fn element(&self, g: &mut Generator) -> String {
        integer_in(g, self.lower, self.extent.least) + &self.origin
    }

    pub fn element_for_each(&self, g: &mut Generator, index: &str, range: (i64, i64)) -> String {
        sweep(g, index, range, self.lower, self.extent.least) + &self.origin
    }

    pub fn at_offset(&self, offset: &str) -> String {
        plus(offset, self.lower) + &self.origin
    }

    pub fn triplet(&self, g: &mut Generator, extent: &Extent) -> String {
        if self.extent.equals(extent) {
            let (first, last) = (self.at_offset("0"), self.at_offset(&plus(&extent.text, -1)));
            return if g.chance(80) { ":".into() } else { format!("{last}:{first}:-1") };
        }
        let steps = (extent.most - 1).max(0);
        let strides =
            [1, 1, 1, 1, -1, 2, -2, 3].into_iter().filter(|stride: &i64| stride.abs() * steps < self.extent.least);
        let stride = g.any(strides.collect()).unwrap_or(1);
        let starts = (self.extent.least - steps * stride.abs()).max(1);
        let first = frozen(&g.uncounted(|g| integer_in(g, self.lower + steps * (-stride).max(0), starts)));
        let last = match (extent.text.parse::<i64>(), stride) {
            (Ok(count), _) => plus(&first, (count - 1) * stride),
            (_, 1) => format!("{} + {}", plus(&first, -1), extent.text),
            _ => format!("{} + ({stride}) * ({})", plus(&first, -stride), extent.text),
        };
        let stride = if stride == 1 { String::new() } else { format!(":{}", g.number(stride)) };
        format!("{first}{0}:{last}{0}{stride}", self.origin)
    }

    pub fn vector(&self, g: &mut Generator, extent: &Extent) -> Option<String> {
        let room = Some(self.extent.least).filter(|&room| room > 1 && g.height > 0)?;
        let values = g.at_height(g.height - 1, |g| expression(g, INTEGER, std::slice::from_ref(extent)));
        Some(self.at_offset(&format!("modulo({}, {room})", values.text)))
    }

    /// No element comes twice.
    pub fn permutation(&self, g: &mut Generator, extent: &Extent) -> Option<String> {
        let room = self.extent.least;
        let count = extent.known().filter(|count| (1..=room.min(8)).contains(count))?;
        let mut offsets: Vec<i64> = (0..room).collect();
        g.random.shuffle(&mut offsets);
        let (offsets, turn) = (&offsets[..count as usize], g.uncounted(|g| integer_in(g, 0, room)));
        Some(self.at_offset(&format!("modulo({turn} + {offsets:?}, {room})")))
    }
}
