//! Finds the procedures that are given, in their own file, a variable that they can also reach another way.
//!
//! That is valid so long as no one call reaches an element both ways. But one call may then touch what another has
//! touched by the other way, so what is known of the dummies holds only within a call.

use super::{Callee, Summaries};
use fortile_tree::effects::{Actions, Callees};
use fortile_tree::{Attrs, Call, Expr, Program, SymbolId};
use std::collections::{BTreeSet, HashMap};

impl Summaries<'_> {
    pub fn procedures_given_overlaps(&self) -> BTreeSet<SymbolId> {
        let mut found = BTreeSet::new();
        for (_, caller) in self.graph.procedures() {
            for call in self.effects().footprint_of_procedure(caller).calls {
                if let Callee::Defined(callee) = self.graph.callee(call)
                    && self.passes_overlap(call)
                {
                    found.insert(self.graph.procedure(callee).symbol);
                }
            }
        }
        found
    }

    fn passes_overlap(&self, call: &Call) -> bool {
        let (program, summary) = (self.program, self.of_call(call));
        let actuals = call.args.iter().enumerate().filter_map(|(position, actual)| Some((position, actual.as_ref()?)));
        let variables: Vec<_> = actuals
            .filter(|(_, actual)| program.is_variable(actual))
            .map(|(position, actual)| (actual, self.argument(program, call, position)))
            .collect();
        // Most variables have no other name, and need not be compared in pairs.
        let mut on_roots: HashMap<Option<SymbolId>, Actions> = HashMap::new();
        variables.iter().enumerate().any(|(position, &(variable, actions))| {
            let meets = |(place, &(other, on_other)): (usize, &(&Expr, Actions))| {
                place != position && clash(actions, on_other) && may_overlap(program, variable, other)
            };
            let on_root = on_roots.entry(variable.root()).or_insert(Actions::empty());
            clash(actions, std::mem::replace(on_root, *on_root | actions))
                || clash(actions, summary.actions_on(program, variable))
                || (may_have_other_name(program, variable) && variables.iter().enumerate().any(meets))
        })
    }
}

fn may_have_other_name(program: &Program, variable: &Expr) -> bool {
    let shared = Attrs::POINTER | Attrs::TARGET | Attrs::ASSOCIATE | Attrs::EQUIVALENCED;
    let is_shared = |id: SymbolId| program.symbols[id].has(shared) || program.symbols[id].located_by.is_some();
    variable.root().is_none() || variable.path().any(is_shared)
}

fn clash(one: Actions, other: Actions) -> bool {
    !one.is_empty() && !other.is_empty() && (one | other).intersects(Actions::CHANGES)
}

fn may_overlap(program: &Program, one: &Expr, other: &Expr) -> bool {
    let (Some(first), Some(second)) = (one.root(), other.root()) else { return true };
    let roots = [first, second].map(|root| &program.symbols[root]);
    let may_be_pointed_at =
        |variable: &Expr| variable.path().any(|id| program.symbols[id].has(Attrs::POINTER | Attrs::TARGET));
    first == second
        || roots.iter().any(|root| root.has(Attrs::ASSOCIATE) || root.located_by.is_some())
        || (may_be_pointed_at(one) && may_be_pointed_at(other))
        || (roots[0].area == roots[1].area && roots.iter().any(|root| root.has(Attrs::EQUIVALENCED)))
}
