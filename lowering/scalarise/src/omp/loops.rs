//! Loop constructs.

use super::clauses::{Clauses, Environment};
use super::flattening::{Flat, final_value};
use super::last_values::{self, Stamps};
use super::privates::{self, PrivateCopy};
use super::{operands, reductions, regions, scans, synchronisation, task_reductions, teams, worksharing};
use crate::context::Context;
use crate::emit::{Flow, Storage, product};
use crate::operand::{Control, Operand};
use crate::storage::variables;
use crate::{headers, statements, values};
use fortile_hir::{self as hir, Expr, Header, Op, Place, Routine, StmtKind, Ty};
use fortile_openmp::{Binding, ClauseKind, Leaf, Monotonicity, Schedule, ScheduleKind, Terms};
use fortile_source::Span;
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{self as tree, Attrs, LoopControl};

/// A chunk that holds any loop whole.
const WHOLE_LOOP: i64 = 1 << 40;

/// The loops of a construct, with their bounds evaluated before any variable is private.
pub struct Loops<'a> {
    pub associated: Vec<(&'a LoopControl, &'a [tree::Stmt])>,
    /// Of the perfectly nested, rectangular loops among the collapsed ones. The rest run inside an iteration.
    pub bounds: Vec<[Expr; 3]>,
    /// If there is one, `bounds` are those of a single loop over iteration numbers.
    pub flat: Option<Flat>,
    collapsed: usize,
    /// Whether some value of the last iteration is used after the loops.
    pub has_last: bool,
}

fn keeps_last_value(clause: &Clause) -> bool {
    matches!(clause.kind(), ClauseKind::Lastprivate | ClauseKind::Linear) && !clause.is_implicit
}

/// The `distribute` of `distribute parallel do`.
pub fn distributed_loop(parallel: &Construct) -> Option<&Construct> {
    match &parallel.body[..] {
        [tree::Stmt { kind: tree::StmtKind::Omp(inner), .. }]
            if inner.leaf == Leaf::Distribute && inner.is_combined =>
        {
            Some(inner)
        }
        _ => None,
    }
}

pub fn trip_count([lower, upper, step]: &[Expr; 3]) -> Expr {
    (upper.clone() - lower.clone() + step.clone()).binary(Op::Div, step.clone()).max(0.into())
}

impl<'a> Loops<'a> {
    pub fn count(&self) -> Expr {
        product(&self.bounds.iter().map(trip_count).collect::<Vec<_>>())
    }

    /// How many of the loops are shared out.
    pub fn depth(&self) -> usize {
        self.flat.as_ref().map_or(self.bounds.len(), |flat| flat.final_values.len())
    }

    pub fn is_partial(&self) -> bool {
        self.depth() < self.collapsed
    }

    pub fn body(&self) -> &'a [tree::Stmt] {
        self.associated[self.depth() - 1].1
    }

    /// The associated loops that run inside an iteration have private indices too.
    pub fn bind_inner_indices(&self, cx: &mut Context<'a>) {
        for (control, _) in &self.associated[self.depth()..] {
            variables::bind_register(cx, control.variable);
        }
    }

    /// The body, as the iteration with this number from zero.
    pub fn iteration(
        &self,
        cx: &mut Context<'a>,
        copies: &[PrivateCopy<'a>],
        stamps: &Stamps<'a>,
        linear: &[(Place, Expr, Expr)],
        number: Expr,
    ) {
        // Where an iteration holds whole loops, one thread runs them all, and the body keeps the variable in step.
        cx.when(if self.is_partial() { number.clone().test(Op::Eq, 0) } else { true.into() }, |cx| {
            for (copy, start, step) in linear {
                cx.code.set(copy, (start.clone() + number.clone() * step.clone()).convert(copy.ty()));
            }
        });
        stamps
            .around(cx, number, |cx| scans::scanning(cx, copies, self.body(), |cx| statements::block(cx, self.body())));
    }

    pub fn finish_last(&self, cx: &mut Context<'a>, copies: &[PrivateCopy<'a>], last_indices: &[(usize, Place)]) {
        last_values::copy_out(cx, copies);
        for (depth, original) in last_indices {
            let value = match &self.flat {
                _ if *depth >= self.depth() => {
                    variables::lookup(cx, self.associated[*depth].0.variable).data().place().load()
                }
                Some(flat) => flat.final_values[*depth].clone(),
                None => final_value(&self.bounds[*depth]),
            };
            cx.code.set(original, Expr::Op(Op::Convert, original.ty(), vec![value]));
        }
    }
}

pub fn analyse<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) -> Loops<'a> {
    let construct = clauses.construct;
    let (associated, collapsed) = (construct.loops(), clauses.process_collapse());
    let holds_only_loop =
        |outer: &&(_, &[tree::Stmt])| matches!(outer.1, [tree::Stmt { kind: tree::StmtKind::Do(..), .. }]);
    let perfect = 1 + associated[..collapsed - 1].iter().take_while(holds_only_loop).count();
    let depth = perfect.min(construct.rectangular_depth());
    let has_last =
        construct.clauses.iter().any(keeps_last_value) || !last_indices(cx, construct, &associated).is_empty();
    let bounds = associated[..depth]
        .iter()
        .map(|found| {
            headers::bounds(cx, Control::of(found.0)).map(|bound| if has_last { cx.code.freeze(bound) } else { bound })
        })
        .collect();
    let mut loops = Loops { associated, bounds, flat: None, collapsed, has_last };
    let mut leaves = std::iter::successors(Some(construct), |outer| outer.wrapped());
    let chunks_teams = construct.terms(ClauseKind::DistSchedule).and_then(Terms::value).is_some();
    match construct.leaf {
        // The tasks may outlast a table of rows.
        Leaf::Taskloop if construct.clause(ClauseKind::Nogroup).is_some() => loops.flatten(cx, depth),
        Leaf::Taskloop => loops.flatten(cx, perfect),
        Leaf::Simd => {}
        Leaf::Distribute if chunks_teams && perfect > 1 => loops.flatten(cx, perfect),
        _ if depth < perfect && (has_last || leaves.any(|leaf| leaf.clause(ClauseKind::Schedule).is_some())) => {
            loops.flatten(cx, perfect)
        }
        _ => {}
    }
    loops
}

pub fn lower<'a>(cx: &mut Context<'a>, clauses: &mut Clauses<'a>) {
    let (loops, environment) = (analyse(cx, clauses), clauses.process_data_sharing());
    match scans::phases(cx, clauses.construct, &loops) {
        Some(phases) => scans::on_team(cx, &environment, clauses, &loops, &phases),
        None => shared_loop(cx, &environment, clauses, &loops, loops.bounds[0].clone()),
    }
}

/// The teams share out chunks of the outermost loop, and a team of threads runs each.
pub fn distributed_parallel<'a>(cx: &mut Context<'a>, parallel: &mut Clauses<'a>, clauses: &mut Clauses<'a>) {
    let (distribute, environment, mut loops) =
        (clauses.construct, clauses.process_data_sharing(), analyse(cx, clauses));
    loops.bounds = loops.bounds.into_iter().map(|bounds| bounds.map(|bound| cx.code.freeze(bound))).collect();
    let (count, [lower, _, step]) = (cx.code.freeze(trip_count(&loops.bounds[0])), loops.bounds[0].clone());
    let mut clauses = operands::hand_on(cx, clauses);
    let divided = |count: Expr, parts: Expr| (count + parts.clone() - 1).binary(Op::Div, parts);
    let given = clauses
        .iter_mut()
        .find(|clause| clause.kind() == ClauseKind::DistSchedule)
        .and_then(|clause| clause.terms.values_mut().pop());
    let given = given.map(|chunk| std::mem::replace(chunk, 1.into()));
    let is_whole = loops.is_partial() && distribute.clauses.iter().any(keeps_last_value);
    let chunk = if is_whole { Some(count.clone()) } else { given }.map(|chunk| cx.code.freeze(chunk.max(1.into())));
    let teams = |cx: &mut Context<'a>| cx.code.ask(Routine::OmpGetNumTeams, []).convert(Ty::I64);
    let shares = chunk.clone().map_or_else(|| teams(cx), |chunk| divided(count.clone(), chunk));
    let has_even_shares = chunk.is_none() && distribute.clause(ClauseKind::DistSchedule).is_none();
    let built = regions::enclose(cx, Leaf::Distribute, clauses, &[], |cx| {
        let index = cx.code.variable("share", Ty::I64);
        let body = cx.nested(|cx| {
            let chunk = chunk.unwrap_or_else(|| divided(count.clone(), teams(cx)));
            let chunk = cx.code.freeze(chunk);
            let numbers = [index.load() * chunk.clone(), ((index.load() + 1) * chunk).min(count) - 1];
            let [first, last] = numbers.map(|number| cx.code.freeze(lower.clone() + number * step.clone()));
            let inner = distribute.wrapped().expect("a 'do' follows");
            teams::lower(cx, parallel, |cx| {
                operands::with_clauses(cx, inner, |cx, inner| {
                    shared_loop(cx, &environment, inner, &loops, [first, last, step])
                })
            });
        });
        cx.code.emit(StmtKind::Nest(vec![Header { index, lower: 0.into(), upper: shares - 1, step: 1.into() }], body));
    });
    regions::emit(&mut cx.code, hir::Construct { has_even_shares, ..built });
}

/// `outermost` has the clauses of the first leaf that is emitted. `share` bounds the outermost loop.
fn shared_loop<'a>(
    cx: &mut Context<'a>,
    environment: &Environment<'a>,
    outermost: &mut Clauses<'a>,
    loops: &Loops<'a>,
    share: [Expr; 3],
) {
    let (owner, first) = (environment.construct, outermost.construct);
    let is_worksharing = first.leaf == Leaf::Do || first.binding() == Some(Binding::Parallel);
    let is_serial = first.leaf == Leaf::Simd || first.binding() == Some(Binding::Thread);
    let chain: Vec<&'a Construct> = std::iter::successors(Some(first), |outer| outer.wrapped()).collect();
    let mut clauses = vec![operands::hand_on(cx, outermost)];
    clauses.extend(chain[1..].iter().map(|inner| operands::with_clauses(cx, inner, operands::hand_on)));
    let last_indices = last_indices(cx, owner, &loops.associated);
    let operands = privates::private_operands(cx, environment, first.leaf == Leaf::Do, &mut clauses[0]);
    synchronisation::start_doacross(cx, first, loops);
    let copies = privates::private_copies(cx, environment, &operands, &Storage::Automatic);
    let (stamps, linear) = (Stamps::start(&mut cx.code, &copies), linear_starts(cx, &copies));
    if is_worksharing {
        privates::protect_originals(cx, &copies);
    }
    let has_last = !last_indices.is_empty() || copies.iter().any(PrivateCopy::is_last);
    let is_whole = copies.iter().any(PrivateCopy::is_scanned) || (has_last && loops.is_partial());
    // Dealing out rows in turn balances triangular work, and leaves the inner loops plain for the optimiser.
    if owner.leaf == Leaf::Do
        && owner.rectangular_depth() < loops.collapsed
        && loops.is_partial()
        && owner.clause(ClauseKind::Schedule).is_none()
    {
        clauses[0].push(hir::Clause::new(
            Terms::Schedule(Schedule::new(ScheduleKind::Static, Some(1.into()))),
            cx.code.site.span,
        ));
    }
    adjust_schedule(cx.code.site.span, first.leaf, &mut clauses[0], has_last, is_whole);
    let has_code_after = has_last || copies.iter().any(|copy| copy.reducer.is_some());
    let needs_barrier = first.leaf == Leaf::Do
        && worksharing::closing_barrier(cx.code.site.span, first, has_code_after, &mut clauses[0])
        || (first.binding() == Some(Binding::Parallel) && has_code_after);
    let ran_last = has_last.then(|| cx.code.mutable("last", false.into()));
    let cursor = loops.row_cursor(&mut cx.code);
    loops.bind_inner_indices(cx);
    task_reductions::with_task_modifier(cx, owner, &copies, |cx| {
        let innermost = clauses.pop().expect("one for each leaf");
        let mut built = regions::enclose(cx, chain[chain.len() - 1].leaf, innermost, &[], |cx| {
            let bounds = [share].into_iter().chain(loops.bounds[1..].iter().cloned());
            let header = |(found, [lower, upper, step]): (&(&LoopControl, _), [Expr; 3])| Header {
                index: if loops.flat.is_some() {
                    cx.code.variable("number", Ty::I64)
                } else {
                    variables::bind_register(cx, found.0.variable)
                },
                lower,
                upper,
                step,
            };
            let headers: Vec<Header> = loops.associated.iter().zip(bounds).map(header).collect();
            let body = cx.nested(|cx| {
                let (mut number, mut is_last) = (Expr::from(0), Expr::from(true));
                for (header, bounds) in headers.iter().zip(&loops.bounds) {
                    let own =
                        (header.index.load().convert(Ty::I64) - bounds[0].clone()).binary(Op::Div, bounds[2].clone());
                    is_last = is_last.and(own.clone().binary(Op::Eq, trip_count(bounds) - 1));
                    number = number * trip_count(bounds) + own;
                }
                ran_last.iter().filter(|_| !is_serial).for_each(|ran_last| cx.code.set(ran_last, is_last.clone()));
                loops.unflatten(cx, cursor.as_ref(), number.clone());
                loops.iteration(cx, &copies, &stamps, &linear, number);
            });
            cx.code.emit(StmtKind::Nest(headers, body));
        });
        for (leaf, clauses) in chain.iter().zip(clauses).rev() {
            built = hir::Construct::new(leaf.leaf, clauses, vec![built.at(cx.code.site)]);
        }
        regions::emit(&mut cx.code, built);
    });
    regions::forget_cancellation(&mut cx.code, first);
    synchronisation::finish_doacross(cx, first);
    if is_serial {
        reductions::combine_alone(cx, &copies)
    } else {
        reductions::combine_reductions(cx, &copies)
    }
    if let Some(ran_last) = ran_last {
        cx.when(if is_serial { loops.count().test(Op::Gt, 0) } else { ran_last.load() }, |cx| {
            loops.finish_last(cx, &copies, &last_indices)
        });
    }
    stamps.copy_out_latest(cx, is_worksharing);
    if needs_barrier && stamps.is_empty() {
        regions::barrier(cx);
    }
}

/// The copy of a thread has the last value only if that thread takes its chunks in order.
fn adjust_schedule(span: Span, leaf: Leaf, clauses: &mut Vec<hir::Clause>, has_last: bool, is_whole: bool) {
    if is_whole && matches!(leaf, Leaf::Do | Leaf::Distribute) {
        let chunk = Some(WHOLE_LOOP.into());
        let terms = if leaf == Leaf::Do {
            Terms::Schedule(Schedule::new(ScheduleKind::Static, chunk))
        } else {
            Terms::DistSchedule(chunk)
        };
        clauses.retain(|clause| clause.kind() != terms.kind());
        clauses.push(hir::Clause::new(terms, span));
    }
    for clause in clauses {
        if let Terms::Schedule(schedule) = &mut clause.terms
            && has_last
            && schedule.kind != ScheduleKind::Static
        {
            schedule.order = Some(Monotonicity::Monotonic);
        }
    }
}

/// The originals of the indices whose final values are wanted, by depth.
pub fn last_indices<'a>(
    cx: &mut Context<'a>,
    owner: &'a Construct,
    associated: &[(&LoopControl, &[tree::Stmt])],
) -> Vec<(usize, Place)> {
    let mut wanted = Vec::new();
    for (depth, id) in associated.iter().map(|found| found.0.variable).enumerate() {
        let symbol = cx.symbol(id);
        let is_seen = cx.omp.used_outside_loops.contains(&id)
            || symbol.area.is_some()
            || symbol.has(Attrs::DUMMY | Attrs::RESULT | Attrs::CAPTURED | Attrs::TARGET);
        if is_seen
            && owner
                .clauses
                .iter()
                .any(|clause| matches!(clause.kind(), ClauseKind::Lastprivate | ClauseKind::Linear) && clause.names(id))
        {
            wanted.push((depth, variables::lookup(cx, id).data().place()));
        }
    }
    wanted
}

/// Each linear copy, with its start and its step.
pub fn linear_starts<'a>(cx: &mut Context<'a>, copies: &[PrivateCopy<'a>]) -> Vec<(Place, Expr, Expr)> {
    let mut starts = Vec::new();
    for copy in copies.iter().filter(|copy| copy.clause.kind() == ClauseKind::Linear) {
        let step = cx.rebinding(|cx| {
            cx.names.bind_all(copies.iter().map(|copy| (copy.id, copy.original.clone())));
            copy.clause.terms.value().map_or(1.into(), |step| values::index(cx, Operand::of(step)))
        });
        starts.push((
            copy.private.data().place(),
            cx.code.freeze(copy.original.data().place().load().convert(Ty::I64)),
            cx.code.freeze(step),
        ));
    }
    starts
}
