//! `declare mapper`, and which mappers a clause uses.

use crate::expressions::Expressions;
use fortile_names::ScopedDirective;
use fortile_openmp::{ClauseKind, Pending};
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::omp::{Argument, DeclaredMapper, Directive, MapperIdentifier};
use fortile_tree::Type;
use fortile_tree::omp::Mapper;

impl<'a> Expressions<'_, 'a> {
    pub(super) fn declare_mapper(&mut self, directive: &Directive, mapper: &DeclaredMapper) -> Fallible {
        let known = self.names().mappers(self.scope, mapper.identifier.name());
        known
            .into_iter()
            .filter(|known| std::ptr::eq(known.directive, directive))
            .try_for_each(|own| self.mapper_number(own).map(drop))
    }

    /// Types the mapper, unless that has been done.
    fn mapper_number(&mut self, ScopedDirective { directive, scope }: ScopedDirective<'a>) -> Fallible<usize> {
        if let Some(number) = self.typer.omp.mappers.iter().position(|&known| std::ptr::eq(known, directive)) {
            return Ok(number);
        }
        let Argument::Mapper(mapper) = &directive.argument else { unreachable!("it declares a mapper") };
        let mut inside = self.typer.within(scope);
        let (ty @ Type::Derived(_), _) = inside.type_spec(&mapper.ty)? else {
            return fail(directive.span, "only a derived type can have a mapper");
        };
        // It has its number before its clauses are typed, since they may use it.
        let (number, variable) = (
            inside.typer.omp.mappers.len(),
            inside.typer.new_variable(&mapper.variable.text, ty, mapper.variable.span),
        );
        inside.typer.omp.mappers.push(directive);
        inside.typer.program.mappers.push(Mapper { variable, clauses: Vec::new() });
        let typed = inside.binding(&[variable], |this| this.typed_clauses(directive))?;
        let mut clauses = Pending::new(directive.leaves[0], &typed);
        self.typer.program.mappers[number].clauses = clauses.take(ClauseKind::Map).into_iter().cloned().collect();
        clauses.finish().map(|()| number)
    }

    fn mappers_named(&mut self, identifier: &MapperIdentifier) -> Fallible<Vec<usize>> {
        self.names().mappers(self.scope, identifier.name()).into_iter().map(|known| self.mapper_number(known)).collect()
    }

    pub(super) fn default_mappers(&mut self) -> Fallible<Vec<usize>> {
        self.mappers_named(&MapperIdentifier::Default(Span::default()))
    }

    /// Those that a `mapper` modifier names, of which the type of each item needs one, and then the default ones.
    pub(super) fn mappers_for(
        &mut self,
        modifier: Option<&MapperIdentifier>,
        items: &[(Type, Span)],
    ) -> Fallible<Vec<usize>> {
        let Some(identifier @ MapperIdentifier::Name(name)) = modifier else { return self.default_mappers() };
        let chosen = self.mappers_named(identifier)?;
        match items.iter().find(|item| !chosen.iter().any(|&number| self.program().mapped_type(number) == item.0)) {
            Some(_) if chosen.is_empty() => fail(name.span, "no such mapper is declared"),
            Some(&(ty, span)) => {
                fail(span, format!("mapper({}) is not for {}", name.text, self.program().describe_type(ty)))
            }
            None => Ok([chosen, self.default_mappers()?].concat()),
        }
    }
}
