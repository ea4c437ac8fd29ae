//! Takes the iterations near the ends out of a loop that treats them apart: by a test of its index, or by a subscript
//! that is clamped or wraps around. The rest is plain, and can run in vectors. All iterations keep their order.

use super::Counted;
use super::innermost::SHORT_LOOP;
use crate::analysis::effort::any_node;
use crate::analysis::liveness::Live;
use crate::analysis::measures::size;
use crate::analysis::sums::{Sum, excess};
use crate::analysis::touches::touches;
use crate::model::propagate;
use fortile_hir::edit::{self, Code, value};
use fortile_hir::effects::{Effects, is_harmless};
use fortile_hir::{Block, Expr, Function, Header, Kind, Op, Stmt, StmtKind, Ty, Unroll, VarId, jumps};
use std::collections::BTreeMap;
use std::slice;

/// How far from an end of the loop, or from zero, a bound still counts as near it.
const NEAR: i64 = 8;
const LARGEST_TERM: i64 = 1 << 56;
/// In nodes of expressions.
const LARGEST_BODY: usize = 2000;

/// A loop in three parts. The edges are one loop that runs twice, so that its body is there once.
pub struct Split {
    before: Code,
    after: Block,
    pub edges: Stmt,
    pub interior: Stmt,
    /// After each of them.
    pub live: Live,
    /// 0 for the first edge, and 1 for the second.
    part: VarId,
}

impl Split {
    /// With other code for the two loops.
    pub fn joined(mut self, edges: Block, interior: Block) -> Block {
        let mut parts = Code { block: edges, site: self.before.site };
        parts.branch(value(self.part).test(Op::Eq, 0), interior, Vec::new());
        self.before.count(self.part, 0.into(), 1.into(), 1, parts.block);
        [self.before.block, self.after].concat()
    }
}

pub fn split(function: &mut Function, nest: &Stmt, live_after: &Live) -> Option<Split> {
    let whole = slice::from_ref(nest);
    let has_one = |block: &Block| any_node(block, may_tell_ends);
    if size(whole) > LARGEST_BODY
        || !nest.any(|inner| inner.loop_depth() == 1 && inner.blocks().into_iter().any(has_one))
    {
        return None;
    }
    let Counted { mut before, after, header, original, counter, live, .. } = Counted::of(function, nest, live_after)?;
    if header.trip_count().as_int().is_some_and(|trips| trips <= SHORT_LOOP) {
        return None;
    }
    let mut body = jumps::duplicate(function, &original);
    edit::substitute(&mut body, &BTreeMap::from([(header.index.as_var()?, value(counter).narrow(header.index.ty()))]));
    let written = if let StmtKind::Do(written, ..) = &nest.kind { written } else { &header };
    let mut interior = Interior {
        counter,
        ends: [&written.lower, &written.upper],
        effects: Effects::of(&original),
        wraps: Vec::new(),
        bounds: Default::default(),
        conditions: Vec::new(),
        is_guessed: false,
        has_changed: true,
    };
    while std::mem::take(&mut interior.has_changed) {
        propagate(&mut body, &live);
        interior.wraps = remainders_in_subscripts(&body);
        interior.simplify_block(&mut body);
    }
    let Interior { bounds: [firsts, lasts], conditions, is_guessed, .. } = interior;
    if firsts.is_empty() && lasts.is_empty() {
        return None;
    }

    let past = before.save(function, "past", (header.upper.clone() + 1).max(header.lower.clone()));
    let first = before.save(function, "first", firsts.into_iter().fold(header.lower.clone(), Expr::max).min(past));
    let last = lasts.into_iter().fold(header.upper.clone(), Expr::min).max(first.clone() - 1);
    let last = edit::all(conditions).select(last, first.clone() - 1);
    let (last, part) = (before.save(function, "last", last), edit::counter(function, "part"));
    let by_part = |early: Expr, late: Expr| value(part).test(Op::Eq, 0).select(early, late);
    let (lower, upper) =
        (by_part(header.lower.clone(), last.clone() + 1), by_part(first.clone() - 1, header.upper.clone()));
    let unroll = if is_guessed { Unroll::AsLlvmChooses } else { Unroll::NorVectorise };
    let edges = StmtKind::Do(Box::new(Header { lower, upper, ..header }), unroll, original).at(nest.site);
    let inside = Header { index: edit::counter_place(counter), lower: first, upper: last, step: 1.into() };
    let interior = StmtKind::Do(Box::new(inside), Unroll::AsLlvmChooses, body).at(nest.site);
    Some(Split { before, after, edges, interior, live, part })
}

/// A quick test.
fn may_tell_ends(node: &Expr) -> bool {
    let Expr::Op(op, _, sides) = node else { return false };
    (is_comparison(*op) || matches!(op, Op::Min | Op::Max | Op::Rem)) && is_index(&sides[0])
}

fn is_comparison(op: Op) -> bool {
    matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge)
}

fn is_index(expr: &Expr) -> bool {
    expr.ty().kind == Kind::Integer && expr.ty().lanes == 1 && !expr.ty().is_wide()
}

/// Those whose divisor is not small. The others pick every few iterations, and mark no end.
fn remainders_in_subscripts(body: &[Stmt]) -> Vec<Expr> {
    let mut found = Vec::new();
    for subscript in touches(body).iter().flat_map(|touch| &touch.memory.subscripts) {
        subscript.index.walk(&mut |part| match part {
            Expr::Op(Op::Rem, _, sides) if sides[1].as_int().is_none_or(|divisor| divisor > SHORT_LOOP) => {
                found.push(part.clone())
            }
            _ => {}
        });
    }
    found
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Lower,
    Upper,
}

/// The iterations in which every test that has been decided goes one way.
struct Interior<'a> {
    counter: VarId,
    /// The loop's bounds, as they were written.
    ends: [&'a Expr; 2],
    effects: Effects,
    wraps: Vec<Expr>,
    /// Of the index: it is at least each of the first, and at most each of the second.
    bounds: [Vec<Expr>; 2],
    /// That no number in those bounds is so large that they overflow.
    conditions: Vec<Expr>,
    /// Whether the edges may be long.
    is_guessed: bool,
    has_changed: bool,
}

impl Interior<'_> {
    fn simplify_block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            statement.expressions_mut().into_iter().for_each(|expr| self.simplify(expr));
            let mut code = Code::new(statement.site);
            match statement.kind {
                StmtKind::If(condition @ Expr::Int(..), then, otherwise) => {
                    code.branch(condition, then, otherwise);
                    self.has_changed = true;
                }
                _ => {
                    statement.blocks_mut().into_iter().for_each(|inner| self.simplify_block(inner));
                    code.block.push(statement);
                }
            }
            block.extend(code.block);
        }
    }

    fn simplify(&mut self, expr: &mut Expr) {
        let wraps = self.wraps.contains(expr);
        expr.operands_mut().into_iter().for_each(|operand| self.simplify(operand));
        let Expr::Op(op, ty, operands) = &*expr else { return };
        let simpler = match (*op, &operands[..]) {
            (Op::Select | Op::Conditional, [Expr::Int(holds, _), chosen, other]) => {
                Some(if *holds != 0 { chosen } else { other }.clone())
            }
            (Op::And | Op::Or, [Expr::Int(known, _), other] | [other, Expr::Int(known, _)]) if *ty == Ty::BOOL => {
                Some(if (*known != 0) == (*op == Op::And) { other.clone() } else { (*known != 0).into() })
            }
            (Op::Xor, [Expr::Int(one, _), Expr::Int(other, _)]) if *ty == Ty::BOOL => Some((one != other).into()),
            (_, [left, right]) if is_index(left) && is_comparison(*op) => {
                self.order(left, right, *op).map(|order| Expr::from(order).test(*op, 0))
            }
            (Op::Min | Op::Max, [left, right]) if is_index(left) => {
                let order = self.order(left, right, *op);
                order.map(|order| if (order < 0) == (*op == Op::Min) { left } else { right }.clone())
            }
            (Op::Rem, [dividend, divisor]) if wraps => self.unwrapped(dividend, divisor),
            _ => None,
        };
        if let Some(simpler) = simpler {
            (*expr, self.has_changed) = (simpler, true);
        }
    }

    /// Narrows the interior until the dividend is its own remainder.
    fn unwrapped(&mut self, dividend: &Expr, divisor: &Expr) -> Option<Expr> {
        let (zero, (turn, _)) = (Expr::from(0), self.turning_point(dividend, divisor)?);
        self.turning_point(dividend, &zero).filter(|(_, slope)| *slope > 0 && !divisor.mentions(self.counter))?;
        self.keep(dividend, &zero, End::Lower, 0);
        self.keep(dividend, divisor, End::Upper, 1);
        self.is_guessed |= self.known_end(&turn).is_none();
        Some(dividend.clone())
    }

    /// The index at which the two are equal, and the slope of their difference, which is 1 or -1.
    fn turning_point(&self, left: &Expr, right: &Expr) -> Option<(Expr, i64)> {
        let (slope, rest) = (Sum::of(left) - &Sum::of(right)).split(self.counter);
        let is_fixed = |term: &Expr| self.effects.spares(term) && is_harmless(term) && !term.mentions(self.counter);
        (slope.abs() == 1 && rest.all(is_fixed)).then(|| (rest.expression() * -slope, slope))
    }

    fn known_end(&self, turn: &Expr) -> Option<End> {
        let is_near = |bound: &Expr| excess(turn, bound).is_some_and(|distance| distance.abs() <= NEAR);
        self.ends.into_iter().zip([End::Lower, End::Upper]).find(|(bound, _)| is_near(bound)).map(|found| found.1)
    }

    /// Keeps the interior `gap` iterations away from where the two are equal.
    fn keep(&mut self, left: &Expr, right: &Expr, end: End, gap: i64) {
        let Some((turn, _)) = self.turning_point(left, right) else { return };
        for (term, _) in Sum::of(&turn).terms.into_iter().filter(|(term, _)| term.ty() == Ty::I64) {
            let is_moderate = term.clone().test(Op::Gt, -LARGEST_TERM).and(term.test(Op::Lt, LARGEST_TERM));
            self.conditions.extend((!self.conditions.contains(&is_moderate)).then_some(is_moderate));
        }
        let (bound, known) = match end {
            End::Lower => (turn + gap, &mut self.bounds[0]),
            End::Upper => (turn - gap, &mut self.bounds[1]),
        };
        known.extend((!known.contains(&bound)).then_some(bound));
    }

    /// Narrows the interior until `op` gives there what it does for operands that differ by the result, 1 or -1.
    fn order(&mut self, left: &Expr, right: &Expr, op: Op) -> Option<i64> {
        let (turn, slope) = self.turning_point(left, right)?;
        let end = self.known_end(&turn).unwrap_or_else(|| {
            self.is_guessed = true;
            // What moves is taken to run from near zero up to any other limit.
            let (limit, rises) = if left.mentions(self.counter) { (right, slope > 0) } else { (left, slope < 0) };
            if limit.as_int().is_some_and(|limit| limit.abs() <= NEAR) == rises { End::Lower } else { End::Upper }
        });
        let order = if end == End::Lower { slope } else { -slope };
        let [equal, apart] = [0, order].map(|difference| Expr::from(difference).test(op, 0));
        self.keep(left, right, end, (is_comparison(op) && equal != apart).into());
        Some(order)
    }
}
