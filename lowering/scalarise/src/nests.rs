//! Gives the code of each outermost nest its id, and makes the code that captures its variables.

use crate::arrays::{self, Array};
use crate::context::Context;
use crate::emit::Flow;
use crate::storage::{Binding, designators, variables};
use fortile_analysis::{Datum, Nest};
use fortile_hir::{Module, NestId, Routine, SourceNest};
use fortile_tree::Stmt;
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
    let data = nest.replay.iter().filter(|_| cx.options.captures).flat_map(|replay| &replay.data);
    // The optimiser does not see this code, and so cannot finish it.
    let outside = std::mem::replace(&mut cx.code.serves_optimiser, false);
    let saves = Vec::from_iter(data).into_iter().map(|datum| cx.apart(|cx| cx.nested(|cx| save(cx, datum)))).collect();
    cx.code.serves_optimiser = outside;
    cx.code.module.hir.nests[id] = SourceNest { function: Some(cx.code.function.id), saves };
    let outer = cx.code.site.nest.replace(id);
    build(cx);
    cx.code.site.nest = outer;
}

/// Writes for each dimension its lower bound and its extent, and then the elements.
fn save(cx: &mut Context, Datum(path): &Datum) {
    let root = variables::lookup(cx, path[0]);
    let binding = path[1..].iter().fold(root, |owner, &id| designators::component(cx, &owner.data(), id));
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
