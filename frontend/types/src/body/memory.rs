//! Allocation and pointer association.

use super::Body;
use crate::expressions::{check_has_rank, expression_of};
use fortile_source::{Fallible, Span, fail};
use fortile_syntax::ast::{self, Arg, ArgValue};
use fortile_tree::{Allocate, Constant, Expr, ExprKind, Intrinsic, Length, Shape, Status, StmtKind, Type};

fn setting(intrinsic: Intrinsic, object: Expr, values: Vec<Expr>) -> StmtKind {
    let values = Expr { kind: ExprKind::Constructor(values, None), ty: Type::INDEX, rank: 1, span: object.span };
    StmtKind::Intrinsic(intrinsic, vec![Some(object), Some(values)])
}

impl Body<'_, '_> {
    fn status_option(&mut self, status: &mut Status, keyword: &ast::Name, value: &ast::Expr) -> Fallible {
        let (slot, variable) = match keyword.text.as_str() {
            "stat" => (&mut status.code, self.exprs.integer(value)?),
            "errmsg" => (&mut status.message, self.exprs.scalar_of(value, "default character", |ty| ty == Type::TEXT)?),
            other => return fail(keyword.span, format!("'{other}=' is not an option of this statement")),
        };
        if slot.replace(variable).is_some() {
            return fail(keyword.span, format!("'{}=' is given twice", keyword.text));
        }
        Ok(())
    }

    pub fn allocate(&mut self, spec: Option<&ast::TypeSpec>, args: &[Arg], span: Span) -> Fallible<StmtKind> {
        let (mut allocate, mut parameters, mut sequel) = (Allocate::default(), None, Vec::new());
        if let Some(spec) = spec {
            let (ty, length) = self.exprs.concrete_type(spec)?;
            allocate.ty = Some(ty);
            allocate.length = match length {
                Length::Given(length) => Some(length),
                Length::None | Length::Assumed => None,
                lengths @ Length::Parameters(_) => {
                    parameters = Some(lengths);
                    None
                }
                Length::Deferred => return fail(spec.span, "the length to allocate is an expression or '*', not ':'"),
            };
        }
        for arg in args {
            let written = expression_of(arg)?;
            let Some(keyword) = &arg.keyword else {
                let (written, cobounds) = match &written.kind {
                    ast::ExprKind::Coindexed(object, cobounds) => (&**object, &cobounds[..]),
                    _ => (written, &[][..]),
                };
                let (object, bounds) = self.allocation(written)?;
                sequel.extend(self.cobounds_to_set(&object, cobounds)?);
                allocate.objects.push((object, bounds));
                continue;
            };
            match keyword.text.as_str() {
                "source" | "mold" if allocate.model.is_some() || spec.is_some() => {
                    return fail(arg.span, "'allocate' takes only one of a type, 'source=' and 'mold='");
                }
                word @ ("source" | "mold") => {
                    allocate.model = Some(self.exprs.value(written)?);
                    allocate.copies_model = word == "source";
                }
                _ => self.status_option(&mut allocate.status, keyword, written)?,
            }
        }
        for (object, _) in allocate.objects.iter().filter(|_| allocate.model.is_none()) {
            if self.program().has_lengths(allocate.ty.unwrap_or(object.ty)) {
                let lengths = self.exprs.lengths_to_allocate(object, parameters.as_ref())?;
                let as_named = Expr { ty: allocate.ty.unwrap_or(object.ty.declared()), ..object.clone() };
                sequel.push(setting(Intrinsic::SetLengths, as_named, lengths));
            }
        }
        let statement = StmtKind::Allocate(Box::new(allocate));
        if sequel.is_empty() {
            return Ok(statement);
        }
        Ok(StmtKind::Block(Vec::new(), [statement].into_iter().chain(sequel).map(|kind| kind.at(span)).collect()))
    }

    /// Nothing unless the object is a coarray.
    fn cobounds_to_set(&mut self, object: &Expr, written: &[Arg]) -> Fallible<Option<StmtKind>> {
        let corank = object.whole().map_or(0, |id| self.symbol(id).cobounds.rank());
        match self.exprs.shape(written)? {
            Shape::Explicit(all)
                if all.len() == corank && all.iter().position(|own| own.1.is_none()) == corank.checked_sub(1) =>
            {
                let values = all.into_iter().flat_map(|(lower, upper)| [lower.clone(), upper.unwrap_or(lower)]);
                Ok((corank > 0).then(|| setting(Intrinsic::SetCobounds, object.clone(), values.collect())))
            }
            _ if corank == 0 => fail(object.span, "this is not a coarray"),
            _ => fail(object.span, format!("this needs {corank} cobounds, of which the last is '*'")),
        }
    }

    /// An object with the bounds that it is given.
    fn allocation(&mut self, written: &ast::Expr) -> Fallible<(Expr, Vec<(Expr, Expr)>)> {
        let (object, dimensions) = written.split_arguments();
        let object = self.exprs.expr(object)?;
        check_has_rank(&object)?;
        let bounds = match self.exprs.shape(dimensions)? {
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
                None => objects.push(self.exprs.expr(expression_of(arg)?)?),
            }
        }
        Ok(StmtKind::Deallocate(objects, status))
    }

    pub fn nullify(&mut self, args: &[Arg]) -> Fallible<StmtKind> {
        let mut nullify = |arg: &Arg| {
            let null = Expr::scalar(ExprKind::Constant(Constant::Null), Type::Typeless, arg.span);
            Ok(StmtKind::PointerAssign(self.exprs.expr(expression_of(arg)?)?, Vec::new(), null).at(arg.span))
        };
        Ok(StmtKind::Block(Vec::new(), args.iter().map(&mut nullify).collect::<Fallible<_>>()?))
    }

    pub fn pointer_assignment(&mut self, written: &ast::Expr, target: &ast::Expr) -> Fallible<StmtKind> {
        let (pointer, dimensions) = written.split_arguments();
        let (pointer, target) = (self.exprs.expr(pointer)?, self.exprs.expr(target)?);
        let mut bounds = Vec::new();
        for dimension in dimensions {
            let ArgValue::Range(Some(lower), upper, None) = &dimension.value else {
                return fail(dimension.span, "expected 'lower:' or 'lower:upper'");
            };
            bounds.push((self.exprs.index(lower)?, upper.as_ref().map(|upper| self.exprs.index(upper)).transpose()?));
        }
        Ok(StmtKind::PointerAssign(pointer, bounds, target))
    }
}
