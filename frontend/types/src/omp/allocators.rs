//! The directives and clauses that choose and make allocators.

use super::clauses::ListRule;
use crate::body::Body;
use crate::expressions::Expressions;
use fortile_openmp::{ClauseKind, Leaf, List, Pending, Placement, Terms};
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast;
use fortile_syntax::omp::Directive;
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Attrs, Expr, StmtKind, Type};

/// Objects, with their allocator and their alignment.
type Choice = (Vec<Expr>, [Expr; 2]);

fn or_defaults(allocator: Option<&Expr>, alignment: Option<&Expr>, span: Span) -> [Expr; 2] {
    [(allocator, 0), (alignment, 1)]
        .map(|(given, default)| given.cloned().unwrap_or(Expr::integer(default, Type::INDEX, span)))
}

fn process_allocator_and_align(clauses: &mut Pending<Clause>, span: Span) -> [Expr; 2] {
    let mut given = |kind: ClauseKind| clauses.take_one(kind)?.terms.value();
    or_defaults(given(ClauseKind::Allocator), given(ClauseKind::Align), span)
}

fn process_allocate(clauses: &mut Pending<Clause>) -> Vec<Choice> {
    clauses.take_with(|clause| {
        let Terms::Allocate(Placement { allocator, alignment }) = &clause.terms else { return None };
        Some((clause.items.clone(), or_defaults(allocator.as_ref(), alignment.as_ref(), clause.span)))
    })
}

impl Expressions<'_, '_> {
    /// What `allocate` or `allocators` asks for.
    fn choices(&mut self, directive: &Directive, list: List) -> Fallible<Vec<Choice>> {
        let (leaf, typed) = (directive.leaves[0], self.typed_clauses(directive)?);
        let mut clauses = Pending::new(leaf, &typed);
        let choices = if leaf == Leaf::Allocate {
            let objects = self.list(directive.list(), ListRule::of_directive(leaf, list))?;
            vec![(objects, process_allocator_and_align(&mut clauses, directive.span))]
        } else {
            process_allocate(&mut clauses)
        };
        clauses.finish().map(|()| choices)
    }

    pub(super) fn allocate_directive(&mut self, directive: &Directive) -> Fallible {
        let (items, allocator) = self.choices(directive, List::Variables)?.remove(0);
        if items.is_empty() {
            return fail(directive.span, "'allocate' needs an argument in parentheses");
        }
        for item in items {
            let id = item.root().expect("a whole variable");
            if self.symbol(id).has(Attrs::INDIRECT) {
                return fail(
                    item.span,
                    "for this variable the directive stands directly before its allocate statement",
                );
            }
            if !self.declares(id) || self.symbol(id).has(Attrs::DUMMY | Attrs::RESULT | Attrs::EQUIVALENCED) {
                return fail(item.span, "only a local variable of this scope can be given an allocator");
            }
            self.symbol_mut(id).allocator = Some(Box::new(allocator.clone()));
        }
        Ok(())
    }
}

impl Body<'_, '_> {
    /// `allocators`, or `allocate` before an allocate statement.
    pub(super) fn allocate_with(&mut self, directive: &Directive, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        self.exprs.check_clause_list(directive)?;
        let statement = body.first().map(|first| self.statement(&first.kind, first.span)).transpose()?;
        let Some(StmtKind::Allocate(mut allocate)) = statement.flatten() else {
            return fail(directive.span, format!("'{}' must be followed by an allocate statement", directive.name()));
        };
        allocate.allocators.resize(allocate.objects.len(), None);
        for (items, allocator) in self.exprs.choices(directive, List::Locators)? {
            // With no list, it is for the objects that no other directive names.
            for own in allocate.allocators.iter_mut().filter(|own| items.is_empty() && own.is_none()) {
                *own = Some(allocator.clone());
            }
            for item in items {
                let Some(position) = allocate.objects.iter().position(|object| object.0.is_same_as(&item)) else {
                    let spelling = self.program().describe(&item);
                    return fail(item.span, format!("the statement does not allocate '{spelling}'"));
                };
                allocate.allocators[position] = Some(allocator.clone());
            }
        }
        Ok(StmtKind::Allocate(allocate))
    }
}

/// Moves `uses_allocators` to a construct around the body of a target region, where the allocators are private.
pub(super) fn make_own_allocators(target: &mut Construct) {
    // A predefined allocator is a named constant, which leaves the list empty. It needs no making.
    let is_predefined = |clause: &Clause| clause.items.is_empty() && clause.terms.values().is_empty();
    let uses = target.clauses.extract_if(.., |clause| clause.kind() == ClauseKind::UsesAllocators);
    let clauses: Vec<Clause> = uses.filter(|clause| !is_predefined(clause)).collect();
    if !clauses.is_empty() {
        let handles = clauses.iter().flat_map(|clause| clause.items.clone()).collect();
        target.clauses.push(Clause::implicit(Terms::Private, handles, target.span));
        let body = std::mem::take(&mut target.body);
        target.body.push(Construct { clauses, body, ..Construct::new(Leaf::Allocators, target.span) }.at_own_span());
    }
}
