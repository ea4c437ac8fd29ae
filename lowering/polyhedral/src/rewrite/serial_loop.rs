//! Takes the loop out of the serial form of a nest.

use crate::analysis::liveness::{Live, Liveness};
use crate::model::SerialForm;
use fortile_hir::effects::Effects;
use fortile_hir::{Block, Function, Header, Stmt, StmtKind, Unroll, VarId};

/// A loop whose index is a variable that its body does not change.
pub struct SerialLoop {
    /// With `after`, what takes the place of a `simd` directive's clauses.
    pub before: Block,
    pub after: Block,
    pub header: Header,
    pub index: VarId,
    pub unroll: Unroll,
    pub body: Block,
    /// After each iteration.
    pub live: Live,
}

impl SerialLoop {
    pub fn of(function: &mut Function, nest: &[Stmt], live_after: &Live) -> Option<SerialLoop> {
        let mut form = SerialForm::of(function, nest, &[]).ok()?.body;
        let position = form.iter().position(|part| matches!(part.kind, StmtKind::Do(..)))?;
        let liveness = Liveness::of(&form, live_after);
        let live = liveness.inside(&form[position], &liveness.after_each(&form, live_after)[position]);
        let after = form.split_off(position + 1);
        let StmtKind::Do(header, unroll, body) = form.pop()?.kind else { return None };
        let index = header.index.as_var().filter(|index| !Effects::of(&body).vars.contains(index))?;
        Some(SerialLoop { before: form, after, header: *header, index, unroll, body, live })
    }
}
