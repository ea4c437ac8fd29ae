//! Checks subscripts and substrings at run time.

use crate::context::Context;
use crate::emit::{Flow, Reference, Selection};
use fortile_hir::{Expr, Op, Routine, Ty};
use fortile_tree::{self as tree, ExprKind};

const MESSAGE_BYTES: i64 = 400;

/// `selected` is `array` under the subscripts of `designator`.
pub fn check_subscripts<'a>(cx: &mut Context<'a>, designator: &'a tree::Expr, array: &Reference, selected: &Reference) {
    let ExprKind::Index(base, subscripts) = &designator.kind else { unreachable!("only it has subscripts") };
    let is_assumed_size = base.whole().is_some_and(|id| cx.symbol(id).shape.is_assumed_size());
    for (position, (whole, chosen)) in array.dims.iter().zip(&selected.dims).take(subscripts.len()).enumerate() {
        let extent = whole.extent().filter(|_| !is_assumed_size || position + 1 < subscripts.len());
        let bounds = (whole.lower.clone(), extent.map(|extent| whole.lower.clone() + extent - 1));
        let what = format!("subscript {} of '{}'", position + 1, cx.program.describe(base));
        match &chosen.selection {
            Selection::Fixed(index) => check_within(cx, &what, index.clone(), &bounds),
            Selection::Range { first, step, extent } => cx.when(extent.clone().test(Op::Gt, 0), |cx| {
                check_within(cx, &what, first.clone(), &bounds);
                check_within(cx, &what, first.clone() + (extent.clone() - 1) * step.clone(), &bounds);
            }),
            Selection::Vector(vector) => cx.each(&vector.extents(), &mut |cx, indices| {
                check_within(cx, &what, vector.element(indices).place().load(), &bounds)
            }),
        }
    }
}

pub fn check_substring<'a>(cx: &mut Context<'a>, text: &'a tree::Expr, length: Expr, [first, last]: [Expr; 2]) {
    let (name, bounds) = (cx.program.describe(text), (1.into(), Some(length)));
    cx.when(first.clone().binary(Op::Le, last.clone()), |cx| {
        check_within(cx, &format!("the start of a substring of '{name}'"), first, &bounds);
        check_within(cx, &format!("the end of a substring of '{name}'"), last, &bounds);
    });
}

fn check_within(cx: &mut Context, what: &str, index: Expr, (lower, upper): &(Expr, Option<Expr>)) {
    let is_above = upper.clone().map_or(false.into(), |upper| index.clone().binary(Op::Gt, upper));
    let explain = |cx: &mut Context| {
        let last = if upper.is_some() { "%ld" } else { "*" };
        let format = cx.code.c_string(&format!("%s is %ld, outside its bounds %ld:{last}"));
        let (message, what) = (cx.code.buffer("message", MESSAGE_BYTES), cx.code.c_string(what));
        let numbers = [index.clone(), lower.clone(), upper.clone().unwrap_or(0.into())];
        cx.code.ask(Routine::Snprintf, [&[message.clone(), MESSAGE_BYTES.into(), format, what][..], &numbers].concat());
        cx.code.fatal_text(message);
    };
    cx.when(index.clone().binary(Op::Lt, lower.clone()).or(is_above), |cx| {
        // A device cannot put numbers into a message.
        let is_on_host = if cx.options.offloads { Expr::Op(Op::IsOnHost, Ty::BOOL, Vec::new()) } else { true.into() };
        cx.branch(is_on_host, explain, |cx| cx.code.fatal(&format!("{what} is outside its bounds")));
    });
}
