//! Races between the iterations of one loop.

use super::messages::{Narrator, Sides};
use super::team::{Team, belongs_to_one_thread, may_be_alone};
use super::{Race, mends};
use crate::iterations::{Access, Condition, Form, Pair, Progression, SHORT, Unknown, is_scratch};
use crate::statements;
use fortile_openmp::Binding;
use fortile_tree::effects::Conduct;
use fortile_tree::omp::{ClauseKind, Construct, Leaf};
use fortile_tree::{Stmt, StmtKind, SymbolId};

/// The most pairs of accesses to one variable that a loop is searched for.
const MOST_PAIRS: usize = 400;
/// Where the size of a chunk is not known, iterations this far apart are taken to be in different ones.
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

/// How many iterations the program may keep on one thread.
fn chunk(construct: &Construct) -> i64 {
    let size = |clause: &fortile_tree::omp::Clause| match (clause.kind(), clause.terms.value()) {
        (ClauseKind::Schedule | ClauseKind::DistSchedule, Some(size)) => size.as_integer().unwrap_or(LONGEST_CHUNK),
        // A task has fewer than twice as many.
        (ClauseKind::Grainsize, Some(size)) => {
            size.as_integer().map_or(LONGEST_CHUNK, |size| size.saturating_mul(2) - 1)
        }
        (ClauseKind::NumTasks, Some(_)) => LONGEST_CHUNK,
        _ => 1,
    };
    leaves(construct).flat_map(|leaf| &leaf.clauses).map(size).max().unwrap_or(1).clamp(1, 1 << 30)
}

/// That the second iteration comes later, and may share a vector with the first.
fn in_one_vector(simd: &Construct) -> Condition {
    let step = simd.loops().first().and_then(|found| found.0.step.as_integer()).unwrap_or(1);
    let ahead = Condition::distance(0).times(step.signum());
    let is_later = Condition::less(&Form::constant(0), &ahead);
    let Some(lanes) = simd.count(ClauseKind::Safelen) else { return is_later };
    is_later.and(&Condition::less(&ahead, &Form::constant((lanes as i64).saturating_mul(step.abs()))))
}

/// That two iterations are in different chunks of this size, or in different tasks.
fn in_other_chunks(construct: &Construct, size: i64, values: &Progression) -> Condition {
    let (span, ahead) = (size.saturating_mul(values.step.abs()), Condition::distance(0).times(values.step.signum()));
    let cases = [(Unknown::Index(0), Unknown::OtherIndex(0), 1), (Unknown::OtherIndex(0), Unknown::Index(0), -1)].map(
        |(earlier, later, sign)| {
            let (by, [earlier, later]) = (ahead.clone().times(sign), [earlier, later].map(Form::unknown));
            let next = |index: &Form| index.clone().plus(&Form::constant(values.step));
            let mut cases = vec![Condition::at_most(&Form::constant(span), &by)];
            if size != LONGEST_CHUNK && construct.loops().len() == 1 && construct.leaf != Leaf::Taskloop {
                cases.push(Condition::Multiple(next(&earlier).minus(&values.first), span as u64));
            }
            if construct.count(ClauseKind::NumTasks) > Some(1) {
                let is_last =
                    Condition::less(&Form::constant(0), &next(&later).minus(&values.last).times(values.step.signum()));
                cases.push(Condition::equal(&earlier, &values.first).and(&is_last));
            }
            Condition::Any(cases).and(&Condition::less(&Form::constant(0), &by))
        },
    );
    let (depth, mut cases) = (construct.loops().len(), Vec::from(cases));
    if let [_, .., (innermost, _)] = construct.loops()[..]
        && let Some(step) = innermost.step.as_integer()
    {
        let is_far =
            Condition::at_most(&Form::constant(size.saturating_mul(step.abs())), &Condition::distance(depth - 1));
        cases.push(Condition::agree(depth - 1).and(&is_far));
    }
    Condition::Any(cases)
}

pub fn races<'a>(construct: &'a Construct, team: &Team<'a, '_>) -> Vec<Race> {
    let depth = construct.count(ClauseKind::Collapse).unwrap_or(1).max(team.collapsed);
    let is_simd = construct.leaf == Leaf::Simd;
    if !is_checked(construct) || (is_simd && depth > 1) {
        return Vec::new();
    }
    let (accesses, parameters) = team.accesses(construct);
    let chunk = if is_simd { 1 } else { chunk(construct) };
    let may_meet = if is_simd { in_one_vector(construct) } else { Condition::differ(depth) };
    let is_alone = (team.may_be_alone && !belongs_to_one_thread(construct)) || leaves(construct).any(may_be_alone);
    let must_meet = if is_alone {
        None
    } else if chunk > 1 {
        let values = accesses.iter().find_map(|access| access.at.outermost.as_ref());
        values.map(|values| may_meet.and(&in_other_chunks(construct, chunk, values)))
    } else {
        Some(may_meet.clone())
    };
    let narrator =
        Narrator { program: team.summaries.program, parameters: &parameters, sides: Sides::Iterations(depth) };
    let across_teams = construct.leaf == Leaf::Distribute || construct.binding() == Some(Binding::Teams);
    let least = SHORT + 2 * (chunk - 1) + construct.count(ClauseKind::Safelen).unwrap_or(0).min(1 << 20) as i64;
    let shared =
        SharedLoop { accesses: &accesses, narrator, depth, least, is_simd, across_teams, may_meet, must_meet, team };
    let inside = accesses.iter().filter(|access| access.at.indices.len() >= depth);
    super::by_variable(inside).filter_map(|uses| shared.race_on(uses)).collect()
}

struct SharedLoop<'l, 'a, 's> {
    accesses: &'l [Access<'l>],
    narrator: Narrator<'l>,
    /// How many loops are shared out.
    depth: usize,
    /// How many iterations a proof may count on.
    least: i64,
    is_simd: bool,
    across_teams: bool,
    /// The pairs of iterations that may run at one time.
    may_meet: Condition,
    /// Those that the program cannot have kept on one thread, unless it may have kept all there.
    must_meet: Option<Condition>,
    team: &'l Team<'a, 's>,
}

impl<'l> SharedLoop<'l, '_, '_> {
    /// A write and a read come before two writes, since they make the clearer message.
    fn pairs(&self, mut uses: Vec<&'l Access<'l>>) -> Vec<Pair<'l>> {
        let variable = uses[0].variable();
        if self.is_simd && is_scratch(self.accesses, variable) {
            return Vec::new();
        }
        uses.retain(|access| access.is_exact() || self.team.finds_unproven || self.team.unlisted.contains(&variable));
        super::drop_repeats(&mut uses);
        let (writes, reads): (Vec<_>, Vec<_>) = uses.into_iter().enumerate().partition(|(_, access)| access.is_write);
        let is_one_iteration = |accesses| (0..self.depth).all(|depth| Pair::pins(accesses, [depth; 2]));
        let mut pairs = Vec::new();
        for others in [&reads, &writes] {
            for &(position, write) in &writes {
                for &(other_position, other) in others {
                    // Lanes keep the order of statements, so only a read that stands before the write can miss it.
                    let is_in_order = self.is_simd && (other.is_write || other_position > position);
                    if pairs.len() == MOST_PAIRS {
                        return pairs;
                    } else if !is_in_order
                        && !write.excludes(other, self.across_teams)
                        && !is_one_iteration([write, other])
                    {
                        pairs.extend(Pair::of([write, other], self.narrator.parameters.len()));
                    }
                }
            }
        }
        pairs
    }

    fn race_on(&self, uses: Vec<&'l Access<'l>>) -> Option<Race> {
        let (variable, pairs) = (uses[0].variable(), self.pairs(uses));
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
            && let Some(pair) =
                possible.iter().find(|pair| pair.must_collide(meet, self.least) || is_carried(pair, meet))
        {
            // The example is easiest to follow if the two iterations are neighbours.
            let neighbours = meet.and(&Condition::agree(self.depth - 1));
            let mut warning = self.narrator.warning(pair, pair.example(&neighbours).or_else(|| pair.example(meet)));
            warning.help = self.mend(&pairs, variable);
            let diagnostic = mends::of_either_side(self.narrator.program, warning, pair.accesses);
            return Some(Race { is_proven: true, diagnostic });
        }
        self.team.finds_unproven.then(|| Race { is_proven: false, diagnostic: self.narrator.remark(&possible[0]) })
    }

    fn mend(&self, pairs: &[Pair], variable: SymbolId) -> Option<String> {
        let is_safe = |&depth: &usize| !pairs.iter().any(|pair| pair.may_collide(&Condition::differ(depth)));
        match (1..self.depth).rev().find(is_safe) {
            Some(depth) => Some(format!("use collapse({depth})")),
            None => mends::clause(self.narrator.program, self.accesses, variable).map(|clause| format!("add {clause}")),
        }
    }
}
