//! The constraints of the standard, checked on the typed program, which is never changed. Each topic has a file.

mod openmp;
mod select;
mod shapes;

use fortile_source::Diagnostic;
use fortile_tree::{Procedure, Program};

/// The errors and warnings about a program that was typed without error, in the order of the source.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for procedure in &program.procedures {
        check_procedure(program, procedure, &mut diagnostics);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    // The leaves of a compound directive may each have a copy of a clause.
    diagnostics.dedup();
    diagnostics
}

fn check_procedure(program: &Program, procedure: &Procedure, diagnostics: &mut Vec<Diagnostic>) {
    for statement in &procedure.body {
        statement.walk(&mut |statement| {
            diagnostics.extend(shapes::check_statement(program, statement).err());
            select::check_statement(statement, diagnostics);
        });
    }
    openmp::check_block(program, &procedure.body, &mut Vec::new(), diagnostics);
    for internal in &procedure.internal {
        check_procedure(program, internal, diagnostics);
    }
}
