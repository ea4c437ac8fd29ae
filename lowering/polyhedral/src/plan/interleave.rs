//! Runs several iterations of an outer loop at once, where the inner loop waits on its own last result.

use super::cost::{self, Motion, motion};
use super::order::SHORTEST_INNER_LOOP;
use super::{Plan, Planner};
use crate::Change;
use crate::analysis::effort;
use crate::analysis::measures::{has_loop, is_loop, size};
use crate::model::Statement;
use crate::model::affine::Linear;
use crate::recipe::{Execution, Level, LoopType, Recipe};
use fortile_hir::{Expr, Kind, Op, StmtKind};
use std::collections::BTreeSet;

/// Beyond this size a body has parallelism enough of its own, and copies of it would spill.
const LARGEST_BODY: usize = 400;
const SMALL_BODY: usize = 70;
/// Enough independent chains to hide the latency of an addition or a division.
const CHAINS: usize = 8;

impl Planner<'_, '_> {
    pub(super) fn interleave(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let model = self.model;
        let focus = nest
            .iter()
            .copied()
            .filter(|&statement| self.waits_on_itself(statement, depth))
            .max_by_key(|&statement| model.statements[statement].depth())?;
        let statement = &model.statements[focus];
        // Deeper loops would hide the wait, and suffer from the copies.
        if !has_loop(&statement.body) && nest.iter().any(|&other| model.statements[other].depth() > statement.depth()) {
            return None;
        }
        let is_large = |&number: &usize| size(&model.statements[number].body) > LARGEST_BODY;
        if nest.iter().any(is_large) || !nest.iter().all(|&other| self.is_rectangular_in(other, depth)) {
            return None;
        }
        // The loop whose iterations lie side by side in memory, and among equals the deepest, is the one to take.
        let inner_loop = if has_loop(&statement.body) { statement.depth() } else { statement.depth() - 1 };
        let is_better = |deeper| {
            cost::looks_parallel(model, statement, deeper)
                && self.is_rectangular_in(focus, deeper)
                && self.runs_at_least(focus, deeper, CHAINS as i64).is_some()
                && cost::strided(model, statement, deeper) <= cost::strided(model, statement, depth)
        };
        if (depth + 1..inner_loop).any(is_better) {
            return None;
        }
        let (body, is_small) = (self.unchanged(nest, depth + 1), size(&statement.body) <= SMALL_BODY);
        let lanes = (i64::from(self.options.machine.vector_bytes) / cost::widest_bytes(statement)) as u8;
        let is_gathered = |access| {
            motion(model, access, depth) == Motion::Strided
                && (inner_loop == statement.depth() || motion(model, access, inner_loop) != Motion::Still)
        };
        let in_lanes = (lanes > 1 && !statement.accesses.iter().any(is_gathered)).then(|| {
            // A loop whose lanes leave one by one has a long chain, from its test through its masks to its next values.
            let copies = match (has_loop(&statement.body), is_small) {
                (true, _) => CHAINS / 2,
                (false, true) => self.options.machine.vector_registers.clamp(16, 32) as usize / 8,
                (false, false) => 2,
            };
            Execution::Lanes { lanes, copies: self.tuning.copies_or(copies) }
        });
        let is_chain =
            (cost::recurs(statement, inner_loop) || !self.options.fast_math) && !only_adds_integers(statement);
        let has_own_chain = statement.writes().any(|write| motion(model, write, depth) != Motion::Still);
        let (arrays, strides) = self.streams(focus, depth);
        // Few chains keep the divider busy, and so few columns stay in the cache whatever their stride.
        let chains = match (effort::is_costly(&statement.body), is_small) {
            (true, _) => (cost::WAYS / arrays.max(1)).clamp(2, CHAINS / 2),
            (false, true) => CHAINS,
            (false, false) => CHAINS / 2,
        };
        let jammed = (is_chain && has_own_chain && !has_loop(&statement.body))
            .then_some(Execution::Jammed { copies: self.tuning.copies_or(chains) });
        in_lanes.into_iter().chain(jammed).find_map(|execution| {
            self.runs_at_least(
                focus,
                depth,
                if execution == in_lanes.unwrap_or(Execution::Shared) { lanes.into() } else { CHAINS as i64 },
            )?;
            let recipe = body.clone().within([Level::of_depth(nest, depth).run(execution)]);
            // The columns of jammed iterations must not push each other out of the cache.
            let streams = if let Execution::Jammed { copies } = execution { copies * arrays } else { 1 };
            let pays_if =
                Vec::from_iter(strides.iter().map(|stride| cost::spreads_over_cache(stride.clone(), streams)));
            (pays_if.iter().all(|test| test.as_int() != Some(0)) && self.is_legal(&recipe))
                .then(|| Plan::new(recipe, Vec::new(), pays_if))
        })
    }

    /// How many arrays each iteration of the loop walks a column of, and the strides between the columns.
    fn streams(&self, number: usize, depth: usize) -> (usize, Vec<Expr>) {
        let (mut arrays, mut strides) = (BTreeSet::new(), Vec::new());
        let statement = &self.model.statements[number];
        for access in statement
            .accesses
            .iter()
            .filter(|access| motion(self.model, access, statement.depth() - 1) != Motion::Still)
        {
            let moving =
                access.place.as_memory().into_iter().flat_map(|memory| &memory.subscripts).zip(&access.subscripts);
            for (subscript, _) in moving.filter(|(_, known)| known.as_ref().is_some_and(|known| known.uses(depth))) {
                arrays.insert(access.array);
                strides.extend(
                    (self.model.is_fixed(&subscript.stride) && !strides.contains(&subscript.stride))
                        .then(|| subscript.stride.clone()),
                );
            }
        }
        (arrays.len(), strides)
    }

    /// Whether the statement, inside the loop at `depth`, repeats a chain of operations that LLVM cannot vectorise.
    fn waits_on_itself(&self, number: usize, depth: usize) -> bool {
        let statement = &self.model.statements[number];
        if has_loop(&statement.body) {
            return iterates_in_registers(statement);
        }
        let innermost = statement.depth() - 1;
        let total_is_long =
            (depth + 1..=innermost).any(|inner| self.runs_at_least(number, inner, SHORTEST_INNER_LOOP).is_some());
        total_is_long && (cost::sums_in_order(self.model, statement, innermost) || cost::recurs(statement, innermost))
    }

    fn is_rectangular_in(&self, statement: usize, depth: usize) -> bool {
        (depth + 1..self.model.statements[statement].depth()).all(|inner| !self.model.couples(statement, depth, inner))
    }

    /// An inner loop that updates the same elements in each iteration of the outer one need load and store them
    /// only once for several.
    pub(super) fn jam_updates(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let &[statement] = nest else { return None };
        if self.model.statements[statement].depth() != depth + 2 {
            return None;
        }
        let jammed = Level::of_depth(nest, depth).run(self.jam_for_updates(statement, depth, depth + 1)?);
        let recipe = self.unchanged(nest, depth + 1).within([jammed]);
        self.is_legal(&recipe).then(|| Plan::new(recipe, Vec::new(), Vec::new()))
    }

    pub(super) fn jam_for_updates(&self, number: usize, outer: usize, inner: usize) -> Option<Execution> {
        let statement = &self.model.statements[number];
        self.runs_at_least(number, outer, SHORTEST_INNER_LOOP).and(self.runs_at_least(
            number,
            inner,
            SHORTEST_INNER_LOOP,
        ))?;
        let is_revisited =
            |write| [outer, inner].map(|axis| motion(self.model, write, axis)) == [Motion::Still, Motion::Contiguous];
        let is_plain =
            statement.body.iter().all(|part| part.blocks().is_empty()) && size(&statement.body) <= 2 * SMALL_BODY;
        (is_plain && statement.writes().all(is_revisited) && !self.model.couples(number, outer, inner))
            .then_some(Execution::Jammed { copies: self.tuning.copies_or(CHAINS / 2) })
    }

    /// Where each row waits on the one before as well as on itself, a band of rows can run together if each lags.
    pub(super) fn overlap_rows(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let &[number] = nest else { return None };
        let statement = &self.model.statements[number];
        let is_real = statement.writes().all(|write| write.ty().kind == Kind::Real);
        if statement.depth() != depth + 2
            || !is_real
            || !cost::recurs(statement, depth + 1)
            || size(&statement.body) > LARGEST_BODY
        {
            return None;
        }
        let pays_if = vec![
            self.runs_at_least(number, depth, CHAINS as i64)?,
            self.runs_at_least(number, depth + 1, 4 * CHAINS as i64)?,
        ];
        let band = |lag, execution| {
            let front = Level::serial(nest, |_| (Linear::iterator(depth + 1) + Linear::iterator(depth) * lag).into());
            Recipe::run(number).within([
                self.tile_level(nest, depth, CHAINS as i64),
                front,
                Level::of_depth(nest, depth).run(execution),
            ])
        };
        // The rows of a front overlap only if they are independent, which is what sharing them would need.
        let proposals =
            [1, 2, 3].map(|lag| (band(lag, Execution::Shared), band(lag, Execution::Serial(LoopType::Unroll))));
        let (_, recipe) = proposals.into_iter().find(|(probe, _)| self.is_legal(probe))?;
        Some(Plan::new(recipe, vec![Change::Skewed { outer: self.model.loop_of(number, depth).name.clone() }], pays_if))
    }
}

/// That takes one cycle, so there is no wait to hide.
fn only_adds_integers(statement: &Statement) -> bool {
    fn only_adds(value: &Expr) -> bool {
        match value {
            Expr::Op(op, _, operands) => matches!(op, Op::Add | Op::Sub) && operands.iter().all(only_adds),
            _ => value.ty().kind == Kind::Integer,
        }
    }
    statement.body.iter().all(|part| matches!(&part.kind, StmtKind::Assign(_, value) if only_adds(value)))
}

/// Whether the statement's own loops work on scalars alone, as a search for a root or a fixed point does.
fn iterates_in_registers(statement: &Statement) -> bool {
    let mut touches_array = false;
    for part in &statement.body {
        part.walk(&mut |inner| {
            if is_loop(inner) {
                inner.walk_places(&mut |place, is_write| {
                    touches_array |= place
                        .as_memory()
                        .is_some_and(|memory| is_write || !memory.always_exists || !memory.subscripts.is_empty());
                });
            }
        });
    }
    !touches_array && cost::any_expression(statement, |part| matches!(part.ty().kind, Kind::Real | Kind::Complex))
}
