//! What a function asks of a GPU's runtime, with all that it calls. The amounts of memory are in `memory`.

use super::{Generator, failure, output, recursion};
use crate::statements;
use fortile_abi::Needs;
use fortile_hir::{Construct, Function, Leaf, Routine, Stmt};

/// In a procedure, one fails if the caller's team is only part of a group.
fn may_wait(construct: &Construct) -> bool {
    matches!(construct.leaf, Leaf::Barrier | Leaf::Do | Leaf::Loop | Leaf::Single | Leaf::Sections)
}

impl Generator<'_> {
    fn own_needs(&self, function: &Function) -> Needs {
        let is_procedure = self.procedures.defined(function.id).is_some();
        let direct = |statement: &Stmt| match (statement.called_routine(), statement.called_function()) {
            (Some(Routine::Malloc | Routine::AlignedAlloc | Routine::OmpAlignedAlloc | Routine::Realloc), _) => {
                Needs::STATUS
            }
            (Some(routine), _) if failure::ENDINGS.contains(&routine) => Needs::STATUS,
            (Some(routine), _) if output::step_of(routine).is_some() => Needs::OUTPUT,
            (_, Some(id)) if self.procedures.imported.contains(&id) => Needs::OTHER_UNITS | Needs::STATUS,
            _ if is_procedure && statement.as_construct().is_some_and(may_wait) => Needs::STATUS,
            _ => Needs::empty(),
        };
        let mut needs: Needs = statements(&function.body).into_iter().map(direct).collect();
        if self.frames.spills(function) || recursion::is_recursive(function, self.procedures) {
            needs |= Needs::STATUS;
        }
        needs
    }

    pub(super) fn needs_of(&self, function: &Function) -> Needs {
        self.procedures.callees(function).into_iter().chain([function]).map(|own| self.own_needs(own)).collect()
    }
}
