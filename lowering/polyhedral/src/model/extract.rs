//! Builds the model of a region from its serial form.

use super::affine::{Bound, Linear};
use super::propagate::propagate;
use super::symbols::{LARGEST_COEFFICIENT_IN_BOUNDS, LARGEST_PARAMETER, Reader};
use super::{Guard, Loop, Model, Refusal, SerialForm, Statement, arrays};
use crate::Reason;
use crate::analysis::liveness::{Live, Liveness};
use crate::analysis::measures::has_loop;
use fortile_hir::effects::Effects;
use fortile_hir::{Expr, Function, Header, Op, Place, Stmt, StmtKind, VarId, edit, jumps};
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

const MOST_STATEMENTS: usize = 24;
const MOST_PARAMETERS: usize = 24;
const DEEPEST: usize = 8;

pub fn extract(function: &mut Function, mut form: SerialForm, live_after: &Live) -> Result<Model, Refusal> {
    let site = form.body.first().map(|first| first.site).unwrap_or_default();
    propagate(&mut form.body, live_after);
    let evaluated_first = match form.body.first() {
        Some(first @ Stmt { kind: StmtKind::Do(..), .. }) => first.expressions().into_iter().cloned().collect(),
        _ => Vec::new(),
    };
    let mut extractor = Extractor {
        function,
        model: Model::default(),
        effects: Effects::of(&form.body),
        evaluated_first,
        liveness: Liveness::of(&form.body, live_after),
        shared_indices: &form.shared_indices,
        private_depths: BTreeMap::new(),
        first_refusal: None,
    };
    extractor.block(&form.body, &Scope::default(), live_after)?;
    let Extractor { mut model, effects, evaluated_first, private_depths, first_refusal, .. } = extractor;
    if model.loops.is_empty() {
        return Err(first_refusal.unwrap_or((Reason::NoGain, site)));
    }
    arrays::record_accesses(
        Reader { model: &mut model, effects: &effects, evaluated_first: &evaluated_first },
        &private_depths,
    );
    if model.statements.len() > MOST_STATEMENTS || model.parameters.len() > MOST_PARAMETERS {
        return Err((Reason::TooLarge, site));
    }
    let is_narrow =
        |parameter: &Expr| matches!(parameter, Expr::Op(Op::Convert, _, operands) if operands[0].ty().bytes < 8);
    let wide = model.parameters.iter().filter(|parameter| !is_narrow(parameter));
    let in_range =
        |wide: &Expr| wide.clone().test(Op::Le, LARGEST_PARAMETER).and(wide.clone().test(Op::Ge, -LARGEST_PARAMETER));
    model.assumptions.splice(0..0, wide.map(in_range).collect::<Vec<_>>());
    Ok(Model { effects, ..model })
}

/// What holds inside the loops and branches that have been entered.
#[derive(Clone, Default)]
struct Scope {
    loops: Vec<usize>,
    guards: Vec<Guard>,
    /// Each index in terms of the iterators.
    indices: BTreeMap<VarId, Expr>,
    /// A new variable for each one whose values stay inside one iteration.
    privates: BTreeMap<VarId, Place>,
}

struct Extractor<'a> {
    function: &'a mut Function,
    model: Model,
    effects: Effects,
    evaluated_first: Vec<Expr>,
    liveness: Liveness,
    shared_indices: &'a BTreeSet<VarId>,
    private_depths: BTreeMap<VarId, usize>,
    /// Why the first loop that is not modelled was not.
    first_refusal: Option<Refusal>,
}

impl Extractor<'_> {
    fn reader(&mut self) -> Reader<'_> {
        Reader { model: &mut self.model, effects: &self.effects, evaluated_first: &self.evaluated_first }
    }

    fn block(&mut self, block: &[Stmt], scope: &Scope, after: &Live) -> Result<(), Refusal> {
        if !block.iter().all(|statement| jumps::is_closed(slice::from_ref(statement))) {
            return self.statement(block, scope);
        }
        let mut run_start = 0;
        for (position, after) in self.liveness.after_each(block, after).iter().enumerate() {
            let statement = &block[position];
            let inside = self.liveness.inside(statement, after);
            let parts = match &statement.kind {
                StmtKind::Do(header, _, body) => match self.enter_loop(statement, header, body, scope, &inside) {
                    Ok(inner) => vec![(body, inner)],
                    Err(reason) => {
                        self.first_refusal.get_or_insert((reason, statement.site));
                        continue;
                    }
                },
                StmtKind::If(condition, then, otherwise) if has_loop(then) || has_loop(otherwise) => {
                    let (Some(holds), Some(fails)) =
                        (self.enter_branch(condition, true, scope), self.enter_branch(condition, false, scope))
                    else {
                        continue;
                    };
                    vec![(then, holds), (otherwise, fails)]
                }
                _ => continue,
            };
            self.statement(&block[run_start..position], scope)?;
            parts.into_iter().try_for_each(|(body, inner)| self.block(body, &inner, &inside))?;
            run_start = position + 1;
        }
        self.statement(&block[run_start..], scope)
    }

    fn statement(&mut self, run: &[Stmt], scope: &Scope) -> Result<(), Refusal> {
        let Some(first) = run.first() else { return Ok(()) };
        if !jumps::is_closed(run) {
            return Err((Reason::EarlyExit, first.site));
        }
        // The team would be lost if its loop were hidden inside a statement.
        if !Effects::of(run).vars.is_disjoint(self.shared_indices) {
            return Err((Reason::BoundNotAffine, first.site));
        }
        let mut body = run.to_vec();
        edit::substitute(&mut body, &scope.indices);
        edit::rename(&mut body, &scope.privates);
        let Scope { loops, guards, .. } = scope.clone();
        self.model.statements.push(Statement { loops, guards, body, accesses: Vec::new() });
        Ok(())
    }

    fn enter_branch(&mut self, condition: &Expr, wanted: bool, scope: &Scope) -> Option<Scope> {
        let mut inner = scope.clone();
        inner.guards.push(self.reader().guard(&edit::substituted(condition, &scope.indices), wanted)?);
        Some(inner)
    }

    fn enter_loop(
        &mut self,
        statement: &Stmt,
        header: &Header,
        body: &[Stmt],
        scope: &Scope,
        inside: &Live,
    ) -> Result<Scope, Reason> {
        let (depth, changed) = (scope.loops.len(), Effects::of(body).vars);
        let index = header.index.as_var().filter(|index| !inside.contains(*index) && !changed.contains(index));
        let index = index.ok_or(Reason::IndexUsedAfterwards)?;
        if depth == DEEPEST {
            return Err(Reason::TooLarge);
        }
        let (lower, upper, index_value) = self.iteration_space(header, scope).ok_or(Reason::BoundNotAffine)?;
        if self.model.iterators.len() == depth {
            self.model.iterators.push(edit::counter(self.function, "iterator"));
            self.effects.vars.insert(self.model.iterators[depth]);
        }
        let mut inner = scope.clone();
        inner.loops.push(self.model.loops.len());
        inner.indices.insert(index, self.model.expression(&index_value).narrow(header.index.ty()));
        for (var, private) in edit::twins(self.function, changed.into_iter().filter(|var| !inside.contains(*var))) {
            self.effects.vars.extend(private.as_var());
            self.private_depths.extend(private.as_var().map(|private| (private, depth + 1)));
            inner.privates.insert(var, private);
        }
        self.model.loops.push(Loop {
            name: self.function.vars[index].name.clone(),
            least: self.model.extreme(&lower, &scope.loops, false),
            greatest: self.model.extreme(&upper, &scope.loops, true),
            lower,
            upper,
            is_shared: self.shared_indices.contains(&index),
            site: statement.site,
        });
        Ok(inner)
    }

    /// The bounds of the loop's iterator, and the value of its index.
    fn iteration_space(&mut self, header: &Header, scope: &Scope) -> Option<(Bound, Bound, Linear)> {
        let step = header
            .step
            .as_int()
            .filter(|step| (1..=LARGEST_COEFFICIENT_IN_BOUNDS as u64).contains(&step.unsigned_abs()))?;
        let (first, last) =
            (edit::substituted(&header.lower, &scope.indices), edit::substituted(&header.upper, &scope.indices));
        let (at_first, at_last) = if step > 0 { (Op::Max, Op::Min) } else { (Op::Min, Op::Max) };
        let (iterator, mut reader) = (Linear::iterator(scope.loops.len()), self.reader());
        let last = reader.bound(&last, at_last)?;
        Some(match step {
            1 => (reader.bound(&first, at_first)?, last, iterator),
            -1 => (reader.bound(&first, at_first)?.negated(), last.negated(), iterator * -1),
            _ => {
                let first = reader
                    .linear(&first)
                    .filter(|first| first.largest_coefficient() <= LARGEST_COEFFICIENT_IN_BOUNDS)?;
                let distance = last.plus(Bound::Linear(first.clone() * -1));
                let ahead = if step > 0 { distance } else { distance.negated() };
                (Bound::Linear(0.into()), Bound::Floor(Box::new(ahead), step.abs()), first + iterator * step)
            }
        })
    }
}
