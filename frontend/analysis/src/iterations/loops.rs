//! Follows loops: as one stretch of work with an index, or iteration by iteration if something in them orders others.

use super::accesses::Circumstances;
use super::collector::{Collector, Event, View, as_skip};
use super::conditions::{Form, Progression, Unknown};
use crate::statements;
use fortile_tree::effects::Conduct;
use fortile_tree::{Expr, ExprKind, Intrinsic, LoopControl, Stmt, StmtKind};

/// Each such loop is walked twice.
const DEEPEST_UNROLLING: usize = 4;

/// The operands of a bound that is this extreme of them, or else the bound itself.
fn limits(bound: &Expr, extreme: Intrinsic) -> Vec<&Expr> {
    if matches!(&bound.kind, ExprKind::Intrinsic(own, _) if *own == extreme) { bound.operands() } else { vec![bound] }
}

impl<'a> Collector<'a, '_, '_, '_> {
    fn forget_changes_of(&mut self, body: &'a [Stmt]) {
        if !self.reader.values.is_empty() {
            let footprint = self.outlook.summaries.effects().footprint(body);
            self.reader.values.retain(|&variable, _| !footprint.varies(variable));
        }
    }

    /// Whether one iteration of such a body must be followed into the next.
    fn is_unrolled(&self, body: &[Stmt]) -> bool {
        let matters = |inner: &&Stmt| matches!(&inner.kind, StmtKind::Omp(construct) if self.carries_over(construct));
        self.outlook.view != View::Iterations && statements(body).iter().any(matters)
    }

    fn is_known(&self, values: &Progression, at: &Circumstances) -> bool {
        !at.has_unknown_index(|index| values.contains(Unknown::Element(0)).mentions(index))
    }

    /// Those that the index takes. With bounds such as `min(i + 15, n)`, it takes the values that all of them have.
    fn values_of(&mut self, control: &'a LoopControl, at: &Circumstances) -> Option<Vec<Progression>> {
        let (ends, step) = ([&control.lower, &control.upper], control.step.as_integer()?);
        let all = match self.reader.progression(ends, step, &at.indices) {
            Some(only) => vec![only],
            None if step == 1 => {
                let (firsts, lasts) = (limits(ends[0], Intrinsic::Max), limits(ends[1], Intrinsic::Min));
                let pairs = firsts.iter().flat_map(|&first| lasts.iter().map(move |&last| [first, last]));
                pairs.map(|ends| self.reader.progression(ends, step, &at.indices)).collect::<Option<_>>()?
            }
            None => return None,
        };
        all.iter().all(|values| self.is_known(values, at)).then_some(all)
    }

    /// What holds inside a loop that is one stretch of work.
    fn enter(&mut self, control: &'a LoopControl, all: &[Progression], at: &mut Circumstances<'a>) {
        for values in all {
            at.constraints.push(values.contains(Unknown::Index(at.indices.len())));
            let (length, is_parameter) = (values.length(), |unknown| matches!(unknown, Unknown::Parameter(_)));
            if length.unknowns().next().is_some() && length.unknowns().all(is_parameter) {
                at.ranges.push(values.clone());
            }
        }
        if at.indices.is_empty() {
            at.outermost = all.first().filter(|_| all.len() == 1).cloned();
        }
        // A loop that starts at the larger of two values has its first one only where that is known.
        let is_plain = all.iter().all(|values| values.first == all[0].first);
        at.is_conditional |= !is_plain;
        at.firsts.push(all.first().map(|values| values.first.clone()));
        at.indices.push(control.variable);
    }

    pub fn forall(&mut self, controls: &'a [LoopControl], body: &'a [Stmt], mut at: Circumstances<'a>) {
        for control in controls {
            let all = self.values_of(control, &at).unwrap_or_default();
            self.enter(control, &all, &mut at);
        }
        self.block(body, &at);
    }

    pub fn counted_loop(&mut self, control: &'a LoopControl, body: &'a [Stmt], outer: &Circumstances<'a>) {
        let (all, mut at) = (self.values_of(control, outer).unwrap_or_default(), outer.clone());
        self.forget_changes_of(body);
        let inside = statements(body);
        let is_inside = |label| inside.iter().any(|inner| matches!(inner.kind, StmtKind::Label(own) if own == label));
        let may_end_early = !inside.iter().flat_map(|inner| inner.jump_targets()).all(is_inside);
        if self.is_unrolled(body) {
            let from = self.events.len();
            for number in 0..2 {
                let mut at = at.clone();
                if let [values] = &all[..] {
                    let value = values.first.clone().plus(&Form::constant(number * values.step));
                    at.constraints.push(values.reaches(&value));
                    self.reader.steps.insert(control.variable, value);
                }
                self.once_more(body, &at);
            }
            self.reader.steps.remove(&control.variable);
            return self.events.push(Event::Skips { from, control, body });
        }
        self.enter(control, &all, &mut at);
        at.firsts[outer.indices.len()].take_if(|_| may_end_early);
        self.block(body, &at);
    }

    /// Beyond the depth that is followed, nothing is sure.
    fn once_more(&mut self, body: &'a [Stmt], at: &Circumstances<'a>) {
        if self.unrolled == DEEPEST_UNROLLING {
            return self.events.push(Event::MayWait);
        }
        self.unrolled += 1;
        self.forgetting(|this| this.block(body, at));
        self.unrolled -= 1;
    }

    /// A `do while` is taken to be entered, as a counted loop is.
    pub fn repeat(&mut self, body: &'a [Stmt], at: &Circumstances<'a>) {
        let footprint = self.outlook.summaries.effects().footprint(body);
        self.reader.values.retain(|&variable, _| !footprint.varies(variable));
        let is_unrolled = self.is_unrolled(body);
        // Threads that wait for each other by hand spin.
        self.doubts_the_rest |=
            !is_unrolled && footprint.conduct.intersects(Conduct::SYNCHRONISATION | Conduct::VOLATILE);
        let (test, rest) = body.split_at(usize::from(body.first().and_then(as_skip).is_some()));
        let mut exits = Vec::new();
        for _ in 0..=usize::from(is_unrolled) {
            let earlier = self.jumps.len();
            self.block(test, at);
            exits.extend(self.jumps.drain(earlier.min(self.jumps.len())..));
            self.once_more(rest, at);
        }
        self.jumps.extend(exits);
    }
}
