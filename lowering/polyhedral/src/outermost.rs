//! The outermost loops of each function, so that every one can be told whether it ended up in vectors.

use crate::analysis::measures::is_loop;
use fortile_hir::{FunctionId, Module, Routine, Stmt, StmtKind};
use fortile_source::{Diagnostic, Severity, Span};

pub struct OutermostLoop {
    pub function: FunctionId,
    span: Span,
    /// Of its statements.
    pub parts: Vec<Span>,
    call: Option<Span>,
}

/// For before the optimiser runs.
pub fn outermost_loops(module: &Module) -> Vec<OutermostLoop> {
    fn search(function: FunctionId, block: &[Stmt], found: &mut Vec<OutermostLoop>) {
        for statement in block {
            if !is_loop(statement) {
                statement.blocks().into_iter().for_each(|inner| search(function, inner, found));
                continue;
            }
            let mut own = OutermostLoop { function, span: statement.site.span, parts: Vec::new(), call: None };
            statement.walk(&mut |inner| {
                own.parts.push(inner.site.span);
                let is_call = matches!(inner.kind, StmtKind::Call { .. })
                    && !matches!(inner.called_routine(), Some(Routine::Reserve | Routine::Release));
                own.call = own.call.or(is_call.then_some(inner.site.span));
            });
            // One statement may have several.
            match found.iter_mut().find(|known| known.span == own.span && known.function == function) {
                Some(known) => known.parts.extend(own.parts),
                None => found.push(own),
            }
        }
    }
    let mut found = Vec::new();
    module.functions.iter().for_each(|function| search(function.id, &function.body, &mut found));
    found
}

impl OutermostLoop {
    pub fn remark(&self, is_vectorised: bool) -> Diagnostic {
        let remark =
            Diagnostic::new(Severity::Remark, self.span, if is_vectorised { "vectorised" } else { "not vectorised" });
        match self.call.filter(|&call| !is_vectorised && call != self.span) {
            Some(call) => remark.with_note(call, "it makes this call"),
            None => remark,
        }
    }
}
