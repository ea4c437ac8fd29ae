//! Works out the summary of each procedure. Those of recursive ones grow from nothing until none changes.

use super::{CallGraph, Callee, ProcedureId, Summary};
use fortile_tree::effects::{Actions, Callees, Conduct, Effects, Footprint, Interfaces};
use fortile_tree::{Attrs, Call, Class, Linkage, Procedure, Program, Signature, SymbolId};
use la_arena::ArenaMap;
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

pub struct Summaries<'a> {
    pub program: &'a Program,
    pub graph: CallGraph<'a>,
    summaries: ArenaMap<ProcedureId<'a>, Summary>,
}

impl<'a> Summaries<'a> {
    pub fn of(program: &'a Program) -> Summaries<'a> {
        let graph = CallGraph::of(program);
        let summaries = graph.procedures().map(|(id, procedure)| (id, doing_nothing(program, procedure))).collect();
        let mut this = Summaries { program, graph, summaries };
        let order = this.graph.bottom_up();
        let ranks: ArenaMap<_, _> = order.iter().copied().zip(0..).collect();
        let mut stale: BTreeSet<usize> = (0..order.len()).collect();
        while let Some(rank) = stale.pop_first() {
            let (id, summary) = (order[rank], this.summarise(order[rank]));
            if summary != this.summaries[id] {
                this.summaries[id] = summary;
                stale.extend(this.graph.callers(id).iter().map(|&caller| ranks[caller]));
            }
        }
        this
    }

    pub fn of_procedure(&self, id: ProcedureId<'a>) -> &Summary {
        &self.summaries[id]
    }

    pub fn of_call(&self, call: &Call) -> Cow<'_, Summary> {
        let is_pure = call.signature.as_ref().is_some_and(|signature| signature.attrs.contains(Attrs::PURE));
        match self.graph.callee(call) {
            Callee::Defined(id) => Cow::Borrowed(&self.summaries[id]),
            Callee::Library(routine) => Cow::Owned(Summary::doing(routine.conduct())),
            Callee::Unknown if is_pure => Cow::Owned(Summary::unknown_but_pure()),
            Callee::Unknown => Cow::Owned(Summary::unknown()),
        }
    }

    /// The effects of statements, in which a call does to its arguments what its summary says.
    pub fn effects(&self) -> Effects<'a, '_> {
        Effects { program: self.program, callees: self }
    }

    /// Adds to the summary so far, so that it can only grow.
    fn summarise(&self, id: ProcedureId<'a>) -> Summary {
        let procedure = self.graph.procedure(id);
        let footprint = self.effects().footprint_of_procedure(procedure);
        let mut sum = Sum { program: self.program, footprint: &footprint, own: HashMap::new() };
        let mut summary = self.summaries[id].clone();
        summary.pointees |= footprint.pointees;
        summary.conduct |= footprint.conduct;
        for (&variable, usage) in &footprint.named {
            sum.add_variable(&mut summary, variable, usage.actions);
        }
        for callee in self.graph.callees(id) {
            sum.add_callee(&mut summary, &self.summaries[callee]);
        }
        for call in footprint.calls.iter().filter(|call| !matches!(self.graph.callee(call), Callee::Defined(_))) {
            sum.add_callee(&mut summary, &self.of_call(call));
        }
        let signature = self.program.symbols[procedure.symbol].signature.as_ref();
        if footprint.conduct.contains(Conduct::UNKNOWN_CALL) {
            let is_pure = signature.is_some_and(|own| own.attrs.contains(Attrs::PURE));
            sum.add_callee(&mut summary, &if is_pure { Summary::unknown_but_pure() } else { Summary::unknown() });
        }
        if let Some(signature) = signature {
            for position in 0..signature.dummies.len() {
                let actions = sum.on_argument(&summary, signature, position);
                summary.dummies[position] |= actions;
            }
        }
        summary
    }
}

impl Callees for Summaries<'_> {
    fn argument(&self, program: &Program, call: &Call, position: usize) -> Actions {
        match self.graph.callee(call) {
            // A call with no interface need not agree with the definition.
            Callee::Defined(id) if self.summaries[id].dummies.len() == call.args.len() => {
                self.summaries[id].dummies[position]
            }
            Callee::Defined(_) | Callee::Library(_) | Callee::Unknown => Interfaces.argument(program, call, position),
        }
    }
}

fn doing_nothing(program: &Program, procedure: &Procedure) -> Summary {
    let mut summary = Summary::default();
    if let Some(signature) = &program.symbols[procedure.symbol].signature {
        summary.dummies = vec![Actions::empty(); signature.dummies.len()];
    }
    summary
}

/// Sorts what a procedure and its callees do into what ends with the call and what does not.
struct Sum<'a> {
    program: &'a Program,
    footprint: &'a Footprint<'a>,
    /// What is done to the procedure's dummies and automatic variables.
    own: HashMap<SymbolId, Actions>,
}

impl Sum<'_> {
    fn add_variable(&mut self, summary: &mut Summary, variable: SymbolId, mut actions: Actions) {
        let symbol = &self.program.symbols[variable];
        actions -= Actions::EXPOSE | Actions::HAND_ON;
        let is_procedure_variable = symbol.is_procedure() && symbol.has(Attrs::POINTER | Attrs::DUMMY);
        if actions.is_empty() || !(is_procedure_variable || matches!(symbol.class, Class::Variable)) {
            return;
        }
        let is_static = symbol.area.is_some_and(|area| self.program.areas[area].linkage != Linkage::Automatic);
        if symbol.located_by.is_some() {
            summary.pointees |= actions;
            summary.anything |= actions;
        } else if !is_static && self.footprint.declared.contains(&variable) {
            *self.own.entry(variable).or_default() |= actions;
        } else {
            summary.add_variable(self.program, variable, actions);
        }
    }

    /// What it does to its arguments is in the footprint already.
    fn add_callee(&mut self, summary: &mut Summary, callee: &Summary) {
        summary.pointees |= callee.pointees;
        summary.anything |= callee.anything;
        summary.conduct |= callee.conduct;
        callee.variables().for_each(|(variable, actions)| self.add_variable(summary, variable, actions));
    }

    fn on_argument(&self, summary: &Summary, signature: &Signature, position: usize) -> Actions {
        let id = signature.dummies[position];
        let dummy = &self.program.symbols[id];
        let mut actions = self.own.get(&id).copied().unwrap_or_default();
        if dummy.has(Attrs::TARGET | Attrs::POINTER) || self.footprint.actions_on(id).contains(Actions::EXPOSE) {
            actions |= summary.pointees;
        }
        if dummy.has(Attrs::CAPTURED) {
            actions |= summary.anything;
        }
        if dummy.has(Attrs::VALUE) {
            actions |= Actions::READ;
        }
        // On entry it loses its value, and its allocation too.
        if dummy.has(Attrs::OUT) && !dummy.has(Attrs::IN) {
            actions |= Actions::WRITE | Actions::RESEAT;
        }
        actions & Interfaces::allowed(self.program, signature, position)
    }
}
