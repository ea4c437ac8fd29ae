//! Intrinsic functions, by family.

mod angles;
mod bits;
mod carried;
mod characters;
mod inquiry;
mod kinds;
mod numeric;
mod rearranging;
mod reductions;
mod transfer;

use crate::arrays::{common_extents, element_at, evened, tabulate};
use crate::failure::{NotConstant, Outcome, Reason};
use crate::{Evaluator, converted, scalars};
use fortile_tree::constant::{Real, Text};
use fortile_tree::{Category, Constant, Expr, Intrinsic, Type};

/// A reference to an intrinsic function, with the values of its arguments in the order of its dummies.
#[derive(Clone, Copy)]
struct Call<'a> {
    intrinsic: Intrinsic,
    args: &'a [Option<Expr>],
    values: &'a [Option<Constant>],
    result: Type,
    /// The most elements that the result may have.
    limit: usize,
}

impl Evaluator<'_> {
    pub(crate) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Option<Expr>],
        expr: &Expr,
    ) -> Result<Constant, NotConstant> {
        let locate = |reason: Reason| reason.at(expr.span);
        if intrinsic.category() == Category::Inquiry {
            return converted(&self.inquiry(intrinsic, args, expr.span)?, expr.ty).map_err(locate);
        }
        if intrinsic == Intrinsic::Transfer {
            return self.transfer(args, expr);
        }
        let mut values = Vec::new();
        for arg in args {
            values.push(arg.as_ref().map(|arg| self.value(arg)).transpose()?);
        }
        let length = self.program.static_length(expr).map(|length| length as usize);
        let call = Call { intrinsic, args, values: &values, result: expr.ty, limit: self.limit };
        let outcome =
            if intrinsic.category() == Category::Elemental { elemental(call) } else { transformational(call, length) };
        outcome.and_then(evened).map_err(locate)
    }
}

fn elemental(call: Call) -> Outcome<Constant> {
    let mut scalars = Vec::new();
    tabulate(common_extents(call.values.iter().flatten())?, call.limit, |offset| {
        scalars.clear();
        scalars.extend(call.values.iter().map(|value| value.as_ref().map(|value| element_at(value, offset).clone())));
        converted(&of_scalars(Call { values: &scalars, ..call })?, call.result)
    })
}

/// The result may still need converting to its type.
fn of_scalars(call: Call) -> Outcome<Constant> {
    use Intrinsic::*;
    match call.intrinsic {
        Merge => call.value(if call.value(2)?.is_true() { 0 } else { 1 }).cloned(),
        Achar | Adjustl | Adjustr | Iachar | Index | LenTrim | Scan | Verify => characters::elemental(call),
        Btest | Dshiftl | Dshiftr | MergeBits | Iand | Ibclr | Ibits | Ibset | Ieor | Ior | Ishft | Ishftc | Leadz
        | Not | Popcnt | Poppar | Shifta | Shiftl | Shiftr | Trailz => bits::elemental(call),
        _ => numeric::elemental(call),
    }
}

/// `length` is that of a character result, if it is known without the values.
fn transformational(call: Call, length: Option<usize>) -> Outcome<Constant> {
    use Intrinsic::*;
    match call.intrinsic {
        All | Any | Count | Iall | Iany | Iparity | Parity | Product | Sum => reductions::accumulation(call),
        Norm2 => reductions::norm(call),
        Maxval | Minval => reductions::extreme_value(call, length),
        Findloc | Maxloc | Minloc => reductions::location(call),
        DotProduct => reductions::dot_product(call),
        Matmul => reductions::matmul(call),
        Cshift | Eoshift => rearranging::shifted(call),
        Pack => rearranging::pack(call),
        Reshape => rearranging::reshape(call),
        Spread => rearranging::spread(call),
        Transpose => rearranging::transpose(call),
        Unpack => rearranging::unpack(call),
        Repeat => characters::repeat(call),
        Trim => characters::trim(call),
        SelectedCharKind => kinds::selected_char_kind(call),
        SelectedIntKind => kinds::selected_int_kind(call),
        SelectedLogicalKind => kinds::selected_logical_kind(call),
        SelectedRealKind => kinds::selected_real_kind(call),
        _ => Err(Reason::NeedsRunTime),
    }
}

impl<'a> Call<'a> {
    /// A required argument.
    fn value(self, position: usize) -> Outcome<&'a Constant> {
        let given = self.values.get(position).and_then(Option::as_ref);
        given.filter(|&value| *value != Constant::Null).ok_or(Reason::NeedsRunTime)
    }

    fn integer(self, position: usize) -> Outcome<i128> {
        scalars::integer(self.value(position)?)
    }

    fn real(self, position: usize) -> Outcome<Real> {
        scalars::real(self.value(position)?)
    }

    fn text(self, position: usize) -> Outcome<&'a Text> {
        scalars::text(self.value(position)?)
    }

    fn kind_of(self, position: usize) -> u8 {
        self.args[position].as_ref().map_or(1, |arg| arg.ty.kind())
    }

    fn optional(self, dummy: &str) -> Option<&'a Constant> {
        self.values[self.intrinsic.position(dummy)?].as_ref()
    }

    fn optional_integer(self, dummy: &str) -> Outcome<Option<i128>> {
        self.optional(dummy).map(scalars::integer).transpose()
    }

    /// Whether an optional logical is given and true.
    fn is_set(self, dummy: &str) -> bool {
        self.optional(dummy).is_some_and(Constant::is_true)
    }

    /// The argument `dim`, counted from zero.
    fn dim(self, rank: usize) -> Outcome<Option<usize>> {
        self.optional_integer("dim")?.map(|dim| dimension(self.intrinsic, dim, rank)).transpose()
    }

    fn require(self, holds: bool, rule: &'static str) -> Outcome<()> {
        if holds { Ok(()) } else { Err(Reason::OutsideDomain(self.intrinsic, rule)) }
    }
}

/// Counts a value of `dim` from zero.
fn dimension(intrinsic: Intrinsic, dim: i128, rank: usize) -> Outcome<usize> {
    if !(1..=rank as i128).contains(&dim) {
        return Err(Reason::OutsideDomain(intrinsic, "'dim' must lie between 1 and the rank"));
    }
    Ok(dim as usize - 1)
}
