//! Evaluates scalar expressions for adjacent values of an index, one in each lane of a vector.

use crate::analysis::effort::has_vector_version;
use crate::analysis::strides::is_contiguous;
use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{is_harmless, is_speculable, may_raise, may_trap};
use fortile_hir::{Expr, Function, Kind, Math, Memory, Op, Place, StmtKind, Ty, VarId};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A larger condition would be repeated too often as a mask.
const LARGEST_MASK: usize = 16;

/// One vector's worth of iterations.
#[derive(Clone)]
pub struct Vector {
    pub lanes: u8,
    pub index: VarId,
    /// How far the first lane is beyond the value of the index.
    pub offset: i64,
    /// The vector that stands for each variable whose value differs between lanes.
    pub vars: BTreeMap<VarId, Place>,
    /// Those vectors that hold a quiet NaN in each lane outside the current mask.
    pub quiet: BTreeSet<VarId>,
    pub sure: Rc<SurePlaces>,
}

/// What each iteration touches, whichever branches it takes. These need no mask.
#[derive(Default)]
pub struct SurePlaces {
    pub used: Vec<Memory>,
    pub set: Vec<Memory>,
}

pub fn has_vector_form(ty: Ty) -> bool {
    matches!(ty.kind, Kind::Bool | Kind::Integer | Kind::Real) && ty.bytes <= 8
}

/// With all bits set, since that takes one instruction to select.
pub fn quiet_nan(ty: Ty) -> Expr {
    Expr::Real(u64::MAX, ty)
}

/// Whether this node, given a quiet NaN, yields one and raises no flag.
pub fn passes_nans(expr: &Expr) -> bool {
    match expr {
        Expr::Op(Op::Power, _, operands) => operands[1].as_int() != Some(0),
        Expr::Op(
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Neg | Op::Convert | Op::Parenthesised | Op::Regroup,
            ty,
            _,
        )
        | Expr::Op(Op::Math(Math::Sqrt | Math::Fabs), ty, _) => ty.kind == Kind::Real,
        _ => false,
    }
}

pub fn lane_of(vector: &Expr, lane: u8) -> Expr {
    Expr::Op(Op::Lane(lane), vector.ty().with_lanes(1), vec![vector.clone()])
}

pub fn any_lane(mask: &Expr) -> Expr {
    (0..mask.ty().lanes).map(|lane| lane_of(mask, lane)).fold(false.into(), Expr::or)
}

impl Vector {
    /// `count` vectors that follow each other, each with variables of its own.
    pub fn several(function: &mut Function, count: usize, lanes: u8, index: VarId, vars: &[VarId]) -> Vec<Vector> {
        let vector = |copy| {
            let mut vector = Vector {
                lanes,
                index,
                offset: copy as i64 * i64::from(lanes),
                vars: BTreeMap::new(),
                quiet: BTreeSet::new(),
                sure: Rc::default(),
            };
            vars.iter().for_each(|&var| vector.add(function, var));
            vector
        };
        (0..count).map(vector).collect()
    }

    pub fn add(&mut self, function: &mut Function, var: VarId) {
        let (name, ty) = (function.vars[var].name.clone(), function.vars[var].ty);
        self.vars.insert(var, function.temporary(&name, ty.with_lanes(self.lanes)));
    }

    pub fn is_uniform(&self, expr: &Expr) -> bool {
        !expr.any(|part| part.as_var().is_some_and(|var| var == self.index || self.vars.contains_key(&var)))
    }

    pub fn broadcast(&self, scalar: Expr) -> Expr {
        Expr::Op(Op::Pack, scalar.ty().with_lanes(self.lanes), vec![scalar])
    }

    /// Where `mask` is false, nothing traps or raises a floating-point flag, and the lane's value is arbitrary.
    pub fn value(&self, expr: &Expr, mask: Option<&Expr>) -> Expr {
        let ty = expr.ty().with_lanes(self.lanes);
        let is_used_anyway = matches!(expr, Expr::Load(Place::Memory(memory)) if self.sure.used.contains(memory));
        let is_safe = mask.is_none() || is_used_anyway || is_harmless(expr);
        let widened = |operands: &[Expr]| self.operands(expr, operands, mask);
        match expr {
            _ if is_safe && self.is_uniform(expr) => self.broadcast(expr.clone()),
            Expr::Load(Place::Var(var, _)) => match self.vars.get(var) {
                Some(vector) => vector.load(),
                None => {
                    self.broadcast(self.in_lane(expr, 0))
                        + Expr::Op(Op::Pack, ty, (0..self.lanes.into()).map(Expr::from).collect::<Vec<_>>())
                }
            },
            Expr::Load(Place::Memory(memory)) if let Some(whole) = self.adjacent(memory).filter(|_| is_safe) => {
                whole.load()
            }
            Expr::Load(Place::Memory(_)) if let Some(mask) = mask.filter(|_| self.is_uniform(expr)) => {
                self.broadcast(any_lane(mask).conditional(expr.clone(), Expr::number(0, expr.ty())))
            }
            Expr::Load(Place::Memory(memory))
                if let Some((whole, mask)) = self.adjacent_under_mask(memory).zip(mask) =>
            {
                Expr::Op(
                    Op::Conditional,
                    ty,
                    vec![mask.clone(), whole.load(), self.broadcast(Expr::number(0, expr.ty()))],
                )
            }
            Expr::Op(op, _, operands) if operands.iter().all(|operand| has_vector_form(operand.ty())) => match op {
                Op::Power => Expr::Op(Op::Power, ty, vec![widened(&operands[..1]).remove(0), operands[1].clone()]),
                Op::Conditional if operands[1..].iter().all(is_harmless) => Expr::Op(Op::Select, ty, widened(operands)),
                Op::Conditional if operands[0].size() <= LARGEST_MASK => self.choice(operands, mask),
                Op::Conditional => self.lane_by_lane(expr, mask),
                Op::Math(function) if mask.is_some() && !has_vector_version(*function) => self.lane_by_lane(expr, mask),
                Op::Math(_) if operands.iter().any(|operand| operand.ty() != expr.ty()) => {
                    self.lane_by_lane(expr, mask)
                }
                _ if mask.is_some() && may_trap(expr) => self.lane_by_lane(expr, mask),
                _ => Expr::Op(*op, ty, widened(operands)),
            },
            _ => self.lane_by_lane(expr, mask),
        }
    }

    /// Evaluates each of two values in the lanes that choose it.
    fn choice(&self, operands: &[Expr], mask: Option<&Expr>) -> Expr {
        let (holds, none) = (self.value(&operands[0], mask), self.broadcast(false.into()));
        let fails = holds.clone().binary(Op::Xor, self.broadcast(true.into()));
        // More lanes are idle there than hold NaNs.
        let narrower = Vector { quiet: BTreeSet::new(), ..self.clone() };
        let [chosen, other] = [(&holds, &operands[1]), (&fails, &operands[2])].map(|(lanes, value)| {
            narrower.value(
                value,
                Some(&mask.map_or(lanes.clone(), |mask| mask.clone().select(lanes.clone(), none.clone()))),
            )
        });
        holds.select(chosen, other)
    }

    /// The values of the operands of `operation`, with ones in the idle lanes that cannot make it raise a flag.
    fn operands(&self, operation: &Expr, operands: &[Expr], mask: Option<&Expr>) -> Vec<Expr> {
        let values: Vec<_> = operands.iter().map(|operand| self.value(operand, mask)).collect();
        let is_quiet = passes_nans(operation) && values.iter().any(|value| self.is_nan_where_idle(value));
        let Some(mask) = mask.filter(|_| may_raise(operation) && !is_quiet) else { return values };
        let idle = match operation {
            _ if passes_nans(operation) => quiet_nan(operands[0].ty()),
            Expr::Op(Op::Math(_) | Op::Rem, ..) => Expr::number(1, operands[0].ty()),
            _ => Expr::number(0, operands[0].ty()),
        };
        let masked = |(operand, value): (&Expr, Expr)| match operand {
            Expr::Real(..) => value,
            _ => Expr::Op(Op::Masked, value.ty(), vec![mask.clone(), value, self.broadcast(idle.clone())]),
        };
        operands.iter().zip(values).map(masked).collect()
    }

    pub fn is_nan_where_idle(&self, vector: &Expr) -> bool {
        match vector {
            Expr::Load(Place::Var(var, _)) => self.quiet.contains(var),
            Expr::Op(Op::Masked, ty, operands) => operands[2].operands() == [&quiet_nan(ty.with_lanes(1))],
            _ => passes_nans(vector) && vector.operands().into_iter().any(|operand| self.is_nan_where_idle(operand)),
        }
    }

    fn lane_by_lane(&self, expr: &Expr, mask: Option<&Expr>) -> Expr {
        let lane = |lane| match mask {
            Some(mask) => lane_of(mask, lane).conditional(self.in_lane(expr, lane), Expr::number(0, expr.ty())),
            None => self.in_lane(expr, lane),
        };
        Expr::Op(Op::Pack, expr.ty().with_lanes(self.lanes), (0..self.lanes).map(lane).collect())
    }

    pub fn lane_values(&self, lane: u8) -> BTreeMap<VarId, Expr> {
        let vars = self.vars.iter().map(|(var, vector)| (*var, lane_of(&vector.load(), lane)));
        vars.chain([(self.index, edit::value(self.index) + (self.offset + i64::from(lane)))]).collect()
    }

    fn in_lane(&self, expr: &Expr, lane: u8) -> Expr {
        edit::substituted(expr, &self.lane_values(lane))
    }

    /// The elements of all lanes as one place, if they lie side by side.
    fn adjacent(&self, memory: &Memory) -> Option<Place> {
        let place = Place::from(memory.clone());
        let uses_vector = place.load().any(|part| part.as_var().is_some_and(|var| self.vars.contains_key(&var)));
        let Place::Memory(first) = edit::substituted_place(&place, &self.lane_values(0)) else { return None };
        (is_contiguous(memory, self.index) && !uses_vector)
            .then(|| Memory { ty: memory.ty.with_lanes(self.lanes), ..*first }.into())
    }

    /// The same, if their address can be worked out even where no lane is active.
    fn adjacent_under_mask(&self, memory: &Memory) -> Option<Place> {
        self.adjacent(memory).filter(|whole| whole.operands().into_iter().all(is_speculable))
    }

    pub fn store(&self, function: &mut Function, code: &mut Code, memory: &Memory, value: Expr, mask: Option<&Expr>) {
        match (self.adjacent(memory), mask) {
            (Some(whole), None) => return code.assign(&whole, value),
            (Some(whole), Some(mask)) if self.sure.set.contains(memory) => {
                return code.assign(&whole, mask.clone().select(value, whole.load()));
            }
            (Some(whole), Some(mask)) if self.adjacent_under_mask(memory).is_some() => {
                return code.branch(mask.clone(), vec![StmtKind::Assign(whole, value).at(code.site)], Vec::new());
            }
            _ => {}
        }
        let (value, place) = (code.save(function, "stored", value), Place::from(memory.clone()));
        for lane in 0..self.lanes {
            let mut store = code.inner();
            store.assign(&edit::substituted_place(&place, &self.lane_values(lane)), lane_of(&value, lane));
            code.branch(mask.map_or(true.into(), |mask| lane_of(mask, lane)), store.block, Vec::new());
        }
    }
}
