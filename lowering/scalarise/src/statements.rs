//! Executable statements and control flow.

use crate::*;
use sema::{LoopControl, StmtKind as Source};

impl<'a> Lowering<'a> {
    pub fn block(&mut self, block: &'a [sema::Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    pub fn statement(&mut self, statement: &'a sema::Stmt) {
        let outer = std::mem::replace(&mut self.span, statement.span);
        self.prepare_capture(statement.span);
        // A clause may name an element that does not exist, as the first task of a chain does in `depend`.
        let checks = self.options.checks_bounds && !matches!(statement.kind, Source::Omp(_));
        let checked_outside = std::mem::replace(&mut self.checks_bounds, checks);
        self.scoped(std::slice::from_ref(statement), |this| match &statement.kind {
            Source::Assign(target, value) => this.assignment(target, value),
            Source::PointerAssign(pointer, bounds, target) => this.pointer_assignment(pointer, bounds, target),
            Source::Call(call) => this.subroutine_call(call),
            Source::Intrinsic(intrinsic, args) => this.intrinsic_subroutine(*intrinsic, args),
            Source::If(branches) => this.branches(branches),
            Source::Select(selector, cases) => {
                let selector = this.value(selector).map(|word| this.freeze(word));
                this.cases(&selector, cases);
            }
            Source::Where(branches) => this.where_construct(branches, None),
            Source::Forall(..) => this.forall(statement),
            Source::Do(control, body) => {
                let header = this.header(control);
                this.counted_loop(header, |this| this.block(body));
            }
            Source::Repeat(body) => {
                let body = this.nested(|this| this.block(body));
                this.emit(StmtKind::Repeat(body));
            }
            Source::Associate(names, body) => {
                names.iter().for_each(|(name, selector)| this.associate(*name, selector));
                this.block(body);
            }
            Source::Block(variables, body) => {
                this.declare(variables, &mut |_, _| false);
                this.block(body);
            }
            Source::Label(label) => {
                let label = this.label(*label);
                this.emit(StmtKind::Label(label));
            }
            Source::Goto(label) => this.jump(*label),
            Source::Stop { is_error, code, quiet } => this.stop(*is_error, code.as_ref(), quiet.as_ref()),
            Source::Allocate(allocate) => this.allocate(allocate),
            Source::Deallocate(objects, status) => this.deallocate(objects, status),
            Source::Io(io) => this.io(io),
            Source::Omp(construct) => this.construct(construct),
        });
        (self.span, self.checks_bounds) = (outer, checked_outside);
    }

    fn branches(&mut self, branches: &'a [sema::Branch]) {
        match branches {
            [] => {}
            [(None, body), ..] => self.block(body),
            [(Some(condition), body), rest @ ..] => {
                // Even a branch that cannot be taken may hold a label.
                let condition = self.settled(|this| this.condition(condition));
                let (then, otherwise) = (self.nested(|this| this.block(body)), self.nested(|this| this.branches(rest)));
                self.emit(StmtKind::If(condition, then, otherwise));
            }
        }
    }

    fn cases(&mut self, selector: &Value, cases: &'a [sema::Case]) {
        let [case, rest @ ..] = cases else { return };
        let tests = case.values.iter().map(|value| self.case_test(selector, value));
        let Some(is_chosen) = tests.reduce(|earlier, test| earlier.binary(Op::Or, test)) else {
            return self.block(&case.body);
        };
        let then = self.nested(|this| this.block(&case.body));
        let otherwise = self.nested(|this| this.cases(selector, rest));
        self.emit(StmtKind::If(is_chosen, then, otherwise));
    }

    fn case_test(&mut self, selector: &Value, value: &'a sema::CaseValue) -> Expr {
        let mut compare = |op: Op, constant: &'a sema::Expr| {
            let constant = self.value(constant);
            self.binary(op, selector.clone(), constant)
        };
        match value {
            sema::CaseValue::Single(only) => compare(Op::Eq, only),
            sema::CaseValue::Range(first, last) => {
                let above = first.as_ref().map(|first| compare(Op::Ge, first));
                let below = last.as_ref().map(|last| compare(Op::Le, last));
                above.into_iter().chain(below).reduce(|a, b| a.binary(Op::And, b)).expect("a range has an end")
            }
        }
    }

    /// Programs lean on `present(x) .and. x > 0`, although the standard lets a compiler evaluate both sides.
    fn condition(&mut self, expr: &'a sema::Expr) -> Expr {
        let ExprKind::Binary(operator @ (sema::Operator::And | sema::Operator::Or), left, right) = &expr.kind else {
            return self.plain(expr);
        };
        let (left, is_and) = (self.condition(left), *operator == sema::Operator::And);
        let mut value = Expr::NULL;
        let code = self.nested(|this| value = this.settled(|this| this.condition(right)));
        let may_trap = |part: &Expr| match part {
            Expr::Load(Place::Memory(memory)) => !memory.always_exists,
            Expr::Op(Op::Div | Op::Rem, ty, operands) => ty.kind == Kind::Integer && operands[1].as_int().is_none(),
            _ => false,
        };
        match (code.is_empty(), is_and) {
            (true, _) if !value.any(may_trap) => left.binary(if is_and { Op::And } else { Op::Or }, value),
            (true, true) => left.conditional(value, false.into()),
            (true, false) => left.conditional(true.into(), value),
            (false, _) => {
                let result = self.mutable("condition", left);
                self.when(if is_and { result.load() } else { !result.load() }, |this| {
                    this.frame.block.extend(code);
                    this.set(&result, value);
                });
                result.load()
            }
        }
    }

    pub fn bounds(&mut self, control: &'a LoopControl) -> [Expr; 3] {
        control.bounds().map(|bound| self.settled(|this| this.index(bound)))
    }

    pub fn header(&mut self, control: &'a LoopControl) -> hir::Header {
        let [lower, upper, step] = self.bounds(control);
        hir::Header { index: self.binding(control.variable).data().place(), lower, upper, step }
    }

    /// For a loop whose index is its own.
    pub fn fresh_header(&mut self, control: &'a LoopControl) -> hir::Header {
        let [lower, upper, step] = self.bounds(control);
        hir::Header { index: self.bind_register(control.variable), lower, upper, step }
    }

    pub fn counted_loop(&mut self, header: hir::Header, body: impl FnOnce(&mut Self)) {
        let body = self.nested(body);
        self.emit(StmtKind::Do(Box::new(header), hir::Unroll::default(), body));
    }

    fn associate(&mut self, name: SymbolId, selector: &'a sema::Expr) {
        if self.symbol(name).has(Attrs::READ_ONLY) {
            return self.bind_value(name, selector);
        }
        let data = self.reference(selector);
        let whole = self.pin(data.rebased(self.lower_bounds(selector, &data)));
        self.bind(name, Binding::Direct(whole));
    }

    fn stop(&mut self, is_error: bool, code: Option<&'a sema::Expr>, quiet: Option<&'a sema::Expr>) {
        let quiet = quiet.map_or(false.into(), |quiet| self.plain(quiet));
        match code.map_or(Value::Plain(int32(is_error.into())), |code| self.value(code)) {
            Value::Text(text, length) => self.run(Routine::StopWithText, [text, length, is_error.into(), quiet]),
            number => self.run(Routine::Stop, [number.word().convert(Ty::I32), is_error.into(), quiet]),
        }
    }
}
