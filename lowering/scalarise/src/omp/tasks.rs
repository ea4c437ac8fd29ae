//! `task` and `taskloop`.

use super::clauses::{Clauses, Division, Environment};
use super::last_values::{self, Stamps};
use super::privates::{self, PrivateCopy};
use super::{dependences, loops, operands, regions, task_reductions};
use crate::context::Context;
use crate::emit::{Flow, Storage, int32};
use crate::operand::Operand;
use crate::{jumps, statements, values};
use fortile_hir::{self as hir, Expr, Op, Place, Role, Routine, StmtKind, Ty};
use fortile_openmp::{ClauseKind, Leaf, Terms};

/// Without `grainsize` or `num_tasks`.
const TASKS_FOR_EACH_THREAD: i64 = 4;

/// A task with the data environment of a construct, which need not be `task`.
pub fn in_task<'a>(
    cx: &mut Context<'a>,
    environment: &Environment<'a>,
    mut clauses: Vec<hir::Clause>,
    body: impl FnOnce(&mut Context<'a>, &[PrivateCopy<'a>]),
) {
    let operands = privates::private_operands(cx, environment, true, &mut clauses);
    // The task may start after its creator has returned, so it owns its copies from its creation on.
    let (copies, cleanup) = cx.withholding(|cx| privates::private_copies(cx, environment, &operands, &Storage::Heap));
    let mut built = regions::enclose(cx, Leaf::Task, clauses, &environment.construct.body, |cx| {
        let end = (!cleanup.is_empty()).then(|| (cx.code.depth(), cx.code.function.new_label()));
        let outer = std::mem::replace(&mut cx.omp.task_end, end);
        cx.defer(|cx| cx.code.extend(cleanup));
        // A task that is cancelled before it starts is still run, but only to free what it owns.
        let is_discarded = cx.code.ask(Routine::TaskIsDiscarded, []);
        cx.when(!is_discarded, |cx| {
            jumps::scope(cx, &environment.construct.body, |cx| {
                task_reductions::join_task_reductions(cx, environment);
                body(cx, &copies);
            })
        });
        end.into_iter().for_each(|(_, label)| cx.code.emit(StmtKind::Label(label)));
        cx.omp.task_end = outer;
    });
    let vars = &cx.code.function.vars;
    let is_own = |place: &Place| place.as_var().is_some_and(|var| vars[var].is_temporary && vars[var].buffer.is_none());
    let item =
        |place: Place| hir::Item { name: "temporary".into(), address: place.address(), role: Role::Private(place) };
    let items = built.captured().into_iter().filter(is_own).map(item).collect();
    built.clauses.push(hir::Clause::listing(Terms::Firstprivate, items, cx.code.site.span));
    regions::emit(&mut cx.code, built);
}

/// For `cancel taskgroup` and its cancellation point. The dialect's ops would leave the task with its copies unfreed.
pub fn leave_if_cancelled<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>, (depth, end): (usize, hir::Label)) {
    const TASKGROUP: i64 = 4;
    let conditions = operands::hand_on(cx, clauses).into_iter().filter(|clause| clause.kind() == ClauseKind::If);
    let cancels = conditions
        .filter_map(|clause| clause.terms.value().cloned())
        .fold(Expr::from(clauses.construct.leaf == Leaf::Cancel), Expr::and);
    let args = [&regions::current_thread(&mut cx.code)[..], &[int32(TASKGROUP)]].concat();
    let leave_by = |cx: &mut Context<'a>, routine: Routine| {
        let is_cancelled = cx.code.ask(routine, args.clone()).is_nonzero();
        cx.when(is_cancelled, |cx| cx.code.jump_out(depth, end));
    };
    cx.branch(cancels, |cx| leave_by(cx, Routine::Cancel), |cx| leave_by(cx, Routine::CancellationPoint));
}

pub fn task_construct<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (construct, environment) = (clauses.construct, clauses.process_data_sharing());
    let kept = operands::hand_on(cx, clauses);
    match construct.clause(ClauseKind::Detach) {
        Some(detach) => dependences::detached_task(cx, &environment, kept, &detach.items[0]),
        None => in_task(cx, &environment, kept, |cx, _| statements::block(cx, &construct.body)),
    }
}

pub fn taskloop<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (construct, environment, loops) =
        (clauses.construct, clauses.process_data_sharing(), loops::analyse(cx, clauses));
    if let Some(simd) = construct.wrapped() {
        operands::with_clauses(cx, simd, |_, simd| simd.process_simd_permissions());
    }
    let (count, last_indices) = (cx.code.freeze(loops.count()), loops::last_indices(cx, construct, &loops.associated));
    let (tasks, strict_grain) = match clauses.process_grainsize() {
        Division::Exactly(grain) => {
            let grain = values::index(cx, Operand::of(grain));
            ((count.clone() + grain.clone() - 1).binary(Op::Div, grain.clone()), Some(grain))
        }
        Division::AtLeast(grain) => (count.clone().binary(Op::Div, values::index(cx, Operand::of(grain))), None),
        Division::Tasks(wanted) => (values::index(cx, Operand::of(wanted)), None),
        Division::Unspecified => {
            (cx.code.ask(Routine::OmpGetNumThreads, []).convert(Ty::I64) * TASKS_FOR_EACH_THREAD, None)
        }
    };
    let is_whole = loops.is_partial() && loops.has_last;
    let tasks = cx.code.freeze(if is_whole { 1.into() } else { tasks.max(1.into()) }.min(count.clone()));
    let latest = last_values::latest_stamps(cx, construct);
    let strict_grain = strict_grain.filter(|_| !is_whole).map(|grain| cx.code.freeze(grain));
    let start_of = |task: Expr| match &strict_grain {
        Some(grain) => (task * grain.clone()).min(count.clone()),
        None => {
            task.clone() * count.clone().binary(Op::Div, tasks.clone())
                + task.min(count.clone().binary(Op::Rem, tasks.clone()))
        }
    };
    let has_group = !clauses.process_nogroup();
    let mut clauses = operands::hand_on(cx, clauses);
    clauses
        .iter_mut()
        .flat_map(|clause| clause.terms.values_mut())
        .for_each(|value| *value = cx.code.freeze(value.clone()));
    let create = |cx: &mut Context<'a>| {
        cx.times(tasks.clone(), |cx, task| {
            let [start, end] = [task.clone(), task + 1].map(|task| cx.code.freeze(start_of(task)));
            in_task(cx, &environment, clauses, |cx, copies| {
                let (stamps, linear) = (Stamps::start(&mut cx.code, copies), loops::linear_starts(cx, copies));
                let cursor = loops.row_cursor(&mut cx.code);
                loops.bind_inner_indices(cx);
                cx.times(end.clone() - start.clone(), |cx, offset| {
                    loops.unflatten(cx, cursor.as_ref(), start.clone() + offset.clone());
                    loops.iteration(cx, copies, &stamps, &linear, start.clone() + offset);
                });
                stamps.copy_out_later(cx, &latest);
                cx.when(end.binary(Op::Eq, count.clone()), |cx| loops.finish_last(cx, copies, &last_indices));
            });
        });
    };
    if has_group {
        let reductions: Vec<_> = environment.clauses(ClauseKind::Reduction).collect();
        task_reductions::taskgroup(cx, construct, &reductions, Vec::new(), create)
    } else {
        create(cx)
    }
}
