//! The directives and clauses that choose and make allocators.

use super::clauses::expression;
use super::*;
use crate::analyser::Analyser;
use fortile_source::{Fallible, fail};
use fortile_syntax::ast;

impl Analyser<'_> {
    /// The allocator and the alignment that an `allocate` directive gives.
    fn allocator_and_alignment(&mut self, directive: &Directive) -> Fallible<[Expr; 2]> {
        let clauses = self.checked_clauses(directive)?;
        Ok([(ClauseKind::Allocator, 0), (ClauseKind::Align, 1)].map(|(kind, default)| {
            let given = clauses.iter().find(|clause| clause.kind == kind);
            given.map_or(Expr::integer(default, Type::INDEX, directive.span), |clause| clause.values[0].clone())
        }))
    }

    pub(super) fn allocate_directive(&mut self, directive: &Directive, list: &[Item]) -> Fallible {
        let allocator = self.allocator_and_alignment(directive)?;
        for item in self.variables(list)? {
            let id = item.root().expect("a whole variable");
            if self.symbol(id).has(Attrs::INDIRECT) {
                return fail(
                    item.span,
                    "for this variable the directive stands directly before its allocate statement",
                );
            }
            if self.owners[&id] != self.scope || self.symbol(id).has(Attrs::DUMMY | Attrs::RESULT | Attrs::EQUIVALENCED)
            {
                return fail(item.span, "only a local variable of this scope can be given an allocator");
            }
            self.symbol_mut(id).allocator = Some(Box::new(allocator.clone()));
        }
        Ok(())
    }

    /// `allocators`, or `allocate` before an allocate statement.
    pub(super) fn allocate_with(&mut self, directive: &Directive, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        self.check_clause_list(directive)?;
        let statement = body.first().map(|first| self.statement(&first.kind, first.span)).transpose()?;
        let Some(StmtKind::Allocate(mut allocate)) = statement.flatten() else {
            return fail(directive.span, format!("'{}' must be followed by an allocate statement", directive.name()));
        };
        let choices: Vec<(Vec<Expr>, [Expr; 2])> = if directive.leaves == [Leaf::Allocate] {
            vec![(self.locators(&directive.argument.concat())?, self.allocator_and_alignment(directive)?)]
        } else {
            let choice = |clause: Clause| (clause.items, [0, 1].map(|position| clause.values[position].clone()));
            self.checked_clauses(directive)?.into_iter().map(choice).collect()
        };
        allocate.allocators.resize(allocate.objects.len(), None);
        for (items, allocator) in choices {
            // With no list, it is for the objects that no other directive names.
            for own in allocate.allocators.iter_mut().filter(|own| items.is_empty() && own.is_none()) {
                *own = Some(allocator.clone());
            }
            for item in items {
                let spelling = self.program.describe(&item);
                let Some(position) =
                    allocate.objects.iter().position(|object| self.program.describe(&object.0) == spelling)
                else {
                    return fail(item.span, format!("the statement does not allocate '{spelling}'"));
                };
                allocate.allocators[position] = Some(allocator.clone());
            }
        }
        Ok(StmtKind::Allocate(allocate))
    }

    /// An allocator to be made becomes an item, with a memory space and a list of traits among the values.
    pub(super) fn uses_allocators(&mut self, clause: &mut Clause, modifiers: &[Item], list: &[Item]) -> Fallible {
        let no_traits = Expr::integer(0, Type::INDEX, clause.span);
        let (mut space, mut traits) = (no_traits.clone(), no_traits);
        for modifier in modifiers {
            match expression(modifier)?.as_call() {
                Some((name, [value])) if name.text == "memspace" => {
                    space = self.index(type_specs::expression_of(value)?)?
                }
                Some((name, [value])) if name.text == "traits" => traits = self.allocator_traits(value)?,
                _ => return fail(modifier.span, "expected 'memspace(space)' or 'traits(array)'"),
            }
        }
        for item in list {
            let (handle, traits) = match expression(item)?.as_call() {
                Some((name, [given])) => (self.integer(&name.into())?, self.allocator_traits(given)?),
                _ => (self.integer(expression(item)?)?, traits.clone()),
            };
            match handle.as_symbol() {
                Some(_) if handle.ty == Type::INDEX => {
                    clause.items.push(handle);
                    clause.values.extend([space.clone(), traits]);
                }
                None if handle.as_constant().is_some() && modifiers.is_empty() && traits.rank == 0 => {}
                _ => {
                    return fail(
                        item.span,
                        "expected a predefined allocator alone, or a variable of kind omp_allocator_handle_kind",
                    );
                }
            }
        }
        Ok(())
    }

    fn allocator_traits(&mut self, written: &ast::Arg) -> Fallible<Expr> {
        let traits = self.value(type_specs::expression_of(written)?)?;
        match traits.ty {
            Type::Derived(id) if self.program.types[id].name == "omp_alloctrait" && traits.rank == 1 => Ok(traits),
            _ => fail(traits.span, "expected an array of type omp_alloctrait"),
        }
    }
}

/// Moves the allocators that a target region makes to a construct around its body, where they are private.
pub(super) fn make_own_allocators(target: &mut Construct) {
    let (mut clauses, mut handles) = (Vec::new(), Vec::new());
    for clause in target.clauses.iter_mut().filter(|clause| clause.kind == ClauseKind::UsesAllocators) {
        let values = std::mem::take(&mut clause.values);
        for (handle, given) in clause.items.drain(..).zip(values.chunks(2)) {
            let values = given[..1 + given[1].rank].to_vec();
            clauses.push(Clause { items: vec![handle.clone()], values, ..Clause::new(clause.kind, clause.span) });
            handles.push(handle);
        }
    }
    if !handles.is_empty() {
        target.clauses.push(Clause { items: handles, ..Clause::new(ClauseKind::Private, target.span) });
        let body = std::mem::take(&mut target.body);
        target.body.push(Construct { clauses, body, ..Construct::new(Leaf::Allocators, target.span) }.at_own_span());
    }
}
