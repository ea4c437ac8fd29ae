//! Checks references to intrinsic procedures and finds the type and rank of their results.

use super::calls::{Actual, arrange};
use super::type_specs::with_kind;
use super::{Expressions, check_has_rank};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::Name;
use fortile_tree::intrinsics::Yields;
use fortile_tree::operations::common_type;
use fortile_tree::{Attrs, Category, Constant, Expr, ExprKind, Intrinsic, Operator, Type};

/// Where the kind of the first argument matters, a BOZ constant there needs a second to take it from.
fn check_boz_has_kind(intrinsic: Intrinsic, args: &[Option<Expr>]) -> Fallible {
    let operands = match intrinsic.category() {
        Category::Inquiry => 1,
        _ if intrinsic.yields() == Yields::Common => 2,
        _ => return Ok(()),
    };
    match &args[..operands.min(args.len())] {
        [Some(first), rest @ ..]
            if first.as_boz().is_some() && rest.iter().flatten().all(|other| other.as_boz().is_some()) =>
        {
            let message = format!("this constant has no type, and '{}' gives it none", intrinsic.name());
            Err(Diagnostic::error(first.span, message).with_help("convert it, as in int(z'ff')"))
        }
        _ => Ok(()),
    }
}

/// What these GNU functions are for logicals.
fn logical_operator(function: &str) -> Option<Operator> {
    match function {
        "and" => Some(Operator::And),
        "or" => Some(Operator::Or),
        "xor" => Some(Operator::Neqv),
        _ => None,
    }
}

impl Expressions<'_, '_> {
    pub fn intrinsic_arguments(
        &mut self,
        intrinsic: Intrinsic,
        mut actuals: Vec<Actual>,
        span: Span,
    ) -> Fallible<Vec<Option<Expr>>> {
        let dummies = intrinsic.dummies();
        let is_variadic = matches!(intrinsic, Intrinsic::Max | Intrinsic::Min);
        if let (Some(dim), Some(_)) = (intrinsic.position("dim"), intrinsic.position("mask").filter(|&mask| mask > 0)) {
            // In `sum(a, m)` a logical stands for the mask.
            if actuals.get(dim).is_some_and(|actual| actual.keyword.is_none() && actual.value.ty.is_logical()) {
                for (actual, dummy) in actuals[dim..].iter_mut().zip(&dummies[dim + 1..]) {
                    actual.keyword.get_or_insert(Name { text: dummy.name.into(), span });
                }
            }
        }
        for actual in &mut actuals {
            actual.keyword.take_if(|_| is_variadic || intrinsic == Intrinsic::Allocated);
        }
        let extra = if is_variadic { actuals.split_off(actuals.len().min(2)) } else { Vec::new() };
        let mut args = arrange(intrinsic.name(), &dummies.iter().map(|dummy| dummy.name).collect::<Vec<_>>(), actuals)?;
        args.extend(extra.into_iter().map(|actual| Some(actual.value)));
        check_boz_has_kind(intrinsic, &args)?;
        let partner = args.iter().flatten().map(|arg| arg.ty).find(|&ty| ty != Type::Typeless).filter(|_| {
            intrinsic.yields() == Yields::Common || matches!(intrinsic, Intrinsic::Dshiftl | Intrinsic::Dshiftr)
        });
        for (index, slot) in args.iter_mut().enumerate() {
            let dummy = &dummies[index.min(dummies.len() - 1)];
            let what = format!("the argument '{}' of '{}'", dummy.name, intrinsic.name());
            let Some(arg) = slot else {
                if dummy.accepts.contains('?') { continue } else { return fail(span, format!("{what} is missing")) }
            };
            if arg.as_boz().is_some()
                && intrinsic != Intrinsic::Int
                && !matches!(intrinsic.yields(), Yields::Real | Yields::Double | Yields::Complex)
            {
                *arg = self.assignable(arg.clone(), partner.unwrap_or(Type::INDEX))?;
            }
            let is_boz = arg.as_boz().is_some();
            let needs_default_kind = intrinsic.category() == Category::Subroutine && dummy.accepts.contains('C');
            if !(dummy.takes(arg.ty) || is_boz) || (needs_default_kind && arg.ty.is_character() && arg.ty != Type::TEXT)
            {
                return fail(arg.span, format!("{what} cannot be {}", self.program().describe_type(arg.ty)));
            }
            if dummy.accepts.contains(if arg.rank == 0 { '+' } else { '0' }) {
                return fail(
                    arg.span,
                    format!("{what} must be {}", if arg.rank == 0 { "an array" } else { "a scalar" }),
                );
            }
            if arg.is_null()
                && !matches!(intrinsic, Intrinsic::Associated | Intrinsic::Null | Intrinsic::Kind | Intrinsic::Rank)
            {
                return fail(arg.span, format!("{what} needs data, and null() has none"));
            }
            if arg.ty == Type::Procedure && matches!(intrinsic, Intrinsic::Sizeof | Intrinsic::StorageSize) {
                return fail(arg.span, format!("{what} cannot be a procedure"));
            }
            if dummy.accepts.contains('!') {
                self.check_definable(arg)?;
            }
            let only_inquires = (intrinsic.category() == Category::Inquiry && intrinsic != Intrinsic::Shape)
                || intrinsic == Intrinsic::PercentRef;
            let is_subject = index == 0
                || matches!(intrinsic, Intrinsic::Associated | Intrinsic::SameTypeAs | Intrinsic::ExtendsTypeOf);
            if !is_subject || (intrinsic.category() != Category::Inquiry && intrinsic != Intrinsic::Null) {
                check_has_rank(arg)?;
            }
            if matches!(intrinsic, Intrinsic::SameTypeAs | Intrinsic::ExtendsTypeOf)
                && !self.program().is_extensible(arg.ty)
            {
                return fail(arg.span, format!("{what} must be polymorphic, or of a type that can be extended"));
            }
            if !only_inquires {
                self.check_has_size(arg)?;
            }
        }
        let mut texts = args.iter().flatten().filter(|arg| arg.ty.is_character());
        if let Some(first) = texts.next().filter(|_| intrinsic != Intrinsic::Transfer)
            && let Some(other) = texts.find(|other| other.ty != first.ty && intrinsic != Intrinsic::MoveAlloc)
        {
            return fail(other.span, format!("the characters that '{}' takes need one kind", intrinsic.name()));
        }
        self.check_attributes(intrinsic, &args)?;
        Ok(args)
    }

    fn check_attributes(&self, intrinsic: Intrinsic, args: &[Option<Expr>]) -> Fallible {
        let (positions, attrs, what) = match intrinsic {
            Intrinsic::Allocated => (0..1, Attrs::ALLOCATABLE, "an allocatable"),
            Intrinsic::MoveAlloc => (0..2, Attrs::ALLOCATABLE, "an allocatable"),
            Intrinsic::Present => (0..1, Attrs::OPTIONAL, "an optional dummy argument"),
            Intrinsic::Associated => (0..1, Attrs::POINTER, "a pointer"),
            Intrinsic::CFPointer | Intrinsic::CFProcpointer => (1..2, Attrs::POINTER, "a pointer"),
            _ => return Ok(()),
        };
        for arg in args[positions].iter().flatten() {
            let is_null_pointer = arg.is_null() && attrs == Attrs::POINTER;
            if !is_null_pointer
                && !self.program().entity(arg).is_some_and(|symbol| symbol.has(attrs) && symbol.automatic.is_none())
            {
                return fail(arg.span, format!("'{}' needs {what} here", intrinsic.name()));
            }
        }
        match args {
            [Some(from), Some(to), _, _] if !self.program().is_compatible(to.ty, from.ty) || from.rank != to.rank => {
                fail(to.span, "both allocatables need the same type and rank")
            }
            [Some(from), Some(to), _, _] if from.ty.is_polymorphic() && !to.ty.is_polymorphic() => {
                fail(to.span, "this must be polymorphic, since what it is given is")
            }
            [_, Some(pointer), shape] if (pointer.rank > 0) != shape.is_some() => {
                fail(pointer.span, "'shape' is given for an array pointer, and only then")
            }
            _ => Ok(()),
        }
    }

    /// `written` is the name used, which may be a specific one.
    pub fn intrinsic_function(
        &mut self,
        mut intrinsic: Intrinsic,
        written: &str,
        actuals: Vec<Actual>,
        span: Span,
    ) -> Fallible<Expr> {
        if intrinsic.category() == Category::Subroutine {
            return fail(span, format!("'{written}' is a subroutine"));
        }
        if let Some(operator) = logical_operator(written)
            && let [left, right] = &actuals[..]
            && left.value.ty.is_logical()
        {
            return self.binary(&operator, left.value.clone(), right.value.clone(), span);
        }
        intrinsic = match (intrinsic, actuals.len()) {
            (Intrinsic::Atan, 2) => Intrinsic::Atan2,
            (Intrinsic::Atand, 2) => Intrinsic::Atan2d,
            (Intrinsic::Atanpi, 2) => Intrinsic::Atan2pi,
            _ => intrinsic,
        };
        let mut args = self.intrinsic_arguments(intrinsic, actuals, span)?;
        // These take an integer, where `real` and `dble` take the bits of a real.
        if let ("float" | "dfloat", Some(Some(bits))) = (written, args.first_mut())
            && bits.as_boz().is_some()
        {
            *bits = self.assignable(bits.clone(), Type::INDEX)?;
        }
        let mut ty = self.result_type(intrinsic, &mut args, span)?;
        if let Some(root) = args
            .first()
            .and_then(|arg| arg.as_ref()?.root())
            .filter(|root| intrinsic == Intrinsic::Loc && !self.symbol(*root).has(Attrs::INDIRECT | Attrs::MODULE))
        {
            // Its address outlives the statement.
            self.symbol_mut(root).attrs = self.symbol(root).attrs.inferring(Attrs::TARGET);
        }
        let is_double = written.starts_with('d') && ![intrinsic.name(), "dcmplx"].contains(&written);
        if is_double && ty.kind() < 8 {
            let error = Diagnostic::error(span, format!("'{written}' takes double precision"));
            return Err(error.with_help(format!("'{}' takes every kind", intrinsic.name())));
        }
        match (written, &mut args[..]) {
            ("dcmplx", _) => ty = Type::Complex(8),
            ("complex", [Some(real), Some(imaginary), None]) => {
                let kinds = [real.ty, imaginary.ty].into_iter().filter(|part| matches!(part, Type::Real(_)));
                ty = kinds.map(Type::kind).max().map_or(ty, Type::Complex);
            }
            ("int2", _) => ty = Type::Integer(2),
            ("int8", _) => ty = Type::Integer(8),
            (_, [Some(array), Some(operation), ..]) if intrinsic == Intrinsic::Reduce => {
                *operation = self.reduction_step(array, operation.clone())?
            }
            (_, [Some(high), Some(low), _])
                if matches!(intrinsic, Intrinsic::Dshiftl | Intrinsic::Dshiftr) && high.ty != low.ty =>
            {
                return fail(low.span, format!("'i' and 'j' of '{written}' need one kind"));
            }
            _ => {}
        }
        for part in
            args.iter_mut().take(2).flatten().filter(|part| intrinsic == Intrinsic::Cmplx && part.ty == Type::Typeless)
        {
            *part = self.assignable(part.clone(), Type::Real(ty.kind()))?;
        }
        if let Some(derived) = self.derived_intrinsic(intrinsic, &args, ty, span)? {
            return Ok(derived);
        }
        let first = args.first().cloned().flatten();
        let result = match (intrinsic, first) {
            (Intrinsic::Null, mold) => Expr {
                kind: ExprKind::Constant(Constant::Null),
                ty: mold.as_ref().map_or(Type::Typeless, |mold| mold.ty),
                rank: mold.map_or(0, |mold| mold.rank),
                span,
            },
            (Intrinsic::Int | Intrinsic::Real | Intrinsic::Dble | Intrinsic::Logical, Some(value)) => {
                self.converted_value(value, ty)?
            }
            (Intrinsic::PercentRef, Some(value)) => value,
            (Intrinsic::Cmplx, Some(value)) if args[1].is_none() => self.converted_value(value, ty)?,
            (Intrinsic::Dprod, Some(x)) => {
                let [x, y] = [x, args[1].clone().expect("required")].map(|factor| self.convert(factor, ty));
                self.binary(&Operator::Multiply, x, y, span)?
            }
            (Intrinsic::Lge | Intrinsic::Lgt | Intrinsic::Lle | Intrinsic::Llt, Some(left)) => {
                let operator = match intrinsic {
                    Intrinsic::Lge => Operator::Ge,
                    Intrinsic::Lgt => Operator::Gt,
                    Intrinsic::Lle => Operator::Le,
                    _ => Operator::Lt,
                };
                self.binary(&operator, left, args[1].clone().expect("required"), span)?
            }
            _ => {
                let rank = self.result_rank(intrinsic, &args, span)?;
                self.folded(Expr { kind: ExprKind::Intrinsic(intrinsic, args), ty, rank, span })
            }
        };
        Ok(match written {
            "amax0" | "amin0" => self.convert(result, self.defaults().real()),
            "max1" | "min1" => self.convert(result, self.defaults().integer()),
            _ => Expr { span, ..result },
        })
    }

    /// A conversion yields a value with lower bounds of one, even if the type is the same.
    fn converted_value(&mut self, value: Expr, ty: Type) -> Fallible<Expr> {
        self.assignable(value, ty).map(|value| self.parenthesised(value))
    }

    fn result_type(&mut self, intrinsic: Intrinsic, args: &mut [Option<Expr>], span: Span) -> Fallible<Type> {
        let type_at = |index: usize| args.get(index).and_then(Option::as_ref).map_or(Type::Typeless, |arg| arg.ty);
        let mut ty = match intrinsic.yields() {
            Yields::First => type_at(0),
            Yields::Second => type_at(1),
            Yields::Magnitude | Yields::Real if matches!(type_at(0), Type::Complex(_)) => Type::Real(type_at(0).kind()),
            Yields::Magnitude => type_at(0),
            Yields::Common => {
                let types = args.iter().flatten().map(|arg| Some(arg.ty));
                let common = types.reduce(|a, b| common_type(a?, b?).or(a.filter(|_| a == b))).flatten();
                let Some(common) = common else {
                    return fail(args[0].as_ref().expect("required").span, "the arguments' types do not go together");
                };
                args.iter_mut().for_each(|arg| *arg = arg.take().map(|arg| self.convert(arg, common)));
                common
            }
            Yields::Address if matches!(intrinsic, Intrinsic::CLoc | Intrinsic::CFunloc) => {
                let wanted = if intrinsic == Intrinsic::CLoc { "c_ptr" } else { "c_funptr" };
                let Some(ty) = self.names().in_module("iso_c_binding", wanted) else {
                    return fail(span, format!("'{}' comes from module 'iso_c_binding'", intrinsic.name()));
                };
                Type::Derived(self.defined_type(ty, span)?)
            }
            Yields::Address => Type::INDEX,
            Yields::Integer => self.defaults().integer(),
            Yields::Real => self.defaults().real(),
            Yields::Double => Type::Real(8),
            Yields::Complex => self.defaults().complex(),
            Yields::Logical => self.defaults().logical(),
            Yields::Text => Some(type_at(0)).filter(|ty| ty.is_character()).unwrap_or(Type::TEXT),
            Yields::Nothing => Type::Typeless,
        };
        if let Some(kind) = intrinsic.position("kind").and_then(|position| args[position].as_ref()) {
            ty = with_kind(ty, self.constant(kind)?.as_integer().unwrap_or(0), kind.span)?;
        }
        for name in ["fsource", "boundary", "vector", "pad", "field", "identity"] {
            if let Some(slot) = intrinsic.position(name).map(|position| &mut args[position]) {
                *slot = slot.take().map(|arg| self.assignable(arg, ty)).transpose()?;
                // A result is polymorphic only if all that it is made of is.
                if slot.as_ref().is_some_and(|arg| arg.ty.is_object() && !arg.ty.is_polymorphic()) {
                    ty = ty.declared();
                }
            }
        }
        if let (Intrinsic::Findloc, [Some(array), Some(value), ..]) = (intrinsic, &mut *args) {
            let common = common_type(array.ty, value.ty).unwrap_or(array.ty);
            (*array, *value) = (self.convert(array.clone(), common), self.assignable(value.clone(), common)?);
        }
        Ok(ty)
    }

    fn may_be_permutation(&self, order: &Expr, size: i64) -> bool {
        let has_all = |value: Constant| {
            (1..=size).all(|number| value.elements().iter().any(|element| element.as_integer() == Some(number)))
        };
        matches!(self.program().static_shape(order)[..], [extent] if extent.is_none_or(|extent| extent == size))
            && self.constant(order).map_or(true, has_all)
    }

    fn result_rank(&self, intrinsic: Intrinsic, args: &[Option<Expr>], span: Span) -> Fallible<usize> {
        use Intrinsic::*;
        let named = |name: &str| intrinsic.position(name).and_then(|position| args[position].as_ref());
        let rank = |index: usize| args[index].as_ref().map_or(0, |arg| arg.rank);
        if intrinsic.category() == Category::Elemental {
            return self.conformable_rank(args.iter().flatten());
        }
        if let Some(dim) = named("dim") {
            let limit = rank(0) + usize::from(intrinsic == Spread);
            match dim.as_integer() {
                Some(value) if value < 1 || value > limit as i64 => {
                    return fail(dim.span, format!("'dim' must lie between 1 and {limit}"));
                }

                _ => {}
            }
        }
        let array = args.first().and_then(Option::as_ref);
        if intrinsic != Unpack {
            self.conformable_rank(array.into_iter().chain(named("mask")))?;
        }
        let lacks_extent = |array: &Expr| {
            self.check_has_size(array).is_err()
                && named("dim").is_none_or(|dim| dim.as_integer() == Some(array.rank as i64))
        };
        if matches!(intrinsic, Size | Ubound) && array.is_some_and(lacks_extent) {
            return fail(span, "an assumed-size array has no last extent");
        }
        Ok(match intrinsic {
            Lbound | Ubound => usize::from(named("dim").is_none()),
            Shape | Pack => 1,
            All | Any | Count | Iall | Iany | Iparity | Maxval | Minval | Norm2 | Parity | Product | Reduce | Sum => {
                named("dim").map_or(0, |_| rank(0) - 1)
            }
            Findloc | Maxloc | Minloc => named("dim").map_or(1, |_| rank(0) - 1),
            Eoshift if array.is_some_and(|array| array.ty.is_object()) && named("boundary").is_none() => {
                return fail(span, "'eoshift' of a derived type needs a 'boundary'");
            }
            Cshift | Eoshift
                if [rank(1), named("boundary").map_or(0, |boundary| boundary.rank)]
                    .iter()
                    .all(|&other| other == 0 || other + 1 == rank(0)) =>
            {
                rank(0)
            }
            DotProduct if rank(0) + rank(1) == 2 => self.conformable_rank(args.iter().flatten())? - 1,
            Matmul if rank(0).max(rank(1)) == 2 => rank(0) + rank(1) - 2,
            Transpose if rank(0) == 2 => 2,
            Cshift | Eoshift | DotProduct | Matmul | Transpose => {
                return fail(span, format!("the ranks of the arguments do not suit '{}'", intrinsic.name()));
            }
            Reshape => match self.program().static_shape(args[1].as_ref().expect("required"))[..] {
                [Some(rank @ 1..=15)] => match named("order") {
                    Some(order) if !self.may_be_permutation(order, rank) => {
                        return fail(
                            order.span,
                            format!("the 'order' of 'reshape' has each of the numbers from 1 to {rank} once"),
                        );
                    }
                    _ => rank as usize,
                },
                _ => return fail(span, "the 'shape' of 'reshape' needs a constant size from 1 to 15"),
            },
            Spread => rank(0) + 1,
            Transfer => usize::from(rank(1) > 0 || args[2].is_some()),
            Unpack => self.conformable_rank(args[1..].iter().flatten())?,
            _ => 0,
        })
    }
}
