//! The effects of evaluating an expression, and of acting on a designator.

use super::{Actions, Conduct, Effect, Lister, Object, Use};
use crate::{Attrs, Class, Expr, ExprKind, LoopControl, Operator, SymbolId};
use fortile_source::Span;

impl<'a> Lister<'a, '_> {
    pub(super) fn values(&mut self, values: impl IntoIterator<Item = &'a Expr>) {
        values.into_iter().for_each(|value| self.value(value));
    }

    pub(super) fn value(&mut self, value: &'a Expr) {
        self.act_on(value, Actions::READ);
    }

    /// An expression that is not a variable is only evaluated.
    pub(super) fn act_on(&mut self, object: &'a Expr, actions: Actions) {
        if self.locate(object) {
            self.note(self.use_of(Object::Designator(object), actions));
        }
    }

    pub(super) fn act_on_implied(&mut self, variable: SymbolId, span: Span, actions: Actions) {
        self.note(self.use_of(Object::Implied(variable, span), actions));
    }

    pub(super) fn use_of(&self, object: Object<'a>, actions: Actions) -> Use<'a> {
        Use { object, actions, is_certain: self.is_certain, starts_sequence: false }
    }

    pub(super) fn note(&mut self, mut used: Use<'a>) {
        let program = self.program;
        if let Some(symbol) = used.symbol().map(|id| &program.symbols[id]) {
            let is_fixed_procedure = symbol.is_procedure() && !symbol.has(Attrs::POINTER);
            if is_fixed_procedure || matches!(symbol.class, Class::Constant(_)) {
                used.actions -= Actions::CHANGES;
            }
            if let Some(pointer) = symbol.located_by {
                self.act_on_implied(pointer, used.span(), Actions::READ);
            }
            if symbol.has(Attrs::VOLATILE) {
                self.does(Conduct::VOLATILE);
            }
            if symbol.has(Attrs::THREADPRIVATE) {
                self.does(Conduct::THREADPRIVATE);
            }
        }
        self.found.push(Effect::Uses(used));
    }

    /// Evaluates all of an expression but the data that it designates, and says whether there is such data.
    pub(super) fn locate(&mut self, expr: &'a Expr) -> bool {
        match &expr.kind {
            ExprKind::Symbol(_) => return true,
            ExprKind::Component(base, component) => {
                return self.locate(base) || self.program.symbols[*component].has(Attrs::POINTER);
            }
            ExprKind::ComplexPart(base, _) | ExprKind::Index(base, _) | ExprKind::Substring(base, ..) => {
                self.values(expr.operands().into_iter().skip(1));
                return self.locate(base);
            }
            ExprKind::Call(call) => {
                self.call(call);
                if !self.program.is_variable(expr) {
                    self.may_finalise(expr.ty);
                }
                return self.program.is_variable(expr);
            }
            ExprKind::Constant(_) | ExprKind::Selected(_) => {}
            ExprKind::Conditional(parts) => {
                self.value(&parts[0]);
                self.perhaps(|this| this.values(&parts[1..]));
            }
            // Either operand may settle the result alone.
            ExprKind::Binary(Operator::And | Operator::Or, ..) => self.perhaps(|this| this.values(expr.operands())),
            ExprKind::Paren(_)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Constructor(..) => self.values(expr.operands()),
            ExprKind::Structure(values) => {
                for (value, &component) in values.iter().zip(self.program.components(expr.ty)) {
                    let is_pointer = self.program.symbols[component].has(Attrs::POINTER);
                    self.act_on(value, if is_pointer { Actions::EXPOSE | Actions::INQUIRE } else { Actions::READ });
                }
            }
            ExprKind::Intrinsic(intrinsic, args) => self.intrinsic(*intrinsic, args),
            ExprKind::ImpliedDo(items, control) => {
                self.found.push(Effect::Declares(control.variable));
                self.loop_control(control);
                self.perhaps(|this| this.values(items));
            }
            ExprKind::IsOnHost => self.does(Conduct::THREAD_QUERY),
            ExprKind::Let(bindings, body) => self.perhaps(|this| {
                this.bind_values(bindings);
                this.value(body);
            }),
        }
        false
    }

    pub(super) fn bind_values(&mut self, bindings: &'a [(SymbolId, Expr)]) {
        for (name, value) in bindings {
            self.value(value);
            self.found.push(Effect::Declares(*name));
        }
    }

    pub(super) fn loop_control(&mut self, control: &'a LoopControl) {
        self.values(control.bounds());
        self.act_on_implied(control.variable, control.span, Actions::WRITE);
    }
}
