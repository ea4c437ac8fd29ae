//! Intrinsic procedures, by family.

mod elemental;
mod inquiry;
mod rearranging;
mod reductions;
mod subroutines;

pub use reductions::{combine, identity};

use crate::*;

/// The arguments of one reference, in the order of the intrinsic's dummies.
#[derive(Clone, Copy)]
struct Args<'a> {
    intrinsic: Intrinsic,
    all: &'a [Option<sema::Expr>],
    /// The value to take for a `dim` that is not constant, counted from zero.
    assumed_dim: usize,
}
impl<'a> Args<'a> {
    fn required(self, position: usize) -> &'a sema::Expr {
        self.all[position].as_ref().expect("the front end checks that it is given")
    }

    fn named(self, name: &str) -> Option<&'a sema::Expr> {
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

impl<'a> Lowering<'a> {
    pub fn scalar_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        all: &'a [Option<sema::Expr>],
        expr: &'a sema::Expr,
    ) -> Value {
        self.array_intrinsic(intrinsic, all, expr).at(self, &[])
    }

    /// Any intrinsic function that is not elemental.
    pub fn array_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        all: &'a [Option<sema::Expr>],
        expr: &'a sema::Expr,
    ) -> Array<'a> {
        let args = Args { intrinsic, all, assumed_dim: 0 };
        let choices = all.first().and_then(Option::as_ref).map_or(0, |array| array.rank)
            + usize::from(intrinsic == Intrinsic::Spread);
        match args
            .named("dim")
            .filter(|dim| dim.as_integer().is_none() && intrinsic.category() != sema::Category::Inquiry)
        {
            Some(dim) if choices > 1 => self.along_any_dimension(args, dim, choices, expr),
            _ => self.along_known_dimension(args, expr),
        }
    }

    /// Has a version for each value that `dim` may have.
    fn along_any_dimension(
        &mut self,
        args: Args<'a>,
        dim: &'a sema::Expr,
        choices: usize,
        expr: &'a sema::Expr,
    ) -> Array<'a> {
        let dim = self.index(dim);
        let dim = self.freeze(dim);
        let is_wrong = dim.clone().test(Op::Lt, 1).or(dim.clone().test(Op::Gt, choices as i64));
        self.when(is_wrong, |this| this.fatal(&format!("'dim' must lie between 1 and {choices}")));
        let [base, size] = [Expr::NULL, 0.into()].map(|start| self.mutable("result", start));
        let extents: Vec<Place> = (0..expr.rank).map(|_| self.mutable("extent", 0.into())).collect();
        for assumed_dim in 0..choices {
            self.provided(Some(dim.clone().test(Op::Eq, assumed_dim as i64 + 1)), |this| {
                let array = this.along_known_dimension(Args { assumed_dim, ..args }, expr);
                let data = this.materialise(&array);
                let values = [data.address(), data.size.clone()].into_iter().chain(data.extents());
                [&base, &size]
                    .into_iter()
                    .chain(&extents)
                    .zip(values)
                    .for_each(|(place, value)| this.set(place, value));
            });
        }
        let size = if expr.ty == Type::Character { size.load() } else { self.type_size(expr.ty) };
        let first = Reference::scalar(base.load(), expr.ty, size, Origin::Unknown);
        Array::of(first.packed(extents.iter().map(|extent| (1.into(), extent.load()))))
    }

    fn along_known_dimension(&mut self, args: Args<'a>, expr: &'a sema::Expr) -> Array<'a> {
        use Intrinsic::*;
        let value = match args.intrinsic {
            All | Any | Count | Iall | Iany | Iparity | Maxval | Minval | Norm2 | Parity | Product | Sum
            | DotProduct => return self.reduction(args, expr.ty),
            Findloc | Maxloc | Minloc => return self.location(args, expr.ty),
            Matmul => return self.matmul(args, expr.ty),
            Cshift | Eoshift => return self.shifted(args),
            Pack => return self.pack(args),
            Unpack => return self.unpack(args),
            Reshape => return self.reshape(args, expr.rank),
            Spread => return self.spread(args),
            Transfer => return self.transfer_bits(args, expr),
            Transpose => return self.transpose(args),
            Lbound | Ubound | Shape | Size => return self.bounds_inquiry(args, expr),
            Repeat => {
                let (text, count) = (self.value(args.required(0)), self.index(args.required(1)));
                self.repeat_text(text, count)
            }
            Trim => {
                let text = self.value(args.required(0));
                Value::Text(text.clone().word(), self.trimmed_length(text))
            }
            _ => self.inquiry(args, expr),
        };
        self.broadcast(value, expr.ty)
    }

    /// A vector of a few known values.
    fn listed(&mut self, values: Vec<Expr>, ty: Type) -> Array<'a> {
        let list = self.temporary(ty, self.type_size(ty), &[(values.len() as i64).into()]);
        (0..)
            .zip(values)
            .for_each(|(position, value)| self.store(&list.element(&[position.into()]), Value::Plain(value)));
        Array::of(list)
    }

    /// An optional argument, with `default` in the place of one that is absent.
    fn optional(&mut self, arg: Option<&'a sema::Expr>, default: Expr, ty: Type) -> Array<'a> {
        let default = self.broadcast(Value::Plain(values::converted(default, arg.map_or(ty, |arg| arg.ty))), ty);
        arg.map_or(default.clone(), |arg| self.given_or(arg, default))
    }
}
