//! Gives the code of each outermost nest its id, and makes the code that captures its variables.

use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::Flow;
use crate::storage::{Binding, variables};
use fortile_analysis::Nest;
use fortile_hir::{Capture, Module, NestId, Routine, SourceNest};
use fortile_tree::{Stmt, SymbolId};
use std::collections::HashMap;

/// By the address of the statement that each is.
pub struct Nests<'a>(HashMap<*const Stmt, (NestId, &'a Nest<'a>)>);

impl<'a> Nests<'a> {
    pub fn declare(nests: &'a [Nest<'a>], module: &mut Module) -> Nests<'a> {
        let entry =
            |nest: &'a Nest| (std::ptr::from_ref(nest.statement), (module.nests.alloc(SourceNest::default()), nest));
        Nests(nests.iter().map(entry).collect())
    }

    pub fn are_followed(&self) -> bool {
        !self.0.is_empty()
    }
}

/// If `statement` is a nest, what `build` emits belongs to it.
pub fn within<'a>(cx: &mut Context<'a>, statement: &Stmt, build: impl FnOnce(&mut Context<'a>)) {
    let Some(&(id, nest)) = cx.nests.0.get(&std::ptr::from_ref(statement)).filter(|_| !cx.inlining.is_under_way())
    else {
        return build(cx);
    };
    let capture = nest.replay.as_ref().filter(|_| cx.options.captures).map(|replay| {
        let [inputs, outputs] = [&replay.inputs, &replay.outputs]
            .map(|variables| cx.apart(|cx| cx.nested(|cx| variables.iter().for_each(|&id| save(cx, id)))));
        Capture { inputs, outputs }
    });
    cx.code.module.hir.nests[id] = SourceNest { function: Some(cx.code.function.id), capture };
    let outer = cx.code.site.nest.replace(id);
    build(cx);
    cx.code.site.nest = outer;
}

/// Writes for each dimension its lower bound and its extent, and then the elements.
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
