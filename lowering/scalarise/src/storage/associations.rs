//! The names of `associate`, which in `select type` and `select rank` are narrower than their selectors.

use super::names::Binding;
use super::{designators, variables};
use crate::context::Context;
use crate::emit::{Dim, Reference, Slot};
use crate::operand::Operand;
use fortile_tree::{ANY_RANK, Attrs, Symbol, SymbolId, Type};

pub fn bind<'a>(cx: &mut Context<'a>, name: SymbolId, selector: Operand<'a>) {
    let symbol = cx.symbol(name);
    if symbol.has(Attrs::READ_ONLY) {
        return variables::bind_value(cx, name, selector);
    }
    if symbol.has(Attrs::INDIRECT) {
        let slot = Slot { rank: symbol.shape.rank(), ..designators::slot(cx, selector) };
        return cx.names.bind(name, Binding::Indirect(slot));
    }
    let data = with_rank_of(symbol, designators::with_bounds(cx, selector));
    let data = with_type(cx, symbol.data_type(), data);
    let whole = cx.code.pin(data);
    cx.names.bind(name, Binding::Direct(whole));
}

fn with_rank_of(name: &Symbol, mut data: Reference) -> Reference {
    if data.assumed_rank.is_none() || name.shape.rank() == ANY_RANK {
        return data;
    }
    data.dims.truncate(name.shape.rank());
    data.is_packed |= data.dims.is_empty();
    if name.shape.is_assumed_size() {
        (data.dims, data.is_packed) = (vec![Dim::whole(1.into(), (-1).into(), data.size.clone())], true);
    }
    Reference { assumed_rank: None, ..data }
}

/// The dynamic type is known to be `ty`, or an extension of it if that is polymorphic.
fn with_type(cx: &Context, ty: Type, mut data: Reference) -> Reference {
    if data.ty.is_polymorphic() && !ty.is_polymorphic() {
        data.dynamic = None;
        if !ty.is_character() {
            data.size = cx.type_size(ty);
        }
        if let Some(first) = data.dims.first_mut().filter(|_| data.is_packed) {
            first.stride = data.size.clone();
        }
    }
    Reference { ty, ..data }
}
