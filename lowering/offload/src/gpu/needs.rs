//! What a function asks of a GPU, with all that it calls.

use super::*;

/// The procedures of this unit that running `function` may enter.
fn callees<'p>(function: &Function, procedures: &'p Procedures) -> Vec<&'p Function> {
    let (mut found, mut waiting): (Vec<&Function>, _) = (Vec::new(), vec![function]);
    while let Some(caller) = waiting.pop() {
        for name in statements(&caller.body).into_iter().filter_map(callee) {
            let new = procedures
                .functions
                .iter()
                .find(|own| own.name == name && found.iter().all(|known| known.name != name));
            found.extend(new);
            waiting.extend(new);
        }
    }
    found
}

pub fn is_recursive(function: &Function, procedures: &Procedures) -> bool {
    callees(function, procedures).iter().any(|own| own.name == function.name)
}

pub fn of(function: &Function, procedures: &Procedures) -> Needs {
    let all = callees(function, procedures).into_iter().chain([function]).flat_map(|own| statements(&own.body));
    let direct = |name: &str| match name {
        "malloc" | "aligned_alloc" | "realloc" => Needs::HEAP | Needs::STATUS,
        _ if calls::ENDINGS.contains(&name) => Needs::STATUS,
        _ if procedures.imported.contains(name) => Needs::OTHER_UNITS | Needs::STATUS,
        _ => Needs::empty(),
    };
    all.filter_map(callee).map(direct).collect()
}

/// The buffers that the block uses, with their sizes.
pub fn buffers(function: &Function, block: &[Stmt]) -> BTreeMap<VarId, u64> {
    let mut found = BTreeMap::new();
    for statement in block {
        statement.walk_places(&mut |place, _| {
            found.extend(place.as_var().and_then(|var| Some((var, function.vars[var].buffer?))))
        });
    }
    found
}

/// A bound on the stack that one thread takes.
pub fn private_bytes(function: &Function, procedures: &Procedures) -> u64 {
    callees(function, procedures)
        .into_iter()
        .chain([function])
        .flat_map(|own| buffers(own, &own.body).into_values())
        .sum()
}
