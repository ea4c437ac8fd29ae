//! Statements and control flow.

use crate::*;
use hir::{Header, Unroll};

impl<'c, 'm> Emitter<'c, 'm> {
    pub fn statements(&mut self, block: &'m [hir::Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'m hir::Stmt) {
        self.locate(statement.span);
        match &statement.kind {
            StmtKind::Assign(target, value) => {
                let value = self.expr(value);
                self.store(target, value);
            }
            StmtKind::Call { result, callee, args } => {
                let value = self.call(callee, args, result.as_ref().map(Place::ty));
                result.iter().zip(value).for_each(|(result, value)| self.store(result, value));
            }
            StmtKind::If(condition, then, otherwise) => {
                let (condition, [yes, no]) = (self.expr(condition), [(); 2].map(|()| self.new_block(&[])));
                let join = if otherwise.is_empty() { no } else { self.new_block(&[]) };
                self.fork(condition, [yes, no], &[], &[]);
                for (arm, body) in [(yes, then), (no, otherwise)].into_iter().filter(|arm| arm.0 != join) {
                    self.block = arm;
                    self.statements(body);
                    self.jump(join, &[]);
                }
                self.block = join;
            }
            StmtKind::Do(header, unroll, body) => self.counted_loop(header, *unroll, body),
            StmtKind::Repeat(body) => {
                let start = self.new_block(&[]);
                self.fall_into(start);
                self.statements(body);
                self.leave_for(start);
            }
            StmtKind::Label(label) => {
                let block = self.labelled(*label);
                self.fall_into(block);
            }
            StmtKind::Goto(label) => {
                let block = self.labelled(*label);
                self.leave_for(block);
            }
            StmtKind::Omp(construct) => self.construct(construct, statement.span),
            StmtKind::Nest(..) => {
                self.diagnostics.push(Diagnostic::error(statement.span, "internal error: a loop nest has no construct"))
            }
        }
    }

    fn labelled(&mut self, label: hir::Label) -> BlockRef<'c, 'c> {
        let block = self.frame.labels.get(&label).copied().unwrap_or_else(|| self.new_block(&[]));
        *self.frame.labels.entry(label).or_insert(block)
    }

    fn fall_into(&mut self, block: BlockRef<'c, 'c>) {
        self.jump(block, &[]);
        self.block = block;
    }

    /// What follows cannot be reached until the next label. It stays behind a branch, since the translation of
    /// `omp` regions expects each block to have a predecessor.
    fn leave_for(&mut self, block: BlockRef<'c, 'c>) {
        let (always, rest) = (self.constant(1, Ty::BOOL), self.new_block(&[]));
        if self.is_for_gpu {
            self.jump(block, &[])
        } else {
            self.fork(always, [block, rest], &[], &[])
        }
        self.block = rest;
    }

    pub fn set_index(&mut self, index: &Place, value: Value<'c>) {
        let value = self.convert(value, Ty::I64, index.ty(), true);
        self.store(index, value);
    }

    /// Counts in 64 bits whatever the index's kind, and tests at the bottom, so that no bound overflows.
    fn counted_loop(&mut self, header: &Header, unroll: Unroll, body: &'m [hir::Stmt]) {
        let [lower, upper, step] = [&header.lower, &header.upper, &header.step].map(|bound| self.expr(bound));
        let (zero, word) = (self.constant(0, Ty::I64), self.ty(Ty::I64));
        let compute =
            |this: &mut Self, op: Op, a: Value<'c>, b: Value<'c>| this.arithmetic(op, &[a, b], Ty::I64, false);
        let span = compute(self, Op::Sub, upper, lower);
        let reach = compute(self, Op::Add, span, step);
        let count = if header.step.as_int() == Some(1) { reach } else { compute(self, Op::Div, reach, step) };
        let (runs, [start, exit]) =
            (compute(self, Op::Gt, count, zero), [&[word, word][..], &[]].map(|types| self.new_block(types)));
        self.fork(runs, [start, exit], &[lower, zero], &[]);
        self.block = start;
        let (carried, location) = (self.arguments(), self.location);
        self.set_index(&header.index, carried[0]);
        self.statements(body);
        self.location = location;
        let one = self.constant(1, Ty::I64);
        let next = [self.without_overflow("add", carried[0], step), self.without_overflow("add", carried[1], one)];
        let annotation = match unroll {
            Unroll::AsLlvmChooses => None,
            Unroll::Never => Some("disable = true"),
            Unroll::Fully => Some("full = true"),
        };
        let annotation = annotation
            .map(|unroll| ("loop_annotation", self.parsed(format!("#llvm.loop_annotation<unroll = <{unroll}>>"))));
        let goes_on = compute(self, Op::Ne, next[1], count);
        self.fork(goes_on, [start, exit], &next, annotation.as_slice());
        self.block = exit;
        let trips = compute(self, Op::Max, count, zero);
        let travelled = compute(self, Op::Mul, trips, step);
        let end = self.op("llvm.add", &[lower, travelled], &[], Ty::I64);
        let end = self.convert(end, Ty::I64, header.index.ty(), false);
        self.store(&header.index, end);
    }
}
