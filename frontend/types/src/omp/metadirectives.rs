//! The directives that choose among versions of their statements: `metadirective` and `dispatch`.

use super::variants::Match;
use crate::body::Body;
use fortile_openmp::{Association, ClauseKind, Leaf, Pending};
use fortile_source::Fallible;
use fortile_syntax::ast;
use fortile_syntax::omp::{Details, Directive};
use fortile_tree::StmtKind;
use fortile_tree::omp::{Clause, Construct};

impl Body<'_, '_> {
    pub(super) fn metadirective(&mut self, directive: &Directive, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        self.exprs.check_clause_list(directive)?;
        let (mut candidates, mut clauses) = (Vec::new(), Pending::new(directive.leaves[0], &directive.clauses));
        let choices = clauses.take_with(|clause| match &clause.details {
            Details::Choice { selector, variant } => Some((selector, variant.as_deref())),
            _ => None,
        });
        clauses.finish()?;
        for (selector, variant) in choices {
            let found = if selector.is_empty() {
                Some(Match { score: 0, condition: None })
            } else {
                self.exprs.match_selector(selector)?
            };
            candidates.extend(found.map(|found| (found, variant)));
        }
        candidates.push((Match { score: -1, condition: None }, None));
        candidates.sort_by_key(|candidate| -candidate.0.score);
        let mut branches = Vec::new();
        for (Match { condition, .. }, variant) in candidates {
            let is_last = condition.is_none();
            let mut block = Vec::new();
            let mut rest = body;
            if let Some(variant) = variant {
                let own =
                    if variant.association() == Association::Standalone { &[] } else { std::mem::take(&mut rest) };
                block.push(self.executable_directive(variant, own)?.at(variant.span));
            }
            block.extend(self.block(rest));
            branches.push((condition, block));
            if is_last {
                break;
            }
        }
        Ok(match &mut branches[..] {
            [(_, only)] if only.len() == 1 => only.remove(0).kind,
            _ => StmtKind::If(branches),
        })
    }

    pub(super) fn dispatch(&mut self, construct: &Construct, body: &[ast::Stmt]) -> Fallible<StmtKind> {
        let mut clauses = Pending::new(construct.leaf, &construct.clauses);
        let dependences: Vec<Clause> = clauses.take(ClauseKind::Depend).into_iter().cloned().collect();
        // The call is made at once, on the host, with its arguments as they are.
        clauses.take_any(&[ClauseKind::Device, ClauseKind::IsDevicePtr, ClauseKind::Nowait]);
        let mut test = |kind: ClauseKind| clauses.take_one(kind)?.terms.value().cloned();
        let (without_variants, without_context) = (test(ClauseKind::Novariants), test(ClauseKind::Nocontext));
        clauses.finish()?;
        let mut branches = Vec::new();
        if let Some(condition) = without_variants {
            self.exprs.calls_variants = false;
            branches.push((Some(condition), self.block(body)));
            self.exprs.calls_variants = true;
        }
        if let Some(condition) = without_context {
            let own = self.exprs.constructs.pop();
            branches.push((Some(condition), self.block(body)));
            self.exprs.constructs.extend(own);
        }
        branches.push((None, self.block(body)));
        let mut block = Vec::new();
        if !dependences.is_empty() {
            block.push(
                Construct { clauses: dependences, ..Construct::new(Leaf::Taskwait, construct.span) }.at_own_span(),
            );
        }
        block.push(StmtKind::If(branches).at(construct.span));
        Ok(StmtKind::Block(Vec::new(), block))
    }
}
