//! `atomic`, and the cross-iteration dependences of `ordered`.

use super::loops::{Loops, trip_count};
use super::*;
use fortile_openmp::Doacross;

impl<'a> Lowering<'a> {
    pub(super) fn atomic(&mut self, clauses: &mut Clauses<'a>) {
        let construct = clauses.construct;
        let Some(atomic) = &construct.atomic else {
            // A pointer is a whole descriptor.
            clauses.process_locked_atomic();
            return self.critical(".atomic", |this| this.block(&construct.body));
        };
        atomic.operands.iter().for_each(|(id, value)| self.bind_value(*id, value));
        let (target, old) = (self.reference(&atomic.target).place(), self.bind_register(atomic.old));
        let mut new_value = None;
        let code =
            self.nested(|this| new_value = atomic.new_value.as_ref().map(|value| this.plain(value).convert(old.ty())));
        if old.ty().kind == Kind::Complex {
            // The machine has no atomic operation that is wide enough for every kind.
            clauses.process_locked_atomic();
            self.critical(".atomic", |this| {
                this.set(&old, target.load());
                this.frame.block.extend(code);
                new_value.into_iter().for_each(|value| this.set(&target, value));
            });
        } else {
            if !code.is_empty() {
                self.refuse(construct.span, "an atomic update with a power that is not constant");
            }
            let clauses = self.hand_on(clauses);
            let atomic = Some(hir::Atomic { target, old, new_value, captures: !atomic.captures.is_empty() });
            self.emit_construct(hir::Construct { atomic, ..hir::Construct::new(Leaf::Atomic, clauses, Vec::new()) });
        }
        self.block(&atomic.captures);
    }

    pub(super) fn start_doacross(&mut self, construct: &'a Construct, loops: &Loops<'a>) {
        let Some(depth) = construct.count(ClauseKind::Ordered) else { return };
        let own: Vec<_> = loops.associated[..depth]
            .iter()
            .map(|found| (found.0.variable, self.bounds(found.0).map(|bound| self.freeze(bound))))
            .collect();
        // libomp is given iteration numbers, since it refuses many empty and one-trip ranges.
        let dimensions =
            own.iter().flat_map(|(_, bounds)| [0.into(), (trip_count(bounds) - 1).max(0.into()), 1.into()]).collect();
        let ([location, thread], dimensions) = (self.thread(), self.table("dimensions", dimensions));
        self.run(Routine::DoacrossInit, [location, thread, int32(depth as i64), dimensions]);
        self.frame.omp.doacross.push(own);
    }

    pub(super) fn finish_doacross(&mut self, construct: &'a Construct) {
        if construct.count(ClauseKind::Ordered).is_some() {
            self.frame.omp.doacross.pop();
            let thread = self.thread();
            self.run(Routine::DoacrossFinish, thread);
        }
    }

    pub(super) fn doacross_step(&mut self, clauses: &mut Clauses<'a>) {
        let loops = self.frame.omp.doacross.last().cloned().unwrap_or_default();
        for step in clauses.process_doacross() {
            let (entry, iteration): (_, Vec<Expr>) = match step {
                Doacross::Source => (
                    Routine::DoacrossPost,
                    loops.iter().map(|own| self.binding(own.0).data().place().load().convert(Ty::I64)).collect(),
                ),
                Doacross::Sink(indices) => {
                    (Routine::DoacrossWait, indices.iter().map(|index| self.index(index)).collect())
                }
            };
            let number = |(index, (_, [lower, _, step])): (Expr, &(SymbolId, [Expr; 3]))| {
                let distance = index - lower.clone();
                distance
                    .clone()
                    .binary(Op::Rem, step.clone())
                    .is_nonzero()
                    .select((-1).into(), distance.binary(Op::Div, step.clone()))
            };
            let ([location, thread], iteration) =
                (self.thread(), self.table("iteration", iteration.into_iter().zip(&loops).map(number).collect()));
            self.run(entry, [location, thread, iteration]);
        }
    }
}
