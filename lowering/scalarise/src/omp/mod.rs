//! OpenMP constructs. What the `omp` dialect can say of plain scalars stays a clause; the rest becomes ordinary code.

mod allocators;
mod broadcast;
mod dependences;
mod flattening;
mod last_values;
mod loops;
mod maps;
mod privates;
mod reductions;
mod synchronisation;
mod target;
mod task_reductions;
mod tasks;
mod usage;
mod worksharing;

use crate::*;
use hir::{ClauseKind, Leaf, Role};
use sema::omp::{Clause, Construct};
use std::collections::HashSet;

#[derive(Default)]
pub struct State<'a> {
    /// The variables that are used outside the loops that they count.
    used_outside_loops: HashSet<SymbolId>,
    /// The variables that belong to some construct.
    claimed: HashSet<hir::VarId>,
    /// The private copies of declared reductions.
    reduced: HashSet<hir::VarId>,
    /// Those of the innermost loop with an `inscan` reduction.
    scans: Vec<privates::Copy<'a>>,
    /// The indices and bounds of each enclosing loop with `ordered(n)`.
    doacross: Vec<Vec<(SymbolId, [Expr; 3])>>,
    /// The number of teams and the thread limit that the enclosing `target` passes to a device.
    launch: Option<[Place; 2]>,
}

impl<'a> State<'a> {
    pub fn for_body(body: &'a [sema::Stmt]) -> State<'a> {
        let mut state = State::default();
        state.note_uses(body, &mut Vec::new());
        state
    }

    fn note_uses(&mut self, block: &'a [sema::Stmt], indices: &mut Vec<SymbolId>) {
        for statement in block {
            let used = match &statement.kind {
                sema::StmtKind::Omp(construct) if construct.atomic.is_none() => construct
                    .clauses
                    .iter()
                    .filter(|clause| !clause.says("implicit"))
                    .flat_map(|clause| clause.values.iter().chain(&clause.items))
                    .collect(),
                _ => statement.expressions(),
            };
            used.into_iter().for_each(|expr| {
                expr.walk(&mut |part| {
                    self.used_outside_loops.extend(part.as_symbol().filter(|id| !indices.contains(id)))
                })
            });
            let depth = indices.len();
            indices.extend(if let sema::StmtKind::Do(control, _) = &statement.kind {
                Some(control.variable)
            } else {
                None
            });
            statement.blocks().into_iter().for_each(|inner| self.note_uses(inner, indices));
            indices.truncate(depth);
        }
    }
}

/// The clauses that lowering turns into code, and that the emitter never sees.
fn is_expanded(kind: ClauseKind) -> bool {
    use ClauseKind::*;
    matches!(
        kind,
        Private
            | Firstprivate
            | Lastprivate
            | Linear
            | Reduction
            | InReduction
            | TaskReduction
            | Shared
            | Default
            | Defaultmap
            | Copyin
            | Copyprivate
            | Collapse
            | Grainsize
            | NumTasks
            | Nogroup
    )
}

fn clauses_of(construct: &Construct, kind: ClauseKind) -> impl Iterator<Item = &Clause> {
    construct.clauses.iter().filter(move |clause| clause.kind == kind)
}

/// Whether a construct of this kind is cancelled somewhere inside it.
fn has_cancel(construct: &Construct) -> bool {
    let mut found = false;
    let names_it = |cancel: &Construct| cancel.clauses.iter().any(|clause| clause.kind.name() == construct.leaf.name());
    let is_cancel = |inner: &sema::Stmt| matches!(&inner.kind, sema::StmtKind::Omp(inner) if matches!(inner.leaf, Leaf::Cancel | Leaf::CancellationPoint) && names_it(inner));
    construct.body.iter().for_each(|statement| statement.walk(&mut |inner| found |= is_cancel(inner)));
    found
}

impl<'a> Lowering<'a> {
    pub fn construct(&mut self, construct: &'a Construct) {
        self.rebinding(|this| match construct.leaf {
            Leaf::Parallel if let Some(distribute) = loops::distributed_loop(construct) => {
                this.distributed_parallel(construct, distribute)
            }
            Leaf::Parallel | Leaf::Teams => this.team(construct, |this| this.block(&construct.body)),
            Leaf::Do | Leaf::Simd | Leaf::Distribute | Leaf::Loop => this.loop_construct(construct),
            Leaf::Sections => this.sections(construct),
            Leaf::Single => this.single(construct),
            Leaf::Scope => this.scope_construct(construct),
            Leaf::Workshare => this.workshare(construct),
            Leaf::Task => this.task_construct(construct),
            Leaf::Taskloop => this.taskloop(construct),
            Leaf::Taskgroup => this.taskgroup(construct, ClauseKind::TaskReduction, |this| this.block(&construct.body)),
            Leaf::Target => this.target(construct),
            Leaf::TargetData => this.target_data(construct),
            Leaf::Atomic => this.atomic(construct),
            Leaf::Scan => this.scan(construct),
            Leaf::Ordered if construct.clause(ClauseKind::Doacross).is_some() => this.doacross_step(construct),
            Leaf::Error => this.error_directive(construct),
            Leaf::Unroll => this.unrolled(construct),
            Leaf::Depobj => this.depend_object(construct),
            Leaf::Allocators => this.own_allocators(construct),
            _ => {
                let clauses = this.kept_clauses(construct);
                let built = this.enclose(construct.leaf, clauses, &construct.body, |this| this.block(&construct.body));
                this.emit_construct(hir::Construct { name: construct.name.clone(), ..built });
            }
        });
    }

    fn emit_construct(&mut self, construct: hir::Construct) {
        self.frame.block.push(construct.at(self.span));
    }

    /// A construct around what `build` emits, which owns the variables that are made there.
    fn enclose(
        &mut self,
        leaf: Leaf,
        clauses: Vec<hir::Clause>,
        source: &'a [sema::Stmt],
        build: impl FnOnce(&mut Self),
    ) -> hir::Construct {
        let first = self.frame.function.vars.len();
        let body = self.capture(|this| this.scoped(source, build));
        let made = self.frame.function.vars.iter().skip(first).map(|entry| entry.0);
        hir::Construct {
            locals: made.filter(|&var| self.frame.omp.claimed.insert(var)).collect(),
            ..hir::Construct::new(leaf, clauses, body)
        }
    }

    fn inside(&mut self, leaf: Leaf, clauses: Vec<hir::Clause>, build: impl FnOnce(&mut Self)) {
        let built = self.enclose(leaf, clauses, &[], build);
        self.emit_construct(built);
    }

    fn barrier(&mut self) {
        self.inside(Leaf::Barrier, Vec::new(), |_| {});
    }

    /// Only this kind of barrier makes libomp forget that a worksharing construct was cancelled.
    fn forget_cancellation(&mut self, construct: &Construct) {
        if matches!(construct.leaf, Leaf::Do | Leaf::Sections) && has_cancel(construct) {
            let thread = self.thread();
            self.ask(Routine::CancelBarrier, thread.clone());
            // A thread that is still in there would take the cancellation of a later construct for this one's.
            self.run(Routine::TeamBarrier, thread);
        }
    }

    fn critical(&mut self, name: &str, build: impl FnOnce(&mut Self)) {
        let built = self.enclose(Leaf::Critical, Vec::new(), &[], build);
        self.emit_construct(hir::Construct { name: Some(name.into()), ..built });
    }

    fn clause_with(&self, kind: ClauseKind, words: &[&str], values: Vec<Expr>) -> hir::Clause {
        hir::Clause {
            words: words.iter().map(ToString::to_string).collect(),
            values,
            ..hir::Clause::new(kind, self.span)
        }
    }

    /// The clauses that are not expanded, evaluated.
    fn kept_clauses(&mut self, construct: &'a Construct) -> Vec<hir::Clause> {
        let is_kept = |clause: &&Clause| {
            !is_expanded(clause.kind) || (construct.leaf == Leaf::Flush && clause.kind == ClauseKind::Shared)
        };
        let mut kept = Vec::new();
        for clause in construct.clauses.iter().filter(is_kept) {
            match (clause.kind, self.frame.omp.launch.clone().filter(|_| construct.leaf == Leaf::Teams)) {
                (ClauseKind::Map | ClauseKind::To | ClauseKind::From, _) => kept.extend(self.map_clause(clause)),
                (ClauseKind::NumTeams, Some([given, _])) | (ClauseKind::ThreadLimit, Some([_, given])) => {
                    kept.push(hir::Clause { values: vec![given.load()], ..hir::Clause::new(clause.kind, clause.span) })
                }
                _ => kept.push(self.evaluated(clause)),
            }
        }
        kept
    }

    fn evaluated(&mut self, clause: &'a Clause) -> hir::Clause {
        if dependences::is_computed(clause) {
            return self.computed_dependence(clause);
        }
        let values = clause.values.iter().map(|value| self.settled(|this| this.plain(value))).collect();
        let items = match clause.kind {
            ClauseKind::Depend => clause.items.iter().flat_map(|item| self.dependence_items(item)).collect(),
            // An `affinity` is only a hint.
            _ if clause.says("iterator") => Vec::new(),
            _ => clause.items.iter().map(|item| self.item(item)).collect(),
        };
        hir::Clause { words: clause.words.clone(), values, items, ..hir::Clause::new(clause.kind, clause.span) }
    }

    fn item(&mut self, item: &'a sema::Expr) -> hir::Item {
        let presence = item.root().and_then(|root| self.frame.presence.get(&root).cloned());
        let address = self.or_zero(presence, |this| vec![this.locate(item, false).data().address()]).remove(0);
        hir::Item { name: self.program.describe(item), address, role: Role::Named }
    }

    /// `parallel` or `teams`.
    fn team(&mut self, construct: &'a Construct, body: impl FnOnce(&mut Self)) {
        let mut clauses = self.kept_clauses(construct);
        let copyin = self.copyin(construct);
        let operands = self.private_operands(construct, construct.leaf == Leaf::Parallel, &mut clauses);
        let mut code = Block::new();
        let built = self.enclose(construct.leaf, clauses, &construct.body, |this| {
            code = this.capture(|this| this.copy_in(&copyin));
            let copies = this.private_copies(construct, &operands, &Storage::Automatic);
            this.protect_originals(&copies);
            this.with_task_modifier(construct, &copies, body);
            this.combine_reductions(&copies);
        });
        let copyin = copyin.clause.map(|clause| hir::Clause { code, ..clause });
        self.emit_construct(hir::Construct { clauses: built.clauses.iter().cloned().chain(copyin).collect(), ..built });
    }

    pub fn declare_target(&mut self, directive: &'a Construct) {
        let mut clauses = Vec::new();
        for clause in &directive.clauses {
            let value = |item: &'a sema::Expr| {
                let id = item.root()?;
                self.symbol(id)
                    .area
                    .map(|area| self.area(area))
                    .or_else(|| (item.ty == Type::Procedure).then(|| Expr::Function(self.function_id(id))))
            };
            clauses.push(hir::Clause {
                words: clause.words.clone(),
                values: clause.items.iter().filter_map(value).collect(),
                ..hir::Clause::new(clause.kind, clause.span)
            });
        }
        self.module.declarations.push(hir::Construct::new(directive.leaf, clauses, Vec::new()));
    }

    /// The source location and the thread number that libomp's entry points take.
    fn thread(&mut self) -> [Expr; 2] {
        const CALLED_FROM_KMPC: i64 = 2 << 32;
        let source = self.c_string(";unknown;unknown;0;0;;");
        let location = self.table("location", vec![CALLED_FROM_KMPC.into(), 0.into(), source]);
        [location.clone(), self.ask(Routine::GlobalThreadNumber, [location])]
    }

    fn error_directive(&mut self, construct: &'a Construct) {
        let is_warning = construct.clause(ClauseKind::Severity).is_some_and(|clause| clause.says("warning"));
        let ([location, _], end) = (self.thread(), Value::Text(self.c_string(""), 1.into()));
        let message = construct
            .clause(ClauseKind::Message)
            .map(|clause| self.value(&clause.values[0]))
            .map_or(end.clone(), |text| self.concatenate(text, end));
        self.run(Routine::ErrorDirective, [location, int32(if is_warning { 1 } else { 2 }), message.word()]);
    }

    fn unrolled(&mut self, construct: &'a Construct) {
        let mut block = self.capture(|this| this.block(&construct.body));
        if let Some(StmtKind::Do(_, unroll, _)) =
            block.iter_mut().map(|statement| &mut statement.kind).rfind(|kind| matches!(kind, StmtKind::Do(..)))
        {
            *unroll = if construct.clauses.is_empty() { hir::Unroll::AsLlvmChooses } else { hir::Unroll::Fully };
        }
        self.frame.block.extend(block);
    }
}
