//! Reads integer expressions as affine functions, making parameters of their invariant parts.

use super::affine::{Bound, Linear, Symbol};
use super::{Guard, Model};
use fortile_hir::effects::{Effects, is_harmless};
use fortile_hir::{Expr, Kind, Op, Ty};

/// These limits keep all arithmetic on bounds, isl's included, far inside 64 bits.
const LARGEST_CONSTANT: i64 = 1 << 36;
const LARGEST_COEFFICIENT: i64 = 1 << 20;
pub const LARGEST_COEFFICIENT_IN_BOUNDS: i64 = 1 << 6;
pub const LARGEST_PARAMETER: i64 = 1 << 36;

pub struct Reader<'a> {
    pub model: &'a mut Model,
    /// Of the region, with the variables that the model adds.
    pub effects: &'a Effects,
    /// What the region evaluates before all else.
    pub evaluated_first: &'a [Expr],
}

fn is_integer(expr: &Expr) -> bool {
    expr.ty().kind == Kind::Integer
}

impl Reader<'_> {
    pub fn is_invariant(&self, expr: &Expr) -> bool {
        self.effects.spares(expr)
    }

    pub fn is_parameter(&self, expr: &Expr) -> bool {
        let is_evaluated = |first: &Expr| !first.any(is_lazy) && first.any(|part| part == expr);
        self.is_invariant(expr) && (is_harmless(expr) || self.evaluated_first.iter().any(is_evaluated))
    }

    pub fn linear(&mut self, expr: &Expr) -> Option<Linear> {
        let known = self.model.parameters.len();
        let is_modest = |linear: &Linear| {
            linear.largest_coefficient() <= LARGEST_COEFFICIENT && linear.constant.abs() <= LARGEST_CONSTANT
        };
        if let Some(linear) = self.decompose(expr).filter(is_modest) {
            return Some(linear);
        }
        self.model.parameters.truncate(known);
        if expr.as_int().is_some() || !is_integer(expr) || !self.is_parameter(expr) {
            return None;
        }
        let (wide, parameters) = (expr.clone().convert(Ty::I64), &mut self.model.parameters);
        let number = parameters.iter().position(|parameter| *parameter == wide).unwrap_or(known);
        parameters.extend((number == known).then_some(wide));
        Some(Symbol::Parameter(number).into())
    }

    fn decompose(&mut self, expr: &Expr) -> Option<Linear> {
        let Expr::Op(op, _, operands) = expr else {
            let iterator = self.model.iterators.iter().position(|&var| expr.as_var() == Some(var));
            let constant =
                expr.as_int().filter(|value| is_integer(expr) && value.unsigned_abs() <= LARGEST_CONSTANT as u64);
            return iterator.map(Linear::iterator).or(constant.map(Linear::from));
        };
        let is_small = |factor: &i64| factor.abs() <= LARGEST_COEFFICIENT;
        match (op, &operands[..]) {
            _ if !is_integer(expr) => None,
            (Op::Add, [left, right]) => Some(self.linear(left)? + self.linear(right)?),
            (Op::Sub, [left, right]) => Some(self.linear(left)? - self.linear(right)?),
            (Op::Neg, [operand]) => Some(self.linear(operand)? * -1),
            (Op::Mul, [left, right]) => match (self.linear(left)?, self.linear(right)?) {
                (factor, other) if let Some(factor) = factor.as_constant().filter(is_small) => Some(other * factor),
                (other, factor) => Some(other * factor.as_constant().filter(is_small)?),
            },
            (Op::Narrow, [operand]) => self.linear(operand),
            (Op::Convert, [operand]) if is_integer(operand) && operand.ty().bytes <= expr.ty().bytes => {
                self.linear(operand)
            }
            _ => None,
        }
    }

    /// `convex` is the choice, `Min` or `Max`, that adds constraints here and no alternatives. The other is a
    /// parameter if it can be.
    pub fn bound(&mut self, expr: &Expr, convex: Op) -> Option<Bound> {
        let is_choice = |part: &Expr| matches!(part, Expr::Op(Op::Min | Op::Max, ..));
        let is_piecewise = expr.any(is_choice) || !self.is_invariant(expr);
        if let Expr::Op(op, ty, operands) = expr
            && is_piecewise
            && ty.kind == Kind::Integer
        {
            let opposite = if convex == Op::Min { Op::Max } else { Op::Min };
            let known = self.model.parameters.len();
            let mut decompose = || match (op, &operands[..]) {
                (Op::Min | Op::Max, [left, right]) if *op == convex || !self.is_parameter(expr) => {
                    let pair = Box::new([self.bound(left, convex)?, self.bound(right, convex)?]);
                    Some(if *op == Op::Min { Bound::Min(pair) } else { Bound::Max(pair) })
                }
                (Op::Add, [left, right]) => Some(self.bound(left, convex)?.plus(self.bound(right, convex)?)),
                (Op::Sub, [left, right]) => {
                    Some(self.bound(left, convex)?.plus(self.bound(right, opposite)?.negated()))
                }
                (Op::Div, [left, Expr::Int(divisor @ 1..=LARGEST_COEFFICIENT_IN_BOUNDS, _)])
                    if !self.is_parameter(expr) =>
                {
                    Some(self.bound(left, convex)?.quotient(*divisor))
                }
                (Op::Narrow | Op::Convert, [operand])
                    if is_integer(operand) && (*op == Op::Narrow || operand.ty().bytes <= ty.bytes) =>
                {
                    self.bound(operand, convex)
                }
                _ => None,
            };
            if let Some(bound) = decompose() {
                return Some(bound);
            }
            self.model.parameters.truncate(known);
        }
        self.linear(expr)
            .filter(|linear| linear.largest_coefficient() <= LARGEST_COEFFICIENT_IN_BOUNDS)
            .map(Bound::Linear)
    }

    /// The guard under which a condition has the value `wanted`.
    pub fn guard(&mut self, condition: &Expr, wanted: bool) -> Option<Guard> {
        let Expr::Op(op, _, operands) = condition else { return None };
        let [left, right] = &operands[..] else { return None };
        let (relation, negation) = match op {
            Op::Xor if right.as_int() == Some(1) => return self.guard(left, !wanted),
            Op::And | Op::Or => {
                let (left, right) = (self.guard(left, wanted)?, self.guard(right, wanted)?);
                let connective = if (*op == Op::And) == wanted { "and" } else { "or" };
                let text = format!("({} {connective} {})", left.text, right.text);
                return Some(Guard { text, iterators: &left.iterators | &right.iterators });
            }
            Op::Eq => ("=", "!="),
            Op::Ne => ("!=", "="),
            Op::Lt => ("<", ">="),
            Op::Le => ("<=", ">"),
            Op::Gt => (">", "<="),
            Op::Ge => (">=", "<"),
            _ => return None,
        };
        let excess = self.bound(right, Op::Min)?.plus(self.bound(left, Op::Max)?.negated());
        let text = format!("0 {} {excess}", if wanted { relation } else { negation });
        Some(Guard { text, iterators: excess.pieces().into_iter().flat_map(Linear::iterators).collect() })
    }
}

fn is_lazy(expr: &Expr) -> bool {
    matches!(expr, Expr::Op(Op::Conditional, ..))
}
