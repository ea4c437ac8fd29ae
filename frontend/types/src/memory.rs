//! Allocation and pointer association.

use crate::analyser::Analyser;
use crate::scope;
use crate::type_specs::expression_of;
use fortile_source::{Fallible, Span, fail, unsupported};
use fortile_syntax::ast::{self, Arg, ArgValue};
use fortile_tree::{Allocate, Attrs, Class, Constant, Expr, ExprKind, Length, Shape, Status, StmtKind, SymbolId, Type};

impl Analyser<'_> {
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
        if slot.replace(variable).is_some() {
            return fail(keyword.span, format!("'{}=' is given twice", keyword.text));
        }
        Ok(())
    }

    pub fn allocate(&mut self, spec: Option<&ast::TypeSpec>, args: &[Arg]) -> Fallible<StmtKind> {
        let mut allocate = Allocate::default();
        if let Some(spec) = spec {
            let (ty, length) = self.type_spec(spec)?;
            allocate.ty = Some(ty);
            allocate.length = match length {
                Length::Given(length) => Some(length),
                Length::None | Length::Assumed => None,
                Length::Deferred => return fail(spec.span, "the length to allocate is an expression or '*', not ':'"),
            };
        }
        for arg in args {
            let written = expression_of(arg)?;
            let Some(keyword) = &arg.keyword else {
                allocate.objects.push(self.allocation(written)?);
                continue;
            };
            match keyword.text.as_str() {
                "source" | "mold" if allocate.model.is_some() || spec.is_some() => {
                    return fail(arg.span, "'allocate' takes only one of a type, 'source=' and 'mold='");
                }
                word @ ("source" | "mold") => {
                    allocate.model = Some(self.value(written)?);
                    allocate.copies_model = word == "source";
                }
                _ => self.status_option(&mut allocate.status, keyword, written)?,
            }
        }
        Ok(StmtKind::Allocate(Box::new(allocate)))
    }

    /// An object with the bounds that it is given.
    fn allocation(&mut self, written: &ast::Expr) -> Fallible<(Expr, Vec<(Expr, Expr)>)> {
        let (object, dimensions) = Self::with_bounds(written);
        let object = self.expr(object)?;
        let bounds = match self.shape(dimensions)? {
            Shape::Explicit(bounds) => bounds.into_iter().map(|(lower, upper)| Some((lower, upper?))).collect(),
            _ => None,
        };
        match bounds {
            Some(bounds) => Ok((object, bounds)),
            None => fail(written.span, "each dimension to allocate is 'upper' or 'lower:upper'"),
        }
    }

    pub fn deallocate(&mut self, args: &[Arg]) -> Fallible<StmtKind> {
        let (mut objects, mut status) = (Vec::new(), Status::default());
        for arg in args {
            match &arg.keyword {
                Some(keyword) => self.status_option(&mut status, keyword, expression_of(arg)?)?,
                None => objects.push(self.expr(expression_of(arg)?)?),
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
            Ok(StmtKind::PointerAssign(self.expr(expression_of(arg)?)?, Vec::new(), null).at(arg.span))
        };
        Ok(StmtKind::Block(Vec::new(), args.iter().map(&mut nullify).collect::<Fallible<_>>()?))
    }

    pub fn pointer_assignment(&mut self, written: &ast::Expr, target: &ast::Expr) -> Fallible<StmtKind> {
        let (pointer, dimensions) = Self::with_bounds(written);
        let (pointer, target) = (self.expr(pointer)?, self.expr(target)?);
        let mut bounds = Vec::new();
        for dimension in dimensions {
            let ArgValue::Range(Some(lower), upper, None) = &dimension.value else {
                return fail(dimension.span, "expected 'lower:' or 'lower:upper'");
            };
            bounds.push((self.index(lower)?, upper.as_ref().map(|upper| self.index(upper)).transpose()?));
        }
        Ok(StmtKind::PointerAssign(pointer, bounds, target))
    }

    /// A constant is refused here, since folding would hide that it was meant for a pointer.
    pub fn pointer_target(&self, target: Expr) -> Fallible<Expr> {
        if !self.program.is_variable(&target) && target.ty != Type::Procedure {
            return fail(target.span, "a pointer component takes a target, another pointer or null()");
        }
        Ok(target)
    }
}
