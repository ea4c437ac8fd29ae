//! Each construct, as the list of its clauses and its op.

use super::clause_processor::ClauseProcessor;
use super::ops::{self, Operands};
use super::{atomic, offload};
use crate::builder::Value;
use crate::context::FunctionContext;
use crate::{expressions, slots, statements};
use fortile_hir::effects::Effect;
use fortile_hir::{self as hir, ClauseKind, Construct, Leaf, StmtKind, VarId};
use fortile_openmp::Association;
use fortile_source::{Diagnostic, Span};
use std::collections::HashSet;

#[derive(Default)]
pub struct State<'m> {
    /// The outermost outlined construct around the current statement.
    outermost: Option<&'m Construct>,
}

impl<'c, 'm> ClauseProcessor<'_, 'c, 'm> {
    /// Processes the clauses that concern the construct, and names its op.
    fn process_all(&mut self, operands: &mut Operands<'c, 'm>) -> &'static str {
        type Method<'e, 'c, 'm> = fn(&mut ClauseProcessor<'e, 'c, 'm>, &mut Operands<'c, 'm>) -> bool;
        let (op, methods): (_, &[Method]) = match self.construct.leaf {
            Leaf::Parallel => (
                "omp.parallel",
                &[
                    Self::process_allocate,
                    Self::process_copyin,
                    Self::process_if,
                    Self::process_num_threads,
                    Self::process_private,
                    Self::process_proc_bind,
                    Self::process_reduction,
                ],
            ),
            Leaf::Do => (
                "omp.wsloop",
                &[
                    Self::process_allocate,
                    Self::process_nowait,
                    Self::process_order,
                    Self::process_ordered,
                    Self::process_private,
                    Self::process_reduction,
                    Self::process_schedule,
                ],
            ),
            Leaf::Simd => (
                "omp.simd",
                &[
                    Self::process_aligned,
                    Self::process_if,
                    Self::process_nontemporal,
                    Self::process_order,
                    Self::process_safelen,
                    Self::process_simdlen,
                ],
            ),
            Leaf::Loop => ("omp.loop", &[Self::process_bind, Self::process_order]),
            Leaf::Distribute => {
                ("omp.distribute", &[Self::process_allocate, Self::process_dist_schedule, Self::process_order])
            }
            Leaf::Teams => (
                "omp.teams",
                &[Self::process_allocate, Self::process_if, Self::process_num_teams, Self::process_thread_limit],
            ),
            Leaf::Sections => ("omp.sections", &[Self::process_allocate, Self::process_nowait]),
            Leaf::Section => ("omp.section", &[]),
            Leaf::Single => ("omp.single", &[Self::process_allocate, Self::process_copyprivate, Self::process_nowait]),
            Leaf::Master => ("omp.master", &[]),
            Leaf::Masked => ("omp.masked", &[Self::process_filter]),
            Leaf::Critical => ("omp.critical", &[Self::process_critical_name]),
            Leaf::Ordered => ("omp.ordered.region", &[Self::process_parallelization_level]),
            Leaf::Barrier => ("omp.barrier", &[]),
            Leaf::Flush => ("omp.flush", &[Self::process_flush_list]),
            Leaf::Cancel => ("omp.cancel", &[Self::process_cancel_directive, Self::process_if]),
            Leaf::CancellationPoint => ("omp.cancellation_point", &[Self::process_cancel_directive]),
            Leaf::Task => (
                "omp.task",
                &[
                    Self::process_affinity,
                    Self::process_allocate,
                    Self::process_depend,
                    Self::process_detach,
                    Self::process_final,
                    Self::process_if,
                    Self::process_mergeable,
                    Self::process_priority,
                    Self::process_private,
                    Self::process_untied,
                ],
            ),
            Leaf::Taskgroup => ("omp.taskgroup", &[Self::process_allocate]),
            Leaf::Taskwait => ("omp.taskwait", &[Self::process_depend, Self::process_nowait]),
            Leaf::Taskyield => ("omp.taskyield", &[]),
            Leaf::Target => (
                "omp.target",
                &[
                    Self::process_allocate,
                    Self::process_bare,
                    Self::process_device,
                    Self::process_has_device_addr,
                    Self::process_if,
                    Self::process_is_device_ptr,
                    Self::process_map,
                    Self::process_nowait,
                    Self::process_thread_limit,
                ],
            ),
            Leaf::TargetData => (
                "omp.target_data",
                &[
                    Self::process_device,
                    Self::process_if,
                    Self::process_map,
                    Self::process_use_device_addr,
                    Self::process_use_device_ptr,
                ],
            ),
            Leaf::TargetEnterData => (
                "omp.target_enter_data",
                &[
                    Self::process_depend,
                    Self::process_device,
                    Self::process_if,
                    Self::process_map,
                    Self::process_nowait,
                ],
            ),
            Leaf::TargetExitData => (
                "omp.target_exit_data",
                &[
                    Self::process_depend,
                    Self::process_device,
                    Self::process_if,
                    Self::process_map,
                    Self::process_nowait,
                ],
            ),
            Leaf::TargetUpdate => (
                "omp.target_update",
                &[
                    Self::process_depend,
                    Self::process_device,
                    Self::process_if,
                    Self::process_motion_clauses,
                    Self::process_nowait,
                ],
            ),
            other => unreachable!("'{}' is expanded before it gets here", other.name()),
        };
        for method in methods {
            method(self, operands);
        }
        op
    }

    /// The hint belongs to the declaration of the name.
    fn process_critical_name(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let mut declaration = Operands::default();
        self.process_hint(&mut declaration);
        let name = self.construct.name.as_ref().map(|name| {
            self.cx
                .declarations
                .declare_once(self.cx.code, name, "omp.critical.declare", |_| (declaration.attributes, Vec::new()))
        });
        operands.attributes.extend(name.map(|name| ("name", name)));
        name.is_some()
    }
}

fn process_clauses<'c, 'm>(
    cx: &mut FunctionContext<'c, 'm>,
    construct: &'m Construct,
) -> (&'static str, Operands<'c, 'm>) {
    let (mut processor, mut operands) = (ClauseProcessor::new(cx, construct), Operands::default());
    let op = processor.process_all(&mut operands);
    processor.finish();
    (op, operands)
}

pub fn emit<'c, 'm>(cx: &mut FunctionContext<'c, 'm>, construct: &'m Construct, span: Span) {
    match construct.leaf {
        Leaf::Atomic => return atomic::emit(cx, construct),
        Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute => return loop_construct(cx, construct, span),
        // One thread's lanes already keep the order of the iterations.
        Leaf::Ordered
            if construct.clause(ClauseKind::Simd).is_some() && construct.clause(ClauseKind::Threads).is_none() =>
        {
            return slots::with_slots(cx, locals(construct), |cx| statements::block(cx, &construct.body));
        }
        _ => {}
    }
    let (op, mut operands) = process_clauses(cx, construct);
    if construct.leaf.is_for_device() && cx.options.offloads {
        let at = cx.sources.position(span).map(|at| format!("{}:{}", at.path.display(), at.line));
        operands.attributes.push((offload::PLACE, cx.code.string(&at.unwrap_or_default())));
        operands.attributes.extend(construct.name.as_ref().map(|record| (offload::REGION, cx.code.symbol(record))));
    }
    if construct.leaf.association() == Association::Standalone && construct.leaf != Leaf::Section {
        return ops::build(cx, op, &operands, None);
    }
    let body = |cx: &mut FunctionContext<'c, 'm>, private: Vec<(VarId, Option<Value<'c>>)>| {
        slots::with_slots(cx, [locals(construct), private].concat(), |cx| {
            if !operands.prologue.is_empty() {
                statements::block(cx, operands.prologue);
                cx.code.effect("omp.barrier", &[], &[]);
            }
            statements::block(cx, &construct.body);
        });
        cx.code.effect("omp.terminator", &[], &[]);
    };
    let outermost = cx.omp.outermost;
    cx.omp.outermost = outermost.or(Some(construct).filter(|construct| construct.is_outlined()));
    let mut region = |cx: &mut FunctionContext<'c, 'm>, private| match construct.is_outlined() {
        true => slots::scope(cx, |cx| {
            let unchanging = copy_unchanging(cx, construct);
            slots::with_slots(cx, unchanging, |cx| body(cx, private));
        }),
        false => body(cx, private),
    };
    ops::build(cx, op, &operands, Some(&mut region));
    cx.omp.outermost = outermost;
}

/// Gives each thread its own copy of the shared scalars that nothing can change, so that they stay in registers.
fn copy_unchanging<'c, 'm>(
    cx: &mut FunctionContext<'c, 'm>,
    construct: &'m Construct,
) -> Vec<(VarId, Option<Value<'c>>)> {
    let function = cx.function;
    let (Leaf::Parallel, Some(outermost), 1..) = (construct.leaf, cx.omp.outermost, cx.options.level) else {
        return Vec::new();
    };
    let has_tasks = function
        .body
        .iter()
        .any(|statement| statement.any(|inner| inner.as_construct().is_some_and(|inner| inner.leaf == Leaf::Task)));
    let mut changing: HashSet<VarId> = outermost.private_copies().chain(construct.private_copies()).collect();
    for statement in &outermost.body {
        statement.walk_effects(&mut |effect| {
            if let Effect::Sets(place) | Effect::Addresses(place) = effect {
                changing.extend(place.as_var());
            }
        });
    }
    let mut copies = Vec::new();
    for (var, place) in construct.captured().into_iter().filter_map(|place| Some((place.as_var()?, place))) {
        if !changing.contains(&var) && (function.vars[var].is_temporary || !has_tasks) {
            let (value, copy) = (expressions::emit(cx, &place.load()), slots::alloca(cx, place.ty()));
            cx.code.effect("llvm.store", &[value, copy], &[]);
            copies.push((var, Some(copy)));
        }
    }
    copies
}

/// The wrappers hold nothing but each other, so all their operands come first.
fn loop_construct<'c, 'm>(cx: &mut FunctionContext<'c, 'm>, outermost: &'m Construct, span: Span) {
    let chain: Vec<&Construct> =
        std::iter::successors(Some(outermost), |outer| outer.body.first()?.as_construct()).collect();
    let [hir::Stmt { kind: StmtKind::Nest(headers, body), .. }] = &chain[chain.len() - 1].body[..] else {
        return cx.diagnostics.push(Diagnostic::error(span, "internal error: a loop construct has no loop nest"));
    };
    let mut wrappers: Vec<_> = chain.iter().map(|leaf| process_clauses(cx, leaf)).collect();
    let mut nest = Operands::default();
    ClauseProcessor::new(cx, outermost).process_collapse(headers, &mut nest);
    for (_, operands) in wrappers.iter_mut().filter(|_| chain.len() > 1) {
        operands.attributes.push(("omp.composite", cx.code.unit()));
    }
    let outer = cx.hints.nontemporal.clone();
    cx.hints.nontemporal.extend(wrappers.iter().flat_map(|wrapper| &wrapper.1.nontemporal));
    let mut iteration = |cx: &mut FunctionContext<'c, 'm>| {
        let mut region = |cx: &mut FunctionContext<'c, 'm>, _| {
            headers
                .iter()
                .zip(cx.code.arguments())
                .for_each(|(header, value)| statements::set_index(cx, &header.index, value));
            statements::block(cx, body);
            cx.code.effect("omp.yield", &[], &[]);
        };
        ops::build(cx, "omp.loop_nest", &nest, Some(&mut region));
    };
    slots::with_slots(cx, chain.iter().flat_map(|leaf| locals(leaf)).collect(), |cx| {
        wrap(cx, &wrappers, &mut iteration)
    });
    cx.hints.nontemporal = outer;
}

fn wrap<'c, 'm>(
    cx: &mut FunctionContext<'c, 'm>,
    wrappers: &[(&str, Operands<'c, 'm>)],
    innermost: &mut dyn FnMut(&mut FunctionContext<'c, 'm>),
) {
    let Some(((op, operands), inner)) = wrappers.split_first() else { return innermost(cx) };
    ops::build(
        cx,
        op,
        operands,
        Some(&mut |cx, private| slots::with_slots(cx, private, |cx| wrap(cx, inner, innermost))),
    );
}

fn locals<'c>(construct: &Construct) -> Vec<(VarId, Option<Value<'c>>)> {
    construct.locals.iter().map(|&var| (var, None)).collect()
}
