//! Builds constant arrays, and walks through them.

use crate::failure::{Outcome, Reason};
use crate::scalars::check_characters;
use fortile_tree::Constant;

/// The number of elements in an array of these extents, which may be at most `limit`.
pub fn element_count(extents: &[i64], limit: usize) -> Outcome<usize> {
    Some(product(extents)).filter(|&count| count <= limit).ok_or(Reason::TooLarge)
}

fn product(extents: &[i64]) -> usize {
    extents.iter().fold(1, |count: usize, &extent| count.saturating_mul(extent as usize))
}

/// The array whose element at each offset `element` gives. With no extents it is a scalar.
pub fn tabulate(
    extents: &[i64],
    limit: usize,
    mut element: impl FnMut(usize) -> Outcome<Constant>,
) -> Outcome<Constant> {
    if extents.is_empty() {
        return element(0);
    }
    let count = element_count(extents, limit)?;
    let mut elements = Vec::with_capacity(count);
    for offset in 0..count {
        let value = element(offset)?;
        check_characters(value.length().unwrap_or(0), count)?;
        elements.push(value);
    }
    Ok(Constant::Array(extents.into(), elements.into()))
}

/// Applies `change` to a scalar, or to each element of an array.
pub fn map(
    value: &Constant,
    limit: usize,
    mut change: impl FnMut(&Constant) -> Outcome<Constant>,
) -> Outcome<Constant> {
    tabulate(value.extents(), limit, |offset| change(&value.elements()[offset]))
}

/// The extents that the arrays among `operands` share.
pub fn common_extents<'a>(operands: impl IntoIterator<Item = &'a Constant>) -> Outcome<&'a [i64]> {
    let mut shapes = operands.into_iter().map(Constant::extents).filter(|extents| !extents.is_empty());
    let first = shapes.next().unwrap_or_default();
    if shapes.all(|other| other == first) { Ok(first) } else { Err(Reason::ShapesDiffer) }
}

/// A scalar stands for every element.
pub fn element_at(value: &Constant, offset: usize) -> &Constant {
    match value {
        Constant::Array(_, elements) => &elements[offset],
        scalar => scalar,
    }
}

/// Gives the character values in `value` this length.
pub fn resized(value: &Constant, length: usize) -> Outcome<Constant> {
    check_characters(length, value.elements().len())?;
    Ok(value.with_length(length))
}

/// Pads the strings of an array to the longest, since all must have one length.
pub fn evened(value: Constant) -> Outcome<Constant> {
    if value.length().is_none() {
        return Ok(value);
    }
    resized(&value, value.elements().iter().filter_map(Constant::length).max().unwrap_or(0))
}

/// An array, taken as lines that run along one dimension.
pub struct Lines {
    /// The extents of the other dimensions. Lines are numbered like the elements of an array of this shape.
    pub others: Vec<i64>,
    pub length: usize,
    stride: usize,
}

impl Lines {
    /// `dim` counts from zero.
    pub fn along(extents: &[i64], dim: usize) -> Lines {
        let (before, after) = (&extents[..dim], &extents[dim + 1..]);
        Lines { others: [before, after].concat(), length: extents[dim] as usize, stride: product(before) }
    }

    /// One line through all the elements.
    pub fn whole(extents: &[i64]) -> Lines {
        Lines { others: Vec::new(), length: product(extents), stride: 1 }
    }

    /// The offset in the array of the element at `position` in `line`.
    pub fn offset(&self, line: usize, position: usize) -> usize {
        (line / self.stride * self.length + position) * self.stride + line % self.stride
    }

    /// The line that an offset lies in, and its position there.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let (outer, inner) = (offset / self.stride, offset % self.stride);
        (outer / self.length * self.stride + inner, outer % self.length)
    }
}

/// The subscripts, from zero, of the element at `offset`.
pub fn subscripts_of(mut offset: usize, extents: &[i64]) -> impl Iterator<Item = usize> {
    extents.iter().map(move |&extent| {
        let subscript = offset % extent as usize;
        offset /= extent as usize;
        subscript
    })
}
