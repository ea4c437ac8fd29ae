//! The effects of a block, added up for each variable.

use super::{Actions, Conduct, Effect, Effects, Object, Use};
use crate::{Call, Expr, ExprKind, Procedure, Stmt, StmtKind, SymbolId};
use fortile_source::Span;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Where the block first names it.
    pub first: Span,
    /// By its own name, or by an associate name.
    pub actions: Actions,
    /// On the private copies that constructs inside the block make of it.
    pub on_copies: Actions,
}

#[derive(Debug, Default)]
pub struct Footprint<'a> {
    /// Every variable, named constant and procedure that the block names.
    pub named: BTreeMap<SymbolId, Usage>,
    /// The names that the block itself introduces.
    pub declared: BTreeSet<SymbolId>,
    /// What it does to the targets of pointers.
    pub pointees: Actions,
    pub conduct: Conduct,
    pub calls: Vec<&'a Call>,
}

impl Footprint<'_> {
    pub fn actions_on(&self, variable: SymbolId) -> Actions {
        self.named.get(&variable).map_or(Actions::empty(), |usage| usage.actions)
    }

    /// Whether the name may stand for different values at different times, in any copy.
    pub fn varies(&self, variable: SymbolId) -> bool {
        let is_changed = |usage: &Usage| (usage.actions | usage.on_copies).intersects(Actions::CHANGES);
        self.declared.contains(&variable) || self.named.get(&variable).is_some_and(is_changed)
    }
}

impl<'a> Effects<'a, '_> {
    pub fn footprint(self, block: &'a [Stmt]) -> Footprint<'a> {
        let mut adder = Adder::new(self);
        adder.block(block);
        adder.sum
    }

    /// With the bounds of its variables, and without its internal procedures.
    pub fn footprint_of_procedure(self, procedure: &'a Procedure) -> Footprint<'a> {
        let mut adder = Adder::new(self);
        adder.add(self.list(|lister| lister.declare(&procedure.variables)));
        adder.block(&procedure.body);
        adder.sum
    }
}

/// What an associate name stands for.
#[derive(Clone, Copy)]
struct Selector<'a> {
    designator: &'a Expr,
    /// How many private copies had been made when it was bound.
    copies: usize,
}

struct Adder<'a, 'c> {
    effects: Effects<'a, 'c>,
    sum: Footprint<'a>,
    /// The variables that the enclosing constructs have made private, from the outermost in.
    copies: Vec<SymbolId>,
    selectors: HashMap<SymbolId, Selector<'a>>,
}

impl<'a, 'c> Adder<'a, 'c> {
    fn new(effects: Effects<'a, 'c>) -> Self {
        Adder { effects, sum: Footprint::default(), copies: Vec::new(), selectors: HashMap::new() }
    }

    fn block(&mut self, block: &'a [Stmt]) {
        for statement in block {
            self.add(self.effects.of_statement(statement));
            let outer = self.copies.len();
            if let StmtKind::Omp(construct) = &statement.kind {
                self.copies.extend(construct.privatised());
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner));
            self.copies.truncate(outer);
        }
    }

    fn add(&mut self, effects: Vec<Effect<'a>>) {
        for effect in effects {
            match effect {
                Effect::Uses(used) => self.add_use(used, self.copies.len()),
                Effect::Declares(name) => {
                    self.sum.declared.insert(name);
                }
                Effect::Aliases(name, designator) => {
                    self.sum.declared.insert(name);
                    self.selectors.insert(name, Selector { designator, copies: self.copies.len() });
                }
                Effect::Calls(call) => self.sum.calls.push(call),
                Effect::Does(conduct) => self.sum.conduct |= conduct,
            }
        }
    }

    /// Only the first `copies` of the private copies are in scope.
    fn add_use(&mut self, used: Use<'a>, copies: usize) {
        self.sum.pointees |= used.through_pointers(self.effects.program);
        let Some(symbol) = used.symbol() else { return };
        let unused = Usage { first: used.span(), actions: Actions::empty(), on_copies: Actions::empty() };
        let usage = self.sum.named.entry(symbol).or_insert(unused);
        let is_component = used.designator().is_some_and(|part| matches!(part.kind, ExprKind::Component(..)));
        let actions = if is_component { on_holder(used.actions) } else { used.actions };
        if self.copies[..copies].contains(&symbol) {
            usage.on_copies |= actions;
        } else {
            usage.actions |= actions;
        }
        if let Some(&Selector { designator, copies }) = self.selectors.get(&symbol) {
            self.add_use(Use { object: Object::Designator(designator), actions, ..used }, copies);
        }
    }
}

/// The allocation or association of a component is part of the value of the variable that holds it.
fn on_holder(actions: Actions) -> Actions {
    let mut on_holder = actions - Actions::CHANGES - Actions::HAND_ON;
    on_holder.set(Actions::WRITE, actions.intersects(Actions::CHANGES));
    on_holder.set(Actions::READ, actions.intersects(Actions::READ | Actions::INQUIRE));
    on_holder
}
