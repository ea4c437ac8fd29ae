//! Intrinsic functions that work along a dimension, which may be known only at run time.

use super::{elements, elements_or, word_or};
use crate::arrays::{self, Array, conformance};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, stored, text};
use crate::operand::Arguments;
use fortile_hir::{Expr, Op, Origin, Place};
use fortile_tree::{Intrinsic, Type};

/// The arguments of such a function, with defaults for those that are absent.
#[derive(Clone)]
pub struct Evaluated<'a> {
    pub intrinsic: Intrinsic,
    /// Of the result.
    pub ty: Type,
    pub array: Array<'a>,
    /// The value to find, the other vector, the shift, or the number of copies.
    pub second: Option<Array<'a>>,
    pub mask: Array<'a>,
    pub back: Expr,
    pub boundary: Option<Array<'a>>,
    /// Counted from zero.
    pub dim: Option<usize>,
}

type Function<'f, 'a> = &'f dyn Fn(&mut Context<'a>, Evaluated<'a>) -> Array<'a>;

pub fn inserted(indices: &[Expr], position: usize, index: Expr) -> Vec<Expr> {
    [&indices[..position], &[index], &indices[position..]].concat()
}

pub fn without(indices: &[Expr], position: usize) -> Vec<Expr> {
    if indices.is_empty() { Vec::new() } else { [&indices[..position], &indices[position + 1..]].concat() }
}

pub fn along<'a>(
    cx: &mut Context<'a>,
    mut args: Arguments<'a>,
    ty: Type,
    rank: usize,
    function: Function<'_, 'a>,
) -> Array<'a> {
    let (intrinsic, array) = (args.intrinsic, elements(cx, args.required(0)));
    let second = ["value", "vector_b", "shift", "ncopies"].into_iter().find_map(|name| args.named(name));
    let second = second.map(|second| elements(cx, second));
    let boundary = (intrinsic == Intrinsic::Eoshift).then(|| {
        let default = default_boundary(cx, &array);
        elements_or(cx, args.named("boundary"), default)
    });
    let dim = args.named("dim").map(|dim| word_or(cx, Some(dim), 1.into()));
    let all = arrays::broadcast(cx, Value::Plain(true.into()), Type::LOGICAL);
    let (mask, back) = (elements_or(cx, args.named("mask"), all), word_or(cx, args.named("back"), false.into()));
    let what = format!("the arguments of '{}'", intrinsic.name());
    for other in second.iter().filter(|_| intrinsic == Intrinsic::DotProduct).chain([&mask]) {
        conformance::check(cx, &what, &array.extents, &other.extents);
    }
    let choices = array.extents.len() + usize::from(intrinsic == Intrinsic::Spread);
    let known = dim.as_ref().map(|dim| dim.as_int().map_or(0, |dim| dim as usize - 1));
    let evaluated = Evaluated { intrinsic, ty, array, second, mask, back, boundary, dim: known };
    match dim.filter(|dim| dim.as_int().is_none() && choices > 1) {
        Some(dim) => along_any(cx, &evaluated, dim, choices, rank, function),
        None => function(cx, evaluated),
    }
}

fn default_boundary<'a>(cx: &mut Context<'a>, source: &Array<'a>) -> Array<'a> {
    let default = match source.ty {
        Type::Character(kind) => {
            let blanks = text::temporary(&mut cx.code, source.size.clone(), kind);
            text::fill_with_blanks(&mut cx.code, blanks.clone());
            blanks
        }
        Type::Derived(_) | Type::Class(_) => Value::Record(Expr::NULL),
        ty => Value::Plain(if ty.is_logical() { false.into() } else { Expr::number(0, stored(ty)) }),
    };
    arrays::broadcast(cx, default, source.ty)
}

/// Has a version for each value that `dim` may have.
fn along_any<'a>(
    cx: &mut Context<'a>,
    args: &Evaluated<'a>,
    dim: Expr,
    choices: usize,
    rank: usize,
    function: Function<'_, 'a>,
) -> Array<'a> {
    let dim = cx.code.freeze(dim);
    let is_wrong = dim.clone().test(Op::Lt, 1).or(dim.clone().test(Op::Gt, choices as i64));
    cx.when(is_wrong, |cx| cx.code.fatal(&format!("'dim' must lie between 1 and {choices}")));
    let base = cx.code.mutable("result", Expr::NULL);
    let extents: Vec<Place> = (0..rank).map(|_| cx.code.mutable("extent", 0.into())).collect();
    for choice in 0..choices {
        cx.provided(Some(dim.clone().test(Op::Eq, choice as i64 + 1)), |cx| {
            let array = function(cx, Evaluated { dim: Some(choice), ..args.clone() });
            let data = arrays::materialise(cx, &array);
            let values = [data.address()].into_iter().chain(data.extents());
            [&base].into_iter().chain(&extents).zip(values).for_each(|(place, value)| cx.code.set(place, value));
        });
    }
    let first = match args.ty {
        Type::Character(_) | Type::Class(_) => args.array.element_at(base.load(), Origin::Unknown),
        ty => Reference::scalar(base.load(), ty, cx.type_size(ty), Origin::Unknown),
    };
    Array::temporary(first.packed(extents.iter().map(|extent| (1.into(), extent.load()))))
}
