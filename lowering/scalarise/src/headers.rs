//! The headers of counted loops.

use crate::context::Context;
use crate::emit::Flow;
use crate::operand::Control;
use crate::storage::variables;
use crate::values;
use fortile_hir::{self as hir, Expr};

pub fn bounds<'a>(cx: &mut Context<'a>, control: Control<'a>) -> [Expr; 3] {
    let [lower, upper, mut step] = control.bounds.map(|bound| cx.settled(|cx| values::index(cx, bound)));
    if cx.options.checks_steps && step.as_int().is_none() {
        step = cx.code.freeze(step);
        cx.when(step.clone().test(hir::Op::Eq, 0), |cx| cx.code.fatal("the step of a loop is zero"));
    }
    [lower, upper, step]
}

pub fn header<'a>(cx: &mut Context<'a>, control: Control<'a>) -> hir::Header {
    let (variable, [lower, upper, step]) = (control.variable, bounds(cx, control));
    hir::Header { index: variables::lookup(cx, variable).data().place(), lower, upper, step }
}

/// For a loop whose index is its own.
pub fn fresh_header<'a>(cx: &mut Context<'a>, control: Control<'a>) -> hir::Header {
    let (variable, [lower, upper, step]) = (control.variable, bounds(cx, control));
    hir::Header { index: variables::bind_register(cx, variable), lower, upper, step }
}
