//! Statements and control flow.

use crate::builder::{Builder, Value};
use crate::context::FunctionContext;
use crate::{arithmetic, calls, expressions, lines, no_wrap, omp};
use fortile_hir::{self as hir, Header, Op, Place, StmtKind, Ty, Unroll};
use fortile_source::Diagnostic;
use melior::ir::BlockRef;
use std::collections::HashMap;

/// The block of each label that is met so far.
#[derive(Default)]
pub struct Labels<'c>(HashMap<hir::Label, BlockRef<'c, 'c>>);

pub fn block<'m>(cx: &mut FunctionContext<'_, 'm>, block: &'m [hir::Stmt]) {
    block.iter().for_each(|statement| emit_statement(cx, statement));
}

fn emit_statement<'m>(cx: &mut FunctionContext<'_, 'm>, statement: &'m hir::Stmt) {
    lines::locate(cx, statement.site.span);
    match &statement.kind {
        StmtKind::Assign(target, value) => {
            let value = expressions::emit(cx, value);
            expressions::store(cx, target, value);
        }
        StmtKind::Call { result, callee, args } => {
            let value = calls::emit(cx, callee, args, result.as_ref().map(Place::ty));
            result.iter().zip(value).for_each(|(result, value)| expressions::store(cx, result, value));
        }
        StmtKind::If(..) if let Some((mask, place, value)) = statement.as_masked_store() => {
            expressions::store_where(cx, mask, place, value)
        }
        StmtKind::If(condition, then, otherwise) => {
            let (condition, [yes, no]) = (expressions::emit(cx, condition), [(); 2].map(|()| cx.code.new_block(&[])));
            let join = if otherwise.is_empty() { no } else { cx.code.new_block(&[]) };
            cx.code.fork(condition, [yes, no], &[], &[]);
            for (arm, body) in [(yes, then), (no, otherwise)].into_iter().filter(|arm| arm.0 != join) {
                cx.code.block = arm;
                block(cx, body);
                cx.code.jump(join, &[]);
            }
            cx.code.block = join;
        }
        StmtKind::Do(header, unroll, body) => counted_loop(cx, header, *unroll, body),
        StmtKind::Repeat(body) => {
            let start = cx.code.new_block(&[]);
            fall_into(cx.code, start);
            block(cx, body);
            leave_for(cx, start);
        }
        StmtKind::Label(label) => {
            let block = labelled(cx, *label);
            fall_into(cx.code, block);
        }
        StmtKind::Goto(label) => {
            let block = labelled(cx, *label);
            leave_for(cx, block);
        }
        StmtKind::Omp(construct) => omp::emit(cx, construct, statement.site.span),
        StmtKind::Nest(..) => {
            cx.diagnostics.push(Diagnostic::error(statement.site.span, "internal error: a loop nest has no construct"))
        }
    }
}

fn labelled<'c>(cx: &mut FunctionContext<'c, '_>, label: hir::Label) -> BlockRef<'c, 'c> {
    let block = cx.labels.0.get(&label).copied().unwrap_or_else(|| cx.code.new_block(&[]));
    *cx.labels.0.entry(label).or_insert(block)
}

fn fall_into<'c>(code: &mut Builder<'c>, block: BlockRef<'c, 'c>) {
    code.jump(block, &[]);
    code.block = block;
}

/// What follows cannot be reached until the next label. It stays behind a branch, since the translation of
/// `omp` regions expects each block to have a predecessor.
fn leave_for<'c>(cx: &mut FunctionContext<'c, '_>, block: BlockRef<'c, 'c>) {
    let (always, rest) = (cx.code.constant(1, Ty::BOOL), cx.code.new_block(&[]));
    if cx.gpu.is_some() {
        cx.code.jump(block, &[])
    } else {
        cx.code.fork(always, [block, rest], &[], &[])
    }
    cx.code.block = rest;
}

pub fn set_index<'c>(cx: &mut FunctionContext<'c, '_>, index: &Place, value: Value<'c>) {
    let value = arithmetic::convert(cx.code, value, Ty::I64, index.ty(), true);
    expressions::store(cx, index, value);
}

/// Whether the loop runs, and if so how often. That number has no sign, since the bounds may lie 2^63 or more apart.
fn trips<'c>(
    code: &mut Builder<'c>,
    [lower, upper, step]: [Value<'c>; 3],
    known_step: Option<i64>,
) -> (Value<'c>, Value<'c>) {
    let [zero, one] = [0, 1].map(|value| code.constant(value, Ty::I64));
    let (upward, downward) = ([lower, upper, step], [upper, lower, code.op("llvm.sub", &[zero, step], &[], Ty::I64)]);
    let [least, most, stride] = match known_step {
        Some(0..) => upward,
        Some(_) => downward,
        None => {
            let falls = arithmetic::apply(code, Op::Lt, &[step, zero], Ty::I64, false);
            [0, 1, 2].map(|part| code.op("llvm.select", &[falls, downward[part], upward[part]], &[], Ty::I64))
        }
    };
    let mut after_first = code.op("llvm.sub", &[most, least], &[], Ty::I64);
    if !matches!(known_step, Some(1 | -1)) {
        after_first = code.op("llvm.udiv", &[after_first, stride], &[], Ty::I64);
    }
    (
        arithmetic::apply(code, Op::Le, &[least, most], Ty::I64, false),
        code.op("llvm.add", &[after_first, one], &[], Ty::I64),
    )
}

/// Counts in 64 bits whatever the index's kind, and tests at the bottom, so that no bound overflows.
fn counted_loop<'c, 'm>(cx: &mut FunctionContext<'c, 'm>, header: &Header, unroll: Unroll, body: &'m [hir::Stmt]) {
    let [lower, upper, step] = [&header.lower, &header.upper, &header.step].map(|bound| expressions::emit(cx, bound));
    let (zero, word) = (cx.code.constant(0, Ty::I64), cx.code.ty(Ty::I64));
    let compute = |cx: &mut FunctionContext<'c, 'm>, op: Op, a: Value<'c>, b: Value<'c>| {
        arithmetic::apply(cx.code, op, &[a, b], Ty::I64, false)
    };
    let (runs, count) = trips(cx.code, [lower, upper, step], header.step.as_int());
    let [start, exit] = [&[word, word][..], &[]].map(|types| cx.code.new_block(types));
    cx.code.fork(runs, [start, exit], &[lower, zero], &[]);
    cx.code.block = start;
    let (carried, location) = (cx.code.arguments(), cx.code.location);
    set_index(cx, &header.index, carried[0]);
    block(cx, body);
    cx.code.location = location;
    let one = cx.code.constant(1, Ty::I64);
    let next = [
        no_wrap::without_overflow(cx.code, "add", carried[0], step),
        no_wrap::without_overflow(cx.code, "add", carried[1], one),
    ];
    let annotation = match unroll {
        Unroll::AsLlvmChooses => None,
        Unroll::Never => Some("unroll = <disable = true>"),
        Unroll::NorVectorise => {
            Some("vectorize = <disable = true>, interleave = <count = 1 : i32>, unroll = <disable = true>")
        }
        Unroll::Fully => Some("unroll = <full = true>"),
    };
    let annotation =
        annotation.map(|hints| ("loop_annotation", cx.code.parsed(format!("#llvm.loop_annotation<{hints}>"))));
    let goes_on = compute(cx, Op::Ne, next[1], count);
    cx.code.fork(goes_on, [start, exit], &next, annotation.as_slice());
    cx.code.block = exit;
    let trips = cx.code.op("llvm.select", &[runs, count, zero], &[], Ty::I64);
    let travelled = compute(cx, Op::Mul, trips, step);
    let end = cx.code.op("llvm.add", &[lower, travelled], &[], Ty::I64);
    let end = arithmetic::convert(cx.code, end, Ty::I64, header.index.ty(), false);
    expressions::store(cx, &header.index, end);
}
