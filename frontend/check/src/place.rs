//! Where a statement stands.

use fortile_tree::{Expr, LoopControl, Procedure, Program, Stmt, StmtKind, SymbolId};

pub struct Place<'a> {
    pub program: &'a Program,
    pub procedure: &'a Procedure,
    /// The constructs around the statement, from the outermost in.
    pub enclosing: Vec<&'a Stmt>,
}

impl<'a> Place<'a> {
    pub fn start_of(program: &'a Program, procedure: &'a Procedure) -> Place<'a> {
        Place { program, procedure, enclosing: Vec::new() }
    }

    /// The module that the procedure is part of.
    pub fn module(&self) -> Option<&'a str> {
        self.program.symbols[self.procedure.symbol].module.as_deref()
    }

    /// The enclosing loop or `forall` that counts with `variable`.
    pub fn loop_over(&self, variable: SymbolId) -> Option<&'a LoopControl> {
        self.enclosing.iter().find_map(|outer| match &outer.kind {
            StmtKind::Do(control, _) if control.variable == variable => Some(control),
            StmtKind::Forall(loops, ..) => loops.iter().find(|control| control.variable == variable),
            _ => None,
        })
    }

    /// What `name` stands for, if it is the name of an enclosing `associate`.
    pub fn selector(&self, name: SymbolId) -> Option<&'a Expr> {
        self.enclosing.iter().find_map(|outer| match &outer.kind {
            StmtKind::Associate(names, _) => names.iter().find(|bound| bound.0 == name).map(|bound| &bound.1),
            _ => None,
        })
    }
}
