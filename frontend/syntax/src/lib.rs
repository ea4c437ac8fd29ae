//! From logical statements to a parse tree. Nothing here looks up a name.

pub mod ast;
mod attributes;
mod blocks;
mod classify;
mod cursor;
mod entries;
pub mod escapes;
mod headings;
mod lexer;
mod module_uses;
mod objects;
pub mod omp;
mod pieces;
mod structures;
mod units;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar
);

pub use module_uses::ModuleUses;
pub use units::{parse, parse_module_file};
