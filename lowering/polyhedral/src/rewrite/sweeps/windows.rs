//! Shrinks a work array that lives only inside a run to the few rows that are in use at a time.
//!
//! The array keeps its memory, of which the rest is then never touched.

use super::Member;
use super::stage::Row;
use crate::analysis::effort::each_node;
use crate::analysis::sums::Sum;
use fortile_hir::{Expr, Memory, Op, Place, Routine, Stmt, StmtKind, Ty, VarId, edit, jumps};
use std::collections::{BTreeMap, BTreeSet};

/// The automatic arrays of a function, each with how often its code names it.
#[derive(Default)]
pub struct LocalArrays(BTreeMap<VarId, usize>);

pub struct Window {
    pub array: VarId,
    /// A power of two.
    pub rows: i64,
    dimension: usize,
    /// The least and the most by which a position there exceeds the index that touches it.
    beyond_index: [Expr; 2],
}

fn mentions(block: &[Stmt]) -> BTreeMap<VarId, usize> {
    let mut counts = BTreeMap::new();
    each_node(block, |node| {
        node.place().and_then(Place::as_var).into_iter().for_each(|var| *counts.entry(var).or_default() += 1)
    });
    counts
}

fn array_of(memory: &Memory) -> Option<VarId> {
    memory.base.place()?.as_var()
}

impl LocalArrays {
    /// None if a jump leads backward, since a run may then find what it left the last time.
    pub fn of(body: &[Stmt]) -> LocalArrays {
        let (mut reserved, mut passed, mut jumps_back) = (BTreeMap::new(), BTreeSet::new(), false);
        for statement in body {
            statement.walk(&mut |inner| match (&inner.kind, inner.called_routine()) {
                (StmtKind::Call { result, .. }, Some(Routine::Reserve)) => {
                    reserved.extend(result.as_ref().and_then(Place::as_var).map(|var| (var, 0)))
                }
                (StmtKind::Call { args, .. }, Some(Routine::Release)) => args[1]
                    .as_var()
                    .and_then(|var| reserved.get_mut(&var))
                    .into_iter()
                    .for_each(|releases| *releases += 1),
                (StmtKind::Goto(label), _) => jumps_back |= passed.contains(label),
                (kind, _) => passed.extend(jumps::as_label(kind)),
            });
        }
        if jumps_back || reserved.is_empty() {
            return LocalArrays::default();
        }
        let counts = mentions(body);
        LocalArrays(
            reserved
                .into_iter()
                .filter_map(|(var, releases): (VarId, usize)| Some((var, counts.get(&var)? - releases)))
                .collect(),
        )
    }

    /// For a run that is in no loop, and that was `written` so.
    pub(super) fn windows(&self, members: &[Member], written: &[Stmt]) -> Vec<Window> {
        if self.0.is_empty() || members[0].stage.depth() == 1 {
            return Vec::new();
        }
        let inside = mentions(written);
        let is_copied = |array: VarId| {
            written.iter().any(|part| part.any(|inner| matches!(&inner.kind, StmtKind::Assign(_, value) if value.ty() == Ty::PTR && value.mentions(array))))
        };
        let own = self.0.iter().filter(|(array, count)| inside.get(array) == Some(count) && !is_copied(**array));
        own.filter_map(|(&array, _)| Window::of(array, members)).collect()
    }
}

impl Window {
    fn of(array: VarId, members: &[Member]) -> Option<Window> {
        let uses = members.iter().flat_map(|member| member.stage.rows.iter().map(move |row| (member.lag, row)));
        let uses: Vec<(i64, &Row)> = uses.filter(|(_, row)| row.memory.base.mentions(array)).collect();
        let first = uses.first().map(|first| first.1).filter(|first| array_of(&first.memory) == Some(array))?;
        let dimension = first.lead_over(first)?.0;
        let (mut turns, mut offsets) = (Vec::new(), Vec::new());
        for (lag, row) in uses {
            first.lead_over(row).filter(|(along, _)| *along == dimension)?;
            let range = row.offsets[dimension].as_ref()?.range;
            turns.extend(range.map(|offset| lag - offset));
            offsets.extend(range);
        }
        let rows = (turns.iter().max()? - turns.iter().min()? + 1) as u64;
        let fixed = Sum::expression(&first.offsets[dimension].as_ref()?.fixed);
        let beyond_index = [offsets.iter().min()?, offsets.iter().max()?].map(|&offset| fixed.clone() + offset);
        Some(Window { array, rows: rows.next_power_of_two() as i64, dimension, beyond_index })
    }

    /// In a team, only the rows that no index outside the `interior` of a thread's share touches take turns.
    pub(super) fn apply(&self, members: &mut [Member], interior: Option<&[Expr; 2]>) {
        for Member { stage, .. } in members {
            edit::change_places(&mut stage.body, &mut |place| {
                let Place::Memory(memory) = place else { return };
                if array_of(memory) != Some(self.array) {
                    return;
                }
                let subscript = &mut memory.subscripts[self.dimension];
                let position = subscript.index.clone() - std::mem::replace(&mut subscript.lower, 0.into());
                subscript.index = match interior {
                    None => position.and((self.rows - 1).into()),
                    Some([first, last]) => {
                        let from = (first.clone() + self.beyond_index[1].clone()).max(0.into());
                        let is_inside = position
                            .clone()
                            .binary(Op::Ge, from.clone())
                            .and(position.clone().binary(Op::Le, last.clone() + self.beyond_index[0].clone()));
                        is_inside.select(from.clone() + (position.clone() - from).and((self.rows - 1).into()), position)
                    }
                };
            });
        }
    }
}
