//! Types, kinds, lengths and array bounds as declarations write them.

use super::Expressions;
use fortile_source::{Diagnostic, Fallible, Lack, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue, TypeForm, TypeKeyword, TypeSpec};
use fortile_tree::{Expr, Intrinsic, Length, Shape, Type};

const MAX_RANK: usize = 15;

pub fn with_kind(category: Type, kind: i64, span: Span) -> Fallible<Type> {
    let error = match (category, kind) {
        (Type::Integer(_), 1 | 2 | 4 | 8 | 16) => return Ok(Type::Integer(kind as u8)),
        (Type::Logical(_), 1 | 2 | 4 | 8) => return Ok(Type::Logical(kind as u8)),
        (Type::Real(_), 4 | 8 | 10 | 16) => return Ok(Type::Real(kind as u8)),
        (Type::Complex(_), 4 | 8 | 10 | 16) => return Ok(Type::Complex(kind as u8)),
        (Type::Character(_), 1 | 2 | 4) => return Ok(Type::Character(kind as u8)),
        (Type::Real(_) | Type::Complex(_), 2 | 3) => Diagnostic::unsupported(span, "half precision"),
        _ => Diagnostic::error(span, format!("{kind} is not a kind of this type")),
    };
    Err(error.lacking(Lack::Kind))
}

impl Expressions<'_, '_> {
    pub fn type_spec(&mut self, spec: &TypeSpec) -> Fallible<(Type, Length)> {
        let (keyword, parameters, size) = match spec.form() {
            TypeForm::Intrinsic(keyword, parameters, size) => (keyword, parameters, size),
            TypeForm::Named(name, parameters) => {
                let ty = self.type_entity(&name)?;
                let ty = self.defined_type(ty, name.span)?;
                let (ty, length) = self.with_parameters(ty, parameters, spec.span)?;
                return Ok((if spec.is_polymorphic() { Type::Class(Some(ty)) } else { Type::Derived(ty) }, length));
            }
            TypeForm::Assumed => return Ok((Type::Typeless, Length::None)),
            TypeForm::Unlimited => return Ok((Type::Class(None), Length::None)),
            TypeForm::Like(model) => return self.type_like(model, spec),
            TypeForm::Absent => return fail(spec.span, "expected the name of a type"),
        };
        let category = match keyword {
            TypeKeyword::Integer => self.defaults().integer(),
            TypeKeyword::Byte => Type::Integer(1),
            TypeKeyword::Real => self.defaults().real(),
            TypeKeyword::Complex => self.defaults().complex(),
            TypeKeyword::DoublePrecision => Type::Real(8),
            TypeKeyword::DoubleComplex => Type::Complex(8),
            TypeKeyword::Logical => self.defaults().logical(),
            TypeKeyword::Character => return self.character_type(size.into_iter().chain(parameters), spec.span),
            TypeKeyword::Type
            | TypeKeyword::Class
            | TypeKeyword::TypeOf
            | TypeKeyword::ClassOf
            | TypeKeyword::Procedure => {
                unreachable!("these have other forms")
            }
        };
        let kind = match (parameters, size) {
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

    /// `typeof` and `classof`.
    fn type_like(&mut self, written: &ast::Expr, spec: &TypeSpec) -> Fallible<(Type, Length)> {
        let model = self.expr(written)?;
        let ty = match model.ty {
            _ if model.root().is_none() && model.as_constant().is_none() => None,
            Type::Procedure | Type::Typeless => None,
            ty if spec.is_polymorphic() => self.program().is_extensible(ty).then(|| Type::Class(ty.derived())),
            ty => Some(ty.declared()).filter(|ty| !ty.is_polymorphic()),
        };
        match (ty, self.program().entity(&model).map(|entity| &entity.length)) {
            (None, _) => fail(written.span, "expected a variable whose type can be named like this"),
            (Some(ty), Some(Length::Deferred)) => Ok((ty, Length::Deferred)),
            (Some(ty @ Type::Character(_)), _) => {
                let length = self.apply(Intrinsic::Len, &[&model], written.span)?;
                Ok((ty, Length::Given(self.convert(length, Type::INDEX))))
            }
            (Some(ty), Some(length @ Length::Parameters(_)))
                if length.all().iter().all(|own| own.given().is_some_and(|value| self.keeps_value(value))) =>
            {
                Ok((ty, length.clone()))
            }
            (Some(ty), _) if self.program().length_parameters(ty).is_empty() => Ok((ty, Length::None)),
            (Some(_), _) => unsupported(written.span, "the type of an object whose length parameters are not fixed"),
        }
    }

    /// The type that an allocation, a constructor or a guard names, of which there can be values.
    pub fn concrete_type(&mut self, spec: &TypeSpec) -> Fallible<(Type, Length)> {
        match self.type_spec(spec)? {
            (Type::Derived(id), _) if self.program().types[id].is_abstract => fail(
                spec.span,
                format!("'{}' is abstract, so no value has just that type", self.program().types[id].name),
            ),
            (Type::Class(_) | Type::Typeless, _) => fail(spec.span, "expected the name of a type"),
            found => Ok(found),
        }
    }

    fn constant_argument(&mut self, arg: &Arg) -> Fallible<i64> {
        self.constant_integer(expression_of(arg)?)
    }

    fn character_type<'p>(
        &mut self,
        parameters: impl Iterator<Item = &'p Arg>,
        span: Span,
    ) -> Fallible<(Type, Length)> {
        let (mut ty, mut length) = (Type::TEXT, Length::Given(Expr::integer(1, Type::INDEX, span)));
        for (position, parameter) in parameters.enumerate() {
            match parameter.keyword.as_ref().map_or(if position == 0 { "len" } else { "kind" }, |keyword| &keyword.text)
            {
                "len" => length = self.length(parameter)?,
                "kind" => ty = with_kind(ty, self.constant_argument(parameter)?, parameter.span)?,
                _ => return fail(parameter.span, "expected 'len=' or 'kind='"),
            }
        }
        Ok((ty, length))
    }

    pub fn length(&mut self, arg: &Arg) -> Fallible<Length> {
        match &arg.value {
            ArgValue::Star(None) => Ok(Length::Assumed),
            ArgValue::Range(None, None, None) => Ok(Length::Deferred),
            _ => Ok(Length::Given(self.index(expression_of(arg)?)?)),
        }
    }

    pub fn shape(&mut self, dimensions: &[Arg]) -> Fallible<Shape> {
        if let [Arg { value: ArgValue::AnyRank, .. }] = dimensions {
            return Ok(Shape::AssumedRank);
        }
        let (mut explicit, mut open) = (Vec::new(), Vec::new());
        for (position, dimension) in dimensions.iter().enumerate() {
            let (lower, upper) = match &dimension.value {
                ArgValue::Expr(upper) => (&None, Some(upper)),
                ArgValue::Range(lower, upper, None) => (lower, upper.as_ref()),
                ArgValue::Star(lower) => (lower, None),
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
}

pub fn expression_of(arg: &Arg) -> Fallible<&ast::Expr> {
    arg.expr().map_or_else(|| fail(arg.span, "expected an expression"), Ok)
}
