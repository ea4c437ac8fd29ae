//! Executable statements and control flow.

use crate::arrays::{assignment, forall, masked};
use crate::context::Context;
use crate::emit::{Flow, Value, arithmetic, int32};
use crate::intrinsics::subroutines;
use crate::operand::{Arguments, Control, Invocation, Operand};
use crate::storage::{allocation, associations, pointers, status, variables};
use crate::{calls, debugging, headers, io, jumps, nests, omp, values};
use fortile_hir::effects::is_speculable;
use fortile_hir::{Expr, Op, Routine, StmtKind, Ty};
use fortile_tree::{self as tree, StmtKind as Source};

pub fn block<'a>(cx: &mut Context<'a>, block: &'a [tree::Stmt]) {
    block.iter().for_each(|statement| lower(cx, statement));
}

pub fn lower<'a>(cx: &mut Context<'a>, statement: &'a tree::Stmt) {
    let outer = std::mem::replace(&mut cx.code.site.span, statement.span);
    // A clause may name an element that does not exist, as the first task of a chain does in `depend`.
    let (is_checked, outside) = (!matches!(statement.kind, Source::Omp(_)), (cx.checks_bounds, cx.checks_status));
    (cx.checks_bounds, cx.checks_status) =
        (is_checked && cx.options.checks_bounds, is_checked && cx.options.checks_status);
    debugging::around(cx, statement, |cx| {
        nests::within(cx, statement, |cx| {
            jumps::scope(cx, std::slice::from_ref(statement), |cx| by_kind(cx, statement))
        })
    });
    (cx.code.site.span, (cx.checks_bounds, cx.checks_status)) = (outer, outside);
}

fn by_kind<'a>(cx: &mut Context<'a>, statement: &'a tree::Stmt) {
    status::check_statement(cx, statement);
    match &statement.kind {
        Source::Assign(target, value) => assignment::lower(cx, Operand::of(target), Operand::of(value)),
        Source::PointerAssign(pointer, bounds, target) => {
            pointers::assign(cx, Operand::of(pointer), pointers::bounds(bounds), Operand::of(target))
        }
        Source::Call(call) if call.is_assignment => assignment::defined(cx, Invocation::of(call)),
        Source::Call(call) => calls::subroutine_call(cx, Invocation::of(call)),
        Source::Intrinsic(intrinsic, args) => subroutines::lower(cx, Arguments::of(*intrinsic, args)),
        Source::If(branches) => if_construct(cx, branches),
        Source::Select(selector, cases) => {
            let selector = values::evaluate(cx, Operand::of(selector)).map(|word| cx.code.freeze(word));
            select_case(cx, &selector, cases);
        }
        Source::Where(branches) => masked::lower(cx, branches, None),
        Source::Forall(..) => forall::lower(cx, statement),
        Source::Do(control, body) => {
            let header = headers::header(cx, Control::of(control));
            cx.counted_loop(header, |cx| block(cx, body));
        }
        Source::Repeat(body) => {
            let body = cx.nested(|cx| block(cx, body));
            cx.code.emit(StmtKind::Repeat(body));
        }
        Source::Associate(names, body) => {
            names.iter().for_each(|(name, selector)| associations::bind(cx, *name, Operand::of(selector)));
            block(cx, body);
        }
        Source::Block(variables, body) => {
            variables::declare(cx, variables, &mut |_, _| false);
            block(cx, body);
        }
        Source::Label(label) => jumps::place_label(cx, *label),
        Source::Goto(label) => jumps::jump(cx, *label),
        Source::Stop { is_error, code, quiet } => {
            stop(cx, *is_error, code.as_ref().map(Operand::of), quiet.as_ref().map(Operand::of))
        }
        Source::Allocate(allocate) => allocation::allocate(cx, allocate),
        Source::Deallocate(objects, status) => allocation::deallocate(cx, objects, status),
        Source::Io(io) => io::lower(cx, io),
        Source::Omp(construct) => omp::lower(cx, construct),
    }
}

fn if_construct<'a>(cx: &mut Context<'a>, branches: &'a [tree::Branch]) {
    match branches {
        [] => {}
        [(None, body), ..] => block(cx, body),
        [(Some(condition), body), rest @ ..] => {
            // Even a branch that cannot be taken may hold a label.
            let condition = cx.settled(|cx| short_circuit(cx, Operand::of(condition)));
            let (then, otherwise) = (cx.nested(|cx| block(cx, body)), cx.nested(|cx| if_construct(cx, rest)));
            cx.code.emit(StmtKind::If(condition, then, otherwise));
        }
    }
}

fn select_case<'a>(cx: &mut Context<'a>, selector: &Value, cases: &'a [tree::Case]) {
    let [case, rest @ ..] = cases else { return };
    let tests = case.values.iter().map(|value| case_test(cx, selector, value));
    let Some(is_chosen) = tests.reduce(|earlier, test| earlier.binary(Op::Or, test)) else {
        return block(cx, &case.body);
    };
    let then = cx.nested(|cx| block(cx, &case.body));
    let otherwise = cx.nested(|cx| select_case(cx, selector, rest));
    cx.code.emit(StmtKind::If(is_chosen, then, otherwise));
}

fn case_test<'a>(cx: &mut Context<'a>, selector: &Value, value: &'a tree::CaseValue) -> Expr {
    let mut compare = |op: Op, constant: &'a tree::Expr| {
        let constant = values::evaluate(cx, Operand::of(constant));
        arithmetic::binary(&mut cx.code, op, selector.clone(), constant)
    };
    match value {
        tree::CaseValue::Single(only) => compare(Op::Eq, only),
        tree::CaseValue::Range(first, last) => {
            let above = first.as_ref().map(|first| compare(Op::Ge, first));
            let below = last.as_ref().map(|last| compare(Op::Le, last));
            above.into_iter().chain(below).reduce(|a, b| a.binary(Op::And, b)).expect("a range has an end")
        }
    }
}

/// Programs lean on `present(x) .and. x > 0`, although the standard lets a compiler evaluate both sides.
fn short_circuit<'a>(cx: &mut Context<'a>, condition: Operand<'a>) -> Expr {
    let (operator, [left, right]) = match condition.into_connective() {
        Ok(parts) => parts,
        Err(other) => return values::plain(cx, other),
    };
    let (left, is_and) = (short_circuit(cx, left), *operator == tree::Operator::And);
    let mut value = Expr::NULL;
    let code = cx.nested(|cx| value = cx.settled(|cx| short_circuit(cx, right)));
    match (code.is_empty(), is_and) {
        (true, _) if is_speculable(&value) => left.binary(if is_and { Op::And } else { Op::Or }, value),
        (true, true) => left.conditional(value, false.into()),
        (true, false) => left.conditional(true.into(), value),
        (false, _) => {
            let result = cx.code.mutable("condition", left);
            cx.when(if is_and { result.load() } else { !result.load() }, |cx| {
                cx.code.extend(code);
                cx.code.set(&result, value);
            });
            result.load()
        }
    }
}

fn stop<'a>(cx: &mut Context<'a>, is_error: bool, code: Option<Operand<'a>>, quiet: Option<Operand<'a>>) {
    let quiet = quiet.map_or(false.into(), |quiet| values::plain(cx, quiet));
    match code.map_or(Value::Plain(int32(is_error.into())), |code| values::evaluate(cx, code)) {
        Value::Text(text, length, _) => cx.code.run(Routine::StopWithText, [text, length, is_error.into(), quiet]),
        number => cx.code.run(Routine::Stop, [number.word().convert(Ty::I32), is_error.into(), quiet]),
    }
}
