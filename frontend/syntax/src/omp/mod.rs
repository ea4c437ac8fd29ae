//! OpenMP directives: the table of what exists, and their clause lists as written.

mod parse;
mod table;

pub(crate) use parse::{lists, parse};
pub use table::{Association, ClauseKind, Leaf};

use crate::ast::{Expr, StmtKind, TypeSpec};
use fortile_source::Span;

#[derive(Clone, Debug)]
pub struct Directive {
    /// One leaf, or those of a compound directive from the outermost in.
    pub leaves: Vec<Leaf>,
    /// What stands in parentheses after the name, as in `critical (name)`.
    pub argument: Sections,
    pub clauses: Vec<Clause>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub sections: Sections,
    pub span: Span,
}

/// The comma-separated lists between the colons of a parenthesised argument.
pub type Sections = Vec<Vec<Item>>;

#[derive(Clone, Debug)]
pub struct Item {
    /// As written, without blanks.
    pub text: String,
    pub value: ItemValue,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemValue {
    Expr(Expr),
    /// An operator, a common block or a directive's name.
    Word,
    Type(TypeSpec),
    Statement(StmtKind),
    Directive(Box<Directive>),
    /// One set of a context selector, such as `device={kind(cpu)}`.
    Traits(String, Vec<Trait>),
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub name: String,
    pub score: Option<Expr>,
    pub properties: Vec<Item>,
}

impl Item {
    pub fn expr(&self) -> Option<&Expr> {
        match &self.value {
            ItemValue::Expr(expr) => Some(expr),
            _ => None,
        }
    }
}

impl Directive {
    pub fn name(&self) -> String {
        self.leaves.iter().map(|leaf| leaf.name()).collect::<Vec<_>>().join(" ")
    }

    pub fn has(&self, kind: ClauseKind) -> bool {
        self.clauses.iter().any(|clause| clause.kind == kind)
    }

    pub fn association(&self) -> Association {
        match self.leaves[self.leaves.len() - 1] {
            Leaf::Ordered if self.has(ClauseKind::Depend) || self.has(ClauseKind::Doacross) => Association::Standalone,
            Leaf::Metadirective => {
                let items = self.clauses.iter().flat_map(|clause| clause.sections.iter().flatten());
                let mut variants = items.filter_map(|item| match &item.value {
                    ItemValue::Directive(variant) => Some(variant.association()),
                    _ => None,
                });
                variants.find(|&association| association != Association::Standalone).map_or(
                    Association::Standalone,
                    |found| match found {
                        Association::Block => Association::Statement,
                        other => other,
                    },
                )
            }
            leaf => leaf.association(),
        }
    }
}
