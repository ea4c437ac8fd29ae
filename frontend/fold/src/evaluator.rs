//! The walk over an expression, and the implied-do loops around it.

use crate::arrays::{common_extents, element_at, map, tabulate};
use crate::failure::{NotConstant, Reason};
use crate::{MAX_ELEMENTS, converted, operators, scalars};
use fortile_source::Span;
use fortile_tree::inquiry::trip_count;
use fortile_tree::{Constant, Expr, ExprKind, LoopControl, Program, SymbolId};

/// The implied-do loops that are running.
#[derive(Default)]
pub struct Bindings {
    values: Vec<(SymbolId, i64)>,
    /// The trips so far of the outermost loop, and of all loops and ranges inside it.
    trips: usize,
}

impl Bindings {
    pub fn push(&mut self, variable: SymbolId, value: i64) {
        self.values.push((variable, value));
    }

    pub fn pop(&mut self) {
        self.values.pop();
    }

    fn value_of(&self, variable: SymbolId) -> Option<Constant> {
        let (_, value) = self.values.iter().rfind(|(bound, _)| *bound == variable)?;
        Some(Constant::Integer((*value).into()))
    }
}

/// Evaluates expressions in which the variables of `bindings` are constants.
pub struct Evaluator<'a> {
    pub(crate) program: &'a Program,
    pub(crate) bindings: &'a mut Bindings,
    /// The most elements of any array that it makes.
    pub(crate) limit: usize,
    /// In a statement, a name may stand for a thread's own copy, which has no constant address.
    pub(crate) takes_targets: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, bindings: &'a mut Bindings) -> Evaluator<'a> {
        Evaluator { program, bindings, limit: MAX_ELEMENTS, takes_targets: true }
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Constant, NotConstant> {
        let outcome = match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Symbol(id) => {
                let named = self.program.known_value(expr).cloned();
                named.or_else(|| self.bindings.value_of(*id)).ok_or(Reason::NeedsRunTime)
            }
            ExprKind::Component(owner, id) => return self.component(owner, *id),
            ExprKind::Index(array, subscripts) => return self.section(array, subscripts, expr.span),
            ExprKind::Substring(whole, first, last) => {
                return self.substring(whole, first.as_deref(), last.as_deref(), expr.span);
            }
            ExprKind::ComplexPart(whole, is_imaginary) => map(&self.value(whole)?, self.limit, |value| match value {
                Constant::Complex(re, im) => Ok(Constant::Real(if *is_imaginary { *im } else { *re })),
                _ => Err(Reason::NeedsRunTime),
            }),
            ExprKind::Paren(inner) => return self.value(inner),
            ExprKind::Convert(inner) => map(&self.value(inner)?, self.limit, |value| converted(value, expr.ty)),
            ExprKind::Unary(operator, operand) => {
                map(&self.value(operand)?, self.limit, |value| operators::unary(operator, value, expr.ty))
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                let apply = |at| operators::binary(operator, element_at(&left, at), element_at(&right, at), expr.ty);
                common_extents([&left, &right]).and_then(|extents| tabulate(extents, self.limit, apply))
            }
            ExprKind::Intrinsic(intrinsic, args) => return self.intrinsic(*intrinsic, args, expr),
            ExprKind::Constructor(items, length) => return self.array_constructor(items, length.as_deref(), expr.span),
            ExprKind::Structure(values) => return self.structure_constructor(values, expr.ty),
            ExprKind::Call(call) => return self.call(call, expr),
            ExprKind::Conditional(parts) => {
                let is_first = matches!(self.value(&parts[0])?, Constant::Logical(true));
                return self.value(&parts[if is_first { 1 } else { 2 }]);
            }
            ExprKind::ImpliedDo(..) | ExprKind::Let(..) | ExprKind::IsOnHost | ExprKind::Selected(_) => {
                Err(Reason::NeedsRunTime)
            }
        };
        outcome.map_err(|reason| reason.at(expr.span))
    }

    /// The value of a scalar integer.
    pub fn integer(&mut self, expr: &Expr) -> Result<i64, NotConstant> {
        scalars::index(&self.value(expr)?).map_err(|reason| reason.at(expr.span))
    }

    pub fn integer_or(&mut self, expr: Option<&Expr>, default: i64) -> Result<i64, NotConstant> {
        expr.map_or(Ok(default), |expr| self.integer(expr))
    }

    /// The values that the variable of an implied do takes.
    pub fn loop_values(&mut self, control: &LoopControl) -> Result<impl Iterator<Item = i64> + use<>, NotConstant> {
        let (first, last) = (self.integer(&control.lower)?, self.integer(&control.upper)?);
        let step = self.integer(&control.step)?;
        self.progression(first, last, step, control.span)
    }

    /// The subscripts of a range, in a dimension with this lower bound and extent.
    pub fn range_values(
        &mut self,
        [first, last, step]: &[Option<Expr>; 3],
        (lower, extent): (i64, i64),
        span: Span,
    ) -> Result<impl Iterator<Item = i64> + use<>, NotConstant> {
        let first = self.integer_or(first.as_ref(), lower)?;
        let last = self.integer_or(last.as_ref(), lower.saturating_add(extent - 1))?;
        let step = self.integer_or(step.as_ref(), 1)?;
        self.progression(first, last, step, span)
    }

    fn progression(
        &mut self,
        first: i64,
        last: i64,
        step: i64,
        span: Span,
    ) -> Result<impl Iterator<Item = i64> + use<>, NotConstant> {
        if step == 0 {
            return Err(Reason::ZeroStep.at(span));
        }
        let count = trip_count(first, last, step).filter(|&count| count <= self.limit as i64);
        let count = count.ok_or(Reason::TooLarge.at(span))?;
        if self.bindings.values.is_empty() {
            self.bindings.trips = 0;
        }
        // Even a loop of no trips costs something, or a nest of them could run for ever.
        self.bindings.trips += count as usize + 1;
        if self.bindings.trips > 2 * self.limit {
            return Err(Reason::TooLarge.at(span));
        }
        Ok((0..count).map(move |trip| first.wrapping_add(trip.wrapping_mul(step))))
    }
}
