//! `declare mapper`, and which mappers a clause uses.

use crate::analyser::Analyser;
use fortile_openmp::{ClauseKind, Pending};
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::omp::{DeclaredMapper, Directive, MapperIdentifier};
use fortile_tree::omp::{Mapper, TypedDirective};
use fortile_tree::{Class, Expr, Type};
use std::rc::Rc;

impl Analyser<'_> {
    pub(super) fn declare_mapper(&mut self, directive: &Directive, mapper: &DeclaredMapper) -> Fallible {
        let (ty, length) = self.type_spec(&mapper.ty)?;
        if !matches!(ty, Type::Derived(_)) {
            return fail(directive.span, "only a derived type can have a mapper");
        }
        let (name, directive) = (mapper.identifier.symbol_name(), Rc::new(directive.clone()));
        let declared = TypedDirective { ty, length, directive: directive.clone(), scope: self.scope.into_raw() };
        let known = [vec![declared], self.directives_named(&name.text)].concat();
        let id = self.new_symbol(&name, Class::Directives(known));
        self.current().names.insert(name.text, id);
        self.in_construct(|this| {
            // It has its number before its clauses are typed, since they may use it.
            let (number, variable) = (this.omp.mappers.len(), this.typed_variable(&mapper.variable, ty)?);
            this.omp.mappers.push(directive.clone());
            this.program.mappers.push(Mapper { variable, clauses: Vec::new() });
            let typed = this.typed_clauses(&directive)?;
            let mut clauses = Pending::new(directive.leaves[0], &typed);
            this.program.mappers[number].clauses = clauses.take(ClauseKind::Map).into_iter().cloned().collect();
            clauses.finish()
        })
    }

    fn mappers_named(&self, identifier: &MapperIdentifier) -> Vec<usize> {
        let number = |declared: &TypedDirective| {
            self.omp.mappers.iter().position(|known| Rc::ptr_eq(known, &declared.directive))
        };
        self.directives_named(&identifier.symbol_name().text).iter().filter_map(number).collect()
    }

    pub(super) fn default_mappers(&self) -> Vec<usize> {
        self.mappers_named(&MapperIdentifier::Default(Span::default()))
    }

    /// Those that a `mapper` modifier names, of which each item needs one, and then the default ones.
    pub(super) fn mappers_for(&self, modifier: Option<&MapperIdentifier>, items: &[Expr]) -> Fallible<Vec<usize>> {
        let Some(identifier @ MapperIdentifier::Name(name)) = modifier else { return Ok(self.default_mappers()) };
        let chosen = self.mappers_named(identifier);
        let has_one = |item: &&Expr| chosen.iter().any(|&number| self.program.mapped_type(number) == item.ty);
        match items.iter().find(|item| !has_one(item)) {
            Some(_) if chosen.is_empty() => fail(name.span, "no such mapper is declared"),
            Some(item) => {
                fail(item.span, format!("mapper({}) is not for {}", name.text, self.program.describe_type(item.ty)))
            }
            None => Ok([chosen, self.default_mappers()].concat()),
        }
    }
}
