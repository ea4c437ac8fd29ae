//! Names in expressions, with their subscripts, components and substrings.

use super::{Expressions, check_has_rank};
use fortile_names::{EntityId, Kind, Usage};
use fortile_source::{Diagnostic, Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue, Name};
use fortile_tree::{Attrs, Class, Expr, ExprKind, Intrinsic, Subscript, SymbolId, Type, TypeId};

impl Expressions<'_, '_> {
    pub fn symbol_expr(&self, id: SymbolId, span: Span) -> Expr {
        self.program().whole_variable(id, span)
    }

    pub fn procedure_expr(&self, id: SymbolId, span: Span) -> Expr {
        Expr::scalar(ExprKind::Symbol(id), Type::Procedure, span)
    }

    /// `base(args)`: an element, a section, a substring or a function's result.
    pub fn applied(&mut self, base: &ast::Expr, args: &[Arg], span: Span) -> Fallible<Expr> {
        if let Some(name) = base.as_name().filter(|name| !Arg::is_substring_range(args) && !self.is_array(name)) {
            return self.function_reference(&name, args, span);
        }
        if let Some((name, parameters)) = base.as_call()
            && let Some(definition) = self.parameterised_type(&name)?
        {
            let actuals = self.actuals(args)?;
            return self.structure_constructor(definition, parameters, actuals, span);
        }
        let base = match &base.kind {
            ast::ExprKind::Component(object, name) => match self.expr(object)? {
                object if self.is_called_through(&object, name) => {
                    let mut actuals = self.actuals(args)?;
                    let callee = self.callee_through(object, name, &mut actuals, Usage::Function)?;
                    return self.function_call(callee, actuals, span);
                }
                object => self.component(object, name)?,
            },
            _ => self.expr(base)?,
        };
        check_has_rank(&base)?;
        let declared_rank = base.whole().map_or(0, |id| self.symbol(id).shape.rank());
        let expr = if base.ty == Type::Procedure {
            let actuals = self.actuals(args)?;
            return self.function_call(base, actuals, span);
        } else if declared_rank > 0 {
            self.indexed(base, declared_rank, args, span)?
        } else if let (Type::Character(_), [Arg { value: ArgValue::Range(first, last, None), .. }]) = (base.ty, args) {
            let mut end = |end: &Option<ast::Expr>| end.as_ref().map(|end| self.index(end).map(Box::new)).transpose();
            let (first, last) = (end(first)?, end(last)?);
            Expr { ty: base.ty, rank: base.rank, span, kind: ExprKind::Substring(Box::new(base), first, last) }
        } else {
            return fail(base.span, format!("'{}' is not an array", self.program().describe(&base)));
        };
        Ok(self.folded(expr))
    }

    fn indexed(&mut self, base: Expr, declared_rank: usize, args: &[Arg], span: Span) -> Fallible<Expr> {
        if args.len() != declared_rank {
            return fail(
                span,
                format!(
                    "'{}' has rank {declared_rank}, but {} subscripts are given",
                    self.program().describe(&base),
                    args.len()
                ),
            );
        }
        let mut subscripts = Vec::new();
        for arg in args {
            subscripts.push(match (&arg.keyword, &arg.value) {
                (None, ArgValue::Expr(written)) => {
                    let value = self.value(written)?;
                    if !value.ty.is_integer() || value.rank > 1 {
                        return fail(value.span, "a subscript is an integer or a vector of integers");
                    }
                    Subscript::Value(self.convert(value, Type::INDEX))
                }
                (None, ArgValue::Range(first, last, step)) => {
                    let mut part = |part: Option<&ast::Expr>| part.map(|part| self.index(part)).transpose();
                    let parts = [part(first.as_ref())?, part(last.as_ref())?, part(step.as_deref())?];
                    if parts[2].as_ref().and_then(Expr::as_integer) == Some(0) {
                        return fail(arg.span, "the stride cannot be zero");
                    }
                    Subscript::Range(Box::new(parts))
                }
                _ => return fail(arg.span, "expected a subscript"),
            });
        }
        if matches!(subscripts.last(), Some(Subscript::Range(parts)) if parts[1].is_none()) {
            self.check_has_size(&base)?;
        }
        let own = subscripts
            .iter()
            .filter(|subscript| !matches!(subscript, Subscript::Value(value) if value.rank == 0))
            .count();
        let inherited = base.parent().map_or(0, |owner| owner.rank);
        if own > 0 && inherited > 0 {
            return fail(span, "only one part of a designator may be an array");
        }
        Ok(Expr { ty: base.ty, rank: own + inherited, span, kind: ExprKind::Index(Box::new(base), subscripts) })
    }

    pub fn component(&mut self, base: Expr, name: &Name) -> Fallible<Expr> {
        let span = base.span.to(name.span);
        self.check_one_array_part(&base)?;
        match (base.ty, name.text.as_str()) {
            (Type::Complex(kind), part @ ("re" | "im")) => {
                return Ok(self.folded(Expr {
                    ty: Type::Real(kind),
                    rank: base.rank,
                    span,
                    kind: ExprKind::ComplexPart(Box::new(base), part == "im"),
                }));
            }
            (ty, "kind" | "len") if ty.is_plain() || ty.is_character() => {
                let intrinsic = if name.text == "len" { Intrinsic::Len } else { Intrinsic::Kind };
                return self.intrinsic_function(intrinsic, &name.text, vec![base.into()], span);
            }
            _ => {}
        }
        check_has_rank(&base)?;
        let Some((owner, member)) = base.ty.derived().and_then(|ty| self.typer.member(ty, &name.text)) else {
            let error = Diagnostic::error(
                name.span,
                format!("{} has no component '{}'", self.program().describe_type(base.ty), name.text),
            );
            let lineage = base.ty.derived().into_iter().flat_map(|ty| self.program().lineage(ty));
            let members = lineage.flat_map(|ty| &self.names()[self.typer.inside(ty)].entities);
            return Err(error.suggesting(&name.text, members.map(|&id| self.names()[id].name.as_str())));
        };
        if matches!(self.names()[member].kind, Kind::Binding(_) | Kind::GenericBinding(_)) {
            return fail(name.span, format!("'{}' is bound to the type, so it can only be called", name.text));
        }
        if let Some(constant) = self.constant_parameter(&base, member, span)? {
            return Ok(constant);
        }
        let (id, base) = (self.member_symbol(owner, member, name.span)?, self.as_ancestor(base, owner));
        self.typer.complete_component(id).map_err(|error| Diagnostic { span: name.span, ..error })?;
        let component = self.symbol(id);
        if component.has(Attrs::LENGTH_PARAMETER) {
            let (ty, rank) = (component.data_type(), base.rank);
            return Ok(Self::stored_parameter(Expr { kind: ExprKind::Component(Box::new(base), id), ty, rank, span }));
        }
        self.check_accessible(id, name.span)?;
        if base.rank > 0 && component.automatic.is_some() {
            return unsupported(name.span, "a component whose size is a parameter, of a whole array");
        }
        if base.rank > 0 && component.has(Attrs::INDIRECT) {
            return fail(name.span, "an allocatable or pointer component cannot be taken from a whole array");
        }
        let selected = Expr {
            ty: component.data_type(),
            rank: base.rank.max(component.shape.rank()),
            span,
            kind: ExprKind::Component(Box::new(base), id),
        };
        // An array component of a constant keeps its name, for the sake of its bounds and of subscripts.
        Ok(if component.shape.rank() > 0 { selected } else { self.folded(selected) })
    }

    pub(super) fn member_symbol(&mut self, owner: TypeId, member: EntityId, span: Span) -> Fallible<SymbolId> {
        self.typer.component_of_instance(owner, member).map_or_else(|| self.symbol_of(member, span), Ok)
    }

    /// The part of an object that it inherits from `ancestor`.
    fn as_ancestor(&self, object: Expr, ancestor: TypeId) -> Expr {
        if object.ty.derived() == Some(ancestor) {
            return object;
        }
        let parent = self.program().components(object.ty)[0];
        let (ty, rank, span) = (self.symbol(parent).data_type(), object.rank, object.span);
        self.as_ancestor(
            self.folded(Expr { kind: ExprKind::Component(Box::new(object), parent), ty, rank, span }),
            ancestor,
        )
    }

    pub fn check_accessible(&self, component: SymbolId, span: Span) -> Fallible {
        let (component, names) = (self.symbol(component), self.names());
        let module = names.module_of(self.scope).map(|module| names.name_of(module));
        if component.has(Attrs::PRIVATE) && component.module.as_deref() != module && self.is_in_source() {
            let is_bound = component.has(Attrs::BINDING) || matches!(component.class, Class::Generic(_));
            let sort = if is_bound { "binding" } else { "component" };
            return fail(span, format!("the {sort} '{}' is private", component.name));
        }
        Ok(())
    }

    /// An array component of an array needs subscripts.
    pub fn check_one_array_part(&self, expr: &Expr) -> Fallible {
        match &expr.kind {
            ExprKind::Component(base, id) if base.rank > 0 && self.symbol(*id).shape.rank() > 0 => {
                fail(expr.span, "only one part of a designator may be an array")
            }
            _ => Ok(()),
        }
    }

    /// Whether the variable may be changed here is a matter for `fortile_check`.
    pub fn check_definable(&self, expr: &Expr) -> Fallible {
        if !self.program().is_variable(expr) || expr.ty == Type::Procedure {
            return fail(expr.span, "expected a variable");
        }
        Ok(())
    }

    pub fn definable(&mut self, written: &ast::Expr) -> Fallible<Expr> {
        let expr = self.value(written)?;
        self.check_definable(&expr).map(|()| expr)
    }
}
