//! What each OpenMP construct comes to on a GPU.

use super::{Builder, Level, Team, is_barrier};
use fortile_hir::edit::Code;
use fortile_hir::{
    Block, Clause, ClauseKind, Construct, Expr, Item, Leaf, Op, Origin, Place, Role, Routine, Stmt, StmtKind, Ty,
    VarId, jumps,
};
use std::collections::BTreeSet;

/// Each of these is met by running a task where it is made, lanes one by one, and threads where they happen to be.
fn asks_nothing(kind: ClauseKind) -> bool {
    use ClauseKind::*;
    matches!(
        kind,
        Affinity
            | Aligned
            | Depend
            | Final
            | Hint
            | Mergeable
            | Nontemporal
            | Order
            | Priority
            | ProcBind
            | Safelen
            | Simd
            | Simdlen
            | Threads
            | Untied
    )
}

/// The code here or the launch obeys these.
fn is_obeyed(kind: ClauseKind) -> bool {
    use ClauseKind::*;
    matches!(
        kind,
        Allocate
            | Bind
            | DistSchedule
            | Filter
            | Firstprivate
            | If
            | Nowait
            | NumTeams
            | NumThreads
            | Ordered
            | Private
            | Reduction
            | Schedule
            | ThreadLimit
    )
}

impl Builder<'_, '_> {
    pub(super) fn block(&mut self, block: &[Stmt], team: &Team) -> Block {
        let (mut all, destinations) =
            (Vec::new(), if team.is_common { jumps::destinations(block) } else { BTreeSet::new() });
        let is_jumped_to =
            |statement: &Stmt| jumps::as_label(&statement.kind).is_some_and(|label| destinations.contains(&label));
        let (team, inside) =
            (&Team { is_common: team.is_common && !block.iter().any(is_jumped_to), ..team.clone() }, &team.in_branch());
        for statement in block {
            let mut code = Code::new(statement.site);
            self.check_operations(statement);
            match &statement.kind {
                StmtKind::Omp(construct) => self.construct(&mut code, construct, team),
                StmtKind::Call { result, callee, args } => {
                    self.call(&mut code, result.clone(), callee, args.clone(), team)
                }
                _ => {
                    let mut copy = statement.clone();
                    copy.blocks_mut().into_iter().for_each(|inner| *inner = self.block(inner, inside));
                    code.block.push(copy);
                }
            }
            all.extend(code.block);
        }
        all
    }

    pub(super) fn check_clauses(&mut self, construct: &Construct) {
        let is_refused = |clause: &&Clause| !asks_nothing(clause.kind()) && !is_obeyed(clause.kind());
        construct
            .clauses
            .iter()
            .filter(is_refused)
            .for_each(|clause| self.refuse(clause.span, format!("'{}'", clause.kind().name())));
    }

    pub(super) fn barrier(&mut self, code: &mut Code, team: &Team) {
        match team.level {
            Level::Whole | Level::Part => code.call(None, Routine::GpuBarrier, Vec::new()),
            Level::Called => {
                let all = self.ask(code, Routine::GpuThreads, Vec::new(), Ty::I64);
                let [mut wait, mut failure, mut several] = [code.site; 3].map(Code::new);
                wait.call(None, Routine::GpuBarrier, Vec::new());
                let message = "error: a barrier in a procedure needs a team whose size is constant, or left to the GPU";
                self.fail(&mut failure, message, 1.into());
                several.branch(team.threads.clone().binary(Op::Eq, all), wait.block, failure.block);
                code.branch(team.threads.clone().test(Op::Gt, 1), several.block, Vec::new());
            }
            _ => {}
        }
    }

    pub(super) fn closing_barrier(&mut self, code: &mut Code, construct: &Construct, team: &Team) {
        if construct.clause(ClauseKind::Nowait).is_none() {
            self.barrier(code, team);
        }
    }

    /// Runs `body` between the start and the end of the copies that are clauses.
    pub(super) fn with_copies(
        &mut self,
        code: &mut Code,
        construct: &Construct,
        team: &Team,
        body: impl FnOnce(&mut Self, &mut Code),
    ) {
        let items =
            || construct.clauses.iter().flat_map(|clause| clause.items.iter().map(|item| (clause.kind(), item)));
        let original = |item: &Item, copy: &Place| match &item.address {
            Expr::Address(place) if place.ty() == copy.ty() => place.clone(),
            address => Place::at(address.clone(), copy.ty(), Origin::Unknown),
        };
        for (kind, item) in items() {
            match &item.role {
                Role::Private(copy) if kind == ClauseKind::Firstprivate && original(item, copy) != *copy => {
                    code.assign(copy, original(item, copy).load())
                }
                Role::Reduced(copy, _, identity) => code.assign(copy, identity.clone()),
                _ => {}
            }
        }
        body(self, code);
        let mut combinations = code.inner();
        for (_, item) in items() {
            if let Role::Reduced(copy, op, _) = &item.role {
                let total = original(item, copy);
                combinations.assign(&total, total.load().binary(*op, copy.load()));
            }
        }
        self.combine(code, &combinations.block, team);
    }

    fn on_thread(&mut self, code: &mut Code, thread: Expr, body: &[Stmt], team: &Team) {
        code.branch(team.thread.clone().binary(Op::Eq, thread), self.block(body, &team.in_branch()), Vec::new());
    }

    fn construct(&mut self, code: &mut Code, construct: &Construct, team: &Team) {
        match construct.leaf {
            Leaf::Atomic => return self.atomic_construct(code, construct),
            Leaf::Flush => return code.call(None, Routine::GpuFence, Vec::new()),
            Leaf::Cancel | Leaf::CancellationPoint => return self.refuse(code.site.span, "cancellation"),
            _ => self.check_clauses(construct),
        }
        match construct.leaf {
            Leaf::Parallel if team.level == Level::Lead => self.parallel(code, construct, team),
            Leaf::Parallel => self.body_for(code, construct, &team.alone()),
            Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute => self.loop_construct(code, construct, team),
            Leaf::Barrier => self.barrier(code, team),
            Leaf::Critical => self.critical(code, construct, team),
            Leaf::Master | Leaf::Masked => {
                let filter = construct.value(ClauseKind::Filter).map(|thread| thread.clone().convert(Ty::I64));
                self.on_thread(code, filter.unwrap_or(0.into()), &construct.body, team)
            }
            Leaf::Single => {
                self.on_thread(code, 0.into(), &construct.body, team);
                self.closing_barrier(code, construct, team);
            }
            Leaf::Sections => {
                for (number, section) in (0..).zip(&construct.body) {
                    self.on_thread(
                        code,
                        Expr::from(number).binary(Op::Rem, team.threads.clone()),
                        std::slice::from_ref(section),
                        team,
                    );
                }
                self.closing_barrier(code, construct, team);
            }
            Leaf::Teams
            | Leaf::Section
            | Leaf::Ordered
            | Leaf::Task
            | Leaf::Taskgroup
            | Leaf::Taskwait
            | Leaf::Taskyield => self.body_for(code, construct, team),
            other => self.refuse(code.site.span, format!("'{}'", other.name())),
        }
    }

    fn body_for(&mut self, code: &mut Code, construct: &Construct, team: &Team) {
        self.with_copies(code, construct, team, |this, code| code.block.extend(this.block(&construct.body, team)));
    }

    /// Leaves a `parallel` without clauses around what every thread runs. Its `locals` are those that it shares.
    fn parallel(&mut self, code: &mut Code, construct: &Construct, lead: &Team) {
        let grid = self.grid.as_ref().expect("only a kernel has a lead");
        let (thread, all, most) = (grid.thread.clone(), grid.threads.clone(), grid.most_threads);
        let value = |kind: ClauseKind| construct.value(kind).cloned();
        let wanted = value(ClauseKind::NumThreads).filter(|wanted| wanted.as_int().is_none_or(|wanted| wanted < most));
        let threads = wanted.map_or(all.clone(), |wanted| wanted.convert(Ty::I64).min(all.clone()));
        let threads = value(ClauseKind::If).map_or(threads.clone(), |condition| condition.select(threads, 1.into()));
        let whole = Team { level: Level::Whole, thread: thread.clone(), threads: all.clone(), ..lead.in_branch() };
        let mut inside = code.inner();
        if threads == all {
            self.body_for(&mut inside, construct, &whole);
        } else {
            let (threads, mut part) = (code.save(&mut self.function, "threads", threads), code.inner());
            self.body_for(
                &mut part,
                construct,
                &Team { level: Level::Part, threads: threads.clone(), ..whole.clone() },
            );
            let runs = || part.block.split(is_barrier);
            if runs().all(|run| jumps::is_closed(run) && !run.iter().any(|statement| statement.any(is_barrier))) {
                for run in runs() {
                    inside.branch(thread.clone().binary(Op::Lt, threads.clone()), run.to_vec(), Vec::new());
                    inside.call(None, Routine::GpuBarrier, Vec::new());
                }
            } else {
                // Idle threads could not follow the others to these barriers, so the team is everyone or one.
                let [everyone, one] = [whole, lead.alone()].map(|team| {
                    let mut version = code.inner();
                    self.body_for(&mut version, construct, &team);
                    jumps::duplicate(&mut self.function, &version.block)
                });
                let first = StmtKind::If(thread.test(Op::Eq, 0), one, Vec::new()).at(code.site);
                inside.branch(threads.binary(Op::Eq, all), everyone, vec![first]);
            }
        }
        let mut shared: Vec<VarId> = construct.captured().iter().filter_map(Place::as_var).collect();
        for item in construct.clauses.iter().flat_map(|clause| &clause.items) {
            item.address.walk(&mut |part| shared.extend(part.place().and_then(Place::as_var)));
        }
        code.block.push(
            Construct { locals: shared, ..Construct::new(Leaf::Parallel, Vec::new(), inside.block) }.at(code.site),
        );
    }
}
