//! Checks subscripts and substrings at run time.

use crate::context::Context;
use crate::emit::{Dim, Flow, Reference, Selection};
use fortile_hir::{Expr, Op, Routine, Ty};
use fortile_tree as tree;

const MESSAGE_BYTES: i64 = 400;

/// The array or the string whose bounds are checked.
pub struct Subject {
    name: String,
    is_assumed_size: bool,
}

impl Subject {
    /// Nothing if the current statement is not checked.
    pub fn to_check(cx: &Context, designator: &tree::Expr) -> Option<Subject> {
        cx.checks_bounds.then(|| Subject {
            name: cx.program.describe(designator),
            is_assumed_size: designator.whole().is_some_and(|id| cx.symbol(id).shape.is_assumed_size()),
        })
    }

    /// `selected` has a subscript for each of `dims`.
    pub fn check_subscripts(&self, cx: &mut Context, dims: &[Dim], selected: &Reference) {
        for (position, (whole, chosen)) in dims.iter().zip(&selected.dims).enumerate() {
            let extent = whole.extent().filter(|_| !self.is_assumed_size || position + 1 < dims.len());
            let bounds = (whole.lower.clone(), extent.map(|extent| whole.lower.clone() + extent - 1));
            let what = format!("subscript {} of '{}'", position + 1, self.name);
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

    pub fn check_substring(&self, cx: &mut Context, length: Expr, [first, last]: [Expr; 2]) {
        let (name, bounds) = (&self.name, (1.into(), Some(length)));
        cx.when(first.clone().binary(Op::Le, last.clone()), |cx| {
            check_within(cx, &format!("the start of a substring of '{name}'"), first, &bounds);
            check_within(cx, &format!("the end of a substring of '{name}'"), last, &bounds);
        });
    }
}

fn check_within(cx: &mut Context, what: &str, index: Expr, (lower, upper): &(Expr, Option<Expr>)) {
    let is_above = upper.clone().map_or(false.into(), |upper| index.clone().binary(Op::Gt, upper));
    let explain = |cx: &mut Context| {
        let last = if upper.is_some() { "%ld" } else { "*" };
        let format = cx.code.c_string(&format!("%s is %ld, outside its bounds %ld:{last}"));
        let (message, what) = (cx.code.buffer("message", MESSAGE_BYTES), cx.code.c_string(&what.replace('%', "%%")));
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
