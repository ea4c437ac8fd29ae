//! Sweeps over arrays that depend on each other only nearby, tiled across a time loop.

use super::cost::{self, Motion, motion};
use super::{Plan, Planner, at_least};
use crate::Change;
use crate::analysis::measures::has_loop;
use crate::dependences::same_iterations;
use crate::model::Array;
use crate::model::affine::Linear;
use crate::recipe::{Coordinate, Execution, Level};
use crate::tuning::scaled;
use fortile_hir::{Expr, Op};
use std::collections::{BTreeMap, BTreeSet};

/// The most that a tile may slide along one dimension in a step.
const STEEPEST_SKEW: i64 = 8;

/// For each statement, where an instance lies along one dimension of the arrays.
type Positions = BTreeMap<usize, Linear>;

impl Planner<'_, '_> {
    pub(super) fn tile_time(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let space = self.space(nest, depth + 1)?;
        let is_swept_again = |&number: &usize| {
            let statement = &self.model.statements[number];
            statement
                .writes()
                .all(|write| write.place.as_var().is_some() || motion(self.model, write, depth) == Motion::Still)
        };
        if !nest.iter().all(is_swept_again) {
            return None;
        }
        let (widest, point_bytes) = (self.deepest(nest), self.bytes_per_point(nest, depth + 1));
        // Long rows amortise the start and end of a vector loop, and keep the prefetcher running.
        let row = scaled(self.strip(widest, 8), self.tuning.row_shift);
        let (l1, l2) = (self.options.machine.l1_bytes as i64, self.options.machine.l2_bytes as i64);
        let power_of_two = |count: i64| 1 << count.max(4).ilog2();
        let (steps, sizes, least_bytes) = match space.len() {
            1 if self.has_team() => (32, vec![power_of_two(l2 / 4 / point_bytes)], 16 * l2),
            1 => (32, vec![power_of_two(l1 / 2 / point_bytes)], 2 * l1),
            2 => (16, vec![power_of_two(l2 / 4 / point_bytes / row), row], 4 * l2),
            _ => (8, vec![8, power_of_two(l2 / 4 / point_bytes / row * 2 / 8)], 8 * l2),
        };
        let pays_if = vec![
            self.runs_at_least(widest, depth, 3)?,
            at_least(self.points(widest, depth + 1), least_bytes / point_bytes)?,
        ];
        let steps = scaled(steps, self.tuning.steps_shift);
        let (mut tiles, mut slides) = (vec![self.tile_level(nest, depth, steps)], false);
        for (positions, &size) in space.iter().zip(&sizes) {
            let skewed = self.skew(positions, depth)?;
            slides |= skewed != *positions;
            tiles.push(Level::serial(nest, |statement| Coordinate::tile(skewed[&statement].clone(), size)));
        }
        let mut parallelism = None;
        if self.has_team() {
            // Tiles on one diagonal of the last two tiled dimensions are independent.
            let (Some(second), Some(first)) = (tiles.pop(), tiles.pop()) else { return None };
            let diagonal = Level::serial(nest, |statement| {
                first.coordinates[&statement].clone().plus(second.coordinates[&statement].clone())
            });
            tiles.extend([diagonal, first.run(Execution::Shared)]);
            let lengths = [&[steps][..], &sizes]
                .concat()
                .into_iter()
                .zip(depth..self.model.statements[widest].depth())
                .rev()
                .take(2);
            let counts = lengths.map(|(size, axis)| self.model.extent(widest, axis).binary(Op::Div, size.into()) + 1);
            // A thread that runs from its cache does the work of two that wait for memory.
            parallelism = counts.reduce(Expr::min).map(|count| count * 2);
        }
        let recipe = self.unchanged(nest, depth).within(tiles);
        // A loop whose steps pass nothing sideways need not count time: it may be a sum.
        let time = self.model.loop_of(widest, depth).name.clone();
        let changes = vec![if slides { Change::TimeTiled { time } } else { Change::Blocked { sequential: time } }];
        self.is_legal(&recipe).then_some(Plan { recipe, changes, pays_if, parallelism })
    }

    /// The dimensions that the loops from `depth` in sweep, the slowest first, if every statement is a plain sweep.
    fn space(&self, nest: &[usize], depth: usize) -> Option<Vec<Positions>> {
        let mut space: Vec<Positions> = Vec::new();
        for &number in nest {
            let statement = &self.model.statements[number];
            let result = statement.writes().find(|write| self.model.arrays[write.array] == Array::Memory)?;
            let is_streamed = |innermost| {
                cost::looks_parallel(self.model, statement, innermost)
                    && motion(self.model, result, innermost) == Motion::Contiguous
            };
            let is_boundary = statement.depth() < self.model.statements[self.deepest(nest)].depth();
            if has_loop(&statement.body)
                || !cost::is_affine(statement)
                || !(is_boundary || (statement.depth() > depth && is_streamed(statement.depth() - 1)))
            {
                return None;
            }
            space.resize(space.len().max(result.subscripts.len()), Positions::new());
            for (positions, subscript) in space.iter_mut().zip(&result.subscripts) {
                positions.insert(number, subscript.clone().filter(|subscript| subscript.largest_coefficient() <= 2)?);
            }
        }
        space.retain(|positions| positions.values().any(|position| position.iterators().any(|axis| axis >= depth)));
        space.reverse();
        let is_complete = space.iter().all(|positions| positions.len() == nest.len());
        (is_complete && !space.is_empty() && self.model.statements[self.deepest(nest)].depth() == depth + space.len())
            .then_some(space)
    }

    fn deepest(&self, nest: &[usize]) -> usize {
        nest.iter().copied().max_by_key(|&statement| self.model.statements[statement].depth()).unwrap_or_default()
    }

    /// The bytes of all the arrays that are as large as the swept space, for each of its points.
    fn bytes_per_point(&self, nest: &[usize], depth: usize) -> i64 {
        let mut arrays = BTreeSet::new();
        for statement in nest.iter().map(|&statement| &self.model.statements[statement]) {
            let spans = |access: &&crate::model::Access| {
                (depth..statement.depth()).all(|axis| motion(self.model, access, axis) != Motion::Still)
            };
            arrays.extend(statement.accesses.iter().filter(spans).map(|access| (access.array, access.ty().bytes)));
        }
        arrays.into_iter().map(|(_, bytes)| i64::from(bytes)).sum::<i64>().max(1)
    }

    fn points(&self, statement: usize, depth: usize) -> Expr {
        let extents = (depth..self.model.statements[statement].depth()).map(|axis| self.model.extent(statement, axis));
        extents.reduce(|all, one| (all * one).min((1 << 40).into())).unwrap_or(1.into())
    }

    /// Shifts each statement's positions, and slides them with the time that the loop at `depth` counts, until no
    /// dependence points backward.
    fn skew(&mut self, positions: &Positions, depth: usize) -> Option<Positions> {
        // A source, a sink, the steps between them and the least distance between them.
        let mut edges = Vec::new();
        let timings = [format!("i{depth} = j{depth}"), format!("i{depth} < j{depth}")];
        let locate = |statement: usize| {
            let text =
                format!("{} -> [({})]", self.model.statements[statement].tuple('i'), positions[&statement].text('i'));
            self.dependences.context.map(&self.model.notation(&text))
        };
        for (&source, &sink) in positions.keys().flat_map(|source| positions.keys().map(move |sink| (source, sink))) {
            let Some(relation) = self.dependences.between(source, sink) else { continue };
            for (steps, timing) in (0..).zip(&timings) {
                let pairs = self.dependences.pairs(source, sink, &format!("{} and {timing}", same_iterations(depth)));
                let distances =
                    relation.intersect(&pairs).apply_domain(&locate(source)).apply_range(&locate(sink)).deltas();
                if !distances.is_empty().ok()? {
                    edges.push((
                        source,
                        sink,
                        steps,
                        distances.least_value(0).ok()?.filter(|least| least.abs() < 1 << 20)?,
                    ));
                }
            }
        }
        (0..=STEEPEST_SKEW).find_map(|slope| {
            let mut shifts: BTreeMap<_, i64> = positions.keys().map(|&statement| (statement, 0)).collect();
            // Longest paths settle within as many rounds as there are statements, unless a cycle gains.
            let is_settled = (0..=positions.len()).any(|_| {
                let before = shifts.clone();
                for &(source, sink, steps, distance) in &edges {
                    shifts.insert(sink, shifts[&sink].max(shifts[&source] - distance - slope * steps));
                }
                shifts == before
            });
            let skewed = |(&statement, position): (_, &Linear)| {
                (statement, position.clone() + Linear::iterator(depth) * slope + shifts[&statement])
            };
            is_settled.then(|| positions.iter().map(skewed).collect())
        })
    }
}
