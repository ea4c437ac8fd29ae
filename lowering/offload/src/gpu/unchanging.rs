//! Finds the mapped data that a kernel only reads, which a GPU can fetch through a cache that stores do not update.

use super::definitions::Definitions;
use crate::procedures::Procedures;
use crate::statements;
use fortile_hir::{Callee, Expr, Function, Leaf, Origin, Place, RoutineEffects, Stmt, StmtKind};
use std::collections::BTreeSet;

/// The addresses through which the statement itself may set memory, besides its targets. Nothing if there is no telling.
fn lent(statement: &Stmt) -> Option<Vec<&Expr>> {
    match &statement.kind {
        StmtKind::Call { callee: Callee::Routine(routine), args, .. } => {
            let effects = routine.effects();
            let written = args.iter().zip(routine.parameters()).filter(|pair| pair.1.access.writes());
            (!effects.contains(RoutineEffects::ANY_MEMORY)).then(|| written.map(|pair| pair.0).collect())
        }
        StmtKind::Call { callee: Callee::Pointer(_), .. } => None,
        StmtKind::Omp(construct) if construct.leaf == Leaf::Flush => None,
        _ => Some(Vec::new()),
    }
}

/// The originals of reductions that are clauses, whose origins are not known.
fn reduced(statement: &Stmt) -> impl Iterator<Item = &Expr> {
    let items = statement.as_construct().into_iter().flat_map(|own| &own.clauses).flat_map(|clause| &clause.items);
    items.filter(|item| matches!(item.role, fortile_hir::Role::Reduced(..))).map(|item| &item.address)
}

fn sets_only_own_memory(function: &Function) -> bool {
    let definitions = Definitions::of(function, &function.body);
    statements(&function.body).into_iter().all(|statement| {
        let targets = statement.targets().into_iter().filter_map(Place::as_memory).map(|memory| &memory.base);
        lent(statement).is_some_and(|lent| {
            targets.chain(lent).chain(reduced(statement)).all(|address| definitions.is_own_memory(address))
        })
    })
}

pub fn origins(region: &Function, procedures: &Procedures) -> BTreeSet<Origin> {
    if !procedures.imports_of(region).is_empty() || !procedures.callees(region).into_iter().all(sets_only_own_memory) {
        return BTreeSet::new();
    }
    let (definitions, all) = (Definitions::of(region, &region.body), statements(&region.body));
    let is_own = |address: &Expr| definitions.is_own_memory(address);
    if !all.iter().all(|statement| lent(statement).is_some_and(|lent| lent.into_iter().all(is_own))) {
        return BTreeSet::new();
    }
    let totals: Vec<&Expr> =
        all.iter().flat_map(|statement| reduced(statement)).filter(|address| !is_own(address)).collect();
    // A total that is a part of something, or that a pointer leads to, could lie in anything.
    if totals.iter().any(|total| total.as_var().is_none() || definitions.in_parameters(total).is_none()) {
        return BTreeSet::new();
    }
    let totals: Vec<Expr> = totals.into_iter().filter_map(|total| definitions.in_parameters(total)).collect();
    let (mut read, mut changing) = (BTreeSet::new(), BTreeSet::new());
    for statement in &region.body {
        statement.walk_places(&mut |place, is_set| {
            let Some(memory) = place
                .as_memory()
                .filter(|memory| memory.origin != Origin::Unknown || (is_set && !is_own(&memory.base)))
            else {
                return;
            };
            let is_mapped =
                definitions.in_parameters(&memory.base).is_some_and(|base| !base.any(|part| totals.contains(part)));
            if is_set || memory.is_volatile || !is_mapped { &mut changing } else { &mut read }.insert(memory.origin);
        });
    }
    read.retain(|&origin| {
        matches!(origin, Origin::Object(_)) && !changing.iter().any(|other| other.may_overlap(origin))
    });
    read
}
