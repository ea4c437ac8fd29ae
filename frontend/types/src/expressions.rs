//! Expressions, constructors and conversions.

use crate::analyser::Analyser;
use crate::calls::arrange;
use crate::literals::{Sign, boz_literal, text_literal};
use crate::*;
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Name};

impl Analyser<'_> {
    pub fn expr(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let span = written.span;
        match &written.kind {
            ast::ExprKind::Integer(literal) => self.integer_literal(literal, Sign::Plus, span),
            ast::ExprKind::Real(literal) => self.real_literal(literal, span),
            ast::ExprKind::Logical(literal) => self.logical_literal(literal, span),
            ast::ExprKind::Boz(bits) => Ok(boz_literal(*bits, span)),
            ast::ExprKind::Text(text) => Ok(text_literal(text, span)),
            ast::ExprKind::Name(text) => self.named(&Name { text: text.clone(), span }),
            ast::ExprKind::Apply(base, args) => self.applied(base, args, span),
            ast::ExprKind::Component(base, name) => {
                let base = self.expr(base)?;
                self.component(base, name)
            }
            ast::ExprKind::Unary(operator, operand) => match (operator, &operand.kind) {
                (Operator::Subtract, ast::ExprKind::Integer(literal)) => {
                    self.integer_literal(literal, Sign::Minus, span)
                }
                _ => {
                    let operand = self.value(operand)?;
                    self.unary(operator, operand, span)
                }
            },
            ast::ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(operator, left, right, span)
            }
            ast::ExprKind::Paren(inner) => self.value(inner).map(|inner| Expr { span, ..self.parenthesised(inner) }),
            ast::ExprKind::Complex(real, imaginary) => {
                let parts = [self.value(real)?, self.value(imaginary)?];
                self.complex_literal(parts, span)
            }
            ast::ExprKind::Constructor(spec, items) => self.array_constructor(spec.as_ref(), items, span),
            ast::ExprKind::ImpliedDo(..) => {
                fail(span, "an implied do belongs in an array constructor, a data statement or an I/O list")
            }
        }
    }

    /// An expression whose whole value is needed.
    pub fn value(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let expr = self.expr(written)?;
        if expr.ty == Type::Procedure || expr.is_null() {
            return fail(expr.span, format!("'{}' has no value", self.program.describe(&expr)));
        }
        self.check_one_array_part(&expr)?;
        self.check_has_size(&expr).map(|()| expr)
    }

    pub fn check_has_size(&self, expr: &Expr) -> Fallible {
        match expr.as_symbol().map(|id| self.symbol(id)) {
            Some(array) if array.shape.is_assumed_size() => {
                fail(expr.span, format!("'{}' has an assumed size, so it needs a last upper bound here", array.name))
            }
            _ => Ok(()),
        }
    }

    pub fn scalar_of(&mut self, written: &ast::Expr, what: &str, accepts: impl Fn(Type) -> bool) -> Fallible<Expr> {
        let expr = self.value(written)?;
        if expr.rank > 0 || !accepts(expr.ty) {
            let found = if expr.rank > 0 { "an array".into() } else { self.program.describe_type(expr.ty) };
            return fail(expr.span, format!("expected a scalar {what}, found {found}"));
        }
        Ok(expr)
    }

    pub fn integer(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        self.scalar_of(written, "integer", Type::is_integer)
    }

    pub fn condition(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        self.scalar_of(written, "logical", Type::is_logical)
    }

    /// A scalar integer, widened to 64 bits.
    pub fn index(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let expr = self.integer(written)?;
        Ok(self.convert(expr, Type::INDEX))
    }

    pub fn parenthesised(&self, inner: Expr) -> Expr {
        self.folded(Expr { ty: inner.ty, rank: inner.rank, span: inner.span, kind: ExprKind::Paren(Box::new(inner)) })
    }

    pub fn convert(&self, expr: Expr, ty: Type) -> Expr {
        if expr.ty == ty || !ty.is_plain() {
            return expr;
        }
        self.folded(Expr { ty, rank: expr.rank, span: expr.span, kind: ExprKind::Convert(Box::new(expr)) })
    }

    /// Converts as intrinsic assignment does.
    pub fn assignable(&self, expr: Expr, ty: Type) -> Fallible<Expr> {
        if let (Some(bits), Type::Integer(kind) | Type::Real(kind)) = (expr.as_boz(), ty) {
            let value = self.program.decode(&bits.to_le_bytes()[..kind.into()], ty).expect("any bits are a number");
            return Ok(Expr::scalar(ExprKind::Constant(value), ty, expr.span));
        }
        if !(self.same_type(expr.ty, ty)
            || (expr.ty.is_numeric() && ty.is_numeric())
            || (expr.ty.is_logical() && ty.is_logical()))
        {
            return fail(
                expr.span,
                format!("cannot convert {} to {}", self.program.describe_type(expr.ty), self.program.describe_type(ty)),
            );
        }
        if expr.as_constant().is_some_and(|value| fortile_fold::converted(value, ty).is_err()) {
            return fail(expr.span, format!("this value does not fit {}", self.program.describe_type(ty)));
        }
        Ok(self.convert(expr, ty))
    }

    pub fn loop_control(&mut self, written: &ast::LoopControl, variable: SymbolId) -> Fallible<LoopControl> {
        let (ty, span) = (self.type_of(variable)?, written.variable.span);
        if matches!(ty, Type::Real(_)) {
            return unsupported(span, "an implied do or a 'do concurrent' over reals");
        }
        if !ty.is_integer() || self.symbol(variable).shape.rank() > 0 {
            return fail(span, "a loop variable is a scalar integer");
        }
        let mut bound = |bound: &ast::Expr| {
            let value = self.scalar_of(bound, "integer", |ty| matches!(ty, Type::Integer(_) | Type::Real(_)))?;
            self.assignable(value, ty)
        };
        let (lower, upper) = (bound(&written.lower)?, bound(&written.upper)?);
        let step = written.step.as_ref().map_or(Ok(Expr::integer(1, ty, span)), bound)?;
        if step.as_integer() == Some(0) {
            return fail(step.span, "the step cannot be zero");
        }
        Ok(LoopControl { variable, lower, upper, step, span })
    }

    /// An item of an array constructor or a data statement, where an implied do has a variable of its own.
    pub fn constructor_item(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let ast::ExprKind::ImpliedDo(items, control) = &written.kind else { return self.value(written) };
        let scope = self.new_scope(scope::ScopeKind::Construct, self.scope, "");
        let variable = self.within(scope, |this| this.statement_entity(&control.variable))?;
        let control = self.loop_control(control, variable)?;
        let items: Vec<Expr> =
            self.within(scope, |this| items.iter().map(|item| this.constructor_item(item)).collect::<Fallible<_>>())?;
        Ok(Expr { ty: items[0].ty, rank: 1, span: written.span, kind: ExprKind::ImpliedDo(items, Box::new(control)) })
    }

    fn array_constructor(&mut self, spec: Option<&ast::TypeSpec>, written: &[ast::Expr], span: Span) -> Fallible<Expr> {
        let items: Vec<Expr> = written.iter().map(|item| self.constructor_item(item)).collect::<Fallible<_>>()?;
        let (ty, length) = match (spec, items.first()) {
            (Some(spec), _) => self.type_spec(spec)?,
            (None, Some(first)) => (if first.ty == Type::Typeless { Type::INTEGER } else { first.ty }, Length::None),
            (None, None) => return fail(span, "an empty array constructor needs a type, as in [integer ::]"),
        };
        let length = match length {
            Length::None => None,
            Length::Given(length) => Some(Box::new(length)),
            Length::Assumed | Length::Deferred => {
                return fail(span, "the length of an array constructor is an expression, not '*' or ':'");
            }
        };
        let first_length = items.first().and_then(|first| self.program.static_length(first)).filter(|_| spec.is_none());
        if let Some(other) =
            items.iter().find(|item| first_length.zip(self.program.static_length(item)).is_some_and(|(a, b)| a != b))
        {
            return Err(Diagnostic::error(other.span, "the lengths in an array constructor differ")
                .with_help("name one, as in [character(10) :: ...]"));
        }
        let items = items.into_iter().map(|item| self.typed_item(item, ty, spec.is_some())).collect::<Fallible<_>>()?;
        Ok(self.folded(Expr { kind: ExprKind::Constructor(items, length), ty, rank: 1, span }))
    }

    fn typed_item(&self, item: Expr, ty: Type, converts: bool) -> Fallible<Expr> {
        match item.kind {
            ExprKind::ImpliedDo(items, control) => {
                let items =
                    items.into_iter().map(|inner| self.typed_item(inner, ty, converts)).collect::<Fallible<_>>()?;
                Ok(Expr { kind: ExprKind::ImpliedDo(items, control), ty, ..item })
            }
            _ if converts || item.ty == Type::Typeless || self.same_type(item.ty, ty) => self.assignable(item, ty),
            _ => fail(
                item.span,
                format!(
                    "this is {} in an array of {}",
                    self.program.describe_type(item.ty),
                    self.program.describe_type(ty)
                ),
            ),
        }
    }

    pub fn structure_constructor(&mut self, id: TypeId, actuals: Vec<calls::Actual>, span: Span) -> Fallible<Expr> {
        let DerivedType { name, components, .. } = &self.program.types[id];
        let names: Vec<&str> = components.iter().map(|&component| self.symbol(component).name.as_str()).collect();
        let mut values = Vec::new();
        for (given, &component) in arrange(name, &names, actuals)?.into_iter().zip(components) {
            let symbol = self.symbol(component);
            let (ty, rank) = (symbol.data_type(), symbol.shape.rank());
            let default = symbol
                .initial
                .clone()
                .or((symbol.has(Attrs::ALLOCATABLE) || self.importing || self.program.needs_initialisation(ty))
                    .then_some(Constant::Null));
            values.push(match (given, default) {
                (Some(value), _) if symbol.has(Attrs::INDIRECT) && value.is_null() => value,
                (Some(target), _) if symbol.has(Attrs::POINTER) => self.pointer_target(target)?,
                (Some(value), _) if value.rank == rank || (value.rank == 0 && !symbol.has(Attrs::ALLOCATABLE)) => {
                    self.conformable_rank([&Expr { kind: ExprKind::Symbol(component), ty, rank, span }, &value])?;
                    self.assignable(value, ty)?
                }
                (Some(value), _) => {
                    return fail(value.span, format!("the component '{}' has rank {rank}", symbol.name));
                }
                (None, Some(value)) => Expr { rank: value.extents().len(), kind: ExprKind::Constant(value), ty, span },
                (None, None) => return fail(span, format!("the component '{}' needs a value", symbol.name)),
            });
        }
        Ok(self.folded(Expr::scalar(ExprKind::Structure(values), Type::Derived(id), span)))
    }
}
