//! Intrinsic functions that combine the elements of arrays, as loops that the optimiser sees.

use super::{Args, inserted, optional_argument, vector_of, without};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Value, arithmetic, complex, converted, stored};
use crate::storage::ownership;
use fortile_hir::{Expr, Kind, Math, Op, Place, Ty};
use fortile_tree::omp::ReductionOperator::{self, Add, And, Eqv, Iand, Ieor, Ior, Max, Min, Multiply, Neqv, Or};
use fortile_tree::{ExprKind, Intrinsic, Type};

/// The value that leaves any other unchanged when the two are combined.
pub fn identity(operator: ReductionOperator, ty: Type) -> Expr {
    let stored = stored(ty);
    match (operator, ty) {
        (Max, Type::Real(_)) => Expr::real(f64::NEG_INFINITY, stored),
        (Min, Type::Real(_)) => Expr::real(f64::INFINITY, stored),
        (Max, _) => Expr::Int(i64::MIN >> (64 - 8 * stored.bytes), stored),
        (Min, _) => Expr::Int(i64::MAX >> (64 - 8 * stored.bytes), stored),
        (And | Eqv | Or | Neqv, _) => matches!(operator, And | Eqv).into(),
        (Iand, _) => Expr::number(-1, stored),
        _ => Expr::number((operator == Multiply).into(), stored),
    }
}

/// What `maxval` or `minval` gives for no reals.
fn extreme_of_nothing(operator: ReductionOperator, ty: Type) -> Expr {
    let huge = if ty == Type::Real(4) { f32::MAX.into() } else { f64::MAX };
    Expr::real(if operator == Max { -huge } else { huge }, stored(ty))
}

pub fn combine(operator: ReductionOperator) -> Op {
    match operator {
        Add => Op::Add,
        Multiply => Op::Mul,
        Max => Op::Max,
        Min => Op::Min,
        And | Iand => Op::And,
        Or | Ior => Op::Or,
        Eqv => Op::Eq,
        Neqv | Ieor => Op::Xor,
    }
}

/// Visits the elements that yield one result: all of them, or the line along `dim` at `outer`.
fn each_selected<'a>(
    cx: &mut Context<'a>,
    extents: &[Expr],
    dim: Option<usize>,
    outer: &[Expr],
    mask: &Array<'a>,
    body: &mut dyn FnMut(&mut Context<'a>, &[Expr]),
) {
    let mut masked = |cx: &mut Context<'a>, indices: &[Expr]| {
        let holds = mask.at(cx, indices).word();
        cx.when(holds, |cx| body(cx, indices));
    };
    match dim {
        Some(dim) => cx.times(extents[dim].clone(), |cx, index| masked(cx, &inserted(outer, dim, index))),
        None => cx.each(extents, &mut masked),
    }
}

pub fn reduction<'a>(cx: &mut Context<'a>, args: Args<'a>, ty: Type) -> Array<'a> {
    let (intrinsic, dim, array) = (args.intrinsic, args.dim(), arrays::evaluate(cx, args.required(0)));
    let other = args.named("vector_b").map(|other| arrays::evaluate(cx, other));
    let mask = optional_argument(cx, args.named("array").and(args.named("mask")), true.into(), Type::LOGICAL);
    let operator = match intrinsic {
        Intrinsic::All => And,
        Intrinsic::Any | Intrinsic::DotProduct if ty.is_logical() => Or,
        Intrinsic::Iall => Iand,
        Intrinsic::Iany => Ior,
        Intrinsic::Iparity => Ieor,
        Intrinsic::Parity => Neqv,
        Intrinsic::Maxval => Max,
        Intrinsic::Minval => Min,
        Intrinsic::Product => Multiply,
        _ => Add,
    };
    Array::new(dim.map_or(Vec::new(), |dim| without(&array.extents, dim)), ty, cx.type_size(ty), move |cx, outer| {
        // Starting from NaN gives the right extreme of infinities and of NaNs too.
        let is_extreme = matches!((operator, ty), (Max | Min, Type::Real(_)));
        // To compare with a NaN would set off a trap.
        let start =
            if is_extreme && cx.options.traps == 0 { Expr::real(f64::NAN, stored(ty)) } else { identity(operator, ty) };
        let total = cx.code.mutable("total", start);
        let is_empty = is_extreme.then(|| cx.code.mutable("empty", true.into()));
        each_selected(cx, &array.extents, dim, outer, &mask, &mut |cx, indices| {
            let mut term = array.at(cx, indices).word();
            if let Some(other) = &other {
                if term.ty().kind == Kind::Complex {
                    term = complex(term.clone().unary(Op::RealPart), term.unary(Op::ImaginaryPart).unary(Op::Neg));
                }
                term = term.binary(if ty.is_logical() { Op::And } else { Op::Mul }, other.at(cx, indices).word());
            }
            let next = if intrinsic == Intrinsic::Norm2 {
                Expr::math(Math::Hypot, vec![total.load(), term])
            } else {
                total.load().binary(combine(operator), converted(term, ty))
            };
            cx.code.set(&total, next);
            is_empty.iter().for_each(|is_empty| cx.code.set(is_empty, false.into()));
        });
        Value::Plain(
            is_empty.map_or(total.load(), |is_empty| {
                is_empty.load().select(extreme_of_nothing(operator, ty), total.load())
            }),
        )
    })
}

pub fn location<'a>(cx: &mut Context<'a>, args: Args<'a>, ty: Type) -> Array<'a> {
    let (dim, array, wanted) = (
        args.dim(),
        arrays::evaluate(cx, args.required(0)),
        args.named("value").map(|value| arrays::evaluate(cx, value)),
    );
    let [mask, back] = [("mask", true), ("back", false)]
        .map(|(name, default)| optional_argument(cx, args.named(name), default.into(), Type::LOGICAL));
    let extents = array.extents.clone();
    let search = move |cx: &mut Context<'a>, outer: &[Expr]| {
        let found: Vec<Place> = array.extents.iter().map(|_| cx.code.mutable("found", 0.into())).collect();
        let (best, back) = (cx.code.mutable("best", Expr::number(0, stored(array.ty))), back.at(cx, &[]).word());
        each_selected(cx, &array.extents, dim, outer, &mask, &mut |cx, indices| {
            let (value, is_first) =
                (array.at(cx, indices).map(|part| cx.code.freeze(part)), found[0].load().test(Op::Eq, 0));
            let is_better = match &wanted {
                Some(wanted) => {
                    let wanted = wanted.at(cx, &[]);
                    arithmetic::binary(&mut cx.code, Op::Eq, value.clone(), wanted).and(is_first.or(back.clone()))
                }
                None => {
                    let compare = |op: Op, a: &Expr, b: &Expr| Expr::Op(op, Ty::BOOL, vec![a.clone(), b.clone()]);
                    let (new, old) = (value.clone().word(), best.load());
                    let replaces_nan = compare(Op::Ne, &old, &old).and(compare(Op::Eq, &new, &new).or(back.clone()));
                    let beats = compare(if args.intrinsic == Intrinsic::Maxloc { Op::Gt } else { Op::Lt }, &new, &old);
                    is_first.or(beats).or(back.clone().and(compare(Op::Eq, &new, &old))).or(replaces_nan)
                }
            };
            cx.when(is_better, |cx| {
                found.iter().zip(indices).for_each(|(found, index)| cx.code.set(found, index.clone() + 1));
                if wanted.is_none() {
                    cx.code.set(&best, value.word());
                }
            });
        });
        found.iter().map(|found| found.load().convert(stored(ty))).collect::<Vec<Expr>>()
    };
    match dim {
        Some(dim) => Array::new(without(&extents, dim), ty, cx.type_size(ty), move |cx, outer| {
            Value::Plain(search(cx, outer).remove(dim))
        }),
        None => {
            let found = search(cx, &[]);
            vector_of(cx, found, ty)
        }
    }
}

pub fn matmul<'a>(cx: &mut Context<'a>, args: Args<'a>, ty: Type) -> Array<'a> {
    let [left, right] = [0, 1].map(|position| {
        let (operand, array) = (args.required(position), arrays::evaluate(cx, args.required(position)));
        let is_view = match &operand.kind {
            ExprKind::Intrinsic(Intrinsic::Transpose, inner) => {
                inner.iter().flatten().all(|inner| inner.root().is_some())
            }
            _ => false,
        };
        if is_view { array } else { Array::of(arrays::in_memory(cx, &array)) }
    });
    let (rows, columns) = (&left.extents[..left.extents.len() - 1], &right.extents[1..]);
    let result = cx.code.temporary(ty, cx.type_size(ty), &[rows, columns].concat());
    let (add, multiply) = if ty.is_logical() { (Or, Op::And) } else { (Add, Op::Mul) };
    let zero = arrays::broadcast(cx, Value::Plain(identity(add, ty)), ty);
    arrays::fill(cx, &result, &zero);
    cx.each(&[rows, &right.extents].concat(), &mut |cx, indices| {
        let (row, inner_and_column) = indices.split_at(rows.len());
        let term = left.at(cx, &indices[..=rows.len()]).word().binary(multiply, right.at(cx, inner_and_column).word());
        let element = result.element(&[row, &inner_and_column[1..]].concat());
        ownership::store(cx, &element, Value::Plain(element.load().word().binary(combine(add), term)));
    });
    Array::of(result)
}
