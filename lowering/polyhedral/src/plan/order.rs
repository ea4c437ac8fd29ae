//! Interchanges and tiles loops so that memory is walked the way it is laid out.

use super::cost::{self, Motion, motion};
use super::{Plan, Planner, at_least};
use crate::Change;
use crate::analysis::measures::has_loop;
use crate::recipe::{Level, Recipe};
use std::cmp::Reverse;

/// A shorter loop is not worth having innermost, and is unrolled where it stands.
pub const SHORTEST_INNER_LOOP: i64 = 8;

impl Planner<'_, '_> {
    pub(super) fn reorder(&mut self, nest: &[usize], depth: usize) -> Option<Plan> {
        let deepest = nest.iter().map(|&statement| self.model.statements[statement].depth()).max()?;
        let mut innermost = nest.iter().filter(|&&statement| self.model.statements[statement].depth() == deepest);
        innermost.find_map(|&focus| self.reorder_for(nest, depth, focus))
    }

    fn reorder_for(&mut self, nest: &[usize], depth: usize, focus: usize) -> Option<Plan> {
        let (model, statement) = (self.model, &self.model.statements[focus]);
        let last = statement.depth() - 1;
        if last == depth || has_loop(&statement.body) || cost::strided(model, statement, last) == 0 {
            return None;
        }
        self.runs_at_least(focus, last, SHORTEST_INNER_LOOP)?;
        let is_long = |&axis: &usize| self.runs_at_least(focus, axis, SHORTEST_INNER_LOOP).is_some();
        let is_walked = |axis| {
            statement
                .accesses
                .iter()
                .any(|access| access.place.as_var().is_none() && motion(model, access, axis) == Motion::Contiguous)
        };
        let candidates = (depth..=last).filter(is_long).filter(|&axis| axis == last || is_walked(axis));
        let inner = candidates.min_by_key(|&axis| (cost::strided(model, statement, axis), Reverse(axis)))?;
        let is_transposed_along = |&axis: &usize| {
            statement.accesses.iter().any(|access| {
                [inner, axis].map(|along| motion(model, access, along)) == [Motion::Strided, Motion::Contiguous]
            })
        };
        let across = (depth..=last).filter(is_long).find(is_transposed_along);
        if inner != depth && across != Some(depth) {
            return None;
        }
        let mut pays_if = vec![self.runs_at_least(focus, inner, SHORTEST_INNER_LOOP)?];
        let mut changes = Vec::from_iter(
            (inner != last).then(|| Change::Interchanged { innermost: model.loop_of(focus, inner).name.clone() }),
        );
        let mut tiles = Vec::new();
        if let Some(across) = across {
            let area = model.extent(focus, inner) * model.extent(focus, across);
            pays_if.push(at_least(area, self.options.machine.l2_bytes as i64 / 4 / cost::widest_bytes(statement))?);
            tiles.extend([across, inner].map(|axis| self.tile_level(&[focus], axis, self.strip(focus, 64))));
            changes.push(Change::Tiled);
        }
        let as_written: Vec<_> = (depth..=last).filter(|&axis| axis != inner && Some(axis) != across).collect();
        let mut by_stride = as_written.clone();
        let slowest_subscript = |access: &crate::model::Access, axis| {
            access
                .subscripts
                .iter()
                .rposition(|subscript| subscript.as_ref().is_some_and(|subscript| subscript.uses(axis)))
        };
        by_stride.sort_by_key(|&axis| {
            Reverse(statement.accesses.iter().filter_map(|access| slowest_subscript(access, axis)).sum::<usize>())
        });
        let mut proposals = Vec::new();
        for outer in [by_stride, as_written] {
            let level = |&axis: &usize| Level::of_depth(&[focus], axis);
            let mut levels: Vec<_> =
                outer.iter().map(level).chain(tiles.clone()).chain(across.iter().chain([&inner]).map(level)).collect();
            let plain = Recipe::run(focus).within(levels.clone());
            if let Some(&around) = outer.last().filter(|_| across.is_none())
                && let Some(jammed) = self.jam_for_updates(focus, around, inner)
            {
                levels[outer.len() - 1].execution = jammed;
                proposals.push(Recipe::run(focus).within(levels));
            }
            proposals.extend((!proposals.contains(&plain)).then_some(plain));
        }
        let expanded_length = self.strip(focus, 2);
        proposals.into_iter().find_map(|recipe| {
            let plan = Plan::new(recipe, changes.clone(), pays_if.clone());
            self.isolate(nest, depth, focus, plan, |owner| if owner == inner { expanded_length } else { 1 })
        })
    }
}
