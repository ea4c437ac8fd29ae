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
        _ if failure::ENDINGS.contains(&name) => Needs::STATUS,
        _ if procedures.imported.contains(name) => Needs::OTHER_UNITS | Needs::STATUS,
        _ => Needs::empty(),
    };
    all.filter_map(callee).map(direct).collect()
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
                let var = place.as_var().filter(|_| own.name != function.name || !shared.contains(place));
                buffers.extend(var.and_then(|var| Some(((&own.name, var), own.vars[var].buffer?))));
            });
        }
    }
    buffers.into_values().sum()
}
