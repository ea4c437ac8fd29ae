//! `where`.

use super::Array;
use super::overlap::Overlap;
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::storage::{designators, ownership};
use crate::{arrays, statements};
use fortile_tree::{self as tree, StmtKind as Source, Type};

/// `control` is the mask of the constructs around this one.
pub fn lower<'a>(cx: &mut Context<'a>, branches: &'a [tree::Branch], mut control: Option<Reference>) {
    if let ([(Some(mask), body)], None) = (branches, &control)
        && let [tree::Stmt { kind: Source::Assign(target, value), .. }] = &body[..]
        && !Overlap::of(cx).may_overwrite(target, mask)
    {
        let mask = arrays::evaluate(cx, mask);
        return assign_where(cx, target, value, &mask);
    }
    for (position, (mask, body)) in branches.iter().enumerate() {
        let active = match mask {
            None => control.clone().expect("'elsewhere' follows a mask"),
            Some(mask) => {
                let mask = arrays::evaluate(cx, mask);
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
                Source::Assign(target, value) => assign_where(cx, target, value, &Array::of(active.clone())),
                Source::Where(inner) => lower(cx, inner, Some(active.clone())),
                _ => statements::lower(cx, statement),
            });
        }
    }
}

fn assign_where<'a>(cx: &mut Context<'a>, target: &'a tree::Expr, value: &'a tree::Expr, mask: &Array<'a>) {
    let may_overlap = Overlap::of(cx).may_overwrite(target, value);
    let (mut source, target) = (arrays::evaluate(cx, value), designators::reference(cx, target));
    let copy = |cx: &mut Context<'a>, to: &Reference, from: &Array<'a>| {
        cx.each(&to.extents(), &mut |cx, indices| {
            let holds = mask.at(cx, indices).word();
            cx.when(holds, |cx| {
                let value = from.at(cx, indices);
                ownership::store(cx, &to.element(indices), value);
            });
        });
    };
    if may_overlap {
        let saved = cx.code.temporary(target.ty, target.size.clone(), &target.extents());
        ownership::initialise(cx, &saved);
        cx.defer(|cx| ownership::destroy(cx, &saved));
        copy(cx, &saved, &source);
        source = Array::of(saved);
    }
    copy(cx, &target, &source);
}
