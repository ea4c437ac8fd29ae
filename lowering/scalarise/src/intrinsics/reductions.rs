//! Intrinsic functions that combine the elements of arrays, as loops that the optimiser sees.

use super::dimensions::{Evaluated, inserted, without};
use super::vector_of;
use crate::arrays::Array;
use crate::context::Context;
use crate::emit::{Flow, Value, arithmetic, complex, converted, int32, stored, text};
use crate::storage::{images, ownership};
use crate::values;
use fortile_hir::{Expr, Kind, Math, Op, Place, Routine, StmtKind, Ty};
use fortile_tree::constant::Real;
use fortile_tree::omp::ReductionOperator::{self, Add, And, Eqv, Iand, Ieor, Ior, Max, Min, Multiply, Neqv, Or};
use fortile_tree::{Constant, Intrinsic, Type};

/// The value that leaves any other unchanged when the two are combined.
pub fn identity(operator: ReductionOperator, ty: Type) -> Expr {
    let stored = stored(ty);
    match (operator, ty) {
        (Max, Type::Real(_)) => Expr::real(f64::NEG_INFINITY, stored),
        (Min, Type::Real(_)) => Expr::real(f64::INFINITY, stored),
        (Max, Type::Integer(16)) => Expr::number(1, stored).binary(Op::ShiftLeft, Expr::number(127, stored)),
        (Min, Type::Integer(16)) => !identity(Max, ty),
        (Max, _) => Expr::Int(i64::MIN >> (64 - 8 * stored.bytes), stored),
        (Min, _) => Expr::Int(i64::MAX >> (64 - 8 * stored.bytes), stored),
        (And | Eqv | Or | Neqv, _) => matches!(operator, And | Eqv).into(),
        (Iand, _) => Expr::number(-1, stored),
        _ => Expr::number((operator == Multiply).into(), stored),
    }
}

/// What `maxval` or `minval` gives for no reals.
fn extreme_of_nothing(cx: &mut Context, operator: ReductionOperator, ty: Type) -> Expr {
    let huge = Real::huge(ty.kind());
    let value = Constant::Real(if operator == Max { -huge } else { huge });
    values::constant(&value, ty).unwrap_or_else(|| images::constant_object(cx, &value, ty).place().load())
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
pub(super) fn each_selected<'a>(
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

/// For `maxval` and `minval`.
fn extreme_text<'a>(Evaluated { intrinsic, array, mask, dim, .. }: Evaluated<'a>) -> Array<'a> {
    let (beats, start) = if intrinsic == Intrinsic::Maxval { (Op::Gt, 0) } else { (Op::Lt, 0xff) };
    array.derive(dim.map_or(Vec::new(), |dim| without(&array.extents, dim)), move |cx, array, outer| {
        let best = text::temporary(&mut cx.code, array.size.clone(), array.ty.kind());
        let [address, size] = best.clone().text();
        cx.code.run(Routine::Memset, [address, int32(start), size]);
        each_selected(cx, &array.extents, dim, outer, &mask, &mut |cx, indices| {
            let value = array.at(cx, indices);
            let is_better = arithmetic::binary(&mut cx.code, beats, value.clone(), best.clone());
            cx.when(is_better, |cx| text::store(&mut cx.code, best.clone(), value));
        });
        best
    })
}

/// The elements whose squares might overflow or underflow are combined by `hypot`, which is slow.
fn norm<'a>(Evaluated { ty, array, mask, dim, .. }: Evaluated<'a>) -> Array<'a> {
    array.derive(dim.map_or(Vec::new(), |dim| without(&array.extents, dim)), move |cx, array, outer| {
        let [squares, rest] = ["squares", "rest"].map(|name| cx.code.mutable(name, Expr::number(0, stored(ty))));
        let [least, most] = Real::range_for_squares(ty.kind()).map(|limit| Expr::real(limit, stored(ty)));
        each_selected(cx, &array.extents, dim, outer, &mask, &mut |cx, indices| {
            let element = array.at(cx, indices).word();
            let size = cx.code.freeze(Expr::math(Math::Fabs, [element]));
            let is_within = least.clone().binary(Op::Lt, size.clone()).and(size.clone().binary(Op::Lt, most.clone()));
            let square = (size.clone() * size.clone()).unary(Op::Parenthesised);
            cx.branch(
                is_within.or(size.clone().test(Op::Eq, 0)),
                |cx| cx.code.set(&squares, squares.load() + square),
                |cx| cx.code.set(&rest, Expr::math(Math::Hypot, [rest.load(), size.clone()])),
            );
        });
        let root = cx.code.freeze(Expr::math(Math::Sqrt, [squares.load()]));
        let both = Expr::math(Math::Hypot, [root.clone(), rest.load()]);
        Value::Plain(rest.load().test(Op::Eq, 0).conditional(root, both))
    })
}

pub fn reduction<'a>(cx: &mut Context<'a>, args: Evaluated<'a>) -> Array<'a> {
    if args.ty.is_character() {
        return extreme_text(args);
    }
    if args.intrinsic == Intrinsic::Norm2 {
        return norm(args);
    }
    let Evaluated { intrinsic, ty, array, second: other, mask, dim, .. } = args;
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
            cx.code.set(&total, total.load().binary(combine(operator), converted(term, ty)));
            is_empty.iter().for_each(|is_empty| cx.code.set(is_empty, false.into()));
        });
        Value::Plain(is_empty.map_or(total.load(), |is_empty| {
            is_empty.load().select(extreme_of_nothing(cx, operator, ty), total.load())
        }))
    })
}

/// Whether `maxloc` or `minloc` prefers `new` to `old`, the best so far.
fn replaces(cx: &mut Context, intrinsic: Intrinsic, [new, old]: [Value; 2], back: &Expr) -> Expr {
    let beats = if intrinsic == Intrinsic::Maxloc { Op::Gt } else { Op::Lt };
    if let Value::Text(..) = new {
        let order = text::compare(&mut cx.code, new, old);
        return order.clone().test(beats, 0).or(back.clone().and(order.test(Op::Eq, 0)));
    }
    let compare = |op: Op, a: &Expr, b: &Expr| Expr::Op(op, Ty::BOOL, vec![a.clone(), b.clone()]);
    let (new, old) = (new.word(), old.word());
    let replaces_nan = compare(Op::Ne, &old, &old).and(compare(Op::Eq, &new, &new).or(back.clone()));
    compare(beats, &new, &old).or(back.clone().and(compare(Op::Eq, &new, &old))).or(replaces_nan)
}

pub fn location<'a>(cx: &mut Context<'a>, args: Evaluated<'a>) -> Array<'a> {
    let Evaluated { intrinsic, ty, array, second: wanted, mask, back, dim, .. } = args;
    let extents = array.extents.clone();
    let search = move |cx: &mut Context<'a>, outer: &[Expr]| {
        let found: Vec<Place> = array.extents.iter().map(|_| cx.code.mutable("found", 0.into())).collect();
        let best = wanted.is_none().then(|| {
            let best = cx.code.temporary(array.ty, array.size.clone(), &[]);
            let zero = Expr::number(0, stored(array.ty));
            let start = if array.ty.is_plain() {
                Value::Plain(zero)
            } else {
                Value::Text(best.address(), 0.into(), array.ty.kind())
            };
            ownership::store_new(cx, &best, start);
            best
        });
        let takes_first = wanted.is_some() && back.as_int() == Some(0);
        let (depth, done) = (cx.code.depth(), takes_first.then(|| cx.code.function.new_label()));
        each_selected(cx, &array.extents, dim, outer, &mask, &mut |cx, indices| {
            let (value, is_first) =
                (array.at(cx, indices).map(|part| cx.code.freeze(part)), found[0].load().test(Op::Eq, 0));
            let is_better = match &best {
                Some(best) => is_first.or(replaces(cx, intrinsic, [value.clone(), best.load()], &back)),
                None => {
                    let wanted = wanted.as_ref().expect("it is required").at(cx, &[]);
                    arithmetic::binary(&mut cx.code, Op::Eq, value.clone(), wanted).and(is_first.or(back.clone()))
                }
            };
            cx.when(is_better, |cx| {
                found.iter().zip(indices).for_each(|(found, index)| cx.code.set(found, index.clone() + 1));
                if let Some(best) = &best {
                    ownership::store_new(cx, best, value);
                }
                done.into_iter().for_each(|done| cx.code.jump_out(depth, done));
            });
        });
        done.into_iter().for_each(|done| cx.code.emit(StmtKind::Label(done)));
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
