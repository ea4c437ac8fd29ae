//! Procedure references: generics, keywords, and the agreement of actual and dummy arguments.

use crate::analyser::Analyser;
use crate::intrinsics::REFUSED;
use crate::*;
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue, Name};

const LARGEST_STATEMENT_FUNCTION: usize = 100_000;

#[derive(Clone)]
pub struct Actual {
    pub keyword: Option<Name>,
    pub value: Expr,
}

impl From<Expr> for Actual {
    fn from(value: Expr) -> Actual {
        Actual { keyword: None, value }
    }
}

/// Puts the actual arguments in the order of `dummies`.
pub fn arrange(callee: &str, dummies: &[&str], actuals: Vec<Actual>) -> Fallible<Vec<Option<Expr>>> {
    let mut slots = vec![None; dummies.len()];
    for (index, Actual { keyword, value }) in actuals.into_iter().enumerate() {
        let position = match &keyword {
            None => index,
            Some(keyword) => dummies.iter().position(|&dummy| dummy == keyword.text).ok_or_else(|| {
                Diagnostic::error(keyword.span, format!("'{callee}' has no argument '{}'", keyword.text))
                    .suggesting(&keyword.text, dummies.iter().copied())
            })?,
        };
        match slots.get_mut(position) {
            Some(slot @ None) => *slot = Some(value),
            Some(Some(_)) => return fail(value.span, format!("the argument '{}' is given twice", dummies[position])),
            None => return fail(value.span, format!("too many arguments: '{callee}' takes {}", dummies.len())),
        }
    }
    Ok(slots)
}

enum Callee {
    Procedure(Expr),
    Intrinsic(Intrinsic),
    Type(TypeId),
    StatementFunction(SymbolId),
}

impl Analyser<'_> {
    pub fn actuals(&mut self, args: &[Arg]) -> Fallible<Vec<Actual>> {
        let actual = |arg: &Arg| match &arg.value {
            ArgValue::Expr(written) => {
                let value = self.expr(written)?;
                self.check_one_array_part(&value).map(|()| Actual { keyword: arg.keyword.clone(), value })
            }
            ArgValue::Label(_) => fail(arg.span, "only a subroutine of the program can have an alternate return"),
            _ => fail(arg.span, "expected an argument; if this is meant as a subscript, the array is not declared"),
        };
        args.iter().map(actual).collect()
    }

    fn callee(&mut self, name: &Name, actuals: &[Actual], is_function: bool) -> Fallible<Callee> {
        let intrinsic = Intrinsic::named(&name.text, self.importing)
            .filter(|found| (found.category() == Category::Subroutine) != is_function);
        let found = self.lookup(&name.text);
        let is_free = found
            .is_none_or(|id| matches!(self.symbol(id).class, Class::Undecided) && !self.symbol(id).has(Attrs::DUMMY));
        if let (Some(intrinsic), true) = (intrinsic, is_free) {
            found.into_iter().for_each(|id| self.symbol_mut(id).class = Class::Intrinsic(intrinsic));
            return Ok(Callee::Intrinsic(intrinsic));
        }
        if found.is_none() && REFUSED.split_whitespace().any(|refused| refused == name.text) {
            return unsupported(name.span, format!("the intrinsic '{}'", name.text));
        }
        let id = if is_free && carried::is_known(&name.text, is_function) {
            self.carried_intrinsic(name, is_function)?
        } else {
            self.resolve(name)?
        };
        Ok(match self.symbol(id).class {
            Class::Undecided | Class::Procedure(_) if self.symbol(id).shape.rank() == 0 => {
                if let Class::Undecided = self.symbol(id).class {
                    self.symbol_mut(id).class = Class::Procedure(None);
                }
                Callee::Procedure(self.procedure_expr(id, name.span))
            }
            Class::Intrinsic(intrinsic) => Callee::Intrinsic(intrinsic),
            Class::Type(ty) if is_function => Callee::Type(ty),
            Class::StatementFunction(..) if is_function => Callee::StatementFunction(id),
            Class::Generic(_, same_name_type) => {
                match (self.choose_specific(id, actuals, name.span)?, same_name_type, intrinsic) {
                    (Some(specific), ..) => Callee::Procedure(self.procedure_expr(specific, name.span)),
                    (None, Some(_), _) => Callee::Type(self.derived_type(name)?),
                    (None, None, Some(intrinsic)) => Callee::Intrinsic(intrinsic),
                    _ => {
                        let describe = |actual: &Actual| {
                            format!("{} of rank {}", self.program.describe_type(actual.value.ty), actual.value.rank)
                        };
                        let given = actuals.iter().map(describe).collect::<Vec<_>>().join(", ");
                        return fail(name.span, format!("no specific procedure of '{}' takes ({given})", name.text));
                    }
                }
            }
            _ => {
                return fail(
                    name.span,
                    format!(
                        "'{}' is not {}",
                        name.text,
                        if is_function { "an array or a function" } else { "a subroutine" }
                    ),
                );
            }
        })
    }

    pub fn function_reference(&mut self, name: &Name, args: &[Arg], span: Span) -> Fallible<Expr> {
        let actuals = self.actuals(args)?;
        match self.callee(name, &actuals, true)? {
            Callee::Procedure(callee) => self.function_call(callee, actuals, span),
            Callee::Intrinsic(intrinsic) => self.intrinsic_function(intrinsic, &name.text, actuals, span),
            Callee::Type(ty) => self.structure_constructor(ty, actuals, span),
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
        let mut mentioned = Vec::new();
        body.walk(&mut |part| mentioned.extend(part.as_symbol().filter(|symbol| !dummies.contains(symbol))));
        mentioned.into_iter().for_each(|symbol| self.note_use(symbol));
        let bind = |(&dummy, actual): (&SymbolId, Actual)| {
            Ok((dummy, self.assignable(actual.value, self.symbol(dummy).data_type())?))
        };
        let mut bindings: Vec<_> = dummies.iter().zip(actuals).map(bind).collect::<Fallible<_>>()?;
        if body.ty == Type::Character {
            // Binding the value to a variable gives it the function's length.
            let result = self.program.symbols.alloc(Symbol { class: Class::Variable, ..self.symbol(id).clone() });
            self.owners.insert(result, self.scope);
            body = Expr::scalar(ExprKind::Let(std::mem::take(&mut bindings), Box::new(body)), Type::Character, span);
            bindings.push((result, std::mem::replace(&mut body, self.symbol_expr(result, span))));
        }
        Ok(Expr { ty: body.ty, rank: 0, span, kind: ExprKind::Let(bindings, Box::new(body)) })
    }

    pub fn function_call(&mut self, callee: Expr, actuals: Vec<Actual>, span: Span) -> Fallible<Expr> {
        let procedure = callee.whole().expect("a procedure is a name or a component");
        let (call, elemental_rank) = self.checked_call(callee, actuals, span)?;
        let (ty, rank) = match call.signature.as_ref().map(|signature| signature.result) {
            None => (self.type_of(procedure)?, 0),
            Some(Some(result)) if self.symbol(result).is_procedure() => {
                return unsupported(span, "functions that return a procedure pointer");
            }
            Some(Some(result)) => {
                (self.symbol(result).data_type(), self.symbol(result).shape.rank().max(elemental_rank))
            }
            Some(None) => return fail(span, format!("'{}' is a subroutine", self.symbol(procedure).name)),
        };
        Ok(Expr { kind: ExprKind::Call(Box::new(call)), ty, rank, span })
    }

    pub fn call_statement(&mut self, written: &ast::Expr) -> Fallible<StmtKind> {
        let (head, args) = match &written.kind {
            ast::ExprKind::Apply(head, args) => (&**head, &args[..]),
            _ => (written, &[][..]),
        };
        let label = |arg: &Arg| if let ArgValue::Label(label) = arg.value { Some(label) } else { None };
        let labels: Vec<Label> = args.iter().filter_map(label).collect();
        let actuals = self.actuals(&args.iter().filter(|arg| label(arg).is_none()).cloned().collect::<Vec<_>>())?;
        let callee = match head.as_name().map(|name| self.callee(&name, &actuals, false)).transpose()? {
            Some(Callee::Intrinsic(intrinsic)) if intrinsic.category() == Category::Subroutine && labels.is_empty() => {
                return Ok(StmtKind::Intrinsic(intrinsic, self.intrinsic_arguments(intrinsic, actuals, written.span)?));
            }
            Some(Callee::Procedure(callee)) => callee,
            _ => self.expr(head)?,
        };
        if callee.ty != Type::Procedure {
            return fail(head.span, "expected a subroutine");
        }
        let call = self.subroutine_call(callee, actuals, written.span)?;
        self.with_alternate_returns(call, labels, written.span)
    }

    pub fn subroutine_call(&mut self, callee: Expr, actuals: Vec<Actual>, span: Span) -> Fallible<StmtKind> {
        let (call, _) = self.checked_call(callee, actuals, span)?;
        if call.signature.as_ref().is_some_and(|signature| signature.result.is_some()) {
            return fail(span, format!("'{}' is a function", self.program.describe(&call.callee)));
        }
        Ok(StmtKind::Call(call))
    }

    /// Also returns the rank over which an elemental procedure is applied.
    fn checked_call(&mut self, callee: Expr, actuals: Vec<Actual>, span: Span) -> Fallible<(Call, usize)> {
        let procedure = callee.whole().expect("a procedure is a name or a component");
        let symbol = self.symbol(procedure);
        if matches!(callee.kind, ExprKind::Component(..)) && !symbol.has(Attrs::NOPASS) {
            return unsupported(span, "passed-object dummy arguments");
        }
        let Some(signature) = self.program.signature_of(procedure).cloned() else {
            if let Class::Procedure(Some(interface)) = symbol.class {
                self.check_none_hidden(interface, None, span)?;
            }
            if let Class::Procedure(Some(_)) = symbol.class {
                return unsupported(span, format!("using '{}' in a specification before its definition", symbol.name));
            }
            if let Some(actual) =
                actuals.iter().find(|actual| actual.keyword.is_some() || actual.value.ty == Type::Typeless)
            {
                return fail(
                    actual.value.span,
                    format!("this argument needs an explicit interface for '{}'", symbol.name),
                );
            }
            return Ok((
                Call { callee, signature: None, args: actuals.into_iter().map(|actual| Some(actual.value)).collect() },
                0,
            ));
        };
        let args = self.match_arguments(procedure, &signature, actuals, false, span)?;
        let is_elemental = signature.attrs.contains(Attrs::ELEMENTAL);
        let rank = self.conformable_rank(args.iter().flatten().filter(|_| is_elemental))?;
        for (arg, &dummy) in args.iter().zip(&signature.dummies) {
            if let Some(arg) =
                arg.as_ref().filter(|_| self.symbol(dummy).has(Attrs::OUT) && !self.symbol(dummy).has(Attrs::POINTER))
            {
                self.check_definable(arg)?;
            }
        }
        let call = Call { callee, signature: Some(signature), args };
        Ok((self.with_variant(call)?, rank))
    }

    pub fn choose_specific(&self, generic: SymbolId, actuals: &[Actual], span: Span) -> Fallible<Option<SymbolId>> {
        let chosen = self.matching_specific(generic, actuals);
        self.check_none_hidden(generic, chosen, span).map(|()| chosen)
    }

    fn matching_specific(&self, generic: SymbolId, actuals: &[Actual]) -> Option<SymbolId> {
        let Class::Generic(specifics, _) = &self.symbol(generic).class else { return None };
        let matching = specifics.iter().filter_map(|&specific| {
            let signature = self.program.signature_of(specific)?;
            self.match_arguments(specific, signature, actuals.to_vec(), true, Span::default()).ok()?;
            Some((signature.attrs.contains(Attrs::ELEMENTAL), specific))
        });
        matching.min_by_key(|candidate| candidate.0).map(|candidate| candidate.1)
    }

    /// With `exact_ranks`, an element or an array does not stand for a sequence of another rank.
    fn match_arguments(
        &self,
        procedure: SymbolId,
        signature: &Signature,
        actuals: Vec<Actual>,
        exact_ranks: bool,
        span: Span,
    ) -> Fallible<Vec<Option<Expr>>> {
        let callee = &self.symbol(procedure).name;
        let names: Vec<&str> = signature.dummies.iter().map(|&dummy| self.symbol(dummy).name.as_str()).collect();
        let args = arrange(callee, &names, actuals)?;
        for (arg, &dummy) in args.iter().zip(&signature.dummies) {
            let dummy = self.symbol(dummy);
            let problem = match arg {
                None if dummy.has(Attrs::OPTIONAL) => None,
                None => Some("is missing".into()),
                Some(arg) => self.mismatch(dummy, arg, signature.attrs.contains(Attrs::ELEMENTAL), exact_ranks),
            };
            if let Some(problem) = problem {
                let error = Diagnostic::error(
                    arg.as_ref().map_or(span, |arg| arg.span),
                    format!("the argument '{}' of '{callee}' {problem}", dummy.name),
                );
                return Err(error.with_note(dummy.span, "declared here"));
            }
        }
        Ok(args)
    }

    fn mismatch(&self, dummy: &Symbol, arg: &Expr, is_elemental: bool, exact_ranks: bool) -> Option<String> {
        let (ty, rank) = (dummy.data_type(), dummy.shape.rank());
        let has = |attrs: Attrs| self.program.entity(arg).is_some_and(|symbol| symbol.has(attrs));
        let may_be_procedure = matches!(dummy.class, Class::Undecided) && arg.ty == Type::Procedure && !exact_ranks;
        if may_be_procedure
            || (arg.is_null()
                && dummy.has(Attrs::INDIRECT | Attrs::OPTIONAL)
                && (arg.ty == Type::Typeless || (self.same_type(ty, arg.ty) && arg.rank == rank)))
        {
            return None;
        }
        if ty != Type::Typeless && !self.same_type(ty, arg.ty) {
            return Some(format!(
                "must be {}, not {}",
                self.program.describe_type(ty),
                self.program.describe_type(arg.ty)
            ));
        }
        let is_element =
            std::iter::successors(Some(arg), |part| part.parent()).any(|part| matches!(part.kind, ExprKind::Index(..)));
        let is_sequence = !exact_ranks
            && matches!(dummy.shape, Shape::Explicit(_))
            && (arg.rank > 0 || is_element || ty == Type::Character);
        Some(match () {
            _ if arg.rank != rank && !is_sequence && !is_elemental => {
                format!("must have rank {rank}, not {}", arg.rank)
            }
            _ if dummy.has(Attrs::ALLOCATABLE) && !has(Attrs::ALLOCATABLE) => "must be allocatable".into(),
            _ if dummy.has(Attrs::POINTER)
                && !has(Attrs::POINTER)
                && dummy.attrs & (Attrs::IN | Attrs::OUT) != Attrs::IN =>
            {
                "must be a pointer".into()
            }
            _ if (dummy.has_descriptor() || is_elemental) && self.check_has_size(arg).is_err() => {
                "cannot be an assumed-size array".into()
            }
            _ => return None,
        })
    }
}
