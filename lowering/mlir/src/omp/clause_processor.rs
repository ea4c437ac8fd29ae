//! Turns clauses into operands. Each method fills in one clause, consumes it, and says whether it was there.

use super::ops::{Operands, Segment};
use crate::context::FunctionContext;
use crate::{expressions, slots};
use fortile_hir::{self as hir, Clause, ClauseKind, Construct, Expr, Terms, Ty};
use fortile_openmp::{Keyword, Pending};

pub struct ClauseProcessor<'e, 'c, 'm> {
    pub(super) cx: &'e mut FunctionContext<'c, 'm>,
    pub(super) construct: &'m Construct,
    pending: Pending<'m, Clause>,
}

impl<'e, 'c, 'm> ClauseProcessor<'e, 'c, 'm> {
    pub fn new(cx: &'e mut FunctionContext<'c, 'm>, construct: &'m Construct) -> Self {
        ClauseProcessor { cx, construct, pending: Pending::new(construct.leaf, &construct.clauses) }
    }

    /// A clause that no method took is an error.
    pub fn finish(self) {
        self.cx.diagnostics.extend(self.pending.finish().err());
    }

    /// Consumes each clause of `kind`.
    pub(super) fn each(
        &mut self,
        kind: ClauseKind,
        mut process: impl FnMut(&mut FunctionContext<'c, 'm>, &'m Clause),
    ) -> bool {
        let taken = self.pending.take(kind);
        taken.iter().for_each(|clause| process(self.cx, clause));
        !taken.is_empty()
    }

    pub(super) fn flag(&mut self, kind: ClauseKind, name: &'static str, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(kind, |cx, _| operands.attributes.push((name, cx.code.unit())))
    }

    pub(super) fn value(
        &mut self,
        kind: ClauseKind,
        segment: Segment,
        ty: Ty,
        operands: &mut Operands<'c, 'm>,
    ) -> bool {
        self.each(kind, |cx, clause| {
            clause
                .terms
                .value()
                .into_iter()
                .for_each(|value| operands.push(segment, expressions::emit(cx, &value.clone().convert(ty))))
        })
    }

    fn count(&mut self, kind: ClauseKind, name: &'static str, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(kind, |cx, clause| {
            operands
                .attributes
                .push((name, cx.code.number(clause.terms.value().and_then(Expr::as_int).unwrap_or(0), Ty::I64)))
        })
    }

    fn keyword(
        &mut self,
        kind: ClauseKind,
        name: &'static str,
        enumeration: &str,
        operands: &mut Operands<'c, 'm>,
    ) -> bool {
        self.each(kind, |cx, clause| {
            operands
                .attributes
                .push((name, cx.code.parsed(format!("#omp<{enumeration} {}>", clause.terms.keywords()[0]))))
        })
    }

    pub fn process_aligned(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Aligned, |cx, clause| {
            // With no number given, nothing is promised.
            let alignment = cx.code.number(clause.terms.value().and_then(Expr::as_int).unwrap_or(1), Ty::I64);
            for item in &clause.items {
                // The operand is a variable that holds the address.
                let (address, variable) = (expressions::emit(cx, &item.address), slots::alloca(cx, Ty::PTR));
                cx.code.effect("llvm.store", &[address, variable], &[]);
                operands.push(Segment::Aligned, variable);
                operands.push_to_list("alignments", alignment);
            }
        })
    }

    /// It hints at where a task might run, and libomp has no use for it.
    pub fn process_affinity(&mut self, _: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Affinity, |_, _| {})
    }

    pub fn process_bind(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.keyword(ClauseKind::Bind, "bind_kind", "bindkind", operands)
    }

    /// The construct that `cancel` and `cancellation point` name.
    pub fn process_cancel_directive(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        let kinds = [
            (ClauseKind::Parallel, "parallel"),
            (ClauseKind::Do, "loop"),
            (ClauseKind::Sections, "sections"),
            (ClauseKind::Taskgroup, "taskgroup"),
        ];
        kinds.into_iter().any(|(kind, name)| {
            self.each(kind, |cx, _| {
                operands
                    .attributes
                    .push(("cancel_directive", cx.code.parsed(format!("#omp<cancellationconstructtype {name}>"))))
            })
        })
    }

    /// The clause lives on as the depth of the nest.
    pub fn process_collapse(&mut self, nest: &[hir::Header], operands: &mut Operands<'c, 'm>) -> bool {
        for header in nest {
            for (segment, bound) in [
                (Segment::LowerBound, &header.lower),
                (Segment::UpperBound, &header.upper),
                (Segment::Step, &header.step),
            ] {
                operands.push(segment, expressions::emit(self.cx, bound));
            }
        }
        operands.attributes.extend([
            ("collapse_num_loops", self.cx.code.number(nest.len() as i64, Ty::I64)),
            ("loop_inclusive", self.cx.code.unit()),
        ]);
        nest.len() > 1
    }

    pub fn process_depend(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Depend, |cx, clause| {
            let Terms::Depend(dependence) = clause.terms else { unreachable!("it is of that kind") };
            for item in &clause.items {
                operands.push(Segment::Depend, expressions::emit(cx, &item.address));
                operands.push_to_list(
                    "depend_kinds",
                    cx.code.parsed(format!("#omp<clause_task_depend(taskdepend{})>", dependence.kind.name())),
                );
            }
        })
    }

    pub fn process_detach(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Detach, |cx, clause| {
            operands.push(Segment::Event, expressions::emit(cx, &clause.items[0].address))
        })
    }

    pub fn process_dist_schedule(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::DistSchedule, |cx, clause| {
            operands.attributes.push(("dist_schedule_static", cx.code.unit()));
            clause
                .terms
                .value()
                .into_iter()
                .for_each(|chunk| operands.push(Segment::Chunk, expressions::emit(cx, chunk)));
        })
    }

    pub fn process_filter(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::Filter, Segment::Filter, Ty::I32, operands)
    }

    pub fn process_final(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::Final, Segment::Final, Ty::BOOL, operands)
    }

    /// The list of a `flush`. Every flush is a full fence, which meets any memory order.
    pub fn process_flush_list(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        for item in &self.construct.list {
            operands.push(Segment::Flushed, expressions::emit(self.cx, &item.address));
        }
        self.process_memory_order(&mut Operands::default(), [true; 2])
    }

    pub fn process_hint(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.count(ClauseKind::Hint, "hint", operands)
    }

    /// The front end has given each leaf of a compound directive the clause that its modifier names.
    pub fn process_if(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::If, Segment::If, Ty::BOOL, operands)
    }

    /// An order that the op cannot have becomes the nearest that covers what it can mean there.
    pub fn process_memory_order(&mut self, operands: &mut Operands<'c, 'm>, [reads, writes]: [bool; 2]) -> bool {
        let either = |allowed: bool, order: &'static str| if allowed { order } else { "seq_cst" };
        let orders = [
            (ClauseKind::SeqCst, "seq_cst"),
            (ClauseKind::AcqRel, either(reads && writes, "acq_rel")),
            (ClauseKind::Acquire, either(reads, "acquire")),
            (ClauseKind::Release, either(writes, "release")),
            (ClauseKind::Relaxed, "relaxed"),
        ];
        orders.into_iter().any(|(kind, order)| {
            self.each(kind, |cx, _| {
                operands.attributes.push(("memory_order", cx.code.parsed(format!("#omp<memoryorderkind {order}>"))))
            })
        })
    }

    pub fn process_mergeable(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.flag(ClauseKind::Mergeable, "mergeable", operands)
    }

    pub fn process_nontemporal(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Nontemporal, |cx, clause| {
            for item in &clause.items {
                operands.push(Segment::Nontemporal, expressions::emit(cx, &item.address));
                operands.nontemporal.push(&item.address);
            }
        })
    }

    pub fn process_nowait(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.flag(ClauseKind::Nowait, "nowait", operands)
    }

    pub fn process_num_teams(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::NumTeams, |cx, clause| {
            for (segment, bound) in [Segment::NumTeamsUpper, Segment::NumTeamsLower]
                .into_iter()
                .zip(clause.terms.values().into_iter().rev())
            {
                operands.push(segment, expressions::emit(cx, &bound.clone().convert(Ty::I32)));
            }
        })
    }

    pub fn process_num_threads(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::NumThreads, Segment::NumThreads, Ty::I32, operands)
    }

    pub fn process_order(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Order, |cx, clause| {
            operands.attributes.push(("order", cx.code.parsed("#omp<orderkind concurrent>")));
            if let Terms::Order(Some(modifier)) = clause.terms {
                operands.attributes.push(("order_mod", cx.code.parsed(format!("#omp<order_mod {}>", modifier.name()))));
            }
        })
    }

    pub fn process_ordered(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.count(ClauseKind::Ordered, "ordered", operands)
    }

    /// `threads` is the default, and one thread's lanes already keep the order of the iterations.
    pub fn process_parallelization_level(&mut self, _: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Threads, |_, _| {}) | self.each(ClauseKind::Simd, |_, _| {})
    }

    pub fn process_priority(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::Priority, Segment::Priority, Ty::I32, operands)
    }

    pub fn process_proc_bind(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.keyword(ClauseKind::ProcBind, "proc_bind_kind", "procbindkind", operands)
    }

    pub fn process_safelen(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.count(ClauseKind::Safelen, "safelen", operands)
    }

    pub fn process_schedule(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.each(ClauseKind::Schedule, |cx, clause| {
            let Terms::Schedule(schedule) = &clause.terms else { unreachable!("it is of that kind") };
            let kind = cx.code.parsed(format!("#omp<schedulekind {}>", schedule.kind.name()));
            operands.attributes.push(("schedule_kind", kind));
            if let Some(order) = schedule.order {
                operands.attributes.push(("schedule_mod", cx.code.parsed(format!("#omp<sched_mod {}>", order.name()))));
            }
            if schedule.is_for_simd {
                operands.attributes.push(("schedule_simd", cx.code.unit()));
            }
            schedule.chunk.iter().for_each(|chunk| operands.push(Segment::Chunk, expressions::emit(cx, chunk)));
        })
    }

    pub fn process_simdlen(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.count(ClauseKind::Simdlen, "simdlen", operands)
    }

    pub fn process_thread_limit(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.value(ClauseKind::ThreadLimit, Segment::ThreadLimit, Ty::I32, operands)
    }

    pub fn process_untied(&mut self, operands: &mut Operands<'c, 'm>) -> bool {
        self.flag(ClauseKind::Untied, "untied", operands)
    }
}
