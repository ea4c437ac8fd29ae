//! Turns the deeds of a callee into accesses of its caller.

use super::accesses::{Circumstances, Guard, Inside, Step};
use super::collector::{Collector, Event};
use super::conditions::{Form, Unknown, substituted};
use super::deeds::{Deed, Layout, Target};
use super::reach::Reach;
use crate::{Callee, Routine};
use fortile_tree::effects::Conduct;
use fortile_tree::{Attrs, Call, Class, Expr, ExprKind, Operator, Shape, Stmt, SymbolId};

impl<'a> Collector<'a, '_, '_, '_> {
    pub fn call(&mut self, call: &'a Call, statement: &'a Stmt, at: &Circumstances<'a>) {
        let summaries = self.outlook.summaries;
        match summaries.graph.callee(call) {
            Callee::Library(Routine::SetLock) => self.locks.push(self.lock(call)),
            Callee::Library(Routine::UnsetLock) if self.locks.is_empty() => self.events.push(Event::Signal),
            Callee::Library(Routine::UnsetLock) => {
                let held = self.locks.iter().rposition(|own| *own == self.lock(call));
                // If it may be any of them, so may those that are left.
                self.locks.remove(held.unwrap_or_default());
                if held.is_none() {
                    self.locks.fill(Guard::Lock(None));
                    self.events.push(Event::Signal);
                }
            }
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

    fn lock(&self, call: &Call) -> Guard {
        let has_other_names = Attrs::DUMMY | Attrs::POINTER | Attrs::ASSOCIATE | Attrs::EQUIVALENCED | Attrs::COMMON;
        let variable = call.args.iter().flatten().next().and_then(Expr::as_symbol);
        let symbols = &self.outlook.summaries.program.symbols;
        Guard::Lock(variable.filter(|&own| !symbols[own].has(has_other_names) && !self.is_own(own)))
    }

    fn add_deed(&mut self, deed: &Deed, call: &'a Call, statement: &'a Stmt, mut at: Circumstances<'a>) -> Option<()> {
        let mut inside = Inside { callee: call.callee.whole()?, span: deed.span, hidden_name: None };
        at.guards.extend_from_slice(&deed.guards);
        let (expr, path) = match &deed.target {
            Target::Variable(path) => (&call.callee, self.as_called(path, call, &at.indices)?),
            Target::Hidden(name, number) => {
                inside.hidden_name = Some(name.clone());
                let subscripts = vec![Reach::One(Form::constant(*number))];
                (&call.callee, vec![Step { symbol: inside.callee, subscripts }])
            }
            Target::Dummy { position, offsets, layout, components } => {
                let actual = call.args.get(*position)?.as_ref()?;
                let symbols = &self.outlook.summaries.program.symbols;
                actual.root().filter(|&root| matches!(symbols[root].class, Class::Variable))?;
                let offsets = self.with_arguments(offsets, call, &at.indices)?;
                let element = match layout {
                    _ if offsets.iter().all(|own| *own == Form::constant(0)) => self.first_element(actual, &at.indices),
                    Layout::OfActual => self.element(actual, offsets, &at.indices)?,
                    Layout::Sequence(extents) => {
                        let extents = self.with_arguments(extents, call, &at.indices)?;
                        self.element_in_sequence(actual, offsets, &extents, &at.indices)?
                    }
                };
                (actual, [element, self.as_called(components, call, &at.indices)?].concat())
            }
        };
        self.add_access(expr, statement, deed.is_write, path, at, Some(inside));
        Some(())
    }

    fn with_arguments(&mut self, forms: &[Form], call: &'a Call, indices: &[SymbolId]) -> Option<Vec<Form>> {
        let mut argument = |unknown| {
            let Unknown::Parameter(position) = unknown else { return None };
            self.reader.integer(call.args.get(position)?.as_ref()?, indices)
        };
        forms.iter().map(|form| substituted(form, &mut argument)).collect()
    }

    fn as_called(&mut self, path: &[Step], call: &'a Call, indices: &[SymbolId]) -> Option<Vec<Step>> {
        let mut path = path.to_vec();
        for reach in path.iter_mut().flat_map(|step| &mut step.subscripts) {
            if let Reach::One(form) = reach {
                *form = self.with_arguments(std::slice::from_ref(form), call, indices)?.pop()?;
            }
        }
        Some(path)
    }

    fn first_element(&mut self, actual: &'a Expr, indices: &[SymbolId]) -> Vec<Step> {
        let mut path = self.path(actual, indices);
        for step in &mut path {
            step.subscripts = (0..step.subscripts.len()).map(|at| self.ahead(step, at, Form::constant(0))).collect();
        }
        path
    }

    /// The one that lies so far from the first in each dimension of the actual.
    fn element(&mut self, actual: &'a Expr, offsets: Vec<Form>, indices: &[SymbolId]) -> Option<Vec<Step>> {
        let mut alias = self.alias(actual, indices).filter(|alias| alias.dimensions.len() == offsets.len())?;
        let last = alias.path.last_mut()?;
        for (&dimension, by) in alias.dimensions.iter().zip(offsets) {
            last.subscripts[dimension] = self.ahead(last, dimension, by);
        }
        Some(alias.path)
    }

    /// For a dummy with these extents in all dimensions but its last.
    fn element_in_sequence(
        &mut self,
        actual: &'a Expr,
        offsets: Vec<Form>,
        extents: &[Form],
        indices: &[SymbolId],
    ) -> Option<Vec<Step>> {
        if actual.rank == 1 && extents.is_empty() {
            return self.element(actual, offsets, indices);
        }
        let mut path = self.alias(actual, indices)?.path;
        let last = path.last_mut()?;
        let array = &self.outlook.summaries.program.symbols[last.symbol];
        // The dummy is laid over the array itself, and not over a copy of a section.
        let is_in_place =
            !actual.ty.is_character() && (actual.rank == 0 || last.subscripts.iter().all(|own| *own == Reach::All));
        let bounds = if let Shape::Explicit(bounds) = &array.shape { &bounds[..] } else { &[] };
        let has_extent = |(dimension, extent): (usize, &Form)| {
            let own = bounds
                .get(dimension)
                .and_then(|(lower, upper)| self.reader.progression([lower, upper.as_ref()?], 1, &[]));
            own.is_some_and(|own| own.length().plus(&Form::constant(1)) == *extent)
        };
        if !is_in_place || offsets.len() > last.subscripts.len() || !extents.iter().enumerate().all(has_extent) {
            return None;
        }
        let offsets = offsets.into_iter().chain(std::iter::repeat(Form::constant(0)));
        last.subscripts = (0..last.subscripts.len()).zip(offsets).map(|(at, by)| self.ahead(last, at, by)).collect();
        Some(path)
    }
}
