//! `reduce`, which combines elements with a function of the program.

use super::dimensions::{self, Evaluated, without};
use super::reductions::each_selected;
use crate::arrays::{self, Array, Given};
use crate::calls::{self, Called};
use crate::context::Context;
use crate::emit::Flow;
use crate::operand::Arguments;
use crate::storage::ownership;
use fortile_tree::Type;

/// The elements are always taken in order, so `ordered` changes nothing.
pub fn lower<'a>(cx: &mut Context<'a>, mut args: Arguments<'a>, ty: Type, rank: usize) -> Array<'a> {
    let operation = Called::of_reduction(cx, args.required(1));
    let identity = args.named("identity").map(|identity| arrays::optional(cx, identity));
    dimensions::along(cx, args, ty, rank, &|cx, args| reduced(cx, &args, &operation, identity.as_ref()))
}

fn reduced<'a>(
    cx: &mut Context<'a>,
    args: &Evaluated<'a>,
    operation: &Called<'a>,
    identity: Option<&Given<'a>>,
) -> Array<'a> {
    let Evaluated { ty, array, mask, dim, .. } = args;
    let extents = dim.map_or(Vec::new(), |dim| without(&array.extents, dim));
    let result = cx.code.temporary(*ty, array.size.clone(), &extents);
    ownership::initialise(cx, &result);
    cx.defer(|cx| ownership::destroy(cx, &result));
    cx.each(&extents, &mut |cx, outer| {
        let (total, is_empty) = (result.element(outer), cx.code.mutable("empty", true.into()));
        each_selected(cx, &array.extents, *dim, outer, mask, &mut |cx, indices| {
            let value = array.at(cx, indices);
            let next = arrays::broadcast(cx, value, *ty);
            let next = arrays::materialise(cx, &next);
            cx.branch(
                is_empty.load(),
                |cx| ownership::store(cx, &total, next.load()),
                |cx| {
                    let combined = calls::combined(cx, operation, [total.clone(), next.clone()]);
                    ownership::store(cx, &total, combined);
                },
            );
            cx.code.set(&is_empty, false.into());
        });
        let has_identity = identity.map_or(false.into(), |given| given.presence.clone().unwrap_or(true.into()));
        cx.when(is_empty.load().and(!has_identity), |cx| cx.code.fatal("'reduce' has no elements and no identity"));
        if let Some(identity) = identity {
            cx.when(is_empty.load(), |cx| {
                let value = identity.array.at(cx, &[]);
                ownership::store(cx, &total, value);
            });
        }
    });
    Array::temporary(result)
}
