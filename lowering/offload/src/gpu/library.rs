//! The few functions of the host's libraries that generated code needs.
//!
//! Each thread allocates from its own arena, as from a stack. Any thread may free a block, which only marks it.

use super::word;
use fortile_hir::edit::{self, Code};
use fortile_hir::{Expr, Function, FunctionId, Header, Op, Origin, Place, Site, StmtKind, Ty, Unroll};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Malloc,
    Free,
    StartArena,
    LastInUse,
    Memmove,
    Memset,
    TrimmedLength,
    CompareText,
}

/// The words at the start of an arena.
const TOP: i64 = 0;
const LAST_BLOCK: i64 = 1;
const END: i64 = 2;
const ARENA_HEADER_BYTES: i64 = 32;
/// The words before a block.
const PREVIOUS: i64 = 0;
const STATE: i64 = 1;
const BLOCK_HEADER_BYTES: i64 = 16;
const IN_USE: i64 = 0x5553_4544_4850_4547;

fn define<const N: usize>(
    id: FunctionId,
    types: [Ty; N],
    build: impl FnOnce(&mut Function, &mut Code, [Expr; N]) -> Option<Expr>,
) -> Function {
    let (mut function, mut code) = (Function { id, ..Function::default() }, Code::new(Site::default()));
    let parameters = types.map(|ty| function.parameter("argument", ty));
    if let Some(value) = build(&mut function, &mut code, parameters) {
        let result = function.temporary("result", value.ty());
        code.assign(&result, value);
        function.result = result.as_var();
    }
    Function { body: code.block, ..function }
}

fn element(address: &Expr, position: Expr, ty: Ty) -> Place {
    edit::Scratch { base: address.clone(), ty, origin: Origin::Unknown }.at([(position, 1)]).into()
}

fn times(function: &mut Function, code: &mut Code, count: Expr, body: impl FnOnce(&mut Code, Expr)) {
    let (index, mut step) = (function.temporary("i", Ty::I64), code.inner());
    body(&mut step, index.load());
    let header = Header { index, lower: 0.into(), upper: count - 1, step: 1.into() };
    code.push(StmtKind::Do(Box::new(header), Unroll::default(), step.block));
}

/// Gives back the freed blocks at the top, and returns the one below them.
fn last_in_use(function: &mut Function, code: &mut Code, arena: &Expr) -> Expr {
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

fn malloc(function: &mut Function, code: &mut Code, [arena, bytes]: [Expr; 2]) -> Option<Expr> {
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

fn free(_: &mut Function, code: &mut Code, [memory]: [Expr; 1]) -> Option<Expr> {
    let (state, mut mark) = (word(&memory.clone().offset(-BLOCK_HEADER_BYTES), STATE, Ty::I64), code.inner());
    mark.assign(&state, 0.into());
    code.branch(
        memory.is_nonzero().conditional(state.load().test(Op::Eq, IN_USE), false.into()),
        mark.block,
        Vec::new(),
    );
    None
}

fn start_arena(_: &mut Function, code: &mut Code, [arena, bytes]: [Expr; 2]) -> Option<Expr> {
    for (position, value) in
        [(TOP, arena.clone().offset(ARENA_HEADER_BYTES)), (LAST_BLOCK, Expr::NULL), (END, arena.clone().offset(bytes))]
    {
        code.assign(&word(&arena, position, Ty::PTR), value);
    }
    None
}

fn memmove(function: &mut Function, code: &mut Code, [to, from, bytes]: [Expr; 3]) -> Option<Expr> {
    let [to_number, from_number] = [&to, &from].map(|address| address.clone().convert(Ty::I64));
    let distance = to_number.clone() - from_number.clone();
    let is_backward = distance.clone().test(Op::Gt, 0).and(distance.binary(Op::Lt, bytes.clone()));
    let mut copy = |ty: Ty, is_backward: bool| {
        let (count, mut copy) = (bytes.clone().binary(Op::Div, i64::from(ty.bytes).into()), Code::new(code.site));
        times(function, &mut copy, count.clone(), |step, number| {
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

fn memset(function: &mut Function, code: &mut Code, [to, value, bytes]: [Expr; 3]) -> Option<Expr> {
    times(function, code, bytes, |step, position| step.assign(&element(&to, position, Ty::I8), value.convert(Ty::I8)));
    None
}

/// The shorter text counts as padded with blanks.
fn compare_text(
    function: &mut Function,
    code: &mut Code,
    [one, other, one_bytes, other_bytes]: [Expr; 4],
) -> Option<Expr> {
    let order = function.temporary("order", Ty::I32);
    code.assign(&order, Expr::Int(0, Ty::I32));
    times(function, code, one_bytes.clone().max(other_bytes.clone()), |step, position| {
        let [a, b] = [(one, one_bytes), (other, other_bytes)].map(|(text, bytes)| {
            let letter = element(&text, position.clone(), Ty::I8).load().convert(Ty::I32).and(Expr::Int(0xff, Ty::I32));
            position.clone().binary(Op::Lt, bytes).conditional(letter, Expr::Int(b' '.into(), Ty::I32))
        });
        step.assign(&order, order.load().is_nonzero().select(order.load(), a - b));
    });
    Some(order.load())
}

fn trimmed_length(function: &mut Function, code: &mut Code, [text, bytes]: [Expr; 2]) -> Option<Expr> {
    let length = function.temporary("length", Ty::I64);
    code.assign(&length, 0.into());
    times(function, code, bytes, |step, position| {
        let is_blank = element(&text, position.clone(), Ty::I8).load().test(Op::Eq, b' '.into());
        step.assign(&length, is_blank.select(length.load(), position + 1));
    });
    Some(length.load())
}

impl Helper {
    pub fn link_name(self) -> &'static str {
        match self {
            Helper::Malloc => "fortile_malloc",
            Helper::Free => "fortile_free",
            Helper::StartArena => "fortile_start_arena",
            Helper::LastInUse => "fortile_last_in_use",
            Helper::Memmove => "fortile_memmove",
            Helper::Memset => "fortile_memset",
            Helper::TrimmedLength => "fortile_trimmed_length",
            Helper::CompareText => "fortile_compare_text",
        }
    }

    pub fn definition(self, id: FunctionId) -> Function {
        match self {
            Helper::Malloc => define(id, [Ty::PTR, Ty::I64], malloc),
            Helper::Free => define(id, [Ty::PTR], free),
            Helper::StartArena => define(id, [Ty::PTR, Ty::I64], start_arena),
            Helper::LastInUse => {
                define(id, [Ty::PTR], |function, code, [arena]| Some(last_in_use(function, code, &arena)))
            }
            Helper::Memmove => define(id, [Ty::PTR, Ty::PTR, Ty::I64], memmove),
            Helper::Memset => define(id, [Ty::PTR, Ty::I32, Ty::I64], memset),
            Helper::TrimmedLength => define(id, [Ty::PTR, Ty::I64], trimmed_length),
            Helper::CompareText => define(id, [Ty::PTR, Ty::PTR, Ty::I64, Ty::I64], compare_text),
        }
    }
}
