//! Reads subscripts, bounds and conditions in terms of the indices of loops, and of values that do not change.

use super::conditions::{Condition, Form, Progression, Unknown, substituted};
use super::reach::Formula;
use fortile_tree::{Expr, ExprKind, Intrinsic, Operator, Program, SymbolId};
use la_arena::RawIdx;
use std::collections::HashMap;

/// The index that numbers the threads of a team, or the teams of a league.
pub const THREAD: SymbolId = SymbolId::from_raw(RawIdx::from_u32(u32::MAX));
/// A condition on a remainder is spelled out case by case.
const LARGEST_MODULUS: i64 = 8;

/// The value of an integer variable.
#[derive(Clone)]
pub(super) enum Value {
    Affine(Form),
    Computed(Formula),
}

pub struct Reader<'a, 'f> {
    pub(super) program: &'a Program,
    /// Whether a variable has one value throughout, on every thread.
    is_fixed: &'f dyn Fn(SymbolId) -> bool,
    /// What each `Unknown::Parameter` stands for.
    pub parameters: Vec<&'a Expr>,
    /// Of private variables, as they were last assigned.
    pub(super) values: HashMap<SymbolId, Value>,
    /// Those of them that an associate name may change.
    pub(super) aliased: Vec<SymbolId>,
    /// Of variables that never change, and of the indices of loops that are followed step by step.
    pub steps: HashMap<SymbolId, Form>,
    /// The arrays whose elements may change, and whose bounds do not.
    pub same_shapes: Vec<SymbolId>,
    /// Comparisons that hold wherever there is more than one thread.
    pub premises: Vec<&'a Expr>,
    /// The function that gives the first index.
    pub(super) member_query: Option<&'static str>,
}

/// The dividend, the divisor, and whether it is the remainder that is taken.
pub(super) fn as_division(expr: &Expr) -> Option<(&Expr, i64, bool)> {
    let (dividend, divisor, is_remainder) = match &expr.kind {
        ExprKind::Binary(Operator::Divide, dividend, divisor) => (&**dividend, &**divisor, false),
        ExprKind::Intrinsic(Intrinsic::Mod, args) => (args[0].as_ref()?, args[1].as_ref()?, true),
        _ => return None,
    };
    Some((dividend, divisor.as_integer().filter(|divisor| (1..1 << 30).contains(divisor))?, is_remainder))
}

impl<'a, 'f> Reader<'a, 'f> {
    pub fn new(program: &'a Program, is_fixed: &'f dyn Fn(SymbolId) -> bool) -> Self {
        let (parameters, values, aliased, steps, same_shapes, premises) = Default::default();
        Reader { program, is_fixed, parameters, values, aliased, steps, same_shapes, premises, member_query: None }
    }

    pub(super) fn is_invariant(&self, expr: &Expr, indices: &[SymbolId]) -> bool {
        match &expr.kind {
            ExprKind::Symbol(id) => !indices.contains(id) && (self.is_fixed)(*id),
            ExprKind::Call(_) | ExprKind::IsOnHost => false,
            ExprKind::Intrinsic(Intrinsic::Lbound | Intrinsic::Ubound | Intrinsic::Size, args)
                if args[0]
                    .as_ref()
                    .and_then(Expr::as_symbol)
                    .is_some_and(|array| self.same_shapes.contains(&array)) =>
            {
                args[1..].iter().flatten().all(|rest| self.is_invariant(rest, indices))
            }
            _ => expr.operands().into_iter().all(|operand| self.is_invariant(operand, indices)),
        }
    }

    fn unknown(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<Unknown> {
        if let Some(depth) = indices.iter().rposition(|&index| expr.as_symbol() == Some(index)) {
            return Some(Unknown::Index(depth));
        }
        if let ExprKind::Call(call) = &expr.kind {
            let name = self.program.symbols[call.callee.as_symbol()?].procedure_link_name();
            return (Some(name.trim_end_matches('_')) == self.member_query).then_some(Unknown::Index(0));
        }
        (expr.rank == 0 && self.is_invariant(expr, indices)).then(|| Unknown::Parameter(self.parameter(expr)))
    }

    pub(super) fn parameter(&mut self, invariant: &'a Expr) -> usize {
        self.parameters.iter().position(|known| known.is_same_as(invariant)).unwrap_or_else(|| {
            self.parameters.push(invariant);
            self.parameters.len() - 1
        })
    }

    pub(super) fn value_of(&self, expr: &Expr, indices: &[SymbolId]) -> Option<Value> {
        let variable = expr.as_symbol().filter(|id| !indices.contains(id) && !self.aliased.contains(id))?;
        self.steps.get(&variable).cloned().map(Value::Affine).or_else(|| self.values.get(&variable).cloned())
    }

    /// `indices` are those of the enclosing loops, from the outermost in.
    pub fn integer(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<Form> {
        self.with_odd_part(expr, indices, &mut None)
    }

    /// If `odd_part` is given, one part that is not affine is left as `Unknown::Element(0)`, and put there.
    pub(super) fn with_odd_part(
        &mut self,
        expr: &'a Expr,
        indices: &[SymbolId],
        odd_part: &mut Option<&mut Option<&'a Expr>>,
    ) -> Option<Form> {
        let mut parts = Vec::new();
        let form = Form::read(expr, &mut |part| {
            parts.push(match self.value_of(part, indices) {
                Some(Value::Affine(value)) => value,
                _ => Form::unknown(self.unknown(part, indices).or_else(|| {
                    *odd_part.take()? = Some(part);
                    Some(Unknown::Element(0))
                })?),
            });
            Some(Unknown::Part(parts.len() - 1))
        })?;
        substituted(&form, |part| if let Unknown::Part(number) = part { Some(parts[number].clone()) } else { None })
    }

    pub fn progression(&mut self, ends: [&'a Expr; 2], step: i64, indices: &[SymbolId]) -> Option<Progression> {
        Some(Progression { first: self.integer(ends[0], indices)?, last: self.integer(ends[1], indices)?, step })
    }

    /// When a logical expression is true, and when it is false.
    pub fn condition(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<[Condition; 2]> {
        let swapped = |[holds, fails]: [Condition; 2]| [fails, holds];
        Some(match &expr.kind {
            ExprKind::Constant(value) if value.is_true() => [Condition::TRUE, Condition::FALSE],
            ExprKind::Constant(_) => [Condition::FALSE, Condition::TRUE],
            ExprKind::Paren(inner) => self.condition(inner, indices)?,
            ExprKind::Unary(Operator::Not, inner) => swapped(self.condition(inner, indices)?),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let [left_holds, left_fails] = self.condition(left, indices)?;
                let [right_holds, right_fails] = self.condition(right, indices)?;
                let (holding, failing) = (vec![left_holds, right_holds], vec![left_fails, right_fails]);
                if *operator == Operator::And {
                    [Condition::All(holding), Condition::Any(failing)]
                } else {
                    [Condition::Any(holding), Condition::All(failing)]
                }
            }
            ExprKind::Binary(operator @ (Operator::Eq | Operator::Ne), left, right)
                if let Some((dividend, divisor @ ..=LARGEST_MODULUS, true)) = as_division(left)
                    && let Some(wanted) = right.as_integer() =>
            {
                let dividend = self.integer(dividend, indices)?;
                let leaves = |remainder| Condition::is_remainder(&Form::constant(remainder), &dividend, divisor);
                let others = (1 - divisor..divisor).filter(|&other| other != wanted).map(leaves);
                let equal = [leaves(wanted), Condition::Any(others.collect())];
                if *operator == Operator::Eq { equal } else { swapped(equal) }
            }
            ExprKind::Binary(operator, left, right) if left.ty.is_integer() => {
                let (left, right) = (self.integer(left, indices)?, self.integer(right, indices)?);
                let equal = [Condition::equal(&left, &right), Condition::unequal(&left, &right)];
                match operator {
                    Operator::Eq => equal,
                    Operator::Ne => swapped(equal),
                    Operator::Lt => is_less(&left, &right),
                    Operator::Gt => is_less(&right, &left),
                    Operator::Ge => swapped(is_less(&left, &right)),
                    Operator::Le => swapped(is_less(&right, &left)),
                    _ => return None,
                }
            }
            _ => is_less(&Form::constant(0), &Form::unknown(self.unknown(expr, indices)?)),
        })
    }
}

fn is_less(left: &Form, right: &Form) -> [Condition; 2] {
    [Condition::less(left, right), Condition::at_most(right, left)]
}
