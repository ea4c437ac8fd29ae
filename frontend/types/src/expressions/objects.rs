//! Calls through an object: its bindings, its generics and its procedure components.

use super::{Actual, Expressions, generics};
use fortile_names::{Kind, Usage};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::Name;
use fortile_tree::{Attrs, Expr, ExprKind, SymbolId, Type};

impl Expressions<'_, '_> {
    /// Whether `object%name` is no value, but only something to call.
    pub fn is_called_through(&self, object: &Expr, name: &Name) -> bool {
        let Some((_, id)) = object.ty.derived().and_then(|ty| self.typer.member(ty, &name.text)) else { return false };
        match self.names()[id].kind {
            Kind::Binding(_) | Kind::GenericBinding(_) => true,
            Kind::Procedure(_) => !self.names()[id].has(Attrs::NOPASS),
            _ => false,
        }
    }

    /// What `object%name(actuals)` calls. The object joins the arguments if it is passed.
    pub fn callee_through(
        &mut self,
        object: Expr,
        name: &Name,
        actuals: &mut Vec<Actual>,
        usage: Usage,
    ) -> Fallible<Expr> {
        self.check_one_array_part(&object)?;
        let ty = object.ty.derived().expect("it has a member");
        let (owner, id) = self.typer.member(ty, &name.text).expect("it is called through");
        let mut member = self.member_symbol(owner, id, name.span)?;
        self.check_accessible(member, name.span)?;
        match self.names()[id].kind {
            Kind::GenericBinding(_) => member = self.bound_specific(&object, name, actuals, usage)?,
            Kind::Procedure(_) => self.typer.complete_component(member)?,
            _ => {}
        }
        *actuals = self.with_object(&object, member, actuals);
        self.selected(object, member, name.span)
    }

    fn bound_specific(&mut self, object: &Expr, name: &Name, actuals: &[Actual], usage: Usage) -> Fallible<SymbolId> {
        let specifics = self.typer.bound_specifics(object.ty.derived().expect("it has a member"), &name.text)?;
        let calls: Vec<_> = specifics.into_iter().map(|id| (id, self.with_object(object, id, actuals))).collect();
        let candidates: Vec<_> = calls.iter().map(|(id, actuals)| (*id, &actuals[..])).collect();
        generics::resolve(self.program(), &candidates, usage, name.span)?.ok_or_else(|| {
            let message = format!("no specific binding of '{}' takes ({})", name.text, self.describe_actuals(actuals));
            generics::explain(self.program(), &candidates, usage, Diagnostic::error(name.span, message))
        })
    }

    fn with_object(&self, object: &Expr, member: SymbolId, actuals: &[Actual]) -> Vec<Actual> {
        let mut actuals = actuals.to_vec();
        let Some(position) = self.symbol(member).passed_object else { return actuals };
        if position <= actuals.iter().take_while(|actual| actual.keyword.is_none()).count() {
            actuals.insert(position, object.clone().into());
        } else {
            let dummy = self.program().signature_of(member).expect("it passes an object").dummies[position];
            let keyword = Some(Name { text: self.symbol(dummy).name.clone(), span: object.span });
            actuals.push(Actual { keyword, ..object.clone().into() });
        }
        actuals
    }

    /// The procedure itself, if no extension can put another in its place.
    fn selected(&self, object: Expr, id: SymbolId, span: Span) -> Fallible<Expr> {
        let (member, span) = (self.symbol(id), object.span.to(span));
        if object.rank > 0 && (member.passed_object.is_none() || !member.has(Attrs::BINDING)) {
            return fail(span, format!("'{}' can be taken only from a scalar", member.name));
        }
        let is_known =
            member.has(Attrs::BINDING) && (member.has(Attrs::NON_OVERRIDABLE) || !object.ty.is_polymorphic());
        let kind = match (is_known, member.passed_object) {
            (true, _) => match self.program().bound_procedure(id) {
                Some(procedure) if !self.is_abstract(object.ty) => ExprKind::Symbol(procedure),
                _ => return fail(span, "this is of an abstract type, so no binding can be called through it"),
            },
            (false, Some(_)) => ExprKind::Selected(id),
            (false, None) => ExprKind::Component(Box::new(object), id),
        };
        Ok(Expr::scalar(kind, Type::Procedure, span))
    }

    pub(super) fn is_abstract(&self, ty: Type) -> bool {
        matches!(ty, Type::Derived(id) if self.program().types[id].is_abstract)
    }

    /// The bindings that the operands have for an operator or for assignment.
    pub(super) fn bound_to_operands(&mut self, generic: &str, operands: &[Actual]) -> Fallible<Vec<SymbolId>> {
        let mut found = Vec::new();
        for (position, Actual { value, .. }) in operands.iter().enumerate() {
            let Some((ty, (_, id))) = value.ty.derived().and_then(|ty| Some((ty, self.typer.member(ty, generic)?)))
            else {
                continue;
            };
            let symbol = self.symbol_of(id, value.span)?;
            if self.check_accessible(symbol, value.span).is_ok() {
                let specifics = self.typer.bound_specifics(ty, generic)?;
                found.extend(specifics.into_iter().filter(|&id| self.symbol(id).passed_object == Some(position)));
            }
        }
        Ok(found)
    }

    /// What an operator or an assignment calls, whether that is bound to an operand or not.
    pub fn operation_callee(
        &mut self,
        generic: &str,
        usage: Usage,
        operands: &[Actual],
        span: Span,
    ) -> Fallible<Option<Expr>> {
        let bindings = self.bound_to_operands(generic, operands)?;
        let bound = generics::resolve(self.program(), &generics::each_given(&bindings, operands), usage, span)?;
        let is_exact = |id| self.program().signature_of(id).is_some_and(|own| !own.attrs.contains(Attrs::ELEMENTAL));
        let unbound =
            if bound.is_some_and(is_exact) { None } else { self.choose_specific(generic, usage, operands, span)? };
        match (unbound, bound) {
            (Some(procedure), _) => Ok(Some(self.procedure_expr(procedure, span))),
            (None, Some(binding)) => {
                let object = &operands[self.symbol(binding).passed_object.expect("it was chosen by that")].value;
                self.selected(object.clone(), binding, span).map(Some)
            }
            (None, None) => Ok(None),
        }
    }
}
