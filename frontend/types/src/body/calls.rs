//! `call` and `return`, with their alternate returns.

use super::Body;
use crate::expressions::Callee;
use fortile_names::Usage;
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{self, Arg, ArgValue};
use fortile_tree::{Expr, ExprKind, Intrinsic, Label, Operator, RETURN_LABEL, StmtKind, Type};

impl Body<'_, '_> {
    pub fn call_statement(&mut self, written: &ast::Expr) -> Fallible<StmtKind> {
        let (head, args) = written.split_arguments();
        let label = |arg: &Arg| if let ArgValue::Label(label) = arg.value { Some(label) } else { None };
        let labels: Vec<Label> = args.iter().filter_map(label).collect();
        let mut actuals =
            self.exprs.actuals(&args.iter().filter(|arg| label(arg).is_none()).cloned().collect::<Vec<_>>())?;
        let name = head.as_name();
        let callee = match name.as_ref().map(|name| self.exprs.callee(name, &actuals, Usage::Subroutine)).transpose()? {
            Some(Callee::Intrinsic(intrinsic, _)) if labels.is_empty() => {
                let args = self.exprs.intrinsic_arguments(intrinsic, actuals, written.span)?;
                if let (Intrinsic::Mvbits, Some(Some(to))) = (intrinsic, args.get(3))
                    && self.exprs.conformable_rank(args.iter().flatten())? != to.rank
                {
                    return fail(to.span, "the argument 'to' of 'mvbits' must be an array, since another is");
                }
                return Ok(StmtKind::Intrinsic(intrinsic, args));
            }
            Some(Callee::Procedure(callee)) => self.exprs.procedure_expr(callee, head.span),
            Some(_) => return fail(written.span, "only a subroutine of the program can have an alternate return"),
            None if let ast::ExprKind::Component(object, name) = &head.kind => match self.exprs.expr(object)? {
                object if self.exprs.is_called_through(&object, name) => {
                    self.exprs.callee_through(object, name, &mut actuals, Usage::Subroutine)?
                }
                object => self.exprs.component(object, name)?,
            },
            None => self.exprs.expr(head)?,
        };
        if callee.ty != Type::Procedure {
            return fail(head.span, "expected a subroutine");
        }
        let call = self.exprs.subroutine_call(callee, actuals, written.span)?;
        self.with_alternate_returns(call, labels, written.span)
    }

    pub fn return_statement(&mut self, chosen: Option<&ast::Expr>, span: Span) -> Fallible<StmtKind> {
        let leave = StmtKind::Goto(RETURN_LABEL);
        let Some(chosen) = chosen else { return Ok(leave) };
        let chosen = self.exprs.index(chosen)?;
        // With no `*` of that number, the return is an ordinary one.
        let choose = self
            .alternate_return
            .map(|variable| StmtKind::Assign(self.exprs.symbol_expr(variable, span), chosen).at(span));
        Ok(StmtKind::Block(Vec::new(), choose.into_iter().chain([leave.at(span)]).collect()))
    }

    fn with_alternate_returns(&mut self, call: StmtKind, labels: Vec<Label>, span: Span) -> Fallible<StmtKind> {
        let StmtKind::Call(call) = call else { return Ok(call) };
        if let Some(signature) = call.signature.as_ref().filter(|signature| signature.stars.len() != labels.len()) {
            return fail(span, format!("this procedure has {} alternate returns", signature.stars.len()));
        }
        if labels.is_empty() {
            return Ok(StmtKind::Call(call));
        }
        let tests = labels.into_iter().zip(1..).map(|(label, number)| (Operator::Eq, number, label)).collect();
        self.jump_by_value(Expr::scalar(ExprKind::Call(Box::new(call)), Type::INTEGER, span), tests)
    }
}
