//! Bounds the stack of a thread. NVIDIA's driver keeps that much for every thread that the card can hold.

use crate::procedures::Procedures;
use crate::statements;
use fortile_hir::{Construct, Function, FunctionId, Leaf, Place, Stmt, VarId};
use std::collections::BTreeMap;

/// For a kernel and all that it calls in its unit.
const MOST_FRAME_BYTES: u64 = 16 << 10;

/// The size of the largest buffer that each function may keep in its frame.
#[derive(Default)]
pub struct Frames(BTreeMap<FunctionId, u64>);

/// Those that the block uses, with their sizes.
pub fn buffers(function: &Function, block: &[Stmt]) -> BTreeMap<VarId, u64> {
    let mut found = BTreeMap::new();
    for statement in block {
        statement.walk_places(&mut |place, _| {
            found.extend(place.as_var().and_then(|var| Some((var, function.vars[var].buffer?))));
        });
    }
    found
}

/// What a kernel's `parallel` shares is in no frame.
fn private_sizes(function: &Function, procedures: &Procedures) -> Vec<u64> {
    let mut own = buffers(function, &function.body);
    if procedures.defined(function.id).is_none() {
        let constructs = statements(&function.body).into_iter().filter_map(Stmt::as_construct);
        let shared = constructs.filter(|own| own.leaf == Leaf::Parallel).flat_map(Construct::captured);
        for var in shared.filter_map(|place: Place| place.as_var()) {
            own.remove(&var);
        }
    }
    own.into_values().collect()
}

impl Frames {
    /// The smallest buffers stay. `roots` are the kernels, and the procedures that other units may call.
    pub fn plan(roots: &[&Function], procedures: &Procedures) -> Frames {
        let mut frames = Frames::default();
        for &root in roots {
            let reached: Vec<&Function> = procedures.callees(root).into_iter().chain([root]).collect();
            let mut sizes: Vec<u64> = reached.iter().flat_map(|own| private_sizes(own, procedures)).collect();
            sizes.sort_unstable();
            let mut total = 0;
            let first_excess = sizes.into_iter().find(|size| {
                total += size;
                total > MOST_FRAME_BYTES
            });
            for (function, excess) in reached.into_iter().filter_map(|own| Some((own, first_excess?))) {
                frames.0.insert(function.id, frames.largest_kept(function.id).min(excess - 1));
            }
        }
        frames
    }

    pub fn largest_kept(&self, function: FunctionId) -> u64 {
        self.0.get(&function).copied().unwrap_or(u64::MAX)
    }

    pub fn spills(&self, function: &Function) -> bool {
        buffers(function, &function.body).into_values().any(|bytes| bytes > self.largest_kept(function.id))
    }
}
