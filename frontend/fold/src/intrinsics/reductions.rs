//! Functions that combine the elements of arrays, in array element order.

use super::Call;
use crate::arrays::{Lines, common_extents, element_at, element_count, subscripts_of, tabulate};
use crate::failure::{Outcome, Reason};
use crate::operators::{are_equal, binary, compare, extreme, is_nan};
use crate::scalars::{fitted, integer, real};
use crate::{converted, library};
use fortile_tree::constant::{Real, Text, largest_integer};
use fortile_tree::{Constant, Intrinsic, Operator, Type};
use std::cmp::Ordering;

/// How many multiplications `matmul` may do for each element that an array may have.
const PRODUCTS_PER_ELEMENT: usize = 10;

/// The first argument, as the lines that `dim` makes of it, less the elements that `mask` leaves out.
struct Selected<'a> {
    array: &'a Constant,
    mask: Option<&'a Constant>,
    lines: Lines,
}

impl<'a> Selected<'a> {
    fn of(call: Call<'a>) -> Outcome<Selected<'a>> {
        let array = call.value(0)?;
        // In `all` and its like, the dummy named `mask` is the array itself.
        let mask = call.optional("mask").filter(|_| call.optional("array").is_some());
        let extents = common_extents([array].into_iter().chain(mask))?;
        let lines = match call.dim(extents.len())? {
            Some(dim) => Lines::along(extents, dim),
            None => Lines::whole(extents),
        };
        Ok(Selected { array, mask, lines })
    }

    /// The elements of one line, with their positions in it.
    fn line(&self, line: usize) -> impl Iterator<Item = (usize, &'a Constant)> {
        (0..self.lines.length).filter_map(move |position| {
            let offset = self.lines.offset(line, position);
            let is_selected = self.mask.is_none_or(|mask| element_at(mask, offset).is_true());
            is_selected.then(|| (position, element_at(self.array, offset)))
        })
    }
}

/// The reductions that start from an identity.
pub(super) fn accumulation(call: Call) -> Outcome<Constant> {
    let identity = match call.intrinsic {
        Intrinsic::All | Intrinsic::Product => 1,
        Intrinsic::Iall => -1,
        _ => 0,
    };
    let (identity, selected) = (converted(&Constant::Integer(identity), call.result)?, Selected::of(call)?);
    tabulate(&selected.lines.others, call.limit, |line| {
        selected.line(line).try_fold(identity.clone(), |total, (_, element)| accumulate(call, &total, element))
    })
}

/// By the same steps as at run time.
pub(super) fn norm(call: Call) -> Outcome<Constant> {
    let (selected, kind) = (Selected::of(call)?, call.result.kind());
    let [least, most] = Real::range_for_squares(kind).map(|limit| Real::from(limit).to_kind(kind));
    tabulate(&selected.lines.others, call.limit, |line| {
        let (mut squares, mut rest) = (Real::zero(kind), Real::zero(kind));
        for (_, element) in selected.line(line) {
            let size = real(element)?.abs();
            let is_below = |one: Real, other| one.compare(other) == Some(Ordering::Less);
            if size.is_zero() || is_below(least, size) && is_below(size, most) {
                squares = squares + size * size;
            } else {
                rest = library::HYPOT.of(rest, size);
            }
        }
        let root = library::real_function(Intrinsic::Sqrt).expect("the library has it").of(squares);
        Ok(Constant::Real(if rest.is_zero() { root } else { library::HYPOT.of(root, rest) }))
    })
}

fn accumulate(call: Call, total: &Constant, element: &Constant) -> Outcome<Constant> {
    let apply = |operator: Operator| binary(&operator, total, element, call.result);
    match call.intrinsic {
        Intrinsic::All => apply(Operator::And),
        Intrinsic::Any => apply(Operator::Or),
        Intrinsic::Parity => apply(Operator::Neqv),
        Intrinsic::Product => apply(Operator::Multiply),
        Intrinsic::Count => fitted(Some(integer(total)? + i128::from(element.is_true())), call.result.kind()),
        Intrinsic::Iall => Ok(Constant::Integer(integer(total)? & integer(element)?)),
        Intrinsic::Iany => Ok(Constant::Integer(integer(total)? | integer(element)?)),
        Intrinsic::Iparity => Ok(Constant::Integer(integer(total)? ^ integer(element)?)),
        _ => apply(Operator::Add),
    }
}

/// How a better element compares with the best so far.
fn direction(intrinsic: Intrinsic) -> Ordering {
    if matches!(intrinsic, Intrinsic::Maxval | Intrinsic::Maxloc) { Ordering::Greater } else { Ordering::Less }
}

/// `maxval` and `minval`. `length` is that of a character array, which an empty one does not know.
pub(super) fn extreme_value(call: Call, length: Option<usize>) -> Outcome<Constant> {
    let (selected, wanted) = (Selected::of(call)?, direction(call.intrinsic));
    tabulate(&selected.lines.others, call.limit, |line| {
        let elements = selected.line(line).map(|(_, element)| element);
        match elements.reduce(|best, other| extreme(wanted, best, other)) {
            Some(best) => Ok(best.clone()),
            None => extreme_of_nothing(wanted, call.result, length.or(selected.array.length())),
        }
    })
}

/// The value that any other would beat.
fn extreme_of_nothing(wanted: Ordering, ty: Type, length: Option<usize>) -> Outcome<Constant> {
    let kind = ty.kind();
    Ok(match (ty, wanted) {
        (Type::Integer(_), Ordering::Greater) => Constant::Integer(-largest_integer(kind) - 1),
        (Type::Integer(_), _) => Constant::Integer(largest_integer(kind)),
        (Type::Real(_), Ordering::Greater) => Constant::Real(-Real::huge(kind)),
        (Type::Real(_), _) => Constant::Real(Real::huge(kind)),
        _ => {
            let code = if wanted == Ordering::Greater { 0 } else { u32::MAX };
            Constant::Text(Text::from_codes(std::iter::repeat_n(code, length.ok_or(Reason::NeedsRunTime)?), kind))
        }
    })
}

/// `findloc`, `maxloc` and `minloc`.
pub(super) fn location(call: Call) -> Outcome<Constant> {
    let selected = Selected::of(call)?;
    let subscript = |position: Option<usize>| fitted(Some(position.map_or(0, |at| at as i128 + 1)), call.result.kind());
    if call.optional("dim").is_some() {
        return tabulate(&selected.lines.others, call.limit, |line| subscript(search(call, selected.line(line))));
    }
    let extents = selected.array.extents();
    let positions: Vec<Option<usize>> = match search(call, selected.line(0)) {
        Some(offset) => subscripts_of(offset, extents).map(Some).collect(),
        None => vec![None; extents.len()],
    };
    positions.into_iter().map(subscript).collect::<Outcome<_>>().map(Constant::vector)
}

fn search<'a>(call: Call, line: impl Iterator<Item = (usize, &'a Constant)>) -> Option<usize> {
    let takes_last = call.is_set("back");
    let found = if let Some(wanted) = call.optional("value") {
        let mut equals = line.filter(|(_, element)| are_equal(element, wanted));
        if takes_last { equals.last() } else { equals.next() }
    } else {
        let replaces = |new: &Constant, old: &Constant| match compare(new, old) {
            Some(Ordering::Equal) => takes_last,
            Some(order) => order == direction(call.intrinsic),
            None => is_nan(old) && (takes_last || !is_nan(new)),
        };
        line.reduce(|best, other| if replaces(other.1, best.1) { other } else { best })
    };
    found.map(|(position, _)| position)
}

pub(super) fn dot_product(call: Call) -> Outcome<Constant> {
    let (left, right) = (call.value(0)?, call.value(1)?);
    common_extents([left, right])?;
    let conjugate = |value: &Constant| match value {
        Constant::Complex(re, im) => Constant::Complex(*re, -*im),
        other => other.clone(),
    };
    sum_of_products(left.elements().iter().map(conjugate).zip(right.elements()), call.result)
}

pub(super) fn matmul(call: Call) -> Outcome<Constant> {
    let (left, right) = (call.value(0)?, call.value(1)?);
    let (Some((&inner, rows)), Some((&right_inner, columns))) =
        (left.extents().split_last(), right.extents().split_first())
    else {
        return Err(Reason::NeedsRunTime);
    };
    call.require(inner == right_inner, "the last extent of 'matrix_a' must equal the first of 'matrix_b'")?;
    element_count(&[rows, right.extents()].concat(), PRODUCTS_PER_ELEMENT * call.limit)?;
    let (height, inner) = (rows.first().map_or(1, |&rows| rows as usize), inner as usize);
    tabulate(&[rows, columns].concat(), call.limit, |offset| {
        let (row, column) = (offset % height, offset / height);
        let factors = |k: usize| (left.elements()[row + k * height].clone(), &right.elements()[k + column * inner]);
        sum_of_products((0..inner).map(factors), call.result)
    })
}

fn sum_of_products<'a>(mut factors: impl Iterator<Item = (Constant, &'a Constant)>, ty: Type) -> Outcome<Constant> {
    let (add, multiply) =
        if ty.is_logical() { (Operator::Or, Operator::And) } else { (Operator::Add, Operator::Multiply) };
    factors.try_fold(converted(&Constant::Integer(0), ty)?, |total, (left, right)| {
        binary(&add, &total, &binary(&multiply, &left, right, ty)?, ty)
    })
}
