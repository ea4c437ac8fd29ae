//! Reads once, before a loop, the descriptors and scalars that it reads again and again.
//!
//! LLVM would do the same, but only after it has translated and compared every one of those loads.

use fortile_hir::edit::{self, Code};
use fortile_hir::effects::{Effects, is_speculable};
use fortile_hir::{Block, Function, Leaf, Place, Stmt};
use std::collections::HashMap;
use std::slice;

/// Returns what must run before the loop.
pub fn save(function: &mut Function, nest: &mut Stmt) -> Block {
    let (effects, mut before) = (Effects::of(slice::from_ref(nest)), Code::new(nest.site));
    // Other threads may write between the constructs.
    if nest.any(|inner| inner.as_construct().is_some_and(|construct| construct.leaf != Leaf::Simd)) {
        return before.block;
    }
    let mut saved: HashMap<Place, Place> = HashMap::new();
    let mut replace = |place: &mut Place| {
        if place.as_memory().is_none_or(|memory| !memory.always_exists) {
            return;
        }
        if !saved.contains_key(place) && is_speculable(&place.load()) && effects.spares(&place.load()) {
            let copy = function.temporary("invariant", place.ty());
            before.assign(&copy, place.load());
            saved.insert(place.clone(), copy);
        }
        if let Some(copy) = saved.get(place) {
            *place = copy.clone();
        }
    };
    edit::change_loads(slice::from_mut(nest), &mut replace);
    before.block
}
