//! Statements that reuse their operands as a matrix product does, alone or inside a factorisation.

use super::cost::{self, Motion, motion};
use super::{Plan, Planner, at_least};
use crate::Change;
use crate::model::Access;
use crate::model::affine::{Bound, Linear};
use crate::recipe::{Axes, Coordinate, Execution, Level, LoopType, Recipe, Work};
use fortile_hir::{Expr, Place, StmtKind};

/// A multiple of the height and the width of the usual register tiles.
const GRAIN: i64 = 48;
/// The steps of a factorisation whose updates are gathered into one product.
const PANEL: i64 = 48;

/// Below this many points, packing costs more than it saves.
const LEAST_VOLUME: i64 = 24 * 24 * 24;

impl Planner<'_, '_> {
    pub(super) fn pack_product(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        nest.iter().find_map(|&statement| {
            let axes = self.product_axes(statement, depth).filter(|axes| axes.contains(depth))?;
            let batches = (depth..self.model.statements[statement].depth()).filter(|&other| !axes.contains(other));
            let kernel = Recipe::Work(Work { statement, only: Vec::new(), product: Some(axes) });
            let recipe = kernel.within(batches.map(|batch| Level::of_depth(&[statement], batch)));
            let plan = Plan::new(recipe, Vec::new(), self.is_worth_packing(statement, axes)?);
            // Operands are packed again for each tile of expanded sums, so those tiles fill the second cache.
            let side = self.square_side(self.options.machine.l2_bytes);
            self.isolate(
                nest,
                depth,
                statement,
                plan,
                |owner| if [axes.row, axes.column].contains(&owner) { side } else { 1 },
            )
        })
    }

    /// In a factorisation each step reads what the last one updated, but only in the rows and columns next to it.
    /// The updates beyond a panel of steps can therefore wait for its end, and be made as one product.
    pub(super) fn block_factorisation(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let (statement, axes) = nest.iter().find_map(|&statement| {
            let axes = self.product_axes(statement, depth)?;
            (axes.sum == depth && self.model.statements[statement].depth() == depth + 3).then_some((statement, axes))
        })?;
        let is_parallel =
            |other: usize| self.model.statements[other].loops.iter().any(|&id| self.model.loops[id].is_shared);
        let beyond = |axis| self.beyond_panel(statement, axis, depth);
        let (far_columns, far_rows) = (beyond(axes.column), beyond(axes.row));
        let execution = if is_parallel(statement) { Execution::Shared } else { Execution::Serial(LoopType::Atomic) };
        if self.has_team() && execution != Execution::Shared {
            return None;
        }
        let only: Vec<_> = far_columns.iter().chain(&far_rows).cloned().collect();
        let mut panel = self
            .unchanged(nest, depth + 1)
            .within([Level::of_depth(nest, depth).run(Execution::Serial(LoopType::Separate))]);
        panel.restrict(statement, &only.first()?.clone().complement());
        let beside_panel = far_columns.zip(far_rows).map(|(far_columns, far_rows)| {
            let work = Work { statement, only: vec![far_columns, far_rows.complement()], product: None };
            Recipe::Work(work).within([axes.column, axes.sum, axes.row].map(|axis| Level::of_depth(&[statement], axis)))
        });
        let rest = Recipe::sequence(beside_panel.into_iter().chain([Recipe::Work(Work {
            statement,
            only,
            product: Some(axes),
        })]));
        let task_columns = self.square_side(self.options.machine.l2_bytes / 3);
        let tasks = self.tile_level(&[statement], axes.column, task_columns).run(execution);
        let recipe = Recipe::sequence([panel, rest.within([tasks])]).within([self.tile_level(nest, depth, PANEL)]);
        let mut pays_if = self.is_worth_packing(statement, axes)?;
        pays_if.push(self.runs_at_least(statement, axes.row, 2 * PANEL)?);
        let changes = vec![Change::Blocked { sequential: self.model.loop_of(statement, depth).name.clone() }];
        let parallelism =
            Some(self.model.extent(statement, axes.column).binary(fortile_hir::Op::Div, (task_columns / 4).into()));
        self.is_legal(&recipe).then_some(Plan { recipe, changes, pays_if, parallelism })
    }

    /// Is not negative where a loop has passed the value at which it starts in the panel's last step.
    fn beyond_panel(&self, statement: usize, axis: usize, step: usize) -> Option<Coordinate> {
        let Bound::Linear(lower) = &self.model.loop_of(statement, axis).lower else { return None };
        let (slope, counted) =
            (Some(lower.coefficient(step)).filter(|&slope| slope > 0)?, self.counted_from_start(statement, step));
        let at_first_step = lower.clone() - counted.clone() * slope;
        let panels_before = Coordinate::tile(counted, PANEL).times(-slope * PANEL);
        Some(panels_before.plus(Linear::iterator(axis) - at_first_step - slope * (PANEL - 1)))
    }

    /// Of a square of double-precision numbers that takes about this many bytes.
    fn square_side(&self, bytes: u64) -> i64 {
        ((bytes as i64 / 8).isqrt() / GRAIN).clamp(1, 16) * GRAIN
    }

    fn is_worth_packing(&self, statement: usize, Axes { row, column, sum }: Axes) -> Option<Vec<Expr>> {
        let volume = [row, column, sum]
            .map(|axis| self.model.extent(statement, axis))
            .into_iter()
            .reduce(|all, one| all * one)?;
        let each = [(row, 12), (column, 6), (sum, 6)].map(|(axis, least)| self.runs_at_least(statement, axis, least));
        each.into_iter().chain([at_least(volume, LEAST_VOLUME)]).collect()
    }

    /// Finds three loops from `depth` in such that the statement updates an element for each row and column, and
    /// reads operands that are the same for all columns, and others that are the same for all rows.
    fn product_axes(&self, number: usize, depth: usize) -> Option<Axes> {
        let statement = &self.model.statements[number];
        if !statement.body.iter().all(|part| matches!(part.kind, StmtKind::Assign(..))) || !cost::is_affine(statement) {
            return None;
        }
        let moves = |access: &Access, axis| motion(self.model, access, axis) != Motion::Still;
        let inner_first = (depth..statement.depth()).rev();
        let result = statement.writes().next()?;
        let row = match result.place {
            Place::Var(..) => result.subscripts.len().checked_sub(1).filter(|&row| row >= depth)?,
            Place::Memory(_) => result
                .subscripts
                .iter()
                .flatten()
                .find_map(|subscript| subscript.iterators().filter(|&axis| axis >= depth).last())?,
        };
        let sum = inner_first.clone().find(|&axis| !moves(result, axis))?;
        let operands: Vec<_> =
            statement.reads().filter(|read| !statement.writes().any(|write| write.has_same_element(read))).collect();
        let fits = |&column: &usize| {
            let is_reused = |along, across| {
                operands.iter().any(|operand| moves(operand, along) && moves(operand, sum) && !moves(operand, across))
            };
            statement.writes().all(|write| moves(write, row) && moves(write, column) && !moves(write, sum))
                && operands.iter().all(|operand| !(moves(operand, row) && moves(operand, column)))
                && is_reused(row, column)
                && is_reused(column, row)
        };
        inner_first.clone().find(fits).map(|column| Axes { row, column, sum })
    }
}
