//! Types the expressions and the list of each clause.

use crate::expressions::Expressions;
use fortile_openmp::{ClauseKind, Expected, Leaf, List, check_clause_list, check_version};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, Name};
use fortile_syntax::omp::{self as written, Details, Directive, Item};
use fortile_tree::omp::Clause;
use fortile_tree::{Attrs, Expr, ExprKind, Symbol, Type};

/// What a list may hold.
#[derive(Clone, Copy)]
pub(super) struct ListRule {
    /// The clause or directive that has the list.
    owner: &'static str,
    list: List,
    takes_named_constants: bool,
}

impl ListRule {
    pub fn of_clause(kind: ClauseKind, leaf: Leaf) -> ListRule {
        ListRule { owner: kind.name(), list: kind.list_on(leaf), takes_named_constants: kind.takes_named_constants() }
    }

    pub fn of_directive(leaf: Leaf, list: List) -> ListRule {
        ListRule { owner: leaf.name(), list, takes_named_constants: leaf == Leaf::Flush }
    }

    fn refuse<T>(self, span: Span, found: &str) -> Fallible<T> {
        let allowed = match self.list {
            List::Locators => "variables, their elements, sections and components, and common blocks",
            List::Entities => "whole variables, common blocks and procedures",
            List::Variables | List::None => "whole variables and common blocks",
        };
        let error = Diagnostic::error(span, format!("{found} cannot be in '{}'", self.owner));
        Err(error.with_help(format!("it takes {allowed}")))
    }
}

impl Expressions<'_, '_> {
    /// Checks that the directive exists in the chosen version, and takes the clauses that it is given.
    pub(super) fn check_clause_list(&self, directive: &Directive) -> Fallible {
        let Directive { leaves, clauses, span, .. } = directive;
        check_clause_list(leaves, clauses, *span)?;
        match self.typer.options.openmp {
            Some(version) if self.is_in_source() => check_version(leaves, clauses, *span, version),
            _ => Ok(()),
        }
    }

    pub(super) fn typed_clauses(&mut self, directive: &Directive) -> Fallible<Vec<Clause>> {
        directive.clauses.iter().map(|clause| self.clause(clause, directive.leaves[0])).collect()
    }

    pub(super) fn clause(&mut self, source: &written::Clause, leaf: Leaf) -> Fallible<Clause> {
        let terms = source.terms.try_map(|expected, value| self.clause_value(expected, value))?;
        let (mut clause, rule) = (Clause::new(terms, Vec::new(), source.span), ListRule::of_clause(source.kind, leaf));
        match &source.details {
            Details::Locators { iterators, mapper } => {
                clause.items = self.iterated_list(iterators, source, rule)?;
                let types: Vec<(Type, Span)> = clause.locators().iter().map(|item| (item.ty, item.span)).collect();
                if matches!(source.kind, ClauseKind::Map | ClauseKind::To | ClauseKind::From) {
                    clause.mappers = self.mappers_for(mapper.as_ref(), &types)?;
                }
            }
            Details::Reduction(identifier) => {
                clause.items = self.list(&source.items, rule)?;
                clause.reducers =
                    clause.items.iter().map(|item| self.reducer(identifier, item)).collect::<Fallible<_>>()?;
            }
            _ => clause.items = self.list(&source.items, rule)?,
        }
        Ok(clause)
    }

    fn clause_value(&mut self, expected: Expected, written: &ast::Expr) -> Fallible<Expr> {
        match expected {
            Expected::Condition => self.condition(written),
            Expected::Integer => self.index(written),
            Expected::PositiveInteger => match self.index(written)? {
                value if value.as_integer().is_some_and(|value| value < 1) => {
                    fail(written.span, "this must be positive")
                }
                value => Ok(value),
            },
            Expected::Constant(least) => match self.constant_integer(written)? {
                value if (least..=i32::MAX.into()).contains(&value) => {
                    Ok(Expr::integer(value, Type::INDEX, written.span))
                }
                _ => fail(written.span, format!("this must lie between {least} and {}", i32::MAX)),
            },
            Expected::Text => self.scalar_of(written, "default character", |ty| ty == Type::TEXT),
            Expected::AllocatorTraits => {
                let traits = self.value(written)?;
                match traits.ty {
                    Type::Derived(id) if self.program().types[id].name == "omp_alloctrait" && traits.rank == 1 => {
                        Ok(traits)
                    }
                    _ => fail(traits.span, "expected an array of type omp_alloctrait"),
                }
            }
        }
    }

    /// The items, inside an implied loop for each iterator. An iterator has a kind that holds its bounds.
    fn iterated_list(
        &mut self,
        iterators: &[ast::LoopControl],
        clause: &written::Clause,
        rule: ListRule,
    ) -> Fallible<Vec<Expr>> {
        let Some((range, inner)) = iterators.split_first() else { return self.list(&clause.items, rule) };
        let (lower, upper) = (self.integer(&range.lower)?, self.integer(&range.upper)?);
        let kind = lower.ty.kind().max(upper.ty.kind()).max(Type::INTEGER.kind());
        let variable = self.typer.new_variable(&range.variable.text, Type::Integer(kind), range.variable.span);
        let control = self.loop_control(range, variable)?;
        let items = self.binding(&[variable], |this| this.iterated_list(inner, clause, rule))?;
        Ok(vec![Expr {
            kind: ExprKind::ImpliedDo(items, Box::new(control)),
            ty: Type::Typeless,
            rank: 1,
            span: clause.span,
        }])
    }

    /// A common block stands for its members, and a named constant, where one is allowed, for nothing.
    pub(super) fn list(&mut self, list: &[Item], rule: ListRule) -> Fallible<Vec<Expr>> {
        let mut items = Vec::new();
        for item in list {
            match item {
                Item::Common(block) => items.extend(self.common_members(block)?),
                Item::Expr(written) => items.extend(self.listed_variable(written, rule)?),
            }
        }
        Ok(items)
    }

    fn common_members(&mut self, block: &Name) -> Fallible<Vec<Expr>> {
        let Some(common) = self.names().common(self.scope, block.text.trim_matches('/')) else {
            return fail(block.span, format!("there is no common block {} here", block.text));
        };
        let member = |&member: &_| self.symbol_of(member, block.span).map(|id| self.symbol_expr(id, block.span));
        common.members.iter().map(member).collect()
    }

    fn listed_variable(&mut self, written: &ast::Expr, rule: ListRule) -> Fallible<Option<Expr>> {
        let found = self.expr(written)?;
        let is_held_in_variable = |symbol: &Symbol| symbol.has(Attrs::POINTER | Attrs::DUMMY);
        if found.ty == Type::Procedure && !self.program().entity(&found).is_some_and(is_held_in_variable) {
            return rule.refuse(written.span, "a procedure");
        }
        if self.program().is_variable(&found) {
            let is_allowed = rule.list == List::Locators || found.as_symbol().is_some();
            return if is_allowed { Ok(Some(found)) } else { rule.refuse(written.span, "a part of a variable") };
        }
        match written.as_name() {
            Some(_) if rule.takes_named_constants => Ok(None),
            Some(name) => rule.refuse(written.span, &format!("the named constant '{}'", name.text)),
            None => rule.refuse(written.span, "an expression"),
        }
    }
}
