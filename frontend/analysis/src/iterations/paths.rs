//! Finds the data that a designator names, through associate names too.

use super::accesses::Step;
use super::collector::{Collector, View};
use super::conditions::{Condition, Form, Progression};
use super::deeds::lower_bound;
use super::reach::{Formula, Reach, Term};
use super::subscripts::section;
use fortile_tree::{Expr, ExprKind, Subscript, SymbolId};

/// A designator, as a selector or an actual argument.
#[derive(Clone)]
pub struct Alias {
    pub path: Vec<Step>,
    /// Which subscripts of the last step make its dimensions.
    pub dimensions: Vec<usize>,
    /// Whether it has the bounds of its array, as a section has not.
    is_whole: bool,
}

impl<'a> Collector<'a, '_, '_, '_> {
    pub fn path(&mut self, designator: &'a Expr, indices: &[SymbolId]) -> Vec<Step> {
        let Some(parent) = designator.parent() else {
            let Some(symbol) = designator.as_symbol() else { return Vec::new() };
            return self.aliases.get(&symbol).map_or_else(|| vec![self.whole(symbol)], |alias| alias.path.clone());
        };
        let mut path = self.path(parent, indices);
        let Some(last) = path.last_mut() else { return path };
        match &designator.kind {
            ExprKind::Component(_, component) => path.push(self.whole(*component)),
            ExprKind::Index(_, subscripts) => {
                let array = parent.whole().unwrap_or(last.symbol);
                let reach =
                    |(at, subscript)| self.reader.reach(subscript, (array, at), indices).unwrap_or(Reach::Unknown);
                let own: Vec<Reach> = subscripts.iter().enumerate().map(reach).collect();
                match parent.as_symbol().and_then(|name| self.aliases.get(&name)).filter(|alias| !alias.is_whole) {
                    Some(alias) => {
                        for (&dimension, own) in alias.dimensions.iter().zip(own).filter(|(_, own)| *own != Reach::All)
                        {
                            let offset =
                                if let Reach::One(own) = own { Some(own.minus(&Form::constant(1))) } else { None };
                            last.subscripts[dimension] =
                                offset.map_or(Reach::Unknown, |by| self.ahead(last, dimension, by));
                        }
                    }
                    None => last.subscripts = own,
                }
            }
            ExprKind::ComplexPart(_, is_imaginary) => {
                last.subscripts.push(Reach::One(Form::constant((*is_imaginary).into())))
            }
            ExprKind::Substring(_, first, end) => {
                let first = first.as_ref().map_or(Some(Form::constant(1)), |first| self.reader.integer(first, indices));
                last.subscripts.push(match (first, end.as_ref().map(|end| self.reader.integer(end, indices))) {
                    (None, _) | (_, Some(None)) => Reach::Unknown,
                    (first, end) => section([first, end.flatten()], Some(1)),
                });
            }
            _ => unreachable!("no other designator has a parent"),
        }
        path
    }

    fn whole(&self, symbol: SymbolId) -> Step {
        Step { symbol, subscripts: vec![Reach::All; self.outlook.summaries.program.symbols[symbol].shape.rank()] }
    }

    /// Nothing if it is part of a string or a number, or if its dimensions are not those of its last step.
    pub fn alias(&mut self, designator: &'a Expr, indices: &[SymbolId]) -> Option<Alias> {
        if let Some(alias) = designator.as_symbol().and_then(|name| self.aliases.get(&name)) {
            return Some(alias.clone());
        }
        let (path, is_whole) = (self.path(designator, indices), designator.whole().is_some());
        let symbol = &self.outlook.summaries.program.symbols[path.last()?.symbol];
        let dimensions: Vec<usize> = match &designator.kind {
            ExprKind::Index(base, _)
                if designator.rank > 0 && base.as_symbol().is_some_and(|own| self.aliases.contains_key(&own)) =>
            {
                return None;
            }
            ExprKind::Index(_, own) => (0..own.len()).filter(|&at| matches!(own[at], Subscript::Range(_))).collect(),
            _ => (0..symbol.shape.rank()).filter(|_| is_whole).collect(),
        };
        let is_part = matches!(designator.kind, ExprKind::Substring(..) | ExprKind::ComplexPart(..));
        (dimensions.len() == designator.rank && !is_part).then_some(Alias { path, dimensions, is_whole })
    }

    pub fn associate(&mut self, name: SymbolId, selector: &'a Expr, indices: &[SymbolId]) {
        // Among tasks, a clause further in may copy the variable, and the name goes on meaning the original.
        match self.alias(selector, indices).filter(|_| self.outlook.view != View::Tasks) {
            Some(alias) => self.aliases.insert(name, alias),
            None => self.aliases.remove(&name),
        };
    }

    /// The subscript that lies so many elements of a section after its first.
    pub fn ahead(&self, step: &Step, dimension: usize, by: Form) -> Reach {
        match (
            &step.subscripts[dimension],
            lower_bound(&self.outlook.summaries.program.symbols[step.symbol], dimension),
        ) {
            (Reach::All, Some(lower)) => Reach::One(by.plus(&Form::constant(lower))),
            (Reach::All, None) => {
                let formula = Formula { terms: vec![Term::FromLowerBound], arguments: vec![by] };
                Reach::Partly { known: Condition::FALSE, formula: Some(formula) }
            }
            (Reach::One(first), _) => Reach::One(by.plus(first)),
            (Reach::Range(Progression { first, step, .. }), _) if step.abs() < 1 << 30 => {
                Reach::One(by.times(*step).plus(first))
            }
            (other @ (Reach::Divided { .. } | Reach::Partly { .. }), _) if by == Form::constant(0) => match other {
                Reach::Partly { formula: None, .. } => Reach::Unknown,
                scalar => scalar.clone(),
            },
            _ => Reach::Unknown,
        }
    }
}
