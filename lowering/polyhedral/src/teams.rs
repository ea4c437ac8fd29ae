//! Decides whether a region computes the same with a team of any size, which its serial form takes for granted.
//!
//! The dependences are those of one thread, and cannot tell. So this reads the region as it was written.

use crate::Reason;
use crate::analysis::liveness::{Live, Liveness};
use crate::model::Refusal;
use fortile_hir::effects::Effects;
use fortile_hir::{Construct, Item, Leaf, Place, Role, Site, Stmt, VarId};
use std::collections::BTreeSet;
use std::slice;

pub fn check(region: &[Stmt]) -> Result<(), Refusal> {
    for statement in region {
        match statement.as_construct() {
            Some(team) if team.leaf == Leaf::Parallel => check_team(team, statement.site)?,
            _ => statement.blocks().into_iter().try_for_each(|block| check(block))?,
        }
    }
    Ok(())
}

fn check_team(team: &Construct, site: Site) -> Result<(), Refusal> {
    // Each thread adds its own copy.
    if reduced(team).next().is_some() {
        return Err((Reason::DependsOnTeam, site));
    }
    let at_end = Live::default();
    Team { private: own_variables(team), liveness: Liveness::of(&team.body, &at_end) }.run_by_all(&team.body, &at_end)
}

fn own_variables(construct: &Construct) -> BTreeSet<VarId> {
    construct.locals.iter().copied().chain(construct.private_copies()).collect()
}

fn reduced(construct: &Construct) -> impl Iterator<Item = &Item> {
    construct.clauses.iter().flat_map(|clause| &clause.items).filter(|item| matches!(item.role, Role::Reduced(..)))
}

struct Team {
    /// The variables of which each thread has its own.
    private: BTreeSet<VarId>,
    liveness: Liveness,
}

impl Team {
    fn is_private(&self, place: &Place) -> bool {
        place.as_var().is_some_and(|var| self.private.contains(&var))
    }

    /// Every thread runs the block, so it may set only private variables, and all threads must set them alike.
    fn run_by_all(&mut self, block: &[Stmt], after: &Live) -> Result<(), Refusal> {
        for (statement, after) in block.iter().zip(self.liveness.after_each(block, after)) {
            let construct = statement.as_construct();
            let holds = match construct {
                Some(divided) if divided.leaf != Leaf::Simd => self.leaves_threads_alike(statement, divided, &after),
                Some(simd) => {
                    self.private.extend(own_variables(simd));
                    reduced(simd).all(|item| item.address.place().is_some_and(|original| self.is_private(original)))
                }
                None => statement.targets().into_iter().all(|target| self.is_private(target)),
            };
            if !holds {
                return Err((Reason::DependsOnTeam, statement.site));
            }
            if construct.is_none_or(|construct| construct.leaf == Leaf::Simd) {
                let inside = self.liveness.inside(statement, &after);
                statement.blocks().into_iter().try_for_each(|inner| self.run_by_all(inner, &inside))?;
            }
        }
        Ok(())
    }

    /// Only some threads run each part of the construct, so no private value that it sets may be read after it.
    fn leaves_threads_alike(&self, statement: &Stmt, construct: &Construct, after: &Live) -> bool {
        let set = &Effects::of(slice::from_ref(statement)).vars - &own_variables(construct);
        reduced(construct).next().is_none() && !set.intersection(&self.private).any(|&var| after.contains(var))
    }
}
