//! The way from an internal procedure to its host's variables.

use crate::context::Context;
use crate::storage::{Binding, variables};
use fortile_hir::{Expr, Origin, Place, Ty};
use fortile_tree::{Procedure, SymbolId};
use std::collections::HashSet;

/// The internal procedures that take a pointer to their host's variables.
#[derive(Default)]
pub struct Linked(HashSet<SymbolId>);

impl Linked {
    pub fn contains(&self, id: SymbolId) -> bool {
        self.0.contains(&id)
    }
}

/// The host's variables, in which each part that is known only at run time is read from a table.
pub struct Host {
    bindings: Vec<(SymbolId, Binding)>,
    presence: Vec<(SymbolId, Expr)>,
}

fn is_computed(part: &Expr) -> bool {
    !matches!(part, Expr::Int(..))
}

/// Notes the internal procedures that use a captured variable, or call one that does.
pub fn find_linked<'a>(cx: &mut Context<'a>, host: &'a Procedure, captured: &[SymbolId]) {
    let footprint = |internal: &'a Procedure| cx.summaries.effects().footprint_of_procedure(internal);
    let mut waiting: Vec<_> = host.internal.iter().map(|internal| (internal.symbol, footprint(internal))).collect();
    let mut wanted = captured.to_vec();
    while let Some(found) = waiting.iter().position(|(_, own)| own.named.keys().any(|id| wanted.contains(id))) {
        wanted.push(waiting.remove(found).0);
    }
    cx.linked.0.extend(&wanted[captured.len()..]);
}

pub fn show_to_internal(cx: &mut Context, captured: &[SymbolId]) -> Host {
    let bindings: Vec<(SymbolId, Binding)> = captured.iter().map(|&id| (id, variables::lookup(cx, id))).collect();
    let presence: Vec<(SymbolId, Expr)> =
        captured.iter().filter_map(|&id| Some((id, cx.names.presence(id)?))).collect();
    let mut words = Vec::new();
    for (_, binding) in &bindings {
        binding.clone().map(&mut |part| {
            words.extend(Some(part.clone()).filter(is_computed));
            part
        });
    }
    words.extend(presence.iter().map(|entry| entry.1.clone()));
    if !captured.is_empty() {
        cx.names.host_link = Some(cx.code.table("host", words));
    }
    Host { bindings, presence }
}

pub fn adopt(cx: &mut Context, host: &Host) {
    let (link, mut offset) = (cx.code.parameter("host", Ty::PTR), -8);
    let mut read = |cx: &mut Context, part: Expr| {
        offset += 8;
        cx.code.freeze(Place::at(link.clone().offset(offset), part.ty(), Origin::Unknown).load())
    };
    for (id, binding) in &host.bindings {
        let binding = binding.clone().map(&mut |part| if is_computed(&part) { read(cx, part) } else { part });
        cx.names.bind(*id, binding);
    }
    for (id, presence) in &host.presence {
        let presence = read(cx, presence.clone());
        cx.names.set_presence(*id, presence);
    }
    cx.names.host_link = Some(link);
}
