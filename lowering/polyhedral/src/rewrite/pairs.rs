//! Vectorises innermost loops of complex arithmetic, and leaves the two parts of each number side by side.
//!
//! LLVM would sort the parts into vectors of their own, which costs more than light arithmetic does. Here a real value
//! fills both lanes of its pair.

use super::Counted;
use crate::Change;
use crate::analysis::effort::{self, each_node};
use crate::analysis::liveness::Live;
use crate::analysis::strides::is_contiguous;
use crate::analysis::touches::Iterations;
use crate::generate::vector::lane_of;
use fortile_hir::edit::Code;
use fortile_hir::effects::{Effects, mentions_any};
use fortile_hir::{Block, Expr, Function, Kind, Memory, Op, Place, Stmt, StmtKind, Ty, Unroll, VarId};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

pub fn vectorise(
    function: &mut Function,
    vector_bytes: u32,
    nest: &Stmt,
    live_after: &Live,
) -> Option<(Block, Change)> {
    let (mut widest, mut is_narrow) = (0, true);
    each_node(slice::from_ref(nest), |node| {
        is_narrow &= node.ty().lanes == 1 && !node.ty().is_wide();
        widest = widest.max(if node.ty().kind == Kind::Complex { node.ty().bytes } else { 0 });
    });
    let pairs = vector_bytes.checked_div(widest.into()).filter(|&pairs| pairs > 0 && is_narrow)? as u8;
    let mut counted = Counted::of(function, nest, live_after)?;
    let (sharing, mut varying) = (Iterations::of(&counted.nest())?.sharing(), Effects::of(&counted.body).vars);
    if !sharing.origins.is_empty() || varying.iter().any(|&var| counted.live.contains(var)) {
        return None;
    }
    varying.insert(counted.counter);
    let (code, vars, balance) = (Code::new(nest.site), BTreeMap::new(), 0);
    let mut vectors = Pairs { function, code, counter: counted.counter, varying, vars, lanes: 2 * pairs, balance };
    counted.body.iter().try_for_each(|statement| vectors.assignment(statement))?;
    if vectors.balance < 0 || effort::is_costly(&counted.body) || !is_computed(&counted.body) {
        return None;
    }
    let step = vectors.code.block;
    let change = Change::InPairs { numbers: pairs.into() };
    let end = counted.end_where(function, pairs, sharing.conditions);
    Some((counted.in_steps(end, pairs, step, [Unroll::Never, Unroll::NorVectorise]), change))
}

/// LLVM makes a plain copy or a fill as well as can be.
fn is_computed(body: &[Stmt]) -> bool {
    effort::any_node(
        body,
        |node| matches!(node, Expr::Op(Op::Add | Op::Sub | Op::Mul | Op::Power, ty, _) if ty.kind == Kind::Complex),
    )
}

struct Pairs<'a> {
    function: &'a mut Function,
    code: Code,
    counter: VarId,
    varying: BTreeSet<VarId>,
    vars: BTreeMap<VarId, Expr>,
    lanes: u8,
    /// The numbers that are moved, less the products that need shuffles of their own.
    balance: i64,
}

impl Pairs<'_> {
    fn assignment(&mut self, statement: &Stmt) -> Option<()> {
        let StmtKind::Assign(target, value) = &statement.kind else { return None };
        self.code.site = statement.site;
        let value = self.value(value)?;
        match target {
            Place::Var(var, _) => drop(self.vars.insert(*var, value)),
            Place::Memory(memory) if memory.ty.kind == Kind::Complex => {
                let whole = self.adjacent(memory, self.lanes)?;
                self.code.assign(&whole, value);
            }
            Place::Memory(_) => return None,
        }
        Some(())
    }

    fn ty(&self, scalar: Ty) -> Ty {
        if scalar.kind == Kind::Complex { scalar.part() } else { scalar }.with_lanes(self.lanes)
    }

    fn adjacent(&mut self, memory: &Memory, lanes: u8) -> Option<Place> {
        let is_private =
            |part: &Expr| part.as_var().is_some_and(|var| var != self.counter && self.varying.contains(&var));
        let is_plain = is_contiguous(memory, self.counter) && !Place::from(memory.clone()).load().any(is_private);
        self.balance += i64::from(memory.ty.kind == Kind::Complex);
        is_plain.then(|| Memory { ty: self.ty(memory.ty).with_lanes(lanes), ..memory.clone() }.into())
    }

    fn saved(&mut self, value: Expr) -> Expr {
        self.code.save(self.function, "pairs", value)
    }

    /// Each pair from its number and which of its parts is wanted.
    fn packed(&mut self, lane: impl Fn(u8, usize) -> Expr) -> Expr {
        let lanes: Vec<Expr> = (0..self.lanes).map(|at| lane(at / 2, usize::from(at % 2))).collect();
        self.saved(Expr::Op(Op::Pack, lanes[0].ty().with_lanes(self.lanes), lanes))
    }

    fn shuffled(&mut self, vector: &Expr, parts: [u8; 2]) -> Expr {
        self.packed(|pair, part| lane_of(vector, 2 * pair + parts[part]))
    }

    fn product(&mut self, left: &Expr, right: &Expr) -> Expr {
        let (swapped, re, im) =
            (self.shuffled(left, [1, 0]), self.shuffled(right, [0, 0]), self.shuffled(right, [1, 1]));
        let negated = self.saved(im.clone().unary(Op::Neg));
        left.clone() * re + swapped * self.packed(|pair, part| lane_of([&negated, &im][part], 2 * pair + part as u8))
    }

    fn value(&mut self, expr: &Expr) -> Option<Expr> {
        let is_complex = expr.ty().kind == Kind::Complex;
        if !is_complex && expr.ty().kind != Kind::Real {
            return None;
        }
        let value = match expr {
            _ if !mentions_any(expr, &self.varying) => {
                let same = self.saved(expr.clone());
                let part = |part: usize| same.clone().unary([Op::RealPart, Op::ImaginaryPart][part]);
                self.packed(|_, which| if is_complex { part(which) } else { same.clone() })
            }
            Expr::Load(Place::Var(var, _)) => self.vars.get(var)?.clone(),
            Expr::Load(Place::Memory(memory)) if is_complex => self.adjacent(memory, self.lanes)?.load(),
            Expr::Load(Place::Memory(memory)) if self.lanes == 2 => {
                let only = self.adjacent(memory, 1)?.load();
                self.packed(|_, _| only.clone())
            }
            Expr::Load(Place::Memory(memory)) => {
                let half = self.adjacent(memory, self.lanes / 2)?.load();
                let half = self.saved(half);
                self.packed(|pair, _| lane_of(&half, pair))
            }
            Expr::Op(op, ty, operands) => self.operation(*op, *ty, operands)?,
            _ => return None,
        };
        Some(self.saved(value))
    }

    fn operation(&mut self, op: Op, ty: Ty, operands: &[Expr]) -> Option<Expr> {
        let count = if op == Op::Power { 1 } else { operands.len() };
        let values: Vec<Expr> = operands[..count].iter().map(|operand| self.value(operand)).collect::<Option<_>>()?;
        Some(match (op, ty.kind) {
            (Op::RealPart, _) => self.shuffled(&values[0], [0, 0]),
            (Op::ImaginaryPart, _) => self.shuffled(&values[0], [1, 1]),
            (Op::MakeComplex, _) => self.packed(|pair, part| lane_of(&values[part], 2 * pair + part as u8)),
            (Op::Power, Kind::Complex) if operands[1].as_int() == Some(2) => self.product(&values[0], &values[0]),
            (Op::Mul, Kind::Complex) => {
                // The shuffles of a factor that does not change leave the loop.
                let changes = [0, 1].map(|side| mentions_any(&operands[side], &self.varying));
                self.balance -= i64::from(changes == [true; 2]);
                self.product(&values[usize::from(!changes[0])], &values[usize::from(changes[0])])
            }
            (Op::Convert, kind) if operands[0].ty().kind != kind => return None,
            (Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Parenthesised | Op::Convert, _) => {
                Expr::Op(op, self.ty(ty), values)
            }
            _ => return None,
        })
    }
}
