//! Walks a block, and lists its accesses and what orders them.
//!
//! This file follows the flow of control, with `branches.rs` and `loops.rs`. `constructs.rs` has the directives, and
//! `uses.rs` and `calls.rs` the effects of one statement.

use super::accesses::{Access, Circumstances, Guard, Step};
use super::conditions::{Condition, Form, Unknown};
use super::deeds::Deeds;
use super::paths::Alias;
use super::reader::{Reader, THREAD};
use crate::Summaries;
use fortile_openmp::DependenceType;
use fortile_source::Span;
use fortile_tree::omp::{Construct, Leaf};
use fortile_tree::{Attrs, Expr, Label, LoopControl, Stmt, StmtKind, SymbolId};
use std::collections::{HashMap, HashSet};

/// What may run at one time.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Iterations,
    /// Of the `parallel` or `teams` construct whose body the block is. The first index is the number of one.
    Members(Leaf),
    Tasks,
}

/// An item of a `depend` clause. It has no path if it may name anything.
pub struct Dependence {
    pub kind: DependenceType,
    pub path: Option<Vec<Step>>,
}

pub enum Event<'a> {
    Access(Box<Access<'a>>),
    Barrier,
    /// Something that may wait for other threads or tasks, in ways that are out of sight.
    MayWait,
    /// A lock that is held across a barrier, or that another thread set, works as a signal.
    Signal,
    /// Of a task, a group of them, or a wait.
    Starts(&'a Construct, Vec<Dependence>),
    Ends(&'a Construct),
    /// A loop has been walked for two iterations, from this event on, and has more.
    Skips {
        from: usize,
        control: &'a LoopControl,
        body: &'a [Stmt],
    },
    /// The private copies with this number come to an end.
    Drops(usize, Span),
}

/// What a walk needs to know.
#[derive(Clone, Copy)]
pub struct Outlook<'a, 'c> {
    pub summaries: &'c Summaries<'a>,
    /// Without them, nothing that a callee does is sure.
    pub deeds: Option<&'c Deeds<'a, 'c>>,
    pub view: View,
    /// The variables that are left out, as is what the block declares or makes private.
    pub is_own: &'c dyn Fn(SymbolId) -> bool,
}

/// In the order in which an iteration makes them.
pub fn collect<'a>(outlook: Outlook<'a, '_>, reader: &mut Reader<'a, '_>, block: &'a [Stmt]) -> Vec<Access<'a>> {
    let events = events(outlook, reader, block);
    let waits = events.iter().filter(|event| matches!(event, Event::MayWait)).count();
    let (mut accesses, mut before) = (Vec::new(), 0);
    for event in events {
        match event {
            Event::MayWait => before += 1,
            // One call may take a lock that a later one gives back.
            Event::Access(mut access) => {
                access.at.is_doubtful |= (1..waits).contains(&before);
                accesses.push(*access);
            }
            _ => {}
        }
    }
    accesses
}

pub fn events<'a>(outlook: Outlook<'a, '_>, reader: &mut Reader<'a, '_>, block: &'a [Stmt]) -> Vec<Event<'a>> {
    let mut at = Circumstances::default();
    let premises: Option<Vec<_>> = reader.premises.clone().into_iter().map(|own| reader.condition(own, &[])).collect();
    at.is_doubtful = premises.is_none();
    let mut given = Vec::from_iter(premises.into_iter().flatten().map(|[holds, _]| holds));
    if let View::Members(leaf) = outlook.view {
        (at.indices, at.firsts) = (vec![THREAD], vec![Some(Form::constant(0))]);
        given.push(Condition::NotNegative(Form::unknown(Unknown::Index(0))));
        reader.member_query = Some(if leaf == Leaf::Teams { "omp_get_team_num" } else { "omp_get_thread_num" });
    }
    at.constraints.push(Condition::All(given));
    let (own, copies, aliases, events, jumps, assigned) = Default::default();
    let (serial, locks, nesting, unrolled, doubts_the_rest) = Default::default();
    let mut collector = Collector {
        outlook,
        reader,
        own,
        copies,
        aliases,
        events,
        jumps,
        assigned,
        serial,
        locks,
        nesting,
        unrolled,
        doubts_the_rest,
    };
    collector.block(block, &at);
    let events = collector.events;
    reader.values.clear();
    events
}

pub(super) struct Collector<'a, 'o, 'r, 'f> {
    pub outlook: Outlook<'a, 'o>,
    pub reader: &'r mut Reader<'a, 'f>,
    pub own: HashSet<SymbolId>,
    /// Tasks may share private variables, so there these are numbered, and not left out.
    pub copies: HashMap<SymbolId, usize>,
    /// What each associate name of the block stands for, where that is known.
    pub aliases: HashMap<SymbolId, Alias>,
    pub events: Vec<Event<'a>>,
    /// The labels ahead that a jump may have gone to.
    pub jumps: Vec<Label>,
    /// Each variable as it is changed.
    pub assigned: Vec<SymbolId>,
    /// Counts units and copies.
    pub serial: usize,
    /// Those that are held.
    pub locks: Vec<Guard>,
    /// How many teams or tasks of the block's own are around.
    pub nesting: usize,
    pub unrolled: usize,
    /// Whether a directive may have put what follows in order, or left it out.
    pub doubts_the_rest: bool,
}

/// The condition and the label of `if (...) goto`, which may do more first.
pub(super) fn as_skip(statement: &Stmt) -> Option<(&Expr, Label)> {
    let StmtKind::If(branches) = &statement.kind else { return None };
    let [(Some(condition), body)] = &branches[..] else { return None };
    if let StmtKind::Goto(label) = body.last()?.kind { Some((condition, label)) } else { None }
}

impl<'a> Collector<'a, '_, '_, '_> {
    pub fn block(&mut self, block: &'a [Stmt], outer: &Circumstances<'a>) {
        // The jumps whose conditions are known to have failed.
        let (mut at, mut avoided) = (std::borrow::Cow::Borrowed(outer), Vec::new());
        for statement in block {
            if matches!(statement.kind, StmtKind::Label(_)) {
                at = std::borrow::Cow::Borrowed(outer);
                self.jumps.append(&mut avoided);
            }
            let skip = as_skip(statement).and_then(|(condition, _)| self.condition(condition, &at));
            self.statement(statement, &at);
            if let Some([_, fails]) = skip {
                avoided.extend(self.jumps.pop());
                at.to_mut().constraints.push(fails);
                at.to_mut().is_conditional = true;
            }
        }
        self.jumps.append(&mut avoided);
    }

    pub fn condition(&mut self, condition: &'a Expr, at: &Circumstances) -> Option<[Condition; 2]> {
        let cases = self.reader.condition(condition, &at.indices)?;
        (!at.has_unknown_index(|index| cases[0].mentions(index))).then_some(cases)
    }

    fn statement(&mut self, statement: &'a Stmt, at: &Circumstances<'a>) {
        match &statement.kind {
            StmtKind::If(branches) | StmtKind::Where(branches) => self.branches(branches, statement, at),
            StmtKind::Select(selector, cases) => {
                self.own_effects(statement, at);
                self.cases(selector, cases, at);
            }
            StmtKind::Forall(controls, mask, body) => {
                self.own_effects(statement, at);
                self.forall(
                    controls,
                    body,
                    Circumstances { is_doubtful: at.is_doubtful || mask.is_some(), ..at.clone() },
                );
            }
            StmtKind::Omp(construct) => self.forgetting(|this| this.construct(construct, statement, at.clone())),
            StmtKind::Do(control, body) => {
                self.own_effects(statement, at);
                self.forgetting(|this| this.counted_loop(control, body, at));
            }
            StmtKind::Repeat(body) => self.forgetting(|this| this.repeat(body, at)),
            StmtKind::Block(locals, body) => {
                let symbols = &self.outlook.summaries.program.symbols;
                let automatic = locals.iter().copied().filter(|&local| symbols[local].area.is_none()).collect();
                self.with_copies(automatic, statement.span, |this| {
                    this.own_effects(statement, at);
                    this.block(body, at);
                });
            }
            StmtKind::Label(label) => {
                self.jumps.retain(|ahead| ahead != label);
                self.reader.values.clear();
            }
            StmtKind::Assign(target, value) => {
                let followed = target.as_symbol().filter(|&id| self.is_followed(id));
                let known = followed.and_then(|id| Some((id, self.reader.value(value, &at.indices)?)));
                self.own_effects(statement, at);
                self.reader.values.extend(known);
            }
            _ => {
                self.own_effects(statement, at);
                statement.blocks().into_iter().for_each(|block| self.forgetting(|this| this.block(block, at)));
            }
        }
        self.jumps.extend(statement.jump_targets());
    }

    /// Whether only the statements in sight can change the variable.
    fn is_followed(&self, variable: SymbolId) -> bool {
        let symbol = &self.outlook.summaries.program.symbols[variable];
        let is_reachable = Attrs::INDIRECT | Attrs::TARGET | Attrs::CAPTURED | Attrs::ASSOCIATE | Attrs::VOLATILE;
        self.is_own(variable)
            && symbol.data_type().is_integer()
            && symbol.shape.rank() == 0
            && symbol.area.is_none()
            && !symbol.has(is_reachable)
    }

    pub fn is_own(&self, variable: SymbolId) -> bool {
        self.own.contains(&variable) || (self.outlook.is_own)(variable)
    }

    /// For code that may not run, or that works on copies: what it assigns has no known value afterwards.
    pub fn forgetting(&mut self, walk: impl FnOnce(&mut Self)) {
        let earlier = self.assigned.len();
        walk(self);
        self.assigned[earlier..].iter().for_each(|variable| drop(self.reader.values.remove(variable)));
    }

    pub fn with_copies(&mut self, mut variables: Vec<SymbolId>, end: Span, walk: impl FnOnce(&mut Self)) {
        if self.outlook.view != View::Tasks {
            variables.retain(|&variable| self.own.insert(variable));
            walk(self);
            return self.own.retain(|variable| !variables.contains(variable));
        }
        self.serial += 1;
        let (number, outer) = (self.serial, self.copies.clone());
        self.copies.extend(variables.into_iter().map(|variable| (variable, number)));
        walk(self);
        self.copies = outer;
        self.events.push(Event::Drops(number, end));
    }
}
