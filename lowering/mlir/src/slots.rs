//! The stack slots of a function, and of the outlined regions in it.

use crate::builder::{Regions, Value, type_text};
use crate::context::FunctionContext;
use fortile_hir::{self as hir, Ty, VarId};
use melior::ir::BlockRef;
use std::collections::HashMap;

#[derive(Default)]
pub struct Slots<'c> {
    /// The function, and the outlined regions around the current statement.
    scopes: Vec<Scope<'c>>,
    by_var: HashMap<VarId, Slot<'c>>,
}

struct Scope<'c> {
    /// It gets its terminator last, so that slots can be added.
    entry: BlockRef<'c, 'c>,
    threadprivates: HashMap<hir::GlobalId, Value<'c>>,
}

/// A slot is made at its first use, in the scope at `depth`.
#[derive(Clone, Copy, Default)]
struct Slot<'c> {
    depth: usize,
    address: Option<Value<'c>>,
}

impl Slots<'_> {
    /// Whether the variable belongs to a scope around the current one.
    pub fn is_shared(&self, var: VarId) -> bool {
        self.by_var.get(&var).map_or(0, |slot| slot.depth) + 1 < self.scopes.len()
    }
}

/// Starts the body of a function or an outlined region, which has stack slots of its own.
pub fn scope<'c, 'm>(cx: &mut FunctionContext<'c, 'm>, build: impl FnOnce(&mut FunctionContext<'c, 'm>)) {
    let (entry, first) = (cx.code.block, cx.code.new_block(&[]));
    cx.slots.scopes.push(Scope { entry, threadprivates: HashMap::new() });
    cx.code.block = first;
    build(cx);
    cx.slots.scopes.pop();
    cx.at(entry, |cx| cx.code.jump(first, &[]));
}

fn alloca_in<'c>(cx: &mut FunctionContext<'c, '_>, depth: usize, ty: Ty, buffer: Option<u64>) -> Value<'c> {
    let alignment = match buffer {
        Some(bytes) => bytes.next_power_of_two().clamp(8, if bytes < 256 { 16 } else { 64 }),
        None => u64::from(ty.alignment()) * u64::from(ty.lanes).next_power_of_two(),
    };
    let element = buffer.map_or(type_text(ty), |bytes| format!("!llvm.array<{bytes} x i8>"));
    let attributes = [("elem_type", cx.code.parsed(element)), ("alignment", cx.code.number(alignment as i64, Ty::I64))];
    cx.at(cx.slots.scopes[depth].entry, |cx| {
        let one = cx.code.constant(1, Ty::I64);
        cx.code.op("llvm.alloca", &[one], &attributes, Ty::PTR)
    })
}

pub fn address<'c>(cx: &mut FunctionContext<'c, '_>, var: VarId) -> Value<'c> {
    let slot = cx.slots.by_var.get(&var).copied().unwrap_or_default();
    let address = slot
        .address
        .unwrap_or_else(|| alloca_in(cx, slot.depth, cx.function.vars[var].ty, cx.function.vars[var].buffer));
    cx.slots.by_var.insert(var, Slot { address: Some(address), ..slot });
    address
}

/// Within `build`, each variable is at the given address, or in a new slot of the current scope.
pub fn with_slots<'c, 'm>(
    cx: &mut FunctionContext<'c, 'm>,
    slots: Vec<(VarId, Option<Value<'c>>)>,
    build: impl FnOnce(&mut FunctionContext<'c, 'm>),
) {
    let depth = cx.slots.scopes.len() - 1;
    let outer: Vec<_> =
        slots.into_iter().map(|(var, address)| (var, cx.slots.by_var.insert(var, Slot { depth, address }))).collect();
    build(cx);
    cx.slots.by_var.extend(outer.into_iter().rev().map(|(var, slot)| (var, slot.unwrap_or_default())));
}

/// A thread looks its own copy up once, at the start of the function or the outlined region.
pub fn global_address<'c>(cx: &mut FunctionContext<'c, '_>, id: hir::GlobalId) -> Value<'c> {
    let (global, scope) = (&cx.program.globals[id], cx.slots.scopes.len().saturating_sub(1));
    if !global.is_threadprivate {
        return cx.code.address_of(&global.name);
    }
    if let Some(&known) = cx.slots.scopes[scope].threadprivates.get(&id) {
        return known;
    }
    let own = cx.at(cx.slots.scopes[scope].entry, |cx| {
        let original = cx.code.address_of(&global.name);
        cx.code.op("omp.threadprivate", &[original], &[], Ty::PTR)
    });
    *cx.slots.scopes[scope].threadprivates.entry(id).or_insert(own)
}

/// A slot of the current scope that no variable has.
pub fn alloca<'c>(cx: &mut FunctionContext<'c, '_>, ty: Ty) -> Value<'c> {
    alloca_in(cx, cx.slots.scopes.len() - 1, ty, None)
}
