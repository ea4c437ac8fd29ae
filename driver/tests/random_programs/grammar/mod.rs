//! A typed grammar of programs that are valid and deterministic by construction.
//!
//! Every statement may assume these invariants and must restore them, so statements compose freely and any can be left
//! out:
//!
//! - A variable is defined. Its numbers are whole and at most `LIMIT` in magnitude, and its shape is one that its
//!   `Object` allows.
//! - An expression knows a bound on its value, and is reduced by `mod` before anything could overflow or round.
//! - A statement does to each `Storage` only what its `Scope` allows. That keeps out races, forbidden aliases and
//!   dangling names. Functions are pure, but for one that counts its calls.

mod arguments;
mod arrays;
mod assignments;
mod calls;
mod characters;
mod classes;
mod control;
mod expressions;
mod generator;
mod instances;
mod iterations;
mod memory;
mod neighbours;
mod numbers;
mod objects;
mod openmp;
mod places;
mod polymorphism;
mod procedures;
mod program;
mod routes;
mod scope;
mod signatures;
mod statements;
mod subscripts;
mod transfers;
mod types;

pub use memory::LEAK_BY_DESIGN;
pub use openmp::SERIAL_ONLY;
pub use program::program;

/// What rules choose among for themselves. A run that lacks one of these has stopped testing it.
pub const SPELLINGS: [&str; 45] = [
    "only: r",
    "interface generic_function",
    "interface generic_subroutine",
    "renamed_generic_subroutine(",
    "interface operator(.",
    "interface operator(+)",
    "interface assignment(=)",
    "elemental function",
    "elemental subroutine s",
    "recursive subroutine",
    ", optional",
    ", value",
    ", contiguous",
    ", target, intent",
    ", pointer, intent",
    ", allocatable, intent(out)",
    "character(*)",
    "character(:)",
    "character(len(",
    "=> null()",
    "present(",
    "(next(",
    "source=",
    "elsewhere",
    "exit l",
    "cycle l",
    " private(",
    "firstprivate(",
    "lastprivate(",
    "copyprivate(",
    " reduction(",
    "in_reduction(",
    "collapse(2)",
    "depend(inout",
    "omp atomic",
    "omp critical",
    "omp simd",
    "omp taskloop",
    "omp sections",
    "omp workshare",
    ", abstract",
    "final ::",
    ":: inner",
    "mold=",
    "copyprivate(o",
];

pub fn rule_names() -> Vec<&'static str> {
    expressions::rules().map(|rule| rule.0).chain(statements::rules().map(|rule| rule.0)).collect()
}
