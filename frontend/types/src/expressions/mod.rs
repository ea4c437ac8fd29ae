//! Types expressions, and converts their values.

mod callees;
mod calls;
mod coarrays;
mod constructors;
mod default_kinds;
mod derived_intrinsics;
mod designators;
mod fold;
mod generics;
pub(crate) mod hollerith;
mod ieee;
mod intrinsic_calls;
mod literals;
mod objects;
mod operators;
mod parameters;
mod reduce;
mod references;
mod type_specs;

pub(crate) use callees::Callee;
pub(crate) use calls::Actual;
pub(crate) use type_specs::expression_of;

use crate::entities::Typer;
use fortile_names::{Names, ScopeId};
use fortile_openmp::Leaf;
use fortile_source::{Diagnostic, Fallible, fail, unsupported};
use fortile_syntax::ast::{self, Name};
use fortile_tree::{ANY_RANK, Expr, ExprKind, LoopControl, Operator, Program, Symbol, SymbolId, Type};
use literals::{Sign, boz_literal, text_literal};

/// Types the expressions of one place in the program.
pub(crate) struct Expressions<'t, 'a> {
    pub typer: &'t mut Typer<'a>,
    pub scope: ScopeId,
    /// The OpenMP constructs around the place, from the outermost in. A call's variant depends on them.
    pub constructs: Vec<Leaf>,
    /// False under `novariants`.
    pub calls_variants: bool,
}

pub fn check_has_rank(expr: &Expr) -> Fallible {
    if expr.rank != ANY_RANK {
        return Ok(());
    }
    let error = Diagnostic::error(expr.span, "this has an assumed rank, so it can only be inquired about or passed on");
    Err(error.with_help("'select rank' gives it a rank"))
}

/// Counted loops are counted in 64 bits.
pub fn may_exceed_64_bits(bound: &Expr) -> bool {
    let is_widened = matches!(&bound.kind, ExprKind::Convert(inner) if inner.ty.is_integer());
    bound.ty == Type::Integer(16) && bound.as_integer().is_none() && !is_widened
}

impl<'t, 'a> Expressions<'t, 'a> {
    pub fn new(typer: &'t mut Typer<'a>, scope: ScopeId) -> Self {
        Expressions { typer, scope, constructs: Vec::new(), calls_variants: true }
    }

    pub fn names(&self) -> &'a Names<'a> {
        self.typer.names
    }

    pub fn program(&self) -> &Program {
        &self.typer.program
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.typer.program.symbols[id]
    }

    pub fn symbol_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.typer.program.symbols[id]
    }

    pub fn expr(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let span = written.span;
        match &written.kind {
            ast::ExprKind::Integer(literal) => self.integer_literal(literal, Sign::Plus, span),
            ast::ExprKind::Real(literal) => self.real_literal(literal, span),
            ast::ExprKind::Logical(literal) => self.logical_literal(literal, span),
            ast::ExprKind::Boz(bits) => Ok(boz_literal(*bits, span)),
            ast::ExprKind::Text(text, None) | ast::ExprKind::Hollerith(text) => Ok(text_literal(text, span)),
            ast::ExprKind::Text(text, Some(kind)) => self.text_of_kind(text, kind, span),
            ast::ExprKind::Coindexed(coarray, image) => self.coindexed(coarray, image, span),
            ast::ExprKind::Conditional(parts) => self.conditional(parts, span),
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
                let (first, second) = (self.value(left)?, self.value(right)?);
                let (first_type, second_type) = (first.ty, second.ty);
                let first = self.hollerith_as(left, first, second_type)?;
                let second = self.hollerith_as(right, second, first_type)?;
                self.binary(operator, first, second, span)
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
            return fail(expr.span, format!("'{}' has no value", self.program().describe(&expr)));
        }
        self.check_one_array_part(&expr)?;
        check_has_rank(&expr)?;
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
            let found = if expr.rank > 0 { "an array".into() } else { self.program().describe_type(expr.ty) };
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
        if expr.ty == ty || !(ty.is_plain() || ty.is_character()) {
            return expr;
        }
        self.folded(Expr { ty, rank: expr.rank, span: expr.span, kind: ExprKind::Convert(Box::new(expr)) })
    }

    /// Converts as intrinsic assignment does.
    pub fn assignable(&self, expr: Expr, ty: Type) -> Fallible<Expr> {
        if let (Some(bits), Type::Integer(kind) | Type::Real(kind)) = (expr.as_boz(), ty) {
            let value = self.program().decode(&bits.to_le_bytes()[..kind.into()], ty).expect("any bits are a number");
            return Ok(Expr::scalar(ExprKind::Constant(value), ty, expr.span));
        }
        if !(self.program().is_compatible(ty, expr.ty)
            || (expr.ty.is_numeric() && ty.is_numeric())
            || (expr.ty.is_logical() && ty.is_logical())
            || (expr.ty.is_character() && ty.is_character()))
        {
            return fail(
                expr.span,
                format!(
                    "cannot convert {} to {}",
                    self.program().describe_type(expr.ty),
                    self.program().describe_type(ty)
                ),
            );
        }
        if expr.as_constant().is_some_and(|value| fortile_fold::converted(value, ty).is_err()) {
            return fail(expr.span, format!("this value does not fit {}", self.program().describe_type(ty)));
        }
        Ok(self.convert(expr, ty))
    }

    /// The same, with the old extension that mixes integers and logicals. Zero is false, and true is one.
    pub fn loosely_assignable(&self, expr: Expr, ty: Type) -> Fallible<Expr> {
        if expr.ty.is_truth_as_number(ty) { Ok(self.convert(expr, ty)) } else { self.assignable(expr, ty) }
    }

    pub fn loop_control(&mut self, written: &ast::LoopControl, variable: SymbolId) -> Fallible<LoopControl> {
        let (ty, span) = (self.symbol(variable).data_type(), written.variable.span);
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
        if let Some(wide) = [&lower, &upper, &step].into_iter().find(|bound| may_exceed_64_bits(bound)) {
            return unsupported(wide.span, "a bound of 128 bits, other than in a plain 'do' loop");
        }
        Ok(LoopControl { variable, lower, upper, step, span })
    }
}
