//! Operations on characters.

use super::arithmetic;
use super::builder::Builder;
use super::flow::Flow;
use super::value::{Value, int32};
use fortile_hir::{Expr, Op, Origin, Place, Routine, Ty};
use fortile_tree::Type;

const BLANK: i64 = b' ' as i64;

/// The code of the first character.
pub fn code_of(address: Expr) -> Expr {
    Place::at(address, Ty::I8, Origin::Unknown).load().convert(Ty::I32).and(int32(0xff))
}

/// Cuts or pads `value` to `length`.
pub fn store(code: &mut Builder, address: Expr, length: Expr, value: Value) {
    let [source, available] = value.text();
    let [address, length] = [address, length].map(|part| code.freeze(part));
    let common = code.freeze(length.clone().min(available));
    code.copy_bytes(address.clone(), source, common.clone());
    let rest = length - common.clone();
    if rest.as_int() != Some(0) {
        code.run(Routine::Memset, [address.offset(common), int32(BLANK), rest]);
    }
}

pub fn temporary(code: &mut Builder, length: Expr) -> [Expr; 2] {
    let length = code.freeze(length);
    [code.scratch(length.clone(), Type::Character).0, length]
}

pub fn concatenate(code: &mut Builder, left: Value, right: Value) -> Value {
    let ([left, left_length], [right, right_length]) = (left.text(), right.text());
    let [address, length] = temporary(code, left_length.clone() + right_length.clone());
    code.copy_bytes(address.clone(), left, left_length.clone());
    code.copy_bytes(address.clone().offset(left_length), right, right_length);
    Value::Text(address, length)
}

/// Negative, zero or positive.
pub fn compare(code: &mut Builder, left: Value, right: Value) -> Expr {
    let ([left, left_length], [right, right_length]) = (left.text(), right.text());
    if [&left_length, &right_length].iter().all(|length| length.as_int() == Some(1)) {
        return code_of(left) - code_of(right);
    }
    code.ask(Routine::CompareText, [left, right, left_length, right_length])
}

/// The greatest or the least, as long as the longest.
pub fn extreme(code: &mut Builder, texts: Vec<Value>, greatest: bool) -> Value {
    let longest = texts.iter().map(|text| text.clone().text()[1].clone()).reduce(Expr::max).expect("two or more");
    let [address, length] = temporary(code, longest);
    let best = Value::Text(address.clone(), length.clone());
    for (position, text) in texts.into_iter().enumerate() {
        let op = if greatest { Op::Gt } else { Op::Lt };
        let is_better =
            if position == 0 { true.into() } else { arithmetic::binary(code, op, text.clone(), best.clone()) };
        code.when(is_better, |code| store(code, address.clone(), length.clone(), text));
    }
    best
}

pub fn trimmed_length(code: &mut Builder, text: Value) -> Expr {
    code.ask(Routine::LenTrim, text.text())
}

pub fn adjust_left(code: &mut Builder, text: Value) -> Value {
    let ([source, length], blank) = (text.text(), code.c_string(" "));
    let first = code.ask(Routine::Verify, [source.clone(), length.clone(), blank, 1.into(), false.into()]);
    let ([address, length], skipped) = (temporary(code, length), (first - 1).max(0.into()));
    store(code, address.clone(), length.clone(), Value::Text(source.offset(skipped.clone()), length.clone() - skipped));
    Value::Text(address, length)
}

pub fn adjust_right(code: &mut Builder, text: Value) -> Value {
    let (kept, [source, length]) = (trimmed_length(code, text.clone()), text.text());
    let [address, length] = temporary(code, length);
    code.run(Routine::Memset, [address.clone(), int32(BLANK), length.clone()]);
    code.copy_bytes(address.clone().offset(length.clone() - kept.clone()), source, kept);
    Value::Text(address, length)
}

pub fn repeat(code: &mut Builder, text: Value, count: Expr) -> Value {
    let ([source, length], count) = (text.text(), code.freeze(count));
    code.when(count.clone().test(Op::Lt, 0), |code| code.fatal("'repeat' was given a negative count"));
    let [address, total] = temporary(code, length.clone() * count.clone().max(0.into()));
    code.times(count, |code, copy| code.copy_bytes(address.clone().offset(copy * length.clone()), source, length));
    Value::Text(address, total)
}
