//! Loop constructs.

use super::flattening::{Flat, final_value};
use super::last_values::Stamps;
use super::privates::Copy;
use super::*;
use fortile_openmp::{Binding, Monotonicity, Schedule, ScheduleKind};
use hir::Header;
use sema::LoopControl;

/// A chunk that holds any loop whole.
const WHOLE_LOOP: i64 = 1 << 40;

/// The loops of a construct, with their bounds evaluated before any variable is private.
pub struct Loops<'a> {
    pub associated: Vec<(&'a LoopControl, &'a [sema::Stmt])>,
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
        [sema::Stmt { kind: sema::StmtKind::Omp(inner), .. }]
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

    pub fn body(&self) -> &'a [sema::Stmt] {
        self.associated[self.depth() - 1].1
    }
}

impl<'a> Lowering<'a> {
    /// The associated loops that run inside an iteration have private indices too.
    pub(super) fn bind_inner_indices(&mut self, loops: &Loops<'a>) {
        for (control, _) in &loops.associated[loops.depth()..] {
            self.bind_register(control.variable);
        }
    }

    pub(super) fn loops(&mut self, clauses: &mut Clauses<'a>) -> Loops<'a> {
        let construct = clauses.construct;
        let (associated, collapsed) = (construct.loops(), clauses.process_collapse());
        let holds_only_loop =
            |outer: &&(_, &[sema::Stmt])| matches!(outer.1, [sema::Stmt { kind: sema::StmtKind::Do(..), .. }]);
        let perfect = 1 + associated[..collapsed - 1].iter().take_while(holds_only_loop).count();
        let depth = perfect.min(construct.rectangular_depth());
        let has_last =
            construct.clauses.iter().any(keeps_last_value) || !self.last_indices(construct, &associated).is_empty();
        let bounds = associated[..depth]
            .iter()
            .map(|found| self.bounds(found.0).map(|bound| if has_last { self.freeze(bound) } else { bound }))
            .collect();
        let mut loops = Loops { associated, bounds, flat: None, collapsed, has_last };
        let mut leaves = std::iter::successors(Some(construct), |outer| outer.wrapped());
        let chunks_teams = construct.terms(ClauseKind::DistSchedule).and_then(Terms::value).is_some();
        match construct.leaf {
            // The tasks may outlast a table of rows.
            Leaf::Taskloop if construct.clause(ClauseKind::Nogroup).is_some() => self.flatten(&mut loops, depth),
            Leaf::Taskloop => self.flatten(&mut loops, perfect),
            Leaf::Simd => {}
            Leaf::Distribute if chunks_teams && perfect > 1 => self.flatten(&mut loops, perfect),
            _ if depth < perfect && (has_last || leaves.any(|leaf| leaf.clause(ClauseKind::Schedule).is_some())) => {
                self.flatten(&mut loops, perfect)
            }
            _ => {}
        }
        loops
    }

    pub(super) fn loop_construct(&mut self, clauses: &mut Clauses<'a>) {
        let (loops, environment) = (self.loops(clauses), clauses.process_data_sharing());
        self.shared_loop(&environment, clauses, &loops, loops.bounds[0].clone());
    }

    /// The teams share out chunks of the outermost loop, and a team of threads runs each.
    pub(super) fn distributed_parallel(&mut self, parallel: &mut Clauses<'a>, clauses: &mut Clauses<'a>) {
        let (distribute, environment, mut loops) =
            (clauses.construct, clauses.process_data_sharing(), self.loops(clauses));
        loops.bounds = loops.bounds.into_iter().map(|bounds| bounds.map(|bound| self.freeze(bound))).collect();
        let (count, [lower, _, step]) = (self.freeze(trip_count(&loops.bounds[0])), loops.bounds[0].clone());
        let mut clauses = self.hand_on(clauses);
        let divided = |count: Expr, parts: Expr| (count + parts.clone() - 1).binary(Op::Div, parts);
        let given = clauses
            .iter_mut()
            .find(|clause| clause.kind() == ClauseKind::DistSchedule)
            .and_then(|clause| clause.terms.values_mut().pop());
        let given = given.map(|chunk| std::mem::replace(chunk, 1.into()));
        let is_whole = loops.is_partial() && distribute.clauses.iter().any(keeps_last_value);
        let chunk = if is_whole { Some(count.clone()) } else { given }.map(|chunk| self.freeze(chunk.max(1.into())));
        let teams = |this: &mut Self| this.ask(Routine::OmpGetNumTeams, []).convert(Ty::I64);
        let shares = chunk.clone().map_or_else(|| teams(self), |chunk| divided(count.clone(), chunk));
        let has_even_shares = chunk.is_none() && distribute.clause(ClauseKind::DistSchedule).is_none();
        let built = self.enclose(Leaf::Distribute, clauses, &[], |this| {
            let index = this.frame.function.temporary("share", Ty::I64);
            let body = this.nested(|this| {
                let chunk = chunk.unwrap_or_else(|| divided(count.clone(), teams(this)));
                let chunk = this.freeze(chunk);
                let numbers = [index.load() * chunk.clone(), ((index.load() + 1) * chunk).min(count) - 1];
                let [first, last] = numbers.map(|number| this.freeze(lower.clone() + number * step.clone()));
                let inner = distribute.wrapped().expect("a 'do' follows");
                this.team(parallel, |this| {
                    this.with_clauses(inner, |this, inner| {
                        this.shared_loop(&environment, inner, &loops, [first, last, step])
                    })
                });
            });
            this.emit(StmtKind::Nest(vec![Header { index, lower: 0.into(), upper: shares - 1, step: 1.into() }], body));
        });
        self.emit_construct(hir::Construct { has_even_shares, ..built });
    }

    /// `outermost` has the clauses of the first leaf that is emitted. `share` bounds the outermost loop.
    fn shared_loop(
        &mut self,
        environment: &Environment<'a>,
        outermost: &mut Clauses<'a>,
        loops: &Loops<'a>,
        share: [Expr; 3],
    ) {
        let (owner, first) = (environment.construct, outermost.construct);
        let is_worksharing = first.leaf == Leaf::Do || first.binding() == Some(Binding::Parallel);
        let is_serial = first.leaf == Leaf::Simd || first.binding() == Some(Binding::Thread);
        let chain: Vec<&'a Construct> = std::iter::successors(Some(first), |outer| outer.wrapped()).collect();
        let mut clauses = vec![self.hand_on(outermost)];
        clauses.extend(chain[1..].iter().map(|inner| self.with_clauses(inner, Self::hand_on)));
        let last_indices = self.last_indices(owner, &loops.associated);
        let operands = self.private_operands(environment, first.leaf == Leaf::Do, &mut clauses[0]);
        self.start_doacross(first, loops);
        let copies = self.private_copies(environment, &operands, &Storage::Automatic);
        let (stamps, linear) = (self.stamps(&copies), self.linear_starts(&copies));
        if is_worksharing {
            self.protect_originals(&copies);
        }
        let has_last = !last_indices.is_empty() || copies.iter().any(Copy::is_last);
        let is_whole = copies.iter().any(Copy::is_scanned) || (has_last && loops.is_partial());
        // Dealing out rows in turn balances triangular work, and leaves the inner loops plain for the optimiser.
        if owner.leaf == Leaf::Do
            && owner.rectangular_depth() < loops.collapsed
            && loops.is_partial()
            && owner.clause(ClauseKind::Schedule).is_none()
        {
            clauses[0].push(hir::Clause::new(
                Terms::Schedule(Schedule::new(ScheduleKind::Static, Some(1.into()))),
                self.span,
            ));
        }
        self.adjust_schedule(first.leaf, &mut clauses[0], has_last, is_whole);
        let has_code_after = has_last || copies.iter().any(|copy| copy.reducer.is_some());
        let needs_barrier = first.leaf == Leaf::Do && self.closing_barrier(first, has_code_after, &mut clauses[0])
            || (first.binding() == Some(Binding::Parallel) && has_code_after);
        let ran_last = has_last.then(|| self.mutable("last", false.into()));
        let cursor = self.row_cursor(loops);
        self.bind_inner_indices(loops);
        self.with_task_modifier(owner, &copies, |this| {
            let innermost = clauses.pop().expect("one for each leaf");
            let mut built = this.enclose(chain[chain.len() - 1].leaf, innermost, &[], |this| {
                let bounds = [share].into_iter().chain(loops.bounds[1..].iter().cloned());
                let header = |(found, [lower, upper, step]): (&(&LoopControl, _), [Expr; 3])| Header {
                    index: if loops.flat.is_some() {
                        this.frame.function.temporary("number", Ty::I64)
                    } else {
                        this.bind_register(found.0.variable)
                    },
                    lower,
                    upper,
                    step,
                };
                let headers: Vec<Header> = loops.associated.iter().zip(bounds).map(header).collect();
                let body = this.nested(|this| {
                    let (mut number, mut is_last) = (Expr::from(0), Expr::from(true));
                    for (header, bounds) in headers.iter().zip(&loops.bounds) {
                        let own = (header.index.load().convert(Ty::I64) - bounds[0].clone())
                            .binary(Op::Div, bounds[2].clone());
                        is_last = is_last.and(own.clone().binary(Op::Eq, trip_count(bounds) - 1));
                        number = number * trip_count(bounds) + own;
                    }
                    ran_last.iter().filter(|_| !is_serial).for_each(|ran_last| this.set(ran_last, is_last.clone()));
                    this.unflatten(loops, cursor.as_ref(), number.clone());
                    this.iteration(loops, &copies, &stamps, &linear, number);
                });
                this.emit(StmtKind::Nest(headers, body));
            });
            for (leaf, clauses) in chain.iter().zip(clauses).rev() {
                built = hir::Construct::new(leaf.leaf, clauses, vec![built.at(this.span)]);
            }
            this.emit_construct(built);
        });
        self.forget_cancellation(first);
        self.finish_doacross(first);
        if is_serial {
            self.combine_alone(&copies)
        } else {
            self.combine_reductions(&copies)
        }
        if let Some(ran_last) = ran_last {
            self.when(if is_serial { loops.count().test(Op::Gt, 0) } else { ran_last.load() }, |this| {
                this.finish_last(loops, &copies, &last_indices)
            });
        }
        self.copy_out_latest(&stamps, is_worksharing);
        if needs_barrier && stamps.is_empty() {
            self.barrier();
        }
    }

    /// The copy of a thread has the last value only if that thread takes its chunks in order.
    fn adjust_schedule(&mut self, leaf: Leaf, clauses: &mut Vec<hir::Clause>, has_last: bool, is_whole: bool) {
        if is_whole && matches!(leaf, Leaf::Do | Leaf::Distribute) {
            let chunk = Some(WHOLE_LOOP.into());
            let terms = if leaf == Leaf::Do {
                Terms::Schedule(Schedule::new(ScheduleKind::Static, chunk))
            } else {
                Terms::DistSchedule(chunk)
            };
            clauses.retain(|clause| clause.kind() != terms.kind());
            clauses.push(hir::Clause::new(terms, self.span));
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
    pub(super) fn last_indices(
        &mut self,
        owner: &'a Construct,
        associated: &[(&LoopControl, &[sema::Stmt])],
    ) -> Vec<(usize, Place)> {
        let mut wanted = Vec::new();
        for (depth, id) in associated.iter().map(|found| found.0.variable).enumerate() {
            let symbol = self.symbol(id);
            let is_seen = self.frame.omp.used_outside_loops.contains(&id)
                || symbol.area.is_some()
                || symbol.has(Attrs::DUMMY | Attrs::RESULT | Attrs::CAPTURED | Attrs::TARGET);
            if is_seen
                && owner.clauses.iter().any(|clause| {
                    matches!(clause.kind(), ClauseKind::Lastprivate | ClauseKind::Linear) && clause.names(id)
                })
            {
                wanted.push((depth, self.binding(id).data().place()));
            }
        }
        wanted
    }

    /// Each linear copy, with its start and its step.
    pub(super) fn linear_starts(&mut self, copies: &[Copy<'a>]) -> Vec<(Place, Expr, Expr)> {
        let mut starts = Vec::new();
        for copy in copies.iter().filter(|copy| copy.clause.kind() == ClauseKind::Linear) {
            let step = self.rebinding(|this| {
                this.frame.bindings.extend(copies.iter().map(|copy| (copy.id, copy.original.clone())));
                copy.clause.terms.value().map_or(1.into(), |step| this.index(step))
            });
            starts.push((
                copy.private.data().place(),
                self.freeze(copy.original.data().place().load().convert(Ty::I64)),
                self.freeze(step),
            ));
        }
        starts
    }

    /// The body, as the iteration with this number from zero.
    pub(super) fn iteration(
        &mut self,
        loops: &Loops<'a>,
        copies: &[Copy<'a>],
        stamps: &Stamps<'a>,
        linear: &[(Place, Expr, Expr)],
        number: Expr,
    ) {
        // Where an iteration holds whole loops, one thread runs them all, and the body keeps the variable in step.
        self.when(if loops.is_partial() { number.clone().test(Op::Eq, 0) } else { true.into() }, |this| {
            for (copy, start, step) in linear {
                this.set(copy, (start.clone() + number.clone() * step.clone()).convert(copy.ty()));
            }
        });
        self.stamping(stamps, number, |this| this.scanning(copies, loops.body(), |this| this.block(loops.body())));
    }

    pub(super) fn finish_last(&mut self, loops: &Loops<'a>, copies: &[Copy<'a>], last_indices: &[(usize, Place)]) {
        self.copy_out(copies);
        for (depth, original) in last_indices {
            let value = match &loops.flat {
                _ if *depth >= loops.depth() => self.binding(loops.associated[*depth].0.variable).data().place().load(),
                Some(flat) => flat.final_values[*depth].clone(),
                None => final_value(&loops.bounds[*depth]),
            };
            self.set(original, Expr::Op(Op::Convert, original.ty(), vec![value]));
        }
    }
}
