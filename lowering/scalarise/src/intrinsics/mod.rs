//! Intrinsic procedures, by family.

pub mod elemental;
mod inquiry;
mod rearranging;
mod reductions;
pub mod subroutines;

pub use reductions::{combine, identity};

use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value, converted, text};
use crate::storage::ownership;
use crate::values;
use fortile_hir::{Expr, Op, Origin, Place};
use fortile_tree::{self as tree, Intrinsic, Type};

/// The arguments of one reference, in the order of the intrinsic's dummies.
#[derive(Clone, Copy)]
struct Args<'a> {
    intrinsic: Intrinsic,
    all: &'a [Option<tree::Expr>],
    /// The value to take for a `dim` that is not constant, counted from zero.
    assumed_dim: usize,
}
impl<'a> Args<'a> {
    fn required(self, position: usize) -> &'a tree::Expr {
        self.all[position].as_ref().expect("the front end checks that it is given")
    }

    fn named(self, name: &str) -> Option<&'a tree::Expr> {
        self.all[self.intrinsic.position(name)?].as_ref()
    }

    /// Counted from zero.
    fn dim(self) -> Option<usize> {
        self.named("dim").map(|dim| dim.as_integer().map_or(self.assumed_dim, |dim| dim as usize - 1))
    }
}

fn inserted(indices: &[Expr], position: usize, index: Expr) -> Vec<Expr> {
    [&indices[..position], &[index], &indices[position..]].concat()
}

fn without(indices: &[Expr], position: usize) -> Vec<Expr> {
    if indices.is_empty() { Vec::new() } else { [&indices[..position], &indices[position + 1..]].concat() }
}

pub fn scalar<'a>(
    cx: &mut Context<'a>,
    intrinsic: Intrinsic,
    all: &'a [Option<tree::Expr>],
    expr: &'a tree::Expr,
) -> Value {
    array(cx, intrinsic, all, expr).at(cx, &[])
}

/// Any intrinsic function that is not elemental.
pub fn array<'a>(
    cx: &mut Context<'a>,
    intrinsic: Intrinsic,
    all: &'a [Option<tree::Expr>],
    expr: &'a tree::Expr,
) -> Array<'a> {
    let args = Args { intrinsic, all, assumed_dim: 0 };
    let choices = all.first().and_then(Option::as_ref).map_or(0, |array| array.rank)
        + usize::from(intrinsic == Intrinsic::Spread);
    match args.named("dim").filter(|dim| dim.as_integer().is_none() && intrinsic.category() != tree::Category::Inquiry)
    {
        Some(dim) if choices > 1 => along_any_dimension(cx, args, dim, choices, expr),
        _ => along_known_dimension(cx, args, expr),
    }
}

/// Has a version for each value that `dim` may have.
fn along_any_dimension<'a>(
    cx: &mut Context<'a>,
    args: Args<'a>,
    dim: &'a tree::Expr,
    choices: usize,
    expr: &'a tree::Expr,
) -> Array<'a> {
    let dim = values::index(cx, dim);
    let dim = cx.code.freeze(dim);
    let is_wrong = dim.clone().test(Op::Lt, 1).or(dim.clone().test(Op::Gt, choices as i64));
    cx.when(is_wrong, |cx| cx.code.fatal(&format!("'dim' must lie between 1 and {choices}")));
    let [base, size] = [Expr::NULL, 0.into()].map(|start| cx.code.mutable("result", start));
    let extents: Vec<Place> = (0..expr.rank).map(|_| cx.code.mutable("extent", 0.into())).collect();
    for assumed_dim in 0..choices {
        cx.provided(Some(dim.clone().test(Op::Eq, assumed_dim as i64 + 1)), |cx| {
            let array = along_known_dimension(cx, Args { assumed_dim, ..args }, expr);
            let data = arrays::materialise(cx, &array);
            let values = [data.address(), data.size.clone()].into_iter().chain(data.extents());
            [&base, &size].into_iter().chain(&extents).zip(values).for_each(|(place, value)| cx.code.set(place, value));
        });
    }
    let size = if expr.ty == Type::Character { size.load() } else { cx.type_size(expr.ty) };
    let first = Reference::scalar(base.load(), expr.ty, size, Origin::Unknown);
    Array::of(first.packed(extents.iter().map(|extent| (1.into(), extent.load()))))
}

fn along_known_dimension<'a>(cx: &mut Context<'a>, args: Args<'a>, expr: &'a tree::Expr) -> Array<'a> {
    use Intrinsic::*;
    let value = match args.intrinsic {
        All | Any | Count | Iall | Iany | Iparity | Maxval | Minval | Norm2 | Parity | Product | Sum | DotProduct => {
            return reductions::reduction(cx, args, expr.ty);
        }
        Findloc | Maxloc | Minloc => return reductions::location(cx, args, expr.ty),
        Matmul => return reductions::matmul(cx, args, expr.ty),
        Cshift | Eoshift => return rearranging::shifted(cx, args),
        Pack => return rearranging::pack(cx, args),
        Unpack => return rearranging::unpack(cx, args),
        Reshape => return rearranging::reshape(cx, args, expr.rank),
        Spread => return rearranging::spread(cx, args),
        Transfer => return rearranging::transfer_bits(cx, args, expr),
        Transpose => return rearranging::transpose(cx, args),
        Lbound | Ubound | Shape | Size => return inquiry::bounds(cx, args, expr),
        Repeat => {
            let (text, count) = (values::evaluate(cx, args.required(0)), values::index(cx, args.required(1)));
            text::repeat(&mut cx.code, text, count)
        }
        Trim => {
            let text = values::evaluate(cx, args.required(0));
            Value::Text(text.clone().word(), text::trimmed_length(&mut cx.code, text))
        }
        _ => inquiry::scalar(cx, args, expr),
    };
    arrays::broadcast(cx, value, expr.ty)
}

/// A vector of a few known values.
fn vector_of<'a>(cx: &mut Context<'a>, values: Vec<Expr>, ty: Type) -> Array<'a> {
    let list = cx.code.temporary(ty, cx.type_size(ty), &[(values.len() as i64).into()]);
    (0..)
        .zip(values)
        .for_each(|(position, value)| ownership::store(cx, &list.element(&[position.into()]), Value::Plain(value)));
    Array::of(list)
}

/// An optional argument, with `default` in the place of one that is absent.
fn optional_argument<'a>(cx: &mut Context<'a>, arg: Option<&'a tree::Expr>, default: Expr, ty: Type) -> Array<'a> {
    let default = arrays::broadcast(cx, Value::Plain(converted(default, arg.map_or(ty, |arg| arg.ty))), ty);
    arg.map_or(default.clone(), |arg| arrays::given_or(cx, arg, default))
}
