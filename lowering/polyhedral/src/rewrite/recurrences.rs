//! Keeps in a register what one iteration stores and the next one loads.
//!
//! LLVM does so itself unless the stride is known only at run time, or the loop stores to other columns of the array
//! too, as jammed loops do.

use super::Counted;
use crate::analysis::liveness::Live;
use crate::analysis::sums::Sum;
use crate::analysis::touches::{Iterations, are_laid_out_alike, has_fixed_layout, sure_places};
use fortile_hir::edit::{self, Code};
use fortile_hir::{Block, Expr, Function, Memory, Op, Origin, Place, Stmt, StmtKind, Subscript, Unroll};
use std::collections::BTreeMap;

/// For each dimension, the factor of the index, and how far the first lies beyond the second.
fn distances(iterations: &Iterations, one: &Memory, other: &Memory) -> Option<Vec<(i64, i64)>> {
    let distance = |(one, other)| {
        let (own, (factor, rest)) = (Sum::position(one), Sum::position(other).split(iterations.index));
        let beyond = (own - &Sum::position(other)).as_constant()?;
        rest.all(|term| iterations.effects.spares(term)).then_some((factor, beyond))
    };
    one.subscripts
        .iter()
        .zip(&other.subscripts)
        .map(distance)
        .collect::<Option<_>>()
        .filter(|_| are_laid_out_alike(one, other))
}

/// Each load with the one store that the iteration before has made to its element.
fn chains(iterations: &Iterations, body: &[Stmt]) -> Vec<[Memory; 2]> {
    let (stores, mut found) = (sure_places(body, false), Vec::new());
    for (position, &store) in stores.iter().enumerate() {
        let is_other_column = |other: &Memory| {
            distances(iterations, other, store)
                .is_some_and(|all| all.iter().any(|&(factor, beyond)| factor == 0 && beyond != 0))
        };
        let others =
            stores.iter().enumerate().filter(|(at, other)| *at != position && other.origin.may_overlap(store.origin));
        let others = Vec::from_iter(others.map(|(_, &other)| other));
        let is_beyond_llvm = |own: &Subscript| own.stride.as_int().is_none() && own.index.mentions(iterations.index);
        if (others.is_empty() && !store.subscripts.iter().any(is_beyond_llvm))
            || !others.into_iter().all(is_other_column)
            || store.origin == Origin::Unknown
            || store.ty.lanes > 1
            || !has_fixed_layout(store, &iterations.effects)
        {
            continue;
        }
        let trails = |load: &&Memory| {
            distances(iterations, store, load).is_some_and(|all| {
                all.iter().all(|(factor, beyond)| factor == beyond) && all.iter().any(|(factor, _)| *factor != 0)
            })
        };
        let is_same = |load: &&Memory| load.origin == store.origin && !load.is_volatile;
        found.extend(
            sure_places(body, true).into_iter().filter(is_same).find(trails).map(|load| [load.clone(), store.clone()]),
        );
    }
    found
}

pub fn carry(function: &mut Function, nest: &Stmt, live_after: &Live) -> Option<Block> {
    let is_straight = |body: &[Stmt]| body.iter().all(|statement| matches!(statement.kind, StmtKind::Assign(..)));
    if !matches!(&nest.kind, StmtKind::Do(_, _, body) if is_straight(body)) {
        return None;
    }
    let mut counted = Counted::of(function, nest, live_after)?;
    let chains = chains(&Iterations::of(&counted.nest())?, &counted.body);
    if chains.is_empty() {
        return None;
    }
    let (mut body, mut handed_on) = (std::mem::take(&mut counted.body), Code::new(nest.site));
    let (first, is_entered) =
        (counted.header.lower.clone(), counted.header.lower.clone().binary(Op::Le, counted.header.upper.clone()));
    for [load, store] in chains.into_iter().map(|chain| chain.map(Place::from)) {
        let [last, next] = ["last", "next"].map(|name| function.temporary(name, load.ty()));
        let start = edit::substituted(&load.load(), &BTreeMap::from([(counted.counter, first.clone())]));
        counted.before.assign(&last, is_entered.clone().conditional(start, Expr::number(0, load.ty())));
        edit::change_loads(&mut body, &mut |place| {
            if *place == load {
                *place = last.clone();
            }
        });
        let position = body.iter().position(|statement| statement.targets() == [&store])?;
        let StmtKind::Assign(_, value) = &body[position].kind else { return None };
        let mut kept = Code::new(body[position].site);
        kept.assign(&next, value.clone());
        kept.assign(&store, next.load());
        body.splice(position..=position, kept.block);
        handed_on.assign(&last, next.load());
    }
    let end = counted.end_of_vectors(function, 1, 0);
    Some(counted.in_steps(end, 1, [body, handed_on.block].concat(), [Unroll::AsLlvmChooses, Unroll::NorVectorise]))
}
