//! What can be said about the typed program as it is written. Nothing here changes it.
//!
//! `calls` adds up the effects of statements, which `fortile_tree::effects` gives, into a summary of each procedure.
//! `iterations` works out which iterations of a loop touch one element. `races` and `nests` stand on those two.

mod calls;
mod iterations;
mod nests;
mod races;

pub use calls::{CallGraph, Callee, ProcedureId, Routine, Summaries, Summary};
pub use iterations::{exported_deeds, is_automatic};
pub use nests::{Datum, Nest, Replay, Runner, outermost_nests};
pub use races::{Race, RaceOptions, check_races, first_read};

use fortile_tree::Stmt;

/// Those of a block, at any depth.
pub fn statements(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    block.iter().for_each(|statement| statement.walk(&mut |inner| all.push(inner)));
    all
}
