//! What is known about an expression without its value: its bounds, its length, and whether it is a variable.

use crate::{Attrs, Class, Expr, ExprKind, Intrinsic, Program, Shape, Signature, Symbol, SymbolId, Type};
use std::rc::Rc;

impl Program {
    /// The variable or component that `expr` names whole, or the result of the function that it calls.
    pub fn entity(&self, expr: &Expr) -> Option<&Symbol> {
        match &expr.kind {
            ExprKind::Call(call) => Some(&self.symbols[call.signature.as_ref()?.result?]),
            _ => Some(&self.symbols[expr.whole()?]),
        }
    }

    pub fn is_variable(&self, expr: &Expr) -> bool {
        match expr.root() {
            Some(root) => !matches!(self.symbols[root].class, Class::Constant(_)),
            None => self.entity(expr).is_some_and(|result| result.has(Attrs::POINTER)),
        }
    }

    /// The array whose declared bounds `lbound` and `ubound` report for `expr`.
    pub fn whole_array(&self, expr: &Expr) -> Option<&Symbol> {
        expr.whole().map(|id| &self.symbols[id]).filter(|symbol| symbol.shape.rank() > 0)
    }

    /// Lower bound and extent of one dimension of a whole array, as far as they are constant.
    pub fn declared_bounds(&self, array: &Symbol, dimension: usize) -> (Option<i64>, Option<i64>) {
        let Shape::Explicit(bounds) = &array.shape else { return (None, None) };
        let (lower, upper) =
            (bounds[dimension].0.as_integer(), bounds[dimension].1.as_ref().and_then(Expr::as_integer));
        (lower, lower.zip(upper).and_then(|(lower, upper)| trip_count(lower, upper, 1)))
    }

    /// The bytes of one element.
    pub fn static_element_size(&self, expr: &Expr) -> Option<i64> {
        let length = match expr.ty {
            Type::Character(_) => self.static_length(expr)?,
            Type::Class(_) | Type::Typeless => return None,
            _ => 1,
        };
        length.checked_mul(self.type_size(expr.ty) as i64)
    }

    pub fn static_length(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            _ if !expr.ty.is_character() => None,
            ExprKind::Constant(value) => Some(value.length()? as i64),
            ExprKind::Symbol(id) | ExprKind::Component(_, id) => self.symbols[*id].static_length(),
            ExprKind::Call(call) => self.entity(expr).or(self.entity(&call.callee))?.static_length(),
            ExprKind::Index(base, _) | ExprKind::Paren(base) | ExprKind::Convert(base) => self.static_length(base),
            ExprKind::Substring(base, first, last) => {
                let last = last.as_ref().map_or_else(|| self.static_length(base), |last| last.as_integer())?;
                trip_count(first.as_ref().map_or(Some(1), |first| first.as_integer())?, last, 1)
            }
            ExprKind::Binary(_, left, right) => self.static_length(left)?.checked_add(self.static_length(right)?),
            ExprKind::Constructor(_, Some(length)) => Some(length.as_integer()?.max(0)),
            ExprKind::Constructor(items, None) | ExprKind::ImpliedDo(items, _) => self.static_length(items.first()?),
            ExprKind::Intrinsic(Intrinsic::Achar | Intrinsic::NewLine, _) => Some(1),
            ExprKind::Intrinsic(Intrinsic::Trim | Intrinsic::Repeat, _) => None,
            ExprKind::Intrinsic(Intrinsic::Max | Intrinsic::Min, args) => {
                args.iter().flatten().try_fold(0, |longest, arg| Some(self.static_length(arg)?.max(longest)))
            }
            ExprKind::Intrinsic(intrinsic, args) => {
                self.static_length(args[usize::from(*intrinsic == Intrinsic::Transfer)].as_ref()?)
            }
            _ => None,
        }
    }

    pub fn signature_of(&self, procedure: SymbolId) -> Option<&Rc<Signature>> {
        let interface = |&id: &SymbolId| {
            if let Class::Procedure(next) = self.symbols[id].class { next.filter(|&next| next != id) } else { None }
        };
        std::iter::successors(Some(procedure), interface).take(100).find_map(|id| self.symbols[id].signature.as_ref())
    }
}

pub fn trip_count(first: i64, last: i64, step: i64) -> Option<i64> {
    (i128::from(last) - i128::from(first) + i128::from(step)).checked_div(step.into())?.max(0).try_into().ok()
}
