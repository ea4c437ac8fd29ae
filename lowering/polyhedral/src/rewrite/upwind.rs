//! Subscripts that are chosen among neighbours, as an upwind scheme chooses by the sign of the flow.
//!
//! Neighbouring iterations mostly choose alike. A vector in which they do reads adjacent elements, and any other runs
//! one iteration after another.

use crate::analysis::sums::Sum;
use crate::analysis::touches::touches;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_harmless};
use fortile_hir::{Block, Expr, Function, Kind, Op, Place, Stmt, StmtKind, Ty, VarId, jumps};
use std::collections::BTreeMap;
use std::slice;

pub struct Alike {
    /// Sets `holds` for the vector that starts at the index.
    pub test: Block,
    pub holds: Expr,
    /// What an iteration of such a vector does.
    pub body: Block,
}

/// Nothing if no subscript is chosen by a condition that can be tested before the iteration.
pub fn assume_alike(function: &mut Function, body: &[Stmt], index: VarId, lanes: u8) -> Option<Alike> {
    let (mut changed, mut body, mut test) = (Effects::of(body), body.to_vec(), Code::new(body.first()?.site));
    let (mut conditions, mut choices) = (Vec::new(), BTreeMap::new());
    let in_lane = |expr: &Expr, lane: u8| {
        edit::substituted(expr, &BTreeMap::from([(index, edit::value(index) + i64::from(lane))]))
    };
    let surely_run = body.iter().take_while(|statement| jumps::is_closed(slice::from_ref(statement)));
    for statement in surely_run {
        let StmtKind::Assign(Place::Var(var, Ty::BOOL), value) = &statement.kind else { continue };
        let picks = touches(&body)
            .iter()
            .any(|touch| touch.memory.subscripts.iter().any(|subscript| subscript.index.mentions(*var)));
        let sets_it = |inner: &Stmt| inner.targets().iter().any(|target| target.as_var() == Some(*var));
        if picks && changed.spares(value) && body.iter().filter(|part| part.any(sets_it)).count() == 1 {
            let first = test.save(function, "choice", value.clone());
            conditions.extend((1..lanes).map(|lane| in_lane(value, lane).binary(Op::Eq, first.clone())));
            choices.insert(*var, first);
        }
    }
    if choices.is_empty() {
        return None;
    }
    body.retain(|statement| {
        !statement.targets().iter().any(|target| target.as_var().is_some_and(|var| choices.contains_key(&var)))
    });
    edit::substitute(&mut body, &choices);
    changed.vars.insert(index);
    let mut straightener = Straightener { index, changed: &changed, limits: Vec::new() };
    edit::change_places(&mut body, &mut |place| {
        if let Place::Memory(memory) = place {
            memory.subscripts.iter_mut().for_each(|subscript| straightener.straighten(&mut subscript.index));
        }
    });
    conditions.extend(straightener.limits.iter().flat_map(|limit| [0, lanes - 1].map(|lane| in_lane(limit, lane))));
    Some(Alike { test: test.block, holds: edit::all(conditions), body })
}

struct Straightener<'a> {
    index: VarId,
    changed: &'a Effects,
    /// That a subscript which is held inside a range lies there anyway.
    limits: Vec<Expr>,
}

impl Straightener<'_> {
    /// Writes the subscript as the index plus something that is the same in all lanes, if it is that.
    fn straighten(&mut self, subscript: &mut Expr) {
        if let Some(rest) = self.beyond_index(subscript) {
            *subscript = edit::value(self.index) + rest;
        }
    }

    fn beyond_index(&mut self, subscript: &Expr) -> Option<Expr> {
        let mut rest = Sum::of(subscript);
        let varying: Vec<_> = rest.terms.extract_if(.., |term| !self.changed.spares(&term.0)).collect();
        let [(term, 1)] = &varying[..] else { return None };
        let own = match term {
            _ if term.as_var() == Some(self.index) => 0.into(),
            Expr::Op(Op::Select, _, operands) if self.changed.spares(&operands[0]) => {
                operands[0].clone().select(self.beyond_index(&operands[1])?, self.beyond_index(&operands[2])?)
            }
            Expr::Op(op @ (Op::Min | Op::Max), ty, operands)
                if ty.kind == Kind::Integer && self.is_limit(&operands[1]) =>
            {
                let own = self.beyond_index(&operands[0]).filter(|own| self.is_limit(own))?;
                let limit = (edit::value(self.index) + own.clone())
                    .binary(if *op == Op::Min { Op::Le } else { Op::Ge }, operands[1].clone().convert(Ty::I64));
                self.limits.extend((!self.limits.contains(&limit)).then_some(limit));
                own
            }
            _ => return None,
        };
        Some(own + rest.expression())
    }

    fn is_limit(&self, expr: &Expr) -> bool {
        self.changed.spares(expr) && is_harmless(expr)
    }
}
