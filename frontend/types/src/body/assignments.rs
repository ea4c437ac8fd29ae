//! Assignment: intrinsic or defined, and under `where` and `forall`.

use super::Body;
use crate::expressions::Actual;
use fortile_names::Usage;
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{self, IndexHeader};
use fortile_tree::operations::check_ranks;
use fortile_tree::{ASSIGNMENT, Attrs, Call, Expr, StmtKind};

impl Body<'_, '_> {
    pub fn assignment(&mut self, target: Expr, value: Expr, span: Span) -> Fallible<StmtKind> {
        let is_intrinsic = !target.ty.is_object()
            && (value.rank == 0 || value.rank == target.rank)
            && self.exprs.assignable(value.clone(), target.ty).is_ok();
        if is_intrinsic {
            return self.intrinsic_assignment(target, value);
        }
        let mut actuals = vec![Actual::from(target.clone()), value.clone().into()];
        match self.exprs.operation_callee(ASSIGNMENT, Usage::Subroutine, &actuals, span)? {
            Some(callee) => {
                let dummy =
                    self.program().signature_of(callee.whole().expect("it has a name")).map(|own| own.dummies[1]);
                if !dummy.is_some_and(|dummy| self.symbol(dummy).has(Attrs::INDIRECT)) {
                    actuals[1].value = self.exprs.parenthesised(value);
                }
                match self.exprs.subroutine_call(callee, actuals, span)? {
                    StmtKind::Call(call) => Ok(StmtKind::Call(Call { is_assignment: true, ..call })),
                    other => Ok(other),
                }
            }
            None => self
                .intrinsic_assignment(target, value)
                .map_err(|error| self.exprs.with_misfits(ASSIGNMENT, Usage::Subroutine, &actuals, error)),
        }
    }

    fn intrinsic_assignment(&self, target: Expr, value: Expr) -> Fallible<StmtKind> {
        if target.rank == 0 && value.rank > 0 {
            return fail(value.span, "an array cannot be assigned to a scalar");
        }
        check_ranks(&target, &value)?;
        if target.ty.is_polymorphic() && !target.whole().is_some_and(|id| self.symbol(id).has(Attrs::ALLOCATABLE)) {
            return fail(target.span, "a polymorphic variable must be allocatable to be assigned to");
        }
        let value = self.exprs.loosely_assignable(value, target.ty)?;
        Ok(StmtKind::Assign(target, value))
    }

    pub(super) fn where_construct(&mut self, written: &[ast::Branch]) -> Fallible<StmtKind> {
        let branches = self.branches(written, |this, mask| {
            let mask = this.exprs.value(mask)?;
            if mask.rank > 0 && mask.ty.is_logical() { Ok(mask) } else { fail(mask.span, "a mask is a logical array") }
        });
        Ok(StmtKind::Where(branches))
    }

    pub(super) fn forall(&mut self, header: &IndexHeader, written: &[ast::Stmt]) -> Fallible<StmtKind> {
        let indices = self.indices(header)?;
        let ((loops, mask), body) =
            self.binding(&indices, |this| Ok((this.index_loops(header, &indices)?, this.block(written))))?;
        Ok(StmtKind::Forall(loops, mask, body))
    }
}
