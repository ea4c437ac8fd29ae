//! Puts the reads and writes of a block in their circumstances: the loops, conditions and locks around each.

use super::conditions::{Condition, Form, Progression, Unknown};
use super::reader::Reader;
use crate::{Callee, Routine, Summaries, statements};
use fortile_tree::effects::{Actions, Conduct, Effect, Use};
use fortile_tree::omp::{Construct, Leaf};
use fortile_tree::{Branch, Call, Class, Expr, ExprKind, LoopControl, Stmt, StmtKind, Subscript, SymbolId};
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq)]
enum Guard {
    Atomic,
    Critical(Option<String>),
    Ordered,
    Lock,
}

/// What holds at a statement.
#[derive(Clone, Default)]
pub struct Circumstances {
    pub indices: Vec<SymbolId>,
    pub constraints: Vec<Condition>,
    /// For each loop whose length depends on parameters alone, that length.
    pub lengths: Vec<Form>,
    /// Whether the statement may not run even where the constraints hold.
    pub is_doubtful: bool,
    guards: Vec<Guard>,
}

/// The values that one subscript takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    All,
    One(Form),
    Range(Progression),
    Unknown,
}

/// A variable or a component, with its subscripts.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub symbol: SymbolId,
    pub subscripts: Vec<Reach>,
}

pub struct Access<'a> {
    pub expr: &'a Expr,
    pub statement: &'a Stmt,
    pub is_write: bool,
    pub path: Vec<Step>,
    pub at: Circumstances,
    /// How many calls that may synchronise come before it.
    calls_before: usize,
}

impl Reach {
    /// That `element` is one of the values, if they are known.
    pub fn contains(&self, element: Unknown) -> Option<Condition> {
        match self {
            Reach::All => Some(Condition::TRUE),
            Reach::One(value) => Some(Condition::equal(&Form::unknown(element), value)),
            Reach::Range(values) => Some(values.contains(element)),
            Reach::Unknown => None,
        }
    }
}

impl Access<'_> {
    pub fn variable(&self) -> SymbolId {
        self.path[0].symbol
    }

    pub fn is_scalar(&self) -> bool {
        self.path.iter().all(|step| step.subscripts.is_empty())
    }

    /// Whether the two cannot be made at one time.
    pub fn excludes(&self, other: &Access) -> bool {
        self.at.guards.iter().any(|guard| other.at.guards.contains(guard))
    }
}

/// In the order in which an iteration makes them. `own`, and what the block declares or makes private, are left out.
pub fn collect<'a>(
    summaries: &Summaries<'a>,
    reader: &mut Reader<'a, '_>,
    block: &'a [Stmt],
    own: HashSet<SymbolId>,
) -> Vec<Access<'a>> {
    let mut collector =
        Collector { summaries, reader, own, found: Vec::new(), calls: 0, locks: 0, doubts_the_rest: false };
    collector.block(block, &Circumstances::default());
    // One call may take a lock that a later one gives back.
    for access in &mut collector.found {
        access.at.is_doubtful |= (1..collector.calls).contains(&access.calls_before);
    }
    collector.found
}

struct Collector<'a, 'c, 'f> {
    summaries: &'c Summaries<'a>,
    reader: &'c mut Reader<'a, 'f>,
    own: HashSet<SymbolId>,
    found: Vec<Access<'a>>,
    calls: usize,
    locks: usize,
    /// Whether a jump may have passed over what follows, or a directive may have put it in order.
    doubts_the_rest: bool,
}

impl<'a> Collector<'a, '_, '_> {
    fn block(&mut self, block: &'a [Stmt], at: &Circumstances) {
        block.iter().for_each(|statement| self.statement(statement, at));
    }

    fn statement(&mut self, statement: &'a Stmt, at: &Circumstances) {
        match &statement.kind {
            StmtKind::If(branches) => self.branches(branches, statement, at.clone()),
            StmtKind::Omp(construct) => self.construct(construct, statement, at.clone()),
            StmtKind::Do(control, body) => {
                self.own_effects(statement, at);
                let inside = self.inside_loop(control, body, at.clone());
                self.block(body, &inside);
            }
            kind => {
                self.own_effects(statement, at);
                let runs_once = matches!(kind, StmtKind::Associate(..) | StmtKind::Block(..));
                for block in statement.blocks() {
                    self.block(block, &Circumstances { is_doubtful: at.is_doubtful || !runs_once, ..at.clone() });
                }
            }
        }
        self.doubts_the_rest |= !statement.jump_targets().is_empty();
    }

    fn branches(&mut self, branches: &'a [Branch], statement: &'a Stmt, mut rest: Circumstances) {
        for (condition, body) in branches {
            let mut inside = rest.clone();
            if let Some(condition) = condition {
                self.add(self.summaries.effects().of_expression(condition), statement, &rest);
                if let Some([holds, fails]) = self.reader.condition(condition, &rest.indices) {
                    inside.constraints.push(holds);
                    rest.constraints.push(fails);
                } else {
                    (inside.is_doubtful, rest.is_doubtful) = (true, true);
                }
            }
            self.block(body, &inside);
        }
    }

    fn inside_loop(&mut self, control: &'a LoopControl, body: &[Stmt], mut at: Circumstances) -> Circumstances {
        let ends = [&control.lower, &control.upper];
        match control.step.as_integer().and_then(|step| self.reader.progression(ends, step, &at.indices)) {
            Some(values) => {
                at.constraints.push(values.contains(Unknown::Index(at.indices.len())));
                let (length, is_parameter) = (values.length(), |unknown| matches!(unknown, Unknown::Parameter(_)));
                if length.unknowns().next().is_some() && length.unknowns().all(is_parameter) {
                    at.lengths.push(length);
                }
            }
            None => at.is_doubtful = true,
        }
        // A jump may end a loop early. The outermost one cannot be left, and its iterations start afresh.
        let jumps = statements(body).iter().any(|inner| !inner.jump_targets().is_empty());
        at.is_doubtful |= jumps && !at.indices.is_empty();
        at.indices.push(control.variable);
        at
    }

    fn construct(&mut self, construct: &'a Construct, statement: &'a Stmt, mut at: Circumstances) {
        match construct.leaf {
            Leaf::Critical => at.guards.push(Guard::Critical(construct.name.clone())),
            Leaf::Ordered => {
                // From here on, an iteration comes after what the earlier ones did up to here.
                self.doubts_the_rest = true;
                at.guards.push(Guard::Ordered);
            }
            Leaf::Atomic => at.guards.push(Guard::Atomic),
            Leaf::Parallel | Leaf::Do | Leaf::Simd | Leaf::Loop | Leaf::Distribute | Leaf::Taskloop => {}
            _ => self.doubts_the_rest = true,
        }
        let copies: Vec<SymbolId> = construct.privatised().filter(|&variable| self.own.insert(variable)).collect();
        self.own_effects(statement, &at);
        self.block(&construct.body, &at);
        self.own.retain(|variable| !copies.contains(variable));
    }

    fn own_effects(&mut self, statement: &'a Stmt, at: &Circumstances) {
        self.add(self.summaries.effects().of_statement(statement), statement, at);
    }

    fn add(&mut self, effects: Vec<Effect<'a>>, statement: &'a Stmt, at: &Circumstances) {
        let mut calls = Vec::new();
        for effect in effects {
            match effect {
                Effect::Uses(used) => self.add_use(used, statement, at),
                Effect::Declares(variable) => {
                    if self.summaries.program.symbols[variable].area.is_none() {
                        self.own.insert(variable);
                    }
                }
                Effect::Calls(call) => calls.push(call),
                Effect::Aliases(..) | Effect::Does(_) => {}
            }
        }
        calls.into_iter().for_each(|call| self.call(call));
    }

    fn call(&mut self, call: &Call) {
        match self.summaries.graph.callee(call) {
            Callee::Library(Routine::SetLock) => self.locks += 1,
            Callee::Library(Routine::UnsetLock) => self.locks = self.locks.saturating_sub(1),
            _ if self.summaries.of_call(call).conduct.intersects(Conduct::SYNCHRONISATION | Conduct::VOLATILE) => {
                self.calls += 1
            }
            _ => {}
        }
    }

    fn add_use(&mut self, used: Use<'a>, statement: &'a Stmt, outer: &Circumstances) {
        let (Some(expr), Some(variable)) = (used.designator(), used.symbol()) else { return };
        let is_variable = matches!(self.summaries.program.symbols[variable].class, Class::Variable);
        if !is_variable || self.own.contains(&variable) || outer.indices.contains(&variable) {
            return;
        }
        let mut at = outer.clone();
        let mut path = self.path(expr, &mut at);
        if used.starts_sequence
            && let Some(last) = path.last_mut()
        {
            last.subscripts.fill(Reach::Unknown);
        }
        at.is_doubtful |= self.doubts_the_rest || !used.is_certain;
        if self.locks > 0 {
            at.guards.push(Guard::Lock);
        }
        let calls_before = self.calls;
        if used.actions.contains(Actions::READ) {
            let (path, at) = (path.clone(), at.clone());
            self.found.push(Access { expr, statement, is_write: false, path, at, calls_before });
        }
        if used.may_change() {
            self.found.push(Access { expr, statement, is_write: true, path, at, calls_before });
        }
    }

    fn path(&mut self, designator: &'a Expr, at: &mut Circumstances) -> Vec<Step> {
        let mut path = designator.parent().map_or(Vec::new(), |parent| self.path(parent, at));
        match (&designator.kind, designator.whole(), path.last_mut()) {
            (_, Some(symbol), _) => {
                let rank = self.summaries.program.symbols[symbol].shape.rank();
                path.push(Step { symbol, subscripts: vec![Reach::All; rank] });
            }
            (ExprKind::Index(_, subscripts), _, Some(last)) => {
                let reach = |subscript| self.reach(subscript, &at.indices).unwrap_or(Reach::Unknown);
                last.subscripts = subscripts.iter().map(reach).collect();
            }
            // Substrings and the parts of a complex number are not told apart.
            _ => at.is_doubtful = true,
        }
        path
    }

    fn reach(&mut self, subscript: &'a Subscript, indices: &[SymbolId]) -> Option<Reach> {
        match subscript {
            Subscript::Value(value) => self.reader.integer(value, indices).map(Reach::One),
            Subscript::Range(parts) => match &**parts {
                [None, None, None] => Some(Reach::All),
                [Some(first), Some(last), step] => {
                    let step = step.as_ref().map_or(Some(1), Expr::as_integer)?;
                    self.reader.progression([first, last], step, indices).map(Reach::Range)
                }
                _ => None,
            },
        }
    }
}
