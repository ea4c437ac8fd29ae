//! Reductions that ordinary code starts and combines, and scans.

use super::privates::{Copy, same_part};
use super::*;
use sema::omp::Reducer;

impl Copy<'_> {
    /// The original and the part of the copy that matches it, and whether they are there.
    fn reduced_parts(&self) -> (Reference, Reference, Expr) {
        let is_allocated = if let Binding::Indirect(slot) = &self.private { slot.is_set() } else { true.into() };
        let original = self.original.data();
        (
            original.clone(),
            same_part(&self.private.data(), &original),
            self.exists().conditional(is_allocated, false.into()),
        )
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn start_reduction(&mut self, copy: &Copy<'a>) {
        let Some(reducer) = copy.reducer else { return };
        let (original, private, exists) = copy.reduced_parts();
        self.when(exists, |this| this.set_to_identity(reducer, &private, &original));
        if matches!(reducer, Reducer::Builtin(_)) && !copy.is_scanned() {
            self.frame.omp.reduced.extend(private.place().as_var());
        }
    }

    pub(super) fn set_to_identity(&mut self, reducer: &'a Reducer, private: &Reference, original: &Reference) {
        self.each(&private.extents(), &mut |this, indices| {
            let element = private.element(indices);
            match reducer {
                Reducer::Builtin(operator) => {
                    this.store(&element, Value::Plain(intrinsics::identity(*operator, private.ty)))
                }
                Reducer::Declared(user) => match &user.initialiser {
                    Some(initialiser) => {
                        this.run_stylised(user.initialised, [element, original.element(indices)], initialiser)
                    }
                    None if this.program.needs_initialisation(private.ty) => {}
                    None => this.run(
                        Routine::Memset,
                        [
                            element.address(),
                            int32(if private.ty == Type::Character { b' '.into() } else { 0 }),
                            element.size,
                        ],
                    ),
                },
            }
        });
    }

    fn run_stylised(&mut self, names: [SymbolId; 2], data: [Reference; 2], statement: &'a sema::Stmt) {
        self.rebinding(|this| {
            this.frame.bindings.extend(names.into_iter().zip(data.map(Binding::Direct)));
            this.statement(statement);
        });
    }

    pub(super) fn combine_into(&mut self, reducer: &'a Reducer, total: &Reference, part: &Reference) {
        self.each(&total.extents(), &mut |this, indices| {
            let (total, part) = (total.element(indices), part.element(indices));
            match reducer {
                Reducer::Builtin(operator) => this.store(
                    &total,
                    Value::Plain(total.load().word().binary(intrinsics::combine(*operator), part.load().word())),
                ),
                Reducer::Declared(user) => this.run_stylised(user.combined, [total, part], &user.combiner),
            }
        });
    }

    fn combine_copy(&mut self, copy: &Copy<'a>) {
        let (original, private, exists) = copy.reduced_parts();
        copy.reducer
            .into_iter()
            .for_each(|reducer| self.when(exists.clone(), |this| this.combine_into(reducer, &original, &private)));
    }

    pub(super) fn combine_reductions(&mut self, copies: &[Copy<'a>]) {
        let reduced: Vec<&Copy> = copies.iter().filter(|copy| copy.reducer.is_some() && !copy.is_scanned()).collect();
        if !reduced.is_empty() {
            self.critical(".reduction", |this| reduced.into_iter().for_each(|copy| this.combine_copy(copy)));
        }
    }

    /// For a loop that one thread runs.
    pub(super) fn combine_alone(&mut self, copies: &[Copy<'a>]) {
        copies.iter().filter(|copy| !copy.is_scanned()).for_each(|copy| self.combine_copy(copy));
    }

    /// Marks each operation between a reduction's variable and its next value.
    pub fn regrouped(&self, target: &Place, value: Expr) -> Expr {
        match (target.as_var().filter(|var| self.frame.omp.reduced.contains(var)), value) {
            (Some(var), Expr::Op(op @ (Op::Add | Op::Sub | Op::Mul), ty, operands))
                if ty.kind != Kind::Integer && operands.iter().any(|operand| operand.mentions(var)) =>
            {
                Expr::Op(op, ty, operands.into_iter().map(|operand| self.regrouped(target, operand)).collect())
                    .unary(Op::Regroup)
            }
            (_, value) => value,
        }
    }

    /// One thread runs the whole loop, with the running total in the original.
    pub(super) fn scanning(&mut self, copies: &[Copy<'a>], source: &'a [sema::Stmt], body: impl FnOnce(&mut Self)) {
        let scans: Vec<Copy<'a>> = copies.iter().filter(|copy| copy.is_scanned()).cloned().collect();
        let is_exclusive = source.iter().any(|statement| matches!(&statement.kind, sema::StmtKind::Omp(scan) if scan.clause(ClauseKind::Exclusive).is_some()));
        self.scan_phase(&scans, !is_exclusive);
        let outer = std::mem::replace(&mut self.frame.omp.scans, scans);
        body(self);
        let scans = std::mem::replace(&mut self.frame.omp.scans, outer);
        scans.iter().filter(|_| is_exclusive).for_each(|copy| self.combine_copy(copy));
    }

    pub(super) fn scan(&mut self, clauses: &mut Clauses<'a>) {
        let (scans, is_exclusive) = (self.frame.omp.scans.clone(), clauses.process_scan());
        scans.iter().filter(|_| !is_exclusive).for_each(|copy| self.combine_copy(copy));
        self.scan_phase(&scans, is_exclusive);
    }

    fn scan_phase(&mut self, scans: &[Copy<'a>], is_input: bool) {
        for copy in scans {
            let (original, private, exists) = copy.reduced_parts();
            if is_input {
                self.start_reduction(copy)
            } else {
                self.when(exists, |this| this.copy(&private, &Array::of(original)))
            }
        }
    }
}
