//! Atomic updates and locks.

use super::{Builder, volatile};
use crate::statements;
use fortile_hir::edit::Code;
use fortile_hir::{
    Atomic, Block, ClauseKind, Construct, Expr, Global, Kind, Linkage, Op, Origin, Place, Routine, StmtKind, Ty,
};

/// What is added, if `value` is a sum of `old` and something else.
fn addend(value: &Expr, old: &Place) -> Option<Expr> {
    let is_other = |part: &Expr| old.as_var().is_some_and(|old| !part.mentions(old));
    match value {
        Expr::Op(Op::Regroup | Op::Parenthesised, _, operands) => addend(&operands[0], old),
        Expr::Op(Op::Add, _, operands) if operands.contains(&old.load()) => {
            operands.iter().find(|part| is_other(part)).cloned()
        }
        _ => None,
    }
}

impl Builder<'_, '_> {
    pub(super) fn atomic_construct(&mut self, code: &mut Code, construct: &Construct) {
        use ClauseKind::{AcqRel, Acquire, Release, SeqCst};
        let Atomic { target, old, new_value, .. } =
            construct.atomic.as_ref().expect("an atomic construct has its step");
        let is_ordered = [SeqCst, AcqRel, Acquire, Release].iter().any(|&kind| construct.clause(kind).is_some());
        let fence =
            |code: &mut Code| (0..usize::from(is_ordered)).for_each(|_| code.call(None, Routine::GpuFence, Vec::new()));
        fence(code);
        self.atomic(code, target, old, new_value.as_ref());
        fence(code);
    }

    /// Reads `target` into `old`, and in the same step stores `new_value`, which is in terms of `old`.
    pub(super) fn atomic(&mut self, code: &mut Code, target: &Place, old: &Place, new_value: Option<&Expr>) {
        let (ty, address) = (target.ty(), code.save(&mut self.function, "address", target.address()));
        let (target, mut plain) = (volatile(Place::at(address.clone(), ty, Origin::Unknown)), code.inner());
        plain.assign(old, target.load());
        let Some(value) = new_value else { return code.block.extend(plain.block) };
        plain.assign(&target, value.clone());
        if ty.bytes < 4 || ty.kind == Kind::Complex {
            return self.locked(code, ".atomic", plain.block);
        }
        let mut common = code.inner();
        match addend(value, old) {
            Some(addend) => common.call(Some(old.clone()), Routine::GpuAdd, vec![address.clone(), addend]),
            None => self.swap_until_unchanged(&mut common, &target, old, value),
        }
        let is_private = self.ask(code, Routine::GpuIsPrivate, vec![address], Ty::BOOL);
        code.branch(is_private, plain.block, common.block);
    }

    fn swap_until_unchanged(&mut self, code: &mut Code, target: &Place, old: &Place, value: &Expr) {
        let (bits, done, mut attempt) =
            (Ty::new(Kind::Integer, old.ty().bytes), self.function.new_label(), code.inner());
        let leave = vec![StmtKind::Goto(done).at(code.site)];
        code.assign(old, target.load());
        let (expected, new) =
            (old.load().reinterpret(bits), attempt.save(&mut self.function, "new", value.clone().reinterpret(bits)));
        // Most steps of a maximum change nothing, and need not contend.
        attempt.branch(new.clone().binary(Op::Eq, expected.clone()), leave.clone(), Vec::new());
        let seen =
            self.ask(&mut attempt, Routine::GpuCompareAndSwap, vec![target.address(), expected.clone(), new], bits);
        attempt.branch(seen.clone().binary(Op::Eq, expected), leave, Vec::new());
        attempt.assign(old, seen.reinterpret(old.ty()));
        code.push(StmtKind::Repeat(attempt.block));
        code.push(StmtKind::Label(done));
    }

    /// The lock is one for all the units of a program.
    fn lock(&mut self, name: &str) -> Expr {
        let (name, host) = (format!(".gpu.lock.{name}"), &mut *self.generator.host);
        let known = host.globals.iter().find(|global| global.1.name == name).map(|global| global.0);
        Expr::Global(known.unwrap_or_else(|| {
            let id = host.globals.alloc(Global {
                name,
                linkage: Linkage::Common,
                size: 8,
                alignment: 8,
                ..Global::default()
            });
            self.generator.statics.slots.push((fortile_abi::SlotKind::Resident, id));
            id
        }))
    }

    /// The holder runs the body inside the loop, since threads that run in step would not leave it before the others.
    pub(super) fn locked(&mut self, code: &mut Code, name: &str, body: Block) {
        let (lock, flag, end) =
            (self.lock(name), self.function.temporary("is_done", Ty::I32), self.function.new_label());
        // Were it not volatile, an optimiser would jump straight from the body to the end, and so take it out of the loop.
        let is_done = volatile(Place::at(flag.address(), Ty::I32, Origin::Unknown));
        let swap = |this: &mut Self, code: &mut Code, from: i64| {
            let [from, to] = [from, 1 - from].map(|state| Expr::Int(state, Ty::I32));
            this.ask(code, Routine::GpuCompareAndSwap, vec![lock.clone(), from, to], Ty::I32)
        };
        let [mut attempt, mut held] = [code.inner(), code.inner()];
        if statements(&body).into_iter().any(|inner| inner.called_routine() == Some(Routine::GpuLeave)) {
            self.leave_if_failed(&mut attempt);
        }
        held.call(None, Routine::GpuFence, Vec::new());
        held.block.extend(body);
        held.call(None, Routine::GpuFence, Vec::new());
        swap(self, &mut held, 1);
        held.assign(&is_done, Expr::Int(1, Ty::I32));
        let state = swap(self, &mut attempt, 0);
        attempt.branch(state.test(Op::Eq, 0), held.block, Vec::new());
        attempt.branch(is_done.load().is_nonzero(), vec![StmtKind::Goto(end).at(code.site)], Vec::new());
        code.assign(&is_done, Expr::Int(0, Ty::I32));
        code.push(StmtKind::Repeat(attempt.block));
        code.push(StmtKind::Label(end));
    }
}
