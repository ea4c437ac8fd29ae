//! What a function asks of a GPU, with all that it calls.

use super::failure;
use crate::procedures::Procedures;
use crate::statements;
use fortile_abi::Needs;
use fortile_hir::{Construct, Function, Leaf, Place, Routine, Stmt};
use std::collections::BTreeMap;

/// The procedures of this unit that running `function` may enter.
fn callees<'p>(function: &Function, procedures: &'p Procedures) -> Vec<&'p Function> {
    let (mut found, mut waiting): (Vec<&Function>, _) = (Vec::new(), vec![function]);
    while let Some(caller) = waiting.pop() {
        for id in statements(&caller.body).into_iter().filter_map(Stmt::called_function) {
            let new = procedures.defined(id).filter(|_| found.iter().all(|known| known.id != id));
            found.extend(new);
            waiting.extend(new);
        }
    }
    found
}

pub fn is_recursive(function: &Function, procedures: &Procedures) -> bool {
    callees(function, procedures).iter().any(|own| own.id == function.id)
}

pub fn of(function: &Function, procedures: &Procedures) -> Needs {
    let all = callees(function, procedures).into_iter().chain([function]).flat_map(|own| statements(&own.body));
    let direct = |statement: &Stmt| match (statement.called_routine(), statement.called_function()) {
        (Some(Routine::Malloc | Routine::AlignedAlloc | Routine::Realloc), _) => Needs::HEAP | Needs::STATUS,
        (Some(routine), _) if failure::ENDINGS.contains(&routine) => Needs::STATUS,
        (_, Some(id)) if procedures.imported.contains(&id) => Needs::OTHER_UNITS | Needs::STATUS,
        _ => Needs::empty(),
    };
    all.map(direct).collect()
}

/// A bound on the stack that one thread takes. What a `parallel` shares is not on it.
pub fn private_bytes(function: &Function, procedures: &Procedures) -> u64 {
    let constructs = statements(&function.body).into_iter().filter_map(Stmt::as_construct);
    let shared: Vec<Place> =
        constructs.filter(|own| own.leaf == Leaf::Parallel).flat_map(Construct::captured).collect();
    let mut buffers = BTreeMap::new();
    for own in callees(function, procedures).into_iter().chain([function]) {
        for statement in &own.body {
            statement.walk_places(&mut |place, _| {
                let var = place.as_var().filter(|_| own.id != function.id || !shared.contains(place));
                buffers.extend(var.and_then(|var| Some(((own.id, var), own.vars[var].buffer?))));
            });
        }
    }
    buffers.into_values().sum()
}
