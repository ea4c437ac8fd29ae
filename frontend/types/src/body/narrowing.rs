//! `select type` and `select rank`, as tests that each lead to an `associate` with a narrower type or rank.

use super::Body;
use crate::expressions::expression_of;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, ArgValue, Guard, Selection, TypeSpec};
use fortile_tree::{
    ANY_RANK, Attrs, Expr, ExprKind, Intrinsic, Length, Operator, Shape, Stmt, StmtKind, Symbol, SymbolId, Type,
};
use std::cmp::Reverse;

/// What a guard of `select type` asks of the dynamic type.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Exactly(Type),
    Extension(Type),
    Any,
}

#[derive(Clone, Copy, PartialEq)]
enum Rank {
    AssumedSize,
    Exactly(usize),
    Any,
}

fn span_of(guard: &Guard) -> Span {
    match guard {
        Guard::TypeIs(spec) | Guard::ClassIs(spec) => spec.span,
        Guard::Rank(rank) => rank.span,
        Guard::Default(span) => *span,
    }
}

fn check_new<T: PartialEq>(earlier: &mut Vec<(T, Span)>, wanted: T, span: Span) -> Fallible {
    if let Some((_, first)) = earlier.iter().find(|known| known.0 == wanted) {
        return Err(Diagnostic::error(span, "this guard is there already").with_note(*first, "the first"));
    }
    earlier.push((wanted, span));
    Ok(())
}

impl Body<'_, '_> {
    pub(super) fn select_type(&mut self, selection: &Selection, span: Span) -> Fallible<StmtKind> {
        // An array of assumed size will do, as it will not in `associate`.
        let selector = match selection.selector.as_name() {
            Some(name) if self.exprs.variable(&name).is_ok_and(|id| self.symbol(id).shape.is_assumed_size()) => {
                self.exprs.expr(&selection.selector)?
            }
            _ => self.exprs.value(&selection.selector)?,
        };
        if !selector.ty.is_polymorphic() {
            return fail(selector.span, "the selector of 'select type' must be polymorphic");
        }
        let held = self.associate_name(&selection.name.text, selector, selection.name.span);
        let object = self.exprs.symbol_expr(held.0, held.1.span);
        let (mut seen, mut branches) = (Vec::new(), Vec::new());
        for (guard, body) in &selection.cases {
            let wanted = self.wanted_type(guard, object.ty);
            let wanted = wanted.and_then(|wanted| check_new(&mut seen, wanted, span_of(guard)).map(|()| wanted));
            let Some(wanted) = self.recover(wanted) else { continue };
            let test = |inquiry: Intrinsic, ty: Type| {
                let args = vec![Some(object.clone()), Some(Expr::mold(ty, span))];
                Some(Expr::scalar(ExprKind::Intrinsic(inquiry, args), Type::LOGICAL, span_of(guard)))
            };
            // The nearest ancestor wins.
            let (precedence, ty, test) = match wanted {
                Wanted::Exactly(ty) => (usize::MAX, ty, test(Intrinsic::SameTypeAs, ty)),
                Wanted::Extension(ty) => {
                    let depth = ty.derived().map_or(0, |id| self.program().lineage(id).count());
                    (depth, Type::Class(ty.derived()), test(Intrinsic::ExtendsTypeOf, ty))
                }
                Wanted::Any => (0, object.ty, None),
            };
            let body = self.narrowed(selection, &object, body, |name| {
                name.ty = Some(ty);
                if ty.is_character() {
                    name.length = Length::Assumed;
                }
            });
            branches.push((Reverse(precedence), (test, body)));
        }
        branches.sort_by_key(|branch| branch.0);
        let choice = StmtKind::If(branches.into_iter().map(|branch| branch.1).collect());
        Ok(StmtKind::Associate(vec![held], vec![choice.at(span)]))
    }

    fn wanted_type(&mut self, guard: &Guard, selector: Type) -> Fallible<Wanted> {
        match guard {
            Guard::TypeIs(spec) => {
                let named = self.exprs.concrete_type(spec)?;
                self.check_guard(spec, named, selector).map(Wanted::Exactly)
            }
            Guard::ClassIs(spec) => match self.exprs.type_spec(spec)? {
                named @ (Type::Derived(_), _) => self.check_guard(spec, named, selector).map(Wanted::Extension),
                _ => fail(spec.span, "'class is' takes a derived type"),
            },
            Guard::Rank(rank) => fail(rank.span, "expected 'type is', 'class is' or 'class default'"),
            Guard::Default(_) => Ok(Wanted::Any),
        }
    }

    fn check_guard(&self, spec: &TypeSpec, (ty, length): (Type, Length), selector: Type) -> Fallible<Type> {
        let program = self.program();
        if !length.all().iter().all(|length| matches!(length, Length::None | Length::Assumed)) {
            fail(spec.span, "the length in a guard is '*'")
        } else if ty.is_object() && !program.is_extensible(ty) {
            fail(spec.span, "a guard cannot name a bind(c) or sequence type")
        } else if !program.is_compatible(selector, ty) {
            let [selector, ty] = [selector, ty].map(|ty| program.describe_type(ty));
            fail(spec.span, format!("the selector is {selector}, so it can never be {ty}"))
        } else {
            Ok(ty)
        }
    }

    /// The block, in which the name stands for `object` with what `narrow` changes.
    fn narrowed(
        &mut self,
        selection: &Selection,
        object: &Expr,
        body: &[ast::Stmt],
        narrow: impl FnOnce(&mut Symbol),
    ) -> Vec<Stmt> {
        let bound: (SymbolId, Expr) = self.associate_name(&selection.name.text, object.clone(), selection.name.span);
        narrow(self.exprs.symbol_mut(bound.0));
        let body = self.binding(&[bound.0], |this| this.block(body));
        vec![StmtKind::Associate(vec![bound], body).at(selection.name.span)]
    }

    pub(super) fn select_rank(&mut self, selection: &Selection) -> Fallible<StmtKind> {
        let object = self.exprs.expr(&selection.selector)?;
        let Some(declared) = object.as_symbol().filter(|_| object.rank == ANY_RANK).map(|id| self.symbol(id).clone())
        else {
            return fail(object.span, "the selector of 'select rank' must be a variable of assumed rank");
        };
        let (mut seen, mut branches) = (Vec::new(), Vec::new());
        for (guard, body) in &selection.cases {
            let (wanted, span) = (self.wanted_rank(guard, &declared), span_of(guard));
            let wanted = wanted.and_then(|wanted| check_new(&mut seen, wanted, span).map(|()| wanted));
            let Some(wanted) = self.recover(wanted) else { continue };
            let one = Expr::integer(1, Type::INDEX, span);
            let body = self.narrowed(selection, &object, body, |name| {
                name.attrs |= declared.attrs & (Attrs::INDIRECT | Attrs::CONTIGUOUS);
                name.attrs.set(Attrs::TARGET, declared.has(Attrs::TARGET));
                if matches!(declared.length, Length::Deferred) {
                    name.length = Length::Deferred;
                }
                name.shape = match wanted {
                    Rank::AssumedSize => Shape::Explicit(vec![(one, None)]),
                    Rank::Exactly(0) => Shape::Scalar,
                    Rank::Exactly(rank) => Shape::Open(vec![one; rank]),
                    Rank::Any => Shape::AssumedRank,
                };
            });
            branches.push((self.rank_test(&object, wanted, &declared, span)?, body));
        }
        branches.sort_by_key(|branch| branch.0.is_none());
        Ok(StmtKind::If(branches))
    }

    fn wanted_rank(&mut self, guard: &Guard, selector: &Symbol) -> Fallible<Rank> {
        match guard {
            Guard::Rank(rank) if rank.value == ArgValue::Star(None) && selector.has(Attrs::INDIRECT) => {
                fail(rank.span, "an allocatable or a pointer never has an assumed size")
            }
            Guard::Rank(rank) if rank.value == ArgValue::Star(None) => Ok(Rank::AssumedSize),
            Guard::Rank(rank) => match usize::try_from(self.exprs.constant_integer(expression_of(rank)?)?) {
                Ok(rank @ ..ANY_RANK) => Ok(Rank::Exactly(rank)),
                _ => fail(rank.span, format!("a rank lies between 0 and {}", ANY_RANK - 1)),
            },
            Guard::TypeIs(spec) | Guard::ClassIs(spec) => fail(spec.span, "expected 'rank (number)' or 'rank default'"),
            Guard::Default(_) => Ok(Rank::Any),
        }
    }

    /// An assumed size shows as a last extent of -1.
    fn rank_test(&mut self, object: &Expr, wanted: Rank, declared: &Symbol, span: Span) -> Fallible<Option<Expr>> {
        let number = |value: i64| Expr::integer(value, Type::INTEGER, span);
        let rank = self.exprs.apply(Intrinsic::Rank, &[object], span)?;
        let (of_rank, limit, of_extent) = match wanted {
            Rank::Any => return Ok(None),
            Rank::AssumedSize => (Operator::Gt, 0, Some(Operator::Eq)),
            Rank::Exactly(rank) if rank == 0 || declared.has(Attrs::INDIRECT) => (Operator::Eq, rank, None),
            Rank::Exactly(rank) => (Operator::Eq, rank, Some(Operator::Ne)),
        };
        let has_rank = self.exprs.binary(&of_rank, rank.clone(), number(limit as i64), span)?;
        let Some(of_extent) = of_extent else { return Ok(Some(has_rank)) };
        let last_extent = self.exprs.apply(Intrinsic::Size, &[object, &rank, &number(8)], span)?;
        let has_size = self.exprs.binary(&of_extent, last_extent, number(-1), span)?;
        self.exprs.binary(&Operator::And, has_rank, has_size, span).map(Some)
    }
}
