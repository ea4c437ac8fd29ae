//! Finds what a reduction's operator means for a variable.

use super::*;
use crate::analyser::Analyser;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_syntax::ast::Name;
use fortile_syntax::omp::ItemValue;

fn symbol_name(operator: &Item) -> Name {
    Name { text: format!("reduction({})", operator.text), span: operator.span }
}

impl Analyser<'_> {
    pub(super) fn directives_named(&self, name: &str) -> Vec<TypedDirective> {
        match self.lookup(name).map(|id| &self.symbol(id).class) {
            Some(Class::Directives(known)) => known.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn declare_reduction(&mut self, directive: &Directive) -> Fallible {
        let name = symbol_name(&directive.argument[0][0]);
        let mut known = self.directives_named(&name.text);
        for item in &directive.argument[1] {
            let ItemValue::Type(spec) = &item.value else { unreachable!("the parser reads types here") };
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

    pub(super) fn reducer(&mut self, operator: &Item, item: &Expr) -> Fallible<Reducer> {
        use ReductionOperator::*;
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
        if let Some(declared) = self.directives_named(&symbol_name(operator).text).iter().find(fits).cloned() {
            return self
                .within(la_arena::Idx::from_raw(declared.scope), |this| this.user_reducer(&declared))
                .map(|reducer| Reducer::Declared(Rc::new(reducer)));
        }
        let name = match self.lookup(&operator.text).map(|id| &self.symbol(id).class) {
            Some(Class::Intrinsic(renamed)) => renamed.name(),
            _ => &operator.text,
        };
        let is_ordered = matches!(item.ty, Type::Integer(_) | Type::Real(_));
        Ok(Reducer::Builtin(match name {
            "+" | "-" if item.ty.is_numeric() => Add,
            "*" if item.ty.is_numeric() => Multiply,
            "max" if is_ordered => Max,
            "min" if is_ordered => Min,
            ".and." if item.ty.is_logical() => And,
            ".or." if item.ty.is_logical() => Or,
            ".eqv." if item.ty.is_logical() => Eqv,
            ".neqv." if item.ty.is_logical() => Neqv,
            "iand" if item.ty.is_integer() => Iand,
            "ior" if item.ty.is_integer() => Ior,
            "ieor" if item.ty.is_integer() => Ieor,
            _ => {
                let error = Diagnostic::error(
                    operator.span,
                    format!("there is no reduction '{name}' for {}", self.program.describe_type(item.ty)),
                );
                return Err(error
                    .with_note(item.span, "the variable")
                    .with_help("define one with '!$omp declare reduction'"));
            }
        }))
    }

    fn user_reducer(&mut self, declared: &TypedDirective) -> Fallible<UserReducer> {
        let mut stylised = |names: [&str; 2], item: Option<&Item>| {
            self.in_construct(|this| {
                let mut variable = |name: &str| {
                    let id =
                        this.typed_variable(&Name { text: name.into(), span: declared.directive.span }, declared.ty)?;
                    this.symbol_mut(id).length =
                        if declared.ty == Type::Character { Length::Assumed } else { Length::None };
                    Ok(id)
                };
                let variables = [variable(names[0])?, variable(names[1])?];
                let Some(Item { value: ItemValue::Statement(written), span, .. }) = item else {
                    return Ok((variables, None));
                };
                Ok((variables, this.statement(written, *span)?.map(|kind| kind.at(*span))))
            })
        };
        let (combined, combiner) = stylised(["omp_out", "omp_in"], declared.directive.argument[2].first())?;
        let written = declared.directive.clauses.first().and_then(|clause| clause.sections.first()?.first());
        let (initialised, initialiser) = stylised(["omp_priv", "omp_orig"], written)?;
        let combiner = combiner
            .map_or_else(|| fail(declared.directive.span, "the combiner is an assignment or a subroutine call"), Ok)?;
        Ok(UserReducer { combined, combiner, initialised, initialiser })
    }
}
