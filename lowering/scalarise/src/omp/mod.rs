//! OpenMP constructs. What the `omp` dialect can say of plain scalars stays a clause; the rest becomes ordinary code.

mod allocators;
mod broadcast;
mod clauses;
mod declarations;
mod dependences;
mod flattening;
mod last_values;
mod loops;
mod maps;
mod operands;
mod passing;
mod privates;
mod reductions;
mod regions;
mod scans;
mod state;
mod synchronisation;
mod target;
mod task_reductions;
mod tasks;
mod teams;
mod usage;
mod worksharing;

pub use declarations::declare_target;
pub use state::State;

use crate::context::Context;
use crate::emit::{Flow, Value, int32, text};
use crate::operand::Operand;
use crate::{statements, values};
use clauses::Clauses;
use fortile_hir::{self as hir, ClauseKind, Leaf, Routine, StmtKind};
use fortile_openmp::Severity;
use fortile_tree::omp::Construct;

pub fn lower<'a>(cx: &mut Context<'a>, construct: &'a Construct) {
    operands::with_clauses(cx, construct, |cx, clauses| cx.rebinding(|cx| lower_leaf(cx, clauses)));
}

fn lower_leaf<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let construct = clauses.construct;
    match construct.leaf {
        Leaf::Parallel if let Some(distribute) = loops::distributed_loop(construct) => {
            operands::with_clauses(cx, distribute, |cx, distribute| {
                loops::distributed_parallel(cx, clauses, distribute)
            })
        }
        Leaf::Parallel | Leaf::Teams => teams::lower(cx, clauses, |cx| statements::block(cx, &construct.body)),
        Leaf::Do | Leaf::Simd | Leaf::Distribute | Leaf::Loop => loops::lower(cx, clauses),
        Leaf::Sections => worksharing::sections(cx, clauses),
        Leaf::Single => worksharing::single(cx, clauses),
        Leaf::Scope => worksharing::scope_construct(cx, clauses),
        Leaf::Workshare => worksharing::workshare(cx, clauses),
        Leaf::Task => tasks::task_construct(cx, clauses),
        Leaf::Taskloop => tasks::taskloop(cx, clauses),
        Leaf::Taskgroup => task_reductions::taskgroup_construct(cx, clauses),
        Leaf::Target => target::lower(cx, clauses),
        Leaf::TargetData => target::lower_data(cx, clauses),
        Leaf::Atomic => synchronisation::atomic(cx, clauses),
        Leaf::Scan => scans::scan(cx, clauses),
        Leaf::Ordered if construct.clause(ClauseKind::Doacross).is_some() => {
            synchronisation::doacross_step(cx, clauses)
        }
        Leaf::Cancel | Leaf::CancellationPoint
            if let (Some(end), Some(_)) = (cx.omp.task_end, construct.clause(ClauseKind::Taskgroup)) =>
        {
            tasks::leave_if_cancelled(cx, clauses, end)
        }
        Leaf::Error => error_directive(cx, clauses),
        Leaf::Unroll => unrolled(cx, clauses),
        Leaf::Depobj => dependences::depend_object(cx, clauses),
        Leaf::Allocators => allocators::own_allocators(cx, clauses),
        _ => {
            let (kept, list) = (
                operands::hand_on(cx, clauses),
                construct.list.iter().map(|item| operands::named_item(cx, item)).collect(),
            );
            let built = regions::enclose(cx, construct.leaf, kept, &construct.body, |cx| {
                statements::block(cx, &construct.body)
            });
            regions::emit(&mut cx.code, hir::Construct { name: construct.name.clone(), list, ..built });
        }
    }
}

fn error_directive<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    clauses.process_at();
    let is_warning = clauses.process_severity() == Severity::Warning;
    let ([location, _], end) = (regions::current_thread(&mut cx.code), Value::Text(cx.code.c_string(""), 1.into(), 1));
    let message = clauses
        .process_message()
        .map(|text| values::evaluate(cx, Operand::of(text)))
        .map_or(end.clone(), |text| text::concatenate(&mut cx.code, text, end));
    cx.code.run(Routine::ErrorDirective, [location, int32(if is_warning { 1 } else { 2 }), message.word()]);
}

fn unrolled<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let amount = if clauses.process_full() { hir::Unroll::Fully } else { hir::Unroll::AsLlvmChooses };
    let mut block = cx.capture(|cx| statements::block(cx, &clauses.construct.body));
    if let Some(StmtKind::Do(_, unroll, _)) =
        block.iter_mut().map(|statement| &mut statement.kind).rfind(|kind| matches!(kind, StmtKind::Do(..)))
    {
        *unroll = amount;
    }
    cx.code.extend(block);
}
