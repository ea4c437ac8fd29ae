//! Allocation and pointer association.

use crate::analyser::Analyser;
use crate::type_specs::expression_of;
use crate::*;
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue};

impl Analyser<'_> {
    fn indirect(&mut self, written: &ast::Expr, attrs: Attrs) -> Fallible<Expr> {
        let object = self.expr(written)?;
        match object.whole().map(|id| self.symbol(id)) {
            Some(symbol)
                if symbol.has(attrs)
                    && object.as_symbol().is_some()
                    && symbol.attrs & (Attrs::IN | Attrs::OUT) == Attrs::IN =>
            {
                fail(object.span, format!("'{}' is intent(in), so it cannot be changed", symbol.name))
            }
            Some(symbol) if symbol.has(attrs) => Ok(object),
            _ => fail(
                object.span,
                if attrs == Attrs::POINTER { "expected a pointer" } else { "expected an allocatable or a pointer" },
            ),
        }
    }

    /// Splits `name(bounds)`.
    fn with_bounds(written: &ast::Expr) -> (&ast::Expr, &[Arg]) {
        match &written.kind {
            ast::ExprKind::Apply(object, bounds) => (object, bounds),
            _ => (written, &[]),
        }
    }

    fn status_option(&mut self, status: &mut Status, keyword: &ast::Name, value: &ast::Expr) -> Fallible {
        let (slot, variable) = match keyword.text.as_str() {
            "stat" => (&mut status.code, self.integer(value)?),
            "errmsg" => (&mut status.message, self.scalar_of(value, "character", |ty| ty == Type::Character)?),
            other => return fail(keyword.span, format!("'{other}=' is not an option of this statement")),
        };
        self.check_definable(&variable).map(|()| *slot = Some(variable))
    }

    pub fn allocate(&mut self, spec: Option<&ast::TypeSpec>, args: &[Arg]) -> Fallible<StmtKind> {
        let mut allocate = Allocate::default();
        let named = spec.map(|spec| self.type_spec(spec)).transpose()?;
        if let Some((_, Length::Given(length))) = &named {
            allocate.length = Some(length.clone());
        }
        for (keyword, arg) in args.iter().filter_map(|arg| Some((arg.keyword.as_ref()?, arg))) {
            match keyword.text.as_str() {
                word @ ("source" | "mold") => {
                    (allocate.model, allocate.copies_model) = (Some(self.value(expression_of(arg)?)?), word == "source")
                }
                _ => self.status_option(&mut allocate.status, keyword, expression_of(arg)?)?,
            }
        }
        for arg in args.iter().filter(|arg| arg.keyword.is_none()) {
            let (written, dimensions) = Self::with_bounds(expression_of(arg)?);
            let object = self.indirect(written, Attrs::INDIRECT)?;
            let bounds = match self.shape(dimensions)? {
                Shape::Explicit(bounds) => {
                    bounds.into_iter().map(|(lower, upper)| Some((lower, upper?))).collect::<Option<Vec<_>>>()
                }
                _ => None,
            };
            let model_rank = allocate.model.as_ref().map_or(0, |model| model.rank);
            let fits = |bounds: &Vec<_>| {
                (bounds.len() == object.rank && model_rank == 0)
                    || (model_rank == object.rank && [0, model_rank].contains(&bounds.len()))
            };
            let Some(bounds) = bounds.filter(fits) else {
                return fail(arg.span, format!("expected bounds for {} dimensions", object.rank));
            };
            let given_type = named.as_ref().map(|named| named.0).or(allocate.model.as_ref().map(|model| model.ty));
            if given_type.is_some_and(|ty| !self.same_type(ty, object.ty)) {
                return fail(object.span, "the type of this differs from the one that the statement gives");
            }
            if given_type.is_none()
                && self.program.entity(&object).is_some_and(|symbol| matches!(symbol.length, Length::Deferred))
            {
                return fail(object.span, "a deferred length needs a type, 'source=' or 'mold='");
            }
            allocate.objects.push((object, bounds));
        }
        Ok(StmtKind::Allocate(Box::new(allocate)))
    }

    pub fn deallocate(&mut self, args: &[Arg]) -> Fallible<StmtKind> {
        let (mut objects, mut status) = (Vec::new(), Status::default());
        for arg in args {
            match &arg.keyword {
                Some(keyword) => self.status_option(&mut status, keyword, expression_of(arg)?)?,
                None => objects.push(self.indirect(expression_of(arg)?, Attrs::INDIRECT)?),
            }
        }
        Ok(StmtKind::Deallocate(objects, status))
    }

    pub fn cray_pointer(&mut self, pair: &[Arg], span: Span) -> Fallible {
        let named = |arg: &Arg| {
            arg.name().map(|name| (name, None)).or(arg.expr()?.as_call().map(|call| (call.0, Some(call.1.to_vec()))))
        };
        let [Some((pointer, None)), Some((pointee, bounds))] = &pair.iter().map(named).collect::<Vec<_>>()[..] else {
            return fail(span, "expected '(pointer, variable)'");
        };
        let (address, data) = (self.local(pointer)?, self.local(pointee)?);
        if self.current().kind == scope::ScopeKind::Module
            || self.symbol(data).has(Attrs::DUMMY)
            || self.symbol(data).is_procedure()
        {
            return unsupported(span, "a Cray pointer in a module, or to a procedure or a dummy argument");
        }
        if *self.symbol_mut(address).ty.get_or_insert(Type::INDEX) != Type::INDEX {
            return fail(pointer.span, "a Cray pointer is an integer of 8 bytes");
        }
        (self.symbol_mut(address).class, self.symbol_mut(data).located_by) = (Class::Variable, Some(address));
        self.symbol_mut(data).attrs |= Attrs::TARGET;
        self.apply_dimensions(data, bounds.as_deref())
    }

    pub fn is_cray_pointer(&self, id: SymbolId) -> bool {
        self.symbol(id).ty == Some(Type::INDEX)
            && self.scopes[self.scope].declared.iter().any(|&other| self.symbol(other).located_by == Some(id))
    }

    pub fn nullify(&mut self, args: &[Arg]) -> Fallible<StmtKind> {
        let mut nullify = |arg: &Arg| {
            let null = Expr::scalar(ExprKind::Constant(Constant::Null), Type::Typeless, arg.span);
            Ok(StmtKind::PointerAssign(self.indirect(expression_of(arg)?, Attrs::POINTER)?, Vec::new(), null)
                .at(arg.span))
        };
        Ok(StmtKind::Block(Vec::new(), args.iter().map(&mut nullify).collect::<Fallible<_>>()?))
    }

    pub fn pointer_assignment(&mut self, written: &ast::Expr, target: &ast::Expr) -> Fallible<StmtKind> {
        let (pointer, dimensions) = Self::with_bounds(written);
        let (pointer, target) = (self.indirect(pointer, Attrs::POINTER)?, self.expr(target)?);
        let mut bounds = Vec::new();
        for dimension in dimensions {
            let ArgValue::Range(Some(lower), upper, None) = &dimension.value else {
                return fail(dimension.span, "expected 'lower:' or 'lower:upper'");
            };
            bounds.push((self.index(lower)?, upper.as_ref().map(|upper| self.index(upper)).transpose()?));
        }
        let remaps = bounds.iter().any(|bound| bound.1.is_some());
        if !bounds.is_empty()
            && (bounds.len() != pointer.rank || bounds.iter().any(|bound| bound.1.is_some() != remaps))
        {
            return fail(written.span, format!("expected bounds of one form for {} dimensions", pointer.rank));
        }
        self.check_target(self.program.entity(&pointer).expect("a pointer is named whole"), &target, remaps)?;
        Ok(StmtKind::PointerAssign(pointer, bounds, target))
    }

    pub fn check_target(&self, pointer: &Symbol, target: &Expr, remaps: bool) -> Fallible {
        if target.is_null() {
            return Ok(());
        }
        self.check_has_size(target)?;
        if !self.same_type(pointer.data_type(), target.ty)
            || (if remaps { target.rank == 0 } else { target.rank != pointer.shape.rank() })
        {
            return fail(target.span, format!("the type or rank of this differs from that of '{}'", pointer.name));
        }
        let is_target = target.path().any(|id| self.symbol(id).has(Attrs::TARGET | Attrs::POINTER))
            || (target.root().is_none() && self.program.is_variable(target));
        if target.ty != Type::Procedure && (!is_target || target.has_vector_subscript()) {
            return fail(
                target.span,
                "a pointer can point only at a target or another pointer, with no vector subscript",
            );
        }
        Ok(())
    }
}
