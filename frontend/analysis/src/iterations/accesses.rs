//! A read or a write in its circumstances: the loops, conditions and locks around it.

use super::conditions::{Condition, Form, Progression, Unknown};
use fortile_source::Span;
use fortile_tree::omp::Construct;
use fortile_tree::{Expr, Stmt, SymbolId};

#[derive(Clone, Debug, PartialEq)]
pub enum Guard {
    Atomic,
    Critical(Option<String>),
    Ordered,
    Lock,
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

/// The values that one subscript takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    All,
    One(Form),
    Range(Progression),
    /// A quotient or a remainder, plus the rest.
    Divided {
        dividend: Form,
        divisor: i64,
        is_remainder: bool,
        rest: Form,
    },
    Unknown,
}

/// A variable or a component, with its subscripts.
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

impl Reach {
    /// That `element` is one of the values, if they are known.
    pub fn contains(&self, element: Unknown) -> Option<Condition> {
        match self {
            Reach::All => Some(Condition::TRUE),
            Reach::One(value) => Some(Condition::equal(&Form::unknown(element), value)),
            Reach::Range(values) => Some(values.contains(element)),
            Reach::Divided { dividend, divisor, is_remainder, rest } => {
                let own = Form::unknown(element).minus(rest);
                let remainder = if *is_remainder { own } else { dividend.clone().minus(&own.times(*divisor)) };
                Some(Condition::is_remainder(&remainder, dividend, *divisor))
            }
            Reach::Unknown => None,
        }
    }

    pub fn mentions(&self, unknown: Unknown) -> bool {
        self.contains(Unknown::Element(0)).is_some_and(|values| values.mentions(unknown))
    }

    /// Whether the two are sure to start at different elements.
    pub fn starts_apart_from(&self, other: &Reach) -> bool {
        self.first()
            .zip(other.first())
            .and_then(|(one, other)| one.clone().minus(other).as_constant())
            .is_some_and(|by| by != 0)
    }

    pub fn first(&self) -> Option<&Form> {
        match self {
            Reach::One(first) | Reach::Range(Progression { first, .. }) => Some(first),
            Reach::All | Reach::Divided { .. } | Reach::Unknown => None,
        }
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

    /// Whether it is sure to happen, and to reach known elements.
    pub fn is_exact(&self) -> bool {
        !self.at.is_doubtful && !self.subscripts().any(|reach| *reach == Reach::Unknown)
    }

    /// Whether the two cannot be made at one time. Only `atomic` holds from one team to another.
    pub fn excludes(&self, other: &Access, across_teams: bool) -> bool {
        self.at.guards.iter().any(|guard| other.at.guards.contains(guard) && (!across_teams || *guard == Guard::Atomic))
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
