//! Reads subscripts, bounds and conditions in terms of the indices of loops, and of values that do not change.

use super::conditions::{Condition, Form, Progression, Unknown};
use fortile_tree::{Expr, ExprKind, Operator, SymbolId};

pub struct Reader<'a, 'f> {
    /// Whether a variable has one value throughout, on every thread.
    is_fixed: &'f dyn Fn(SymbolId) -> bool,
    /// What each `Unknown::Parameter` stands for.
    pub parameters: Vec<&'a Expr>,
}

impl<'a, 'f> Reader<'a, 'f> {
    pub fn new(is_fixed: &'f dyn Fn(SymbolId) -> bool) -> Self {
        Reader { is_fixed, parameters: Vec::new() }
    }

    fn unknown(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<Unknown> {
        if let Some(depth) = indices.iter().rposition(|&index| expr.as_symbol() == Some(index)) {
            return Some(Unknown::Index(depth));
        }
        let varies = |part: &Expr| match &part.kind {
            ExprKind::Symbol(id) => indices.contains(id) || !(self.is_fixed)(*id),
            kind => matches!(kind, ExprKind::Call(_) | ExprKind::IsOnHost),
        };
        if expr.rank > 0 || expr.any(varies) {
            return None;
        }
        let number = self.parameters.iter().position(|known| known.is_same_as(expr)).unwrap_or_else(|| {
            self.parameters.push(expr);
            self.parameters.len() - 1
        });
        Some(Unknown::Parameter(number))
    }

    /// `indices` are those of the enclosing loops, from the outermost in.
    pub fn integer(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<Form> {
        Form::read(expr, &mut |part| self.unknown(part, indices))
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
