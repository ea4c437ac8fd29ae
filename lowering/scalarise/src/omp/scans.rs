//! Loops with an `inscan` reduction.
//!
//! A team takes blocks of iterations in turn. Each thread runs the input phase of a block and keeps its running totals,
//! adds its sum to the original when its turn comes, and then runs the other phase.

use super::clauses::{Clauses, Environment};
use super::loops::{Loops, trip_count};
use super::privates::{self, Operands, PrivateCopy};
use super::reductions::{combine_copy, combine_into, set_to_identity, start};
use super::{operands, regions};
use crate::arrays::{Array, assignment};
use crate::context::Context;
use crate::emit::{Flow, Reference, Storage};
use crate::storage::variables;
use crate::{jumps, statements};
use fortile_hir::{self as hir, Expr, Header, Op, Routine, StmtKind, Ty};
use fortile_openmp::{ClauseKind, Leaf, ReductionModifier, Schedule, ScheduleKind, Terms};
use fortile_tree::effects::{Actions, Footprint};
use fortile_tree::omp::{Construct, Reducer};
use fortile_tree::{self as tree, Attrs, SymbolId};

/// The running totals of so many iterations stay in the nearest cache.
const LONGEST_BLOCK: i64 = 2048;

/// The two halves of a loop's body, where a block of iterations may run one and then the other.
pub struct Phases<'a> {
    input: &'a [tree::Stmt],
    output: &'a [tree::Stmt],
    directive: &'a Construct,
    is_exclusive: bool,
}

/// Nothing unless the team can share the loop.
pub fn phases<'a>(cx: &Context<'a>, construct: &'a Construct, loops: &Loops<'a>) -> Option<Phases<'a>> {
    let as_scan = |statement: &'a tree::Stmt| match &statement.kind {
        tree::StmtKind::Omp(own) if own.leaf == Leaf::Scan => Some(&**own),
        _ => None,
    };
    let (position, directive) = loops.body().iter().enumerate().find_map(|(at, own)| Some((at, as_scan(own)?)))?;
    let is_exclusive = directive.clause(ClauseKind::Exclusive).is_some();
    let (first, second) = (&loops.body()[..position], &loops.body()[position + 1..]);
    let scanning = construct.clauses.iter().filter(|clause| clause.is_reduction_with(ReductionModifier::Inscan));
    let totals: Vec<SymbolId> =
        scanning.clone().flat_map(|own| &own.items).map(tree::Expr::as_symbol).collect::<Option<_>>()?;
    let is_number = |&id: &SymbolId| {
        let symbol = cx.symbol(id);
        symbol.shape.rank() == 0 && symbol.data_type().is_plain() && !symbol.has(Attrs::INDIRECT | Attrs::OPTIONAL)
    };
    // OpenMP lets nothing but the totals pass from one half to the other, but a program may count on more.
    let [before, after] = [first, second].map(|half| cx.summaries.effects().footprint(half));
    let passes = |from: &Footprint, to: &Footprint, test: &dyn Fn(SymbolId) -> bool| {
        let is_changed = |id: SymbolId| from.actions_on(id).intersects(Actions::CHANGES) && !totals.contains(&id);
        to.named.keys().any(|&id| is_changed(id) && test(id))
    };
    let is_scalar = |id| cx.symbol(id).shape.rank() == 0;
    let are_apart =
        !passes(&before, &after, &|_| true) && !passes(&after, &before, &|id| is_exclusive || is_scalar(id));
    let is_closed = |half: &[tree::Stmt]| {
        let all = fortile_analysis::statements(half);
        let is_inside = |label| all.iter().any(|own| matches!(own.kind, tree::StmtKind::Label(here) if here == label));
        all.iter().flat_map(|own| own.jump_targets()).all(is_inside)
    };
    let is_plain = construct.leaf == Leaf::Do && loops.associated.len() == 1 && !loops.has_last && !cx.options.offloads;
    let is_builtin = scanning.flat_map(|own| &own.reducers).all(|own| matches!(own, Reducer::Builtin(_)));
    let (input, output) = if is_exclusive { (second, first) } else { (first, second) };
    (is_plain && is_builtin && totals.iter().all(is_number) && are_apart && is_closed(first) && is_closed(second))
        .then_some(Phases { input, output, directive, is_exclusive })
}

pub fn on_team<'a>(
    cx: &mut Context<'a>,
    environment: &Environment<'a>,
    clauses: &mut Clauses<'a>,
    loops: &Loops<'a>,
    phases: &Phases<'a>,
) {
    let (span, variable, mut kept) =
        (cx.code.site.span, loops.associated[0].0.variable, operands::hand_on(cx, clauses));
    kept.retain(|clause| clause.kind() == ClauseKind::Nowait);
    let in_turn = [Terms::Ordered(None), Terms::Schedule(Schedule::new(ScheduleKind::Static, Some(1.into())))];
    kept.extend(in_turn.map(|terms| hir::Clause::new(terms, span)));
    clauses.construct.wrapped().into_iter().for_each(|simd| drop(operands::with_clauses(cx, simd, operands::hand_on)));
    operands::with_clauses(cx, phases.directive, |_, own| own.process_scan());

    let bounds = loops.bounds[0].clone().map(|bound| cx.code.freeze(bound));
    let (count, threads) =
        (cx.code.freeze(trip_count(&bounds)), cx.code.ask(Routine::OmpGetNumThreads, []).convert(Ty::I64));
    let divided = |count: Expr, parts: Expr| (count + parts.clone() - 1).binary(Op::Div, parts);
    let length = cx.code.freeze(divided(count.clone(), threads).max(1.into()).min(LONGEST_BLOCK.into()));
    let operands = Operands { settled: vec![variable], ..Operands::default() };
    let copies = privates::private_copies(cx, environment, &operands, &Storage::Automatic);
    let totals: Vec<Total> = copies.iter().filter(|copy| copy.is_scanned()).map(|copy| Total::of(cx, copy)).collect();
    regions::inside(cx, Leaf::Do, kept, |cx| {
        let (block, index) = (cx.code.variable("block", Ty::I64), variables::bind_register(cx, variable));
        let body = cx.nested(|cx| {
            let first = cx.code.freeze(block.load() * length.clone());
            let own = cx.code.freeze((count.clone() - first.clone()).min(length.clone()));
            let each = |cx: &mut Context<'a>, half, around: &dyn Fn(&mut Context<'a>, &Total<'a>, &Expr, bool)| {
                cx.times(own.clone(), |cx, number| {
                    let value = bounds[0].clone() + (first.clone() + number.clone()) * bounds[2].clone();
                    cx.code.set(&index, value.narrow(index.ty()));
                    totals.iter().for_each(|total| around(cx, total, &number, true));
                    jumps::scope(cx, half, |cx| statements::block(cx, half));
                    totals.iter().for_each(|total| around(cx, total, &number, false));
                })
            };
            totals.iter().for_each(|total| set_to_identity(cx, total.reducer, &total.sum, &total.original));
            each(cx, phases.input, &|cx, total, number, is_before| match is_before {
                true => set_to_identity(cx, total.reducer, &total.private, &total.original),
                false => total.add_iteration(cx, number, phases.is_exclusive),
            });
            regions::inside(cx, Leaf::Ordered, Vec::new(), |cx| totals.iter().for_each(|total| total.hand_on(cx)));
            each(cx, phases.output, &|cx, total, number, is_before| {
                if is_before {
                    set(cx, &total.private, &total.earlier);
                    combine_into(
                        cx,
                        total.reducer,
                        &total.private,
                        &total.running.element(std::slice::from_ref(number)),
                    );
                }
            });
        });
        let header = Header { index: block, lower: 0.into(), upper: divided(count, length) - 1, step: 1.into() };
        cx.code.emit(StmtKind::Nest(vec![header], body));
    });
}

fn set(cx: &mut Context, target: &Reference, source: &Reference) {
    cx.code.set(&target.place(), source.place().load());
}

/// One variable of a scan, as a thread has it.
struct Total<'a> {
    reducer: &'a Reducer,
    original: Reference,
    private: Reference,
    /// Of the block so far, that after each of its iterations, and that of all blocks before it.
    sum: Reference,
    running: Reference,
    earlier: Reference,
}

impl<'a> Total<'a> {
    fn of(cx: &mut Context<'a>, copy: &PrivateCopy<'a>) -> Self {
        let (original, private) = (copy.original.data(), copy.private.data());
        let [sum, running, earlier] = [Vec::new(), vec![(0.into(), LONGEST_BLOCK.into())], Vec::new()]
            .map(|bounds| cx.code.object("total", private.ty, private.size.clone(), bounds, &Storage::Automatic));
        Total { reducer: copy.reducer.expect("a scan is a reduction"), original, private, sum, running, earlier }
    }

    fn add_iteration(&self, cx: &mut Context<'a>, number: &Expr, is_exclusive: bool) {
        let kept = self.running.element(std::slice::from_ref(number));
        if is_exclusive {
            set(cx, &kept, &self.sum);
        }
        combine_into(cx, self.reducer, &self.sum, &self.private);
        if !is_exclusive {
            set(cx, &kept, &self.sum);
        }
    }

    fn hand_on(&self, cx: &mut Context<'a>) {
        set(cx, &self.earlier, &self.original);
        combine_into(cx, self.reducer, &self.original, &self.sum);
    }
}

/// Where one thread runs the whole loop, with the running total in the original.
pub fn scanning<'a>(
    cx: &mut Context<'a>,
    copies: &[PrivateCopy<'a>],
    source: &'a [tree::Stmt],
    body: impl FnOnce(&mut Context<'a>),
) {
    let scans: Vec<PrivateCopy<'a>> = copies.iter().filter(|copy| copy.is_scanned()).cloned().collect();
    let is_exclusive = source.iter().any(|statement| match &statement.kind {
        tree::StmtKind::Omp(scan) => scan.clause(ClauseKind::Exclusive).is_some(),
        _ => false,
    });
    scan_phase(cx, &scans, !is_exclusive);
    let outer = std::mem::replace(&mut cx.omp.scans, scans);
    body(cx);
    let scans = std::mem::replace(&mut cx.omp.scans, outer);
    scans.iter().filter(|_| is_exclusive).for_each(|copy| combine_copy(cx, copy));
}

pub fn scan<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (scans, is_exclusive) = (cx.omp.scans.clone(), clauses.process_scan());
    scans.iter().filter(|_| !is_exclusive).for_each(|copy| combine_copy(cx, copy));
    scan_phase(cx, &scans, is_exclusive);
}

fn scan_phase<'a>(cx: &mut Context<'a>, scans: &[PrivateCopy<'a>], is_input: bool) {
    for copy in scans {
        let (original, private, exists) = copy.reduced_parts();
        if is_input {
            start(cx, copy)
        } else {
            cx.when(exists, |cx| assignment::copy_elements(cx, &private, &Array::of(original)))
        }
    }
}
