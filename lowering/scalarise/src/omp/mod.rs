//! OpenMP constructs. What the `omp` dialect can say of plain scalars stays a clause; the rest becomes ordinary code.

mod allocators;
mod broadcast;
mod clauses;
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
use clauses::{Clauses, Environment};
use fortile_openmp::{Severity, Terms};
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
                    .filter(|clause| !clause.is_implicit)
                    .flat_map(Clause::expressions)
                    .chain(&construct.list)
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

/// Whether a construct of this kind is cancelled somewhere inside it.
fn has_cancel(construct: &Construct) -> bool {
    let mut found = false;
    let names_it = |cancel: &Construct| {
        cancel.clauses.iter().any(|clause| clause.kind().cancelled_construct() == Some(construct.leaf))
    };
    let is_cancel = |inner: &sema::Stmt| matches!(&inner.kind, sema::StmtKind::Omp(inner) if matches!(inner.leaf, Leaf::Cancel | Leaf::CancellationPoint) && names_it(inner));
    construct.body.iter().for_each(|statement| statement.walk(&mut |inner| found |= is_cancel(inner)));
    found
}

impl<'a> Lowering<'a> {
    pub fn construct(&mut self, construct: &'a Construct) {
        self.with_clauses(construct, |this, clauses| this.rebinding(|this| this.leaf(clauses)));
    }

    /// A clause that `lower` neither processes nor hands on is an error.
    fn with_clauses<T>(&mut self, construct: &'a Construct, lower: impl FnOnce(&mut Self, &mut Clauses<'a>) -> T) -> T {
        let mut clauses = Clauses::of(construct);
        let result = lower(self, &mut clauses);
        self.diagnostics.extend(clauses.finish().err());
        result
    }

    fn leaf(&mut self, clauses: &mut Clauses<'a>) {
        let construct = clauses.construct;
        match construct.leaf {
            Leaf::Parallel if let Some(distribute) = loops::distributed_loop(construct) => {
                self.with_clauses(distribute, |this, distribute| this.distributed_parallel(clauses, distribute))
            }
            Leaf::Parallel | Leaf::Teams => self.team(clauses, |this| this.block(&construct.body)),
            Leaf::Do | Leaf::Simd | Leaf::Distribute | Leaf::Loop => self.loop_construct(clauses),
            Leaf::Sections => self.sections(clauses),
            Leaf::Single => self.single(clauses),
            Leaf::Scope => self.scope_construct(clauses),
            Leaf::Workshare => self.workshare(clauses),
            Leaf::Task => self.task_construct(clauses),
            Leaf::Taskloop => self.taskloop(clauses),
            Leaf::Taskgroup => self.taskgroup_construct(clauses),
            Leaf::Target => self.target(clauses),
            Leaf::TargetData => self.target_data(clauses),
            Leaf::Atomic => self.atomic(clauses),
            Leaf::Scan => self.scan(clauses),
            Leaf::Ordered if construct.clause(ClauseKind::Doacross).is_some() => self.doacross_step(clauses),
            Leaf::Error => self.error_directive(clauses),
            Leaf::Unroll => self.unrolled(clauses),
            Leaf::Depobj => self.depend_object(clauses),
            Leaf::Allocators => self.own_allocators(clauses),
            _ => {
                let (kept, list) = (self.hand_on(clauses), construct.list.iter().map(|item| self.item(item)).collect());
                let built = self.enclose(construct.leaf, kept, &construct.body, |this| this.block(&construct.body));
                self.emit_construct(hir::Construct { name: construct.name.clone(), list, ..built });
            }
        }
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

    /// Evaluates the clauses that are left, for the emitter.
    fn hand_on(&mut self, clauses: &mut Clauses<'a>) -> Vec<hir::Clause> {
        let (leaf, mut kept) = (clauses.construct.leaf, Vec::new());
        for clause in clauses.hand_on() {
            match (clause.kind(), self.frame.omp.launch.clone().filter(|_| leaf == Leaf::Teams)) {
                (ClauseKind::Map | ClauseKind::To | ClauseKind::From, _) => kept.extend(self.map_clause(leaf, clause)),
                (ClauseKind::NumTeams, Some([count, _])) => {
                    kept.push(hir::Clause::new(Terms::NumTeams { lower: None, upper: count.load() }, clause.span))
                }
                (ClauseKind::ThreadLimit, Some([_, limit])) => {
                    kept.push(hir::Clause::new(Terms::ThreadLimit(limit.load()), clause.span))
                }
                _ => kept.push(self.evaluated(clause)),
            }
        }
        kept
    }

    fn evaluated(&mut self, clause: &'a Clause) -> hir::Clause {
        if let Some(dependence) = dependences::computed(clause) {
            return self.computed_dependence(dependence, &clause.items);
        }
        let terms = clause.terms.map(|value| self.settled(|this| this.plain(value)));
        let items = match clause.kind() {
            ClauseKind::Depend => clause.items.iter().flat_map(|item| self.dependence_items(item)).collect(),
            // An `affinity` is only a hint.
            _ if clause.has_iterator() => Vec::new(),
            _ => clause.items.iter().map(|item| self.item(item)).collect(),
        };
        hir::Clause::listing(terms, items, clause.span)
    }

    fn item(&mut self, item: &'a sema::Expr) -> hir::Item {
        let presence = item.root().and_then(|root| self.frame.presence.get(&root).cloned());
        let address = self.or_zero(presence, |this| vec![this.locate(item, false).data().address()]).remove(0);
        hir::Item { name: self.program.describe(item), address, role: Role::Named }
    }

    /// `parallel` or `teams`.
    fn team(&mut self, clauses: &mut Clauses<'a>, body: impl FnOnce(&mut Self)) {
        let (construct, environment, copied_in) =
            (clauses.construct, clauses.process_data_sharing(), clauses.process_copyin());
        let mut clauses = self.hand_on(clauses);
        let copyin = self.copyin(&copied_in);
        let operands = self.private_operands(&environment, construct.leaf == Leaf::Parallel, &mut clauses);
        let mut code = Block::new();
        let built = self.enclose(construct.leaf, clauses, &construct.body, |this| {
            code = this.capture(|this| this.copy_in(&copyin));
            let copies = this.private_copies(&environment, &operands, &Storage::Automatic);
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
            let items = clause.items.iter().filter_map(|item| self.device_entity(item)).collect();
            clauses.push(hir::Clause::listing(clause.terms.map(|value| self.plain(value)), items, clause.span));
        }
        self.module.declarations.push(hir::Construct::new(directive.leaf, clauses, Vec::new()));
    }

    fn device_entity(&mut self, item: &sema::Expr) -> Option<hir::Item> {
        let id = item.root()?;
        let address = match self.symbol(id).area {
            Some(area) => self.area(area),
            None if item.ty == Type::Procedure => Expr::Function(self.function_id(id)),
            None => return None,
        };
        Some(hir::Item { name: self.symbol(id).name.clone(), address, role: Role::Named })
    }

    /// The source location and the thread number that libomp's entry points take.
    fn thread(&mut self) -> [Expr; 2] {
        const CALLED_FROM_KMPC: i64 = 2 << 32;
        let source = self.c_string(";unknown;unknown;0;0;;");
        let location = self.table("location", vec![CALLED_FROM_KMPC.into(), 0.into(), source]);
        [location.clone(), self.ask(Routine::GlobalThreadNumber, [location])]
    }

    fn error_directive(&mut self, clauses: &mut Clauses<'a>) {
        clauses.process_at();
        let is_warning = clauses.process_severity() == Severity::Warning;
        let ([location, _], end) = (self.thread(), Value::Text(self.c_string(""), 1.into()));
        let message = clauses
            .process_message()
            .map(|text| self.value(text))
            .map_or(end.clone(), |text| self.concatenate(text, end));
        self.run(Routine::ErrorDirective, [location, int32(if is_warning { 1 } else { 2 }), message.word()]);
    }

    fn unrolled(&mut self, clauses: &mut Clauses<'a>) {
        let amount = if clauses.process_full() { hir::Unroll::Fully } else { hir::Unroll::AsLlvmChooses };
        let mut block = self.capture(|this| this.block(&clauses.construct.body));
        if let Some(StmtKind::Do(_, unroll, _)) =
            block.iter_mut().map(|statement| &mut statement.kind).rfind(|kind| matches!(kind, StmtKind::Do(..)))
        {
            *unroll = amount;
        }
        self.frame.block.extend(block);
    }
}
