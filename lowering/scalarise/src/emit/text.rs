//! Operations on characters. A size counts bytes, and a length counts characters.

use super::arithmetic;
use super::builder::Builder;
use super::flow::Flow;
use super::value::{Value, int32};
use fortile_hir::{Expr, Kind, Op, Origin, Place, Routine, Ty};
use fortile_tree::Type;

const BLANK: i64 = b' ' as i64;

/// The routines for one purpose, for characters of 1, 2 and 4 bytes.
pub type Routines = [Routine; 3];
const COMPARE: Routines = [Routine::CompareText, Routine::CompareText2, Routine::CompareText4];
const LEN_TRIM: Routines = [Routine::LenTrim, Routine::LenTrim2, Routine::LenTrim4];
pub const INDEX: Routines = [Routine::Index, Routine::Index2, Routine::Index4];
pub const SCAN: Routines = [Routine::Scan, Routine::Scan2, Routine::Scan4];
pub const VERIFY: Routines = [Routine::Verify, Routine::Verify2, Routine::Verify4];

pub fn length_of(size: Expr, kind: u8) -> Expr {
    size.binary(Op::Div, i64::from(kind).into())
}

pub fn size_of(length: Expr, kind: u8) -> Expr {
    length * i64::from(kind)
}

/// The address and the length.
fn counted(text: Value) -> [Expr; 2] {
    let (kind, [address, size]) = (text.character_kind(), text.text());
    [address, length_of(size, kind)]
}

fn version(routines: Routines, text: &Value) -> Routine {
    routines[text.character_kind().ilog2() as usize]
}

fn character_at(address: Expr, position: Expr, kind: u8) -> Place {
    Place::at(address.offset(size_of(position, kind)), Ty::new(Kind::Integer, kind), Origin::Unknown)
}

fn code_in(character: Place) -> Expr {
    let (ty, bits) = (if character.ty().bytes < 4 { Ty::I32 } else { Ty::I64 }, character.ty().bits());
    character.load().convert(ty).and(Expr::Int((1 << bits) - 1, ty))
}

/// The code of the first character.
pub fn code_of(text: Value) -> Expr {
    let kind = text.character_kind();
    code_in(character_at(text.word(), 0.into(), kind))
}

pub fn of_code(code: &mut Builder, number: Expr, kind: u8) -> Value {
    let address = code.table("character", vec![number.convert(Ty::new(Kind::Integer, kind))]);
    Value::Text(address, size_of(1.into(), kind), kind)
}

pub fn fill_with_blanks(code: &mut Builder, target: Value) {
    let (kind, [address, length]) = (target.character_kind(), counted(target));
    match kind {
        _ if length.as_int() == Some(0) => {}
        1 => code.run(Routine::Memset, [address, int32(BLANK), length]),
        _ => code.times(length, |code, position| {
            let character = character_at(address, position, kind);
            code.set(&character, Expr::Int(BLANK, character.ty()));
        }),
    }
}

/// Cuts or pads `value` to the length of `target`.
pub fn store(code: &mut Builder, target: Value, value: Value) {
    let (kind, [source, available]) = (target.character_kind(), value.text());
    let [address, size] = target.text().map(|part| code.freeze(part));
    let common = code.freeze(size.clone().min(available));
    code.copy_bytes(address.clone(), source, common.clone());
    fill_with_blanks(code, Value::Text(address.offset(common.clone()), size - common, kind));
}

pub fn temporary(code: &mut Builder, size: Expr, kind: u8) -> Value {
    let size = code.freeze(size);
    Value::Text(code.scratch(size.clone(), Type::Character(kind)).0, size, kind)
}

/// A code that is too large for the new kind keeps its low bits.
pub fn converted(code: &mut Builder, text: Value, kind: u8) -> Value {
    let (old_kind, [source, length]) = (text.character_kind(), counted(text));
    let result = temporary(code, size_of(length.clone(), kind), kind);
    code.times(length, |code, position| {
        let new = character_at(result.clone().word(), position.clone(), kind);
        code.set(&new, code_in(character_at(source, position, old_kind)).convert(new.ty()));
    });
    result
}

pub fn concatenate(code: &mut Builder, left: Value, right: Value) -> Value {
    let (kind, [left, left_size], [right, right_size]) = (left.character_kind(), left.text(), right.text());
    let result = temporary(code, left_size.clone() + right_size.clone(), kind);
    code.copy_bytes(result.clone().word(), left, left_size.clone());
    code.copy_bytes(result.clone().word().offset(left_size), right, right_size);
    result
}

/// Negative, zero or positive.
pub fn compare(code: &mut Builder, left: Value, right: Value) -> Expr {
    let [[first, first_length], [second, second_length]] = [&left, &right].map(|text| counted(text.clone()));
    if [&first_length, &second_length].iter().all(|length| length.as_int() == Some(1)) {
        return code_of(left) - code_of(right);
    }
    code.ask(version(COMPARE, &left), [first, second, first_length, second_length])
}

/// The greatest or the least, as long as the longest.
pub fn extreme(code: &mut Builder, texts: Vec<Value>, greatest: bool) -> Value {
    let longest = texts.iter().map(|text| text.clone().text()[1].clone()).reduce(Expr::max).expect("two or more");
    let best = temporary(code, longest, texts[0].character_kind());
    for (position, text) in texts.into_iter().enumerate() {
        let op = if greatest { Op::Gt } else { Op::Lt };
        let is_better =
            if position == 0 { true.into() } else { arithmetic::binary(code, op, text.clone(), best.clone()) };
        code.when(is_better, |code| store(code, best.clone(), text));
    }
    best
}

pub fn trimmed_length(code: &mut Builder, text: Value) -> Expr {
    code.ask(version(LEN_TRIM, &text), counted(text))
}

pub fn trimmed(code: &mut Builder, text: Value) -> Value {
    let (kind, length) = (text.character_kind(), trimmed_length(code, text.clone()));
    Value::Text(text.word(), size_of(length, kind), kind)
}

pub fn search(code: &mut Builder, routines: Routines, text: Value, wanted: Value, back: Expr) -> Expr {
    code.ask(version(routines, &text), [&counted(text)[..], &counted(wanted), &[back]].concat())
}

pub fn adjust_left(code: &mut Builder, text: Value) -> Value {
    let (kind, [source, size]) = (text.character_kind(), text.clone().text());
    let blank = Value::Text(code.module.constant(BLANK.to_le_bytes().into()), size_of(1.into(), kind), kind);
    let skipped = size_of((search(code, VERIFY, text, blank, false.into()) - 1).max(0.into()), kind);
    let result = temporary(code, size.clone(), kind);
    store(code, result.clone(), Value::Text(source.offset(skipped.clone()), size - skipped, kind));
    result
}

pub fn adjust_right(code: &mut Builder, text: Value) -> Value {
    let (kind, [_, size], [source, kept]) = (text.character_kind(), text.clone().text(), trimmed(code, text).text());
    let result = temporary(code, size, kind);
    fill_with_blanks(code, result.clone());
    let [address, size] = result.clone().text();
    code.copy_bytes(address.offset(size - kept.clone()), source, kept);
    result
}

pub fn repeat(code: &mut Builder, text: Value, count: Expr) -> Value {
    let (kind, [source, size], count) = (text.character_kind(), text.text(), code.freeze(count));
    code.when(count.clone().test(Op::Lt, 0), |code| code.fatal("'repeat' was given a negative count"));
    let result = temporary(code, size.clone() * count.clone().max(0.into()), kind);
    code.times(count, |code, copy| code.copy_bytes(result.clone().word().offset(copy * size.clone()), source, size));
    result
}
