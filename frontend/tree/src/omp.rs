//! Checked OpenMP constructs. Compound directives are split into leaves, and implicit data sharing is explicit.

pub use fortile_syntax::omp::{ClauseKind, Leaf};

use crate::*;
use fortile_source::Span;
use fortile_syntax::omp::{Association, Directive, Item};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Construct {
    pub leaf: Leaf,
    pub clauses: Vec<Clause>,
    /// The name of a `critical` construct.
    pub name: Option<String>,
    pub atomic: Option<Atomic>,
    /// For a loop leaf, one statement: the loop, or the next leaf that shares it.
    pub body: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    /// Keywords and modifiers, such as `dynamic` or `tofrom`.
    pub words: Vec<String>,
    /// Expressions that are evaluated before the construct.
    pub values: Vec<Expr>,
    /// Variables, or parts of them.
    pub items: Vec<Expr>,
    /// One for each item of a reduction.
    pub reducers: Vec<Reducer>,
    /// Numbers of mappers in the program, of which the first for a type counts.
    pub mappers: Vec<usize>,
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

/// A `declare mapper`, or a `declare reduction`, which is checked where it is used, once its procedures are known.
#[derive(Clone, Debug)]
pub struct TypedDirective {
    pub ty: Type,
    pub length: Length,
    pub directive: Rc<Directive>,
    pub scope: la_arena::RawIdx,
}

/// A `declare variant`.
#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Item,
    pub selector: Vec<Item>,
    pub scope: la_arena::RawIdx,
}

impl Clause {
    pub fn new(kind: ClauseKind, span: Span) -> Clause {
        let (words, values, items, reducers, mappers) = Default::default();
        Clause { kind, words, values, items, reducers, mappers, span }
    }

    pub fn says(&self, word: &str) -> bool {
        self.words.iter().any(|known| known == word)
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
        use ClauseKind::*;
        matches!(self.kind, Private | Firstprivate | Lastprivate | Linear | Reduction | InReduction)
    }
}

impl Construct {
    pub fn new(leaf: Leaf, span: Span) -> Construct {
        Construct { leaf, clauses: Vec::new(), name: None, atomic: None, body: Vec::new(), span }
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.kind == kind)
    }

    /// The variables of which it makes copies.
    pub fn privatised(&self) -> impl Iterator<Item = SymbolId> {
        let clauses = self.clauses.iter().filter(|clause| clause.privatises());
        clauses.flat_map(|clause| &clause.items).filter_map(Expr::root)
    }

    pub fn is_loop(&self) -> bool {
        self.leaf.association() == Association::Loop && self.leaf != Leaf::Unroll
    }

    /// The number that a clause such as `collapse` gives.
    pub fn count(&self, kind: ClauseKind) -> Option<usize> {
        Some(self.clause(kind)?.values.first()?.as_integer()? as usize)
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
        let mut all: Vec<&Expr> =
            self.clauses.iter().flat_map(|clause| clause.values.iter().chain(&clause.items)).collect();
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
    pub fn mapped_type(&self, mapper: usize) -> Type {
        self.symbols[self.mappers[mapper].variable].data_type()
    }
}
