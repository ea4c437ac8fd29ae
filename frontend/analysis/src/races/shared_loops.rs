//! Races between the iterations of one loop.

use super::messages::Narrator;
use super::team::{Team, belongs_to_one_thread, may_be_alone};
use super::{Race, mends};
use crate::iterations::{Access, Condition, Form, Pair, is_scratch};
use crate::statements;
use fortile_openmp::Binding;
use fortile_tree::effects::Conduct;
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Stmt, StmtKind, SymbolId};
use std::collections::HashSet;

/// The most pairs of accesses to one variable that a loop is searched for.
const MOST_PAIRS: usize = 400;
/// Iterations this far apart are taken to be in different chunks.
const LONGEST_CHUNK: i64 = 500;

/// A construct, and each one that is all there is inside the last.
fn leaves(construct: &Construct) -> impl Iterator<Item = &Construct> {
    std::iter::successors(Some(construct), |outer| match &outer.body[..] {
        [Stmt { kind: StmtKind::Omp(inner), .. }] => Some(&**inner),
        _ => None,
    })
}

fn is_checked(construct: &Construct) -> bool {
    let is_ordered_by_hand = |inner: &&Stmt| match &inner.kind {
        StmtKind::Omp(found) => found.leaf == Leaf::Scan || (found.leaf == Leaf::Ordered && found.body.is_empty()),
        _ => false,
    };
    !leaves(construct).any(|leaf| matches!(leaf.leaf, Leaf::Tile | Leaf::Unroll))
        && !statements(&construct.body).iter().any(is_ordered_by_hand)
        && construct.binding() != Some(Binding::Thread)
}

/// Whether the program may keep the iterations that collide in one chunk.
fn has_chunks(construct: &Construct) -> bool {
    leaves(construct).flat_map(|leaf| &leaf.clauses).any(|clause| match clause.kind() {
        ClauseKind::NumTasks => true,
        ClauseKind::Schedule | ClauseKind::DistSchedule | ClauseKind::Grainsize => {
            clause.terms.value().is_some_and(|size| size.as_integer() != Some(1))
        }
        _ => false,
    })
}

/// That the second iteration comes later, and may share a vector with the first.
fn in_one_vector(simd: &Construct) -> Condition {
    let step = simd.loops().first().and_then(|found| found.0.step.as_integer()).unwrap_or(1);
    let ahead = Condition::distance(0).times(step.signum());
    let is_later = Condition::less(&Form::constant(0), &ahead);
    let Some(lanes) = simd.count(ClauseKind::Safelen) else { return is_later };
    is_later.and(&Condition::less(&ahead, &Form::constant((lanes as i64).saturating_mul(step.abs()))))
}

fn in_other_chunks() -> Condition {
    let is_far = |sign| Condition::at_most(&Form::constant(LONGEST_CHUNK), &Condition::distance(0).times(sign));
    Condition::Any(vec![is_far(1), is_far(-1)])
}

pub fn races<'a>(construct: &'a Construct, team: &Team<'a, '_>) -> Vec<Race> {
    let depth = construct.count(ClauseKind::Collapse).unwrap_or(1).max(team.collapsed);
    let is_simd = construct.leaf == Leaf::Simd;
    if !is_checked(construct) || (is_simd && depth > 1) {
        return Vec::new();
    }
    let ([accesses], parameters) = team.accesses([construct]);
    let may_meet = if is_simd { in_one_vector(construct) } else { Condition::differ(depth) };
    let is_alone = (team.may_be_alone && !belongs_to_one_thread(construct)) || leaves(construct).any(may_be_alone);
    let must_meet = if is_alone {
        None
    } else if has_chunks(construct) && !is_simd {
        Some(may_meet.and(&in_other_chunks()))
    } else {
        Some(may_meet.clone())
    };
    let narrator = Narrator { program: team.summaries.program, parameters: &parameters, depth };
    let shared = SharedLoop { accesses: &accesses, narrator, is_simd, may_meet, must_meet, team };
    let mut seen = HashSet::new();
    let written = accesses.iter().filter(|access| access.is_write).map(Access::variable);
    written.filter(|&variable| seen.insert(variable)).filter_map(|variable| shared.race_on(variable)).collect()
}

struct SharedLoop<'l> {
    accesses: &'l [Access<'l>],
    narrator: Narrator<'l>,
    is_simd: bool,
    /// The pairs of iterations that may run at one time.
    may_meet: Condition,
    /// Those that the program cannot have kept on one thread, unless it may have kept all there.
    must_meet: Option<Condition>,
    team: &'l Team<'l, 'l>,
}

impl SharedLoop<'_> {
    /// A write and a read come before two writes, since they make the clearer message.
    fn pairs(&self, variable: SymbolId) -> Vec<Pair<'_>> {
        let is_inside =
            |access: &Access| access.variable() == variable && access.at.indices.len() >= self.narrator.depth;
        let uses = self.accesses.iter().enumerate().filter(|(_, access)| is_inside(access));
        let (writes, reads): (Vec<_>, Vec<_>) = uses.partition(|(_, access)| access.is_write);
        if self.is_simd && is_scratch(self.accesses, variable) {
            return Vec::new();
        }
        let mut pairs = Vec::new();
        for others in [&reads, &writes] {
            for &(position, write) in &writes {
                for &(other_position, other) in others {
                    // Lanes keep the order of statements, so only a read that stands before the write can miss it.
                    let is_in_order = self.is_simd && (other.is_write || other_position > position);
                    if pairs.len() == MOST_PAIRS {
                        return pairs;
                    } else if !is_in_order && !write.excludes(other) {
                        pairs.extend(Pair::of([write, other], self.narrator.parameters.len()));
                    }
                }
            }
        }
        pairs
    }

    fn race_on(&self, variable: SymbolId) -> Option<Race> {
        let pairs = self.pairs(variable);
        let possible = &pairs[pairs.iter().position(|pair| pair.may_collide(&self.may_meet))?..];
        // Users count on copies of these, so they must hear when one reads what another iteration assigns.
        let is_carried = |pair: &Pair, meet: &Condition| {
            let [write, other] = pair.accesses;
            let assigns = match &write.statement.kind {
                StmtKind::Assign(target, _) => std::ptr::eq(target, write.expr),
                StmtKind::Call(call) => !self
                    .team
                    .summaries
                    .of_call(call)
                    .conduct
                    .intersects(Conduct::UNKNOWN_CALL | Conduct::SYNCHRONISATION),
                _ => false,
            };
            self.team.unlisted.contains(&variable) && assigns && !other.is_write && pair.may_collide(meet)
        };
        if let Some(meet) = &self.must_meet
            && let Some(pair) = possible.iter().find(|pair| pair.must_collide(meet) || is_carried(pair, meet))
        {
            // The example is easiest to follow if the two iterations are neighbours.
            let neighbours = meet.and(&Condition::agree(self.narrator.depth - 1));
            let mut warning = self.narrator.warning(pair, pair.example(&neighbours).or_else(|| pair.example(meet)));
            warning.help = self.mend(&pairs, variable);
            return Some(Race { is_proven: true, diagnostic: warning });
        }
        Some(Race { is_proven: false, diagnostic: self.narrator.remark(&possible[0]) })
    }

    fn mend(&self, pairs: &[Pair], variable: SymbolId) -> Option<String> {
        let is_safe = |&depth: &usize| !pairs.iter().any(|pair| pair.may_collide(&Condition::differ(depth)));
        match (1..self.narrator.depth).rev().find(is_safe) {
            Some(depth) => Some(format!("use collapse({depth})")),
            None => mends::clause(self.narrator.program, self.accesses, variable).map(|clause| format!("add {clause}")),
        }
    }
}
