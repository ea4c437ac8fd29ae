//! Functions that move the elements of arrays about.

use super::Call;
use crate::arrays::{Lines, common_extents, element_at, element_count, subscripts_of, tabulate};
use crate::failure::{Outcome, Reason};
use crate::{converted, scalars};
use fortile_tree::{Constant, Intrinsic};

pub(super) fn transpose(call: Call) -> Outcome<Constant> {
    let matrix = call.value(0)?;
    let &[rows, columns] = matrix.extents() else { return Err(Reason::NeedsRunTime) };
    tabulate(&[columns, rows], call.limit, |offset| {
        let (row, column) = (offset / columns as usize, offset % columns as usize);
        Ok(matrix.elements()[row + column * rows as usize].clone())
    })
}

pub(super) fn spread(call: Call) -> Outcome<Constant> {
    let source = call.value(0)?;
    let mut extents = source.extents().to_vec();
    let dim = call.dim(extents.len() + 1)?.unwrap_or(0);
    extents.insert(dim, scalars::index(call.value(2)?)?.max(0));
    let lines = Lines::along(&extents, dim);
    tabulate(&extents, call.limit, |offset| Ok(source.elements()[lines.locate(offset).0].clone()))
}

/// `cshift` and `eoshift`.
pub(super) fn shifted(call: Call) -> Outcome<Constant> {
    let (array, shifts, boundary) = (call.value(0)?, call.value(1)?, call.optional("boundary"));
    let lines = Lines::along(array.extents(), call.dim(array.extents().len())?.unwrap_or(0));
    let has_one_per_line = |value: &Constant| value.extents().is_empty() || value.extents() == lines.others;
    call.require(has_one_per_line(shifts), "an array 'shift' must have the shape of 'array' less 'dim'")?;
    call.require(
        boundary.is_none_or(has_one_per_line),
        "an array 'boundary' must have the shape of 'array' less 'dim'",
    )?;
    let length = lines.length as i128;
    tabulate(array.extents(), call.limit, |offset| {
        let (line, position) = lines.locate(offset);
        let source = scalars::integer(element_at(shifts, line))?.saturating_add(position as i128);
        if call.intrinsic == Intrinsic::Cshift || (0..length).contains(&source) {
            return Ok(array.elements()[lines.offset(line, source.rem_euclid(length) as usize)].clone());
        }
        match boundary {
            Some(boundary) => Ok(element_at(boundary, line).clone()),
            None => default_boundary(call, &array.elements()[offset]),
        }
    })
}

/// Zero, false or blanks, to stand in the place of `element`.
fn default_boundary(call: Call, element: &Constant) -> Outcome<Constant> {
    if let Some(length) = element.length() {
        return Ok(element.with_length(0).with_length(length));
    }
    call.require(call.result.is_plain(), "an array of derived type needs a 'boundary'")?;
    converted(&Constant::Integer(0), call.result)
}

pub(super) fn pack(call: Call) -> Outcome<Constant> {
    let (array, mask) = (call.value(0)?, call.value(1)?);
    common_extents([array, mask])?;
    let selected = array.elements().iter().enumerate().filter(|&(offset, _)| element_at(mask, offset).is_true());
    let mut elements: Vec<Constant> = selected.map(|(_, element)| element.clone()).collect();
    if let Some(vector) = call.optional("vector").map(Constant::elements) {
        call.require(vector.len() >= elements.len(), "'vector' needs an element for each true one of 'mask'")?;
        elements.extend_from_slice(&vector[elements.len()..]);
    }
    Ok(Constant::vector(elements))
}

pub(super) fn unpack(call: Call) -> Outcome<Constant> {
    let (mut vector, mask, field) = (call.value(0)?.elements().iter(), call.value(1)?, call.value(2)?);
    let too_short = Reason::OutsideDomain(call.intrinsic, "'vector' needs an element for each true one of 'mask'");
    tabulate(common_extents([mask, field])?, call.limit, |offset| {
        if element_at(mask, offset).is_true() {
            vector.next().cloned().ok_or(too_short)
        } else {
            Ok(element_at(field, offset).clone())
        }
    })
}

pub(super) fn reshape(call: Call) -> Outcome<Constant> {
    let (source, extents) = (call.value(0)?, indices(call.value(1)?)?);
    call.require(extents.iter().all(|&extent| extent >= 0), "'shape' cannot have a negative element")?;
    let (source, pad) = (source.elements(), call.optional("pad").map_or(&[][..], Constant::elements));
    let has_enough = element_count(&extents, call.limit)? <= source.len() || !pad.is_empty();
    call.require(has_enough, "without a 'pad', 'source' needs as many elements as the result has")?;
    let strides = strides_in_order(call, &extents)?;
    tabulate(&extents, call.limit, |offset| {
        let position: usize = subscripts_of(offset, &extents).zip(&strides).map(|(at, stride)| at * stride).sum();
        Ok(source.get(position).unwrap_or_else(|| &pad[(position - source.len()) % pad.len()]).clone())
    })
}

/// How far through the source a step along each dimension of the result goes.
fn strides_in_order(call: Call, extents: &[i64]) -> Outcome<Vec<usize>> {
    let natural: Vec<i64> = (1..=extents.len() as i64).collect();
    let order = call.optional("order").map_or_else(|| Ok(natural.clone()), indices)?;
    let is_permutation = order.len() == natural.len() && natural.iter().all(|dim| order.contains(dim));
    call.require(is_permutation, "'order' must name each dimension once")?;
    let (mut strides, mut stride) = (vec![0; extents.len()], 1_usize);
    for dim in order.into_iter().map(|dim| dim as usize - 1) {
        strides[dim] = stride;
        stride = stride.saturating_mul(extents[dim] as usize);
    }
    Ok(strides)
}

fn indices(vector: &Constant) -> Outcome<Vec<i64>> {
    vector.elements().iter().map(scalars::index).collect()
}
