//! Lowers a callee's body with its dummies bound to the caller's data.

use super::versions;
use crate::calls::{Actual, callees};
use crate::context::Context;
use crate::emit::{Dim, Flow, Reference, stored};
use crate::operand::Operand;
use crate::storage::{Binding, designators, variables};
use crate::{jumps, omp, statements, values};
use fortile_hir::{self as hir, Expr, Place, edit};
use fortile_tree::{Attrs, Procedure, Shape, Symbol, SymbolId};
use std::collections::HashMap;

/// A section of the caller's, which the callee reaches as a whole array at `base`.
struct View {
    base: Expr,
    strides: Vec<Expr>,
    section: Reference,
}

/// `name` is the symbol that is called. Returns the result of a function.
pub fn expand<'a>(
    cx: &mut Context<'a>,
    name: SymbolId,
    callee: &'a Procedure,
    actuals: Vec<Actual<'a>>,
) -> Option<Binding> {
    let symbol = cx.symbol(callee.symbol);
    let signature = symbol.signature.as_deref().expect("only such are chosen");
    let mut given: HashMap<SymbolId, Reference> = HashMap::new();
    for (&dummy, actual) in signature.dummies.iter().zip(actuals) {
        given.insert(dummy, located(cx, cx.symbol(dummy), actual));
    }
    let result = signature.result.map(|id| (id, cx.code.variable("result", stored(cx.symbol(id).data_type()))));
    let mut variables = callee.variables.clone();
    variables.extend(signature.dummies.iter().chain(&signature.result).filter(|id| !callee.variables.contains(id)));

    let (site, known) = (cx.code.site, cx.code.function.inlined.len());
    let (was_under_way, mut views) = (std::mem::replace(&mut cx.inlining.is_under_way, true), Vec::new());
    let mut block = cx.capture(|cx| {
        cx.body(|cx| {
            if symbol.has(Attrs::INTERNAL) {
                cx.names = (*cx.inlining.host_names).clone();
            }
            cx.omp = omp::State::for_body(&callee.body);
            jumps::scope(cx, &callee.body, |cx| {
                variables::declare(cx, &variables, &mut |cx, id| {
                    given.remove(&id).map(|data| bind(cx, id, data, &mut views)).is_some()
                });
                statements::block(cx, &callee.body);
                if let Some((id, copy)) = &result {
                    let value = variables::lookup(cx, *id).data().place().load();
                    cx.code.set(copy, value);
                }
            });
        })
    });
    cx.inlining.is_under_way = was_under_way;
    if !views.is_empty() {
        edit::change_places(&mut block, &mut |place| views.iter().for_each(|view| view.see_through(place)));
    }
    hir::jumps::drop_unused_labels(&mut block);
    // A module file is no place to send a user to.
    if cx.program.twins.contains_key(&name) {
        versions::require(cx, name, callee.symbol);
        block.iter_mut().for_each(|statement| statement.walk_mut(&mut |inner| inner.site = site));
        cx.code.function.inlined[known..].iter_mut().for_each(|inner| inner.0 = site);
    }
    cx.code.extend(block);
    let inlined = (site, callees::function_id(cx, name));
    cx.code.function.inlined.push(inlined);
    result.map(|(id, copy)| Binding::Direct(Reference::to_register(&copy, cx.symbol(id).data_type())))
}

fn located<'a>(cx: &mut Context<'a>, dummy: &Symbol, actual: Actual<'a>) -> Reference {
    let value = match actual {
        Actual::Written(operand) if operand.root().is_none() || (dummy.has(Attrs::VALUE) && operand.rank == 0) => {
            values::plain(cx, operand).convert(stored(dummy.data_type()))
        }
        Actual::Written(operand) => {
            let data = designators::reference(cx, operand);
            return cx.code.pin(data);
        }
        Actual::Located(binding, _) if dummy.has(Attrs::VALUE) => binding.data().place().load(),
        Actual::Located(binding, _) => return cx.code.pin(binding.data()),
        Actual::Absent | Actual::Result(_) => unreachable!("no such call is chosen"),
    };
    Reference::to_register(&cx.code.mutable(&dummy.name, value), dummy.data_type())
}

fn bind(cx: &mut Context, id: SymbolId, data: Reference, views: &mut Vec<View>) {
    let dummy = cx.symbol(id);
    let bounds = match &dummy.shape {
        Shape::Open(lowers) => {
            let lowers = lowers.iter().map(|lower| values::index(cx, Operand::of(lower)));
            lowers.zip(data.extents()).collect()
        }
        Shape::Explicit(_) => variables::explicit_bounds(cx, dummy),
        Shape::Scalar | Shape::AssumedRank => return cx.names.bind(id, Binding::Direct(data)),
    };
    let first = Reference { is_volatile: data.is_volatile, ..data.another_at(data.address(), data.origin) };
    let is_section = matches!(dummy.shape, Shape::Open(_)) || (bounds.len() == 1 && data.rank() == 1);
    if !is_section {
        let whole = cx.code.pin(first.packed(bounds));
        return cx.names.bind(id, Binding::Direct(whole));
    }
    let dims =
        bounds.into_iter().zip(data.strides()).map(|((lower, extent), stride)| Dim::whole(lower, extent, stride));
    // The base is a variable that nothing else has, by which the elements are known afterwards.
    let base = cx.code.mutable(&dummy.name, data.address()).load();
    let whole = cx.code.pin(Reference { base, dims: dims.collect(), is_packed: data.is_packed, ..first });
    views.push(View { base: whole.base.clone(), strides: whole.strides(), section: data });
    cx.names.bind(id, Binding::Direct(whole));
}

impl View {
    /// Gives an element the subscripts that it has in the caller's array.
    fn see_through(&self, place: &mut Place) {
        let Place::Memory(memory) = place else { return };
        let strides = memory.subscripts.iter().map(|subscript| &subscript.stride);
        if memory.base == self.base
            && memory.ty == stored(self.section.ty)
            && self.section.ty.is_plain()
            && strides.eq(&self.strides)
        {
            let from_zero = memory.subscripts.iter().map(|subscript| subscript.index.clone() - subscript.lower.clone());
            *place = self.section.element(&Vec::from_iter(from_zero)).place();
        }
    }
}
