//! Executable statements. Loops other than counted ones, `exit` and `return` become jumps and tests.

mod assignments;
mod bindings;
mod branches;
mod calls;
mod concurrent;
mod flow;
mod images;
mod io;
mod memory;
mod narrowing;
mod old_control;
mod select;

use crate::entities::procedures::prefix_attrs;
use crate::expressions::Expressions;
use crate::{omp, storage};
use flow::{Enclosing, Flow};
use fortile_openmp::Leaf;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, Declaration, LoopKind};
use fortile_tree::{
    Attrs, Branch, Expr, Label, Operator, Program, RETURN_LABEL, Stmt, StmtKind, Symbol, SymbolId, Type,
};

/// Types the statements of one unit.
pub(crate) struct Body<'t, 'a> {
    pub exprs: Expressions<'t, 'a>,
    flow: Flow,
    /// The variable that says which alternate return is taken.
    alternate_return: Option<SymbolId>,
    /// The variables that the compiler adds to the unit.
    pub made: Vec<SymbolId>,
}

impl<'t, 'a> Body<'t, 'a> {
    pub fn new(exprs: Expressions<'t, 'a>) -> Self {
        Body { exprs, flow: Flow::default(), alternate_return: None, made: Vec::new() }
    }

    pub fn program(&self) -> &Program {
        self.exprs.program()
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        self.exprs.symbol(id)
    }

    pub fn diagnostics(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.exprs.typer.diagnostics
    }

    /// Records an error and goes on.
    pub fn recover<T>(&mut self, outcome: Fallible<T>) -> Option<T> {
        self.exprs.typer.recover(outcome)
    }

    /// The statements, and the variables that they add to the unit.
    pub fn of_unit(mut self, unit: &ast::Unit, alternate_return: Option<SymbolId>) -> (Vec<Stmt>, Vec<SymbolId>) {
        let (written, span) = (&unit.body, unit.heading.name.span);
        let first_executable = self.exprs.names()[self.exprs.scope].specification.len();
        let heading = self.exprs.names().heading(self.exprs.scope).unwrap_or(&unit.heading);
        (self.flow.is_serial, self.alternate_return) = (prefix_attrs(heading).contains(Attrs::PURE), alternate_return);
        self.flow.note_labels(written);
        self.exprs.typer.program.formats.extend(self.flow.formats.values().cloned());
        let errors = self.diagnostics().len();
        let is_own_entry =
            |statement: &ast::Stmt| statement.as_entry().is_some_and(|entry| entry.name == unit.heading.name);
        let (start, entry) =
            (written.iter().position(is_own_entry).unwrap_or(0).max(first_executable), self.flow.new_label());
        let mut body = Vec::new();
        if start > first_executable {
            body.push(StmtKind::Goto(entry).at(span));
            body.extend(self.block(&written[first_executable..start]));
            body.push(StmtKind::Label(entry).at(span));
        }
        body.extend(self.block(&written[start..]));
        body.push(StmtKind::Label(RETURN_LABEL).at(span));
        if errors == self.diagnostics().len() {
            let errors = branches::resolve_labels(&mut body, &self.flow.formats);
            self.diagnostics().extend(errors);
            omp::settle_sharing(&mut self.exprs, &mut body);
        }
        (body, self.made)
    }

    pub fn block(&mut self, written: &[ast::Stmt]) -> Vec<Stmt> {
        self.flow.depth += 1;
        let mut block = Vec::new();
        for statement in written {
            let span = statement.span;
            if let Some(label) = statement.label {
                block.push(StmtKind::Label(label).at(span));
            }
            let is_loop = matches!(statement.kind, ast::StmtKind::Do(..));
            if is_loop {
                let last = std::iter::successors(Some(statement), |outer| outer.kind.blocks().pop()?.last()).last();
                self.exprs.typer.program.loop_ends.entry(span.start).or_insert(last.map_or(span, |last| last.span));
            }
            let exit = (is_loop || statement.name.is_some()).then(|| self.flow.new_label());
            let cycle = is_loop.then(|| self.flow.new_label());
            if let Some(exit) = exit {
                let name = statement.name.as_ref().map(|name| name.text.clone());
                self.flow.enclosing.push(Enclosing { name, exit, cycle });
            }
            let outcome = self.statement(&statement.kind, span);
            block.extend(self.recover(outcome).flatten().map(|kind| kind.at(span)));
            if let Some(exit) = exit {
                self.flow.enclosing.pop();
                block.push(StmtKind::Label(exit).at(span));
            }
        }
        self.flow.depth -= 1;
        block
    }

    pub fn statement(&mut self, written: &ast::StmtKind, span: Span) -> Fallible<Option<StmtKind>> {
        use ast::StmtKind as Written;
        Ok(Some(match written {
            Written::Continue | Written::Format(_) => return Ok(None),
            Written::Entry(_) if self.flow.depth > 1 => return fail(span, "an entry cannot stand inside a construct"),
            Written::Entry(_) => return Ok(None),
            Written::AssignLabel(label, variable) => self.assign_label(*label, variable)?,
            Written::AssignedGoto(variable, listed) => self.assigned_goto(variable, listed)?,
            Written::Pause(code) => self.pause(code.as_ref(), span)?,
            Written::Declaration(declaration) => match &**declaration {
                Declaration::Data(sets) => {
                    return sets
                        .iter()
                        .try_for_each(|(objects, values)| storage::data_set(&mut self.exprs, objects, values))
                        .map(|()| None);
                }
                Declaration::Directive(directive) if directive.leaves == [Leaf::Allocate] => {
                    return self.exprs.declarative_directive(directive).map(|()| None);
                }
                _ => return fail(span, "a declaration cannot follow an executable statement"),
            },
            Written::Assign(target, value) => {
                let (target, typed) = (self.exprs.definable(target)?, self.exprs.value(value)?);
                let value = self.exprs.hollerith_as(value, typed, target.ty)?;
                self.assignment(target, value, span)?
            }
            Written::PointerAssign(pointer, target) => self.pointer_assignment(pointer, target)?,
            Written::Call(call) => self.call_statement(call)?,
            Written::If(branches) => {
                StmtKind::If(self.branches(branches, |this, condition| this.exprs.condition(condition)))
            }
            Written::Where(branches) => self.where_construct(branches)?,
            Written::Forall(header, body) => self.forall(header, body)?,
            Written::Do(kind, body) => self.do_construct(kind, body, span)?,
            Written::Select(selector, cases) => self.select(selector, cases)?,
            Written::SelectType(selection) => self.select_type(selection, span)?,
            Written::SelectRank(selection) => self.select_rank(selection)?,
            Written::Critical(args, body) => self.critical(args, body, span)?,
            Written::Images(verb, args) => self.image_control(*verb, args, span)?,
            Written::Associate(names, body) => self.associate(names, body)?,
            Written::Block(number, body) => self.block_construct(*number, body),
            Written::Exit(name) => StmtKind::Goto(self.flow.enclosing(name.as_ref(), span)?.exit),
            Written::Cycle(name) => StmtKind::Goto(
                self.flow
                    .enclosing(name.as_ref(), span)?
                    .cycle
                    .map_or_else(|| fail(span, "only a loop can be cycled"), Ok)?,
            ),
            Written::Goto(label) => StmtKind::Goto(*label),
            Written::ComputedGoto(labels, selector) => {
                let selector = self.exprs.integer(selector)?;
                self.jump_by_value(
                    selector,
                    labels.iter().zip(1..).map(|(&label, value)| (Operator::Eq, value, label)).collect(),
                )?
            }
            Written::ArithmeticIf(selector, [negative, zero, positive]) => {
                let selector = self
                    .exprs
                    .scalar_of(selector, "integer or real", |ty| matches!(ty, Type::Integer(_) | Type::Real(_)))?;
                self.jump_by_value(
                    selector,
                    vec![(Operator::Lt, 0, *negative), (Operator::Eq, 0, *zero), (Operator::Ne, 0, *positive)],
                )?
            }
            Written::Return(chosen) => self.return_statement(chosen.as_ref(), span)?,
            Written::Stop { is_error, code, quiet } => StmtKind::Stop {
                is_error: *is_error,
                code: code
                    .as_ref()
                    .map(|code| {
                        self.exprs.scalar_of(code, "integer or character", |ty| ty.is_integer() || ty == Type::TEXT)
                    })
                    .transpose()?,
                quiet: quiet.as_ref().map(|quiet| self.exprs.condition(quiet)).transpose()?,
            },
            Written::Allocate(spec, args) => self.allocate(spec.as_ref(), args, span)?,
            Written::Deallocate(args) => self.deallocate(args)?,
            Written::Nullify(args) => self.nullify(args)?,
            Written::Io(verb, control, items) => self.io_statement(*verb, control, items, span)?,
            Written::Omp(directive, body) => self.serially(|this| this.executable_directive(directive, body))?,
        }))
    }

    fn branches(&mut self, written: &[ast::Branch], test: fn(&mut Self, &ast::Expr) -> Fallible<Expr>) -> Vec<Branch> {
        let mut branch = |(condition, body): &ast::Branch| {
            let condition = condition.as_ref().map(|condition| test(self, condition)).transpose();
            (self.recover(condition).flatten(), self.block(body))
        };
        written.iter().map(&mut branch).collect()
    }

    pub fn loop_body(&mut self, written: &[ast::Stmt], span: Span) -> Vec<Stmt> {
        let cycle = self.flow.enclosing.last().and_then(|innermost| innermost.cycle).expect("a loop has a cycle label");
        let mut body = self.block(written);
        body.push(StmtKind::Label(cycle).at(span));
        body
    }

    fn do_construct(&mut self, kind: &LoopKind, written: &[ast::Stmt], span: Span) -> Fallible<StmtKind> {
        Ok(match kind {
            LoopKind::Forever => StmtKind::Repeat(self.loop_body(written, span)),
            LoopKind::While(condition) => {
                let condition = self
                    .exprs
                    .condition(condition)
                    .and_then(|condition| self.exprs.unary(&Operator::Not, condition, span));
                let leave = StmtKind::Goto(self.flow.enclosing(None, span)?.exit).at(span);
                let body = self.loop_body(written, span);
                StmtKind::Repeat(
                    [StmtKind::If(vec![(Some(condition?), vec![leave])]).at(span)].into_iter().chain(body).collect(),
                )
            }
            LoopKind::Counted(control) => {
                let variable = self.exprs.variable(&control.variable)?;
                let counter = self.exprs.symbol_expr(variable, control.variable.span);
                if counter.rank == 0 && self.needs_own_counter(counter.ty, control)? {
                    let body = self.loop_body(written, span);
                    return self.real_loop(counter, control, body);
                }
                let checked = self.exprs.loop_control(control, variable);
                let body = self.loop_body(written, span);
                StmtKind::Do(checked?, body)
            }
            LoopKind::Concurrent { header, locality } => self.do_concurrent(header, locality, written, span)?,
        })
    }

    pub fn jump_by_value(&mut self, selector: Expr, tests: Vec<(Operator, i64, Label)>) -> Fallible<StmtKind> {
        let span = selector.span;
        let binding = self.frozen(selector);
        let mut branches = Vec::new();
        for (operator, value, label) in tests {
            let test = self.exprs.binary(
                &operator,
                self.exprs.symbol_expr(binding.0, span),
                Expr::integer(value, Type::INTEGER, span),
                span,
            )?;
            branches.push((Some(test), vec![StmtKind::Goto(label).at(span)]));
        }
        Ok(StmtKind::Associate(vec![binding], vec![StmtKind::If(branches).at(span)]))
    }
}
