//! Types, kinds, lengths and array bounds as declarations write them.

use crate::analyser::Analyser;
use crate::*;
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue, TypeKeyword, TypeSpec};

const MAX_RANK: usize = 15;

pub fn with_kind(category: Type, kind: i64, span: Span) -> Fallible<Type> {
    match (category, kind) {
        (Type::Integer(_), 1 | 2 | 4 | 8) => Ok(Type::Integer(kind as u8)),
        (Type::Logical(_), 1 | 2 | 4 | 8) => Ok(Type::Logical(kind as u8)),
        (Type::Real(_), 4 | 8) => Ok(Type::Real(kind as u8)),
        (Type::Complex(_), 4 | 8) => Ok(Type::Complex(kind as u8)),
        (Type::Character, 1) => Ok(Type::Character),
        (Type::Real(_) | Type::Complex(_), 10 | 16) => unsupported(span, "extended and quad precision"),
        (Type::Real(_) | Type::Complex(_), 2 | 3) => unsupported(span, "half precision"),
        (Type::Integer(_), 16) => unsupported(span, "128-bit integers"),
        (Type::Character, 2 | 4) => unsupported(span, "wide characters"),
        _ => fail(span, format!("{kind} is not a kind of this type")),
    }
}

impl Analyser<'_> {
    pub fn real_kind(&self) -> u8 {
        if self.options.default_real_8 { 8 } else { 4 }
    }

    pub fn type_spec(&mut self, spec: &TypeSpec) -> Fallible<(Type, Length)> {
        let category = match spec.keyword {
            TypeKeyword::Integer => Type::INTEGER,
            TypeKeyword::Byte => Type::Integer(1),
            TypeKeyword::Real => Type::Real(self.real_kind()),
            TypeKeyword::Complex => Type::Complex(self.real_kind()),
            TypeKeyword::DoublePrecision => Type::Real(8),
            TypeKeyword::DoubleComplex => Type::Complex(8),
            TypeKeyword::Logical => Type::LOGICAL,
            TypeKeyword::Character => return Ok((Type::Character, self.character_parameters(spec)?)),
            TypeKeyword::Type => return self.derived_type_spec(spec),
            TypeKeyword::Class => return unsupported(spec.span, "polymorphism (class)"),
            TypeKeyword::Procedure => return fail(spec.span, "expected a type"),
        };
        let kind = match (&spec.parameters[..], &spec.star) {
            ([], None) => return Ok((category, Length::None)),
            ([kind], None) if kind.keyword.as_ref().is_none_or(|keyword| keyword.text == "kind") => {
                self.constant_argument(kind)?
            }
            ([], Some(size)) => {
                self.constant_argument(size)? / if matches!(category, Type::Complex(_)) { 2 } else { 1 }
            }
            _ => return fail(spec.span, "expected one kind"),
        };
        Ok((with_kind(category, kind, spec.span)?, Length::None))
    }

    fn constant_argument(&mut self, arg: &Arg) -> Fallible<i64> {
        self.constant_integer(expression_of(arg)?)
    }

    fn character_parameters(&mut self, spec: &TypeSpec) -> Fallible<Length> {
        let mut length = Length::Given(Expr::integer(1, Type::INDEX, spec.span));
        for (position, parameter) in spec.star.as_deref().into_iter().chain(&spec.parameters).enumerate() {
            match parameter.keyword.as_ref().map_or(if position == 0 { "len" } else { "kind" }, |keyword| &keyword.text)
            {
                "len" => length = self.length(parameter)?,
                "kind" => drop(with_kind(Type::Character, self.constant_argument(parameter)?, parameter.span)?),
                _ => return fail(parameter.span, "expected 'len=' or 'kind='"),
            }
        }
        Ok(length)
    }

    pub fn length(&mut self, arg: &Arg) -> Fallible<Length> {
        match &arg.value {
            ArgValue::Star(None) => Ok(Length::Assumed),
            ArgValue::Range(None, None, None) => Ok(Length::Deferred),
            _ => Ok(Length::Given(self.index(expression_of(arg)?)?)),
        }
    }

    fn derived_type_spec(&mut self, spec: &TypeSpec) -> Fallible<(Type, Length)> {
        let [arg] = &spec.parameters[..] else { return fail(spec.span, "expected the name of a type") };
        if matches!(arg.value, ArgValue::Star(None)) {
            return Ok((Type::Typeless, Length::None));
        }
        let written = expression_of(arg)?;
        let (name, parameters) = written
            .as_call()
            .or(written.as_name().map(|name| (name, &[][..])))
            .map_or_else(|| fail(arg.span, "expected the name of a type"), Ok)?;
        let keyword = match name.text.as_str() {
            "integer" => TypeKeyword::Integer,
            "real" => TypeKeyword::Real,
            "complex" => TypeKeyword::Complex,
            "logical" => TypeKeyword::Logical,
            "character" => TypeKeyword::Character,
            _ if parameters.is_empty() => return Ok((Type::Derived(self.derived_type(&name)?), Length::None)),
            _ => return unsupported(arg.span, "parameterised derived types"),
        };
        self.type_spec(&TypeSpec { keyword, parameters: parameters.to_vec(), star: None, span: spec.span })
    }

    pub fn derived_type(&self, name: &ast::Name) -> Fallible<TypeId> {
        let found = self.lookup(&name.text).map(|id| match self.symbol(id).class {
            Class::Generic(_, Some(ty)) => ty,
            _ => id,
        });
        match found.map(|id| &self.symbol(id).class) {
            Some(Class::Type(id)) => Ok(*id),
            Some(Class::Unusable(reason)) => fail(name.span, reason.clone()),
            _ => {
                let known = self.program.types.values().map(|ty| ty.name.as_str());
                Err(Diagnostic::error(name.span, format!("'{}' is not a derived type", name.text))
                    .suggesting(&name.text, known))
            }
        }
    }

    pub fn shape(&mut self, dimensions: &[Arg]) -> Fallible<Shape> {
        let (mut explicit, mut open) = (Vec::new(), Vec::new());
        for (position, dimension) in dimensions.iter().enumerate() {
            let (lower, upper) = match &dimension.value {
                ArgValue::Expr(upper) => (&None, Some(upper)),
                ArgValue::Range(lower, upper, None) => (lower, upper.as_ref()),
                ArgValue::Star(lower) if position + 1 == dimensions.len() => (lower, None),
                _ => return fail(dimension.span, "expected array bounds"),
            };
            let lower =
                lower.as_ref().map_or(Ok(Expr::integer(1, Type::INDEX, dimension.span)), |lower| self.index(lower))?;
            match (upper, &dimension.value) {
                (None, ArgValue::Range(..)) => open.push(lower),
                _ => explicit.push((lower, upper.map(|upper| self.index(upper)).transpose()?)),
            }
            if position >= MAX_RANK || !(explicit.is_empty() || open.is_empty()) {
                return fail(
                    dimension.span,
                    format!("an array has at most {MAX_RANK} dimensions, all explicit or all ':'"),
                );
            }
        }
        Ok(if open.is_empty() { Shape::Explicit(explicit) } else { Shape::Open(open) })
    }

    pub fn same_type(&self, a: Type, b: Type) -> bool {
        self.program.same_type(a, b)
    }
}

pub fn expression_of(arg: &Arg) -> Fallible<&ast::Expr> {
    arg.expr().map_or_else(|| fail(arg.span, "expected an expression"), Ok)
}
