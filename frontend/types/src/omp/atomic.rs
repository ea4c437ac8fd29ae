//! Reduces every form of `atomic` to one read-modify-write, by running its statements symbolically.

use crate::body::Body;
use fortile_openmp::{ClauseKind, Keyword, MemoryOrder, Pending, Terms};
use fortile_source::{Fallible, fail};
use fortile_syntax::ast;
use fortile_tree::omp::{Atomic, Clause, Construct};
use fortile_tree::{Expr, ExprKind, Intrinsic, Stmt, StmtKind};

struct Step {
    atomic: Atomic,
    /// The target's value so far.
    current: Expr,
    /// A variable that was given the outcome of the comparison.
    outcome: Option<(Expr, Expr)>,
}

/// Which statements an `atomic` allows.
struct Form {
    reads: bool,
    writes: bool,
    captures: bool,
    compares: bool,
}

impl Form {
    fn process(clauses: &mut Pending<Clause>) -> Form {
        // An update is the default. A strong comparison that keeps its order when it fails meets `weak` and `fail`.
        clauses.take_any(&[ClauseKind::Update, ClauseKind::Weak, ClauseKind::Fail]);
        let mut has = |kind: ClauseKind| clauses.take_one(kind).is_some();
        Form {
            reads: has(ClauseKind::Read),
            writes: has(ClauseKind::Write),
            captures: has(ClauseKind::Capture),
            compares: has(ClauseKind::Compare),
        }
    }
}

impl Body<'_, '_> {
    pub(super) fn atomic(&mut self, construct: &mut Construct, written: &[ast::Stmt]) -> Fallible {
        let (body, span) = (self.block(written), construct.span);
        let mut clauses = Pending::new(construct.leaf, &construct.clauses);
        let form = Form::process(&mut clauses);
        construct.clauses = clauses.take_rest().into_iter().cloned().collect();
        if matches!(&body[..], [Stmt { kind: StmtKind::PointerAssign(..), .. }]) && (form.reads || form.writes) {
            construct.body = body;
            return Ok(());
        }
        let Some(target) = self.atomic_target(&body, &form) else {
            return fail(span, "the statements after this do not have a form that this 'atomic' allows");
        };
        if target.rank > 0 || !target.ty.is_plain() || !self.program().is_variable(&target) {
            return fail(target.span, "an atomic variable is a scalar of numeric or logical type");
        }
        let old = self.frozen(target.clone()).0;
        let atomic =
            Atomic { target: target.clone(), old, operands: Vec::new(), new_value: None, captures: Vec::new() };
        let mut step = Step { atomic, current: self.exprs.symbol_expr(old, span), outcome: None };
        body.into_iter().try_for_each(|statement| self.run(&mut step, statement))?;
        let reads_old = step.atomic.new_value.as_ref().is_some_and(|value| value.mentions(old));
        if !reads_old && !form.reads && !form.writes && !form.captures {
            return fail(
                target.span,
                "an atomic update must use the variable's old value; a plain store is 'atomic write'",
            );
        }
        let has_order = MemoryOrder::ALL.iter().any(|order| construct.clause(order.clause()).is_some());
        if !has_order
            && let Some(terms) = self.exprs.typer.omp.atomic_order.and_then(|order| Terms::plain(order.clause()))
        {
            construct.clauses.push(Clause::implicit(terms, Vec::new(), span));
        }
        construct.atomic = Some(step.atomic);
        Ok(())
    }

    fn atomic_target(&self, body: &[Stmt], form: &Form) -> Option<Expr> {
        let Form { reads, captures, compares, .. } = *form;
        let assignment = |statement: &Stmt| match &statement.kind {
            StmtKind::Assign(target, value) => Some((
                target.clone(),
                if let ExprKind::Convert(inner) = &value.kind { (**inner).clone() } else { value.clone() },
            )),
            _ => None,
        };
        let conditional = body.iter().find_map(|statement| statement.blocks().first()?.first());
        match body {
            _ if conditional.is_some() => assignment(conditional.filter(|_| compares)?).map(|store| store.0),
            [only] if !captures => assignment(only).map(|(target, value)| if reads { value } else { target }),
            [first, second] if captures => {
                let ((a, from_a), (b, from_b)) = (assignment(first)?, assignment(second)?);
                if from_a.is_same_as(&b) { Some(b) } else { from_b.is_same_as(&a).then_some(a) }
            }
            _ => None,
        }
    }

    fn run(&mut self, step: &mut Step, statement: Stmt) -> Fallible {
        let span = statement.span;
        match statement.kind {
            StmtKind::Assign(target, value) => {
                let value = self.in_terms_of_old(step, value)?;
                if target.is_same_as(&step.atomic.target) {
                    (step.atomic.new_value, step.current) = (Some(value.clone()), value);
                } else {
                    step.outcome = target.ty.is_logical().then(|| (target.clone(), value.clone()));
                    step.atomic.captures.push(StmtKind::Assign(target, value).at(span));
                }
            }
            StmtKind::If(branches) => {
                let mut branches = branches.into_iter();
                let (Some((Some(test), stores)), otherwise @ (None | Some((None, _)))) =
                    (branches.next(), branches.next())
                else {
                    return fail(span, "an atomic compare takes one condition");
                };
                let test = match &step.outcome {
                    Some((variable, comparison)) if variable.is_same_as(&test) => comparison.clone(),
                    _ => self.in_terms_of_old(step, test)?,
                };
                let earlier = std::mem::take(&mut step.atomic.captures);
                otherwise.into_iter().flat_map(|branch| branch.1).try_for_each(|capture| self.run(step, capture))?;
                let on_failure = std::mem::replace(&mut step.atomic.captures, earlier);
                if !on_failure.is_empty() {
                    step.atomic
                        .captures
                        .push(StmtKind::If(vec![(Some(test.clone()), Vec::new()), (None, on_failure)]).at(span));
                }
                let before = step.current.clone();
                if stores.len() > 1 {
                    return fail(span, "an atomic compare makes one assignment");
                }
                stores.into_iter().try_for_each(|store| self.run(step, store))?;
                let choices = [step.current.clone(), before, test];
                step.current =
                    self.exprs.intrinsic_function(Intrinsic::Merge, "merge", choices.map(Into::into).into(), span)?;
                step.atomic.new_value = Some(step.current.clone());
            }
            _ => return fail(span, "expected an assignment"),
        }
        Ok(())
    }

    /// Puts the target's current value in its place, and moves everything else out of the atomic step.
    fn in_terms_of_old(&mut self, step: &mut Step, mut expr: Expr) -> Fallible<Expr> {
        let is_target = |part: &Expr| part.is_same_as(&step.atomic.target);
        if is_target(&expr) {
            return Ok(step.current.clone());
        }
        if expr.as_constant().is_some() {
            return Ok(expr);
        }
        if !expr.any(is_target) {
            let (span, operand) = (expr.span, self.frozen(expr));
            step.atomic.operands.push(operand);
            return Ok(self.exprs.symbol_expr(step.atomic.operands[step.atomic.operands.len() - 1].0, span));
        }
        let operands: Vec<&mut Expr> = match &mut expr.kind {
            ExprKind::Paren(inner) | ExprKind::Convert(inner) | ExprKind::Unary(_, inner) => vec![inner],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::Intrinsic(
                Intrinsic::Max | Intrinsic::Min | Intrinsic::Iand | Intrinsic::Ior | Intrinsic::Ieor,
                args,
            ) => args.iter_mut().flatten().collect(),
            _ => {
                return fail(
                    expr.span,
                    "the atomic variable may be an operand only of an operator, max, min, iand, ior or ieor",
                );
            }
        };
        for operand in operands {
            *operand = self.in_terms_of_old(step, operand.clone())?;
        }
        Ok(expr)
    }
}
