//! Adds the steps of output statements to the kernel's buffer.

use super::{ask, element, times};
use crate::gpu::{field, word};
use fortile_abi::{Control, OUTPUT_BYTES, Record, Step};
use fortile_hir::edit::Code;
use fortile_hir::{Block, Expr, Function, Op, Routine, Ty};
use std::mem::offset_of;

/// In a descriptor: bytes, and then the word at which the dimensions start.
const RANK: usize = 20;
const TYPE_CODE: usize = 21;
const DIMENSIONS: i64 = 3;

/// `fill` is given the address for the record's bytes, and runs only if they have room.
fn add(
    function: &mut Function,
    code: &mut Code,
    [control, step, number, bytes]: [Expr; 4],
    fill: impl FnOnce(&mut Function, &Expr) -> Block,
) {
    let [thread, threads, group] =
        [Routine::GpuThread, Routine::GpuThreads, Routine::GpuGroup].map(|query| ask(function, code, query));
    let (buffer, head_bytes) =
        (field(&control, offset_of!(Control, output), Ty::PTR).load(), size_of::<Record>() as i64);
    let (start, size) = (function.temporary("start", Ty::I64), (bytes.clone() + 7).and((-8).into()) + head_bytes);
    code.call(Some(start.clone()), Routine::GpuAdd, vec![buffer.clone(), size.clone()]);
    let (record, mut head) = (code.save(function, "record", buffer.offset(start.load() + 8)), code.inner());
    // A thread is in one statement at a time.
    for (position, value) in (0..).zip([step, group * threads + thread, number, bytes]) {
        head.assign(&word(&record, position, Ty::I64), value);
    }
    let fits = |bytes: Expr| (start.load() + bytes).test(Op::Le, OUTPUT_BYTES as i64);
    code.branch(fits(head_bytes.into()), head.block, Vec::new());
    code.branch(fits(size), fill(function, &record.offset(head_bytes)), Vec::new());
}

fn copy(function: &mut Function, code: &mut Code, to: &Expr, from: &Expr, bytes: Expr) {
    times(function, code, bytes, |_, step, position| {
        step.assign(&element(to, position.clone(), Ty::I8), element(from, position, Ty::I8).load())
    });
}

pub fn text(function: &mut Function, code: &mut Code, [control, step, number, text, bytes]: [Expr; 5]) -> Option<Expr> {
    let mut filling = code.inner();
    add(function, code, [control, step, number, bytes.clone()], |function, to| {
        copy(function, &mut filling, to, &text, bytes);
        filling.block
    });
    None
}

pub fn items(function: &mut Function, code: &mut Code, [control, descriptor]: [Expr; 2]) -> Option<Expr> {
    let [rank, type_code] = [RANK, TYPE_CODE].map(|offset| field(&descriptor, offset, Ty::I8).load().convert(Ty::I64));
    let [extent, stride] = [1, 2].map(|part| {
        let descriptor = &descriptor;
        move |dimension: &Expr| element(descriptor, dimension.clone() * 3 + (DIMENSIONS + part), Ty::I64).load()
    });
    let (size, count) = (word(&descriptor, 1, Ty::I64).load(), function.temporary("count", Ty::I64));
    code.assign(&count, 1.into());
    times(function, code, rank.clone(), |_, step, dimension| {
        step.assign(&count, count.load() * extent(&dimension).max(0.into()))
    });
    let (number, mut filling) = (size.clone() * 256 + type_code, code.inner());
    add(function, code, [control, (Step::Items as i64).into(), number, count.load() * size.clone()], |function, to| {
        let [rest, from] = [("rest", Ty::I64), ("from", Ty::PTR)].map(|(name, ty)| function.temporary(name, ty));
        times(function, &mut filling, count.load(), |function, one, position| {
            one.assign(&rest, position.clone());
            one.assign(&from, word(&descriptor, 0, Ty::PTR).load());
            times(function, one, rank, |_, step, dimension| {
                step.assign(
                    &from,
                    from.load().offset(rest.load().binary(Op::Rem, extent(&dimension)) * stride(&dimension)),
                );
                step.assign(&rest, rest.load().binary(Op::Div, extent(&dimension)));
            });
            copy(function, one, &to.clone().offset(position * size.clone()), &from.load(), size.clone());
        });
        filling.block
    });
    None
}
