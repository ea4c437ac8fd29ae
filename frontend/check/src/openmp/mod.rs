//! The rules of OpenMP that hold between a construct, its variables and the constructs around it.

mod items;
mod loops;
mod nesting;

use fortile_source::Diagnostic;
use fortile_tree::omp::Construct;
use fortile_tree::{Program, Stmt, StmtKind};

/// `enclosing` has the constructs around the block, from the outermost in.
pub fn check_block<'a>(
    program: &Program,
    block: &'a [Stmt],
    enclosing: &mut Vec<&'a Construct>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for statement in block {
        let depth = enclosing.len();
        if let StmtKind::Omp(construct) = &statement.kind {
            diagnostics.extend(nesting::check(construct, enclosing).err());
            diagnostics.extend(loops::check(construct).err());
            diagnostics.extend(items::check(program, construct).err());
            enclosing.push(construct);
        }
        statement.blocks().into_iter().for_each(|inner| check_block(program, inner, enclosing, diagnostics));
        enclosing.truncate(depth);
    }
}
