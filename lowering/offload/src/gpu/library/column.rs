//! The stack in each thread's column. A position in it counts the thread's own bytes, as if they were in one piece.

use super::{BLOCK_HEADER_BYTES, ask};
use crate::gpu::field;
use fortile_abi::Control;
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, Op, Origin, Place, Routine, Ty};
use std::mem::offset_of;

struct Column {
    top: Place,
    threads: Expr,
    start: Expr,
    bytes: Expr,
}

impl Column {
    fn own(function: &mut Function, code: &mut Code, control: &Expr) -> Column {
        let [thread, threads, group] =
            [Routine::GpuThread, Routine::GpuThreads, Routine::GpuGroup].map(|query| ask(function, code, query));
        let [tops, columns] = [offset_of!(Control, column_tops), offset_of!(Control, columns)]
            .map(|offset| field(control, offset, Ty::PTR).load());
        let (first, bytes) =
            (group * threads.clone(), field(control, offset_of!(Control, column_bytes), Ty::I64).load());
        let top = Place::at(tops.offset((first.clone() + thread.clone()) * 8), Ty::I64, Origin::Unknown);
        Column { top, threads, start: columns.offset(first * bytes.clone() + thread * 8), bytes }
    }

    /// The positions at which a block starts and ends, which stand before its data.
    fn header(&self, block: &Expr) -> [Place; 2] {
        [-16, -8].map(|bytes| Place::at(block.clone().offset(self.threads.clone() * bytes), Ty::I64, Origin::Unknown))
    }
}

pub fn take(function: &mut Function, code: &mut Code, [control, bytes]: [Expr; 2]) -> Option<Expr> {
    let column = Column::own(function, code, &control);
    let start = code.save(function, "start", column.top.load());
    let end = code.save(function, "end", start.clone() + BLOCK_HEADER_BYTES + (bytes + 15).and((-16).into()));
    let block = column.start.clone().offset((start.clone() + BLOCK_HEADER_BYTES) * column.threads.clone());
    let (block, fits, mut taking) =
        (code.save(function, "block", block), end.clone().binary(Op::Le, column.bytes.clone()), code.inner());
    column.header(&block).iter().zip([start, end.clone()]).for_each(|(word, position)| taking.assign(word, position));
    taking.assign(&column.top, end);
    code.branch(fits.clone(), taking.block, Vec::new());
    Some(fits.select(block, Expr::NULL))
}

/// A block that is not the last stays until `reset`.
pub fn drop(function: &mut Function, code: &mut Code, [control, block]: [Expr; 2]) -> Option<Expr> {
    let (column, mut dropping) = (Column::own(function, code, &control), code.inner());
    let [start, end] = column.header(&block);
    dropping.assign(&column.top, start.load());
    let is_last = block.is_nonzero().conditional(end.load().binary(Op::Eq, column.top.load()), false.into());
    code.branch(is_last, dropping.block, Vec::new());
    None
}

/// Gives back the block, and all after it.
pub fn reset(function: &mut Function, code: &mut Code, [control, block]: [Expr; 2]) -> Option<Expr> {
    let column = Column::own(function, code, &control);
    code.assign(&column.top, column.header(&block)[0].load());
    None
}
