//! Unroll-and-jam: several iterations of a loop share one run of its inner loops.

use super::ast::plain_loop;
use crate::analysis::measures::has_loop;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::mentions_any;
use fortile_hir::{Block, Expr, Function, Header, Place, Stmt, StmtKind, Unroll, VarId, jumps};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

/// Each copy gets its own `private` variables. Fails if the copies would not take the same path.
pub fn jam(
    function: &mut Function,
    header: &Header,
    body: &[Stmt],
    private: &BTreeSet<VarId>,
    copies: usize,
) -> Option<Block> {
    let index = header.index.as_var()?;
    let mut differing = assigned(body);
    differing.retain(|var| private.contains(var));
    let renamings = (0..copies).map(|_| edit::twins(function, differing.iter().copied())).collect();
    differing.insert(index);
    let jammed = Jammer { function, index, differing, renamings }.block(body)?;
    in_strides(function, header, vec![(copies as i64, jammed)], body)
}

/// The variables that assignments set, as opposed to loops.
pub fn assigned(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut vars = BTreeSet::new();
    for statement in block {
        statement.walk(&mut |inner| {
            if let StmtKind::Assign(Place::Var(var, _), _) = inner.kind {
                vars.insert(var);
            }
        });
    }
    vars
}

/// Runs as much of a loop as it can with each of the bodies that do several iterations, and the rest singly.
pub fn in_strides(function: &mut Function, header: &Header, wide: Vec<(i64, Block)>, single: &[Stmt]) -> Option<Block> {
    let index = header.index.as_var().filter(|_| header.step.as_int() == Some(1))?;
    let mut code = Code::new(single.first()?.site);
    let (mut lower, upper) = (header.lower.clone(), code.save(function, "last", header.upper.clone()));
    for (stride, body) in wide {
        code.count(index, lower, upper.clone() - (stride - 1), stride, body);
        lower = code.save(function, "next", edit::value(index));
    }
    let mut rest = plain_loop(Header { lower, upper, ..header.clone() }, single.to_vec(), code.site);
    edit::keep_rolled(&mut rest, Unroll::Never);
    code.block.extend(rest);
    Some(code.block)
}

struct Jammer<'a> {
    function: &'a mut Function,
    index: VarId,
    differing: BTreeSet<VarId>,
    renamings: Vec<BTreeMap<VarId, Place>>,
}

impl Jammer<'_> {
    fn block(&mut self, block: &[Stmt]) -> Option<Block> {
        let is_straight = |statement: &Stmt| !has_loop(slice::from_ref(statement));
        let mut jammed = Vec::new();
        for run in block.chunk_by(|one, next| is_straight(one) && is_straight(next)) {
            if !jumps::is_closed(run) {
                return None;
            }
            if is_straight(&run[0]) {
                jammed.extend((0..self.renamings.len()).flat_map(|copy| self.copy(run, copy)));
                continue;
            }
            let mut shared = run[0].clone();
            if shared.expressions().into_iter().any(|control| mentions_any(control, &self.differing)) {
                return None;
            }
            for inner in shared.blocks_mut() {
                *inner = self.block(inner)?;
            }
            jammed.push(shared);
        }
        Some(jammed)
    }

    fn copy(&mut self, run: &[Stmt], copy: usize) -> Block {
        let mut run = jumps::duplicate(self.function, run);
        edit::substitute(&mut run, &BTreeMap::from([(self.index, edit::value(self.index) + Expr::from(copy as i64))]));
        edit::rename(&mut run, &self.renamings[copy]);
        run
    }
}
