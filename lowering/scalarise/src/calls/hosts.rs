//! The way from an internal procedure to its host's variables.

use super::{callees, trampolines};
use crate::context::Context;
use crate::emit::word;
use crate::storage::{Binding, Told, variables};
use fortile_hir::{Expr, Ty};
use fortile_tree::{ExprKind, Procedure, StmtKind, SymbolId};
use std::collections::HashMap;

/// The internal procedures that take a pointer to their host's table. One that is also used as a value has the position
/// of its trampoline there.
#[derive(Default)]
pub struct Linked(HashMap<SymbolId, Option<i64>>);

impl Linked {
    pub fn contains(&self, id: SymbolId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn has_trampoline(&self, id: SymbolId) -> bool {
        matches!(self.0.get(&id), Some(Some(_)))
    }
}

/// The host's variables, in which each part that is known only at run time is read from a table.
pub struct Host {
    /// They stand first in the table.
    trampolines: i64,
    bindings: Vec<(SymbolId, Binding)>,
    told: Vec<(SymbolId, Told, Expr)>,
}

/// Notes the internal procedures that use a captured variable, or use one that does.
pub fn find_linked<'a>(cx: &mut Context<'a>, host: &'a Procedure, captured: &[SymbolId]) {
    let footprint = |internal: &'a Procedure| cx.summaries.effects().footprint_of_procedure(internal);
    let mut waiting: Vec<_> = host.internal.iter().map(|internal| (internal.symbol, footprint(internal))).collect();
    let mut wanted = captured.to_vec();
    while let Some(found) = waiting.iter().position(|(_, own)| own.named.keys().any(|id| wanted.contains(id))) {
        wanted.push(waiting.remove(found).0);
    }
    cx.linked.0.extend(wanted[captured.len()..].iter().map(|&id| (id, None)));
}

/// For each symbol, how often it stands in an expression other than as the procedure that is called.
fn uses_as_value(host: &Procedure) -> HashMap<SymbolId, i64> {
    let mut uses = HashMap::new();
    let mut count =
        |id: Option<SymbolId>, change: i64| id.into_iter().for_each(|id| *uses.entry(id).or_default() += change);
    for statement in host.internal.iter().chain([host]).flat_map(|procedure| &procedure.body) {
        statement.walk(&mut |inner| {
            if let StmtKind::Call(call) = &inner.kind {
                count(call.callee.as_symbol(), -1);
            }
            for expression in inner.expressions() {
                expression.walk(&mut |part| match &part.kind {
                    ExprKind::Call(call) => count(call.callee.as_symbol(), -1),
                    _ => count(part.as_symbol(), 1),
                });
            }
        });
    }
    uses
}

pub fn show_to_internal(cx: &mut Context, host: &Procedure, captured: &[SymbolId]) -> Host {
    let bindings: Vec<(SymbolId, Binding)> = captured.iter().map(|&id| (id, variables::lookup(cx, id))).collect();
    let questions = captured.iter().flat_map(|&id| [(id, Told::Presence), (id, Told::ResultLength)]);
    let told: Vec<_> = questions.filter_map(|(id, what)| Some((id, what, cx.names.told(id, what)?))).collect();
    if captured.is_empty() {
        return Host { trampolines: 0, bindings, told };
    }
    let (uses, internal) = (uses_as_value(host), host.internal.iter().map(|internal| internal.symbol));
    let passed: Vec<SymbolId> = internal.filter(|id| cx.linked.contains(*id) && uses.get(id) > Some(&0)).collect();
    let parts = bindings.iter().flat_map(|(_, binding)| binding.computed_parts());
    let words = passed.iter().map(|_| Expr::NULL).chain(parts).chain(told.iter().map(|entry| entry.2.clone()));
    let table = cx.code.table("host", words.collect());
    for (position, &id) in (0..).zip(&passed) {
        let function = callees::function_id(cx, id);
        let entry = trampolines::entry_of(cx, function);
        let stub = trampolines::borrow(cx, entry, table.clone());
        cx.code.set(&word(&table, position, Ty::PTR), stub);
        cx.linked.0.insert(id, Some(position));
    }
    cx.names.host_link = Some(table);
    Host { trampolines: passed.len() as i64, bindings, told }
}

pub fn adopt(cx: &mut Context, host: &Host) {
    let (link, mut positions) = (cx.code.parameter("host", Ty::PTR), host.trampolines..);
    let mut read = |ty: Ty| cx.code.freeze(word(&link, positions.next().expect("endless"), ty).load());
    for (id, binding) in &host.bindings {
        cx.names.bind(*id, binding.with_computed_parts(&mut read));
    }
    for (id, what, value) in &host.told {
        cx.names.tell(*id, *what, read(value.ty()));
    }
    cx.names.host_link = Some(link);
}

/// The address that stands for a linked procedure during this call of its host.
pub fn trampoline(cx: &Context, id: SymbolId) -> Option<Expr> {
    Some(word(cx.names.host_link.as_ref()?, (*cx.linked.0.get(&id)?)?, Ty::PTR).load())
}
