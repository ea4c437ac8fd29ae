//! The worksharing constructs that have no loop.

use super::privates::{Copy, Operands};
use super::*;

fn waits(construct: &Construct) -> bool {
    construct.clause(ClauseKind::Nowait).is_none()
}

impl<'a> Lowering<'a> {
    /// Code after the construct changes the originals, so its closing barrier moves behind that code.
    pub(super) fn closing_barrier(
        &mut self,
        construct: &Construct,
        has_code_after: bool,
        clauses: &mut Vec<hir::Clause>,
    ) -> bool {
        let moves = has_code_after && waits(construct);
        // A cancelled construct needs its own barrier too.
        if moves && !has_cancel(construct) {
            clauses.push(hir::Clause::new(Terms::Nowait, self.span));
        }
        moves
    }

    fn shared_copies(&mut self, environment: &Environment<'a>) -> Vec<Copy<'a>> {
        let copies = self.private_copies(environment, &Operands::default(), &Storage::Automatic);
        self.protect_originals(&copies);
        copies
    }

    pub(super) fn sections(&mut self, clauses: &mut Clauses<'a>) {
        let (construct, environment) = (clauses.construct, clauses.process_data_sharing());
        let (mut clauses, copies) = (self.hand_on(clauses), self.shared_copies(&environment));
        let stamps = self.stamps(&copies);
        let needs_barrier =
            self.closing_barrier(construct, copies.iter().any(|copy| copy.reducer.is_some()), &mut clauses);
        self.with_task_modifier(construct, &copies, |this| {
            this.inside(Leaf::Sections, clauses, |this| {
                for (number, section) in construct.body.iter().enumerate() {
                    this.inside(Leaf::Section, Vec::new(), |this| {
                        this.stamping(&stamps, (number as i64).into(), |this| this.block(section.blocks()[0]));
                        if number + 1 == construct.body.len() {
                            this.copy_out(&copies);
                        }
                    });
                }
            });
        });
        self.forget_cancellation(construct);
        self.combine_reductions(&copies);
        self.copy_out_latest(&stamps, true);
        if needs_barrier {
            self.barrier();
        }
    }

    pub(super) fn single(&mut self, clauses: &mut Clauses<'a>) {
        let (construct, environment, broadcasts) =
            (clauses.construct, clauses.process_data_sharing(), clauses.process_copyprivate());
        let mut clauses = self.hand_on(clauses);
        for clause in broadcasts {
            let mut items = Vec::new();
            for id in clause.items.iter().filter_map(sema::Expr::root) {
                let (variable, presence) = (self.binding(id), self.frame.presence.get(&id).cloned());
                items.push(self.broadcast_item(&self.symbol(id).name, variable, presence));
            }
            clauses.push(hir::Clause::listing(Terms::Copyprivate, items, clause.span));
        }
        let built = self.enclose(Leaf::Single, clauses, &construct.body, |this| {
            this.private_copies(&environment, &Operands::default(), &Storage::Automatic);
            this.block(&construct.body);
        });
        self.emit_construct(built);
    }

    pub(super) fn scope_construct(&mut self, clauses: &mut Clauses<'a>) {
        clauses.process_allocate();
        let (construct, copies) = (clauses.construct, self.shared_copies(&clauses.process_data_sharing()));
        self.with_task_modifier(construct, &copies, |this| this.block(&construct.body));
        self.combine_reductions(&copies);
        if !clauses.process_nowait() {
            self.barrier();
        }
    }

    /// An array assignment with no temporary is shared out by its outermost loop; one thread runs anything else.
    pub(super) fn workshare(&mut self, clauses: &mut Clauses<'a>) {
        let construct = clauses.construct;
        for (position, statement) in construct.body.iter().enumerate() {
            let is_last = position + 1 == construct.body.len();
            let clauses = if is_last { self.hand_on(clauses) } else { Vec::new() };
            let (first_var, start) = (self.frame.function.vars.len(), self.frame.block.len());
            let mut built = self.enclose(Leaf::Single, clauses, &[], |this| this.statement(statement));
            let is_scalar_setup = |statement: &hir::Stmt| matches!(&statement.kind, StmtKind::Assign(Place::Var(var, _), _) if u32::from(var.into_raw()) as usize >= first_var);
            if let [setup @ .., hir::Stmt { kind: StmtKind::Do(header, _, body), span }] = &built.body[..]
                && setup.iter().all(is_scalar_setup)
                && matches!(&statement.kind, sema::StmtKind::Assign(target, value) if target.rank > 0 && !value.any(constructors::is_call))
            {
                let nest = StmtKind::Nest(vec![(**header).clone()], body.clone()).at(*span);
                self.frame.block.extend(setup.iter().cloned());
                // What the setup reads may be an element that the loop sets.
                if self.frame.block.len() > start {
                    self.barrier();
                }
                built.locals.retain(|var| {
                    !setup.iter().any(|statement| statement.targets()[0].as_var() == Some(*var))
                        || !self.frame.omp.claimed.remove(var)
                });
                (built.leaf, built.body) = (Leaf::Do, vec![nest]);
            }
            self.emit_construct(built);
        }
        if construct.body.is_empty() && !clauses.process_nowait() {
            self.barrier();
        }
    }
}
