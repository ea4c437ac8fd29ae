//! Finds what a reduction's operator means for a variable.

use crate::body::Body;
use crate::expressions::Expressions;
use fortile_names::{Kind, ScopedDirective};
use fortile_openmp::{ClauseKind, Leaf, Pending};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, Name};
use fortile_syntax::omp::{
    Argument, COMBINED, DeclaredReduction, Details, Directive, INITIALISED, ReductionIdentifier,
};
use fortile_tree::omp::{Reducer, ReductionOperator, UserReducer};
use fortile_tree::{Expr, Intrinsic, Length, Operator, Stmt, SymbolId, Type};
use std::rc::Rc;

/// The statement of the one clause that `declare reduction` takes.
fn process_initializer(directive: &Directive) -> Fallible<Option<&ast::Stmt>> {
    let mut clauses = Pending::new(Leaf::DeclareReduction, &directive.clauses);
    let statement = match clauses.take_one(ClauseKind::Initializer).map(|clause| &clause.details) {
        Some(Details::Initialiser(statement)) => Some(&**statement),
        _ => None,
    };
    clauses.finish().map(|()| statement)
}

fn builtin_operator(operator: &Operator, ty: Type) -> Option<ReductionOperator> {
    match operator {
        Operator::Add | Operator::Subtract if ty.is_numeric() => Some(ReductionOperator::Add),
        Operator::Multiply if ty.is_numeric() => Some(ReductionOperator::Multiply),
        Operator::And if ty.is_logical() => Some(ReductionOperator::And),
        Operator::Or if ty.is_logical() => Some(ReductionOperator::Or),
        Operator::Eqv if ty.is_logical() => Some(ReductionOperator::Eqv),
        Operator::Neqv if ty.is_logical() => Some(ReductionOperator::Neqv),
        _ => None,
    }
}

fn builtin_function(function: Intrinsic, ty: Type) -> Option<ReductionOperator> {
    match (function, ty) {
        (Intrinsic::Max, Type::Integer(_) | Type::Real(_)) => Some(ReductionOperator::Max),
        (Intrinsic::Min, Type::Integer(_) | Type::Real(_)) => Some(ReductionOperator::Min),
        (Intrinsic::Iand, Type::Integer(_)) => Some(ReductionOperator::Iand),
        (Intrinsic::Ior, Type::Integer(_)) => Some(ReductionOperator::Ior),
        (Intrinsic::Ieor, Type::Integer(_)) => Some(ReductionOperator::Ieor),
        _ => None,
    }
}

impl Expressions<'_, '_> {
    /// Its statements are typed where it is used, for the type that is reduced there.
    pub(super) fn declare_reduction(&mut self, directive: &Directive, reduction: &DeclaredReduction) -> Fallible {
        reduction.types.iter().try_for_each(|spec| self.type_spec(spec).map(drop))?;
        process_initializer(directive).map(drop)
    }

    pub(super) fn reducer(&mut self, identifier: &ReductionIdentifier, item: &Expr) -> Fallible<Reducer> {
        let name = identifier.name();
        self.check_has_size(item)?;
        self.check_definable(item)?;
        if item.path().count() > 1 || item.has_vector_subscript() {
            return fail(item.span, "only a variable, an element or a section can be reduced");
        }
        for declared in self.names().reductions(self.scope, &name.text) {
            if let Some(reducer) = self.user_reducer(declared, item)? {
                return Ok(Reducer::Declared(Rc::new(reducer)));
            }
        }
        let builtin = match identifier {
            ReductionIdentifier::Operator(operator, _) => builtin_operator(operator, item.ty),
            ReductionIdentifier::Name(name) => {
                self.reducing_intrinsic(name).and_then(|own| builtin_function(own, item.ty))
            }
        };
        builtin.map(Reducer::Builtin).ok_or_else(|| {
            let ty = self.program().describe_type(item.ty);
            let error =
                Diagnostic::error(name.span, format!("there is no reduction '{}' for {ty}", identifier.spelling()));
            error.with_note(item.span, "the variable").with_help("define one with '!$omp declare reduction'")
        })
    }

    fn reducing_intrinsic(&self, name: &Name) -> Option<Intrinsic> {
        use Intrinsic::{Iand, Ieor, Ior, Max, Min};
        let renamed =
            self.lookup(&name.text).map(|id| &self.names()[id]).filter(|entity| matches!(entity.kind, Kind::Intrinsic));
        let original = renamed.map_or(&name.text, |entity| &entity.name);
        [Max, Min, Iand, Ior, Ieor].into_iter().find(|function| function.name() == original)
    }

    /// Nothing if the reduction is not for the type of `item`.
    fn user_reducer(
        &mut self,
        ScopedDirective { directive, scope }: ScopedDirective,
        item: &Expr,
    ) -> Fallible<Option<UserReducer>> {
        let Argument::Reduction(reduction) = &directive.argument else { unreachable!("it declares a reduction") };
        let (mut inside, mut fits) = (self.typer.within(scope), false);
        for spec in &reduction.types {
            let (ty, length) = inside.type_spec(spec)?;
            let length = if let Length::Given(length) = length { length.as_integer() } else { None };
            let program = inside.program();
            fits |=
                program.same_type(ty, item.ty) && length.zip(program.static_length(item)).is_none_or(|(a, b)| a == b);
        }
        if !fits {
            return Ok(None);
        }
        let mut body = Body::new(inside);
        let (combined, combiner) = stylised(&mut body, COMBINED, item.ty, Some(&reduction.combiner), directive.span)?;
        let (initialised, initialiser) =
            stylised(&mut body, INITIALISED, item.ty, process_initializer(directive)?, directive.span)?;
        match combiner {
            Some(combiner) => Ok(Some(UserReducer { combined, combiner, initialised, initialiser })),
            None => fail(directive.span, "the combiner is an assignment or a subroutine call"),
        }
    }
}

/// Types a statement in a scope that has two variables of the reduction's type.
fn stylised(
    body: &mut Body,
    names: [&str; 2],
    ty: Type,
    written: Option<&ast::Stmt>,
    span: Span,
) -> Fallible<([SymbolId; 2], Option<Stmt>)> {
    let variables = names.map(|name| body.exprs.typer.new_variable(name, ty, span));
    for id in variables.into_iter().filter(|_| ty.is_character()) {
        body.exprs.symbol_mut(id).length = Length::Assumed;
    }
    let Some(written) = written else { return Ok((variables, None)) };
    let statement = body.binding(&variables, |body| body.statement(&written.kind, written.span))?;
    Ok((variables, statement.map(|kind| kind.at(written.span))))
}
