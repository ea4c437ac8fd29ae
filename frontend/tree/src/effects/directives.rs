//! The effects of OpenMP directives. Those of a clause are on the variables outside the construct.

use super::{Actions, Conduct, Effect, Lister};
use crate::omp::{Atomic, Clause, ClauseKind, Construct, Leaf, Reducer};
use crate::{Expr, ExprKind};

fn conduct_of(leaf: Leaf) -> Conduct {
    use Leaf::*;
    match leaf {
        Parallel | Teams | Task | Taskloop => Conduct::CONCURRENCY | Conduct::SYNCHRONISATION,
        Do | Loop | Distribute | Sections | Section | Single | Workshare | Scope | Master | Masked | Cancel
        | CancellationPoint => Conduct::THREAD_QUERY | Conduct::SYNCHRONISATION,
        Critical | Atomic | Barrier | Flush | Ordered | Scan | Taskgroup | Taskwait | Taskyield | Depobj | Dispatch => {
            Conduct::SYNCHRONISATION
        }
        Target | TargetData | TargetEnterData | TargetExitData | TargetUpdate => {
            Conduct::OFFLOAD | Conduct::SYNCHRONISATION
        }
        Error => Conduct::IO | Conduct::ERROR_STOP,
        Simd | Tile | Unroll | Allocate | Allocators | Assume | Nothing => Conduct::empty(),
        // These leave no statement.
        Threadprivate | DeclareSimd | DeclareReduction | DeclareVariant | DeclareTarget | DeclareMapper | Requires
        | Assumes | Metadirective | BeginMetadirective => Conduct::empty(),
    }
}

/// A clause that is not listed here is taken to read and write its items.
fn actions_on_items(clause: &Clause) -> Actions {
    use ClauseKind::*;
    let on_data = match clause.kind() {
        Shared | Aligned | Nontemporal | Allocate => Actions::empty(),
        Private | Depend | Affinity => Actions::INQUIRE,
        Firstprivate => Actions::READ,
        Lastprivate | Copyin | Copyprivate => Actions::UPDATE | Actions::REFIT,
        _ => Actions::UPDATE,
    };
    if clause.privatises() { on_data | Actions::HAND_ON } else { on_data }
}

impl<'a> Lister<'a, '_> {
    pub(super) fn directive(&mut self, construct: &'a Construct) {
        self.perhaps(|this| construct.clauses.iter().for_each(|clause| this.clause(clause)));
        if construct.leaf == Leaf::Depobj {
            construct.list.iter().for_each(|object| self.act_on(object, Actions::UPDATE));
        } else {
            construct.list.iter().for_each(|flushed| self.act_on(flushed, Actions::empty()));
        }
        if let Some(atomic) = &construct.atomic {
            self.atomic(atomic);
        }
        self.does(conduct_of(construct.leaf));
    }

    fn clause(&mut self, clause: &'a Clause) {
        self.values(clause.terms.values());
        clause.items.iter().for_each(|item| self.clause_item(item, actions_on_items(clause)));
        for reducer in &clause.reducers {
            if let Reducer::Declared(declared) = reducer {
                self.found.extend(declared.combined.into_iter().chain(declared.initialised).map(Effect::Declares));
                declared.initialiser.iter().chain([&declared.combiner]).for_each(|step| self.embedded(step));
            }
        }
    }

    fn clause_item(&mut self, item: &'a Expr, actions: Actions) {
        if let ExprKind::ImpliedDo(items, iterator) = &item.kind {
            self.found.push(Effect::Declares(iterator.variable));
            self.loop_control(iterator);
            items.iter().for_each(|inner| self.clause_item(inner, actions));
        } else {
            self.act_on(item, actions);
        }
    }

    fn atomic(&mut self, Atomic { target, old, operands, new_value, captures }: &'a Atomic) {
        self.bind_values(operands);
        self.found.push(Effect::Declares(*old));
        self.values(new_value);
        self.act_on(target, if new_value.is_some() { Actions::UPDATE } else { Actions::READ });
        captures.iter().for_each(|capture| self.embedded(capture));
    }
}
