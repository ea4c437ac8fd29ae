//! The parameters of derived types, where a program gives them or asks for them.

use super::Expressions;
use super::calls::{Actual, arrange};
use fortile_names::{EntityId, Kind};
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, Name, TypeForm, TypeSpec};
use fortile_tree::{Attrs, Expr, ExprKind, Intrinsic, Length, SymbolId, Type, TypeId};

fn as_length(each: Vec<Length>) -> Length {
    if each.is_empty() { Length::None } else { Length::Parameters(each) }
}

impl Expressions<'_, '_> {
    /// The type that `definition` is with these parameters, if it takes any.
    pub(super) fn with_parameters(
        &mut self,
        definition: TypeId,
        args: &[Arg],
        span: Span,
    ) -> Fallible<(TypeId, Length)> {
        let (names, entity) = (self.names(), self.typer.table.type_entity(definition));
        let parameters: Vec<&str> =
            self.typer.parameters_of(entity).iter().map(|&id| names[id].name.as_str()).collect();
        if parameters.is_empty() && args.is_empty() {
            return Ok((definition, Length::None));
        }
        // Each stands for its argument by its number.
        let numbered = (0..).zip(args).map(|(number, arg)| Actual {
            keyword: arg.keyword.clone(),
            ..Expr::integer(number, Type::INDEX, arg.span).into()
        });
        let mut given = Vec::new();
        for number in arrange(&names[entity].name, &parameters, numbered.collect())? {
            given
                .push(number.and_then(|own| own.as_integer()).map(|own| self.length(&args[own as usize])).transpose()?);
        }
        self.typer.instance(definition, given, span).map(|(ty, lengths)| (ty, as_length(lengths)))
    }

    /// An extension passes its first parameters on.
    pub fn parent_type(&mut self, spec: &TypeSpec) -> Fallible<(Type, Length)> {
        let TypeForm::Named(name, _) = spec.form() else { return self.type_spec(spec) };
        let entity = self.type_entity(&name)?;
        let pass_on =
            |&id: &EntityId| ast::Expr::from(Name { text: self.names()[id].name.clone(), span: spec.span }).into();
        let args: Vec<Arg> = self.typer.parameters_of(entity).iter().map(pass_on).collect();
        let definition = self.defined_type(entity, name.span)?;
        self.with_parameters(definition, &args, spec.span).map(|(ty, length)| (Type::Derived(ty), length))
    }

    /// The type of this name, if it has parameters.
    pub(super) fn parameterised_type(&mut self, name: &Name) -> Fallible<Option<TypeId>> {
        let names = self.names();
        let found = names.specific(self.scope, &name.text).filter(|&id| matches!(names[id].kind, Kind::Type(_)));
        found
            .filter(|&id| !self.typer.parameters_of(id).is_empty())
            .map(|id| self.defined_type(id, name.span))
            .transpose()
    }

    /// Nothing unless the object's declaration fixes it.
    pub(super) fn constant_parameter(&mut self, object: &Expr, member: EntityId, span: Span) -> Fallible<Option<Expr>> {
        let (declared, Some(ty)) = (&self.names()[member], object.ty.derived()) else { return Ok(None) };
        if declared.has(Attrs::KIND_PARAMETER) {
            let mut kinds = self.program().types[ty].kinds.iter();
            let value = kinds.find(|kind| kind.0 == declared.name).expect("an instance has all its kinds").1;
            // Its own kind may be another parameter, which has no meaning here.
            let ty = self.typer.type_of_entity(member).map_or(Type::INDEX, |found| found.0);
            return Ok(Some(Expr::integer(value, ty, span)));
        }
        let lengths = &self.program().types[ty].lengths;
        let position = lengths.iter().position(|&id| self.symbol(id).name == declared.name);
        Ok(position.filter(|_| declared.has(Attrs::LENGTH_PARAMETER)).and_then(|position| {
            let value = self.symbol(object.path().next()?).length.all().get(position)?.given()?.as_integer()?;
            Some(Expr::integer(value, self.symbol(lengths[position]).data_type(), span))
        }))
    }

    /// The value of a length parameter, which all the elements of an array share.
    pub(super) fn stored_parameter(component: Expr) -> Expr {
        let (ty, span) = (component.ty, component.span);
        Expr::scalar(ExprKind::Intrinsic(Intrinsic::LengthParameter, vec![Some(component)]), ty, span)
    }

    /// The length parameters with which `object` is allocated. `written` are those in the statement's type.
    pub fn lengths_to_allocate(&mut self, object: &Expr, written: Option<&Length>) -> Fallible<Vec<Expr>> {
        if let Some(Length::Parameters(each)) = written {
            let values = each.iter().map(|length| length.given().cloned()).collect::<Option<_>>();
            return values
                .map_or_else(|| unsupported(object.span, "allocation with a parameter that is '*' or ':'"), Ok);
        }
        let (declared, mut bindings) =
            (object.whole().map_or(Length::None, |id| self.symbol(id).length.clone()), Vec::new());
        let Length::Parameters(each) = declared else { return Ok(Vec::new()) };
        if let Some(owner) = object.parent() {
            for id in self.program().length_parameters(owner.ty).to_vec() {
                let name = Name { text: self.symbol(id).name.clone(), span: object.span };
                bindings.push((id, self.component(owner.clone(), &name)?));
            }
        }
        let value = |length: &Length| match length {
            Length::Given(value) if !bindings.is_empty() => {
                Ok(Expr::scalar(ExprKind::Let(bindings.clone(), Box::new(value.clone())), value.ty, object.span))
            }
            Length::Given(value) if self.keeps_value(value) => Ok(value.clone()),
            Length::Deferred => fail(object.span, "a deferred parameter needs a type, 'source=' or 'mold='"),
            _ => {
                unsupported(object.span, "allocation with a parameter that is assumed or may have changed, and no type")
            }
        };
        each.iter().map(value).collect()
    }

    /// For a constructor: the component that holds each length parameter, with its value.
    pub(super) fn stored_lengths(&self, ty: TypeId, length: &Length, span: Span) -> Fallible<Vec<(SymbolId, Expr)>> {
        let program = self.program();
        let mut stored = Vec::new();
        for (&parameter, length) in program.types[ty].lengths.iter().zip(length.all()) {
            let Some(value) = length.given() else {
                return fail(span, "a constructor needs a value for each parameter");
            };
            let mut components = program.lineage(ty).flat_map(|owner| &program.types[owner].components);
            let holder = components.find(|&&id| self.symbol(id).name == self.symbol(parameter).name);
            stored.push((*holder.expect("each has one"), value.clone()));
        }
        Ok(stored)
    }
}
