//! Inquiry functions whose answer is known only at run time.

use super::{vector_of, word_or};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, product, stored};
use crate::operand::{Arguments, Operand};
use crate::storage::{designators, parameters};
use crate::values;
use fortile_hir::{Expr, Op, Origin, Place, Routine, Ty};
use fortile_source::Span;
use fortile_tree::{Intrinsic, Type, descriptor};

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
        Intrinsic::Cobound => {
            let slot = designators::slot(cx, args.required(0));
            slot.cobound(values::index(cx, args.required(1))).load()
        }
        Intrinsic::LengthParameter => {
            let holder = designators::reference(cx, args.required(0));
            parameters::value_in(cx, &holder)
        }
        Intrinsic::Loc => address_of(cx, args.required(0)),
        Intrinsic::Len => element_like(cx, args.required(0)).length(),
        Intrinsic::StorageSize => element_like(cx, args.required(0)).size * 8,
        Intrinsic::Rank => designators::reference(cx, args.required(0)).assumed_rank.expect("any other is constant"),
        Intrinsic::SameTypeAs | Intrinsic::ExtendsTypeOf => return Value::Plain(compare_types(cx, args)),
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
            let [has_digits, has_range] = fits(33, 4931);
            let failure = has_digits.select(0.into(), (-1).into()) + has_range.select(0.into(), (-2).into());
            let kinds = [(16, fits(33, 4931)), (10, fits(18, 4931)), (8, fits(15, 307)), (4, fits(6, 37))];
            let kind = kinds.into_iter().fold(failure, |wider, (kind, [a, b])| a.and(b).select(kind.into(), wider));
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

/// A scalar with no address, and the type and the size of an element of `expr`.
pub fn element_like<'a>(cx: &mut Context<'a>, expr: Operand<'a>) -> Reference {
    let ty = expr.ty;
    if expr.is_null() && !ty.is_character() || !matches!(ty, Type::Character(_) | Type::Class(_) | Type::Typeless) {
        return Reference::scalar(Expr::NULL, ty, cx.type_size(ty), Origin::Unknown);
    }
    // What has no data still has a type.
    let checks_status = std::mem::take(&mut cx.checks_status);
    let array = arrays::unread(cx, expr);
    cx.checks_status = checks_status;
    array.element_at(Expr::NULL, Origin::Unknown)
}

/// What is unlimited and has no value has no type, and so is not the same as anything, but is extended by all.
fn compare_types<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>) -> Expr {
    let [subject, mold] = [0, 1].map(|position| element_like(cx, args.required(position)));
    let [own, other] = [&subject, &mold].map(|data| cx.code.type_of(data));
    let has_no_type = other.code.clone().test(Op::Eq, descriptor::type_code(Type::Class(None)).into());
    let are_alike = own.code.clone().binary(Op::Eq, other.code.clone());
    let mut is_kin = own.tables.clone().binary(Op::Eq, other.tables.clone());
    if args.intrinsic == Intrinsic::ExtendsTypeOf {
        let extends = cx.or_zero(Some(own.is_derived().and(other.is_derived())), |cx| {
            let described = cx.code.descriptor(&subject);
            vec![cx.code.ask(Routine::ClassIs, [described, other.tables.clone()])]
        });
        is_kin = extends[0].clone();
    }
    let agree = are_alike.and((!other.is_derived()).or(is_kin));
    if args.intrinsic == Intrinsic::ExtendsTypeOf { has_no_type.or(agree) } else { (!has_no_type).and(agree) }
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
        .and(ours.bytes().is_nonzero().or((ours.ty.is_object() && ours.rank() == 0).into()));
    // A pointer to the declared part of an object is associated with it.
    if ours.ty.is_polymorphic() || !theirs.ty.is_polymorphic() {
        all = all.and(ours.size.clone().binary(Op::Eq, theirs.size.clone()));
    }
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
    let assumed_rank = array.memory.as_ref().and_then(|data| data.assumed_rank.clone());
    let answers: Vec<Expr> = array.lower_bounds().into_iter().zip(array.extents).map(answer).collect();
    if rank > 0 {
        let all = vector_of(cx, answers, ty);
        return assumed_rank.map_or(all.clone(), |rank| arrays::reshaped(cx, &all, vec![rank]));
    }
    let dim = word_or(cx, args.named("dim"), 0.into());
    let chosen = (1..).zip(&answers).fold(product(&answers), |other, (number, answer)| {
        dim.clone().test(Op::Eq, number).select(answer.clone(), other)
    });
    arrays::broadcast(cx, Value::Plain(chosen.narrow(stored(ty))), ty)
}
