//! Interleaves the sums of several rows whose lengths differ, as those of a sparse matrix do.
//!
//! Each sum keeps its order, and waits for its own last addition while the others go on.

use super::{Counted, in_turn};
use crate::Change;
use crate::analysis::effort::{self, DIVISION};
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::{has_loop, is_loop, size};
use crate::analysis::touches::{Iterations, touches};
use crate::generate::jam::assigned;
use fortile_hir::edit::{self, Code, value};
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Expr, Function, Header, Kind, Op, Stmt, StmtKind, Unroll, jumps};
use std::collections::BTreeMap;
use std::slice;

const ROWS: u8 = 2;
const LARGEST_BODY: usize = 400;
/// The processor overlaps shorter sums by itself.
const SHORTEST_SUM: i64 = 12;
/// So many operations take less time than one fused multiply-add waits for the last.
const LIGHT_WORK: usize = 8;

pub fn interleave(function: &mut Function, nest: &Stmt, live_after: &Live) -> Option<(Block, Vec<Change>)> {
    let whole = slice::from_ref(nest);
    if nest.loop_depth() != 2 || size(whole) > LARGEST_BODY || effort::of(whole)[0] == 0 {
        return None;
    }
    let mut counted = Counted::of(function, nest, live_after)?;
    let (outer, position) = (counted.nest(), counted.body.iter().position(is_loop)?);
    let (iterations, changed) = (Iterations::of(&outer)?, Effects::of(&counted.body).vars);
    let StmtKind::Do(inner, _, terms) = &counted.body[position].kind else { return None };
    let (sharing, read_first) = (iterations.sharing(), Liveness::at_start(terms, &Live::default()));
    let is_sum = |var| read_first.contains(var) && function.vars[var].ty.kind == Kind::Real;
    let waits = assigned(terms).into_iter().any(is_sum)
        && effort::of(terms).iter().sum::<usize>() < DIVISION
        && !effort::any_node(terms, |node| matches!(node, Expr::Op(Op::Regroup, ..)))
        && terms.iter().all(|term| matches!(term.kind, StmtKind::Assign(..)))
        && !touches(terms).iter().any(|touch| touch.is_write);
    let index = inner
        .index
        .as_var()
        .filter(|&index| !Liveness::at_start(&counted.body[position + 1..], &Live::default()).contains(index))?;
    let is_uneven = !iterations.effects.spares(&inner.trip_count());
    if !(waits && is_uneven && inner.step.as_int() == Some(1) && sharing.origins.is_empty())
        || has_loop(&counted.body[position + 1..])
        || !jumps::labels(&counted.body).is_empty()
        || changed.iter().any(|&var| counted.live.contains(var))
    {
        return None;
    }

    let (mut code, mut together, mut apart) = (Code::new(nest.site), Vec::new(), Vec::new());
    let (term, common, mut lengths) = (edit::counter(function, "term"), edit::counter(function, "common"), Vec::new());
    for row in 0..i64::from(ROWS) {
        let (mut before, names) = (counted.body.clone(), edit::twins(function, changed.iter().copied()));
        edit::substitute(&mut before, &BTreeMap::from([(counted.counter, value(counted.counter) + row)]));
        edit::rename(&mut before, &names);
        let after = before.split_off(position + 1);
        let mut own = before.pop()?;
        unfuse_sums(&mut own);
        let StmtKind::Do(header, _, terms) = own.kind else { return None };
        code.block.extend(before);
        let (header, mut shared) = (code.with_saved_bounds(function, &header), terms.clone());
        edit::substitute(&mut shared, &BTreeMap::from([(names[&index].as_var()?, header.value_at(value(term)))]));
        together.extend(shared);
        lengths.push(header.trip_count());
        let rest = Header { lower: header.lower.clone() + value(common), ..header };
        apart
            .extend([StmtKind::Do(Box::new(rest), Unroll::NorVectorise, terms).at(nest.site)].into_iter().chain(after));
    }
    let shortest = lengths.into_iter().reduce(Expr::min)?;
    code.assign(&edit::counter_place(common), shortest.clone().test(Op::Ge, SHORTEST_SUM).select(shortest, 0.into()));
    let header = Header { index: edit::counter_place(term), lower: 0.into(), upper: value(common) - 1, step: 1.into() };
    code.push(StmtKind::Do(Box::new(header), Unroll::NorVectorise, together));
    code.block.extend(apart);

    let (end, mut rows) = (counted.end_of_vectors(function, ROWS, 0), code.inner());
    let end = rows.save(function, "end", in_turn(sharing.conditions).select(end, counted.header.lower.clone()));
    rows.count(counted.counter, counted.header.lower.clone(), end.clone() - 1, i64::from(ROWS), code.block);
    let index = function.vars[counted.header.index.as_var()?].name.clone();
    Some((
        counted.finish(rows.block, end, Unroll::NorVectorise),
        vec![Change::Interleaved { index, rows: ROWS.into() }],
    ))
}

/// Keeps the product out of the addition in a loop that does little but add up products: where the two are fused, each
/// iteration waits longer for the last.
pub fn unfuse_sums(nest: &mut Stmt) {
    if nest.loop_depth() != 1 {
        return;
    }
    let changed = Effects::of(slice::from_ref(nest));
    let StmtKind::Do(_, _, body) = &mut nest.kind else { return };
    if effort::of(body).iter().sum::<usize>() > LIGHT_WORK {
        return;
    }
    for statement in body {
        if let StmtKind::Assign(total, Expr::Op(Op::Add | Op::Sub, ty, operands)) = &mut statement.kind
            && let [running, product @ Expr::Op(Op::Mul | Op::Power, ..)] = &mut operands[..]
            && ty.kind == Kind::Real
            && total.operands().into_iter().all(|operand| changed.spares(operand))
            && *running == total.load()
        {
            *product = product.clone().unary(Op::Parenthesised);
        }
    }
}
