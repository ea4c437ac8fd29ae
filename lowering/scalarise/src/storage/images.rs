//! Values that are known at compile time, as data in the object.

use super::statics;
use crate::calls::callees;
use crate::context::Context;
use crate::emit::{Flow, Reference, int32};
use fortile_hir::{Expr, Routine};
use fortile_tree::{Address, Constant, Fill, Image, Type};

pub fn addresses(cx: &mut Context, image: &Image) -> Vec<(u64, Expr)> {
    let resolve = |&(position, address): &(u64, Address)| {
        let value = match address {
            Address::Procedure(id) => callees::procedure_address(cx, id),
            Address::Data(id, offset) => {
                let symbol = cx.symbol(id);
                let area = symbol.area.expect("an initial target is saved");
                statics::address(cx, area).offset(symbol.offset as i64 + offset)
            }
            Address::TypeInfo(ty) => cx.code.module.type_info(ty),
        };
        (position, value)
    };
    image.addresses.iter().map(resolve).collect()
}

/// The address of the image.
pub fn constant(cx: &mut Context, image: &Image) -> Expr {
    let addresses = addresses(cx, image);
    cx.code.module.constant_with(image.bytes.clone(), addresses)
}

pub fn constant_object(cx: &mut Context, value: &Constant, ty: Type) -> Reference {
    let size = cx.type_size(ty) * if ty.is_character() { value.length().unwrap_or(0) as i64 } else { 1 };
    let first = Reference::scalar(constant(cx, &cx.program.image(value, ty)), ty, size, cx.code.origins.fresh());
    first.packed(value.extents().iter().map(|&extent| (1.into(), extent.into())))
}

/// The offsets of the fills count from `base`.
pub fn store(cx: &mut Context, base: Expr, fills: &[Fill]) {
    for fill in fills {
        let (counts, strides): (Vec<Expr>, Vec<i64>) =
            fill.repeats.iter().map(|repeat| (Expr::from(repeat.count as i64), repeat.stride as i64)).unzip();
        cx.each(&counts, &mut |cx, indices| {
            let offset =
                indices.iter().zip(&strides).fold(Expr::from(0), |sum, (index, &stride)| sum + index.clone() * stride);
            store_run(cx, base.clone().offset(offset + fill.offset as i64), fill);
        });
    }
}

fn store_run(cx: &mut Context, start: Expr, Fill { value, count, .. }: &Fill) {
    let (size, count) = (value.bytes.len() as i64, *count as i64);
    if value.is_zero() {
        return cx.code.run(Routine::Memset, [start, int32(0), (size * count).into()]);
    }
    let value = constant(cx, value);
    if count == 1 {
        return cx.code.copy_bytes(start, value, size.into());
    }
    cx.times(count.into(), |cx, copy| cx.code.copy_bytes(start.offset(copy * size), value, size.into()));
}
