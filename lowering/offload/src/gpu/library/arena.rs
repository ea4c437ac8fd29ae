//! Each thread allocates from its own arena, as from a stack. Any thread may free a block, which only marks it.

use super::BLOCK_HEADER_BYTES;
use crate::gpu::word;
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, Op, StmtKind, Ty};

/// The words at the start of an arena.
const TOP: i64 = 0;
const LAST_BLOCK: i64 = 1;
const END: i64 = 2;
const ARENA_HEADER_BYTES: i64 = 32;
/// The words before a block.
const PREVIOUS: i64 = 0;
const STATE: i64 = 1;
const IN_USE: i64 = 0x5553_4544_4850_4547;

/// Gives back the freed blocks at the top, and returns the one below them.
pub fn last_in_use(function: &mut Function, code: &mut Code, arena: &Expr) -> Expr {
    let (last, done, mut step) = (word(arena, LAST_BLOCK, Ty::PTR), function.new_label(), code.inner());
    let is_kept = last
        .load()
        .test(Op::Eq, 0)
        .conditional(true.into(), word(&last.load(), STATE, Ty::I64).load().test(Op::Eq, IN_USE));
    step.branch(is_kept, vec![StmtKind::Goto(done).at(code.site)], Vec::new());
    step.assign(&word(arena, TOP, Ty::PTR), last.load());
    step.assign(&last, word(&last.load(), PREVIOUS, Ty::PTR).load());
    code.push(StmtKind::Repeat(step.block));
    code.push(StmtKind::Label(done));
    last.load()
}

pub fn malloc(function: &mut Function, code: &mut Code, [arena, bytes]: [Expr; 2]) -> Option<Expr> {
    let (last, top) = (last_in_use(function, code, &arena), word(&arena, TOP, Ty::PTR));
    let (block, size) = (code.save(function, "block", top.load()), (bytes + 15).and((-16).into()) + BLOCK_HEADER_BYTES);
    let room = word(&arena, END, Ty::I64).load() - block.clone().convert(Ty::I64);
    let (fits, mut take) = (code.save(function, "fits", size.clone().binary(Op::Le, room)), code.inner());
    take.assign(&word(&block, PREVIOUS, Ty::PTR), last);
    take.assign(&word(&block, STATE, Ty::I64), IN_USE.into());
    take.assign(&word(&arena, LAST_BLOCK, Ty::PTR), block.clone());
    take.assign(&top, block.clone().offset(size));
    code.branch(fits.clone(), take.block, Vec::new());
    Some(fits.select(block.offset(BLOCK_HEADER_BYTES), Expr::NULL))
}

pub fn free(_: &mut Function, code: &mut Code, [memory]: [Expr; 1]) -> Option<Expr> {
    let (state, mut mark) = (word(&memory.clone().offset(-BLOCK_HEADER_BYTES), STATE, Ty::I64), code.inner());
    mark.assign(&state, 0.into());
    code.branch(
        memory.is_nonzero().conditional(state.load().test(Op::Eq, IN_USE), false.into()),
        mark.block,
        Vec::new(),
    );
    None
}

pub fn start_arena(_: &mut Function, code: &mut Code, [arena, bytes]: [Expr; 2]) -> Option<Expr> {
    for (position, value) in
        [(TOP, arena.clone().offset(ARENA_HEADER_BYTES)), (LAST_BLOCK, Expr::NULL), (END, arena.clone().offset(bytes))]
    {
        code.assign(&word(&arena, position, Ty::PTR), value);
    }
    None
}
