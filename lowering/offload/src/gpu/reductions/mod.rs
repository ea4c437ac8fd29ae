//! Reductions: within each group first, and then across the groups.

mod groups;
mod joint;

use super::{Builder, Level, Team};
use crate::{replace_statements, statements};
use fortile_abi::Needs;
use fortile_hir::edit::Code;
use fortile_hir::{BUILTIN_REDUCTION, Construct, DECLARED_REDUCTION, Expr, Item, Place, Role, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;

/// What the reductions of a kernel have come to ask of its launch.
#[derive(Default)]
pub struct Tally {
    pub needs: Needs,
    pub partials: i64,
    /// How many constructs leave partials.
    joint: usize,
}

/// An assignment that gives a total its new value, from itself and one other number.
struct Combination<'s> {
    total: &'s Place,
    part: &'s Place,
    value: &'s Expr,
}

impl<'s> Combination<'s> {
    fn of(statement: &'s Stmt) -> Option<Combination<'s>> {
        fn gather<'e>(value: &'e Expr, found: &mut Vec<&'e Place>) {
            match value.place() {
                Some(place) if !found.contains(&place) => found.push(place),
                Some(_) => {}
                None => value.operands().into_iter().for_each(|operand| gather(operand, found)),
            }
        }
        let (StmtKind::Assign(total, value), mut places) = (&statement.kind, Vec::new()) else { return None };
        gather(value, &mut places);
        let [one, other] = places[..] else { return None };
        let part = if one == total { other } else { one };
        (places.contains(&total) && part.ty() == total.ty()).then_some(Combination { total, part, value })
    }

    fn applied_to(&self, total: Expr, part: Expr) -> Expr {
        let mut value = self.value.clone();
        value.rewrite(&mut |own| match own {
            Expr::Load(place) if place == self.total => Some(total.clone()),
            Expr::Load(place) if place == self.part => Some(part.clone()),
            _ => None,
        });
        value
    }
}

fn combines(construct: &Construct) -> bool {
    matches!(construct.name.as_deref(), Some(BUILTIN_REDUCTION | DECLARED_REDUCTION))
}

/// The private copies of all the declared reductions of scalars.
pub fn copies(body: &[Stmt]) -> BTreeSet<VarId> {
    let mut found = BTreeSet::new();
    for construct in statements(body).into_iter().filter_map(Stmt::as_construct) {
        let items = construct.clauses.iter().flat_map(|clause| &clause.items);
        found.extend(items.filter(|item| matches!(item.role, Role::Reduced(..))).filter_map(Item::private_copy));
        let own = construct.body.iter().filter(|_| combines(construct)).filter_map(Combination::of);
        found.extend(own.filter_map(|combination| combination.part.as_var()));
    }
    found
}

impl Builder<'_, '_> {
    /// Every thread of the team comes here.
    fn reduce(&mut self, code: &mut Code, combination: &Combination, team: &Team) {
        // Teams of one thread share a group, but not their own variables.
        let is_grouped = match team.level {
            Level::Whole | Level::Part => true,
            Level::Flat => !self.is_in_team(combination.total),
            Level::Alone | Level::Lead | Level::Called => false,
        };
        let mut last = code.inner();
        if is_grouped {
            let part = self.gather_in_group(code, combination, combination.part.load(), team);
            self.update(&mut last, combination, part, team);
            self.on_first_thread(code, last.block);
        } else {
            self.update(code, combination, combination.part.load(), team);
        }
    }

    fn is_in_team(&self, total: &Place) -> bool {
        total.as_var().is_some()
            || self.grid.as_ref().is_some_and(|grid| grid.definitions.is_own_memory(&total.address()))
    }

    fn update(&mut self, code: &mut Code, combination: &Combination, part: Expr, team: &Team) {
        let total = combination.total;
        // Only one thread comes here, and no other team has the total.
        if total.as_var().is_some() || (self.is_in_team(total) && team.level != Level::Called) {
            return code.assign(total, combination.applied_to(total.load(), part));
        }
        let old = self.function.temporary("old", total.ty());
        self.atomic(code, total, &old, Some(&combination.applied_to(old.load(), part)));
    }

    /// The block holds combinations, in loops and branches that all threads take alike.
    pub(super) fn combine(&mut self, code: &mut Code, block: &[Stmt], team: &Team) {
        let Some(grid) = self.grid.as_mut().filter(|_| !block.is_empty()) else {
            return self.combine_singly(code, block, team);
        };
        let has_arrays = block.iter().any(|statement| statement.loop_depth() > 0);
        grid.reductions.needs |= if has_arrays { Needs::REDUCTION | Needs::ARRAY_REDUCTION } else { Needs::REDUCTION };
        let (joint, single): (Vec<Stmt>, Vec<Stmt>) =
            block.iter().cloned().partition(|statement| self.is_joint(statement, team));
        self.combine_singly(code, &single, team);
        if !joint.is_empty() {
            self.combine_jointly(code, &joint, team);
        }
    }

    fn combine_singly(&mut self, code: &mut Code, block: &[Stmt], team: &Team) {
        for statement in block {
            // The idle threads of a group could not follow the others to barriers in a loop.
            let waits = team.level != Level::Part || statement.blocks().is_empty();
            let (team, mut own) = (
                &Team { level: if waits { team.level } else { Level::Called }, ..team.clone() },
                vec![statement.clone()],
            );
            replace_statements(&mut own, &mut |inner| {
                let (Some(combination), mut code) = (Combination::of(&inner), Code::new(inner.site)) else {
                    return vec![inner];
                };
                self.reduce(&mut code, &combination, team);
                code.block
            });
            code.block.extend(own);
        }
    }

    pub(super) fn critical(&mut self, code: &mut Code, construct: &Construct, team: &Team) {
        let name = construct.name.as_deref().unwrap_or_default();
        let is_plain = |inner: &Stmt| {
            Combination::of(inner).is_some() || matches!(inner.kind, StmtKind::Do(..) | StmtKind::If(..))
        };
        if name == BUILTIN_REDUCTION && statements(&construct.body).into_iter().all(is_plain) {
            statements(&construct.body).into_iter().for_each(|statement| self.check_operations(statement));
            return self.combine(code, &construct.body, team);
        }
        let is_scalar = |statement: &Stmt| {
            combines(construct) && Combination::of(statement).is_some_and(|own| own.part.as_var().is_some())
        };
        for run in construct.body.chunk_by(|one, next| !is_scalar(one) && !is_scalar(next)) {
            if is_scalar(&run[0]) {
                self.combine_singly(code, run, team);
            } else {
                let body = self.block(run, &team.in_branch());
                self.locked(code, name, body);
            }
        }
    }
}
