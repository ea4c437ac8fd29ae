//! Intrinsic functions that move elements about.

use super::{Args, inserted, without};
use crate::*;

impl<'a> Lowering<'a> {
    pub(super) fn transpose(&mut self, args: Args<'a>) -> Array<'a> {
        let reversed = |pair: &[Expr]| vec![pair[1].clone(), pair[0].clone()];
        let matrix = self.array(args.required(0));
        matrix.derive(reversed(&matrix.extents), move |this, matrix, indices| matrix.at(this, &reversed(indices)))
    }

    pub(super) fn spread(&mut self, args: Args<'a>) -> Array<'a> {
        let (source, dim, copies) =
            (self.array(args.required(0)), args.dim().unwrap_or(0), self.index(args.required(2)).max(0.into()));
        source.derive(inserted(&source.extents, dim, self.stable(copies)), move |this, source, indices| {
            source.at(this, &without(indices, dim))
        })
    }

    pub(super) fn shifted(&mut self, args: Args<'a>) -> Array<'a> {
        let (source, shift, dim) =
            (self.array(args.required(0)), self.array(args.required(1)), args.dim().unwrap_or(0));
        let (source, shift) = (
            Array::of(self.in_memory(&source)),
            if shift.extents.is_empty() { shift } else { Array::of(self.in_memory(&shift)) },
        );
        let boundary = (args.intrinsic == Intrinsic::Eoshift).then(|| self.boundary(args.named("boundary"), &source));
        source.derive(source.extents.clone(), move |this, source, indices| {
            let (line, extent) = (without(indices, dim), source.extents[dim].clone());
            let shift = shift.at(this, &line).word().convert(Ty::I64);
            let Some(boundary) = &boundary else {
                let index = this.freeze(indices[dim].clone() + shift.binary(Op::Rem, extent.clone()));
                let wrap = index.clone().test(Op::Lt, 0).select(
                    extent.clone(),
                    index.clone().binary(Op::Ge, extent.clone()).select(Expr::from(0) - extent, 0.into()),
                );
                return source.at(this, &inserted(&line, dim, index + wrap));
            };
            let index = indices[dim].clone() + shift;
            let is_inside = index.clone().test(Op::Ge, 0).and(index.clone().binary(Op::Lt, extent));
            let mut outside = Some(boundary.at(this, &line).word());
            source.at(this, &inserted(&line, dim, index)).map(|inside| {
                outside.take().map_or(inside.clone(), |outside| is_inside.clone().conditional(inside, outside))
            })
        })
    }

    fn boundary(&mut self, given: Option<&'a sema::Expr>, source: &Array<'a>) -> Array<'a> {
        let default = match source.ty {
            Type::Character => {
                let [blanks, length] = self.new_text(source.size.clone());
                self.store_text(blanks.clone(), length.clone(), Value::Text(blanks.clone(), 0.into()));
                Value::Text(blanks, length)
            }
            ty => Value::Plain(if ty.is_logical() { false.into() } else { Expr::number(0, stored(ty)) }),
        };
        let default = self.broadcast(default, source.ty);
        given.map_or(default.clone(), |given| {
            if source.ty.is_plain() { self.given_or(given, default) } else { self.array(given) }
        })
    }

    pub(super) fn pack(&mut self, args: Args<'a>) -> Array<'a> {
        let (source, mask, vector) = (
            self.array(args.required(0)),
            self.array(args.required(1)),
            args.named("vector").map(|vector| self.array(vector)),
        );
        let room = vector.as_ref().map_or(product(&source.extents), |vector| vector.extents[0].clone());
        let (result, count) = (
            self.temporary(source.ty, source.size.clone(), std::slice::from_ref(&room)),
            self.mutable("count", 0.into()),
        );
        let append = |this: &mut Self, value: Value| {
            this.store_new(&result.element(&[count.load()]), value);
            this.set(&count, count.load() + 1);
        };
        self.each(&source.extents, &mut |this, indices| {
            let holds = mask.at(this, indices).word();
            this.when(holds, |this| {
                let value = source.at(this, indices);
                append(this, value);
            });
        });
        if let Some(vector) = vector {
            self.times(room - count.load(), |this, _| {
                let value = vector.at(this, &[count.load()]);
                append(this, value);
            });
        }
        let result = Reference { dims: Vec::new(), ..result.clone() }.packed([(1.into(), count.load())]);
        self.defer(|this| this.destroy(&result));
        Array::of(result)
    }

    pub(super) fn unpack(&mut self, args: Args<'a>) -> Array<'a> {
        let [vector, mask, field] = [0, 1, 2].map(|position| self.array(args.required(position)));
        let (result, next) =
            (self.temporary(vector.ty, vector.size.clone(), &mask.extents), self.mutable("next", 0.into()));
        self.each(&mask.extents, &mut |this, indices| {
            let take = |this: &mut Self, from: &Array<'a>, at: &[Expr]| {
                let value = from.at(this, at);
                this.store_new(&result.element(indices), value);
            };
            let from_vector = |this: &mut Self| {
                take(this, &vector, &[next.load()]);
                this.set(&next, next.load() + 1);
            };
            let holds = mask.at(this, indices).word();
            this.branch(holds, from_vector, |this| take(this, &field, indices));
        });
        self.defer(|this| this.destroy(&result));
        Array::of(result)
    }

    pub fn components_of(&mut self, vector: &'a sema::Expr, count: usize) -> Vec<Expr> {
        let vector = self.array(vector);
        let component = |position: i64| {
            let value = vector.at(self, &[position.into()]).word().convert(Ty::I64);
            self.freeze(value)
        };
        (0..count as i64).map(component).collect()
    }

    pub(super) fn reshape(&mut self, args: Args<'a>, rank: usize) -> Array<'a> {
        let (source, extents) = (self.array(args.required(0)), self.components_of(args.required(1), rank));
        let order = args
            .named("order")
            .map_or((1..=rank as i64).map(Expr::from).collect(), |order| self.components_of(order, rank));
        let (flat, pad) =
            (self.flattened(&source), args.named("pad").map(|pad| self.array(pad)).map(|pad| self.flattened(&pad)));
        if pad.is_none() && args.named("order").is_none() {
            return Array::of(
                Reference { dims: Vec::new(), ..flat }.packed(extents.into_iter().map(|extent| (1.into(), extent))),
            );
        }
        source.derive(extents.clone(), move |_, _, indices| {
            let pick = |dim: &Expr, from: &[Expr]| {
                (1..)
                    .zip(from)
                    .fold(0.into(), |other, (number, one)| dim.clone().test(Op::Eq, number).select(one.clone(), other))
            };
            let position =
                order.iter().rev().fold(Expr::from(0), |outer, dim| outer * pick(dim, &extents) + pick(dim, indices));
            let mut address = flat.element(std::slice::from_ref(&position)).address();
            if let Some(pad) = &pad {
                let beyond = position - flat.extents().remove(0);
                address = beyond
                    .clone()
                    .test(Op::Lt, 0)
                    .conditional(address, pad.element(&[beyond.binary(Op::Rem, pad.extents().remove(0))]).address());
            }
            Reference::scalar(address, flat.ty, flat.size.clone(), Origin::Unknown).load()
        })
    }

    pub(super) fn transfer_bits(&mut self, args: Args<'a>, expr: &'a sema::Expr) -> Array<'a> {
        let (source, size) = (self.reference(args.required(0)), self.element_size(args.required(1)));
        let source = self.flattened(&Array::of(source));
        let count = match args.named("size") {
            Some(count) => self.index(count).max(0.into()),
            None => (source.bytes() + size.clone() - 1).binary(Op::Div, size.clone().max(1.into())),
        };
        let result = self.temporary(expr.ty, size, &vec![count; expr.rank]);
        self.run(Routine::Memset, [result.address(), int32(0), result.bytes()]);
        self.copy_bytes(result.address(), source.address(), result.bytes().min(source.bytes()));
        Array::of(result)
    }
}
