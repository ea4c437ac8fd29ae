//! OpenMP directives as written. Keywords are enums here, so that whatever is a `Name` or an `Expr` is Fortran's.

mod clauses;
mod parse;
mod parts;
mod selectors;
mod words;

pub(crate) use clauses::reduction;
pub(crate) use parse::parse;
pub use parts::Part;
pub use selectors::{DeviceSet, DeviceTrait, Trait, TraitKind};

use crate::ast::{Expr, LoopControl, Name, Operator, Stmt, TypeSpec};
use fortile_openmp::{AnyClause, Association, ClauseKind, Leaf, Terms, directive_name};
use fortile_source::Span;

#[derive(Clone, Debug)]
pub struct Directive {
    /// One leaf, or those of a compound directive from the outermost in.
    pub leaves: Vec<Leaf>,
    pub argument: Argument,
    pub clauses: Vec<Clause>,
    /// A declarative directive as a line of a module file; otherwise empty.
    pub text: String,
    pub span: Span,
}

/// What stands in parentheses after the directive's name.
#[derive(Clone, Debug)]
pub enum Argument {
    None,
    /// The name of a `critical` construct, which is no entity's.
    Lock(Name),
    List(Vec<Item>),
    /// Of `declare simd`.
    Procedure(Name),
    Variant {
        base: Option<Name>,
        variant: Name,
    },
    Reduction(Box<DeclaredReduction>),
    Mapper(Box<DeclaredMapper>),
}

#[derive(Clone, Debug)]
pub struct DeclaredReduction {
    pub identifier: ReductionIdentifier,
    pub types: Vec<TypeSpec>,
    pub combiner: Stmt,
}

/// The variables of a reduction's combiner.
pub const COMBINED: [&str; 2] = ["omp_out", "omp_in"];
/// The variables of its initialiser.
pub const INITIALISED: [&str; 2] = ["omp_priv", "omp_orig"];

#[derive(Clone, Debug)]
pub struct DeclaredMapper {
    pub identifier: MapperIdentifier,
    pub ty: TypeSpec,
    pub variable: Name,
}

#[derive(Clone, Debug)]
pub enum ReductionIdentifier {
    Operator(Operator, Span),
    /// An intrinsic function, perhaps renamed, or the name of a declared reduction.
    Name(Name),
}

#[derive(Clone, Debug)]
pub enum MapperIdentifier {
    Default(Span),
    Name(Name),
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// The name that was written. The terms are those of its newest spelling, so `doacross` for `depend(source)`.
    pub kind: ClauseKind,
    pub terms: Terms<Expr>,
    pub items: Vec<Item>,
    pub details: Details,
    pub span: Span,
}

/// What a clause has that only the front end reads.
#[derive(Clone, Debug)]
pub enum Details {
    None,
    /// Each iterator declares its variable, for the ranges after it and for the items.
    Locators {
        iterators: Vec<LoopControl>,
        mapper: Option<MapperIdentifier>,
    },
    Reduction(ReductionIdentifier),
    Initialiser(Box<Stmt>),
    Match(Vec<Trait>),
    /// Of `when` and `otherwise`, which has no selector.
    Choice {
        selector: Vec<Trait>,
        variant: Option<Box<Directive>>,
    },
}

#[derive(Clone, Debug)]
pub enum Item {
    /// It should be a designator, or the name of a procedure.
    Expr(Expr),
    /// The name keeps its slashes.
    Common(Name),
}

impl Item {
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Item::Expr(expr) => Some(expr),
            Item::Common(_) => None,
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Item::Expr(expr) => expr.span,
            Item::Common(name) => name.span,
        }
    }
}

impl ReductionIdentifier {
    pub fn spelling(&self) -> &str {
        match self {
            Self::Operator(operator, _) => operator.spelling(),
            Self::Name(name) => &name.text,
        }
    }

    /// Of the generic that it goes with, and by which `use` renames it.
    pub fn name(&self) -> Name {
        match self {
            Self::Operator(operator, span) => Name { text: operator.generic_name(), span: *span },
            Self::Name(name) => name.clone(),
        }
    }
}

impl MapperIdentifier {
    pub fn name(&self) -> &str {
        match self {
            Self::Default(_) => "default",
            Self::Name(name) => &name.text,
        }
    }
}

impl Clause {
    pub fn new(terms: Terms<Expr>, items: Vec<Item>, span: Span) -> Clause {
        Clause { kind: terms.kind(), terms, items, details: Details::None, span }
    }
}

impl AnyClause for Clause {
    fn kind(&self) -> ClauseKind {
        self.kind
    }

    fn span(&self) -> Span {
        self.span
    }
}

impl Directive {
    pub fn name(&self) -> String {
        directive_name(&self.leaves)
    }

    pub fn has(&self, kind: ClauseKind) -> bool {
        self.clauses.iter().any(|clause| clause.terms.kind() == kind)
    }

    /// Whether it may stand among declarations as well as among statements.
    pub fn is_utility(&self) -> bool {
        matches!(self.leaves[..], [Leaf::Error | Leaf::Nothing])
    }

    /// The argument, if that is a list.
    pub fn list(&self) -> &[Item] {
        match &self.argument {
            Argument::List(items) => items,
            _ => &[],
        }
    }

    pub fn association(&self) -> Association {
        match self.leaves[self.leaves.len() - 1] {
            Leaf::Ordered if self.has(ClauseKind::Doacross) => Association::Standalone,
            Leaf::Metadirective => {
                let mut variants = self.clauses.iter().filter_map(|clause| match &clause.details {
                    Details::Choice { variant: Some(variant), .. } => Some(variant.association()),
                    _ => None,
                });
                match variants.find(|&association| association != Association::Standalone) {
                    Some(Association::Block) => Association::Statement,
                    Some(other) => other,
                    None => Association::Standalone,
                }
            }
            leaf => leaf.association(),
        }
    }
}
