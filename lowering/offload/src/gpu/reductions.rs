//! Reductions: a tree within each group, and then one atomic update for the group.

use super::{Builder, Level, Team};
use crate::{replace_statements, statements};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Construct, Expr, Item, Op, Origin, Place, Role, Routine, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;

const CRITICAL: &str = ".reduction";
/// The threads that each gather part of a group's values, for the first of them to finish.
const BRANCHES: i64 = 16;

fn replaced(expr: &Expr, place: &Place, value: &Expr) -> Expr {
    let (mut expr, old) = (expr.clone(), place.load());
    expr.rewrite(&mut |part| (*part == old).then(|| value.clone()));
    expr
}

/// The total, the copy and the new total, of a statement that combines the two and reads nothing else.
fn as_combination(statement: &Stmt) -> Option<(&Place, Place, &Expr)> {
    let StmtKind::Assign(total, value) = &statement.kind else { return None };
    let mut others: Vec<Place> = Vec::new();
    replaced(value, total, &Expr::number(0, total.ty())).walk(&mut |part| others.extend(part.place().cloned()));
    others.dedup();
    let [copy @ Place::Var(..)] = &others[..] else { return None };
    (copy.ty() == total.ty() && value.any(|part| *part == total.load())).then(|| (total, copy.clone(), value))
}

fn combines(construct: &Construct) -> bool {
    construct.name.as_deref() == Some(CRITICAL)
}

/// The private copies of all the declared reductions of scalars.
pub fn copies(body: &[Stmt]) -> BTreeSet<VarId> {
    let mut found = BTreeSet::new();
    for construct in statements(body).into_iter().filter_map(Stmt::as_construct) {
        let items = construct.clauses.iter().flat_map(|clause| &clause.items);
        found.extend(items.filter(|item| matches!(item.role, Role::Reduced(..))).filter_map(Item::private_copy));
        let own = construct.body.iter().filter(|_| combines(construct)).filter_map(as_combination);
        found.extend(own.filter_map(|combination| combination.1.as_var()));
    }
    found
}

impl Builder<'_, '_> {
    /// `value` is the new total, in terms of `total` and `copy`. Every thread of the team comes here.
    pub(super) fn reduce(&mut self, code: &mut Code, total: &Place, copy: &Place, value: &Expr, team: &Team) {
        let mut last = code.inner();
        self.update(&mut last, total, value);
        let (Some(grid), Level::Whole | Level::Part | Level::Flat) = (self.grid.as_mut(), team.level) else {
            return code.block.extend(last.block);
        };
        if team.level == Level::Flat && total.as_var().is_some() {
            return code.block.extend(last.block);
        }
        grid.scratch_bytes = grid.scratch_bytes.max(grid.most_threads * i64::from(copy.ty().bytes));
        let (thread, threads) =
            (grid.thread.clone(), if team.level == Level::Flat { &grid.threads } else { &team.threads }.clone());
        let values = edit::Scratch { base: grid.scratch.load(), ty: copy.ty(), origin: Origin::Unknown };
        let slot = |position: &Expr| Place::from(values.at([(position.clone(), 1)]));
        let other = edit::counter(&mut self.function, "other");
        let gather =
            StmtKind::Assign(copy.clone(), replaced(value, total, &slot(&edit::value(other)).load())).at(code.site);
        let [mut branch, mut root] = [code.inner(), code.inner()];
        branch.count(other, thread.clone() + BRANCHES, threads.clone() - 1, BRANCHES, vec![gather.clone()]);
        branch.assign(&slot(&thread), copy.load());
        root.count(other, 1.into(), threads.min(BRANCHES.into()) - 1, 1, vec![gather]);
        root.block.extend(last.block);
        code.assign(&slot(&thread), copy.load());
        for (workers, step) in [(BRANCHES, branch), (1, root)] {
            code.call(None, Routine::GpuBarrier, Vec::new());
            code.branch(thread.clone().test(Op::Lt, workers), step.block, Vec::new());
        }
        code.call(None, Routine::GpuBarrier, Vec::new());
    }

    /// Sets `total` atomically to `value`, which reads it.
    fn update(&mut self, code: &mut Code, total: &Place, value: &Expr) {
        if total.as_var().is_some() {
            // Only one thread comes here, and no other team has the variable.
            return code.assign(total, value.clone());
        }
        let old = self.function.temporary("old", total.ty());
        self.atomic(code, total, &old, Some(&replaced(value, total, &old.load())));
    }

    pub(super) fn critical(&mut self, code: &mut Code, construct: &Construct, team: &Team) {
        let name = construct.name.as_deref().unwrap_or_default();
        if !combines(construct) {
            let body = self.block(&construct.body, team);
            return self.locked(code, name, body);
        }
        let updates_element = |inner: &Stmt| match &inner.kind {
            StmtKind::Assign(element @ Place::Memory(_), value) => value.any(|part| *part == element.load()),
            kind => matches!(kind, StmtKind::Do(..) | StmtKind::If(..)),
        };
        for run in construct.body.chunk_by(|one, next| as_combination(one).is_none() && as_combination(next).is_none())
        {
            if let Some((total, copy, value)) = as_combination(&run[0]) {
                self.reduce(code, total, &copy, value, team);
            } else if statements(run).into_iter().all(updates_element) {
                let mut elements = run.to_vec();
                replace_statements(&mut elements, &mut |statement| {
                    let (StmtKind::Assign(element, value), mut own) = (&statement.kind, code.inner()) else {
                        return vec![statement];
                    };
                    self.update(&mut own, element, value);
                    own.block
                });
                code.block.extend(elements);
            } else {
                let body = self.block(run, team);
                self.locked(code, name, body);
            }
        }
    }
}
