//! The worksharing constructs that have no loop.

use super::clauses::{Clauses, Environment};
use super::last_values::{self, Stamps};
use super::privates::{self, Operands, PrivateCopy};
use super::regions::{self, has_cancel};
use super::{broadcast, operands, reductions, task_reductions};
use crate::arrays::constructors;
use crate::context::Context;
use crate::emit::Storage;
use crate::storage::variables;
use crate::{nests, statements};
use fortile_hir::{self as hir, Place, StmtKind};
use fortile_openmp::{ClauseKind, Leaf, Terms};
use fortile_source::Span;
use fortile_tree as tree;
use fortile_tree::omp::Construct;

fn waits(construct: &Construct) -> bool {
    construct.clause(ClauseKind::Nowait).is_none()
}

/// Code after the construct changes the originals, so its closing barrier moves behind that code.
pub fn closing_barrier(
    span: Span,
    construct: &Construct,
    has_code_after: bool,
    clauses: &mut Vec<hir::Clause>,
) -> bool {
    let moves = has_code_after && waits(construct);
    // A cancelled construct needs its own barrier too.
    if moves && !has_cancel(construct) {
        clauses.push(hir::Clause::new(Terms::Nowait, span));
    }
    moves
}

fn shared_copies<'a>(cx: &mut Context<'a>, environment: &Environment<'a>) -> Vec<PrivateCopy<'a>> {
    let copies = privates::private_copies(cx, environment, &Operands::default(), &Storage::Automatic);
    privates::protect_originals(cx, &copies);
    copies
}

pub fn sections<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (construct, environment) = (clauses.construct, clauses.process_data_sharing());
    let (mut clauses, copies) = (operands::hand_on(cx, clauses), shared_copies(cx, &environment));
    let stamps = Stamps::start(&mut cx.code, &copies);
    let needs_barrier =
        closing_barrier(cx.code.site.span, construct, copies.iter().any(|copy| copy.reducer.is_some()), &mut clauses);
    task_reductions::with_task_modifier(cx, construct, &copies, |cx| {
        regions::inside(cx, Leaf::Sections, clauses, |cx| {
            for (number, section) in construct.body.iter().enumerate() {
                regions::inside(cx, Leaf::Section, Vec::new(), |cx| {
                    stamps.around(cx, (number as i64).into(), |cx| {
                        nests::within(cx, section, |cx| statements::block(cx, section.blocks()[0]))
                    });
                    if number + 1 == construct.body.len() {
                        last_values::copy_out(cx, &copies);
                    }
                });
            }
        });
    });
    regions::forget_cancellation(&mut cx.code, construct);
    reductions::combine_reductions(cx, &copies);
    stamps.copy_out_latest(cx, true);
    if needs_barrier {
        regions::barrier(cx);
    }
}

pub fn single<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (construct, environment, broadcasts) =
        (clauses.construct, clauses.process_data_sharing(), clauses.process_copyprivate());
    let mut clauses = operands::hand_on(cx, clauses);
    for clause in broadcasts {
        let mut items = Vec::new();
        for id in clause.items.iter().filter_map(tree::Expr::root) {
            let (variable, presence) = (variables::lookup(cx, id), cx.names.presence(id));
            items.push(broadcast::broadcast_item(cx, &cx.symbol(id).name, variable, presence));
        }
        clauses.push(hir::Clause::listing(Terms::Copyprivate, items, clause.span));
    }
    let built = regions::enclose(cx, Leaf::Single, clauses, &construct.body, |cx| {
        privates::private_copies(cx, &environment, &Operands::default(), &Storage::Automatic);
        statements::block(cx, &construct.body);
    });
    regions::emit(&mut cx.code, built);
}

pub fn scope_construct<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    clauses.process_allocate();
    let (construct, copies) = (clauses.construct, shared_copies(cx, &clauses.process_data_sharing()));
    task_reductions::with_task_modifier(cx, construct, &copies, |cx| statements::block(cx, &construct.body));
    reductions::combine_reductions(cx, &copies);
    if !clauses.process_nowait() {
        regions::barrier(cx);
    }
}

/// An array assignment with no temporary is shared out by its outermost loop; one thread runs anything else.
pub fn workshare<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let construct = clauses.construct;
    for (position, statement) in construct.body.iter().enumerate() {
        let is_last = position + 1 == construct.body.len();
        let clauses = if is_last { operands::hand_on(cx, clauses) } else { Vec::new() };
        let first_var = cx.code.function.vars.len();
        let mut built = regions::enclose(cx, Leaf::Single, clauses, &[], |cx| statements::lower(cx, statement));
        let is_scalar_setup = |statement: &hir::Stmt| match &statement.kind {
            StmtKind::Assign(Place::Var(var, _), _) => u32::from(var.into_raw()) as usize >= first_var,
            _ => false,
        };
        if let [setup @ .., hir::Stmt { kind: StmtKind::Do(header, _, body), site }] = &built.body[..]
            && setup.iter().all(is_scalar_setup)
            && let tree::StmtKind::Assign(target, value) = &statement.kind
            && target.rank > 0
            && !value.any(constructors::is_call)
        {
            let nest = StmtKind::Nest(vec![(**header).clone()], body.clone()).at(*site);
            cx.code.extend(setup.iter().cloned());
            // What the setup reads may be an element that the loop sets.
            if !setup.is_empty() {
                regions::barrier(cx);
            }
            built.locals.retain(|var| {
                !setup.iter().any(|statement| statement.targets()[0].as_var() == Some(*var))
                    || !cx.omp.claimed.remove(var)
            });
            (built.leaf, built.body) = (Leaf::Do, vec![nest]);
        }
        regions::emit(&mut cx.code, built);
    }
    if construct.body.is_empty() && !clauses.process_nowait() {
        regions::barrier(cx);
    }
}
