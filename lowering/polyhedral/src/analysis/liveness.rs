//! Which variables hold a value that may still be read.

use fixedbitset::FixedBitSet;
use fortile_hir::jumps;
use fortile_hir::{ClauseKind, Expr, Label, Place, Role, Stmt, StmtKind, VarId};
use std::collections::HashMap;

#[derive(Clone, Default)]
pub struct Live(FixedBitSet);

fn bit(var: VarId) -> usize {
    var.into_raw().into_u32() as usize
}

impl FromIterator<VarId> for Live {
    fn from_iter<Vars: IntoIterator<Item = VarId>>(vars: Vars) -> Live {
        let mut live = Live::default();
        vars.into_iter().for_each(|var| live.insert(var));
        live
    }
}

impl Live {
    pub fn contains(&self, var: VarId) -> bool {
        self.0.contains(bit(var))
    }

    pub fn insert(&mut self, var: VarId) {
        self.0.grow_and_insert(bit(var));
    }

    pub fn remove(&mut self, var: VarId) {
        if self.contains(var) {
            self.0.remove(bit(var));
        }
    }

    pub fn with(mut self, other: &Live) -> Live {
        self.0.union_with(&other.0);
        self
    }

    fn read(&mut self, expr: &Expr) {
        expr.walk(&mut |part| part.place().and_then(Place::as_var).into_iter().for_each(|var| self.insert(var)));
    }
}

/// Follows one thread. What other threads and tasks may read is the caller's to add.
pub struct Liveness {
    at_label: HashMap<Label, Live>,
}

impl Liveness {
    pub fn of(block: &[Stmt], after: &Live) -> Liveness {
        let mut liveness = Liveness { at_label: HashMap::new() };
        liveness.learn(block, after);
        liveness
    }

    /// For code that has been rewritten.
    pub fn learn(&mut self, block: &[Stmt], after: &Live) {
        while self.update_labels(block, after) {}
    }

    /// What the block may read before it sets it.
    pub fn at_start(block: &[Stmt], after: &Live) -> Live {
        Liveness::of(block, after).before_block(block, after)
    }

    fn update_labels(&mut self, block: &[Stmt], after: &Live) -> bool {
        if jumps::labels(block).is_empty() {
            return false;
        }
        let (mut live, mut has_grown) = (after.clone(), false);
        for statement in block.iter().rev() {
            if let StmtKind::Label(label) = statement.kind {
                let known = self.at_label.entry(label).or_default();
                has_grown |= !live.0.is_subset(&known.0);
                known.0.union_with(&live.0);
            }
            for inner in statement.blocks() {
                has_grown |= self.update_labels(inner, &self.inside(statement, &live));
            }
            live = self.before(statement, &live);
        }
        has_grown
    }

    /// What is live after each statement of the block.
    pub fn after_each(&self, block: &[Stmt], after: &Live) -> Vec<Live> {
        let mut live = after.clone();
        let step = |statement| {
            let before = self.before(statement, &live);
            std::mem::replace(&mut live, before)
        };
        let mut all: Vec<_> = block.iter().rev().map(step).collect();
        all.reverse();
        all
    }

    pub fn before_block(&self, block: &[Stmt], after: &Live) -> Live {
        block.iter().rev().fold(after.clone(), |live, statement| self.before(statement, &live))
    }

    /// What is live at the end of the statement's blocks.
    pub fn inside(&self, statement: &Stmt, after: &Live) -> Live {
        match &statement.kind {
            StmtKind::Do(.., body) | StmtKind::Nest(_, body) => {
                let mut next_iteration = self.before_block(body, &Live::default());
                statement
                    .targets()
                    .into_iter()
                    .filter_map(Place::as_var)
                    .for_each(|index| next_iteration.remove(index));
                next_iteration.with(after)
            }
            StmtKind::Repeat(body) => self.before_block(body, &Live::default()),
            StmtKind::Omp(construct) => {
                // A thread may run any of the blocks, as with sections, any number of times.
                let mut live = after.clone();
                for item in construct.clauses.iter().flat_map(|clause| &clause.items) {
                    if let Role::Reduced(copy, ..) = &item.role {
                        live.read(&copy.load());
                    }
                }
                statement
                    .blocks()
                    .into_iter()
                    .fold(live, |live, block| live.with(&self.before_block(block, &Live::default())))
            }
            _ => after.clone(),
        }
    }

    fn before(&self, statement: &Stmt, after: &Live) -> Live {
        let mut live = match &statement.kind {
            StmtKind::Goto(label) => self.at_label.get(label).cloned().unwrap_or_default(),
            StmtKind::If(_, then, otherwise) => {
                self.before_block(then, after).with(&self.before_block(otherwise, after))
            }
            _ => self.inside(statement, after),
        };
        let targets = statement.targets().into_iter().filter_map(Place::as_var);
        match &statement.kind {
            StmtKind::Omp(construct) => {
                construct.locals.iter().copied().chain(construct.private_copies()).for_each(|own| live.remove(own));
                live = live.with(after);
                construct.atomic.iter().filter_map(|atomic| atomic.target.as_var()).for_each(|var| live.insert(var));
            }
            // A thread that gets no iteration sets no index.
            StmtKind::Nest(..) => {}
            _ => targets.for_each(|var| live.remove(var)),
        }
        // A private copy takes nothing from its original.
        let clauses = statement.as_construct().into_iter().flat_map(|construct| &construct.clauses);
        let originals = clauses.filter(|clause| clause.kind() == ClauseKind::Private).flat_map(|clause| &clause.items);
        let is_read = |expression: &&Expr| !originals.clone().any(|item| std::ptr::eq(&item.address, *expression));
        statement.expressions().into_iter().filter(is_read).for_each(|expression| live.read(expression));
        live
    }
}
