//! The Fortran inside a directive, for whatever resolves its names.

use super::{
    Argument, COMBINED, Clause, Details, Directive, INITIALISED, Item, MapperIdentifier, ReductionIdentifier, Trait,
    TraitKind,
};
use crate::ast::{Expr, Name, Stmt, TypeSpec};
use fortile_openmp::{Leaf, List};
use fortile_source::Span;

#[derive(Debug)]
pub enum Part<'a> {
    Expr(&'a Expr),
    /// An item of a list of variables.
    Variable(&'a Expr),
    /// An item of `declare target`. A name that nothing declares is an external procedure.
    VariableOrProcedure(&'a Expr),
    /// With its slashes.
    Common(&'a Name),
    Procedure(&'a Name),
    Type(&'a TypeSpec),
    Statement(&'a Stmt),
    UsedReduction(&'a ReductionIdentifier),
    UsedMapper(&'a MapperIdentifier),
    DeclaredReduction(&'a ReductionIdentifier),
    DeclaredMapper(&'a MapperIdentifier),
    /// Variables that the directive declares, and the only parts that see them.
    Scope(Vec<Name>, Vec<Part<'a>>),
}

impl Directive {
    /// All that has a name in it, from left to right. The variants of a metadirective are included.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let clauses = self.clauses.iter().flat_map(|clause| clause.parts(self.leaves[0]));
        let mut parts = Vec::new();
        match &self.argument {
            Argument::None | Argument::Lock(_) => {}
            Argument::List(items) => {
                let list = if self.leaves == [Leaf::DeclareTarget] { List::Entities } else { List::Locators };
                parts.extend(items.iter().map(|item| item.part(list)));
            }
            Argument::Procedure(name) => parts.push(Part::Procedure(name)),
            Argument::Variant { base, variant } => parts.extend(base.iter().chain([variant]).map(Part::Procedure)),
            Argument::Reduction(reduction) => {
                parts.push(Part::DeclaredReduction(&reduction.identifier));
                parts.extend(reduction.types.iter().map(Part::Type));
                parts.push(stylised(COMBINED, &reduction.combiner));
            }
            Argument::Mapper(mapper) => {
                let scope = Part::Scope(vec![mapper.variable.clone()], clauses.collect());
                return vec![Part::DeclaredMapper(&mapper.identifier), Part::Type(&mapper.ty), scope];
            }
        }
        parts.extend(clauses);
        parts
    }
}

fn stylised<'a>(variables: [&str; 2], statement: &'a Stmt) -> Part<'a> {
    let name = |text: &str, span: Span| Name { text: text.into(), span };
    Part::Scope(variables.map(|text| name(text, statement.span)).into(), vec![Part::Statement(statement)])
}

impl Item {
    fn part(&self, list: List) -> Part<'_> {
        match self {
            Item::Expr(expr) if list == List::Entities => Part::VariableOrProcedure(expr),
            Item::Expr(expr) => Part::Variable(expr),
            Item::Common(name) => Part::Common(name),
        }
    }
}

impl Clause {
    fn parts(&self, leaf: Leaf) -> Vec<Part<'_>> {
        let mut parts: Vec<Part> = self.terms.values().into_iter().map(Part::Expr).collect();
        let mut items: Vec<Part> = self.items.iter().map(|item| item.part(self.kind.list_on(leaf))).collect();
        match &self.details {
            Details::None => {}
            Details::Locators { iterators, mapper } => {
                parts.extend(mapper.iter().map(Part::UsedMapper));
                for iterator in iterators.iter().rev() {
                    let bounds = [&iterator.lower, &iterator.upper].into_iter().chain(&iterator.step).map(Part::Expr);
                    items = bounds.chain([Part::Scope(vec![iterator.variable.clone()], items)]).collect();
                }
            }
            Details::Reduction(identifier) => parts.push(Part::UsedReduction(identifier)),
            Details::Initialiser(statement) => parts.push(stylised(INITIALISED, statement)),
            Details::Match(selector) => parts.extend(selector.iter().flat_map(Trait::parts)),
            Details::Choice { selector, variant } => {
                parts.extend(selector.iter().flat_map(Trait::parts));
                parts.extend(variant.iter().flat_map(|variant| variant.parts()));
            }
        }
        parts.append(&mut items);
        parts
    }
}

impl Trait {
    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let own = match &self.kind {
            TraitKind::Condition(expr) | TraitKind::DeviceNumber(expr) => Some(expr),
            _ => None,
        };
        self.score.iter().chain(own).map(Part::Expr)
    }
}
