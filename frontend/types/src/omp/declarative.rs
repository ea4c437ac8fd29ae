//! Directives of a specification part.

use super::*;
use crate::analyser::Analyser;
use crate::printer::join;
use crate::scope::ScopeKind;
use fortile_source::{Fallible, fail};
use fortile_syntax::ast::Name;
use fortile_syntax::omp::Sections;

/// Directives that may stand among declarations as well as among statements.
pub(crate) fn is_utility(directive: &Directive) -> bool {
    matches!(directive.leaves[..], [Leaf::Error | Leaf::Nothing])
}

/// The directive as a line of a module file.
pub(crate) fn spell(directive: &Directive) -> String {
    let bracketed = |sections: &Sections| match sections.is_empty() {
        true => String::new(),
        false => format!(
            "({})",
            sections.iter().map(|list| join(list, |item| item.text.clone())).collect::<Vec<_>>().join(": ")
        ),
    };
    let clauses: String = directive
        .clauses
        .iter()
        .map(|clause| format!(" {}{}", clause.kind.name(), bracketed(&clause.sections)))
        .collect();
    format!("!$omp {}{}{clauses}", directive.name(), bracketed(&directive.argument))
}

impl Analyser<'_> {
    pub(crate) fn utility_in_specification(&mut self, directive: &Directive) -> Fallible {
        match self.executable_directive(directive, &[])? {
            StmtKind::Omp(_) => fail(directive.span, "'at(execution)' cannot stand among declarations"),
            _ => Ok(()),
        }
    }

    pub(crate) fn declarative_directive(&mut self, directive: &Directive) -> Fallible {
        self.check_clause_list(directive)?;
        let list = directive.argument.concat();
        let leaf = directive.leaves[0];
        if list.is_empty()
            && matches!(
                leaf,
                Leaf::Threadprivate
                    | Leaf::DeclareReduction
                    | Leaf::DeclareVariant
                    | Leaf::DeclareMapper
                    | Leaf::Allocate
            )
        {
            return fail(directive.span, format!("'{}' needs an argument in parentheses", leaf.name()));
        }
        if matches!(leaf, Leaf::DeclareReduction | Leaf::DeclareVariant | Leaf::DeclareMapper | Leaf::Requires) {
            self.current().directives.push(directive.clone());
        }
        match leaf {
            Leaf::Threadprivate => self.threadprivate(&list),
            Leaf::DeclareReduction => self.declare_reduction(directive),
            Leaf::DeclareVariant => self.declare_variant(directive),
            Leaf::DeclareTarget => self.declare_target(directive, &list),
            Leaf::DeclareMapper => self.declare_mapper(directive),
            Leaf::Allocate => self.allocate_directive(directive, &list),
            Leaf::Requires => {
                for clause in self.checked_clauses(directive)? {
                    self.program.requirements.push((clause.kind, clause.span));
                    let order = ClauseKind::ALL.iter().find(|kind| clause.says(kind.name()));
                    self.omp.atomic_order = order.copied().or(self.omp.atomic_order);
                }
                Ok(())
            }
            // `declare simd` and `assumes` permit things and require none.
            _ => self.checked_clauses(directive).map(drop),
        }
    }

    pub(super) fn checked_clauses(&mut self, directive: &Directive) -> Fallible<Vec<Clause>> {
        directive.clauses.iter().map(|clause| self.clause(clause, &directive.leaves)).collect()
    }

    fn threadprivate(&mut self, list: &[Item]) -> Fallible {
        for item in list {
            for id in self.variables(std::slice::from_ref(item))?.iter().filter_map(Expr::root) {
                let symbol = self.symbol(id);
                if self.owners[&id] != self.scope || symbol.has(Attrs::DUMMY | Attrs::RESULT | Attrs::EQUIVALENCED) {
                    return fail(
                        item.span,
                        format!(
                            "'{}' must be a variable of this scope, and not equivalenced, to be threadprivate",
                            symbol.name
                        ),
                    );
                }
                if symbol.has(Attrs::COMMON) && !item.text.starts_with('/') {
                    return fail(
                        item.span,
                        format!("'{}' is in a common block; name the whole block, between slashes", symbol.name),
                    );
                }
                self.symbol_mut(id).attrs |= Attrs::THREADPRIVATE;
            }
        }
        Ok(())
    }

    /// The procedure whose specification part this is.
    pub(super) fn own_procedure(&self, span: Span) -> Fallible<SymbolId> {
        let owner = self.procedure_scopes.iter().find(|(_, scope)| **scope == self.scope);
        match owner.filter(|_| self.scopes[self.scope].kind != ScopeKind::Module) {
            Some((&id, _)) => Ok(id),
            None => fail(span, "outside a procedure this directive needs a list"),
        }
    }

    fn declare_target(&mut self, directive: &Directive, list: &[Item]) -> Fallible {
        let mut construct = Construct::new(Leaf::DeclareTarget, directive.span);
        let mut lists = vec![(ClauseKind::Enter, list.to_vec())];
        for clause in &directive.clauses {
            match clause.kind {
                ClauseKind::Enter | ClauseKind::To | ClauseKind::Link => {
                    lists.push((clause.kind, clause.sections.concat()))
                }
                ClauseKind::Indirect => drop(self.clause(clause, &directive.leaves)?),
                _ => construct.clauses.push(self.clause(clause, &directive.leaves)?),
            }
        }
        let names_nothing = lists.iter().all(|list| list.1.is_empty());
        for (kind, list) in lists.into_iter().filter(|list| names_nothing || !list.1.is_empty()) {
            let mut clause = Clause::new(kind, directive.span);
            if names_nothing {
                clause.items.push(self.procedure_expr(self.own_procedure(directive.span)?, directive.span));
            }
            for item in &list {
                let own = self.own_procedure(item.span).ok().filter(|&id| self.symbol(id).name == item.text);
                let name = Name { text: item.text.clone(), span: item.span };
                match own.or(self.specific_named(&name)) {
                    Some(procedure) => clause.items.push(self.procedure_expr(procedure, item.span)),
                    // An undeclared name is an external procedure, which is marked where it is defined.
                    None if !item.text.starts_with('/')
                        && self.lookup(&item.text).is_none_or(|id| {
                            matches!(self.symbol(id).class, Class::Undecided)
                                && self.scopes[self.scope].kind == ScopeKind::Procedure
                                && !self.symbol(id).has(Attrs::SAVE)
                        }) => {}
                    None => clause.items.extend(self.variables(std::slice::from_ref(item))?),
                }
            }
            for id in clause.items.iter().filter_map(Expr::root) {
                let symbol = self.symbol_mut(id);
                symbol.attrs |= if symbol.is_procedure() { Attrs::ON_DEVICE } else { Attrs::ON_DEVICE | Attrs::SAVE };
                symbol.attrs.set(Attrs::LINKED, kind == ClauseKind::Link);
            }
            construct.clauses.push(clause);
        }
        self.program.device_declarations.push(construct);
        Ok(())
    }
}
