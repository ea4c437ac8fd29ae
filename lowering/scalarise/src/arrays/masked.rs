//! `where`.

use super::overlap::Overlap;
use super::{Array, conformance};
use crate::calls::{self, Called};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::operand::{Invocation, Operand};
use crate::storage::{Binding, designators, ownership};
use crate::{arrays, statements};
use fortile_hir::Expr;
use fortile_tree::{self as tree, StmtKind as Source, Type};

/// `control` is the mask of the constructs around this one.
pub fn lower<'a>(cx: &mut Context<'a>, branches: &'a [tree::Branch], mut control: Option<Reference>) {
    if let ([(Some(mask), body)], None) = (branches, &control)
        && let [tree::Stmt { kind: Source::Assign(target, value), .. }] = &body[..]
        && !Overlap::of(cx).may_overwrite(target, mask)
    {
        let mask = arrays::evaluate(cx, Operand::of(mask));
        return assign_where(cx, Operand::of(target), Operand::of(value), &mask);
    }
    for (position, (mask, body)) in branches.iter().enumerate() {
        let active = match mask {
            None => control.clone().expect("'elsewhere' follows a mask"),
            Some(mask) => {
                let mask = arrays::evaluate(cx, Operand::of(mask));
                let [active, pending] = [(); 2].map(|()| cx.code.temporary(Type::Logical(1), 1.into(), &mask.extents));
                cx.each(&mask.extents, &mut |cx, indices| {
                    let is_open =
                        control.as_ref().map_or(true.into(), |control| control.element(indices).load().word());
                    let holds = cx.code.mutable("mask", false.into());
                    cx.when(is_open.clone(), |cx| {
                        let value = mask.at(cx, indices).word();
                        cx.code.set(&holds, value);
                    });
                    ownership::store(cx, &active.element(indices), Value::Plain(holds.load()));
                    if position + 1 < branches.len() {
                        ownership::store(cx, &pending.element(indices), Value::Plain(is_open.and(!holds.load())));
                    }
                });
                control = Some(pending);
                active
            }
        };
        for statement in body {
            cx.scoped(|cx| match &statement.kind {
                Source::Assign(target, value) => {
                    assign_where(cx, Operand::of(target), Operand::of(value), &Array::of(active.clone()))
                }
                Source::Call(call) => call_where(cx, Invocation::of(call), &Array::of(active.clone())),
                Source::Where(inner) => lower(cx, inner, Some(active.clone())),
                _ => statements::lower(cx, statement),
            });
        }
    }
}

fn assign_where<'a>(cx: &mut Context<'a>, target: Operand<'a>, value: Operand<'a>, mask: &Array<'a>) {
    let may_overlap = Overlap::of(cx).may_overwrite(&target, &value);
    let (mut source, target) = (arrays::evaluate(cx, value), designators::reference(cx, target));
    for other in [&source, mask] {
        conformance::check(cx, "the arrays and the mask of this assignment", &target.extents(), &other.extents);
    }
    if may_overlap {
        source = Array::of(saved_where(cx, &source, &target.extents(), mask));
    }
    copy_where(cx, &target, &source, mask);
}

/// A defined assignment.
fn call_where<'a>(cx: &mut Context<'a>, call: Invocation<'a>, mask: &Array<'a>) {
    let (called, [target, value]) = Called::of_assignment(cx, call);
    let (source, target) = (arrays::evaluate(cx, value), designators::reference(cx, target));
    let (target, extents) = (cx.code.pin(target.clone()), target.extents());
    let saved = saved_where(cx, &source, &extents, mask);
    each_where(cx, &extents, mask, |cx, indices| {
        calls::assignment(cx, &called, Binding::Direct(target.element(indices)), saved.element(indices));
    });
}

fn saved_where<'a>(cx: &mut Context<'a>, source: &Array<'a>, extents: &[Expr], mask: &Array<'a>) -> Reference {
    let saved = arrays::room_for(cx, source, extents);
    ownership::initialise(cx, &saved);
    cx.defer(|cx| ownership::destroy(cx, &saved));
    each_where(cx, extents, mask, |cx, indices| {
        let value = source.at(cx, indices);
        ownership::store_new(cx, &saved.element(indices), value);
    });
    saved
}

fn copy_where<'a>(cx: &mut Context<'a>, to: &Reference, from: &Array<'a>, mask: &Array<'a>) {
    each_where(cx, &to.extents(), mask, |cx, indices| {
        let value = from.at(cx, indices);
        ownership::store(cx, &to.element(indices), value);
    });
}

fn each_where<'a>(cx: &mut Context<'a>, extents: &[Expr], mask: &Array<'a>, body: impl Fn(&mut Context<'a>, &[Expr])) {
    cx.each(extents, &mut |cx, indices| {
        let holds = mask.at(cx, indices).word();
        cx.when(holds, |cx| body(cx, indices));
    });
}
