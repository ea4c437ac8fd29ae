//! Gives values of parameterised types their lengths, and the components whose sizes depend on those.

use super::names::Binding;
use super::{designators, images, ownership, variables};
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::{Flow, Reference, Value};
use crate::operand::Operand;
use crate::values;
use fortile_hir::{Expr, Op, Origin};
use fortile_tree::{Attrs, Length, Symbol, SymbolId};

/// The components that hold the length parameters of a scalar, in order.
fn holders(cx: &mut Context, record: &Reference) -> Vec<Reference> {
    let (program, mut found) = (cx.program, Vec::new());
    for &id in program
        .components(record.ty)
        .iter()
        .filter(|&&id| program.symbols[id].has(Attrs::PARENT | Attrs::LENGTH_PARAMETER))
    {
        let component = designators::component(cx, record, id).data();
        found.extend(if component.ty.is_object() { holders(cx, &component) } else { vec![component] });
    }
    let name_order = order_of_holders(cx, record);
    name_order.into_iter().map(|position| found[position].clone()).collect()
}

/// The parameters are listed in an order of their own, and not that of their declarations.
fn order_of_holders(cx: &Context, record: &Reference) -> Vec<usize> {
    let (program, lineage) = (cx.program, record.ty.derived().into_iter().flat_map(|ty| cx.program.lineage(ty)));
    let components = lineage.collect::<Vec<_>>().into_iter().rev().flat_map(|ty| &program.types[ty].components);
    let held: Vec<&Symbol> =
        components.map(|&id| &program.symbols[id]).filter(|own| own.has(Attrs::LENGTH_PARAMETER)).collect();
    let position = |&id: &SymbolId| held.iter().position(|own| own.name == program.symbols[id].name);
    program.length_parameters(record.ty).iter().filter_map(position).collect()
}

/// The value of a component that holds one, which is the same in each element.
pub fn value_in(cx: &mut Context, holder: &Reference) -> Expr {
    let is_empty = holder.extents().into_iter().fold(false.into(), |any: Expr, extent| any.or(extent.test(Op::Eq, 0)));
    cx.when(is_empty, |cx| cx.code.fatal("an empty array does not keep the length parameters of its type"));
    holder.place().load()
}

/// What the elements of `data` have now. For an empty array, they are zero.
pub fn current(cx: &mut Context, data: &Reference) -> Vec<Expr> {
    let first = data.another_at(data.address(), data.origin);
    let read = |holder: Reference| {
        data.bytes().is_nonzero().conditional(holder.place().load(), Expr::number(0, holder.place().ty()))
    };
    holders(cx, &first)
        .into_iter()
        .map(read)
        .collect::<Vec<_>>()
        .into_iter()
        .map(|value| cx.code.freeze(value))
        .collect()
}

/// Completes a new variable or component, which has its default value, by its declaration.
pub fn establish_declared<'a>(cx: &mut Context<'a>, symbol: &'a Symbol, data: &Reference) {
    if cx.program.has_lengths(data.ty) {
        let written = symbol.length.all().iter().filter_map(Length::given);
        let lengths: Vec<Expr> = written.map(|length| values::index(cx, Operand::of(length))).collect();
        establish(cx, data, &lengths);
    }
}

/// Completes what has just its default value.
pub fn establish(cx: &mut Context, data: &Reference, lengths: &[Expr]) {
    if !cx.program.has_lengths(data.ty) {
        return;
    }
    let lengths: Vec<Expr> = lengths.iter().map(|length| cx.code.freeze(length.clone())).collect();
    cx.each(&data.extents(), &mut |cx, indices| {
        let record = data.element(indices);
        for (holder, length) in holders(cx, &record).iter().zip(&lengths) {
            ownership::store(cx, holder, Value::Plain(length.clone()));
        }
        cx.program.components(data.ty).iter().for_each(|&id| establish_component(cx, &record, id));
    });
}

/// The record has its lengths.
pub fn establish_component(cx: &mut Context, record: &Reference, id: SymbolId) {
    let symbol = cx.symbol(id);
    if !cx.program.has_lengths(record.ty) || (symbol.has(Attrs::INDIRECT) && symbol.automatic.is_none()) {
        return;
    }
    cx.rebinding(|cx| {
        let holders = holders(cx, record).into_iter().map(Binding::Direct);
        cx.names.bind_all(cx.program.length_parameters(record.ty).iter().copied().zip(holders));
        match (designators::component(cx, record, id), symbol.automatic.map(|declared| cx.symbol(declared))) {
            (Binding::Indirect(slot), Some(declared)) => {
                let layout = variables::laid_over(cx, declared, Expr::NULL, None, Origin::Unknown).data();
                let data = Reference {
                    base: cx.code.malloc(layout.bytes()),
                    origin: slot.origin,
                    always_exists: false,
                    ..layout
                };
                if let Some(value) = &declared.initial {
                    let value = images::constant_object(cx, value, data.ty);
                    arrays::fill(cx, &data, &Array::of(value));
                } else {
                    ownership::initialise(cx, &data);
                    establish_declared(cx, declared, &data);
                }
                cx.code.point(&slot, data);
            }
            (component, _) => establish_declared(cx, symbol, &component.data()),
        }
    });
}
