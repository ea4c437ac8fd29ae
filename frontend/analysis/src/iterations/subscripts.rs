//! Reads subscripts, and what can be said of those that are not affine.

use super::conditions::{Condition, Form, Progression, Unknown};
use super::reach::{Formula, Reach, Term};
use super::reader::{Reader, Value, as_division};
use fortile_tree::{Category, Expr, ExprKind, Intrinsic, Shape, Subscript, Symbol, SymbolId};

/// A formula that is longer is not kept, since variables that build on each other would double it again and again.
const MOST_TERMS: usize = 64;

fn constant_bounds(array: &Symbol, dimension: usize) -> [Option<Form>; 2] {
    let upper = if let Shape::Explicit(bounds) = &array.shape { bounds[dimension].1.as_ref() } else { None };
    [super::deeds::lower_bound(array, dimension), upper.and_then(Expr::as_integer)].map(|end| end.map(Form::constant))
}

/// A section is taken to have an element, as a loop is taken to be entered.
pub(super) fn section([first, last]: [Option<Form>; 2], step: Option<i64>) -> Reach {
    let end = match (first, last, step) {
        (Some(first), Some(last), Some(step)) => return Reach::Range(Progression { first, last, step }),
        (None, last, Some(1)) => last,
        (first, ..) => first,
    };
    let known = end.map_or(Condition::FALSE, |end| Condition::equal(&Form::unknown(Unknown::Element(0)), &end));
    Reach::Partly { known, formula: None }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn reach(
        &mut self,
        subscript: &'a Subscript,
        (array, dimension): (SymbolId, usize),
        indices: &[SymbolId],
    ) -> Option<Reach> {
        match subscript {
            Subscript::Value(value) => Some(self.element(value, indices)),
            Subscript::Range(parts) if parts.iter().all(Option::is_none) => Some(Reach::All),
            Subscript::Range(parts) => {
                let ([first, last, step], mut ends) =
                    (&**parts, constant_bounds(&self.program.symbols[array], dimension));
                for (end, given) in ends.iter_mut().zip([first, last]) {
                    if let Some(given) = given {
                        *end = Some(self.integer(given, indices)?);
                    }
                }
                Some(section(ends, step.as_ref().map_or(Some(1), Expr::as_integer)))
            }
        }
    }

    fn element(&mut self, subscript: &'a Expr, indices: &[SymbolId]) -> Reach {
        let (mut odd_part, element) = (None, Form::unknown(Unknown::Element(0)));
        let known = match (self.with_odd_part(subscript, indices, &mut Some(&mut odd_part)), odd_part) {
            (Some(form), None) => return Reach::One(form),
            (Some(form), Some(part)) if form.terms().any(|term| term == (Unknown::Element(0), 1)) => {
                let rest = form.minus(&element);
                if let Some((dividend, divisor, is_remainder)) = as_division(part)
                    && let Some(dividend) = self.integer(dividend, indices)
                {
                    return Reach::Divided { dividend, divisor, is_remainder, rest };
                }
                self.is_value_of(&element.minus(&rest), part, indices)
            }
            _ => match subscript.as_constant().map(|vector| vector.elements().first()) {
                Some(None) => return Reach::Unknown,
                first => {
                    first.flatten().and_then(|own| Some(Condition::equal(&element, &Form::constant(own.as_integer()?))))
                }
            },
        };
        Reach::Partly { known: known.unwrap_or(Condition::FALSE), formula: self.formula(subscript, indices) }
    }

    /// When an extreme, or a remainder that has not wrapped around, is sure to have this value.
    fn is_value_of(&mut self, value: &Form, part: &'a Expr, indices: &[SymbolId]) -> Option<Condition> {
        let ExprKind::Intrinsic(intrinsic, _) = &part.kind else { return None };
        let [left, right] = part.operands()[..] else { return None };
        let (left, right) = (self.integer(left, indices)?, self.integer(right, indices)?);
        let is_either = Condition::Any(vec![Condition::equal(value, &left), Condition::equal(value, &right)]);
        Some(Condition::All(match intrinsic {
            Intrinsic::Min => vec![is_either, Condition::at_most(value, &left), Condition::at_most(value, &right)],
            Intrinsic::Max => vec![is_either, Condition::at_most(&left, value), Condition::at_most(&right, value)],
            Intrinsic::Mod | Intrinsic::Modulo => {
                vec![Condition::equal(value, &left), Condition::less(&left, &right), Condition::NotNegative(left)]
            }
            _ => return None,
        }))
    }

    pub(super) fn value(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<Value> {
        self.integer(expr, indices).map(Value::Affine).or_else(|| self.formula(expr, indices).map(Value::Computed))
    }

    fn formula(&mut self, expr: &'a Expr, indices: &[SymbolId]) -> Option<Formula> {
        let mut formula = Formula::default();
        self.spell_out(expr, indices, &mut formula).map(|()| formula)
    }

    fn spell_out(&mut self, expr: &'a Expr, indices: &[SymbolId], formula: &mut Formula) -> Option<()> {
        if formula.terms.len() > MOST_TERMS {
            return None;
        } else if let Some(Value::Computed(known)) = self.value_of(expr, indices) {
            formula.terms.extend(known.terms);
            formula.arguments.extend(known.arguments);
            return Some(());
        } else if let Some(argument) = self.integer(expr, indices) {
            formula.terms.push(Term::Argument);
            formula.arguments.push(argument);
            return Some(());
        } else if self.is_invariant(expr, indices) {
            formula.terms.push(Term::Fixed(self.parameter(expr)));
            return Some(());
        }
        let operands = expr.operands();
        formula.terms.push(match &expr.kind {
            _ if expr.rank > 0 => return None,
            ExprKind::Paren(_) | ExprKind::Convert(_) => Term::Convert(expr.ty),
            ExprKind::Unary(operator, _) => Term::Unary(operator.clone()),
            ExprKind::Binary(operator, ..) => Term::Binary(operator.clone()),
            ExprKind::Intrinsic(intrinsic, _) if intrinsic.category() == Category::Elemental => {
                Term::Intrinsic(*intrinsic, operands.len())
            }
            ExprKind::Index(..) => Term::Element(operands.len()),
            ExprKind::Component(_, component) => Term::Component(*component),
            _ => return None,
        });
        operands.into_iter().try_for_each(|operand| self.spell_out(operand, indices, formula))
    }
}
