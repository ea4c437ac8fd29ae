//! Code outside `parallel`, which only a team's first thread is to run, although all its threads pass through it.
//!
//! All threads take the branches that lead to a `parallel`, and keep the variables for that in their own registers.
//! The first thread alone does the rest, between barriers, and what the others must see of it lies in shared memory.

use super::{Builder, is_barrier};
use crate::{replace_statements, statements};
use fortile_abi::Needs;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::Effects;
use fortile_hir::{
    Block, Construct, Expr, Label, Leaf, Op, Origin, Place, Routine, Stmt, StmtKind, Ty, Var, VarId, jumps,
};
use std::collections::{BTreeMap, BTreeSet};

/// Larger arrays of a team go to the heap.
const MOST_KEPT_BYTES: i64 = 8 << 10;

fn is(statement: &Stmt, leaf: Leaf) -> bool {
    statement.as_construct().is_some_and(|construct| construct.leaf == leaf)
}

fn for_first_thread(run: Block) -> Stmt {
    let site = run[0].site;
    Construct::new(Leaf::Master, Vec::new(), run).at(site)
}

fn jumps_by_label(block: &[Stmt]) -> BTreeMap<Label, usize> {
    let mut counts = BTreeMap::new();
    for statement in statements(block) {
        if let StmtKind::Goto(label) = statement.kind {
            *counts.entry(label).or_default() += 1;
        }
    }
    counts
}

/// Puts a `master` around what needs only the first thread. `all_jumps` are those of the whole kernel.
fn mark_runs(block: &mut Block, all_jumps: &BTreeMap<Label, usize>) {
    let is_sealed = |run: &[Stmt]| {
        let own = jumps_by_label(run);
        jumps::is_closed(run) && jumps::labels(run).iter().all(|label| own.get(label) == all_jumps.get(label))
    };
    let has_threads = |statement: &Stmt| statement.any(|inner| is(inner, Leaf::Parallel));
    let old = std::mem::take(block);
    for run in old.chunk_by(|one, next| !has_threads(one) && !has_threads(next)) {
        if !has_threads(&run[0])
            && is_sealed(run)
            && run.iter().any(|statement| matches!(statement.kind, StmtKind::Label(_)))
        {
            block.push(for_first_thread(run.to_vec()));
            continue;
        }
        for mut statement in run.iter().cloned() {
            let is_common = has_threads(&statement) || !is_sealed(std::slice::from_ref(&statement));
            if is_common && !is(&statement, Leaf::Parallel) {
                statement.blocks_mut().into_iter().for_each(|inner| mark_runs(inner, all_jumps));
            }
            let may_differ =
                |part: &Expr| part.place().and_then(Place::as_memory).is_some_and(|memory| memory.is_volatile);
            let sets_variable =
                matches!(&statement.kind, StmtKind::Assign(Place::Var(..), value) if !value.any(may_differ));
            block.push(if is_common || sets_variable { statement } else { for_first_thread(vec![statement]) });
        }
    }
}

/// The variables of the team, by who touches them.
#[derive(Default)]
struct Uses {
    by_all: BTreeSet<VarId>,
    by_first: BTreeSet<VarId>,
    /// Inside a `parallel`, where most variables are private.
    by_each: BTreeSet<VarId>,
    set_by_some: BTreeSet<VarId>,
    addressed: BTreeSet<VarId>,
}

impl Uses {
    fn note(&mut self, block: &[Stmt]) {
        for statement in block {
            let Some(construct) = statement.as_construct() else {
                for expression in statement.expressions() {
                    expression.walk(&mut |part| self.by_all.extend(part.place().and_then(Place::as_var)));
                }
                self.by_all.extend(statement.targets().into_iter().filter_map(Place::as_var));
                statement.blocks().into_iter().for_each(|inner| self.note(inner));
                continue;
            };
            self.by_all.extend(&construct.locals);
            statement.walk_places(&mut |place, is_write| {
                self.set_by_some.extend(place.as_var().filter(|_| is_write));
                let users = if construct.leaf == Leaf::Master { &mut self.by_first } else { &mut self.by_each };
                users.extend(place.as_var());
            });
        }
    }

    fn of(block: &[Stmt]) -> Uses {
        let mut uses = Uses { addressed: Effects::of(block).addressed, ..Uses::default() };
        uses.note(block);
        uses.by_all.extend(uses.by_first.intersection(&uses.by_each));
        uses
    }

    fn in_memory(&self) -> impl Iterator<Item = VarId> {
        let is_seen =
            |var: &VarId| self.addressed.contains(var) || (self.by_all.contains(var) && self.set_by_some.contains(var));
        self.by_all.union(&self.by_first).copied().filter(is_seen)
    }
}

/// Drops a barrier that follows another, that only registers precede, or that ends the kernel.
pub fn without_idle_barriers(mut block: Block) -> Block {
    let is_in_registers = |statement: &Stmt| match &statement.kind {
        StmtKind::Assign(Place::Var(..), value) => !value.any(|part| matches!(part, Expr::Load(Place::Memory(_)))),
        _ => false,
    };
    let mut is_settled = true;
    block.retain(|statement| {
        let is_idle = is_settled && is_barrier(statement);
        is_settled = is_barrier(statement) || (is_settled && is_in_registers(statement));
        !is_idle
    });
    block.pop_if(|last| is_barrier(last));
    block
}

impl Builder<'_, '_> {
    fn move_large_arrays_to_heap(&mut self, body: &mut Block, uses: &Uses, needs: &mut Needs) {
        let (mut start, mut end, mut bytes) = (Code::new(self.function.site()), Code::new(self.function.site()), 0);
        let sizes: BTreeSet<(u64, VarId)> =
            uses.in_memory().filter_map(|var| Some((self.function.vars[var].buffer?, var))).collect();
        for (size, var) in sizes {
            bytes += size as i64;
            if bytes > MOST_KEPT_BYTES {
                let (memory, buffer) =
                    (self.function.temporary("memory", Ty::PTR), Place::Var(var, Ty::BOOL).address());
                self.allocate(&mut start, memory.clone(), (size as i64).into());
                self.free(&mut end, memory.load());
                body.iter_mut()
                    .for_each(|statement| statement.rewrite(&mut |part| (*part == buffer).then(|| memory.load())));
                *needs |= Needs::STATUS;
            }
        }
        let [start, end] =
            [start, end].map(|code| Vec::from_iter((!code.block.is_empty()).then(|| for_first_thread(code.block))));
        *body = [start, std::mem::take(body), end].concat();
    }

    /// Gives the statements that all threads run their barriers, and leaves it to the first to set shared variables.
    fn interleave(&mut self, block: Block, thread: &Expr) -> Block {
        let mut code = Code::new(self.function.site());
        let mut marked: Block = Vec::new();
        for mut statement in block {
            let site = statement.site;
            match &mut statement.kind {
                StmtKind::Assign(Place::Memory(_), _) => marked.push(for_first_thread(vec![statement])),
                StmtKind::Do(header, _, body) if header.index.as_var().is_none() => {
                    let counter = self.function.temporary("counter", header.index.ty());
                    let show = StmtKind::Assign(std::mem::replace(&mut header.index, counter.clone()), counter.load())
                        .at(site);
                    body.insert(0, show.clone());
                    marked.extend([statement, for_first_thread(vec![show])]);
                }
                _ => marked.push(statement),
            }
        }
        for run in marked.chunk_by(|one, next| is(one, Leaf::Master) && is(next, Leaf::Master)) {
            if run[0].as_construct().is_none() {
                let mut statement = run[0].clone();
                statement
                    .blocks_mut()
                    .into_iter()
                    .for_each(|inner| *inner = self.interleave(std::mem::take(inner), thread));
                code.block.push(statement);
                continue;
            }
            let body = run.iter().filter_map(Stmt::as_construct).flat_map(|construct| construct.body.clone()).collect();
            if !code.block.last().is_some_and(is_barrier) {
                code.call(None, Routine::GpuBarrier, Vec::new());
            }
            code.branch(
                if is(&run[0], Leaf::Master) { thread.clone().test(Op::Eq, 0) } else { true.into() },
                body,
                Vec::new(),
            );
            if !code.block.last().is_some_and(is_barrier) {
                code.call(None, Routine::GpuBarrier, Vec::new());
            }
        }
        code.block
    }

    /// Returns the bytes at `shared` that the team's variables take.
    pub(super) fn follow_lead(&mut self, body: &mut Block, shared: &Expr, needs: &mut Needs) -> i64 {
        let all_jumps = jumps_by_label(body);
        replace_statements(body, &mut |statement| match statement.kind {
            StmtKind::Label(label) if !all_jumps.contains_key(&label) => Vec::new(),
            _ => vec![statement],
        });
        mark_runs(body, &all_jumps);
        self.move_large_arrays_to_heap(body, &Uses::of(body), needs);
        let (mut homes, mut bytes) = (BTreeMap::new(), 0);
        for var in Uses::of(body).in_memory() {
            let Var { ty, buffer, .. } = self.function.vars[var];
            homes.insert(var, Place::at(shared.clone().offset(bytes), ty, Origin::Unknown));
            bytes += buffer.unwrap_or(ty.bytes.into()).next_multiple_of(16) as i64;
        }
        edit::rename(body, &homes);
        let thread = self.grid.as_ref().expect("only a kernel has a lead").thread.clone();
        *body = self.interleave(std::mem::take(body), &thread);
        bytes
    }
}
