//! Inquiry functions whose answer is known only at run time.

use super::{vector_of, word_or};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Reference, Value, product, stored};
use crate::operand::{Arguments, Operand};
use crate::storage::designators;
use crate::values;
use fortile_hir::{Expr, Op, Origin, Place, Routine, Ty};
use fortile_source::Span;
use fortile_tree::{Intrinsic, Type};

pub fn scalar<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, ty: Type, span: Span) -> Value {
    let address_in = |value: Value| Place::at(value.word(), Ty::PTR, Origin::Unknown).load();
    let number = match args.intrinsic {
        Intrinsic::Allocated => return Value::Plain(designators::slot(cx, args.required(0)).is_set()),
        Intrinsic::Associated => return Value::Plain(associated(cx, args.required(0), args.named("target"))),
        Intrinsic::Present => {
            return Value::Plain(
                args.required(0).as_symbol().and_then(|id| cx.names.presence(id)).expect("an optional dummy argument"),
            );
        }
        Intrinsic::IsContiguous => return Value::Plain(designators::reference(cx, args.required(0)).is_contiguous()),
        Intrinsic::CAssociated => {
            let first = address_in(values::evaluate(cx, args.required(0)));
            let agrees = args
                .named("c_ptr_2")
                .map_or(true.into(), |second| address_in(values::evaluate(cx, second)).binary(Op::Eq, first.clone()));
            return Value::Plain(first.is_nonzero().and(agrees));
        }
        Intrinsic::CLoc | Intrinsic::CFunloc => {
            let address = address_of(cx, args.required(0));
            return Value::Record(cx.code.table("address", vec![address]));
        }
        Intrinsic::Loc => address_of(cx, args.required(0)),
        Intrinsic::Len => element_size(cx, args.required(0)),
        Intrinsic::StorageSize => element_size(cx, args.required(0)) * 8,
        Intrinsic::Sizeof => {
            let array = arrays::unread(cx, args.required(0));
            product(&array.extents) * array.size
        }
        Intrinsic::CommandArgumentCount => cx.code.ask(Routine::ArgumentCount, []),
        Intrinsic::SelectedIntKind => {
            let range = values::index(cx, args.required(0));
            [(38, 16), (18, 8), (9, 4), (4, 2), (2, 1)]
                .into_iter()
                .fold((-1).into(), |wider, (most, kind)| range.clone().test(Op::Le, most).select(kind.into(), wider))
        }
        Intrinsic::SelectedLogicalKind => {
            let bits = values::index(cx, args.required(0));
            [8, 4, 2, 1]
                .into_iter()
                .fold((-1).into(), |wider, kind| bits.clone().test(Op::Le, 8 * kind).select(kind.into(), wider))
        }
        Intrinsic::SelectedRealKind => {
            let [digits, range, radix] =
                [("p", 0), ("r", 0), ("radix", 2)].map(|(name, default)| word_or(cx, args.named(name), default.into()));
            let fits = |most_digits: i64, most_range: i64| {
                [digits.clone().test(Op::Le, most_digits), range.clone().test(Op::Le, most_range)]
            };
            let ([single, single_range], [double, double_range]) = (fits(6, 37), fits(15, 307));
            let failure =
                double.clone().select(0.into(), (-1).into()) + double_range.clone().select(0.into(), (-2).into());
            let kind = single.and(single_range).select(4.into(), double.and(double_range).select(8.into(), failure));
            radix.test(Op::Eq, 2).select(kind, (-5).into())
        }
        Intrinsic::SelectedCharKind => {
            let name = values::evaluate(cx, args.required(0)).text();
            let position = cx.code.position();
            cx.code.ask(Routine::SelectedCharKind, [position, name].concat())
        }
        other => {
            cx.refuse(span, format!("'{}' of arguments that are not constant", other.name()));
            return Value::Plain(Expr::number(0, stored(ty)));
        }
    };
    Value::Plain(number.convert(stored(ty)))
}

fn address_of<'a>(cx: &mut Context<'a>, expr: Operand<'a>) -> Expr {
    if expr.ty == Type::Procedure { values::plain(cx, expr) } else { designators::reference(cx, expr).address() }
}

pub fn element_size<'a>(cx: &mut Context<'a>, expr: Operand<'a>) -> Expr {
    if expr.ty == Type::Character { arrays::unread(cx, expr).size } else { cx.type_size(expr.ty) }
}

fn associated<'a>(cx: &mut Context<'a>, pointer: Operand<'a>, target: Option<Operand<'a>>) -> Expr {
    if pointer.is_null() || target.as_ref().is_some_and(|target| target.is_null()) {
        return false.into();
    }
    let Some(target) = target else { return address_of(cx, pointer).is_nonzero() };
    let is_given = target.as_symbol().and_then(|id| cx.names.presence(id)).unwrap_or(true.into());
    let (address, is_same) = if target.ty == Type::Procedure {
        let address = values::plain(cx, pointer);
        (address.clone(), address.binary(Op::Eq, values::plain(cx, target)))
    } else {
        let (ours, theirs) = (designators::reference(cx, pointer), designators::reference(cx, target));
        (ours.address(), are_same_elements(&ours, &theirs))
    };
    address.is_nonzero().and(is_given.conditional(is_same, true.into()))
}

fn are_same_elements(ours: &Reference, theirs: &Reference) -> Expr {
    let mut all = ours
        .address()
        .binary(Op::Eq, theirs.address())
        .and(ours.bytes().is_nonzero().or(matches!(ours.ty, Type::Derived(_) if ours.rank() == 0).into()))
        .and(ours.size.clone().binary(Op::Eq, theirs.size.clone()));
    for ((extent, stride), (other_extent, other_stride)) in std::iter::zip(
        ours.extents().into_iter().zip(ours.strides()),
        theirs.extents().into_iter().zip(theirs.strides()),
    ) {
        all = all
            .and(extent.clone().binary(Op::Eq, other_extent))
            .and(stride.binary(Op::Eq, other_stride).or(extent.test(Op::Eq, 1)));
    }
    all
}

pub fn bounds<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, ty: Type, rank: usize) -> Array<'a> {
    let array = arrays::unread(cx, args.required(0));
    let answer = |(lower, extent): (Expr, Expr)| match args.intrinsic {
        Intrinsic::Lbound if lower.as_int() != Some(1) => extent.is_nonzero().select(lower, 1.into()),
        Intrinsic::Ubound if lower.as_int() != Some(1) => {
            extent.clone().is_nonzero().select(lower + extent - 1, 0.into())
        }
        Intrinsic::Lbound => lower,
        _ => extent,
    };
    let answers: Vec<Expr> = array.lower_bounds().into_iter().zip(array.extents).map(answer).collect();
    if rank > 0 {
        return vector_of(cx, answers, ty);
    }
    let dim = word_or(cx, args.named("dim"), 0.into());
    let chosen = (1..).zip(&answers).fold(product(&answers), |other, (number, answer)| {
        dim.clone().test(Op::Eq, number).select(answer.clone(), other)
    });
    arrays::broadcast(cx, Value::Plain(chosen.narrow(stored(ty))), ty)
}
