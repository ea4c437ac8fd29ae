//! The names that OpenMP directives declare and refer to.

use super::references::Walker;
use super::{Resolver, statements};
use crate::scope::{ScopeId, ScopedDirective};
use fortile_syntax::omp::{Argument, Directive, Part, ReductionIdentifier};

pub(super) fn declare<'a>(resolver: &mut Resolver<'a, '_>, scope: ScopeId, directive: &'a Directive) {
    let own = &mut resolver.names[scope];
    let known = match &directive.argument {
        Argument::Reduction(reduction) => own.reductions.entry(reduction.identifier.name().text).or_default(),
        Argument::Mapper(mapper) => own.mappers.entry(mapper.identifier.name().into()).or_default(),
        _ => return,
    };
    known.insert(0, ScopedDirective { directive, scope });
}

pub(super) fn refer<'a>(walker: &mut Walker<'_, 'a, '_>, directive: &'a Directive) {
    directive.parts().into_iter().for_each(|one| part(walker, one));
}

fn part<'a>(walker: &mut Walker<'_, 'a, '_>, written: Part<'a>) {
    match written {
        Part::Expr(value) => walker.expr(value),
        Part::VariableOrProcedure(item) if let Some(name) = item.as_name() => walker.mention(&name),
        Part::Variable(item) | Part::VariableOrProcedure(item) => walker.actual(item),
        Part::Procedure(name) | Part::UsedReduction(ReductionIdentifier::Name(name)) => walker.mention(name),
        Part::Type(spec) => walker.type_spec(spec),
        Part::Statement(statement) => statements::statement(walker, &statement.kind),
        Part::Scope(bound, parts) => {
            walker.binding_names(&bound, |walker| parts.into_iter().for_each(|inner| part(walker, inner)))
        }
        // These have names of their own kind, which hide no others.
        Part::Common(_)
        | Part::UsedReduction(_)
        | Part::UsedMapper(_)
        | Part::DeclaredReduction(_)
        | Part::DeclaredMapper(_) => {}
    }
}
