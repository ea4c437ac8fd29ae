//! What a name means where an expression uses it.

use super::Expressions;
use crate::table::Progress;
use fortile_names::{EntityId, Kind, Provenance, ScopeId};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::Name;
use fortile_tree::{Class, Expr, ExprKind, SymbolId, TypeId};

impl Expressions<'_, '_> {
    /// The entity that the name stands for in the end.
    pub fn lookup(&self, name: &str) -> Option<EntityId> {
        self.names().lookup(self.scope, name).map(|id| self.names().ultimate(id))
    }

    /// Whether this is in the file that is being compiled, and not in a module from elsewhere.
    pub fn is_in_source(&self) -> bool {
        self.names()[self.scope].provenance == Provenance::Source
    }

    /// What is wrong with an entity that the file does not declare is an error where it is used, at `span`.
    pub fn symbol_of(&mut self, id: EntityId, span: Span) -> Fallible<SymbolId> {
        let entity = &self.names()[self.names().ultimate(id)];
        let is_foreign = self.names()[entity.scope].provenance != Provenance::Source
            || matches!(entity.kind, Kind::Ambiguous(_) | Kind::Intrinsic);
        self.typer
            .symbol(id)
            .map_err(|error| if is_foreign { Diagnostic { span, notes: Vec::new(), ..error } } else { error })
    }

    fn entity_named(&self, name: &Name) -> Fallible<EntityId> {
        self.lookup(&name.text).map_or_else(|| fail(name.span, format!("'{}' is not declared", name.text)), Ok)
    }

    pub fn named(&mut self, name: &Name) -> Fallible<Expr> {
        let (names, mut id) = (self.names(), self.entity_named(name)?);
        match names[id].kind {
            Kind::Generic(_) => match names.specific(self.scope, &name.text) {
                Some(specific) if matches!(names[specific].kind, Kind::Procedure(_)) => id = specific,
                _ => return fail(name.span, format!("'{}' is generic, so it needs arguments", name.text)),
            },
            Kind::Intrinsic if names[id].refusal.is_none() => match names.specific_intrinsic(&names[id].name) {
                Some(specific) => id = specific,
                None => {
                    return fail(name.span, format!("the intrinsic '{}' cannot be passed as an argument", name.text));
                }
            },
            _ => {}
        }
        let symbol = self.symbol_of(id, name.span)?;
        self.typer.check_own_convention(symbol, name.span)?;
        let whole = self.symbol_expr(symbol, name.span);
        match &self.symbol(symbol).class {
            Class::Constant(value) if value.extents().is_empty() => {
                Ok(Expr { kind: ExprKind::Constant(value.clone()), ..whole })
            }
            Class::Constant(_) | Class::Variable | Class::Procedure(_) => Ok(whole),
            _ => fail(name.span, format!("'{}' is not a variable, but {}", name.text, names[id].description())),
        }
    }

    pub fn variable(&mut self, name: &Name) -> Fallible<SymbolId> {
        let id = self.entity_named(name)?;
        let entity = &self.names()[id];
        match entity.kind {
            Kind::Variable | Kind::Bound | Kind::Ambiguous(_) => self.symbol_of(id, name.span),
            _ => fail(name.span, format!("'{}' is not a variable, but {}", name.text, entity.description())),
        }
    }

    /// Whether parentheses after the name hold subscripts.
    pub fn is_array(&self, name: &Name) -> bool {
        let Some(id) = self.lookup(&name.text) else { return false };
        self.names()[id].is_array()
            || self.typer.table.symbol(id).is_some_and(|symbol| self.symbol(symbol).shape.rank() > 0)
    }

    /// The procedure of this name, even if a generic name hides it.
    pub fn specific_named(&mut self, name: &Name) -> Fallible<Option<SymbolId>> {
        let names = self.names();
        let found = names.specific(self.scope, &name.text).filter(|&id| matches!(names[id].kind, Kind::Procedure(_)));
        found.map(|id| self.symbol_of(id, name.span)).transpose()
    }

    /// The type of this name, which need not be defined yet.
    pub fn type_entity(&mut self, name: &Name) -> Fallible<EntityId> {
        let names = self.names();
        let is_type = |id: EntityId| matches!(names[id].kind, Kind::Type(_));
        match names.specific(self.scope, &name.text) {
            Some(id) if is_type(id) => return Ok(id),
            Some(id) if names[id].refusal.is_some() || matches!(names[id].kind, Kind::Ambiguous(_)) => {
                self.symbol_of(id, name.span)?;
            }
            _ => {}
        }
        let known =
            names.visible_names(self.scope).filter(|other| names.specific(self.scope, other).is_some_and(is_type));
        Err(Diagnostic::error(name.span, format!("'{}' is not a derived type", name.text))
            .suggesting(&name.text, known))
    }

    pub fn defined_type(&mut self, id: EntityId, span: Span) -> Fallible<TypeId> {
        self.symbol_of(id, span).map(|_| self.typer.table.types[id])
    }

    /// A new variable with the type that its name has here, for a statement or a construct to bind.
    pub fn statement_entity(&mut self, name: &Name) -> Fallible<SymbolId> {
        let names = self.names();
        let (ty, length) = match self.lookup(&name.text).map(|id| (id, &names[id])) {
            Some((id, entity)) if matches!(entity.kind, Kind::Variable | Kind::Bound | Kind::Constant(_)) => {
                let outer = self.symbol_of(id, name.span)?;
                (self.symbol(outer).data_type(), self.symbol(outer).length.clone())
            }
            Some((id, entity)) if entity.declared.ty.is_some() => self.typer.type_of_entity(id)?,
            _ => self.typer.implicit_type(self.scope, &name.text, name.span)?,
        };
        let id = self.typer.new_variable(&name.text, ty, name.span);
        self.symbol_mut(id).length = length;
        Ok(id)
    }

    /// Enters the scope of the construct that binds the names of these variables.
    pub fn bind(&mut self, variables: &[SymbolId]) -> Outside {
        let (names, table) = (self.typer.names, &mut self.typer.table);
        let bound: Vec<&str> = variables.iter().map(|&id| self.typer.program.symbols[id].name.as_str()).collect();
        let scope =
            names.construct(self.scope, bound.iter().copied()).expect("each construct has been given its scope");
        let mut meanings = Vec::new();
        for (&variable, name) in variables.iter().zip(bound) {
            let entity = names[scope].get(name).expect("the scope has the names that lead to it");
            table.entities.insert(variable, entity);
            meanings.push((entity, table.progress.insert(entity, Progress::Done(variable))));
        }
        Outside { scope: std::mem::replace(&mut self.scope, scope), meanings }
    }

    pub fn unbind(&mut self, outside: Outside) {
        self.scope = outside.scope;
        for (entity, meaning) in outside.meanings {
            match meaning {
                Some(meaning) => self.typer.table.progress.insert(entity, meaning),
                None => self.typer.table.progress.remove(entity),
            };
        }
    }

    pub fn binding<T>(&mut self, variables: &[SymbolId], work: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.bind(variables);
        let result = work(self);
        self.unbind(outside);
        result
    }
}

/// What a construct hides while it is typed.
#[must_use]
pub struct Outside {
    scope: ScopeId,
    meanings: Vec<(EntityId, Option<Progress>)>,
}
