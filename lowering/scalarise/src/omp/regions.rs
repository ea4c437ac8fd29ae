//! Builds the constructs of HIR, and the calls of libomp that many of them share.

use crate::context::Context;
use crate::emit::{Builder, Flow};
use crate::jumps;
use fortile_hir::{self as hir, Expr, Routine, StmtKind};
use fortile_openmp::Leaf;
use fortile_tree as tree;
use fortile_tree::omp::Construct;

/// Whether a construct of this kind is cancelled somewhere inside it.
pub fn has_cancel(construct: &Construct) -> bool {
    let mut found = false;
    let names_it = |cancel: &Construct| {
        cancel.clauses.iter().any(|clause| clause.kind().cancelled_construct() == Some(construct.leaf))
    };
    let is_cancel = |inner: &tree::Stmt| match &inner.kind {
        tree::StmtKind::Omp(inner) => matches!(inner.leaf, Leaf::Cancel | Leaf::CancellationPoint) && names_it(inner),
        _ => false,
    };
    construct.body.iter().for_each(|statement| statement.walk(&mut |inner| found |= is_cancel(inner)));
    found
}

pub fn emit(code: &mut Builder, construct: hir::Construct) {
    code.emit(StmtKind::Omp(Box::new(construct)));
}

/// A construct around what `build` emits, which owns the variables that are made there.
pub fn enclose<'a>(
    cx: &mut Context<'a>,
    leaf: Leaf,
    clauses: Vec<hir::Clause>,
    source: &'a [tree::Stmt],
    build: impl FnOnce(&mut Context<'a>),
) -> hir::Construct {
    let first = cx.code.function.vars.len();
    let body = cx.apart(|cx| cx.capture(|cx| jumps::scope(cx, source, build)));
    let made = cx.code.function.vars.iter().skip(first).map(|(var, own)| hir::Place::Var(var, own.ty));
    let made = made.filter(|place| !cx.code.is_unchanging(&place.load())).filter_map(|place| place.as_var());
    hir::Construct {
        locals: made.filter(|&var| cx.omp.claimed.insert(var)).collect(),
        ..hir::Construct::new(leaf, clauses, body)
    }
}

pub fn inside<'a>(cx: &mut Context<'a>, leaf: Leaf, clauses: Vec<hir::Clause>, build: impl FnOnce(&mut Context<'a>)) {
    let built = enclose(cx, leaf, clauses, &[], build);
    emit(&mut cx.code, built);
}

pub fn barrier(cx: &mut Context) {
    inside(cx, Leaf::Barrier, Vec::new(), |_| {});
}

/// Only this kind of barrier makes libomp forget that a worksharing construct was cancelled.
pub fn forget_cancellation(code: &mut Builder, construct: &Construct) {
    if matches!(construct.leaf, Leaf::Do | Leaf::Sections) && has_cancel(construct) {
        let thread = current_thread(code);
        code.ask(Routine::CancelBarrier, thread.clone());
        // A thread that is still in there would take the cancellation of a later construct for this one's.
        code.run(Routine::TeamBarrier, thread);
    }
}

pub fn critical<'a>(cx: &mut Context<'a>, name: &str, build: impl FnOnce(&mut Context<'a>)) {
    let built = enclose(cx, Leaf::Critical, Vec::new(), &[], build);
    emit(&mut cx.code, hir::Construct { name: Some(name.into()), ..built });
}

/// The source location and the thread number that libomp's entry points take.
pub fn current_thread(code: &mut Builder) -> [Expr; 2] {
    const CALLED_FROM_KMPC: i64 = 2 << 32;
    let source = code.c_string(";unknown;unknown;0;0;;");
    let location = code.table("location", vec![CALLED_FROM_KMPC.into(), 0.into(), source]);
    [location.clone(), code.ask(Routine::GlobalThreadNumber, [location])]
}
