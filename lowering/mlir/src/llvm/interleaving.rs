//! Limits the records that LLVM's vectoriser loads and stores whole.
//!
//! Where one record fills a vector register, LLVM 22 may narrow the loop to one iteration for each step, and then takes
//! the last value of a variable from an iteration past the end. No option stops only that, so records must be smaller.

use super::set_options;
use fortile_hir as hir;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// In elements, as LLVM has it now. Its options belong to the process, in which `-flto` may compile for several targets.
static LONGEST_RECORD: RwLock<Option<u32>> = RwLock::new(None);

/// LLVM keeps to the limit for as long as the result lives.
pub fn limit(program: &hir::Module, register_bytes: u32) -> RwLockReadGuard<'static, Option<u32>> {
    let mut widest = 8;
    for statement in program.functions.iter().flat_map(|function| &function.body) {
        statement.walk_places(&mut |place, _| widest = widest.max(place.ty().alignment().into()));
    }
    let wanted = register_bytes / widest - 1;
    let known = LONGEST_RECORD.read().unwrap_or_else(PoisonError::into_inner);
    if *known == Some(wanted) {
        return known;
    }
    drop(known);
    let mut changed = LONGEST_RECORD.write().unwrap_or_else(PoisonError::into_inner);
    if *changed != Some(wanted) {
        set_options(&[&format!("-max-interleave-group-factor={wanted}")]);
        *changed = Some(wanted);
    }
    RwLockWriteGuard::downgrade(changed)
}
