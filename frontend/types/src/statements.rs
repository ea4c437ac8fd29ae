//! Executable statements. Loops other than counted ones, `exit` and `return` become jumps and tests.

use crate::analyser::Analyser;
use crate::calls::{Actual, Reference};
use crate::scope::ScopeKind;
use crate::type_specs::expression_of;
use crate::{branches, entries};
use fortile_openmp::Leaf;
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue, Declaration, LoopKind, Name};
use fortile_tree::operations::check_ranks;
use fortile_tree::{
    Attrs, Branch, Case, CaseValue, Constant, Expr, ExprKind, Label, Length, LoopControl, Operator, RETURN_LABEL,
    Shape, Stmt, StmtKind, SymbolId, Type,
};
use std::collections::BTreeMap;
use std::mem::discriminant;

#[derive(Default)]
pub struct Flow {
    /// The text of each `format` statement.
    pub formats: BTreeMap<Label, Expr>,
    /// The variable and the label of each `assign` statement.
    pub assigned: Vec<(String, Label)>,
    /// Whether a loop here must stay on one thread, being pure or inside a parallel one.
    pub is_serial: bool,
    made_labels: Label,
    /// Of the block that is being read.
    depth: usize,
    enclosing: Vec<Enclosing>,
}

struct Enclosing {
    name: Option<String>,
    exit: Label,
    cycle: Option<Label>,
}

impl Flow {
    fn new_label(&mut self) -> Label {
        self.made_labels += 1;
        RETURN_LABEL + self.made_labels
    }

    fn note_labels(&mut self, block: &[ast::Stmt]) {
        for statement in block {
            if let ast::StmtKind::AssignLabel(label, variable) = &statement.kind {
                self.assigned.push((variable.text.clone(), *label));
            }
            if let (ast::StmtKind::Format(text), Some(label)) = (&statement.kind, statement.label) {
                let text = ExprKind::Constant(Constant::Text(text[..].into()));
                self.formats.insert(label, Expr::scalar(text, Type::Character, statement.span));
            }
            statement.kind.blocks().into_iter().for_each(|inner| self.note_labels(inner));
        }
    }
}

/// Where `body` has a call, if nothing in it was written as one.
fn defined_assignment(written: &[ast::Stmt], body: &[Stmt]) -> Option<Span> {
    if written.iter().any(|statement| matches!(statement.kind, ast::StmtKind::Call(_))) {
        return None;
    }
    body.iter().find(|statement| matches!(statement.kind, StmtKind::Call(_))).map(|call| call.span)
}

impl Analyser<'_> {
    pub fn procedure_body(&mut self, unit: &ast::Unit, first_executable: usize) -> Vec<Stmt> {
        let (written, span) = (&unit.body, unit.heading.name.span);
        let is_pure = unit
            .heading
            .attributes
            .iter()
            .any(|attribute| ["pure", "elemental"].contains(&attribute.name.text.as_str()));
        self.flow = Flow { is_serial: is_pure, ..Flow::default() };
        self.flow.note_labels(written);
        self.program.formats.extend(self.flow.formats.values().cloned());
        let errors = self.diagnostics.len();
        let (start, entry) = (entries::start(unit).max(first_executable), self.flow.new_label());
        let mut body = Vec::new();
        if start > first_executable {
            body.push(StmtKind::Goto(entry).at(span));
            body.extend(self.block(&written[first_executable..start]));
            body.push(StmtKind::Label(entry).at(span));
        }
        body.extend(self.block(&written[start..]));
        body.push(StmtKind::Label(RETURN_LABEL).at(span));
        if errors == self.diagnostics.len() {
            self.diagnostics.extend(branches::resolve_labels(&mut body, &self.flow.formats));
            self.settle_sharing(&mut body);
        }
        body
    }

    pub fn block(&mut self, written: &[ast::Stmt]) -> Vec<Stmt> {
        self.flow.depth += 1;
        let mut block = Vec::new();
        for statement in written {
            let span = statement.span;
            block.extend(statement.label.map(|label| StmtKind::Label(label).at(span)));
            let is_loop = matches!(statement.kind, ast::StmtKind::Do(..));
            if is_loop {
                let last = std::iter::successors(Some(statement), |outer| outer.kind.blocks().pop()?.last()).last();
                self.program.loop_ends.entry(span.start).or_insert(last.map_or(span, |last| last.span));
            }
            let exit = (is_loop || statement.name.is_some()).then(|| self.flow.new_label());
            let cycle = is_loop.then(|| self.flow.new_label());
            self.flow.enclosing.extend(exit.map(|exit| Enclosing {
                name: statement.name.as_ref().map(|name| name.text.clone()),
                exit,
                cycle,
            }));
            let outcome = self.statement(&statement.kind, span);
            block.extend(self.recover(outcome).flatten().map(|kind| kind.at(span)));
            self.flow.enclosing.pop_if(|_| exit.is_some());
            block.extend(exit.map(|exit| StmtKind::Label(exit).at(span)));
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
                    return sets.iter().try_for_each(|(objects, values)| self.data_set(objects, values)).map(|()| None);
                }
                Declaration::Directive(directive) if directive.leaves == [Leaf::Allocate] => {
                    return self.declarative_directive(directive).map(|()| None);
                }
                _ => return fail(span, "a declaration cannot follow an executable statement"),
            },
            Written::Assign(target, value) => {
                let (target, value) = (self.assignment_target(target)?, self.value(value)?);
                self.assignment(target, value, span)?
            }
            Written::PointerAssign(pointer, target) => self.pointer_assignment(pointer, target)?,
            Written::Call(call) => self.call_statement(call)?,
            Written::If(branches) => StmtKind::If(self.branches(branches, Self::condition)),
            Written::Where(branches) => self.where_construct(branches)?,
            Written::Forall(header, body) => self.in_construct(|this| this.forall(header, body))?,
            Written::Do(kind, body) => self.do_construct(kind, body, span)?,
            Written::Select(selector, cases) => self.select(selector, cases)?,
            Written::Associate(names, body) => {
                let selectors: Vec<Expr> = names.iter().map(|name| self.value(&name.1)).collect::<Fallible<_>>()?;
                self.in_construct(|this| {
                    let bound = names
                        .iter()
                        .zip(selectors)
                        .map(|(name, selector)| this.associate_name(&name.0, selector))
                        .collect::<Fallible<_>>()?;
                    Ok(StmtKind::Associate(bound, this.block(body)))
                })?
            }
            Written::Block(body) => {
                let scope = self.new_scope(ScopeKind::Block, self.scope, &format!("B{}", span.start));
                self.within(scope, |this| {
                    let first_executable = this.specification_part(body, None);
                    let statements = this.block(&body[first_executable..]);
                    StmtKind::Block(this.finish_scope(), statements)
                })
            }
            Written::Exit(name) => StmtKind::Goto(self.enclosing(name.as_ref(), span)?.exit),
            Written::Cycle(name) => StmtKind::Goto(
                self.enclosing(name.as_ref(), span)?
                    .cycle
                    .map_or_else(|| fail(span, "only a loop can be cycled"), Ok)?,
            ),
            Written::Goto(label) => StmtKind::Goto(*label),
            Written::ComputedGoto(labels, selector) => {
                let selector = self.integer(selector)?;
                self.jump_by_value(
                    selector,
                    labels.iter().zip(1..).map(|(&label, value)| (Operator::Eq, value, label)).collect(),
                )?
            }
            Written::ArithmeticIf(selector, [negative, zero, positive]) => {
                let selector =
                    self.scalar_of(selector, "integer or real", |ty| matches!(ty, Type::Integer(_) | Type::Real(_)))?;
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
                        self.scalar_of(code, "integer or character", |ty| ty.is_integer() || ty == Type::Character)
                    })
                    .transpose()?,
                quiet: quiet.as_ref().map(|quiet| self.condition(quiet)).transpose()?,
            },
            Written::Allocate(spec, args) => self.allocate(spec.as_ref(), args)?,
            Written::Deallocate(args) => self.deallocate(args)?,
            Written::Nullify(args) => self.nullify(args)?,
            Written::Io(verb, control, items) => self.io_statement(*verb, control, items, span)?,
            Written::Omp(directive, body) => self.serially(|this| this.executable_directive(directive, body))?,
        }))
    }

    fn assignment_target(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        match written.as_call() {
            Some((name, _)) if self.lookup(&name.text).is_none() => {
                let visible =
                    self.ancestors(self.scope).flat_map(|scope| self.scopes[scope].names.keys()).map(String::as_str);
                Err(Diagnostic::error(name.span, format!("'{}' is not a declared array", name.text))
                    .suggesting(&name.text, visible))
            }
            _ => self.definable(written),
        }
    }

    pub fn assignment(&mut self, target: Expr, value: Expr, span: Span) -> Fallible<StmtKind> {
        let is_intrinsic = !matches!(target.ty, Type::Derived(_))
            && (value.rank == 0 || value.rank == target.rank)
            && self.assignable(value.clone(), target.ty).is_ok();
        let Some(generic) = self.lookup("assignment(=)").filter(|_| !is_intrinsic) else {
            return self.intrinsic_assignment(target, value);
        };
        let actuals = vec![Actual::from(target.clone()), self.parenthesised(value.clone()).into()];
        match self.choose_specific(generic, Reference::Subroutine, &actuals, span)? {
            Some(specific) => self.subroutine_call(self.procedure_expr(specific, span), actuals, span),
            None => self
                .intrinsic_assignment(target, value)
                .map_err(|error| self.with_misfits(generic, Reference::Subroutine, &actuals, error)),
        }
    }

    fn intrinsic_assignment(&self, target: Expr, value: Expr) -> Fallible<StmtKind> {
        if target.rank == 0 && value.rank > 0 {
            return fail(value.span, "an array cannot be assigned to a scalar");
        }
        check_ranks(&target, &value)?;
        let value = self.assignable(value, target.ty)?;
        Ok(StmtKind::Assign(target, value))
    }

    fn branches(&mut self, written: &[ast::Branch], test: fn(&mut Self, &ast::Expr) -> Fallible<Expr>) -> Vec<Branch> {
        let mut branch = |(condition, body): &ast::Branch| {
            let condition = condition.as_ref().map(|condition| test(self, condition)).transpose();
            (self.recover(condition).flatten(), self.block(body))
        };
        written.iter().map(&mut branch).collect()
    }

    fn where_construct(&mut self, written: &[ast::Branch]) -> Fallible<StmtKind> {
        let branches = self.branches(written, |this, mask| {
            let mask = this.value(mask)?;
            if mask.rank > 0 && mask.ty.is_logical() { Ok(mask) } else { fail(mask.span, "a mask is a logical array") }
        });
        for ((_, written), (_, body)) in written.iter().zip(&branches) {
            if let Some(span) = defined_assignment(written, body) {
                return unsupported(span, "defined assignment under a mask");
            }
        }
        Ok(StmtKind::Where(branches))
    }

    /// Declares the indices in the current scope. The first index comes last, as the innermost loop.
    pub fn index_header(&mut self, header: &[Arg]) -> Fallible<(Vec<LoopControl>, Option<Expr>)> {
        let (mut loops, mut mask) = (Vec::new(), None);
        let names_type = |arg: &&Arg| arg.keyword.as_ref().is_some_and(|keyword| keyword.text == "::");
        let ty = header.iter().find(names_type).map(|ty| {
            let parameters = vec![Arg { keyword: None, ..ty.clone() }];
            self.type_spec(&ast::TypeSpec { keyword: ast::TypeKeyword::Type, parameters, star: None, span: ty.span })
        });
        let ty = ty.transpose()?;
        for arg in header.iter().filter(|arg| !names_type(arg)) {
            match (&arg.keyword, &arg.value) {
                (Some(name), ArgValue::Range(Some(lower), Some(upper), step)) if mask.is_none() => {
                    let variable = if let Some((ty, _)) = ty {
                        self.typed_variable(name, ty)?
                    } else {
                        self.statement_entity(name)?
                    };
                    self.symbol_mut(variable).attrs |= Attrs::CONCURRENT_INDEX;
                    let control = ast::LoopControl {
                        variable: name.clone(),
                        lower: lower.clone(),
                        upper: upper.clone(),
                        step: step.as_deref().cloned(),
                    };
                    loops.insert(0, self.loop_control(&control, variable)?);
                }
                (None, ArgValue::Expr(written)) if mask.is_none() && (!loops.is_empty() || self.flow.is_serial) => {
                    mask = Some(self.condition(written)?)
                }
                _ => return fail(arg.span, "expected 'index = first:last[:step]'"),
            }
        }
        Ok((loops, mask))
    }

    fn forall(&mut self, header: &[Arg], written: &[ast::Stmt]) -> Fallible<StmtKind> {
        let (loops, mask) = self.index_header(header)?;
        let body = self.block(written);
        if let Some(span) = defined_assignment(written, &body) {
            return unsupported(span, "defined assignment inside 'forall'");
        }
        Ok(StmtKind::Forall(loops, mask, body))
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
                let condition =
                    self.condition(condition).and_then(|condition| self.unary(&Operator::Not, condition, span));
                let leave = StmtKind::Goto(self.enclosing(None, span)?.exit).at(span);
                let body = self.loop_body(written, span);
                StmtKind::Repeat(
                    [StmtKind::If(vec![(Some(condition?), vec![leave])]).at(span)].into_iter().chain(body).collect(),
                )
            }
            LoopKind::Counted(control) => {
                let variable = self.variable(&control.variable)?;
                let counter = self.symbol_expr(variable, control.variable.span);
                if matches!(counter.ty, Type::Real(_)) && counter.rank == 0 {
                    let body = self.loop_body(written, span);
                    return self.real_loop(counter, control, body);
                }
                let checked = self.loop_control(control, variable);
                let body = self.loop_body(written, span);
                StmtKind::Do(checked?, body)
            }
            LoopKind::Concurrent { header, locality } => self.do_concurrent(header, locality, written, span)?,
        })
    }

    fn associate_name(&mut self, name: &Name, selector: Expr) -> Fallible<(SymbolId, Expr)> {
        let id = self.typed_variable(name, selector.ty)?;
        let is_variable = self.program.is_variable(&selector) && !selector.has_vector_subscript();
        let is_target = selector.path().any(|part| self.symbol(part).has(Attrs::TARGET | Attrs::POINTER));
        let length = self
            .program
            .static_length(&selector)
            .map_or(Length::Assumed, |length| Length::Given(Expr::integer(length, Type::INDEX, name.span)));
        let symbol = self.symbol_mut(id);
        symbol.attrs |= Attrs::ASSOCIATE;
        symbol.attrs.set(Attrs::READ_ONLY, !is_variable);
        symbol.attrs.set(Attrs::TARGET, is_target);
        symbol.length = if selector.ty == Type::Character { length } else { Length::None };
        if selector.rank > 0 {
            symbol.shape = Shape::Open(vec![Expr::integer(1, Type::INDEX, name.span); selector.rank]);
        }
        Ok((id, selector))
    }

    /// A nameless variable that holds what `value` was when its construct began.
    pub fn frozen(&mut self, value: Expr) -> Fallible<(SymbolId, Expr)> {
        let value = self.parenthesised(value);
        self.in_construct(|this| this.associate_name(&Name { text: "value".into(), span: value.span }, value))
    }

    pub fn jump_by_value(&mut self, selector: Expr, tests: Vec<(Operator, i64, Label)>) -> Fallible<StmtKind> {
        let span = selector.span;
        let binding = self.frozen(selector)?;
        let mut branches = Vec::new();
        for (operator, value, label) in tests {
            let test = self.binary(
                &operator,
                self.symbol_expr(binding.0, span),
                Expr::integer(value, Type::INTEGER, span),
                span,
            )?;
            branches.push((Some(test), vec![StmtKind::Goto(label).at(span)]));
        }
        Ok(StmtKind::Associate(vec![binding], vec![StmtKind::If(branches).at(span)]))
    }

    fn select(&mut self, selector: &ast::Expr, written: &[(Option<Vec<Arg>>, Vec<ast::Stmt>)]) -> Fallible<StmtKind> {
        let selector = self.scalar_of(selector, "integer, logical or character", |ty| {
            matches!(ty, Type::Integer(_) | Type::Logical(_) | Type::Character)
        })?;
        let mut cases = Vec::new();
        for (values, body) in written {
            let mut typed = Vec::new();
            for value in values.iter().flatten() {
                typed.push(self.case_value(value, selector.ty)?);
            }
            cases.push(Case { values: typed, body: self.block(body) });
        }
        cases.sort_by_key(|case| case.values.is_empty());
        // A value may be of a wider kind than the selector.
        let types = cases.iter_mut().flat_map(Case::constants_mut).map(|constant| constant.ty);
        let widest = types.fold(selector.ty, |widest, ty| if ty.kind() > widest.kind() { ty } else { widest });
        for constant in cases.iter_mut().flat_map(Case::constants_mut) {
            *constant = self.convert(constant.clone(), widest);
        }
        Ok(StmtKind::Select(self.convert(selector, widest), cases))
    }

    fn case_value(&mut self, value: &Arg, selector: Type) -> Fallible<CaseValue> {
        let mut constant = |written: &ast::Expr| {
            let is_like_selector = |ty| discriminant(&ty) == discriminant(&selector);
            let value = self.scalar_of(written, "constant of the selector's type", is_like_selector)?;
            Ok(Expr { kind: ExprKind::Constant(self.constant(&value)?), ..value })
        };
        Ok(match &value.value {
            ArgValue::Range(first, last, None) if first.is_some() || last.is_some() => CaseValue::Range(
                first.as_ref().map(&mut constant).transpose()?,
                last.as_ref().map(&mut constant).transpose()?,
            ),
            _ => CaseValue::Single(constant(expression_of(value)?)?),
        })
    }

    /// The name of the construct that is being read.
    pub fn construct_name(&self, span: Span) -> Option<Name> {
        Some(Name { text: self.flow.enclosing.last()?.name.clone()?, span })
    }

    fn enclosing(&self, name: Option<&Name>, span: Span) -> Fallible<&Enclosing> {
        let matches = |construct: &&Enclosing| {
            name.map_or(construct.cycle.is_some(), |name| construct.name.as_ref() == Some(&name.text))
        };
        self.flow.enclosing.iter().rfind(matches).ok_or_else(|| {
            Diagnostic::error(
                span,
                name.map_or("this is not inside a loop".into(), |name| {
                    format!("this is not inside a construct named '{}'", name.text)
                }),
            )
        })
    }
}
