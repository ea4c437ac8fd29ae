//! The properties of statements that the strategies weigh. None of them bears on correctness.

use crate::analysis::strides::is_dense;
use crate::model::{Access, Model, Statement};
use fortile_hir::{Expr, Kind, Op, Place};

/// How many lines of the first cache may have the same low address bits.
pub const WAYS: usize = 8;

/// How an access moves as one loop advances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Still,
    Contiguous,
    Strided,
}

pub fn motion(model: &Model, access: &Access, depth: usize) -> Motion {
    let Place::Memory(memory) = &access.place else {
        return if depth < access.subscripts.len() { Motion::Contiguous } else { Motion::Still };
    };
    let moves = |position: usize| access.subscripts[position].as_ref().is_none_or(|subscript| subscript.uses(depth));
    let is_unit = || access.subscripts[0].as_ref().is_some_and(|first| first.coefficient(depth).abs() == 1);
    match (0..access.subscripts.len()).filter(|&position| moves(position)).collect::<Vec<_>>()[..] {
        _ if memory.base.mentions(model.iterators[depth]) => Motion::Strided,
        [] => Motion::Still,
        [0] if is_dense(memory) && is_unit() => Motion::Contiguous,
        _ => Motion::Strided,
    }
}

/// How many of the statement's accesses jump through memory along a loop.
pub fn strided(model: &Model, statement: &Statement, depth: usize) -> usize {
    statement.accesses.iter().filter(|access| motion(model, access, depth) == Motion::Strided).count()
}

pub fn is_affine(statement: &Statement) -> bool {
    statement.accesses.iter().all(|access| access.subscripts.iter().all(Option::is_some))
}

/// Whether each iteration of the loop writes elements of its own.
pub fn looks_parallel(model: &Model, statement: &Statement, depth: usize) -> bool {
    statement.writes().all(|write| motion(model, write, depth) != Motion::Still) && !recurs(statement, depth)
}

/// Whether the loop adds to, or otherwise updates, one real number, in an order that LLVM must keep.
pub fn sums_in_order(model: &Model, statement: &Statement, depth: usize) -> bool {
    // What an iteration sets before it reads it is scratch.
    let is_updated = |write: &Access| {
        statement.accesses.iter().find(|access| access.has_same_element(write)).is_some_and(|first| !first.is_write)
    };
    let is_real = |write: &Access| matches!(write.ty().kind, Kind::Real | Kind::Complex);
    statement.writes().any(|write| is_real(write) && motion(model, write, depth) == Motion::Still && is_updated(write))
        && !any_expression(statement, |part| matches!(part, Expr::Op(Op::Regroup, ..)))
}

/// Whether an iteration of the loop reads the element that one shortly before it wrote.
pub fn recurs(statement: &Statement, depth: usize) -> bool {
    let trails = |write: &Access, read: &Access| {
        let mut is_behind = false;
        for (written, used) in write.subscripts.iter().zip(&read.subscripts) {
            let (Some(written), Some(used)) = (written, used) else { return false };
            match (written.clone() - used.clone()).as_constant() {
                Some(0) => {}
                Some(distance) if distance * written.coefficient(depth) > 0 => is_behind = true,
                _ => return false,
            }
        }
        is_behind
    };
    statement.writes().any(|write| statement.reads().any(|read| read.array == write.array && trails(write, read)))
}

pub fn any_expression(statement: &Statement, mut test: impl FnMut(&Expr) -> bool) -> bool {
    statement.body.iter().any(|part| part.any(|inner| inner.expressions().into_iter().any(|expr| expr.any(&mut test))))
}

/// The size of the widest number that the statement computes with, apart from its subscripts.
pub fn widest_bytes(statement: &Statement) -> i64 {
    let mut widest = statement.accesses.iter().map(|access| access.ty().alignment()).max().unwrap_or(4);
    any_expression(statement, |part| {
        widest = widest.max(if part.ty().kind == Kind::Real { part.ty().bytes } else { 0 });
        false
    });
    widest.into()
}

/// Whether this many streams through memory, a stride apart, fall into enough sets of the first cache to stay there.
pub fn spreads_over_cache(stride: Expr, streams: usize) -> Expr {
    const WAY_BYTES: i64 = 4096;
    match streams.div_ceil(WAYS).next_power_of_two() as i64 {
        1 => true.into(),
        sets => stride.and(((2 * WAY_BYTES / sets).max(64) - 1).into()).is_nonzero(),
    }
}
