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
}

impl<'a> Args<'a> {
    fn required(self, position: usize) -> &'a sema::Expr {
        self.all[position].as_ref().expect("the front end checks that it is given")
    }

    fn named(self, name: &str) -> Option<&'a sema::Expr> {
        self.all[self.intrinsic.position(name)?].as_ref()
    }

    /// Counted from zero. Only for a vector may it be unknown at compile time.
    fn dim(self) -> Option<usize> {
        self.named("dim").map(|dim| dim.as_integer().map_or(0, |dim| dim as usize - 1))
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
        use Intrinsic::*;
        let args = Args { intrinsic, all };
        let value = match intrinsic {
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
