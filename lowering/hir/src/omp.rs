//! OpenMP constructs, with the clauses that scalarisation has not turned into code.

use crate::{Block, Expr, FunctionId, Op, Place, Site, Stmt, StmtKind, VarId};
use fortile_abi::Map;
use fortile_openmp::{AnyClause, Binding, ClauseKind, Leaf, Schedule, Terms};
use fortile_source::Span;

/// The names of the `critical` constructs that combine the copies of reductions. Those with the language's operators
/// hold only assignments that each combine two numbers, in loops and branches that all threads take alike.
pub const BUILTIN_REDUCTION: &str = ".reduction";
pub const DECLARED_REDUCTION: &str = ".reduction.declared";

#[derive(Clone, Debug)]
pub struct Construct {
    pub leaf: Leaf,
    pub clauses: Vec<Clause>,
    /// Of a `critical` construct, or of the record of a `target` region.
    pub name: Option<String>,
    /// The variables of a `flush`.
    pub list: Vec<Item>,
    pub atomic: Option<Atomic>,
    /// Whether it is a `distribute` that gives each team one even share of a `parallel do`, where the program asks for
    /// nothing else. Its nest counts the shares, and starts with a call that sets their number.
    pub has_even_shares: bool,
    /// The variables of which each thread or task that runs the body has its own.
    pub locals: Vec<VarId>,
    /// For a loop construct, one `Nest`, or the next construct that shares it.
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Atomic {
    pub target: Place,
    pub old: Place,
    /// In terms of `old`.
    pub new_value: Option<Expr>,
    /// Whether `old` is used afterwards.
    pub captures: bool,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub terms: Terms<Expr>,
    pub items: Vec<Item>,
    /// What `copyin` does at the start of the region.
    pub code: Block,
    pub span: Span,
}

/// A variable in a clause.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub address: Expr,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum Role {
    Named,
    /// The address is that of the whole variable. The flags are all that the runtime is told.
    Mapped(Map, Box<Layout>),
    /// With the buffer whose address, inside, is the corresponding one on the device.
    Argument(Place),
    /// With the variable that stands for it inside.
    Private(Place),
    /// With the private variable, the operator and its identity.
    Reduced(Place, Op, Expr),
    /// With the function that copies it from its second argument to its first.
    Broadcast(FunctionId),
}

/// Where mapped data lies.
#[derive(Clone, Debug)]
pub struct Layout {
    /// From the address of the variable to the first element.
    pub offset: Expr,
    pub element_bytes: Expr,
    /// The number of elements and the bytes from each to the next.
    pub dimensions: Vec<[Expr; 2]>,
    /// The function that lists the parts of each element.
    pub mapper: Option<FunctionId>,
}

impl AnyClause for Clause {
    fn kind(&self) -> ClauseKind {
        self.terms.kind()
    }

    fn span(&self) -> Span {
        self.span
    }
}

impl Clause {
    pub fn new(terms: Terms<Expr>, span: Span) -> Clause {
        Clause::listing(terms, Vec::new(), span)
    }

    pub fn listing(terms: Terms<Expr>, items: Vec<Item>, span: Span) -> Clause {
        Clause { terms, items, code: Vec::new(), span }
    }

    pub fn kind(&self) -> ClauseKind {
        self.terms.kind()
    }
}

impl Item {
    pub fn private_copy(&self) -> Option<VarId> {
        match &self.role {
            Role::Private(copy) | Role::Argument(copy) | Role::Reduced(copy, ..) => copy.as_var(),
            _ => None,
        }
    }
}

impl Construct {
    pub fn new(leaf: Leaf, clauses: Vec<Clause>, body: Block) -> Construct {
        let (list, locals) = (Vec::new(), Vec::new());
        Construct { leaf, clauses, name: None, list, atomic: None, has_even_shares: false, locals, body }
    }

    pub fn at(self, site: Site) -> Stmt {
        StmtKind::Omp(Box::new(self)).at(site)
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind() == kind)
    }

    /// The expression of a clause that has one, or the last if it has more.
    pub fn value(&self, kind: ClauseKind) -> Option<&Expr> {
        self.clause(kind)?.terms.value()
    }

    pub fn binding(&self) -> Option<Binding> {
        if let Terms::Bind(binding) = self.clause(ClauseKind::Bind)?.terms { Some(binding) } else { None }
    }

    pub fn schedule(&self) -> Option<&Schedule<Expr>> {
        if let Terms::Schedule(schedule) = &self.clause(ClauseKind::Schedule)?.terms { Some(schedule) } else { None }
    }

    /// Whether the body becomes a function of its own.
    pub fn is_outlined(&self) -> bool {
        matches!(self.leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task | Leaf::Target)
    }

    pub fn private_copies(&self) -> impl Iterator<Item = VarId> {
        self.clauses.iter().flat_map(|clause| &clause.items).filter_map(Item::private_copy)
    }
}
