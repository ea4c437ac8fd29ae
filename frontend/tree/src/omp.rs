//! Checked OpenMP constructs. Compound directives are split into leaves, and implicit data sharing is explicit.

pub use fortile_openmp::{ClauseKind, Leaf, Terms};

use crate::{Expr, ExprKind, LoopControl, Program, Stmt, StmtKind, SymbolId, Type};
use fortile_openmp::{AnyClause, Association, Binding, LastValue, ReductionModifier};
use fortile_source::Span;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Construct {
    pub leaf: Leaf,
    /// Whether it is an inner leaf of a compound directive.
    pub is_combined: bool,
    pub clauses: Vec<Clause>,
    /// The name of a `critical` construct.
    pub name: Option<String>,
    /// The variables of `flush`, or the object of `depobj`.
    pub list: Vec<Expr>,
    /// An `atomic` that lacks it has a pointer assignment for its body.
    pub atomic: Option<Atomic>,
    /// For a loop leaf, one statement: the loop, or the next leaf that shares it.
    pub body: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// Its expressions are evaluated before the construct.
    pub terms: Terms<Expr>,
    /// Variables, or parts of them; or one implied loop over such, for iterators.
    pub items: Vec<Expr>,
    /// One for each item of a reduction.
    pub reducers: Vec<Reducer>,
    /// Numbers of mappers in the program, of which the first for a type counts.
    pub mappers: Vec<usize>,
    /// Whether it stands for a rule of OpenMP, and not in the source.
    pub is_implicit: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReductionOperator {
    Add,
    Multiply,
    Max,
    Min,
    And,
    Or,
    Eqv,
    Neqv,
    Iand,
    Ior,
    Ieor,
}

#[derive(Clone, Debug)]
pub enum Reducer {
    Builtin(ReductionOperator),
    Declared(Rc<UserReducer>),
}

#[derive(Debug)]
pub struct UserReducer {
    /// `omp_out` and `omp_in`.
    pub combined: [SymbolId; 2],
    pub combiner: Stmt,
    /// `omp_priv` and `omp_orig`.
    pub initialised: [SymbolId; 2],
    pub initialiser: Option<Stmt>,
}

/// Every form of `atomic`, as one step that reads `target` into `old` and may store a new value.
#[derive(Clone, Debug)]
pub struct Atomic {
    pub target: Expr,
    pub old: SymbolId,
    /// Evaluated before the step.
    pub operands: Vec<(SymbolId, Expr)>,
    pub new_value: Option<Expr>,
    /// Run after the step.
    pub captures: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Mapper {
    pub variable: SymbolId,
    pub clauses: Vec<Clause>,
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
    pub fn new(terms: Terms<Expr>, items: Vec<Expr>, span: Span) -> Clause {
        Clause { terms, items, reducers: Vec::new(), mappers: Vec::new(), is_implicit: false, span }
    }

    pub fn implicit(terms: Terms<Expr>, items: Vec<Expr>, span: Span) -> Clause {
        Clause { is_implicit: true, ..Clause::new(terms, items, span) }
    }

    pub fn kind(&self) -> ClauseKind {
        self.terms.kind()
    }

    pub fn is_reduction_with(&self, modifier: ReductionModifier) -> bool {
        matches!(self.terms, Terms::Reduction(own) if own == modifier)
    }

    pub fn is_conditional(&self) -> bool {
        matches!(self.terms, Terms::Lastprivate(Some(LastValue::Conditional)))
    }

    pub fn has_iterator(&self) -> bool {
        self.items.iter().any(|item| matches!(item.kind, ExprKind::ImpliedDo(..)))
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.terms.values().into_iter().chain(&self.items)
    }

    pub fn names(&self, symbol: SymbolId) -> bool {
        self.locators().iter().any(|item| item.root() == Some(symbol))
    }

    /// The items, those under an iterator included.
    pub fn locators(&self) -> Vec<&Expr> {
        fn within(item: &Expr) -> Vec<&Expr> {
            if let ExprKind::ImpliedDo(items, _) = &item.kind {
                items.iter().flat_map(within).collect()
            } else {
                vec![item]
            }
        }
        self.items.iter().flat_map(within).collect()
    }

    /// Whether the construct gets its own copy of each item.
    pub fn privatises(&self) -> bool {
        self.kind().privatises()
    }
}

impl Construct {
    pub fn new(leaf: Leaf, span: Span) -> Construct {
        let (clauses, list, body) = Default::default();
        Construct { leaf, is_combined: false, clauses, name: None, list, atomic: None, body, span }
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind() == kind)
    }

    pub fn terms(&self, kind: ClauseKind) -> Option<&Terms<Expr>> {
        self.clause(kind).map(|clause| &clause.terms)
    }

    /// The variables of which it makes copies.
    pub fn privatised(&self) -> impl Iterator<Item = SymbolId> {
        let clauses = self.clauses.iter().filter(|clause| clause.privatises());
        clauses.flat_map(|clause| &clause.items).filter_map(Expr::root)
    }

    pub fn binding(&self) -> Option<Binding> {
        if let Some(Terms::Bind(binding)) = self.terms(ClauseKind::Bind) { Some(*binding) } else { None }
    }

    pub fn is_loop(&self) -> bool {
        self.leaf.association() == Association::Loop && self.leaf != Leaf::Unroll
    }

    /// The number that a clause such as `collapse` gives.
    pub fn count(&self, kind: ClauseKind) -> Option<usize> {
        Some(self.terms(kind)?.value()?.as_integer()? as usize)
    }

    /// The next leaf that shares this one's loop.
    pub fn wrapped(&self) -> Option<&Construct> {
        match &self.body[..] {
            [Stmt { kind: StmtKind::Omp(inner), .. }] if self.is_loop() => Some(inner),
            _ => None,
        }
    }

    /// The associated loops, from the outermost in, as far as `collapse` and `ordered` reach.
    pub fn loops(&self) -> Vec<(&LoopControl, &[Stmt])> {
        let innermost = std::iter::successors(Some(self), |outer| outer.wrapped()).last().unwrap_or(self);
        let depth = [ClauseKind::Collapse, ClauseKind::Ordered].into_iter().filter_map(|kind| self.count(kind)).max();
        std::iter::successors(only_loop(&innermost.body), |outer| only_loop(outer.1))
            .take(depth.unwrap_or(usize::from(self.is_loop())))
            .collect()
    }

    /// How many of the associated loops, from the outermost in, have bounds that use no index of the others.
    pub fn rectangular_depth(&self) -> usize {
        let loops = self.loops();
        let uses_outer = |depth: usize| {
            loops[..depth]
                .iter()
                .any(|outer| loops[depth].0.bounds().iter().any(|bound| bound.mentions(outer.0.variable)))
        };
        (0..loops.len()).take_while(|&depth| !uses_outer(depth)).count()
    }

    pub fn at_own_span(self) -> Stmt {
        let span = self.span;
        StmtKind::Omp(Box::new(self)).at(span)
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        let mut all: Vec<&Expr> = self.clauses.iter().flat_map(Clause::expressions).chain(&self.list).collect();
        if let Some(atomic) = &self.atomic {
            all.extend(atomic.operands.iter().map(|operand| &operand.1).chain([&atomic.target]));
            atomic.captures.iter().for_each(|capture| capture.walk(&mut |inner| all.extend(inner.expressions())));
        }
        all
    }
}

/// The one loop in `block`, whatever stands beside it.
fn only_loop(block: &[Stmt]) -> Option<(&LoopControl, &[Stmt])> {
    let mut loops = block.iter().filter_map(|statement| match &statement.kind {
        StmtKind::Do(control, body) => Some((control, &body[..])),
        StmtKind::Block(_, inner) => only_loop(inner),
        _ => None,
    });
    loops.next().filter(|_| loops.next().is_none())
}

impl Program {
    /// As an item of a clause.
    pub fn whole_variable(&self, id: SymbolId, span: Span) -> Expr {
        let symbol = &self.symbols[id];
        Expr { kind: ExprKind::Symbol(id), ty: symbol.data_type(), rank: symbol.shape.rank(), span }
    }

    pub fn mapped_type(&self, mapper: usize) -> Type {
        self.symbols[self.mappers[mapper].variable].data_type()
    }
}
