//! `task` and `taskloop`.

use super::privates::Copy;
use super::*;

/// Without `grainsize` or `num_tasks`.
const TASKS_FOR_EACH_THREAD: i64 = 4;

impl<'a> Lowering<'a> {
    /// A task with the data environment of `owner`.
    pub(super) fn task(
        &mut self,
        owner: &'a Construct,
        mut clauses: Vec<hir::Clause>,
        body: impl FnOnce(&mut Self, &[Copy<'a>]),
    ) {
        let operands = self.private_operands(owner, true, &mut clauses);
        // The task may start after its creator has returned, so it owns its copies from its creation on.
        let (copies, cleanup) = self.withholding(&[], |this| this.private_copies(owner, &operands, &Storage::Heap));
        let mut built = self.enclose(Leaf::Task, clauses, &owner.body, |this| {
            this.defer(|this| this.frame.block.extend(cleanup));
            this.join_task_reductions(owner);
            body(this, &copies);
        });
        let vars = &self.frame.function.vars;
        let is_own =
            |place: &Place| place.as_var().is_some_and(|var| vars[var].is_temporary && vars[var].buffer.is_none());
        let item =
            |place: Place| hir::Item { name: "temporary".into(), address: place.address(), role: Role::Private(place) };
        let items = built.captured().into_iter().filter(is_own).map(item).collect();
        built.clauses.push(hir::Clause { items, ..hir::Clause::new(ClauseKind::Firstprivate, self.span) });
        self.emit_construct(built);
    }

    pub(super) fn task_construct(&mut self, construct: &'a Construct) {
        if let Some(detach) = construct.clause(ClauseKind::Detach) {
            return self.detached_task(construct, &detach.items[0]);
        }
        let clauses = self.kept_clauses(construct);
        self.task(construct, clauses, |this, _| this.block(&construct.body));
    }

    pub(super) fn taskloop(&mut self, construct: &'a Construct) {
        let loops = self.loops(construct);
        let (count, last_indices) = (self.freeze(loops.count()), self.last_indices(construct, &loops.associated));
        let mut given = |kind: ClauseKind| {
            construct.clause(kind).map(|clause| (self.index(&clause.values[0]), clause.says("strict")))
        };
        let (grain, wanted) = (given(ClauseKind::Grainsize), given(ClauseKind::NumTasks));
        let tasks = match (&grain, wanted) {
            (Some((grain, true)), _) => (count.clone() + grain.clone() - 1).binary(Op::Div, grain.clone()),
            (Some((grain, false)), _) => count.clone().binary(Op::Div, grain.clone()),
            (None, Some((wanted, _))) => wanted,
            (None, None) => self.ask(Routine::OmpGetNumThreads, []).convert(Ty::I64) * TASKS_FOR_EACH_THREAD,
        };
        let is_whole = loops.is_partial() && loops.has_last;
        let tasks = self.freeze(if is_whole { 1.into() } else { tasks.max(1.into()) }.min(count.clone()));
        let latest = self.latest_stamps(construct);
        let strict_grain = grain.filter(|grain| grain.1 && !is_whole).map(|grain| self.freeze(grain.0));
        let start_of = |task: Expr| match &strict_grain {
            Some(grain) => (task * grain.clone()).min(count.clone()),
            None => {
                task.clone() * count.clone().binary(Op::Div, tasks.clone())
                    + task.min(count.clone().binary(Op::Rem, tasks.clone()))
            }
        };
        let mut clauses = self.kept_clauses(construct);
        clauses.iter_mut().flat_map(|clause| &mut clause.values).for_each(|value| *value = self.freeze(value.clone()));
        let create = |this: &mut Self| {
            this.times(tasks.clone(), |this, task| {
                let [start, end] = [task.clone(), task + 1].map(|task| this.freeze(start_of(task)));
                this.task(construct, clauses, |this, copies| {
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
        if construct.clause(ClauseKind::Nogroup).is_some() {
            create(self)
        } else {
            self.taskgroup(construct, ClauseKind::Reduction, create)
        }
    }
}
