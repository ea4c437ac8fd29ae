//! What the constructs of one procedure's body know of each other.

use super::privates::PrivateCopy;
use fortile_hir::{self as hir, Expr, Place};
use fortile_tree::omp::Clause;
use fortile_tree::{self as tree, SymbolId};
use std::collections::HashSet;

#[derive(Default)]
pub struct State<'a> {
    /// The variables that are used outside the loops that they count.
    pub(super) used_outside_loops: HashSet<SymbolId>,
    /// The variables that belong to some construct.
    pub(super) claimed: HashSet<hir::VarId>,
    /// Those of the innermost loop with an `inscan` reduction.
    pub(super) scans: Vec<PrivateCopy<'a>>,
    /// The indices and bounds of each enclosing loop with `ordered(n)`.
    pub(super) doacross: Vec<Vec<(SymbolId, [Expr; 3])>>,
    /// The end of the innermost task, and its depth in the builder, if it has copies to free there.
    pub(super) task_end: Option<(usize, hir::Label)>,
    /// The number of teams and the thread limit that the enclosing `target` passes to a device.
    pub(super) launch: Option<[Place; 2]>,
}

impl<'a> State<'a> {
    pub fn for_body(body: &'a [tree::Stmt]) -> State<'a> {
        let mut state = State::default();
        state.note_uses(body, &mut Vec::new());
        state
    }

    fn note_uses(&mut self, block: &'a [tree::Stmt], indices: &mut Vec<SymbolId>) {
        for statement in block {
            let used = match &statement.kind {
                tree::StmtKind::Omp(construct) if construct.atomic.is_none() => construct
                    .clauses
                    .iter()
                    .filter(|clause| !clause.is_implicit)
                    .flat_map(Clause::expressions)
                    .chain(&construct.list)
                    .collect(),
                _ => statement.expressions(),
            };
            used.into_iter().for_each(|expr| {
                expr.walk(&mut |part| {
                    self.used_outside_loops.extend(part.as_symbol().filter(|id| !indices.contains(id)))
                })
            });
            let depth = indices.len();
            indices.extend(if let tree::StmtKind::Do(control, _) = &statement.kind {
                Some(control.variable)
            } else {
                None
            });
            statement.blocks().into_iter().for_each(|inner| self.note_uses(inner, indices));
            indices.truncate(depth);
        }
    }
}
