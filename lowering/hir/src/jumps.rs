//! Labels and the jumps to them.

use crate::{Block, Function, Label, Stmt, StmtKind};
use std::collections::{BTreeMap, BTreeSet};

fn collect(block: &[Stmt], pick: impl Fn(&StmtKind) -> Option<Label>) -> BTreeSet<Label> {
    let mut found = BTreeSet::new();
    block.iter().for_each(|statement| statement.walk(&mut |inner| found.extend(pick(&inner.kind))));
    found
}

pub fn as_label(kind: &StmtKind) -> Option<Label> {
    if let StmtKind::Label(label) = kind { Some(*label) } else { None }
}

pub fn labels(block: &[Stmt]) -> BTreeSet<Label> {
    collect(block, as_label)
}

pub fn destinations(block: &[Stmt]) -> BTreeSet<Label> {
    collect(block, |kind| if let StmtKind::Goto(label) = kind { Some(*label) } else { None })
}

/// Whether no jump leaves the block.
pub fn is_closed(block: &[Stmt]) -> bool {
    destinations(block).is_subset(&labels(block))
}

/// Only for a block into which nothing jumps.
pub fn drop_unused_labels(block: &mut Block) {
    // A `return` at the end of a procedure is such a jump.
    block.dedup_by(|next, jump| {
        let is_idle = matches!(jump.kind, StmtKind::Goto(label) if as_label(&next.kind) == Some(label));
        if is_idle {
            std::mem::swap(next, jump);
        }
        is_idle
    });
    let used = destinations(block);
    let is_needed = |statement: &Stmt| as_label(&statement.kind).is_none_or(|label| used.contains(&label));
    block.retain(is_needed);
    for statement in block {
        statement.walk_mut(&mut |inner| inner.blocks_mut().into_iter().for_each(|body| body.retain(is_needed)));
    }
}

/// The labels that are reached from outside the block in which they stand.
pub fn side_entrances(block: &[Stmt]) -> BTreeSet<Label> {
    fn search(block: &[Stmt], visible: &mut Vec<Label>, found: &mut BTreeSet<Label>) {
        let outer = visible.len();
        visible.extend(block.iter().filter_map(|statement| as_label(&statement.kind)));
        for statement in block {
            if let StmtKind::Goto(label) = statement.kind
                && !visible.contains(&label)
            {
                found.insert(label);
            }
            statement.blocks().into_iter().for_each(|inner| search(inner, visible, found));
        }
        visible.truncate(outer);
    }
    let mut found = BTreeSet::new();
    search(block, &mut Vec::new(), &mut found);
    found
}

/// A copy with labels of its own, which can stand beside the original.
pub fn duplicate(function: &mut Function, block: &[Stmt]) -> Block {
    let fresh: BTreeMap<_, _> = labels(block).into_iter().map(|label| (label, function.new_label())).collect();
    let mut copy = block.to_vec();
    for statement in &mut copy {
        statement.walk_mut(&mut |inner| {
            if let StmtKind::Label(label) | StmtKind::Goto(label) = &mut inner.kind {
                *label = fresh.get(label).copied().unwrap_or(*label);
            }
        });
    }
    copy
}
