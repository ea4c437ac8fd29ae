//! `tile` and `unroll`, which yield ordinary loops that an outer directive can share out.

use crate::body::Body;
use crate::expressions::Actual;
use fortile_openmp::{ClauseKind, Leaf, Pending, Terms};
use fortile_source::{Fallible, fail};
use fortile_tree::omp::{Clause, Construct};
use fortile_tree::{Expr, Intrinsic, LoopControl, Operator, Stmt, StmtKind, Type};

const DEFAULT_UNROLL_FACTOR: i64 = 4;

fn process_sizes(clauses: &mut Pending<Clause>) -> Vec<i64> {
    let sizes = clauses.take_one(ClauseKind::Sizes).map_or(Vec::new(), |clause| clause.terms.values());
    sizes.into_iter().filter_map(Expr::as_integer).collect()
}

/// The unroll factor.
fn process_partial(clauses: &mut Pending<Clause>) -> Option<i64> {
    let factor = clauses.take_one(ClauseKind::Partial)?.terms.value();
    Some(factor.and_then(Expr::as_integer).unwrap_or(DEFAULT_UNROLL_FACTOR))
}

impl Body<'_, '_> {
    /// `tile`, or `unroll partial`, which is a tile that is fully unrolled.
    pub(super) fn transform(&mut self, mut construct: Construct) -> Fallible<StmtKind> {
        let (span, mut clauses) = (construct.span, Pending::new(construct.leaf, &construct.clauses));
        let sizes = process_partial(&mut clauses).map_or_else(|| process_sizes(&mut clauses), |factor| vec![factor]);
        clauses.finish()?;
        let (mut floors, mut points, mut body) =
            (Vec::new(), Vec::<LoopControl>::new(), std::mem::take(&mut construct.body));
        for size in sizes {
            let mut targets = Vec::new();
            body.iter().for_each(|statement| statement.walk(&mut |inner| targets.extend(inner.jump_targets())));
            body.retain(|statement| !matches!(statement.kind, StmtKind::Label(label) if !targets.contains(&label)));
            let (Some(Stmt { kind: StmtKind::Do(control, inner), .. }), None) = (body.pop(), body.pop()) else {
                return fail(span, "'tile' needs as many perfectly nested loops as it has sizes");
            };
            if points.iter().any(|outer| control.bounds().iter().any(|bound| bound.mentions(outer.variable))) {
                return fail(control.span, "the bounds of a tiled loop cannot depend on another");
            }
            let (floor, point) = self.strip_mine(control, size)?;
            floors.push(floor);
            points.push(point);
            body = inner;
        }
        let nest = |body: Vec<Stmt>, control: LoopControl| vec![StmtKind::Do(control, body).at(span)];
        body = points.into_iter().rev().fold(body, nest);
        if construct.leaf == Leaf::Unroll {
            let clauses = vec![Clause::implicit(Terms::Full, Vec::new(), span)];
            body = vec![Construct { clauses, body, ..construct }.at_own_span()];
        }
        Ok(floors.into_iter().rev().fold(body, nest).remove(0).kind)
    }

    /// A loop over the first iteration numbers of the tiles, and one over a tile's iterations.
    fn strip_mine(&mut self, control: LoopControl, size: i64) -> Fallible<(LoopControl, LoopControl)> {
        let span = control.span;
        let name = format!("{}.tile", self.symbol(control.variable).name);
        let variable = self.exprs.typer.new_variable(&name, Type::INDEX, span);
        self.made.push(variable);
        let number = |value: i64| Expr::integer(value, Type::INDEX, span);
        let [lower, upper, step] = control.bounds().map(|bound| self.exprs.convert(bound.clone(), Type::INDEX));
        let first = self.exprs.symbol_expr(variable, span);
        let mut chain = |start: &Expr, steps: &[(Operator, &Expr)]| {
            steps.iter().try_fold(start.clone(), |left, (operator, right)| {
                self.exprs.binary(operator, left, (*right).clone(), span)
            })
        };
        let last = chain(
            &upper,
            &[
                (Operator::Subtract, &lower),
                (Operator::Add, &step),
                (Operator::Divide, &step),
                (Operator::Subtract, &number(1)),
            ],
        )?;
        let full_end = chain(&first, &[(Operator::Add, &number(size - 1))])?;
        let end = self.exprs.intrinsic_function(
            Intrinsic::Min,
            "min",
            vec![Actual::from(full_end), last.clone().into()],
            span,
        )?;
        let mut value_at = |iteration: Expr| {
            let offset = self.exprs.binary(&Operator::Multiply, iteration, step.clone(), span)?;
            self.exprs
                .binary(&Operator::Add, lower.clone(), offset, span)
                .map(|value| self.exprs.convert(value, control.lower.ty))
        };
        let (from, to) = (value_at(first)?, value_at(end)?);
        Ok((
            LoopControl { variable, lower: number(0), upper: last, step: number(size), span },
            LoopControl { lower: from, upper: to, ..control },
        ))
    }
}
