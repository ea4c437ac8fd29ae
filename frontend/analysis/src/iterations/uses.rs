//! Turns the effects of one statement into accesses.

use super::accesses::{Access, Circumstances, Inside, Step};
use super::collector::{Collector, Event};
use super::conditions::{Condition, Form};
use super::reach::Reach;
use fortile_tree::effects::{Actions, Effect, Use};
use fortile_tree::{Class, Expr, Shape, Stmt};

impl<'a> Collector<'a, '_, '_, '_> {
    pub fn own_effects(&mut self, statement: &'a Stmt, at: &Circumstances<'a>) {
        self.add(self.outlook.summaries.effects().of_statement(statement), statement, at);
    }

    pub fn add(&mut self, effects: Vec<Effect<'a>>, statement: &'a Stmt, at: &Circumstances<'a>) {
        let (mut calls, mut changed) = (Vec::new(), Vec::new());
        for effect in effects {
            match effect {
                Effect::Uses(used) => {
                    self.add_use(used, statement, at);
                    changed.extend(used.symbol().filter(|_| used.may_change()));
                }
                Effect::Declares(variable) => {
                    if self.outlook.summaries.program.symbols[variable].area.is_none()
                        && !self.copies.contains_key(&variable)
                    {
                        self.own.insert(variable);
                    }
                }
                Effect::Aliases(name, selector) => {
                    self.associate(name, selector, &at.indices);
                    changed.extend(selector.root().inspect(|&root| self.reader.aliased.push(root)));
                }
                Effect::Calls(call) => calls.push(call),
                Effect::Does(_) => {}
            }
        }
        calls.into_iter().for_each(|call| self.call(call, statement, at));
        changed.iter().for_each(|variable| drop(self.reader.values.remove(variable)));
        self.assigned.extend(changed);
    }

    pub fn add_use(&mut self, used: Use<'a>, statement: &'a Stmt, outer: &Circumstances<'a>) {
        let (Some(expr), Some(variable)) = (used.designator(), used.symbol()) else { return };
        let is_variable = matches!(self.outlook.summaries.program.symbols[variable].class, Class::Variable);
        let is_own = self.is_own(variable) && !self.aliases.contains_key(&variable);
        if !is_variable || is_own || outer.indices.contains(&variable) {
            return;
        }
        let (mut path, mut at) = (self.path(expr, &outer.indices), outer.clone());
        if used.starts_sequence
            && let Some(last) = path.last_mut()
        {
            last.subscripts.fill(Reach::Unknown);
        }
        at.is_doubtful |= !used.is_certain;
        if used.actions.contains(Actions::READ) {
            self.add_access(expr, statement, false, path.clone(), at.clone(), None);
        }
        if used.may_change() {
            self.add_access(expr, statement, true, path, at, None);
        }
    }

    pub fn add_access(
        &mut self,
        expr: &'a Expr,
        statement: &'a Stmt,
        is_write: bool,
        path: Vec<Step>,
        mut at: Circumstances<'a>,
        inside: Option<Inside>,
    ) {
        if self.is_own(path[0].symbol) {
            return;
        }
        let is_used = |index| path.iter().flat_map(|step| &step.subscripts).any(|reach| reach.mentions(index));
        at.is_doubtful |= self.doubts_the_rest || !self.jumps.is_empty() || at.has_unknown_index(is_used);
        at.guards.extend_from_slice(&self.locks);
        let mut out_of_bounds = Vec::new();
        for step in &path {
            let Shape::Explicit(bounds) = &self.outlook.summaries.program.symbols[step.symbol].shape else { continue };
            for ((lower, upper), reach) in bounds.iter().zip(&step.subscripts) {
                // Old programs declare a dummy of any size as `a(1)`.
                if let (Some(lower), Some(upper), Reach::One(value)) =
                    (lower.as_integer(), upper.as_ref().and_then(Expr::as_integer), reach)
                    && lower < upper
                {
                    out_of_bounds.extend([
                        Condition::less(value, &Form::constant(lower)),
                        Condition::less(&Form::constant(upper), value),
                    ]);
                }
            }
        }
        let copy = self.copies.get(&path[0].symbol).copied().unwrap_or(0);
        self.events.push(Event::Access(Box::new(Access {
            expr,
            statement,
            is_write,
            path,
            out_of_bounds,
            at,
            inside,
            copy,
        })));
    }
}
