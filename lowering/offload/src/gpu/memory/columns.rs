//! Finds the arrays that can lie in a thread's column, and spreads their words out.

use crate::gpu::Builder;
use crate::gpu::library::Helper;
use crate::{replace_statements, statements};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Kind, Memory, Op, Place, Stmt, StmtKind, Subscript, Ty, VarId};
use std::collections::{BTreeMap, BTreeSet};

/// The buffer whose address this is, or the variable that holds it.
fn holder(address: &Expr) -> Option<VarId> {
    match address {
        Expr::Address(Place::Var(var, _)) | Expr::Load(Place::Var(var, Ty::PTR)) => Some(*var),
        _ => None,
    }
}

/// The start of the array, and the bytes from there.
fn split(memory: &Memory) -> (&Expr, Expr) {
    let step = |own: &Subscript| (own.index.clone() - own.lower.clone()) * own.stride.clone();
    let (mut start, mut bytes) =
        (&memory.base, memory.subscripts.iter().fold(Expr::from(0), |sum, own| sum + step(own)));
    while let Expr::Op(Op::Offset, _, operands) = start {
        (start, bytes) = (&operands[0], bytes + operands[1].clone());
    }
    (start, bytes)
}

/// What is done with the holders of addresses.
#[derive(Default)]
struct Flow {
    /// Between those that may hold the same address, both ways.
    copies: BTreeMap<VarId, Vec<VarId>>,
    /// Those that are used in any other way than for plain accesses, copies, tests for null and the heap's calls.
    tainted: BTreeSet<VarId>,
    allocated: BTreeSet<VarId>,
}

impl Flow {
    fn access(&mut self, memory: &Memory) {
        let (start, bytes) = split(memory);
        if holder(start).is_none() || memory.ty.kind == Kind::Complex || memory.ty.bytes > 8 {
            self.value(start);
        }
        self.value(&bytes);
        // A sum may have folded some of them away.
        memory
            .subscripts
            .iter()
            .flat_map(|own| [&own.index, &own.lower, &own.stride])
            .for_each(|part| self.value(part));
    }

    fn value(&mut self, value: &Expr) {
        match value {
            Expr::Load(Place::Memory(memory)) => self.access(memory),
            Expr::Op(Op::Eq | Op::Ne, _, sides) if holder(&sides[0]).is_some() && sides[1] == Expr::NULL => {}
            _ => {
                self.tainted.extend(holder(value));
                value.operands().into_iter().for_each(|operand| self.value(operand));
            }
        }
    }

    fn statement(&mut self, statement: &Stmt, helper: Option<Helper>) {
        match (&statement.kind, helper) {
            (StmtKind::Assign(Place::Var(to, _), from), _) if let Some(from) = holder(from) => {
                self.copies.entry(*to).or_default().push(from);
                self.copies.entry(from).or_default().push(*to);
            }
            (StmtKind::Assign(Place::Var(..), value), _) if *value == Expr::NULL => {}
            (StmtKind::Assign(Place::Memory(memory), value), _) => {
                self.access(memory);
                self.value(value);
            }
            (StmtKind::Call { result: Some(Place::Var(var, _)), args, .. }, Some(Helper::Malloc)) => {
                self.allocated.insert(*var);
                args.iter().for_each(|arg| self.value(arg));
            }
            (StmtKind::Call { args, .. }, Some(Helper::Free)) if holder(&args[0]).is_some() => {}
            _ => {
                self.tainted.extend(statement.targets().into_iter().filter_map(Place::as_var));
                statement.expressions().into_iter().for_each(|value| self.value(value));
            }
        }
    }

    fn with_copies(&self, first: impl IntoIterator<Item = VarId>) -> BTreeSet<VarId> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(first));
        while let Some(var) = waiting.pop() {
            if found.insert(var) {
                waiting.extend(self.copies.get(&var).into_iter().flatten());
            }
        }
        found
    }
}

/// Each word of the array is followed by those of the other threads.
fn spread(memory: &Memory, threads: &Expr) -> Memory {
    let (start, bytes) = split(memory);
    let along = |index: Expr, stride: Expr| Subscript { index, lower: 0.into(), stride };
    let subscripts = if memory.ty.bytes == 8 {
        vec![along(bytes, threads.clone())]
    } else {
        vec![along(bytes.clone().and(7.into()), 1.into()), along(bytes.and((-8).into()), threads.clone())]
    };
    Memory { base: start.clone(), subscripts, always_exists: false, ..memory.clone() }
}

impl Builder<'_, '_> {
    /// Takes to the column what it can of the allocations and of the `large` buffers. Returns the buffers that must
    /// go there, or nothing if the column is not used.
    pub(super) fn interleave_arrays(
        &mut self,
        body: &mut Block,
        large: &BTreeSet<VarId>,
        threads: &Expr,
    ) -> Option<BTreeSet<VarId>> {
        let mut flow = Flow::default();
        statements(body)
            .into_iter()
            .for_each(|statement| flow.statement(statement, self.generator.helper_of(statement)));
        let (function, addressed) = (&self.function, fortile_hir::effects::Effects::of(body).addressed);
        let scalars = addressed.into_iter().filter(|&var| function.vars[var].buffer.is_none());
        let outside = function.parameters.iter().chain(&function.result).copied().chain(scalars);
        let tainted = flow.with_copies(flow.tainted.iter().copied().chain(outside));
        let chosen = flow.with_copies(flow.allocated.union(large).copied().filter(|var| !tainted.contains(var)));
        if chosen.is_empty() {
            return None;
        }
        let is_chosen = |address: &Expr| holder(address).is_some_and(|var| chosen.contains(&var));
        edit::change_places(body, &mut |place| {
            if let Some(memory) = place.as_memory().filter(|memory| is_chosen(split(memory).0)) {
                *place = spread(memory, threads).into();
            }
        });
        replace_statements(body, &mut |statement| {
            let (mut code, control) = (Code::new(statement.site), self.services.control.clone());
            match (&statement.kind, self.generator.helper_of(&statement)) {
                (StmtKind::Call { result: Some(memory), args, .. }, Some(Helper::Malloc))
                    if is_chosen(&memory.load()) =>
                {
                    self.library(&mut code, Some(memory.clone()), Helper::TakeColumn, vec![control, args[1].clone()])
                }
                (StmtKind::Call { args, .. }, Some(Helper::Free)) if is_chosen(&args[0]) => {
                    self.library(&mut code, None, Helper::DropColumn, vec![control, args[0].clone()])
                }
                _ => code.block.push(statement),
            }
            code.block
        });
        Some(chosen.iter().copied().filter(|&var| self.function.vars[var].buffer.is_some()).collect())
    }
}
