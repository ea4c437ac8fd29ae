//! Procedure references: what is called, and which dummy each actual argument goes to.

use super::hollerith::is_hollerith;
use super::{Callee, Expressions, check_has_rank};
use fortile_names::Usage;
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{Arg, ArgValue, Name};
use fortile_tree::{ANY_RANK, Attrs, Call, Class, Expr, ExprKind, StmtKind, Symbol, SymbolId, Type};
use std::mem::discriminant;

const LARGEST_STATEMENT_FUNCTION: usize = 100_000;

#[derive(Clone)]
pub struct Actual {
    pub keyword: Option<Name>,
    pub value: Expr,
    pub is_hollerith: bool,
}

impl From<Expr> for Actual {
    fn from(value: Expr) -> Actual {
        Actual { keyword: None, value, is_hollerith: false }
    }
}

/// An actual argument that has no dummy of its own.
pub enum Misplaced<'a> {
    UnknownKeyword(&'a Name),
    GivenTwice { actual: &'a Expr, dummy: String },
    TooMany { actual: &'a Expr, dummies: usize },
}

impl Misplaced<'_> {
    pub fn describe(&self, callee: &str) -> String {
        match self {
            Misplaced::UnknownKeyword(keyword) => format!("'{callee}' has no argument '{}'", keyword.text),
            Misplaced::GivenTwice { dummy, .. } => format!("the argument '{dummy}' of '{callee}' is given twice"),
            Misplaced::TooMany { dummies, .. } => format!("too many arguments: '{callee}' takes {dummies}"),
        }
    }

    fn error(&self, callee: &str, dummies: &[&str]) -> Diagnostic {
        let message = self.describe(callee);
        match self {
            Misplaced::UnknownKeyword(keyword) => {
                Diagnostic::error(keyword.span, message).suggesting(&keyword.text, dummies.iter().copied())
            }
            Misplaced::GivenTwice { actual, .. } | Misplaced::TooMany { actual, .. } => {
                Diagnostic::error(actual.span, message)
            }
        }
    }
}

/// For each of `dummies`, the index of its actual argument.
pub fn positions<'a>(dummies: &[&str], actuals: &'a [Actual]) -> Result<Vec<Option<usize>>, Misplaced<'a>> {
    let mut slots = vec![None; dummies.len()];
    for (index, Actual { keyword, value: actual, .. }) in actuals.iter().enumerate() {
        let position = match keyword {
            None => index,
            Some(keyword) => {
                dummies.iter().position(|&dummy| dummy == keyword.text).ok_or(Misplaced::UnknownKeyword(keyword))?
            }
        };
        match slots.get_mut(position) {
            Some(slot @ None) => *slot = Some(index),
            Some(Some(_)) => return Err(Misplaced::GivenTwice { actual, dummy: dummies[position].into() }),
            None => return Err(Misplaced::TooMany { actual, dummies: dummies.len() }),
        }
    }
    Ok(slots)
}

/// Puts the actual arguments in the order of `dummies`.
pub fn arrange(callee: &str, dummies: &[&str], actuals: Vec<Actual>) -> Fallible<Vec<Option<Expr>>> {
    let slots = positions(dummies, &actuals).map_err(|misplaced| misplaced.error(callee, dummies))?;
    let mut values: Vec<Option<Expr>> = actuals.into_iter().map(|actual| Some(actual.value)).collect();
    Ok(slots.into_iter().map(|index| values[index?].take()).collect())
}

impl Expressions<'_, '_> {
    pub fn actuals(&mut self, args: &[Arg]) -> Fallible<Vec<Actual>> {
        let actual = |arg: &Arg| match &arg.value {
            ArgValue::Expr(written) => {
                let value = self.expr(written)?;
                self.check_one_array_part(&value).map(|()| Actual {
                    keyword: arg.keyword.clone(),
                    value,
                    is_hollerith: is_hollerith(written),
                })
            }
            ArgValue::Label(_) => fail(arg.span, "only a subroutine of the program can have an alternate return"),
            _ => fail(arg.span, "expected an argument; if this is meant as a subscript, the array is not declared"),
        };
        let unnamed = args.iter().skip_while(|arg| arg.keyword.is_none()).find(|arg| arg.keyword.is_none());
        if let Some(arg) = unnamed {
            return fail(arg.span, "after an argument with a keyword, each argument needs a keyword");
        }
        let actuals: Vec<Actual> = args.iter().map(actual).collect::<Fallible<_>>()?;
        // `%ref` leaves a string's length where it is, after all other arguments.
        let is_by_reference =
            |arg: &Arg| arg.expr().and_then(|written| written.as_call()).is_some_and(|call| call.0.text == "%ref");
        let strings = args.iter().zip(&actuals).filter(|(_, actual)| actual.value.ty.is_character());
        match strings.skip_while(|(arg, _)| !is_by_reference(arg)).find(|(arg, _)| !is_by_reference(arg)) {
            Some((arg, _)) => unsupported(arg.span, "a character argument after a string that is passed with '%ref'"),
            None => Ok(actuals),
        }
    }

    pub fn function_reference(&mut self, name: &Name, args: &[Arg], span: Span) -> Fallible<Expr> {
        let actuals = self.actuals(args)?;
        match self.callee(name, &actuals, Usage::Function)? {
            Callee::Procedure(callee) => self.function_call(self.procedure_expr(callee, name.span), actuals, span),
            Callee::Intrinsic(intrinsic, written) => self.intrinsic_function(intrinsic, written, actuals, span),
            Callee::Type(ty) => self.structure_constructor(ty, &[], actuals, span),
            Callee::StatementFunction(id) => self.expand_statement_function(id, actuals, span),
        }
    }

    fn expand_statement_function(&mut self, id: SymbolId, actuals: Vec<Actual>, span: Span) -> Fallible<Expr> {
        let Class::StatementFunction(dummies, mut body) = self.symbol(id).class.clone() else {
            unreachable!("chosen by its class")
        };
        if dummies.len() != actuals.len() || actuals.iter().any(|actual| actual.value.rank > 0) {
            return fail(span, format!("'{}' takes {} scalar arguments", self.symbol(id).name, dummies.len()));
        }
        let mut size = 0;
        body.walk(&mut |_| size += 1);
        if size > LARGEST_STATEMENT_FUNCTION {
            return fail(
                span,
                format!("a statement function may expand to at most {LARGEST_STATEMENT_FUNCTION} operations"),
            );
        }
        let bind = |(&dummy, actual): (&SymbolId, Actual)| {
            let (ty, given) = (self.symbol(dummy).data_type(), actual.value.ty);
            if given.is_numeric() && ty.is_numeric() && discriminant(&given) != discriminant(&ty) {
                let [needed, found] = [ty, given].map(|ty| self.program().describe_type(ty));
                let message = format!("the argument '{}' must be {needed}, not {found}", self.symbol(dummy).name);
                return fail(actual.value.span, message);
            }
            Ok((dummy, self.assignable(actual.value, ty)?))
        };
        let mut bindings: Vec<_> = dummies.iter().zip(actuals).map(bind).collect::<Fallible<_>>()?;
        if body.ty.is_character() {
            // Binding the value to a variable gives it the function's length.
            let variable = Symbol { class: Class::Variable, ..self.symbol(id).clone() };
            let result = self.typer.program.symbols.alloc(variable);
            body = Expr::scalar(
                ExprKind::Let(std::mem::take(&mut bindings), Box::new(body)),
                self.symbol(id).data_type(),
                span,
            );
            bindings.push((result, std::mem::replace(&mut body, self.symbol_expr(result, span))));
        }
        Ok(Expr { ty: body.ty, rank: 0, span, kind: ExprKind::Let(bindings, Box::new(body)) })
    }

    pub fn function_call(&mut self, callee: Expr, actuals: Vec<Actual>, span: Span) -> Fallible<Expr> {
        let procedure = callee.whole().expect("a procedure is a name or a component");
        let (call, elemental_rank) = self.arranged_call(callee, actuals, span)?;
        let (ty, rank) = match call.signature.as_ref().map(|signature| signature.result) {
            None => (self.typer.result_type(procedure)?, 0),
            Some(Some(result)) => {
                (self.symbol(result).data_type(), self.symbol(result).shape.rank().max(elemental_rank))
            }
            Some(None) => return fail(span, format!("'{}' is a subroutine", self.symbol(procedure).name)),
        };
        Ok(self.widened_result(procedure, Expr { kind: ExprKind::Call(Box::new(call)), ty, rank, span }))
    }

    pub fn subroutine_call(&mut self, callee: Expr, actuals: Vec<Actual>, span: Span) -> Fallible<StmtKind> {
        let (call, _) = self.arranged_call(callee, actuals, span)?;
        if call.signature.as_ref().is_some_and(|signature| signature.result.is_some()) {
            return fail(span, format!("'{}' is a function", self.program().describe(&call.callee)));
        }
        self.with_narrow_outputs(call, span)
    }

    /// Also returns the rank over which an elemental procedure is applied.
    fn arranged_call(&mut self, callee: Expr, mut actuals: Vec<Actual>, span: Span) -> Fallible<(Call, usize)> {
        let procedure = callee.whole().expect("a procedure is a name or a component");
        for (position, actual) in actuals.iter_mut().enumerate() {
            let dummy = self.program().signature_of(procedure).and_then(|signature| signature.dummies.get(position));
            let dummy = dummy.map(|&id| (self.symbol(id).data_type(), self.symbol(id).shape.rank()));
            self.hollerith_argument(actual, dummy)?;
        }
        let symbol = self.symbol(procedure);
        let Some(signature) = self.program().signature_of(procedure).cloned() else {
            if let Class::Procedure(Some(_)) = symbol.class {
                return fail(span, format!("the interface of '{}' depends on itself", symbol.name));
            }
            if let Some(actual) = actuals.iter().find(|actual| {
                actual.keyword.is_some()
                    || actual.value.rank == ANY_RANK
                    || matches!(actual.value.ty, Type::Typeless | Type::Class(None))
            }) {
                return fail(
                    actual.value.span,
                    format!("this argument needs an explicit interface for '{}'", symbol.name),
                );
            }
            return Ok((
                Call {
                    callee,
                    signature: None,
                    args: actuals.into_iter().map(|actual| Some(actual.value)).collect(),
                    is_assignment: false,
                },
                0,
            ));
        };
        let keywords: Vec<&str> = signature.dummies.iter().map(|&dummy| self.symbol(dummy).name.as_str()).collect();
        let args = arrange(&symbol.name, &keywords, actuals)?;
        let is_elemental = signature.attrs.contains(Attrs::ELEMENTAL);
        args.iter().flatten().filter(|_| is_elemental).try_for_each(check_has_rank)?;
        let rank = if is_elemental { self.conformable_rank(args.iter().flatten())? } else { 0 };
        let mut call = Call { callee, signature: Some(signature), args, is_assignment: false };
        self.narrow_inputs(&mut call);
        Ok((self.with_variant(call)?, rank))
    }
}
