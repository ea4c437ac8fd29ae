//! The headers of counted loops.

use crate::context::Context;
use crate::emit::Flow;
use crate::storage::variables;
use crate::values;
use fortile_hir::{self as hir, Expr};
use fortile_tree::LoopControl;

pub fn bounds<'a>(cx: &mut Context<'a>, control: &'a LoopControl) -> [Expr; 3] {
    control.bounds().map(|bound| cx.settled(|cx| values::index(cx, bound)))
}

pub fn header<'a>(cx: &mut Context<'a>, control: &'a LoopControl) -> hir::Header {
    let [lower, upper, step] = bounds(cx, control);
    hir::Header { index: variables::lookup(cx, control.variable).data().place(), lower, upper, step }
}

/// For a loop whose index is its own.
pub fn fresh_header<'a>(cx: &mut Context<'a>, control: &'a LoopControl) -> hir::Header {
    let [lower, upper, step] = bounds(cx, control);
    hir::Header { index: variables::bind_register(cx, control.variable), lower, upper, step }
}
