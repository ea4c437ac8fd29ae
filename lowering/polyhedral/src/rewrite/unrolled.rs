//! Finds the short loops that were written out by hand, as in products of small blocks.
//!
//! LLVM packs adjacent stores too, but across the ends of columns, and then spends its gain on shuffles.

use fortile_hir::edit;
use fortile_hir::{Expr, Function, Header, Kind, Place, Stmt, StmtKind, Unroll};
use std::slice;

const SHORTEST: usize = 4;

/// The constant first subscript of each place in a statement that has one.
fn rows(statement: &Stmt) -> Vec<i64> {
    let mut found = Vec::new();
    with_rows(statement, |row| {
        found.push(row);
        row.into()
    });
    found
}

fn with_rows(statement: &Stmt, mut new: impl FnMut(i64) -> Expr) -> Stmt {
    let mut changed = statement.clone();
    edit::change_places(slice::from_mut(&mut changed), &mut |place| {
        if let Place::Memory(memory) = place
            && let Some(first) = memory.subscripts.first_mut()
            && let Some(row) = first.index.as_int()
        {
            first.index = new(row);
        }
    });
    changed
}

fn parts(statement: &Stmt) -> Option<(&Place, &Expr)> {
    let StmtKind::Assign(target, value @ Expr::Op(..)) = &statement.kind else { return None };
    (target.ty().kind == Kind::Real).then_some((target, value))
}

fn target_row(statement: &Stmt) -> Option<i64> {
    parts(statement)?.0.as_memory()?.subscripts.first()?.index.as_int()
}

/// A quick test of whether the block may start with such a loop.
fn may_start(block: &[Stmt]) -> bool {
    let is_next = |pair: &[Stmt]| target_row(&pair[0]).is_some_and(|row| target_row(&pair[1]) == row.checked_add(1));
    block.get(..SHORTEST).is_some_and(|first| first.windows(2).all(is_next))
}

pub fn may_have_one(block: &[Stmt]) -> bool {
    block.windows(SHORTEST).any(may_start) || block.iter().flat_map(Stmt::blocks).any(|inner| may_have_one(inner))
}

/// The loop that does what the first statements of a block do, and how many those are.
pub fn rolled(function: &mut Function, block: &[Stmt], longest: usize) -> Option<(Stmt, usize)> {
    let first = may_start(block).then(|| &block[0])?;
    let moves: Vec<bool> = rows(first).into_iter().zip(rows(&block[1])).map(|(own, next)| own != next).collect();
    let shifted = |by: Expr| {
        let mut moves = moves.iter();
        with_rows(first, |row| if moves.next() == Some(&true) { by.clone() + row } else { row.into() })
    };
    let is_iteration = |(number, own): &(i64, &Stmt)| parts(&shifted((*number).into())) == parts(own);
    let length = (0..).zip(block).take(longest).take_while(is_iteration).count();
    (length >= SHORTEST).then(|| {
        let counter = edit::counter(function, "row");
        let (index, upper) = (edit::counter_place(counter), (length as i64 - 1).into());
        let header = Header { index, lower: 0.into(), upper, step: 1.into() };
        let body = vec![shifted(edit::value(counter))];
        (StmtKind::Do(Box::new(header), Unroll::AsLlvmChooses, body).at(first.site), length)
    })
}
