//! What is known about an expression without its value: shape, length, and whether it is a variable.

use crate::fold::Bindings;
use crate::*;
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

    pub fn known_integer(&self, expr: &Expr) -> Option<i64> {
        self.evaluate(expr, &mut Vec::new())?.as_integer()
    }

    /// Lower bound and extent of one dimension of a whole array, as far as they are constant.
    pub fn declared_bounds(&self, array: &Symbol, dimension: usize) -> (Option<i64>, Option<i64>) {
        let Shape::Explicit(bounds) = &array.shape else { return (None, None) };
        let (lower, upper) =
            (bounds[dimension].0.as_integer(), bounds[dimension].1.as_ref().and_then(Expr::as_integer));
        (lower, lower.zip(upper).and_then(|(lower, upper)| trip_count(lower, upper, 1)))
    }

    pub fn static_shape(&self, expr: &Expr) -> Vec<Option<i64>> {
        let of_first_array = |operands: Vec<&Expr>| {
            let shapes =
                operands.into_iter().filter(|operand| operand.rank > 0).map(|operand| self.static_shape(operand));
            shapes.reduce(|known, other| known.into_iter().zip(other).map(|(a, b)| a.or(b)).collect())
        };
        let shape = match &expr.kind {
            _ if expr.rank == 0 => None,
            ExprKind::Constant(value) if !expr.is_null() => Some(value.extents().iter().copied().map(Some).collect()),
            _ if self.whole_array(expr).is_some() => self
                .whole_array(expr)
                .map(|array| (0..expr.rank).map(|index| self.declared_bounds(array, index).1).collect()),
            ExprKind::Index(base, subscripts)
                if subscripts
                    .iter()
                    .any(|subscript| !matches!(subscript, Subscript::Value(value) if value.rank == 0)) =>
            {
                let extent = |(index, subscript): (usize, &Subscript)| match subscript {
                    Subscript::Value(value) => self.static_shape(value).pop(),
                    Subscript::Range(parts) => Some(self.range_extent(
                        parts,
                        self.whole_array(base).map_or((None, None), |array| self.declared_bounds(array, index)),
                    )),
                };
                Some(subscripts.iter().enumerate().filter_map(extent).collect())
            }
            ExprKind::Index(base, _) => base.parent().map(|owner| self.static_shape(owner)),
            ExprKind::Constructor(items, _) => Some(vec![self.item_count(items, &mut Vec::new())]),
            ExprKind::Intrinsic(Intrinsic::Shape | Intrinsic::Lbound | Intrinsic::Ubound, args) => {
                Some(vec![args[0].as_ref().map(|array| array.rank as i64)])
            }
            ExprKind::Intrinsic(intrinsic @ (Intrinsic::Maxloc | Intrinsic::Minloc | Intrinsic::Findloc), args)
                if intrinsic.position("dim").is_some_and(|dim| args[dim].is_none()) =>
            {
                Some(vec![args[0].as_ref().map(|array| array.rank as i64)])
            }
            ExprKind::Intrinsic(Intrinsic::Reshape, args) => args[1]
                .as_ref()
                .and_then(|shape| self.evaluate(shape, &mut Vec::new()))
                .map(|shape| shape.elements().iter().map(Constant::as_integer).collect()),
            ExprKind::Intrinsic(intrinsic, _) if intrinsic.category() != Category::Elemental => None,
            ExprKind::Call(_) if self.entity(expr).is_some_and(|result| result.shape.rank() > 0) => self
                .entity(expr)
                .map(|result| (0..expr.rank).map(|index| self.declared_bounds(result, index).1).collect()),
            _ => of_first_array(expr.operands()),
        };
        shape.unwrap_or_else(|| vec![None; expr.rank])
    }

    fn range_extent(
        &self,
        [first, last, step]: &[Option<Expr>; 3],
        (lower, extent): (Option<i64>, Option<i64>),
    ) -> Option<i64> {
        let given = |part: &Option<Expr>, default: Option<i64>| part.as_ref().map_or(default, Expr::as_integer);
        trip_count(
            given(first, lower)?,
            given(last, lower.zip(extent).map(|(lower, extent)| lower + (extent - 1)))?,
            given(step, Some(1))?,
        )
    }

    fn item_count(&self, items: &[Expr], bindings: &mut Bindings) -> Option<i64> {
        items.iter().try_fold(0i64, |total, item| {
            total.checked_add(match &item.kind {
                ExprKind::ImpliedDo(inner, control) => {
                    let [lower, upper, step] =
                        control.bounds().map(|bound| self.evaluate(bound, bindings)?.as_integer());
                    trip_count(lower?, upper?, step?)?.checked_mul(self.item_count(inner, bindings)?)?
                }
                _ => self.static_shape(item).into_iter().try_fold(1i64, |count, extent| count.checked_mul(extent?))?,
            })
        })
    }

    pub fn static_length(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            _ if expr.ty != Type::Character => None,
            ExprKind::Constant(value) => Some(value.elements().first()?.as_text()?.len() as i64),
            ExprKind::Symbol(id) | ExprKind::Component(_, id) => self.symbols[*id].static_length(),
            ExprKind::Call(call) => self.entity(expr).or(self.entity(&call.callee))?.static_length(),
            ExprKind::Index(base, _) | ExprKind::Paren(base) => self.static_length(base),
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

    /// Folds an inquiry function, which needs no value.
    pub fn inquire(&self, intrinsic: Intrinsic, args: &[Option<Expr>]) -> Option<Constant> {
        use Intrinsic::*;
        let subject = args.first()?.as_ref()?;
        let by_kind = |single: i64, double: i64| if subject.ty.kind() == 4 { single } else { double };
        let real = |single: f32, double: f64| {
            Some(Constant::Real(if subject.ty.kind() == 4 { single.into() } else { double }))
        };
        let bits = 8 * i64::from(subject.ty.kind());
        let element_size = || {
            if subject.ty == Type::Character {
                self.static_length(subject)
            } else {
                Some(self.type_size(subject.ty) as i64)
            }
        };
        let count =
            || self.static_shape(subject).into_iter().try_fold(1i64, |count, extent| count.checked_mul(extent?));
        Some(Constant::Integer(match intrinsic {
            Kind => subject.ty.kind().into(),
            BitSize => bits,
            Digits if subject.ty.is_integer() => bits - 1,
            Digits => by_kind(24, 53),
            Huge if subject.ty.is_integer() => i64::MAX >> (64 - bits),
            Huge => return real(f32::MAX, f64::MAX),
            Epsilon => return real(f32::EPSILON, f64::EPSILON),
            Tiny => return real(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
            Maxexponent => by_kind(128, 1024),
            Minexponent => by_kind(-125, -1021),
            Precision => by_kind(6, 15),
            Radix => 2,
            Range if subject.ty.is_integer() => (i64::MAX >> (64 - bits)).ilog10().into(),
            Range => by_kind(37, 307),
            NewLine => return Some(Constant::Text(b"\n"[..].into())),
            Len => self.static_length(subject)?,
            StorageSize => 8 * element_size()?,
            Sizeof => element_size()?.checked_mul(count()?)?,
            Size if args[1].is_none() => count()?,
            Size | Shape | Lbound | Ubound => {
                let extents = self.static_shape(subject);
                let answer = |index: usize| {
                    let lower =
                        || self.whole_array(subject).map_or(Some(1), |array| self.declared_bounds(array, index).0);
                    let value = match (intrinsic, *extents.get(index)?) {
                        (Lbound, Some(0)) => 1,
                        (Lbound, Some(_)) => lower()?,
                        (Lbound, None) => lower().filter(|&lower| lower == 1)?,
                        (Ubound, Some(extent @ 1..)) => lower()? + (extent - 1),
                        (_, extent) => extent?,
                    };
                    Some(Constant::Integer(value))
                };
                return match args[1].as_ref().filter(|_| intrinsic != Shape) {
                    Some(dim) => answer((self.known_integer(dim)? as usize).checked_sub(1)?),
                    None => (0..subject.rank).map(answer).collect::<Option<_>>().map(Constant::vector),
                };
            }
            _ => return None,
        }))
    }
}

pub fn trip_count(first: i64, last: i64, step: i64) -> Option<i64> {
    (i128::from(last) - i128::from(first) + i128::from(step)).checked_div(step.into())?.max(0).try_into().ok()
}

impl Program {
    pub fn signature_of(&self, procedure: SymbolId) -> Option<&Rc<Signature>> {
        let interface = |&id: &SymbolId| {
            if let Class::Procedure(next) = self.symbols[id].class { next.filter(|&next| next != id) } else { None }
        };
        std::iter::successors(Some(procedure), interface).take(100).find_map(|id| self.symbols[id].signature.as_ref())
    }
}
