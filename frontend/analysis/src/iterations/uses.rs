//! Turns the effects of one statement, and the deeds of its callees, into accesses.

use super::accesses::{Access, Circumstances, Guard, Inside, Reach, Step};
use super::collector::{Collector, Event};
use super::conditions::{Condition, Form};
use super::deeds::{Deed, Target, lower_bound};
use crate::{Callee, Routine};
use fortile_tree::effects::{Actions, Conduct, Effect, Use};
use fortile_tree::{Call, Class, Expr, ExprKind, Operator, Shape, Stmt};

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
                Effect::Aliases(_, selector) => {
                    changed.extend(selector.root().inspect(|&root| self.reader.aliased.push(root)))
                }
                Effect::Calls(call) => calls.push(call),
                Effect::Does(_) => {}
            }
        }
        calls.into_iter().for_each(|call| self.call(call, statement, at));
        changed.iter().for_each(|variable| drop(self.reader.values.remove(variable)));
        self.assigned.extend(changed);
    }

    fn call(&mut self, call: &'a Call, statement: &'a Stmt, at: &Circumstances<'a>) {
        let summaries = self.outlook.summaries;
        match summaries.graph.callee(call) {
            Callee::Library(Routine::SetLock) => self.locks += 1,
            Callee::Library(Routine::UnsetLock) if self.locks == 0 => self.events.push(Event::Signal),
            Callee::Library(Routine::UnsetLock) => self.locks -= 1,
            _ => {
                let behaviour = self.outlook.deeds.and_then(|deeds| deeds.of_call(call));
                if let Some(behaviour) = &behaviour {
                    // `.and.` may leave a function uncalled.
                    let is_lazy = |part: &Expr| {
                        matches!(
                            part.kind,
                            ExprKind::Binary(Operator::And | Operator::Or, ..) | ExprKind::Conditional(_)
                        )
                    };
                    let is_doubtful = at.is_doubtful || statement.expressions().iter().any(|whole| whole.any(is_lazy));
                    for deed in &behaviour.deeds {
                        self.add_deed(deed, call, statement, Circumstances { is_doubtful, ..at.clone() });
                    }
                }
                let may_wait = summaries.of_call(call).conduct.intersects(Conduct::SYNCHRONISATION | Conduct::VOLATILE);
                if behaviour.map_or(may_wait, |own| own.may_wait) {
                    self.events.push(Event::MayWait);
                }
            }
        }
    }

    fn add_deed(&mut self, deed: &Deed, call: &'a Call, statement: &'a Stmt, mut at: Circumstances<'a>) -> Option<()> {
        let mut inside = Inside { callee: call.callee.as_symbol()?, span: deed.span, hidden_name: None };
        at.guards.extend_from_slice(&deed.guards);
        let (expr, path) = match &deed.target {
            Target::Variable(path) => (&call.callee, path.clone()),
            Target::Hidden(name, number) => {
                inside.hidden_name = Some(name.clone());
                let subscripts = vec![Reach::One(Form::constant(*number))];
                (&call.callee, vec![Step { symbol: inside.callee, subscripts }])
            }
            Target::Dummy(position, components) => {
                let actual = call.args.get(*position)?.as_ref()?;
                (actual, [&self.first_element(actual, &mut at)?[..], components].concat())
            }
        };
        self.add_access(expr, statement, deed.is_write, path, at, Some(inside));
        Some(())
    }

    fn first_element(&mut self, actual: &'a Expr, at: &mut Circumstances) -> Option<Vec<Step>> {
        let symbols = &self.outlook.summaries.program.symbols;
        actual.root().filter(|&root| matches!(symbols[root].class, Class::Variable))?;
        let mut path = self.path(actual, at);
        for Step { symbol, subscripts } in &mut path {
            for (dimension, reach) in subscripts.iter_mut().enumerate() {
                *reach = match reach {
                    Reach::All => Reach::One(Form::constant(lower_bound(&symbols[*symbol], dimension)?)),
                    _ => Reach::One(reach.first()?.clone()),
                };
            }
        }
        Some(path)
    }

    pub fn add_use(&mut self, used: Use<'a>, statement: &'a Stmt, outer: &Circumstances<'a>) {
        let (Some(expr), Some(variable)) = (used.designator(), used.symbol()) else { return };
        let is_variable = matches!(self.outlook.summaries.program.symbols[variable].class, Class::Variable);
        if !is_variable || self.is_own(variable) || outer.indices.contains(&variable) {
            return;
        }
        let mut at = outer.clone();
        let mut path = self.path(expr, &mut at);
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

    fn add_access(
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
        at.guards.extend((self.locks > 0).then_some(Guard::Lock));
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

    pub fn path(&mut self, designator: &'a Expr, at: &mut Circumstances) -> Vec<Step> {
        let mut path = designator.parent().map_or(Vec::new(), |parent| self.path(parent, at));
        match (&designator.kind, designator.whole(), path.last_mut()) {
            (_, Some(symbol), _) => {
                let rank = self.outlook.summaries.program.symbols[symbol].shape.rank();
                path.push(Step { symbol, subscripts: vec![Reach::All; rank] });
            }
            (ExprKind::Index(_, subscripts), _, Some(last)) => {
                let reach = |subscript| self.reader.reach(subscript, &at.indices).unwrap_or(Reach::Unknown);
                last.subscripts = subscripts.iter().map(reach).collect();
            }
            // Substrings and the parts of a complex number are not told apart.
            _ => at.is_doubtful = true,
        }
        path
    }
}
