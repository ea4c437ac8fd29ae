//! Reductions across tasks. libomp keeps a block for each thread: the original's descriptor, and then the copy.

use super::privates::Copy;
use super::*;
use fortile_openmp::ReductionModifier;
use sema::omp::Reducer;

/// Room for a descriptor of any rank.
const HEADER_BYTES: i64 = 448;

/// The copy in a thread's block, or anything else of its shape.
fn shaped_like(model: &Reference, address: Expr) -> Reference {
    Reference::scalar(address, model.ty, model.size.clone(), Origin::Unknown)
        .packed(model.extents().into_iter().map(|extent| (1.into(), extent)))
}

impl<'a> Lowering<'a> {
    /// The table of `kmp_taskred_input_t`, after the number of its entries.
    fn reduction_table(&mut self, items: Vec<(Reference, &'a Reducer)>) -> [Expr; 2] {
        let (count, mut words) = (items.len(), Vec::new());
        for (data, reducer) in items {
            let (ty, rank, number) = (data.ty, data.rank(), self.helpers.len());
            let described = move |block: &Expr| Slot::at(block.clone(), ty, rank).target();
            let own = move |block: &Expr| shaped_like(&described(block), block.clone().offset(HEADER_BYTES));
            let start = self.helper(format!("reduction.start.{number}"), |this, [block, descriptor]| {
                this.copy_bytes(block.clone(), descriptor.clone(), Slot::at(descriptor, ty, rank).bytes().into());
                this.initialise(&own(&block));
                this.set_to_identity(reducer, &own(&block), &described(&block));
            });
            let end = self.helper(format!("reduction.end.{number}"), |this, [block]| this.destroy(&own(&block)));
            let combine = self.helper(format!("reduction.combine.{number}"), |this, [total, block]| {
                this.combine_into(reducer, &Reference { base: total, ..described(&block) }, &own(&block));
            });
            words.extend([data.address(), self.descriptor(&data), data.bytes() + HEADER_BYTES]);
            words.extend([start, end, combine].map(Expr::Function).into_iter().chain([0.into()]));
        }
        [int32(count as i64), self.table("reductions", words)]
    }

    pub(super) fn taskgroup_construct(&mut self, clauses: &mut Clauses<'a>) {
        let (construct, reductions) = (clauses.construct, clauses.process_task_reduction());
        let kept = self.hand_on(clauses);
        self.taskgroup(construct, &reductions, kept, |this| this.block(&construct.body));
    }

    pub(super) fn taskgroup(
        &mut self,
        construct: &'a Construct,
        reductions: &[&'a Clause],
        clauses: Vec<hir::Clause>,
        body: impl FnOnce(&mut Self),
    ) {
        let listed = reductions.iter().flat_map(|clause| clause.items.iter().zip(&clause.reducers));
        let items: Vec<_> = listed.map(|(item, reducer)| (self.reference(item), reducer)).collect();
        let table = (!items.is_empty()).then(|| self.reduction_table(items));
        let built = self.enclose(Leaf::Taskgroup, clauses, &construct.body, |this| {
            if let Some([count, table]) = table {
                let [_, thread] = this.thread();
                this.ask(Routine::TaskReductionInit, [thread, count, table]);
            }
            body(this);
        });
        self.emit_construct(built);
    }

    /// Lets the tasks in `body` take part in the reductions that have the `task` modifier.
    pub(super) fn with_task_modifier(
        &mut self,
        construct: &'a Construct,
        copies: &[Copy<'a>],
        body: impl FnOnce(&mut Self),
    ) {
        let own_part =
            |copy: &Copy<'a>| Some((privates::same_part(&copy.private.data(), &copy.original.data()), copy.reducer?));
        let items: Vec<_> = copies
            .iter()
            .filter(|copy| copy.clause.is_reduction_with(ReductionModifier::Task))
            .filter_map(own_part)
            .collect();
        if items.is_empty() {
            return body(self);
        }
        let (team, table) = (
            [&self.thread()[..], &[int32((construct.leaf != Leaf::Parallel).into())]].concat(),
            self.reduction_table(items),
        );
        self.ask(Routine::TeamTaskReductionInit, [&team[..], &table].concat());
        body(self);
        self.run(Routine::TeamTaskReductionFinish, team);
    }

    /// Binds the items of `in_reduction`, and of a task loop's `reduction`, to the running thread's copies.
    pub(super) fn join_task_reductions(&mut self, environment: &Environment<'a>) {
        let clauses = environment.joined.iter().copied().chain(environment.clauses(ClauseKind::Reduction));
        for item in clauses.flat_map(|clause| &clause.items) {
            let (data, [_, thread]) = (self.reference(item), self.thread());
            let data = self.pin(data);
            let block = self.ask(Routine::TaskReductionCopy, [thread, Expr::NULL, data.address()]);
            // A team of one thread works on the original.
            let is_original = self.freeze(block.clone().binary(Op::Eq, data.address()));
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
                self.refuse(item.span, "a section with a stride in a task reduction");
            }
            let (dims, base) = (
                data.dims.iter().map(dim).collect(),
                is_original.clone().select(block.clone(), block.offset(HEADER_BYTES)),
            );
            let own = self.pin(Reference { base, dims, origin: Origin::Unknown, ..data.clone() });
            self.bind(item.root().expect("a variable"), Binding::Direct(own));
        }
    }
}
