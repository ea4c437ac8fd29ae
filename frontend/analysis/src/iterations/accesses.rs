//! A read or a write in its circumstances: the loops, conditions and locks around it.

use super::conditions::{Condition, Form, Progression, Unknown};
use super::reach::Reach;
use fortile_source::Span;
use fortile_tree::omp::Construct;
use fortile_tree::{Expr, Stmt, SymbolId};

#[derive(Clone, Debug, PartialEq)]
pub enum Guard {
    Atomic,
    Critical(Option<String>),
    Ordered,
    /// With the variable, if no other name can mean the same lock.
    Lock(Option<SymbolId>),
}

impl Guard {
    fn may_be(&self, other: &Guard) -> bool {
        self == other
            || matches!((self, other), (Guard::Lock(None), Guard::Lock(_)) | (Guard::Lock(_), Guard::Lock(None)))
    }
}

/// A worksharing construct, or a section, as it is met once.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub number: usize,
    pub construct: &'a Construct,
    /// How many indices there are around it.
    pub depth: usize,
}

/// What holds at a statement.
#[derive(Clone, Default)]
pub struct Circumstances<'a> {
    pub indices: Vec<SymbolId>,
    /// The first value of each. Nothing where the values that it takes are not known.
    pub firsts: Vec<Option<Form>>,
    /// The values of the outermost loop.
    pub outermost: Option<Progression>,
    pub constraints: Vec<Condition>,
    /// The values of each loop whose length depends on parameters alone.
    pub ranges: Vec<Progression>,
    /// Whether a branch has added to the constraints.
    pub is_conditional: bool,
    /// Whether the statement may not run even where the constraints hold.
    pub is_doubtful: bool,
    pub guards: Vec<Guard>,
    pub unit: Option<Unit<'a>>,
}

/// A variable or a component, with its subscripts. A substring, or a part of a complex number, counts as one more.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub symbol: SymbolId,
    pub subscripts: Vec<Reach>,
}

/// Where in a callee an access is made.
#[derive(Clone)]
pub struct Inside {
    pub callee: SymbolId,
    /// Nothing if it is in another file.
    pub span: Option<Span>,
    /// Of a variable of another file that has no symbol here. The callee's symbol then stands for it.
    pub hidden_name: Option<String>,
}

#[derive(Clone)]
pub struct Access<'a> {
    /// The designator, or the callee's name if the caller does not name the variable.
    pub expr: &'a Expr,
    pub statement: &'a Stmt,
    pub is_write: bool,
    pub path: Vec<Step>,
    /// That the element lies outside the constant bounds of its array.
    pub out_of_bounds: Vec<Condition>,
    pub at: Circumstances<'a>,
    pub inside: Option<Inside>,
    /// Which of the variable's private copies it is, or zero.
    pub copy: usize,
}

impl Circumstances<'_> {
    /// Whether the test holds for an index whose values are not known.
    pub fn has_unknown_index(&self, test: impl Fn(Unknown) -> bool) -> bool {
        self.firsts.iter().enumerate().any(|(depth, first)| first.is_none() && test(Unknown::Index(depth)))
    }
}

impl Access<'_> {
    pub fn variable(&self) -> SymbolId {
        self.path[0].symbol
    }

    pub fn subscripts(&self) -> impl Iterator<Item = &Reach> {
        self.path.iter().flat_map(|step| &step.subscripts)
    }

    pub fn is_scalar(&self) -> bool {
        self.subscripts().next().is_none()
    }

    /// Whether it is sure to happen, and something is known of the elements that it reaches.
    pub fn is_exact(&self) -> bool {
        !self.at.is_doubtful && !self.subscripts().any(|reach| *reach == Reach::Unknown)
    }

    /// Whether the two cannot be made at one time. Only `atomic` holds from one team to another.
    pub fn excludes(&self, other: &Access, across_teams: bool) -> bool {
        self.at.guards.iter().any(|guard| {
            other.at.guards.iter().any(|own| own.may_be(guard)) && (!across_teams || *guard == Guard::Atomic)
        })
    }

    /// Whether whatever collides with one collides with the other.
    pub fn is_like(&self, other: &Access) -> bool {
        let unit = |access: &Access| access.at.unit.map(|unit| unit.number);
        (self.is_write, self.copy, self.at.is_doubtful, unit(self))
            == (other.is_write, other.copy, other.at.is_doubtful, unit(other))
            && self.path == other.path
            && self.at.guards == other.at.guards
            && self.at.constraints == other.at.constraints
    }
}
