//! Control statements that the standard has deleted: assigned labels, `pause` and loops over reals.

use super::Body;
use crate::expressions::may_exceed_64_bits;
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{self, Arg, Name};
use fortile_tree::{Constant, Expr, ExprKind, Intrinsic, IoVerb, Label, LoopControl, Operator, Stmt, StmtKind, Type};

impl Body<'_, '_> {
    /// The variable holds the label's number.
    pub fn assign_label(&mut self, label: Label, variable: &Name) -> Fallible<StmtKind> {
        let target = self.exprs.integer(&variable.clone().into())?;
        self.exprs.check_definable(&target)?;
        self.assignment(target, Expr::integer(label.into(), Type::INTEGER, variable.span), variable.span)
    }

    fn labels_assigned_to(&self, variable: &Name, are_formats: bool) -> Vec<Label> {
        let assigned = self.flow.assigned.iter().filter(|pair| pair.0 == variable.text).map(|pair| pair.1);
        assigned.filter(|label| self.flow.formats.contains_key(label) == are_formats).collect()
    }

    /// Runs the statement of the label that `variable` holds.
    fn by_label(&mut self, variable: &Name, cases: Vec<(Label, StmtKind)>) -> Fallible<StmtKind> {
        let (held, span) = (self.exprs.integer(&variable.clone().into())?, variable.span);
        let mut branches = Vec::new();
        for (label, statement) in cases {
            let test = self.exprs.binary(
                &Operator::Eq,
                held.clone(),
                Expr::integer(label.into(), Type::INTEGER, span),
                span,
            )?;
            branches.push((Some(test), vec![statement.at(span)]));
        }
        let message = format!("'{}' holds no label that can be used here", variable.text);
        let code = Expr::scalar(ExprKind::Constant(Constant::Text(message.as_bytes().into())), Type::TEXT, span);
        branches.push((None, vec![StmtKind::Stop { is_error: true, code: Some(code), quiet: None }.at(span)]));
        Ok(StmtKind::If(branches))
    }

    pub fn assigned_goto(&mut self, variable: &Name, listed: &[Label]) -> Fallible<StmtKind> {
        let labels = if listed.is_empty() { self.labels_assigned_to(variable, false) } else { listed.to_vec() };
        if labels.is_empty() {
            return fail(variable.span, format!("no statement assigns a label to '{}'", variable.text));
        }
        self.by_label(variable, labels.into_iter().map(|label| (label, StmtKind::Goto(label))).collect())
    }

    /// An I/O statement, whose format may be an assigned label.
    pub fn io_statement(
        &mut self,
        verb: IoVerb,
        control: &[Arg],
        items: &[ast::Expr],
        span: Span,
    ) -> Fallible<StmtKind> {
        let is_format = |(position, arg): &(usize, &Arg)| {
            arg.keyword.as_ref().map_or(*position == 1, |keyword| keyword.text == "fmt")
        };
        let named =
            control.iter().enumerate().find(is_format).and_then(|(position, arg)| Some((position, arg.name()?)));
        let Some((position, variable)) = named.filter(|named| !self.labels_assigned_to(&named.1, true).is_empty())
        else {
            return Ok(StmtKind::Io(Box::new(self.io(verb, control, items, span)?)));
        };
        let (mut control, mut cases) = (control.to_vec(), Vec::new());
        for label in self.labels_assigned_to(&variable, true) {
            let kind = ast::ExprKind::Integer(ast::Literal { digits: label.to_string(), kind: None });
            control[position].value = ast::ArgValue::Expr(ast::Expr { kind, span: variable.span });
            cases.push((label, StmtKind::Io(Box::new(self.io(verb, &control, items, span)?))));
        }
        self.by_label(&variable, cases)
    }

    pub fn pause(&mut self, code: Option<&ast::Expr>, span: Span) -> Fallible<StmtKind> {
        let actuals = code.map(|code| self.exprs.value(code)).transpose()?.into_iter().map(Into::into).collect();
        Ok(StmtKind::Intrinsic(Intrinsic::Pause, self.exprs.intrinsic_arguments(Intrinsic::Pause, actuals, span)?))
    }

    pub fn needs_own_counter(&mut self, variable: Type, control: &ast::LoopControl) -> Fallible<bool> {
        let mut is_needed = matches!(variable, Type::Real(_));
        for bound in [&control.lower, &control.upper].into_iter().chain(&control.step) {
            is_needed |= variable == Type::Integer(16) && may_exceed_64_bits(&self.exprs.value(bound)?);
        }
        Ok(is_needed)
    }

    /// The number of trips is worked out first, and each adds the step to the variable.
    pub fn real_loop(&mut self, variable: Expr, control: &ast::LoopControl, mut body: Vec<Stmt>) -> Fallible<StmtKind> {
        let (ty, span) = (variable.ty, variable.span);
        let mut frozen = Vec::new();
        for written in [Some(&control.lower), Some(&control.upper), control.step.as_ref()] {
            let value = written.map_or(Ok(Expr::integer(1, Type::INTEGER, span)), |written| {
                self.exprs.scalar_of(written, "number", Type::is_numeric)
            })?;
            frozen.push(self.frozen(self.exprs.convert(value, ty)));
        }
        let [first, last, step] = [0, 1, 2].map(|position| self.exprs.symbol_expr(frozen[position].0, span));
        let mut trips = last;
        for (operator, operand) in [(Operator::Subtract, &first), (Operator::Add, &step), (Operator::Divide, &step)] {
            trips = self.exprs.binary(&operator, trips, operand.clone(), span)?;
        }
        body.push(
            StmtKind::Assign(variable.clone(), self.exprs.binary(&Operator::Add, variable.clone(), step, span)?)
                .at(span),
        );
        let counter = self.exprs.typer.new_variable("trip", Type::INDEX, span);
        self.exprs.typer.program.real_loops.extend(variable.as_symbol().map(|stepped| (counter, stepped)));
        let one = Expr::integer(1, Type::INDEX, span);
        let count = LoopControl {
            variable: counter,
            lower: one.clone(),
            upper: self.exprs.convert(trips, Type::INDEX),
            step: one,
            span,
        };
        let statements = vec![StmtKind::Assign(variable, first).at(span), StmtKind::Do(count, body).at(span)];
        Ok(StmtKind::Associate(frozen, vec![StmtKind::Block(vec![counter], statements).at(span)]))
    }
}
