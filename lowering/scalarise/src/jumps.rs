//! Labels, and jumps that clean up the scopes that they leave.

use crate::context::Context;
use crate::emit::Flow;
use fortile_hir::{self as hir, StmtKind};
use fortile_tree as tree;
use std::collections::HashMap;

/// The labels of one procedure's body.
#[derive(Default)]
pub struct Labels<'a> {
    numbers: HashMap<tree::Label, hir::Label>,
    /// The statements of the open scopes, each with its depth in the builder.
    bodies: Vec<(usize, &'a [tree::Stmt])>,
}

fn holds(body: &[tree::Stmt], label: tree::Label) -> bool {
    let mut found = false;
    for statement in body {
        statement.walk(&mut |inner| found |= matches!(inner.kind, tree::StmtKind::Label(here) if here == label));
    }
    found
}

fn number(cx: &mut Context, label: tree::Label) -> hir::Label {
    *cx.labels.numbers.entry(label).or_insert_with(|| cx.code.function.new_label())
}

/// A scope that a jump to a label in `body` does not leave.
pub fn scope<'a>(cx: &mut Context<'a>, body: &'a [tree::Stmt], build: impl FnOnce(&mut Context<'a>)) {
    cx.scoped(|cx| {
        cx.labels.bodies.push((cx.code.depth(), body));
        build(cx);
        cx.labels.bodies.pop();
    });
}

pub fn place_label(cx: &mut Context, label: tree::Label) {
    let label = number(cx, label);
    cx.code.emit(StmtKind::Label(label));
}

pub fn jump(cx: &mut Context, label: tree::Label) {
    // Once there is nothing more to clean up, the search for the label can stop.
    let mut bodies = cx.labels.bodies.iter().rev();
    let kept = bodies.find(|&&(depth, body)| !cx.code.has_cleanups_within(depth) || holds(body, label));
    let (depth, label) = (kept.map_or(0, |kept| kept.0), number(cx, label));
    cx.code.jump_out(depth, label);
}
