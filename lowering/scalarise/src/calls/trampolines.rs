//! Addresses for internal procedures that use their host's variables.
//!
//! Each call of the host borrows a stub, which loads a pointer to those variables and jumps to the procedure. Stubs
//! come a page at a time, and each reads its two words from the same place in the next page. So no memory is ever both
//! writable and executable, and the stack need not be executable at all.

use crate::context::Context;
use crate::emit::{Flow, int32, word};
use fortile_hir::{self as hir, Expr, Op, Place, Routine, Ty};

const PAGE: i64 = 4096;
/// `mov r10, [rip + 4089]`, `jmp [rip + 4091]`, and padding that traps.
const STUB: [u8; 16] = [0x4c, 0x8b, 0x15, 0xf9, 0x0f, 0, 0, 0xff, 0x25, 0xfb, 0x0f, 0, 0, 0xcc, 0xcc, 0xcc];
/// From `sys/mman.h`.
const READ_AND_WRITE: i64 = 3;
const READ_AND_EXECUTE: i64 = 5;
const PRIVATE_AND_ANONYMOUS: i64 = 0x22;

/// The host's variables; or, while the stub is unused, the next such stub.
fn link(stub: &Expr) -> Place {
    word(&stub.clone().offset(PAGE), 0, Ty::PTR)
}

fn destination(stub: &Expr) -> Place {
    word(&stub.clone().offset(PAGE), 1, Ty::PTR)
}

/// Each thread has its own list, so none needs a lock.
fn first_unused(cx: &mut Context) -> Place {
    let module = &mut cx.code.module;
    let list = hir::Global { is_thread_local: true, ..hir::Global::of_words(".trampolines".into(), vec![0.into()]) };
    word(&Expr::Global(*module.trampolines.get_or_insert_with(|| module.hir.globals.alloc(list))), 0, Ty::PTR)
}

fn give_back(cx: &mut Context, stub: &Expr) {
    let first = first_unused(cx);
    cx.code.set(&link(stub), first.load());
    cx.code.set(&first, stub.clone());
}

fn add_page(cx: &mut Context) {
    let request =
        [Expr::NULL, (2 * PAGE).into(), int32(READ_AND_WRITE), int32(PRIVATE_AND_ANONYMOUS), int32(-1), 0.into()];
    let page = cx.code.ask(Routine::MapMemory, request);
    cx.when(page.clone().convert(Ty::I64).test(Op::Eq, -1), |cx| cx.code.fatal("out of memory"));
    let (code, size) = (cx.code.module.constant(STUB.into()), STUB.len() as i64);
    cx.times((PAGE / size).into(), |cx, number| {
        let stub = cx.code.freeze(page.clone().offset(number * size));
        cx.code.copy_bytes(stub.clone(), code, size.into());
        give_back(cx, &stub);
    });
    let refused = cx.code.ask(Routine::ProtectMemory, [page, PAGE.into(), int32(READ_AND_EXECUTE)]).is_nonzero();
    cx.when(refused, |cx| cx.code.fatal("this system forbids the code that passing an internal procedure takes"));
}

/// A stub that calls `entry` with `host`, and lasts as long as the current scope.
pub fn borrow(cx: &mut Context, entry: hir::FunctionId, host: Expr) -> Expr {
    let (first, refill) = (first_unused(cx), cx.helper("trampolines.page".into(), |cx, []| add_page(cx)));
    cx.when(first.load().test(Op::Eq, 0), |cx| drop(cx.code.call(refill.into(), Vec::new(), None)));
    let stub = cx.code.freeze(first.load());
    cx.code.set(&first, link(&stub).load());
    cx.code.set(&link(&stub), host);
    cx.code.set(&destination(&stub), Expr::Function(entry));
    cx.defer(|cx| give_back(cx, &stub));
    stub
}

/// Where the stubs of a procedure jump to.
pub fn entry_of(cx: &mut Context, procedure: hir::FunctionId) -> hir::FunctionId {
    let name = format!("{}.entry", cx.code.module.hir.link_name(procedure));
    cx.code.module.declare(&name)
}

/// It is like the procedure, which is already defined, but takes the host's variables in the stub's register.
pub fn define_entry(cx: &mut Context, procedure: hir::FunctionId) {
    let model = cx.code.module.hir.function(procedure).expect("it is defined first");
    let parameters: Vec<Ty> = model.parameters.iter().map(|&var| model.vars[var].ty).collect();
    let result = model.result.map(|var| model.vars[var].ty);
    let entry = entry_of(cx, procedure);
    cx.function(entry, |cx| {
        let args = parameters.into_iter().map(|ty| cx.code.parameter("argument", ty)).collect();
        cx.code.function.result = cx.code.call(procedure.into(), args, result).and_then(|value| value.as_var());
        cx.code.function.has_static_chain = true;
    });
}
