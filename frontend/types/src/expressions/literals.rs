//! Literal constants, each rounded once for its kind.

use super::Expressions;
use super::type_specs::with_kind;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{Literal, Name};
use fortile_tree::constant::{Real, Text, fits_integer, integer_from_bits};
use fortile_tree::{Constant, Expr, ExprKind, Intrinsic, Type};

/// A minus sign is taken with its digits, since the least integer of a kind has no positive counterpart.
#[derive(Clone, Copy)]
pub enum Sign {
    Plus,
    Minus,
}

fn literal(value: Constant, ty: Type, span: Span) -> Expr {
    Expr::scalar(ExprKind::Constant(value), ty, span)
}

pub fn text_literal(text: &[u8], span: Span) -> Expr {
    literal(Constant::Text(text.into()), Type::TEXT, span)
}

/// It takes a type from where it is used.
pub fn boz_literal(bits: u128, span: Span) -> Expr {
    literal(Constant::Integer(bits.cast_signed()), Type::Typeless, span)
}

impl Expressions<'_, '_> {
    fn literal_type(&mut self, written: &Literal, default: Type, span: Span) -> Fallible<Type> {
        written.kind.as_ref().map_or(Ok(default), |kind| self.of_kind(kind, default, span))
    }

    fn of_kind(&mut self, kind: &str, default: Type, span: Span) -> Fallible<Type> {
        if kind.is_empty() {
            return fail(span, "expected a kind after '_'");
        }
        let kind = kind.parse().or_else(|_| self.constant_integer(&Name { text: kind.into(), span }.into()))?;
        with_kind(default, kind, span)
    }

    fn does_not_fit(&self, ty: Type, span: Span) -> Diagnostic {
        Diagnostic::error(span, format!("this number does not fit {}", self.program().describe_type(ty)))
    }

    pub fn text_of_kind(&mut self, text: &[u8], kind: &str, span: Span) -> Fallible<Expr> {
        let ty = self.of_kind(kind, Type::TEXT, span)?;
        if ty == Type::TEXT {
            return Ok(text_literal(text, span));
        }
        // An escape may have given a byte that is no UTF-8.
        let chunks = text.utf8_chunks();
        let codes =
            chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| byte.into())));
        Ok(literal(Constant::Text(Text::from_codes(codes.map(u32::from), ty.kind())), ty, span))
    }

    pub fn logical_literal(&mut self, written: &Literal, span: Span) -> Fallible<Expr> {
        let ty = self.literal_type(written, self.defaults().logical(), span)?;
        Ok(literal(Constant::Logical(written.digits == ".true."), ty, span))
    }

    pub fn integer_literal(&mut self, written: &Literal, sign: Sign, span: Span) -> Fallible<Expr> {
        let ty = self.literal_type(written, self.defaults().integer(), span)?;
        let value = written.digits.parse().ok().and_then(|magnitude| match sign {
            Sign::Plus => 0_i128.checked_add_unsigned(magnitude),
            Sign::Minus => 0_i128.checked_sub_unsigned(magnitude),
        });
        match value {
            Some(value) if fits_integer(value, ty.kind()) => Ok(literal(Constant::Integer(value), ty, span)),
            Some(value) if self.typer.options.literals_wrap => {
                Ok(literal(Constant::Integer(integer_from_bits(value as u128, ty.kind())), ty, span))
            }
            _ => Err(self.does_not_fit(ty, span).with_help("a larger kind is written as in 10000000000_8")),
        }
    }

    pub fn real_literal(&mut self, written: &Literal, span: Span) -> Fallible<Expr> {
        let default = Type::Real(match written.digits.chars().find(char::is_ascii_alphabetic) {
            Some('q') => 16,
            Some('d') => 8,
            _ => self.defaults().real,
        });
        let ty = self.literal_type(written, default, span)?;
        match Real::parse(&written.digits.replace(['d', 'q'], "e"), ty.kind()) {
            Some(value) if value.is_finite() => Ok(literal(Constant::Real(value), ty, span)),
            _ => Err(self.does_not_fit(ty, span)),
        }
    }

    pub fn complex_literal(&self, parts: [Expr; 2], span: Span) -> Fallible<Expr> {
        let is_wrong = |part: &&Expr| part.rank > 0 || !matches!(part.ty, Type::Integer(_) | Type::Real(_));
        if let Some(wrong) = parts.iter().find(is_wrong) {
            return fail(wrong.span, "a part of a complex constant is a scalar integer or real");
        }
        let real_kinds = parts.iter().filter(|part| !part.ty.is_integer()).map(|part| part.ty.kind());
        let kind = real_kinds.max().unwrap_or(self.defaults().real);
        let args = parts.into_iter().chain([Expr::integer(kind.into(), Type::INTEGER, span)]).map(Some).collect();
        Ok(self.folded(Expr::scalar(ExprKind::Intrinsic(Intrinsic::Cmplx, args), Type::Complex(kind), span)))
    }
}
