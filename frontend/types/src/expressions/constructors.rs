//! Array and structure constructors.

use super::Expressions;
use super::calls::{Actual, arrange};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast;
use fortile_tree::{Attrs, Constant, Expr, ExprKind, Length, SymbolId, Type, TypeId};

impl Expressions<'_, '_> {
    /// An item of an array constructor or a data statement, where an implied do has a variable of its own.
    pub fn constructor_item(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let ast::ExprKind::ImpliedDo(items, control) = &written.kind else { return self.value(written) };
        let variable = self.statement_entity(&control.variable)?;
        let control = self.loop_control(control, variable)?;
        let items: Vec<Expr> = self.binding(&[variable], |this| {
            items.iter().map(|item| this.constructor_item(item)).collect::<Fallible<_>>()
        })?;
        Ok(Expr { ty: items[0].ty, rank: 1, span: written.span, kind: ExprKind::ImpliedDo(items, Box::new(control)) })
    }

    pub(super) fn array_constructor(
        &mut self,
        spec: Option<&ast::TypeSpec>,
        written: &[ast::Expr],
        span: Span,
    ) -> Fallible<Expr> {
        let items: Vec<Expr> = written.iter().map(|item| self.constructor_item(item)).collect::<Fallible<_>>()?;
        let (ty, length) = match (spec, items.first()) {
            (Some(spec), _) => self.concrete_type(spec)?,
            (None, Some(first)) if first.ty == Type::Class(None) || self.is_abstract(first.ty.declared()) => {
                return fail(first.span, "an array constructor cannot be of class(*) or of an abstract type");
            }
            (None, Some(first)) => {
                (if first.ty == Type::Typeless { self.defaults().integer() } else { first.ty.declared() }, Length::None)
            }
            (None, None) => return fail(span, "an empty array constructor needs a type, as in [integer ::]"),
        };
        let length = match length {
            Length::None | Length::Parameters(_) => None,
            Length::Given(length) => Some(Box::new(length)),
            Length::Assumed | Length::Deferred => {
                return fail(span, "the length of an array constructor is an expression, not '*' or ':'");
            }
        };
        let first_length =
            items.first().and_then(|first| self.program().static_length(first)).filter(|_| spec.is_none());
        if let Some(other) =
            items.iter().find(|item| first_length.zip(self.program().static_length(item)).is_some_and(|(a, b)| a != b))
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
            _ if converts || item.ty == Type::Typeless || self.program().same_type(item.ty.declared(), ty) => {
                self.assignable(item, ty)
            }
            _ => fail(
                item.span,
                format!(
                    "this is {} in an array of {}",
                    self.program().describe_type(item.ty),
                    self.program().describe_type(ty)
                ),
            ),
        }
    }

    pub fn structure_constructor(
        &mut self,
        definition: TypeId,
        parameters: &[ast::Arg],
        mut actuals: Vec<Actual>,
        span: Span,
    ) -> Fallible<Expr> {
        let (id, length) = self.with_parameters(definition, parameters, span)?;
        // Each compiler has its own name for the one component of a C address.
        if !self.is_in_source() && self.program().is_c_address(Type::Derived(id)) {
            actuals.iter_mut().for_each(|actual| actual.keyword = None);
        }
        if self.is_abstract(Type::Derived(id)) {
            return fail(span, format!("'{}' is abstract, so it has no constructor", self.program().types[id].name));
        }
        let mut listed = self.program().listed_components(Type::Derived(id));
        for &component in &listed {
            if self.symbol(component).has(Attrs::POINTER) {
                self.typer.complete_component(component).map_err(|error| Diagnostic { span, ..error })?;
            }
        }
        let program = self.program();
        let children = program.lineage(id).filter(|&ty| program.types[ty].parent.is_some());
        let mut parents: Vec<SymbolId> = children.map(|ty| program.types[ty].components[0]).collect();
        // Compilers take a parent's value in the place of its components, even without a keyword.
        if let Some(first) = actuals.first().filter(|first| first.keyword.is_none()).map(|first| first.value.ty)
            && !listed.first().is_some_and(|&own| program.is_compatible(self.symbol(own).data_type(), first))
            && let Some(position) = parents.iter().position(|&parent| self.symbol(parent).ty == Some(first.declared()))
        {
            listed.splice(..program.listed_components(first).len(), [parents.remove(position)]);
        }
        let unnamed = actuals.iter().take_while(|actual| actual.keyword.is_none()).count();
        let taken: Vec<SymbolId> =
            listed.iter().copied().chain(parents.into_iter().filter(|_| unnamed <= listed.len())).collect();
        let names: Vec<&str> = taken.iter().map(|&component| self.symbol(component).name.as_str()).collect();
        let values = arrange(&program.types[id].name, &names, actuals)?;
        let mut given: Vec<_> = taken.into_iter().zip(values).filter_map(|(id, value)| Some((id, value?))).collect();
        given.extend(self.stored_lengths(id, &length, span)?);
        let structure = self.structure(id, &mut given, span)?;
        match given.first() {
            Some((id, value)) => {
                fail(value.span, format!("'{}' has a value already, in its parent", self.symbol(*id).name))
            }
            None => Ok(structure),
        }
    }

    /// Takes from `all` the values that it uses.
    fn structure(&self, id: TypeId, all: &mut Vec<(SymbolId, Expr)>, span: Span) -> Fallible<Expr> {
        let mut values = Vec::new();
        for &component in &self.program().types[id].components {
            let given = all.iter().position(|given| given.0 == component).map(|position| all.remove(position).1);
            if let (None, true, Some(parent)) =
                (&given, self.symbol(component).has(Attrs::PARENT), self.program().types[id].parent)
            {
                values.push(self.structure(parent, all, span)?);
                continue;
            }
            if !self.symbol(component).has(Attrs::LENGTH_PARAMETER) {
                given.iter().try_for_each(|value| self.check_accessible(component, value.span))?;
            }
            let symbol = self.symbol(self.symbol(component).automatic.unwrap_or(component));
            let (ty, rank) = (symbol.data_type(), symbol.shape.rank());
            let default = symbol.initial.clone().or((symbol.has(Attrs::ALLOCATABLE)
                || !self.is_in_source()
                || self.program().needs_initialisation(ty))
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
                (None, Some(Constant::Target(target))) => target.designator.clone(),
                (None, Some(Constant::Null)) if symbol.has(Attrs::POINTER) => {
                    Expr { kind: ExprKind::Constant(Constant::Null), ty, rank, span }
                }
                (None, Some(value)) => Expr { rank: value.extents().len(), kind: ExprKind::Constant(value), ty, span },
                (None, None) => return fail(span, format!("the component '{}' needs a value", symbol.name)),
            });
        }
        Ok(self.folded(Expr::scalar(ExprKind::Structure(values), Type::Derived(id), span)))
    }

    /// A constant is refused here, since folding would hide that it was meant for a pointer.
    fn pointer_target(&self, target: Expr) -> Fallible<Expr> {
        if !self.program().is_variable(&target) && target.ty != Type::Procedure {
            return fail(target.span, "a pointer component takes a target, another pointer or null()");
        }
        Ok(target)
    }
}
