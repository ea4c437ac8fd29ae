//! Proposes recipes. Each strategy looks for one pattern of reuse in the model, and `legality` has the last word.

pub mod cost;
mod interleave;
mod order;
mod product;
mod stencil;

use crate::dependences::Dependences;
use crate::model::affine::{Bound, Linear};
use crate::model::{Array, Model};
use crate::recipe::{Coordinate, Level, Recipe};
use crate::{Change, Options, Reason, Strategy, Tuning, legality};
use fortile_hir::{Expr, Op};

pub struct Plan {
    pub recipe: Recipe,
    /// What the code generator cannot tell from the recipe.
    pub changes: Vec<Change>,
    /// When it is expected to pay, in terms of the parameters.
    pub pays_if: Vec<Expr>,
    /// Roughly how many threads its shared loops can keep busy.
    pub parallelism: Option<Expr>,
}

impl Plan {
    fn new(recipe: Recipe, changes: Vec<Change>, pays_if: Vec<Expr>) -> Plan {
        Plan { recipe, changes, pays_if, parallelism: None }
    }
}

/// Finds a better order for the region's outermost loop.
pub fn plan(dependences: &Dependences, options: &Options, tuning: &Tuning) -> Result<Plan, Reason> {
    let model = dependences.model;
    let mut planner = Planner { model, dependences, options, tuning, outer: Vec::new(), refusal: Reason::NoGain };
    let all: Vec<_> = (0..model.statements.len()).collect();
    let nests: Vec<_> =
        planner.children(&all, 0).into_iter().filter(|nest| model.statements[nest[0]].depth() > 0).collect();
    let [nest] = nests[..] else { return Err(Reason::NoGain) };
    let mut plan = planner.improve(nest, 0).ok_or(planner.refusal)?;
    let (before, after) = (&all[..nest[0]], &all[nest[0] + nest.len()..]);
    plan.recipe = Recipe::sequence([planner.unchanged(before, 0), plan.recipe, planner.unchanged(after, 0)]);
    Ok(plan)
}

struct Planner<'a, 'c> {
    model: &'a Model,
    dependences: &'a Dependences<'c>,
    options: &'a Options,
    tuning: &'a Tuning,
    /// The levels that have been chosen around the statements at hand.
    outer: Vec<Level>,
    /// Why the last proposal was rejected.
    refusal: Reason,
}

impl Planner<'_, '_> {
    /// Plans the loop at `depth`, which encloses exactly the statements of `nest`.
    fn improve(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let (tuning, has_team) = (self.tuning, self.has_team());
        let mut allowed = Strategy::ALL.into_iter().filter(|&strategy| tuning.allows(strategy));
        allowed.find_map(|strategy| match strategy {
            Strategy::Factorisation => self.block_factorisation(nest, depth),
            Strategy::TimeTiles => self.tile_time(nest, depth),
            _ if has_team => None,
            Strategy::Product => self.pack_product(nest, depth),
            Strategy::Reorder => self.reorder(nest, depth),
            Strategy::Interleave => self.interleave(nest, depth),
            Strategy::Jam => self.jam_updates(nest, depth),
            Strategy::Wavefront => self.overlap_rows(nest, depth),
            Strategy::Fuse | Strategy::Columns | Strategy::Vectorise => None,
        })
    }

    fn has_team(&self) -> bool {
        self.model.loops.iter().any(|known| known.is_shared)
    }

    fn is_legal(&mut self, recipe: &Recipe) -> bool {
        let verdict = legality::check(self.dependences, &recipe.clone().within(self.outer.clone()));
        verdict.map_err(|reason| self.refusal = reason).is_ok()
    }

    /// Splits statements into those of each loop at `depth`, and single ones that are in none.
    fn children<'s>(&self, statements: &'s [usize], depth: usize) -> Vec<&'s [usize]> {
        let loop_of = |statement: usize| self.model.statements[statement].loops.get(depth);
        statements.chunk_by(|&one, &next| loop_of(one).is_some() && loop_of(one) == loop_of(next)).collect()
    }

    /// The order of the source, for the loops from `depth` in.
    fn unchanged(&self, statements: &[usize], depth: usize) -> Recipe {
        Recipe::sequence(self.children(statements, depth).into_iter().map(|child| {
            if self.model.statements[child[0]].depth() <= depth {
                return Recipe::run(child[0]);
            }
            self.unchanged(child, depth + 1).within([Level::of_depth(child, depth)])
        }))
    }

    /// Like `unchanged`, but improves each loop that it can.
    fn refined(&mut self, statements: &[usize], depth: usize, changes: &mut Vec<Change>) -> Recipe {
        let mut parts = Vec::new();
        for child in self.children(statements, depth) {
            if self.model.statements[child[0]].depth() <= depth {
                parts.push(Recipe::run(child[0]));
            } else if let Some(plan) = self.improve(child, depth) {
                changes.extend(plan.changes);
                parts.push(plan.recipe);
            } else {
                self.outer.push(Level::of_depth(child, depth));
                parts.push(self.refined(child, depth + 1, changes).within(self.outer.pop()));
            }
        }
        Recipe::sequence(parts)
    }

    /// Gives one statement loops of its own, between those of the statements before and after it. Scalars that
    /// pass between them become arrays, which the loops that own them are first tiled to keep small.
    fn isolate(
        &mut self,
        nest: &[usize],
        depth: usize,
        focus: usize,
        mut plan: Plan,
        tile_size: impl Fn(usize) -> i64,
    ) -> Option<Plan> {
        let (before, rest) = nest.split_at(nest.iter().position(|&statement| statement == focus)?);
        let (parts, after) = ([before, &rest[..1], &rest[1..]], &rest[1..]);
        let crossing = self.model.arrays.iter().enumerate().filter_map(|(array, kind)| {
            let is_used =
                |part: &&[usize]| part.iter().any(|&statement| self.model.statements[statement].touches(array));
            let Array::Scalar { depth, .. } = kind else { return None };
            (parts.into_iter().filter(is_used).count() > 1).then_some(*depth)
        });
        let owners = depth..crossing.max().unwrap_or(0).max(depth);
        let owning_loops = self.model.statements[focus].loops.get(..owners.end)?;
        if !nest.iter().all(|&statement| self.model.statements[statement].loops.starts_with(owning_loops)) {
            return None;
        }
        let tiles: Vec<_> = owners.map(|owner| self.tile_level(nest, owner, tile_size(owner))).collect();
        let plain =
            Recipe::sequence([self.unchanged(before, depth), plan.recipe.clone(), self.unchanged(after, depth)]);
        if !self.is_legal(&plain.within(tiles.clone())) {
            return None;
        }
        plan.changes.splice(0..0, (nest.len() > 1).then_some(Change::Distributed));
        let outer = self.outer.len();
        self.outer.extend(tiles);
        let parts = [
            self.refined(before, depth, &mut plan.changes),
            plan.recipe,
            self.refined(after, depth, &mut plan.changes),
        ];
        plan.recipe = Recipe::sequence(parts).within(self.outer.split_off(outer));
        Some(plan)
    }

    /// Counts the iterator from the loop's first value where that is simple, so that the first tile is full.
    fn counted_from_start(&self, statement: usize, depth: usize) -> Linear {
        let lower = &self.model.loop_of(statement, depth).lower;
        let start = match lower {
            Bound::Linear(_) | Bound::Max(_) => {
                lower.pieces().into_iter().find(|piece| piece.iterators().next().is_none())
            }
            _ => None,
        };
        Linear::iterator(depth) - start.cloned().unwrap_or_default()
    }

    fn tile_level(&self, statements: &[usize], depth: usize, size: i64) -> Level {
        let value = if size == 1 { Linear::iterator(depth) } else { self.counted_from_start(statements[0], depth) };
        Level::serial(statements, |_| Coordinate::tile(value.clone(), size))
    }

    /// How many of the statement's numbers fill one of `parts` parts of the first cache, as a power of two.
    fn strip(&self, statement: usize, parts: i64) -> i64 {
        1 << (self.options.machine.l1_bytes as i64 / parts / cost::widest_bytes(&self.model.statements[statement]))
            .clamp(4, 1 << 12)
            .ilog2()
    }

    /// The run-time test that a loop is long enough, unless it is known not to be.
    fn runs_at_least(&self, statement: usize, depth: usize, count: i64) -> Option<Expr> {
        at_least(self.model.extent(statement, depth), count)
    }
}

fn at_least(amount: Expr, least: i64) -> Option<Expr> {
    Some(amount.test(Op::Ge, least)).filter(|test| test.as_int() != Some(0))
}
