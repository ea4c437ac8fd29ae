//! The instances of parameterised types: a type of its own for each set of values of the kind parameters.
//!
//! A value holds its length parameters as components. A component whose size depends on one is stored as an
//! allocatable, so that the type has one layout for all lengths.

use super::{Typer, derived_types};
use crate::table::Progress;
use fortile_names::{EntityId, Kind};
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::Initialiser;
use fortile_tree::{Attrs, Class, Constant, DerivedType, Expr, Length, Shape, Symbol, SymbolId, Type, TypeId};
use std::collections::HashMap;

#[derive(Default)]
pub struct Instances {
    by_kinds: HashMap<(EntityId, Vec<(String, i64)>), TypeId>,
    components: HashMap<(TypeId, EntityId), SymbolId>,
}

impl<'a> Typer<'a> {
    /// As the declarations in the type see them.
    pub fn parameters_of(&self, ty: EntityId) -> &'a [EntityId] {
        let names = self.names;
        if let Kind::Type(inside) = names[ty].kind { &names[inside].parameters } else { &[] }
    }

    /// The declaration of a parameter of `definition`, which may stand in an ancestor.
    pub fn declaration_of(&self, definition: TypeId, parameter: EntityId) -> EntityId {
        self.member(definition, &self.names[parameter].name).expect("the names have checked that").1
    }

    /// Nothing for a binding, or if the type has no parameters.
    pub fn component_of_instance(&self, ty: TypeId, member: EntityId) -> Option<SymbolId> {
        self.instances.components.get(&(ty, member)).copied()
    }

    /// Does `work` while the entities have these symbols, or have none yet.
    fn with_meanings<T>(&mut self, meanings: &[(EntityId, Option<SymbolId>)], work: impl FnOnce(&mut Self) -> T) -> T {
        let swap = |typer: &mut Self, id: EntityId, meaning: Option<Progress>| match meaning {
            Some(meaning) => typer.table.progress.insert(id, meaning),
            None => typer.table.progress.remove(id),
        };
        let outer: Vec<_> = meanings.iter().map(|&(id, own)| (id, swap(self, id, own.map(Progress::Done)))).collect();
        let result = work(self);
        outer.into_iter().for_each(|(id, meaning)| drop(swap(self, id, meaning)));
        result
    }

    /// Does `work` where the parameters of the type that `declaration` stands in have the meanings that `known` have.
    fn among_parameters<T>(
        &mut self,
        declaration: EntityId,
        known: &[SymbolId],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let parameters = self.names[self.names[declaration].scope].parameters.iter().copied();
        let meanings: Vec<_> = parameters.zip(known.iter().copied().map(Some)).collect();
        self.with_meanings(&meanings, work)
    }

    /// The instance, and the values of its length parameters. `given` has an entry for each parameter.
    pub fn instance(
        &mut self,
        definition: TypeId,
        given: Vec<Option<Length>>,
        span: Span,
    ) -> Fallible<(TypeId, Vec<Length>)> {
        let (entity, names) = (self.table.type_entity(definition), self.names);
        let (mut symbols, mut kinds, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for (&parameter, given) in self.parameters_of(entity).iter().zip(given) {
            let id = self.declaration_of(definition, parameter);
            let (declared, ty) = (&names[id], self.among_parameters(id, &symbols, |this| this.type_of_entity(id))?.0);
            if !ty.is_integer() {
                return fail(declared.span, "a parameter of a type is an integer");
            }
            let value = match (given, declared.declared.initialiser) {
                (Some(given), _) => given,
                (None, Some(Initialiser::Value(default))) => {
                    let value = self
                        .among_parameters(id, &symbols, |this| this.within(declared.scope).constant_integer(default))?;
                    Length::Given(Expr::integer(value, Type::INDEX, span))
                }
                (None, _) => return fail(span, format!("the parameter '{}' needs a value", declared.name)),
            };
            let symbol = self.new_variable(&declared.name, ty, declared.span);
            if declared.has(Attrs::KIND_PARAMETER) {
                let constant =
                    value.given().and_then(|value| self.within(declared.scope).constant(value).ok()?.as_integer());
                let Some(constant) = constant else {
                    return fail(span, format!("the kind parameter '{}' needs a constant", declared.name));
                };
                self.program.symbols[symbol].class = Class::Constant(Constant::Integer(constant.into()));
                kinds.push((declared.name.clone(), constant));
            } else {
                lengths.push(value);
            }
            symbols.push(symbol);
        }
        match self.instances.by_kinds.get(&(entity, kinds.clone())) {
            Some(&known) => Ok((known, lengths)),
            None => Ok((self.instantiate(entity, kinds, &symbols)?, lengths)),
        }
    }

    fn instantiate(&mut self, entity: EntityId, kinds: Vec<(String, i64)>, symbols: &[SymbolId]) -> Fallible<TypeId> {
        let (names, Kind::Type(inside)) = (self.names, &self.names[entity].kind) else { unreachable!("it is a type") };
        let is_length = |&id: &SymbolId| matches!(self.program.symbols[id].class, Class::Variable);
        let (name, lengths) = (names[entity].name.clone(), symbols.iter().copied().filter(is_length).collect());
        let ty = self.program.types.alloc(DerivedType {
            name,
            alignment: 1,
            kinds: kinds.clone(),
            lengths,
            ..DerivedType::default()
        });
        self.table.type_entities.insert(ty, entity);
        self.instances.by_kinds.insert((entity, kinds.clone()), ty);
        let parameters = self.parameters_of(entity).iter().copied().zip(symbols.iter().copied().map(Some));
        let meanings: Vec<_> = parameters.chain(names.components(*inside).map(|id| (id, None))).collect();
        let outcome = self.with_meanings(&meanings, |this| {
            for id in names.components(*inside) {
                let component = this.symbol(id)?;
                this.store_for_any_lengths(ty, component)?;
                this.instances.components.insert((ty, id), component);
            }
            derived_types::lay_out(this, entity, *inside, ty)
        });
        if outcome.is_err() {
            self.instances.by_kinds.remove(&(entity, kinds));
        }
        outcome.map(|()| ty)
    }

    fn store_for_any_lengths(&mut self, ty: TypeId, component: SymbolId) -> Fallible {
        let (declared, lengths) = (self.program.symbols[component].clone(), &self.program.types[ty].lengths);
        let varies = |part: &Expr| lengths.iter().any(|&length| part.mentions(length));
        let sized =
            Symbol { length: declared.length.given().cloned().map_or(Length::None, Length::Given), ..declared.clone() };
        if declared.has(Attrs::LENGTH_PARAMETER) {
            self.program.symbols[component].initial = None;
        } else if sized.specification().into_iter().any(varies) {
            if declared.has(Attrs::INDIRECT) {
                return unsupported(
                    declared.span,
                    "a pointer or an allocatable whose length is a parameter of its type",
                );
            }
            let deferred = vec![Expr::integer(1, Type::INDEX, declared.span); declared.shape.rank()];
            self.program.symbols[component] = Symbol {
                shape: if deferred.is_empty() { Shape::Scalar } else { Shape::Open(deferred) },
                length: if declared.length.given().is_some_and(varies) { Length::Deferred } else { sized.length },
                attrs: declared.attrs | Attrs::ALLOCATABLE,
                initial: None,
                automatic: Some(self.program.symbols.alloc(declared.clone())),
                ..declared
            };
        }
        Ok(())
    }
}
