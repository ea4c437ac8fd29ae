//! Operators and elemental intrinsic functions.

use super::{Array, conformance};
use crate::context::Context;
use crate::emit::{Value, stored};
use crate::operand::{Operand, Operation};
use crate::{arrays, values};
use fortile_hir::Expr;
use fortile_tree::{Intrinsic, Operator, Type};

/// `ty` and `rank` are those of the result.
pub fn apply<'a>(
    cx: &mut Context<'a>,
    operation: Operation<'a>,
    operands: Vec<Option<Operand<'a>>>,
    ty: Type,
    rank: usize,
) -> Array<'a> {
    let mut arrays: Vec<Option<Array>> = Vec::new();
    for operand in operands {
        let array = operand.map(|operand| match (fallback(cx, operation, &arrays, operand.ty, ty), operand.ty) {
            (Some(fallback), _) => arrays::optional(cx, operand).or(fallback),
            (None, _) if rank > 0 => arrays::evaluate(cx, operand),
            (None, own) => {
                let value = values::evaluate(cx, operand);
                arrays::broadcast(cx, value, own)
            }
        });
        arrays.push(array);
    }
    let extents = arrays::common_extents(arrays.iter().flatten().map(|array| array.extents.clone()));
    arrays.iter().flatten().for_each(|array| conformance::check(cx, "the operands", &extents, &array.extents));
    let mut sizes = arrays.iter().flatten().map(|array| array.size.clone());
    let size = match operation {
        _ if !ty.is_character() && !ty.is_polymorphic() => cx.type_size(ty),
        Operation::Binary(Operator::Concat) => sizes.fold(0.into(), |sum: Expr, size| sum + size),
        Operation::Intrinsic(Intrinsic::Achar) => cx.type_size(ty),
        Operation::Convert if let [Some(text)] = &arrays[..] => super::converted_size(cx, text, ty),
        Operation::Intrinsic(Intrinsic::Max | Intrinsic::Min) => sizes.fold(0.into(), Expr::max),
        _ => sizes.next().expect("an operation has an operand"),
    };
    // Assignment converts a whole array and still takes its bounds. A conversion that is written has parentheses.
    let lowers = match (operation, &arrays[..]) {
        (Operation::Convert, [Some(unconverted)]) => unconverted.lowers.clone(),
        _ => None,
    };
    let dynamic =
        arrays.iter().flatten().next().filter(|_| ty.is_polymorphic()).and_then(|first| first.dynamic.clone());
    let result = Array::new(extents, ty, size, move |cx, indices| {
        let values = arrays.iter().map(|array| array.as_ref().map(|array| array.at(cx, indices))).collect();
        values::operate(&mut cx.code, operation, values, ty)
    });
    Array { lowers, dynamic, ..result }
}

/// What stands for the argument after `earlier` if that is optional and absent.
fn fallback<'a>(
    cx: &mut Context<'a>,
    operation: Operation,
    earlier: &[Option<Array<'a>>],
    own: Type,
    result: Type,
) -> Option<Array<'a>> {
    let (Operation::Intrinsic(intrinsic), position) = (operation, earlier.len()) else { return None };
    let value = match intrinsic {
        Intrinsic::Max | Intrinsic::Min if position >= 2 => return earlier[0].clone(),
        Intrinsic::Cmplx if position == 1 => Expr::number(0, stored(own)),
        Intrinsic::Index | Intrinsic::Scan | Intrinsic::Verify if position == 2 => false.into(),
        Intrinsic::Ishftc if position == 2 => Expr::Int(8 * i64::from(result.kind()), stored(own)),
        _ => return None,
    };
    Some(arrays::broadcast(cx, Value::Plain(value), own))
}
