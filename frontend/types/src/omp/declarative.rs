//! Directives of a specification part.

use super::clauses::ListRule;
use super::constructs::process_assumptions;
use crate::expressions::Expressions;
use fortile_names::{EntityId, Names, ScopeId, ScopeKind};
use fortile_openmp::{ClauseKind, DeviceType, Leaf, List, Pending, Terms};
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast;
use fortile_syntax::omp::{Argument, Directive, Item};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Attrs, Expr, SymbolId};

/// They say which calls a vector version must serve, and the one that is made serves all.
fn process_simd_calls(clauses: &mut Pending<Clause>) {
    use ClauseKind::{Aligned, Inbranch, Linear, Notinbranch, Simdlen};
    clauses.take_any(&[Aligned, Inbranch, Linear, Notinbranch, Simdlen]);
}

/// The entities that would mean something else without the directive.
pub fn subjects(names: &Names, scope: ScopeId, directive: &Directive) -> Vec<EntityId> {
    let own_procedure = names[scope].owner.filter(|_| names[scope].kind != ScopeKind::Module);
    if let Argument::Variant { base, .. } = &directive.argument {
        return Vec::from_iter(base.as_ref().and_then(|base| names.specific(scope, &base.text)).or(own_procedure));
    }
    if !matches!(directive.leaves[0], Leaf::Threadprivate | Leaf::DeclareTarget) {
        return Vec::new();
    }
    let mut found = Vec::from_iter(own_procedure);
    for item in directive.list().iter().chain(directive.clauses.iter().flat_map(|clause| &clause.items)) {
        match item {
            Item::Expr(written) => found.extend(written.root_name().and_then(|name| names.specific(scope, &name))),
            Item::Common(block) => found
                .extend(names.common(scope, block.text.trim_matches('/')).iter().flat_map(|common| &common.members)),
        }
    }
    found
}

impl Expressions<'_, '_> {
    pub(crate) fn declarative_directive(&mut self, directive: &Directive) -> Fallible {
        self.check_clause_list(directive)?;
        let leaf = directive.leaves[0];
        match (&directive.argument, leaf) {
            (Argument::Reduction(reduction), _) => self.declare_reduction(directive, reduction),
            (Argument::Variant { base, variant }, _) => self.declare_variant(directive, base.as_ref(), variant),
            (Argument::Mapper(mapper), _) => self.declare_mapper(directive, mapper),
            (_, Leaf::DeclareTarget) => self.declare_target(directive),
            (_, Leaf::Allocate) => self.allocate_directive(directive),
            _ => {
                let typed = self.typed_clauses(directive)?;
                let mut clauses = Pending::new(leaf, &typed);
                match leaf {
                    Leaf::Threadprivate => self.threadprivate(directive.list())?,
                    Leaf::Requires => self.process_requirements(&mut clauses),
                    Leaf::DeclareSimd => self.declare_simd(directive, &mut clauses)?,
                    _ => process_assumptions(&mut clauses),
                }
                clauses.finish()
            }
        }
    }

    fn declare_simd(&mut self, directive: &Directive, clauses: &mut Pending<Clause>) -> Fallible {
        process_simd_calls(clauses);
        let listed = clauses.take_any(&[ClauseKind::Uniform]);
        let uniform: Vec<SymbolId> = listed.iter().flat_map(|clause| &clause.items).filter_map(Expr::root).collect();
        let own = self.own_procedure(directive.span).ok().filter(|&id| match &directive.argument {
            Argument::Procedure(name) => self.symbol(id).name == name.text,
            _ => true,
        });
        // One that is about another procedure permits a version that only that one's definition could make.
        let Some(own) = own else { return Ok(()) };
        let is_first = !self.symbol(own).has(Attrs::SIMD);
        let dummies = self.symbol(own).signature.as_ref().map_or(Vec::new(), |signature| signature.dummies.clone());
        self.symbol_mut(own).attrs |= Attrs::SIMD;
        for id in dummies {
            let attrs = &mut self.symbol_mut(id).attrs;
            attrs.set(Attrs::UNIFORM, uniform.contains(&id) && (is_first || attrs.contains(Attrs::UNIFORM)));
        }
        Ok(())
    }

    fn process_requirements(&mut self, clauses: &mut Pending<Clause>) {
        use ClauseKind::*;
        let known = [AtomicDefaultMemOrder, DynamicAllocators, ReverseOffload, UnifiedAddress, UnifiedSharedMemory];
        for clause in clauses.take_any(&known) {
            self.typer.program.requirements.push((clause.kind(), clause.span));
            if let Terms::AtomicDefaultMemOrder(order) = clause.terms {
                self.typer.omp.atomic_order = Some(order);
            }
        }
    }

    fn threadprivate(&mut self, list: &[Item]) -> Fallible {
        let rule = ListRule::of_directive(Leaf::Threadprivate, List::Variables);
        for item in list {
            for id in self.list(std::slice::from_ref(item), rule)?.iter().filter_map(Expr::root) {
                let symbol = self.symbol(id);
                if !self.declares(id) || symbol.has(Attrs::DUMMY | Attrs::RESULT | Attrs::EQUIVALENCED) {
                    return fail(
                        item.span(),
                        format!(
                            "'{}' must be a variable of this scope, and not equivalenced, to be threadprivate",
                            symbol.name
                        ),
                    );
                }
                if symbol.has(Attrs::COMMON) && !matches!(item, Item::Common(_)) {
                    return fail(
                        item.span(),
                        format!("'{}' is in a common block; name the whole block, between slashes", symbol.name),
                    );
                }
                self.symbol_mut(id).attrs |= Attrs::THREADPRIVATE;
            }
        }
        Ok(())
    }

    /// Whether this very scope declares the variable.
    pub(super) fn declares(&self, id: SymbolId) -> bool {
        self.typer.table.entity(id).is_some_and(|entity| self.names()[entity].scope == self.scope)
    }

    /// The procedure whose specification part this is.
    pub(super) fn own_procedure(&mut self, span: Span) -> Fallible<SymbolId> {
        let scope = &self.names()[self.scope];
        match scope.owner.filter(|_| scope.kind != ScopeKind::Module) {
            Some(owner) => self.typer.symbol(owner),
            None => fail(span, "outside a procedure this directive needs a list"),
        }
    }

    fn declare_target(&mut self, directive: &Directive) -> Fallible {
        let (leaf, span) = (Leaf::DeclareTarget, directive.span);
        let (mut construct, mut clauses) = (Construct::new(leaf, span), Pending::new(leaf, &directive.clauses));
        let mut lists = Vec::new();
        if !directive.list().is_empty() {
            lists.push((Terms::Enter, directive.list()));
        }
        for clause in clauses.take_any(&[ClauseKind::Enter, ClauseKind::To, ClauseKind::Link]) {
            lists.push((clause.terms.map(|_| unreachable!("these have no expressions")), &clause.items));
        }
        for clause in clauses.take_rest() {
            construct.clauses.push(self.clause(clause, leaf)?);
        }
        if lists.is_empty() {
            let own = self.own_procedure(span).map(|own| self.procedure_expr(own, span))?;
            construct.clauses.push(Clause::new(Terms::Enter, vec![own], span));
        }
        for (terms, list) in lists {
            let mut items = Vec::new();
            for item in list {
                items.extend(self.device_entities(item, ListRule::of_clause(terms.kind(), leaf))?);
            }
            construct.clauses.push(Clause::new(terms, items, span));
        }
        let side = match construct.terms(ClauseKind::DeviceType) {
            Some(Terms::DeviceType(DeviceType::Host)) => Attrs::HOST_ONLY,
            Some(Terms::DeviceType(DeviceType::Nohost)) => Attrs::DEVICE_ONLY,
            _ => Attrs::empty(),
        };
        for clause in &construct.clauses {
            for id in clause.items.iter().filter_map(Expr::root) {
                let symbol = self.symbol_mut(id);
                symbol.attrs |= side;
                symbol.attrs |= if symbol.is_procedure() { Attrs::ON_DEVICE } else { Attrs::ON_DEVICE | Attrs::SAVE };
                symbol.attrs.set(Attrs::LINKED, clause.kind() == ClauseKind::Link);
            }
        }
        self.typer.program.device_declarations.push(construct);
        Ok(())
    }

    /// What one item of `declare target` stands for.
    fn device_entities(&mut self, item: &Item, rule: ListRule) -> Fallible<Vec<Expr>> {
        if let Some(name) = item.expr().and_then(ast::Expr::as_name) {
            let own = self.own_procedure(name.span).ok().filter(|&id| self.symbol(id).name == name.text);
            if let Some(procedure) = own.or(self.specific_named(&name)?) {
                return Ok(vec![self.procedure_expr(procedure, name.span)]);
            }
            // An undeclared name is an external procedure, which is marked where it is defined.
            if self.lookup(&name.text).is_none() {
                return Ok(Vec::new());
            }
        }
        self.list(std::slice::from_ref(item), rule)
    }
}
