//! A schedule as plain data. Anything may propose one; only `legality` may approve it.

use crate::model::affine::Linear;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Recipe {
    Work(Work),
    Sequence(Vec<Recipe>),
    Loop(Level, Box<Recipe>),
}

/// Some or all of the instances of one statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    pub statement: usize,
    /// Only the instances at which none of these is negative.
    pub only: Vec<Coordinate>,
    /// The loops that a packed kernel runs; the enclosing levels run the rest.
    pub product: Option<Axes>,
}

/// The depths of a product's iterators.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    pub row: usize,
    pub column: usize,
    pub sum: usize,
}

/// A generated loop, which runs the instances inside it in the order of their coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub coordinates: BTreeMap<usize, Coordinate>,
    pub execution: Execution,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Execution {
    Serial(LoopType),
    /// On a new team of threads.
    Shared,
    /// In `copies` vectors of `lanes` iterations at a time.
    Lanes {
        lanes: u8,
        copies: usize,
    },
    /// Several iterations at a time, in order at each point of the inner loops.
    Jammed {
        copies: usize,
    },
}

/// How isl lays out a loop whose statements differ in their bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopType {
    /// One loop, with conditions inside.
    Atomic,
    /// A loop for each stretch with the same statements.
    Separate,
    Unroll,
}

/// `factor * floor(value / size)`
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub factor: i64,
    pub value: Linear,
    pub size: i64,
}

/// A sum of terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Coordinate(pub Vec<Term>);

/// A piece of work with the levels around it, from the outermost in.
pub struct Leaf<'a> {
    pub work: &'a Work,
    pub levels: Vec<&'a Level>,
}

impl From<Linear> for Coordinate {
    fn from(value: Linear) -> Coordinate {
        Coordinate::tile(value, 1)
    }
}

impl Coordinate {
    pub fn tile(value: Linear, size: i64) -> Coordinate {
        Coordinate(vec![Term { factor: 1, value, size }])
    }

    pub fn plus(self, other: impl Into<Coordinate>) -> Coordinate {
        Coordinate([self.0, other.into().0].concat())
    }

    pub fn times(mut self, factor: i64) -> Coordinate {
        self.0.iter_mut().for_each(|term| term.factor *= factor);
        self
    }

    /// Is negative exactly where this one is not.
    pub fn complement(self) -> Coordinate {
        self.times(-1).plus(Linear::from(-1))
    }

    pub fn iterators(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|term| term.value.iterators())
    }

    pub fn as_term(&self) -> Option<&Term> {
        if let [term @ Term { factor: 1, .. }] = &self.0[..] { Some(term) } else { None }
    }

    /// The depth of the one iterator that this counts, singly or by tiles.
    pub fn axis(&self) -> Option<usize> {
        let term = self.as_term()?;
        let [depth] = term.value.iterators().collect::<Vec<_>>()[..] else { return None };
        (term.value.coefficient(depth) == 1).then_some(depth)
    }

    pub fn text(&self, letter: char) -> String {
        self.text_with(letter, &[])
    }

    /// In isl's notation, with the given names for quotients.
    pub fn text_with(&self, letter: char, names: &[(String, &Term)]) -> String {
        self.0.iter().fold("0".into(), |text, Term { factor, value, size }| {
            let quotient = match names.iter().find(|(_, named)| named.value == *value && named.size == *size) {
                Some((name, _)) => name.clone(),
                None if *size == 1 => value.text(letter),
                None => format!("floor(({})/{size})", value.text(letter)),
            };
            format!("{text} {} {}*({quotient})", if *factor < 0 { '-' } else { '+' }, factor.abs())
        })
    }
}

impl Axes {
    pub fn contains(self, depth: usize) -> bool {
        [self.row, self.column, self.sum].contains(&depth)
    }
}

impl Level {
    pub fn serial(statements: &[usize], coordinate: impl Fn(usize) -> Coordinate) -> Level {
        let coordinates = statements.iter().map(|&statement| (statement, coordinate(statement))).collect();
        Level { coordinates, execution: Execution::Serial(LoopType::Atomic) }
    }

    /// One of the source's loops.
    pub fn of_depth(statements: &[usize], depth: usize) -> Level {
        Level::serial(statements, |_| Linear::iterator(depth).into())
    }

    pub fn run(self, execution: Execution) -> Level {
        Level { execution, ..self }
    }

    pub fn is_serial(&self) -> bool {
        matches!(self.execution, Execution::Serial(_))
    }
}

impl Recipe {
    pub fn run(statement: usize) -> Recipe {
        Recipe::Work(Work { statement, only: Vec::new(), product: None })
    }

    /// Puts levels around it, the first outermost.
    pub fn within(self, levels: impl IntoIterator<Item = Level, IntoIter: DoubleEndedIterator>) -> Recipe {
        levels.into_iter().rfold(self, |body, level| Recipe::Loop(level, Box::new(body)))
    }

    pub fn sequence(parts: impl IntoIterator<Item = Recipe>) -> Recipe {
        let flatten = |part| if let Recipe::Sequence(parts) = part { parts } else { vec![part] };
        let mut parts: Vec<_> = parts.into_iter().flat_map(flatten).collect();
        if parts.len() == 1 { parts.remove(0) } else { Recipe::Sequence(parts) }
    }

    /// Narrows the work of one statement to where a coordinate is not negative.
    pub fn restrict(&mut self, statement: usize, coordinate: &Coordinate) {
        match self {
            Recipe::Work(work) => work.only.extend((work.statement == statement).then(|| coordinate.clone())),
            Recipe::Sequence(parts) => parts.iter_mut().for_each(|part| part.restrict(statement, coordinate)),
            Recipe::Loop(_, body) => body.restrict(statement, coordinate),
        }
    }

    /// In the order in which they stand.
    pub fn leaves(&self) -> Vec<Leaf<'_>> {
        match self {
            Recipe::Work(work) => vec![Leaf { work, levels: Vec::new() }],
            Recipe::Sequence(parts) => parts.iter().flat_map(Recipe::leaves).collect(),
            Recipe::Loop(level, body) => {
                let mut leaves = body.leaves();
                leaves.iter_mut().for_each(|leaf| leaf.levels.insert(0, level));
                leaves
            }
        }
    }
}

impl<'a> Leaf<'a> {
    pub fn coordinate(&self, level: usize) -> &'a Coordinate {
        &self.levels[level].coordinates[&self.work.statement]
    }

    /// How many levels enclose both.
    pub fn common_levels(&self, other: &Leaf) -> usize {
        self.levels.iter().zip(&other.levels).take_while(|(one, other)| std::ptr::eq(**one, **other)).count()
    }
}
