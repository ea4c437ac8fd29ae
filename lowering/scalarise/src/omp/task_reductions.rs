//! Reductions across tasks. libomp keeps a block for each thread: the original's descriptor, and then the copy.

use super::clauses::{Clauses, Environment};
use super::privates::{PrivateCopy, same_part};
use super::{operands, reductions, regions};
use crate::context::Context;
use crate::emit::{Dim, Reference, Selection, Slot, int32};
use crate::operand::Operand;
use crate::statements;
use crate::storage::{Binding, designators, ownership};
use fortile_hir::{self as hir, Expr, Op, Origin, Routine};
use fortile_openmp::{ClauseKind, Leaf, ReductionModifier};
use fortile_tree::omp::{Clause, Construct, Reducer};

/// Room for a descriptor of any rank.
const HEADER_BYTES: i64 = 448;

/// The copy in a thread's block, or anything else of its shape.
fn shaped_like(model: &Reference, address: Expr) -> Reference {
    Reference::scalar(address, model.ty, model.size.clone(), Origin::Unknown)
        .packed(model.extents().into_iter().map(|extent| (1.into(), extent)))
}

/// The table of `kmp_taskred_input_t`, after the number of its entries.
fn reduction_table<'a>(cx: &mut Context<'a>, items: Vec<(Reference, &'a Reducer)>) -> [Expr; 2] {
    let (count, mut words) = (items.len(), Vec::new());
    for (data, reducer) in items {
        let (ty, rank, number) = (data.ty, data.rank(), cx.code.module.helper_number());
        let described = move |block: &Expr| Slot::at(block.clone(), ty, rank).target();
        let own = move |block: &Expr| shaped_like(&described(block), block.clone().offset(HEADER_BYTES));
        let start = cx.helper(format!("reduction.start.{number}"), |cx, [block, descriptor]| {
            cx.code.copy_bytes(block.clone(), descriptor.clone(), Slot::at(descriptor, ty, rank).bytes().into());
            ownership::initialise(cx, &own(&block));
            reductions::set_to_identity(cx, reducer, &own(&block), &described(&block));
        });
        let end = cx.helper(format!("reduction.end.{number}"), |cx, [block]| ownership::destroy(cx, &own(&block)));
        let combine = cx.helper(format!("reduction.combine.{number}"), |cx, [total, block]| {
            reductions::combine_into(cx, reducer, &Reference { base: total, ..described(&block) }, &own(&block));
        });
        words.extend([data.address(), cx.code.descriptor(&data), data.bytes() + HEADER_BYTES]);
        words.extend([start, end, combine].map(Expr::Function).into_iter().chain([0.into()]));
    }
    [int32(count as i64), cx.code.table("reductions", words)]
}

pub fn taskgroup_construct<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (construct, reductions) = (clauses.construct, clauses.process_task_reduction());
    let kept = operands::hand_on(cx, clauses);
    taskgroup(cx, construct, &reductions, kept, |cx| statements::block(cx, &construct.body));
}

pub fn taskgroup<'a>(
    cx: &mut Context<'a>,
    construct: &'a Construct,
    reductions: &[&'a Clause],
    clauses: Vec<hir::Clause>,
    body: impl FnOnce(&mut Context<'a>),
) {
    let listed = reductions.iter().flat_map(|clause| clause.items.iter().zip(&clause.reducers));
    let items: Vec<_> =
        listed.map(|(item, reducer)| (designators::reference(cx, Operand::of(item)), reducer)).collect();
    let table = (!items.is_empty()).then(|| reduction_table(cx, items));
    let built = regions::enclose(cx, Leaf::Taskgroup, clauses, &construct.body, |cx| {
        if let Some([count, table]) = table {
            let [_, thread] = regions::current_thread(&mut cx.code);
            cx.code.ask(Routine::TaskReductionInit, [thread, count, table]);
        }
        body(cx);
    });
    regions::emit(&mut cx.code, built);
}

/// Lets the tasks in `body` take part in the reductions that have the `task` modifier.
pub fn with_task_modifier<'a>(
    cx: &mut Context<'a>,
    construct: &'a Construct,
    copies: &[PrivateCopy<'a>],
    body: impl FnOnce(&mut Context<'a>),
) {
    let own_part =
        |copy: &PrivateCopy<'a>| Some((same_part(&copy.private.data(), &copy.original.data()), copy.reducer?));
    let items: Vec<_> = copies
        .iter()
        .filter(|copy| copy.clause.is_reduction_with(ReductionModifier::Task))
        .filter_map(own_part)
        .collect();
    if items.is_empty() {
        return body(cx);
    }
    let (team, table) = (
        [&regions::current_thread(&mut cx.code)[..], &[int32((construct.leaf != Leaf::Parallel).into())]].concat(),
        reduction_table(cx, items),
    );
    cx.code.ask(Routine::TeamTaskReductionInit, [&team[..], &table].concat());
    body(cx);
    cx.code.run(Routine::TeamTaskReductionFinish, team);
}

/// Binds the items of `in_reduction`, and of a task loop's `reduction`, to the running thread's copies.
pub fn join_task_reductions<'a>(cx: &mut Context<'a>, environment: &Environment<'a>) {
    let clauses = environment.joined.iter().copied().chain(environment.clauses(ClauseKind::Reduction));
    for item in clauses.flat_map(|clause| &clause.items) {
        let (data, [_, thread]) =
            (designators::reference(cx, Operand::of(item)), regions::current_thread(&mut cx.code));
        let data = cx.code.pin(data);
        let block = cx.code.ask(Routine::TaskReductionCopy, [thread, Expr::NULL, data.address()]);
        // A team of one thread works on the original.
        let is_original = cx.code.freeze(block.clone().binary(Op::Eq, data.address()));
        let mut packed = shaped_like(&data, block.clone().offset(HEADER_BYTES)).strides().into_iter();
        let dim = |dim: &Dim| match &dim.selection {
            Selection::Range { first, extent, .. } => Dim::whole(
                first.clone(),
                extent.clone(),
                is_original.clone().select(dim.stride.clone(), packed.next().expect("one for each range")),
            ),
            Selection::Fixed(index) => Dim::whole(index.clone(), 1.into(), 0.into()),
            Selection::Vector(_) => unreachable!("the front end refuses these"),
        };
        if data
            .dims
            .iter()
            .any(|dim| matches!(&dim.selection, Selection::Range { step, .. } if step.as_int() != Some(1)))
        {
            cx.refuse(item.span, "a section with a stride in a task reduction");
        }
        let (dims, base) = (
            data.dims.iter().map(dim).collect(),
            is_original.clone().select(block.clone(), block.offset(HEADER_BYTES)),
        );
        let own = cx.code.pin(Reference { base, dims, origin: Origin::Unknown, ..data.clone() });
        cx.names.bind(item.root().expect("a variable"), Binding::Direct(own));
    }
}
