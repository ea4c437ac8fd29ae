//! Copies of bytes, and the operations on characters that are not written in line.

use super::{element, times};
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, Op, Routine, Ty};

pub fn memmove(function: &mut Function, code: &mut Code, [to, from, bytes]: [Expr; 3]) -> Option<Expr> {
    let [to_number, from_number] = [&to, &from].map(|address| address.clone().convert(Ty::I64));
    let distance = to_number.clone() - from_number.clone();
    let is_backward = distance.clone().test(Op::Gt, 0).and(distance.binary(Op::Lt, bytes.clone()));
    let mut copy = |ty: Ty, is_backward: bool| {
        let (count, mut copy) = (bytes.clone().binary(Op::Div, i64::from(ty.bytes).into()), Code::new(code.site));
        times(function, &mut copy, count.clone(), |_, step, number| {
            let position = if is_backward { count - 1 - number } else { number };
            step.assign(&element(&to, position.clone(), ty), element(&from, position, ty).load())
        });
        copy.block
    };
    let (backward, words, single, mut forward) =
        (copy(Ty::I8, true), copy(Ty::I64, false), copy(Ty::I8, false), code.inner());
    forward.branch(to_number.or(from_number).or(bytes).and(7.into()).test(Op::Eq, 0), words, single);
    code.branch(is_backward, backward, forward.block);
    None
}

pub fn memset(function: &mut Function, code: &mut Code, [to, value, bytes]: [Expr; 3]) -> Option<Expr> {
    times(function, code, bytes, |_, step, position| {
        step.assign(&element(&to, position, Ty::I8), value.convert(Ty::I8))
    });
    None
}

/// The shorter text counts as padded with blanks.
pub fn compare_text(
    function: &mut Function,
    code: &mut Code,
    [one, other, one_bytes, other_bytes]: [Expr; 4],
) -> Option<Expr> {
    let order = function.temporary("order", Ty::I32);
    code.assign(&order, Expr::Int(0, Ty::I32));
    times(function, code, one_bytes.clone().max(other_bytes.clone()), |_, step, position| {
        let [a, b] = [(one, one_bytes), (other, other_bytes)].map(|(text, bytes)| {
            let letter = element(&text, position.clone(), Ty::I8).load().convert(Ty::I32).and(Expr::Int(0xff, Ty::I32));
            position.clone().binary(Op::Lt, bytes).conditional(letter, Expr::Int(b' '.into(), Ty::I32))
        });
        step.assign(&order, order.load().is_nonzero().select(order.load(), a - b));
    });
    Some(order.load())
}

pub fn trimmed_length(function: &mut Function, code: &mut Code, [text, bytes]: [Expr; 2]) -> Option<Expr> {
    let length = function.temporary("length", Ty::I64);
    code.assign(&length, 0.into());
    times(function, code, bytes, |_, step, position| {
        let is_blank = element(&text, position.clone(), Ty::I8).load().test(Op::Eq, b' '.into());
        step.assign(&length, is_blank.select(length.load(), position + 1));
    });
    Some(length.load())
}

/// `index`, `scan` or `verify`: the first or last position that fits the pattern, or zero.
pub fn search(
    function: &mut Function,
    code: &mut Code,
    routine: Routine,
    [text, bytes, pattern, pattern_bytes, wants_last]: [Expr; 5],
) -> Option<Expr> {
    let (found, equal) = (function.temporary("found", Ty::I64), function.temporary("equal", Ty::I64));
    let is_whole = routine == Routine::Index;
    code.assign(&found, 0.into());
    let starts = if is_whole { bytes - pattern_bytes.clone() + 1 } else { bytes };
    times(function, code, starts, |function, step, start| {
        step.assign(&equal, 0.into());
        times(function, step, pattern_bytes.clone(), |_, inner, position| {
            let letter =
                element(&text, if is_whole { start.clone() + position.clone() } else { start.clone() }, Ty::I8);
            let is_same = letter.load().binary(Op::Eq, element(&pattern, position, Ty::I8).load());
            inner.assign(&equal, equal.load() + is_same.select(1.into(), 0.into()));
        });
        let fits = match routine {
            Routine::Index => equal.load().binary(Op::Eq, pattern_bytes),
            Routine::Scan => equal.load().is_nonzero(),
            _ => equal.load().test(Op::Eq, 0),
        };
        step.assign(&found, fits.and(wants_last.or(found.load().test(Op::Eq, 0))).select(start + 1, found.load()));
    });
    Some(found.load())
}
