//! Chooses how a region's teams lie on the grid, and builds its kernel.

use super::definitions::Definitions;
use super::{Builder, Generator, Kernel, Level, Services, Team, lead, loops, reductions, unchanging};
use crate::{outline, statements};
use fortile_abi::Needs;
use fortile_hir::edit::Code;
use fortile_hir::{ClauseKind, Construct, Expr, Function, FunctionId, Leaf, Place, Routine, Stmt, StmtKind, Ty, VarId};
use fortile_polyhedral::gpu::{Surroundings, TILE_THREADS};
use std::collections::{BTreeMap, BTreeSet};

const USUAL_THREADS: i64 = TILE_THREADS;
const MOST_THREADS: i64 = 1024;

/// The launch, as one thread sees it and as the code comes to shape it.
pub struct Grid {
    pub thread: Expr,
    pub threads: Expr,
    pub group: Expr,
    pub groups: Expr,
    pub most_threads: i64,
    /// Shared memory that holds nothing from one construct to the next.
    pub scratch: Place,
    pub scratch_bytes: i64,
    /// Whether a group will have just `TILE_THREADS`, and whether some code counts on that.
    pub may_tile: bool,
    pub is_tiled: bool,
    /// Whether one loop is shared among the teams, so that no other can depend on who ran what.
    pub has_one_loop: bool,
    /// The groups that the first such loop keeps busy, in terms of `threads`.
    pub busy_groups: Option<Expr>,
    pub reductions: reductions::Tally,
    /// Of the region as it was written.
    pub definitions: Definitions,
    reads: BTreeMap<VarId, usize>,
    reduced: BTreeSet<VarId>,
}

fn reads(block: &[Stmt]) -> BTreeMap<VarId, usize> {
    let mut counts = BTreeMap::new();
    for statement in block {
        statement.walk_places(&mut |place, is_write| {
            place.as_var().filter(|_| !is_write).into_iter().for_each(|var| *counts.entry(var).or_default() += 1)
        });
    }
    counts
}

impl Grid {
    /// `body` is as the region has it.
    pub fn around(&self, body: &[Stmt]) -> Surroundings {
        let own = reads(body);
        let read_outside = self.reads.iter().filter(|(var, count)| own.get(var) != Some(count)).map(|entry| *entry.0);
        Surroundings { read_outside: read_outside.collect(), reduced: self.reduced.clone() }
    }
}

/// What the constructs of a region ask for.
struct Outline<'r> {
    constructs: Vec<&'r Construct>,
    has_thread_limit: bool,
}

impl Outline<'_> {
    fn count(&self, test: impl Fn(&Construct) -> bool) -> usize {
        self.constructs.iter().filter(|construct| test(construct)).count()
    }

    fn has(&self, leaf: Leaf) -> bool {
        self.count(|construct| construct.leaf == leaf) > 0
    }

    /// Teams that start no threads are single threads, so that a `distribute` alone fills the device.
    fn level(&self) -> Level {
        match self.has(Leaf::Parallel) {
            true => Level::Lead,
            false
                if self.count(loops::is_among_teams) > 0
                    && self.count(|own| own.clause(ClauseKind::NumTeams).is_some()) == 0 =>
            {
                Level::Flat
            }
            false => Level::Alone,
        }
    }

    fn most_threads(&self) -> i64 {
        let wanted = |parallel: &&Construct| parallel.value(ClauseKind::NumThreads).and_then(Expr::as_int);
        let parallels = self.constructs.iter().filter(|construct| construct.leaf == Leaf::Parallel);
        let usual = if self.has_thread_limit { MOST_THREADS } else { USUAL_THREADS };
        match self.level() {
            Level::Lead => {
                parallels.map(|parallel| wanted(parallel).unwrap_or(usual)).max().unwrap_or(usual).min(MOST_THREADS)
            }
            Level::Flat => USUAL_THREADS,
            _ => 1,
        }
    }
}

impl Generator<'_> {
    /// Gives the host a function of the region's arguments and the size of a group.
    fn group_counter(
        &mut self,
        region: &Function,
        kernel: &Function,
        threads: &Expr,
        busy: &Expr,
    ) -> Option<FunctionId> {
        let mut function = Function { parameters: region.parameters.clone(), ..kernel.clone() };
        let count = Definitions::of(&function, &function.body).given_positive(threads).in_parameters(busy)?;
        let id = self.host.symbols.declare(&format!("{}.groups", self.host.link_name(region.id)));
        function.id = id;
        function.parameters.extend(threads.as_var());
        let result = function.temporary("groups", Ty::I64);
        function.body = vec![StmtKind::Assign(result.clone(), count.max(1.into())).at(region.site())];
        function.result = result.as_var();
        outline::gather_parameters(&mut function, region.parameters.len(), Ty::PTR);
        self.host.functions.push(function);
        Some(id)
    }

    pub(super) fn kernel(&mut self, source: &outline::Region) -> (Function, Kernel) {
        let (region, has_thread_limit) = (&source.function, source.has_thread_limit);
        let constructs = statements(&region.body).into_iter().filter_map(Stmt::as_construct).collect();
        let outline = Outline { constructs, has_thread_limit };
        let (mut function, mut start, level) = (region.clone(), Code::new(region.site()), outline.level());
        let [table, control, heap, share] =
            ["table", "control", "heap", "share"].map(|name| function.parameter(name, Ty::I64));
        let [thread, threads, group, groups] =
            [Routine::GpuThread, Routine::GpuThreads, Routine::GpuGroup, Routine::GpuGroups].map(|query| {
                let answer = function.temporary(query.name(), Ty::I64);
                start.call(Some(answer.clone()), query, Vec::new());
                answer.load()
            });
        let (own, all) = (group.clone() * threads.clone() + thread.clone(), groups.clone() * threads.clone());
        let (number, count) = if level == Level::Flat { (own.clone(), all) } else { (group.clone(), groups.clone()) };
        let team =
            Team { level, thread: 0.into(), threads: 1.into(), number, count, spans_teams: false, is_common: true };
        let arena = (heap + own * share.clone()).convert(Ty::PTR);
        let services = Services { table: table.convert(Ty::PTR), control: control.convert(Ty::PTR), arena };
        let most_threads = outline.most_threads();
        let grid = Grid {
            thread,
            threads,
            group,
            groups,
            most_threads,
            scratch: function.temporary("scratch", Ty::PTR),
            scratch_bytes: 0,
            may_tile: most_threads == TILE_THREADS && !has_thread_limit,
            is_tiled: false,
            has_one_loop: outline.count(loops::is_among_teams) == 1,
            busy_groups: (!outline.has(Leaf::Teams)).then(|| 1.into()),
            reductions: reductions::Tally::default(),
            definitions: Definitions::of(region, &region.body),
            reads: reads(&region.body),
            reduced: reductions::copies(&region.body),
        };
        let mut needs = self.needs_of(region);
        let mut builder = Builder { generator: self, function, services, grid: Some(grid) };
        let mut body = builder.block(&region.body, &team);
        let (shared, mut kept_bytes) = (builder.function.temporary("shared", Ty::PTR), 0);
        let expanded = Function { body: body.clone(), ..builder.function.clone() };
        if level == Level::Lead {
            kept_bytes = builder.follow_lead(&mut body, &shared.load(), &mut needs);
        }
        let grid = builder.grid.take().expect("it was given one");
        let shared_bytes = kept_bytes + grid.scratch_bytes;
        if shared_bytes > 0 {
            start.call(Some(shared.clone()), Routine::GpuShared, vec![shared_bytes.into()]);
            start.assign(&grid.scratch, shared.load().offset(kept_bytes));
        }
        let mut usage = builder.place_private_memory(&mut body);
        let add_footprint = builder.generator.footprint_adder(region, &expanded, &mut usage);
        let callees = builder.generator.procedures.callees(region).into_iter().map(|callee| callee.id).collect();
        usage += builder.generator.usage_of(callees);
        needs |= usage.open | grid.reductions.needs;
        if usage.has_arena || needs.contains(Needs::OTHER_UNITS) {
            body = builder.with_arena(body, share);
            needs |= Needs::STATUS;
        }
        let body = builder.leave_together(lead::without_idle_barriers(body), true);
        let mut function = builder.finish([start.block, body].concat());
        if region.parameters.len() > fortile_abi::MOST_DIRECT_ARGUMENTS {
            outline::gather_parameters(&mut function, region.parameters.len(), Ty::I64);
        }
        needs.set(Needs::ALL_THREADS, grid.is_tiled);
        let groups = grid.busy_groups.and_then(|busy| self.group_counter(region, &expanded, &grid.threads, &busy));
        needs.set(Needs::THREAD_LIMIT, source.is_bare);
        let (footprint, partials, shared_bytes) = (usage.known, grid.reductions.partials, shared_bytes as u64);
        let kernel = Kernel {
            needs,
            most_threads: most_threads as u64,
            shared_bytes,
            groups,
            footprint,
            add_footprint,
            partials,
        };
        // With a thread limit the groups may be large, and fewer threads are then better than fewer registers.
        let promised_threads = (source.is_bare || !has_thread_limit).then_some(most_threads);
        let unchanging = if self.optimises && !source.is_given_overlaps {
            unchanging::origins(region, self.procedures)
        } else {
            BTreeSet::new()
        };
        (Function { is_exported: true, is_kernel: true, promised_threads, unchanging, ..function }, kernel)
    }
}
