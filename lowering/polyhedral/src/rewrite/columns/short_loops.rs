//! Unrolls short loops, each of which would otherwise cut a column's work into more stretches.

use super::strips::is_read_outside_its_loops;
use super::worth::is_long;
use crate::analysis::liveness::Live;
use crate::analysis::measures::{has_loop, size};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Stmt, StmtKind, edit, jumps};
use std::collections::BTreeMap;

/// In nodes of expressions.
const LARGEST_UNROLLED: usize = 600;

/// `whole` is the body of the loop over columns, after which `live` is read.
pub fn unrolled(function: &mut Function, block: &[Stmt], whole: &[Stmt], live: &Live) -> Block {
    let mut flat = Vec::new();
    for mut statement in block.iter().cloned() {
        statement.blocks_mut().into_iter().for_each(|inner| *inner = unrolled(function, inner, whole, live));
        if let StmtKind::Do(header, _, body) = &statement.kind
            && let (Some(index), Some(first), Some(step), Some(trips)) =
                (header.index.as_var(), header.lower.as_int(), header.step.as_int(), header.trip_count().as_int())
            && !is_long(header)
            && !has_loop(body)
            && size(body) * trips.max(0) as usize <= LARGEST_UNROLLED
            && !(live.contains(index)
                || is_read_outside_its_loops(whole, index)
                || Effects::of(body).vars.contains(&index))
        {
            for number in 0..trips {
                let mut copy = jumps::duplicate(function, body);
                edit::substitute(
                    &mut copy,
                    &BTreeMap::from([(index, Expr::Int(first + number * step, header.index.ty()))]),
                );
                flat.extend(copy);
            }
        } else {
            flat.push(statement);
        }
    }
    flat
}
