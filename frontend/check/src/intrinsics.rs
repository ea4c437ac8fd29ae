//! What intrinsic procedures demand of their arguments, beyond a type and a rank.

use crate::pointers;
use fortile_source::{Diagnostic, Fallible, Severity, Span, fail};
use fortile_tree::{ANY_RANK, Attrs, Constant, Expr, Intrinsic, Program, Type};
use std::ops::RangeInclusive;

pub fn check(program: &Program, intrinsic: Intrinsic, args: &[Option<Expr>], span: Span) -> Fallible {
    use Intrinsic::*;
    let call = Reference { program, intrinsic, args };
    let bits = args.first().and_then(Option::as_ref).map_or(0, |first| 8 * i64::from(first.ty.kind()));
    match intrinsic {
        Btest => call.if_reached(call.check_range("pos", 0..=bits - 1)),
        Ibclr | Ibset => call.check_range("pos", 0..=bits - 1),
        Ibits => call.check_field("pos", bits),
        Mvbits => call.if_reached(call.check_field("frompos", bits).and(call.check_field("topos", bits))),
        Dshiftl | Dshiftr | Shifta | Shiftl | Shiftr => call.check_range("shift", 0..=bits),
        Ishft => call.check_range("shift", -bits..=bits),
        Ishftc => {
            call.check_range("size", 1..=bits)?;
            let size = call.named("size").and_then(Expr::as_integer).unwrap_or(bits);
            call.check_range("shift", -size..=size)
        }
        Repeat => call.if_reached(call.check_range("ncopies", 0..=i64::MAX)),
        Merge => call.check_length("fsource"),
        Cshift => call.if_reached(call.check_slice("shift")),
        Eoshift => call
            .check_length("boundary")
            .and(call.if_reached(call.check_slice("shift").and(call.check_slice("boundary")))),
        Pack => call.check_length("vector").and(call.if_reached(call.check_vector())),
        Unpack => call.check_length("field").and(call.if_reached(call.check_vector())),
        Reshape => call.if_reached(call.check_reshape()),
        Transfer => call.check_mold(),
        Associated => call.check_associated(),
        CLoc => call.check_located(),
        RandomSeed if args.iter().flatten().filter(|arg| is_present(program, arg)).count() > 1 => {
            fail(span, "'random_seed' takes at most one argument")
        }
        _ => Ok(()),
    }
}

/// Whether an optional argument is sure to count as given.
fn is_present(program: &Program, arg: &Expr) -> bool {
    program.entity(arg).is_none_or(|symbol| !symbol.has(Attrs::OPTIONAL | Attrs::INDIRECT))
}

struct Reference<'a> {
    program: &'a Program,
    intrinsic: Intrinsic,
    args: &'a [Option<Expr>],
}

impl Reference<'_> {
    fn named(&self, dummy: &str) -> Option<&Expr> {
        self.args[self.intrinsic.position(dummy)?].as_ref()
    }

    fn first(&self) -> &Expr {
        self.args[0].as_ref().expect("the first argument is required")
    }

    /// The elements of an argument, or none if it is not constant.
    fn values(&self, dummy: &str) -> &[Constant] {
        self.named(dummy).and_then(|arg| self.program.known_value(arg)).map_or(&[], Constant::elements)
    }

    fn refuse(&self, dummy: &str, demand: &str) -> Fallible {
        let span = self.named(dummy).expect("only a given argument is at fault").span;
        fail(span, format!("the argument '{dummy}' of '{}' must {demand}", self.intrinsic.name()))
    }

    /// For a fault that flang finds only in a constant expression, and so allows in code that never runs.
    fn if_reached(&self, outcome: Fallible) -> Fallible {
        let is_constant = self.args.iter().flatten().all(|arg| self.program.known_value(arg).is_some());
        outcome.map_err(|error| if is_constant { error } else { Diagnostic { severity: Severity::Warning, ..error } })
    }

    fn check_range(&self, dummy: &str, range: RangeInclusive<i64>) -> Fallible {
        match (
            self.values(dummy).iter().filter_map(Constant::as_integer).find(|value| !range.contains(value)),
            range.into_inner(),
        ) {
            (Some(value), (least, i64::MAX)) => self.refuse(dummy, &format!("be at least {least}, not {value}")),
            (Some(value), (least, most)) => {
                self.refuse(dummy, &format!("lie between {least} and {most}, not at {value}"))
            }
            (None, _) => Ok(()),
        }
    }

    /// `len` bits from `position` on lie within the integer.
    fn check_field(&self, position: &str, bits: i64) -> Fallible {
        self.check_range(position, 0..=bits)?;
        self.check_range("len", 0..=bits - self.named(position).and_then(Expr::as_integer).unwrap_or(0))
    }

    /// It has the length of the first argument.
    fn check_length(&self, dummy: &str) -> Fallible {
        let found = self.named(dummy).and_then(|arg| self.program.static_length(arg));
        match self.program.static_length(self.first()).zip(found) {
            Some((needed, found)) if needed != found => {
                self.refuse(dummy, &format!("have length {needed}, not {found}"))
            }
            _ => Ok(()),
        }
    }

    /// It has the shape of the array, without the dimension that is shifted.
    fn check_slice(&self, dummy: &str) -> Fallible {
        let dim = self.named("dim").map_or(Some(1), Expr::as_integer);
        let Some((slice, dim)) = self.named(dummy).zip(dim) else { return Ok(()) };
        let others = (1..).zip(self.program.static_shape(self.first())).filter(|&(number, _)| number != dim);
        let mut extents =
            others.zip(self.program.static_shape(slice)).filter_map(|((_, needed), found)| needed.zip(found));
        match extents.find(|(needed, found)| needed != found) {
            Some((needed, found)) => self.refuse(dummy, &format!("have an extent of {needed} where it has {found}")),
            None => Ok(()),
        }
    }

    fn check_vector(&self) -> Fallible {
        let chosen = self.values("mask").iter().filter(|value| matches!(value, Constant::Logical(true))).count() as i64;
        let is_elementwise = self.named("mask").is_some_and(|mask| mask.rank > 0);
        match self.named("vector").and_then(|vector| self.program.static_size(vector)) {
            Some(size) if is_elementwise && size < chosen => {
                self.refuse("vector", &format!("have an element for each of the {chosen} that the mask chooses"))
            }
            _ => Ok(()),
        }
    }

    fn check_reshape(&self) -> Fallible {
        self.check_range("shape", 0..=i64::MAX)?;
        let extents = self.values("shape");
        let needed = extents.iter().try_fold(1_i64, |count, extent| count.checked_mul(extent.as_integer()?));
        match needed.zip(self.program.static_size(self.first())) {
            Some((needed, found)) if found < needed && !extents.is_empty() && self.named("pad").is_none() => {
                self.refuse("source", &format!("have at least {needed} elements, not {found}"))
            }
            _ => Ok(()),
        }
    }

    fn check_mold(&self) -> Fallible {
        let has_bytes = |source: &Expr| {
            [self.program.static_size(source), self.program.static_element_size(source)]
                .iter()
                .all(|count| *count > Some(0))
        };
        match self.named("mold") {
            Some(mold)
                if mold.rank > 0 && self.program.static_element_size(mold) == Some(0) && has_bytes(self.first()) =>
            {
                self.refuse("mold", "have elements of at least one byte, to hold the source")
            }
            _ => Ok(()),
        }
    }

    fn check_associated(&self) -> Fallible {
        let (pointer, Some(target)) = (self.first(), self.named("target")) else { return Ok(()) };
        if pointers::is_bare_null(pointer) || pointers::is_bare_null(target) {
            return Ok(());
        }
        if !target.is_null() && !self.program.can_be_pointed_at(target) {
            return self.refuse("target", "be a pointer or a target, with no vector subscript");
        }
        let share_type =
            self.program.is_compatible(pointer.ty, target.ty) || self.program.is_compatible(target.ty, pointer.ty);
        if !share_type || ![target.rank, ANY_RANK].contains(&pointer.rank) {
            return self.refuse("target", "have the type and the rank of the pointer");
        }
        Ok(())
    }

    fn check_located(&self) -> Fallible {
        if self.first().ty != Type::Procedure && self.program.can_be_pointed_at(self.first()) {
            return Ok(());
        }
        self.refuse("x", "be a variable that is a target or a pointer, with no vector subscript")
    }
}
