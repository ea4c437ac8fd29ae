//! The polyhedral model of a region: its loops, statements and accesses, as plain data.

pub mod affine;
mod arrays;
mod extract;
mod propagate;
mod serial_form;
mod symbols;

pub use extract::extract;
pub use propagate::propagate;
pub use serial_form::SerialForm;

use crate::Reason;
use affine::{Bound, Linear, Symbol};
use fortile_hir::edit::{floor_quotient, value};
use fortile_hir::effects::{Effects, is_harmless};
use fortile_hir::{Block, Expr, Place, Site, Ty, VarId};
use std::collections::BTreeSet;

/// Why a region is left as it is, and the statement that is to blame.
pub type Refusal = (Reason, Site);

#[derive(Clone, Default)]
pub struct Model {
    /// Integers that keep their value throughout the region, and may be evaluated anywhere in it.
    pub parameters: Vec<Expr>,
    /// The variable that stands for the iterator at each depth in the bodies of statements.
    pub iterators: Vec<VarId>,
    pub loops: Vec<Loop>,
    /// In the order of the source.
    pub statements: Vec<Statement>,
    pub arrays: Vec<Array>,
    /// What must hold at run time for the model to be true.
    pub assumptions: Vec<Expr>,
    effects: Effects,
}

/// Its iterator counts upward by one, whatever its index does.
#[derive(Clone)]
pub struct Loop {
    pub name: String,
    pub lower: Bound,
    pub upper: Bound,
    /// Bounds on the iterator in all runs of the loop, in terms of the parameters.
    pub least: Expr,
    pub greatest: Expr,
    /// Whether the program shares its iterations among threads.
    pub is_shared: bool,
    pub site: Site,
}

/// A run of code that is moved as a whole. It holds any loops and branches that are not affine.
#[derive(Clone)]
pub struct Statement {
    /// From the outermost in.
    pub loops: Vec<usize>,
    pub guards: Vec<Guard>,
    pub body: Block,
    pub accesses: Vec<Access>,
}

/// An affine condition around a statement.
#[derive(Clone)]
pub struct Guard {
    /// In isl's notation.
    pub text: String,
    pub iterators: BTreeSet<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Array {
    Memory,
    /// Memory that is reached in ways which cannot be told apart, so that subscripts prove nothing.
    Blurred,
    /// A variable that is set afresh in each iteration of its `depth` outer loops. It counts as an array over them.
    Scalar {
        var: VarId,
        depth: usize,
    },
}

/// A write may be conditional: no analysis takes it to end the life of a value.
#[derive(Clone, PartialEq)]
pub struct Access {
    pub array: usize,
    /// `None` stands for any value.
    pub subscripts: Vec<Option<Linear>>,
    pub is_write: bool,
    pub place: Place,
}

impl Access {
    pub fn ty(&self) -> Ty {
        self.place.ty()
    }

    pub fn has_same_element(&self, other: &Access) -> bool {
        self.array == other.array && self.place == other.place
    }
}

impl Statement {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    pub fn writes(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.is_write)
    }

    pub fn reads(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| !access.is_write)
    }

    pub fn touches(&self, array: usize) -> bool {
        self.accesses.iter().any(|access| access.array == array)
    }

    /// The tuple of its iterators in isl's notation.
    pub fn tuple(&self, letter: char) -> String {
        format!("[{}]", (0..self.depth()).map(|depth| format!("{letter}{depth}")).collect::<Vec<_>>().join(", "))
    }
}

pub fn conjunction(conditions: impl IntoIterator<Item = String>) -> String {
    conditions.into_iter().fold("true".into(), |all, condition| format!("{all} and {condition}"))
}

impl Model {
    pub fn loop_of(&self, statement: usize, depth: usize) -> &Loop {
        &self.loops[self.statements[statement].loops[depth]]
    }

    /// Whether the expression can be evaluated before the region.
    pub fn is_fixed(&self, expr: &Expr) -> bool {
        self.effects.spares(expr) && is_harmless(expr)
    }

    pub fn parameter_names(&self) -> Vec<String> {
        (0..self.parameters.len()).map(|number| format!("p{number}")).collect()
    }

    /// Completes the notation of a set or a map.
    pub fn notation(&self, pieces: &str) -> String {
        format!("[{}] -> {{ {pieces} }}", self.parameter_names().join(", "))
    }

    /// The constraints on the iterators `i0`, `i1` and so on under which the statement runs.
    pub fn domain(&self, statement: usize) -> String {
        let statement = &self.statements[statement];
        let bounds = statement.loops.iter().enumerate().map(|(depth, &id)| {
            format!("i{depth} >= {} and i{depth} <= {}", self.loops[id].lower, self.loops[id].upper)
        });
        conjunction(bounds.chain(statement.guards.iter().map(|guard| guard.text.clone())))
    }

    /// Whether the values that one iterator of the statement takes may depend on another.
    pub fn couples(&self, statement: usize, one: usize, other: usize) -> bool {
        let inner = self.loop_of(statement, one.max(other));
        let guards = &self.statements[statement].guards;
        inner.lower.uses(one.min(other))
            || inner.upper.uses(one.min(other))
            || guards.iter().any(|guard| guard.iterators.contains(&one) && guard.iterators.contains(&other))
    }

    /// In terms of the parameters and the variables for the iterators.
    pub fn expression(&self, linear: &Linear) -> Expr {
        self.evaluate(linear, |depth, _| value(self.iterators[depth]))
    }

    fn evaluate(&self, linear: &Linear, iterator: impl Fn(usize, i64) -> Expr) -> Expr {
        let terms = linear.terms.iter().map(|(symbol, &coefficient)| match *symbol {
            Symbol::Iterator(depth) => iterator(depth, coefficient) * coefficient,
            Symbol::Parameter(number) => self.parameters[number].clone() * coefficient,
        });
        terms.fold(Expr::from(0), |sum, term| sum + term) + linear.constant
    }

    /// A value that the function does not pass, above or below, inside the given loops.
    pub fn extreme(&self, bound: &Bound, loops: &[usize], is_above: bool) -> Expr {
        let part = |part| self.extreme(part, loops, is_above);
        match bound {
            Bound::Linear(linear) => self.evaluate(linear, |depth, coefficient| {
                let Loop { least, greatest, .. } = &self.loops[loops[depth]];
                if is_above == (coefficient > 0) { greatest.clone() } else { least.clone() }
            }),
            Bound::Min(pair) => part(&pair[0]).min(part(&pair[1])),
            Bound::Max(pair) => part(&pair[0]).max(part(&pair[1])),
            Bound::Sum(pair) => part(&pair[0]) + part(&pair[1]),
            Bound::Negated(inner) => Expr::from(0) - self.extreme(inner, loops, !is_above),
            Bound::Floor(inner, divisor) => floor_quotient(part(inner), *divisor),
        }
    }

    /// Halfway between the longest run of a loop and the shortest.
    pub fn mean_trips(&self, statement: usize, depth: usize) -> Expr {
        let Loop { lower, upper, .. } = self.loop_of(statement, depth);
        let length = upper.clone().plus(lower.clone().negated());
        let [most, least] = [true, false]
            .map(|is_above| (self.extreme(&length, &self.statements[statement].loops, is_above) + 1).max(0.into()));
        (most + least).binary(fortile_hir::Op::Div, 2.into())
    }

    /// An estimate from above of a loop's trip count, capped so that three can be multiplied.
    pub fn extent(&self, statement: usize, depth: usize) -> Expr {
        let Loop { lower, upper, .. } = self.loop_of(statement, depth);
        let length = upper.clone().plus(lower.clone().negated());
        (self.extreme(&length, &self.statements[statement].loops, true) + 1).max(0.into()).min((1 << 19).into())
    }
}

/// In isl's notation: for each statement its instances, and then the elements that it reads and writes.
impl std::fmt::Display for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (number, statement) in self.statements.iter().enumerate() {
            let instance = format!("S{number}{}", statement.tuple('i'));
            writeln!(f, "domain {}", self.notation(&format!("{instance} : {}", self.domain(number))))?;
            for access in &statement.accesses {
                let subscript = |(position, known): (usize, &Option<Linear>)| {
                    known.as_ref().map_or(format!("any{position}"), |known| known.text('i'))
                };
                let subscripts: Vec<String> = access.subscripts.iter().enumerate().map(subscript).collect();
                let relation = self.notation(&format!("{instance} -> A{}[{}]", access.array, subscripts.join(", ")));
                writeln!(f, "{} {relation}", if access.is_write { "write" } else { "read" })?;
            }
        }
        Ok(())
    }
}
