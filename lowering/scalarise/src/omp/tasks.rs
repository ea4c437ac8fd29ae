//! `task` and `taskloop`.

use super::clauses::Division;
use super::privates::Copy;
use super::*;

/// Without `grainsize` or `num_tasks`.
const TASKS_FOR_EACH_THREAD: i64 = 4;

impl<'a> Lowering<'a> {
    /// A task with the data environment of a construct, which need not be `task`.
    pub(super) fn task(
        &mut self,
        environment: &Environment<'a>,
        mut clauses: Vec<hir::Clause>,
        body: impl FnOnce(&mut Self, &[Copy<'a>]),
    ) {
        let operands = self.private_operands(environment, true, &mut clauses);
        // The task may start after its creator has returned, so it owns its copies from its creation on.
        let (copies, cleanup) =
            self.withholding(&[], |this| this.private_copies(environment, &operands, &Storage::Heap));
        let mut built = self.enclose(Leaf::Task, clauses, &environment.construct.body, |this| {
            this.defer(|this| this.frame.block.extend(cleanup));
            this.join_task_reductions(environment);
            body(this, &copies);
        });
        let vars = &self.frame.function.vars;
        let is_own =
            |place: &Place| place.as_var().is_some_and(|var| vars[var].is_temporary && vars[var].buffer.is_none());
        let item =
            |place: Place| hir::Item { name: "temporary".into(), address: place.address(), role: Role::Private(place) };
        let items = built.captured().into_iter().filter(is_own).map(item).collect();
        built.clauses.push(hir::Clause::listing(Terms::Firstprivate, items, self.span));
        self.emit_construct(built);
    }

    pub(super) fn task_construct(&mut self, clauses: &mut Clauses<'a>) {
        let (construct, environment) = (clauses.construct, clauses.process_data_sharing());
        let kept = self.hand_on(clauses);
        match construct.clause(ClauseKind::Detach) {
            Some(detach) => self.detached_task(&environment, kept, &detach.items[0]),
            None => self.task(&environment, kept, |this, _| this.block(&construct.body)),
        }
    }

    pub(super) fn taskloop(&mut self, clauses: &mut Clauses<'a>) {
        let (construct, environment, loops) = (clauses.construct, clauses.process_data_sharing(), self.loops(clauses));
        if let Some(simd) = construct.wrapped() {
            self.with_clauses(simd, |_, simd| simd.process_simd_permissions());
        }
        let (count, last_indices) = (self.freeze(loops.count()), self.last_indices(construct, &loops.associated));
        let (tasks, strict_grain) = match clauses.process_grainsize() {
            Division::Exactly(grain) => {
                let grain = self.index(grain);
                ((count.clone() + grain.clone() - 1).binary(Op::Div, grain.clone()), Some(grain))
            }
            Division::AtLeast(grain) => (count.clone().binary(Op::Div, self.index(grain)), None),
            Division::Tasks(wanted) => (self.index(wanted), None),
            Division::Unspecified => {
                (self.ask(Routine::OmpGetNumThreads, []).convert(Ty::I64) * TASKS_FOR_EACH_THREAD, None)
            }
        };
        let is_whole = loops.is_partial() && loops.has_last;
        let tasks = self.freeze(if is_whole { 1.into() } else { tasks.max(1.into()) }.min(count.clone()));
        let latest = self.latest_stamps(construct);
        let strict_grain = strict_grain.filter(|_| !is_whole).map(|grain| self.freeze(grain));
        let start_of = |task: Expr| match &strict_grain {
            Some(grain) => (task * grain.clone()).min(count.clone()),
            None => {
                task.clone() * count.clone().binary(Op::Div, tasks.clone())
                    + task.min(count.clone().binary(Op::Rem, tasks.clone()))
            }
        };
        let has_group = !clauses.process_nogroup();
        let mut clauses = self.hand_on(clauses);
        clauses
            .iter_mut()
            .flat_map(|clause| clause.terms.values_mut())
            .for_each(|value| *value = self.freeze(value.clone()));
        let create = |this: &mut Self| {
            this.times(tasks.clone(), |this, task| {
                let [start, end] = [task.clone(), task + 1].map(|task| this.freeze(start_of(task)));
                this.task(&environment, clauses, |this, copies| {
                    let (stamps, linear) = (this.stamps(copies), this.linear_starts(copies));
                    let cursor = this.row_cursor(&loops);
                    this.bind_inner_indices(&loops);
                    this.times(end.clone() - start.clone(), |this, offset| {
                        this.unflatten(&loops, cursor.as_ref(), start.clone() + offset.clone());
                        this.iteration(&loops, copies, &stamps, &linear, start.clone() + offset);
                    });
                    this.copy_out_later(&stamps, &latest);
                    this.when(end.binary(Op::Eq, count.clone()), |this| {
                        this.finish_last(&loops, copies, &last_indices)
                    });
                });
            });
        };
        if has_group {
            let reductions: Vec<_> = environment.clauses(ClauseKind::Reduction).collect();
            self.taskgroup(construct, &reductions, Vec::new(), create)
        } else {
            create(self)
        }
    }
}
