//! Saves the variables of a nest: for each dimension its lower bound and its extent, and then the elements.

use super::names::Binding;
use super::variables;
use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::Flow;
use fortile_hir::Routine;
use fortile_source::Span;
use fortile_tree::SymbolId;

pub fn prepare(cx: &mut Context, span: Span) {
    let nest = cx.nests.iter().find(|nest| cx.options.captures && nest.statement.span == span);
    let Some(replay) = nest.and_then(|nest| nest.replay.as_ref()) else { return };
    if cx.code.module.hir.captures.iter().any(|known| known.0 == span) {
        return;
    }
    let code = [&replay.inputs, &replay.outputs]
        .map(|variables| cx.nested(|cx| variables.iter().for_each(|&id| save(cx, id))));
    cx.code.module.hir.captures.push((span, code));
}

fn save(cx: &mut Context, id: SymbolId) {
    let binding = variables::lookup(cx, id);
    let (data, exists) =
        (binding.data(), if let Binding::Indirect(slot) = &binding { slot.is_set() } else { true.into() });
    let bounds = data.bounds().into_iter().flat_map(|(lower, extent)| [lower, exists.clone().select(extent, 0.into())]);
    let table = cx.code.table("bounds", bounds.collect());
    cx.code.run(Routine::CaptureBytes, [table, (16 * data.rank() as i64).into()]);
    let write = |cx: &mut Context| {
        let source = Array::of(data.clone());
        let packed = if data.rank() > 0 { arrays::flattened(cx, &source) } else { arrays::materialise(cx, &source) };
        cx.code.run(Routine::CaptureBytes, [packed.address(), packed.bytes()]);
    };
    cx.branch(exists, write, |cx| {
        let nothing = cx.code.module.constant(vec![0; 16]);
        cx.code.run(Routine::CaptureBytes, [nothing, if data.rank() > 0 { 0.into() } else { data.size.clone() }]);
    });
}
