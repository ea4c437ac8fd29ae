//! Finds what a reduction's operator means for a variable.

use crate::analyser::Analyser;
use fortile_openmp::{ClauseKind, Leaf, Pending};
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::{self, Name};
use fortile_syntax::omp::{
    Argument, COMBINED, DeclaredReduction, Details, Directive, INITIALISED, ReductionIdentifier,
};
use fortile_tree::omp::{Reducer, ReductionOperator, TypedDirective, UserReducer};
use fortile_tree::{Class, Expr, Intrinsic, Length, Operator, Stmt, SymbolId, Type};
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

impl Analyser<'_> {
    pub(super) fn directives_named(&self, name: &str) -> Vec<TypedDirective> {
        match self.lookup(name).map(|id| &self.symbol(id).class) {
            Some(Class::Directives(known)) => known.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn declare_reduction(&mut self, directive: &Directive, reduction: &DeclaredReduction) -> Fallible {
        let name = reduction.identifier.symbol_name();
        let mut known = self.directives_named(&name.text);
        for spec in &reduction.types {
            let (ty, length) = self.type_spec(spec)?;
            known.insert(
                0,
                TypedDirective { ty, length, directive: Rc::new(directive.clone()), scope: self.scope.into_raw() },
            );
        }
        let id = self.new_symbol(&name, Class::Directives(known));
        self.current().names.insert(name.text, id);
        Ok(())
    }

    pub(super) fn reducer(&mut self, identifier: &ReductionIdentifier, item: &Expr) -> Fallible<Reducer> {
        let name = identifier.symbol_name();
        self.check_has_size(item)?;
        self.check_definable(item)?;
        if item.path().count() > 1 || item.has_vector_subscript() {
            return fail(item.span, "only a variable, an element or a section can be reduced");
        }
        let fits = |declared: &&TypedDirective| {
            let length = if let Length::Given(length) = &declared.length { length.as_integer() } else { None };
            self.same_type(declared.ty, item.ty)
                && length.zip(self.program.static_length(item)).is_none_or(|(a, b)| a == b)
        };
        if let Some(declared) = self.directives_named(&name.text).iter().find(fits).cloned() {
            return self
                .within(la_arena::Idx::from_raw(declared.scope), |this| this.user_reducer(&declared))
                .map(|reducer| Reducer::Declared(Rc::new(reducer)));
        }
        let builtin = match identifier {
            ReductionIdentifier::Operator(operator, _) => builtin_operator(operator, item.ty),
            ReductionIdentifier::Name(name) => {
                self.reducing_intrinsic(name).and_then(|own| builtin_function(own, item.ty))
            }
        };
        builtin.map(Reducer::Builtin).ok_or_else(|| {
            let ty = self.program.describe_type(item.ty);
            let error =
                Diagnostic::error(name.span, format!("there is no reduction '{}' for {ty}", identifier.spelling()));
            error.with_note(item.span, "the variable").with_help("define one with '!$omp declare reduction'")
        })
    }

    fn reducing_intrinsic(&self, name: &Name) -> Option<Intrinsic> {
        use Intrinsic::{Iand, Ieor, Ior, Max, Min};
        match self.lookup(&name.text).map(|id| &self.symbol(id).class) {
            Some(Class::Intrinsic(renamed)) => Some(*renamed),
            _ => [Max, Min, Iand, Ior, Ieor].into_iter().find(|function| function.name() == name.text),
        }
    }

    fn user_reducer(&mut self, declared: &TypedDirective) -> Fallible<UserReducer> {
        let directive = &declared.directive;
        let Argument::Reduction(reduction) = &directive.argument else { unreachable!("it declares a reduction") };
        let (combined, combiner) = self.stylised(declared, COMBINED, Some(&reduction.combiner))?;
        let (initialised, initialiser) = self.stylised(declared, INITIALISED, process_initializer(directive)?)?;
        match combiner {
            Some(combiner) => Ok(UserReducer { combined, combiner, initialised, initialiser }),
            None => fail(directive.span, "the combiner is an assignment or a subroutine call"),
        }
    }

    /// Types a statement in a scope that has two variables of the reduction's type.
    fn stylised(
        &mut self,
        declared: &TypedDirective,
        names: [&str; 2],
        written: Option<&ast::Stmt>,
    ) -> Fallible<([SymbolId; 2], Option<Stmt>)> {
        self.in_construct(|this| {
            let mut variable = |name: &str| {
                let id =
                    this.typed_variable(&Name { text: name.into(), span: declared.directive.span }, declared.ty)?;
                this.symbol_mut(id).length =
                    if declared.ty == Type::Character { Length::Assumed } else { Length::None };
                Ok(id)
            };
            let variables = [variable(names[0])?, variable(names[1])?];
            let Some(written) = written else { return Ok((variables, None)) };
            Ok((variables, this.statement(&written.kind, written.span)?.map(|kind| kind.at(written.span))))
        })
    }
}
