//! `atomic`, and the cross-iteration dependences of `ordered`.

use super::clauses::Clauses;
use super::loops::{Loops, trip_count};
use super::{operands, regions};
use crate::context::Context;
use crate::emit::{Flow, int32};
use crate::operand::{Control, Operand};
use crate::storage::{designators, variables};
use crate::{headers, statements, values};
use fortile_hir::{self as hir, Expr, Kind, Op, Routine, Ty};
use fortile_openmp::{ClauseKind, Doacross, Leaf};
use fortile_tree::SymbolId;
use fortile_tree::omp::Construct;

pub fn atomic<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let construct = clauses.construct;
    let Some(atomic) = &construct.atomic else {
        // A pointer is a whole descriptor.
        clauses.process_locked_atomic();
        return regions::critical(cx, ".atomic", |cx| statements::block(cx, &construct.body));
    };
    atomic.operands.iter().for_each(|(id, value)| variables::bind_value(cx, *id, Operand::of(value)));
    let (target, old) =
        (designators::reference(cx, Operand::of(&atomic.target)).place(), variables::bind_register(cx, atomic.old));
    let mut new_value = None;
    let code = cx.nested(|cx| {
        new_value = atomic.new_value.as_ref().map(|value| values::plain(cx, Operand::of(value)).convert(old.ty()))
    });
    if old.ty().kind == Kind::Complex || old.ty().is_wide() {
        // The machine has no atomic operation that is wide enough for every kind.
        clauses.process_locked_atomic();
        regions::critical(cx, ".atomic", |cx| {
            cx.code.set(&old, target.load());
            cx.code.extend(code);
            new_value.into_iter().for_each(|value| cx.code.set(&target, value));
        });
    } else {
        if !code.is_empty() {
            cx.refuse(construct.span, "an atomic update with a power that is not constant");
        }
        let clauses = operands::hand_on(cx, clauses);
        let atomic = Some(hir::Atomic { target, old, new_value, captures: !atomic.captures.is_empty() });
        regions::emit(
            &mut cx.code,
            hir::Construct { atomic, ..hir::Construct::new(Leaf::Atomic, clauses, Vec::new()) },
        );
    }
    statements::block(cx, &atomic.captures);
}

pub fn start_doacross<'a>(cx: &mut Context<'a>, construct: &'a Construct, loops: &Loops<'a>) {
    let Some(depth) = construct.count(ClauseKind::Ordered) else { return };
    let own: Vec<_> = loops.associated[..depth]
        .iter()
        .map(|found| (found.0.variable, headers::bounds(cx, Control::of(found.0)).map(|bound| cx.code.freeze(bound))))
        .collect();
    // libomp is given iteration numbers, since it refuses many empty and one-trip ranges.
    let dimensions =
        own.iter().flat_map(|(_, bounds)| [0.into(), (trip_count(bounds) - 1).max(0.into()), 1.into()]).collect();
    let ([location, thread], dimensions) =
        (regions::current_thread(&mut cx.code), cx.code.table("dimensions", dimensions));
    cx.code.run(Routine::DoacrossInit, [location, thread, int32(depth as i64), dimensions]);
    cx.omp.doacross.push(own);
}

pub fn finish_doacross<'a>(cx: &mut Context<'a>, construct: &'a Construct) {
    if construct.count(ClauseKind::Ordered).is_some() {
        cx.omp.doacross.pop();
        let thread = regions::current_thread(&mut cx.code);
        cx.code.run(Routine::DoacrossFinish, thread);
    }
}

pub fn doacross_step<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let loops = cx.omp.doacross.last().cloned().unwrap_or_default();
    for step in clauses.process_doacross() {
        let (entry, iteration): (_, Vec<Expr>) = match step {
            Doacross::Source => (
                Routine::DoacrossPost,
                loops.iter().map(|own| variables::lookup(cx, own.0).data().place().load().convert(Ty::I64)).collect(),
            ),
            Doacross::Sink(indices) => {
                (Routine::DoacrossWait, indices.iter().map(|index| values::index(cx, Operand::of(index))).collect())
            }
        };
        let number = |(index, (_, [lower, _, step])): (Expr, &(SymbolId, [Expr; 3]))| {
            let distance = index - lower.clone();
            distance
                .clone()
                .binary(Op::Rem, step.clone())
                .is_nonzero()
                .select((-1).into(), distance.binary(Op::Div, step.clone()))
        };
        let ([location, thread], iteration) = (
            regions::current_thread(&mut cx.code),
            cx.code.table("iteration", iteration.into_iter().zip(&loops).map(number).collect()),
        );
        cx.code.run(entry, [location, thread, iteration]);
    }
}
