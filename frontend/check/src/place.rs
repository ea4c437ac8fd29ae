//! Where a statement stands.

use fortile_tree::{Attrs, Expr, LoopControl, Procedure, Program, Stmt, StmtKind, SymbolId};

pub struct Place<'a> {
    pub program: &'a Program,
    pub procedure: &'a Procedure,
    pub host: Option<&'a Procedure>,
    /// The constructs around the statement, from the outermost in.
    pub enclosing: Vec<&'a Stmt>,
}

impl<'a> Place<'a> {
    pub fn start_of(program: &'a Program, procedure: &'a Procedure, host: Option<&'a Procedure>) -> Place<'a> {
        Place { program, procedure, host, enclosing: Vec::new() }
    }

    /// The module that the procedure is part of.
    pub fn module(&self) -> Option<&'a str> {
        self.program.symbols[self.procedure.symbol].module.as_deref()
    }

    /// The enclosing loop or `forall` that counts with `variable`.
    pub fn loop_over(&self, variable: SymbolId) -> Option<&'a LoopControl> {
        self.enclosing.iter().find_map(|outer| match &outer.kind {
            StmtKind::Do(control, _) if control.variable == variable => Some(control),
            StmtKind::Do(control, _) if self.program.real_loops.get(&control.variable) == Some(&variable) => {
                Some(control)
            }
            StmtKind::Forall(loops, ..) => loops.iter().find(|control| control.variable == variable),
            _ => None,
        })
    }

    /// Whether typing made `statement`, to step the variable of a loop over reals.
    pub fn steps_real_loop(&self, statement: &Stmt) -> bool {
        matches!(self.enclosing.last().map(|outer| &outer.kind), Some(StmtKind::Do(control, body))
            if self.program.real_loops.contains_key(&control.variable) && body.last().is_some_and(|last| std::ptr::eq(last, statement)))
    }

    /// The innermost `do concurrent` or `forall`.
    pub fn unordered_loop(&self) -> Option<&'a Stmt> {
        self.enclosing.iter().rev().copied().find(|outer| is_unordered_loop(self.program, outer))
    }

    /// The variable that `designator` is a part of, whatever `associate` calls it.
    pub fn base_of(&self, designator: &Expr) -> Option<SymbolId> {
        let root = designator.root()?;
        self.selector(root).map_or(Some(root), |selector| self.base_of(selector))
    }

    /// What `name` stands for, if it is the name of an enclosing `associate`.
    pub fn selector(&self, name: SymbolId) -> Option<&'a Expr> {
        self.enclosing.iter().find_map(|outer| match &outer.kind {
            StmtKind::Associate(names, _) => names.iter().find(|bound| bound.0 == name).map(|bound| &bound.1),
            _ => None,
        })
    }
}

pub fn is_unordered_loop(program: &Program, statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Do(control, _) => program.symbols[control.variable].has(Attrs::CONCURRENT_INDEX),
        StmtKind::Forall(..) => true,
        _ => false,
    }
}
