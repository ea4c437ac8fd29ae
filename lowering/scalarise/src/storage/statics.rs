//! Static storage: the globals that hold areas, and their initial values.

use super::{images, parameters, variables};
use crate::context::Context;
use crate::emit::{CACHE_LINE, Flow, SMALLEST_ALIGNED, Storage};
use fortile_hir::{self as hir, Expr, Routine};
use fortile_tree::{self as tree, Attrs, Fill, Program, Symbol, SymbolId};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Statics {
    /// The global of each area that is used so far.
    globals: HashMap<tree::AreaId, hir::GlobalId>,
    /// For each unsaved area, the mutex that says whether it is in use.
    locks: HashMap<tree::AreaId, hir::GlobalId>,
    /// What is to be stored when the program starts.
    fills: Vec<(hir::GlobalId, Vec<Fill>)>,
    establisher: Option<hir::FunctionId>,
}

/// The areas that other objects may use exist even if this one does not use them.
pub fn define_exported(cx: &mut Context) {
    for (id, area) in cx.program.areas.iter() {
        if matches!(area.linkage, tree::Linkage::Exported | tree::Linkage::Common) {
            address(cx, id);
        }
    }
}

pub fn address(cx: &mut Context, id: tree::AreaId) -> Expr {
    if let Some(&known) = cx.statics.globals.get(&id) {
        return Expr::Global(known);
    }
    let area = &cx.program.areas[id];
    let linkage = match area.linkage {
        tree::Linkage::Common if area.image.is_none() => hir::Linkage::Common,
        tree::Linkage::Common | tree::Linkage::Exported => hir::Linkage::Exported,
        tree::Linkage::Imported => hir::Linkage::Imported,
        tree::Linkage::Internal | tree::Linkage::Automatic => hir::Linkage::Internal,
    };
    let is_large = area.size >= SMALLEST_ALIGNED as u64
        && linkage != hir::Linkage::Imported
        && area.linkage != tree::Linkage::Common;
    let global = cx.code.module.hir.globals.alloc(hir::Global {
        name: area.link_name.clone(),
        linkage,
        size: area.size,
        alignment: if is_large && !area.is_threadprivate { CACHE_LINE as u64 } else { area.alignment },
        is_threadprivate: area.is_threadprivate,
        ..hir::Global::default()
    });
    // The image may hold the area's own address.
    cx.statics.globals.insert(id, global);
    if let Some(image) = &area.image {
        let addresses = images::addresses(cx, image);
        let own = &mut cx.code.module.hir.globals[global];
        (own.image, own.addresses) = (image.bytes.clone(), addresses);
    }
    fill_later(cx, global, area.fills.clone());
    Expr::Global(global)
}

/// An unsaved area, unless an outer call or another thread has it, and then memory from the heap.
pub fn borrow(cx: &mut Context, id: tree::AreaId) -> Expr {
    const MUTEX_WORDS: usize = 5;
    let area = &cx.program.areas[id];
    let lock = Expr::Global(*cx.statics.locks.entry(id).or_insert_with(|| {
        let unlocked = hir::Global::of_words(format!("{}.lock", area.link_name), vec![0.into(); MUTEX_WORDS]);
        cx.code.module.hir.globals.alloc(unlocked)
    }));
    let (home, is_taken) = (address(cx, id), cx.code.ask(Routine::TryLock, [lock.clone()]).is_nonzero());
    let memory = cx.code.mutable("local", home);
    cx.provided(Some(is_taken.clone()), |cx| {
        let own = cx.code.reserve("local", (area.size as i64).into(), &Storage::Heap);
        cx.code.set(&memory, own);
    });
    cx.defer(|cx| cx.when(!is_taken, |cx| cx.code.run(Routine::Unlock, [lock])));
    cx.code.freeze(memory.load())
}

/// The global starts as zero, and gets these values when the program starts.
pub fn fill_later(cx: &mut Context, global: hir::GlobalId, mut fills: Vec<Fill>) {
    fills.retain(|fill| !fill.value.is_zero());
    if !fills.is_empty() {
        // All that the values point at must be known before the code that stores them is made.
        fills.iter().for_each(|fill| drop(images::addresses(cx, &fill.value)));
        cx.statics.fills.push((global, fills));
    }
}

/// Says which variable each global holds, for devices and their messages.
pub fn name_variables(cx: &mut Context) {
    let procedures = cx.program.procedures.iter().flat_map(|outer| outer.internal.iter().chain([outer]));
    let locals: HashSet<SymbolId> =
        procedures.filter(|procedure| !procedure.is_main).flat_map(|procedure| procedure.variables.clone()).collect();
    for (id, symbol) in cx.program.symbols.iter().rev() {
        if let Some(&global) = symbol.area.and_then(|area| cx.statics.globals.get(&area)) {
            let is_local = locals.contains(&id) && !symbol.has(Attrs::CAPTURED | Attrs::COMMON);
            (cx.code.module.hir.globals[global].variable, cx.code.module.hir.globals[global].is_local) =
                (symbol.name.clone(), is_local);
        }
    }
}

/// The variables that the loader has to complete, since their types have length parameters.
fn with_lengths(program: &Program) -> impl Iterator<Item = (SymbolId, &Symbol)> {
    program.symbols.iter().filter(|(_, symbol)| {
        let is_own = symbol.area.is_some_and(|area| program.areas[area].linkage != tree::Linkage::Imported);
        is_own && !symbol.has(Attrs::INDIRECT) && program.has_lengths(symbol.data_type())
    })
}

/// Defines what gives them their lengths.
pub fn establish_lengths(cx: &mut Context) {
    let program = cx.program;
    if with_lengths(program).next().is_none() {
        return;
    }
    cx.statics.establisher = Some(cx.helper("fortile.lengths".into(), |cx, []| {
        for (id, symbol) in with_lengths(program) {
            if symbol.has(Attrs::THREADPRIVATE)
                || symbol.specification().iter().any(|part| part.as_constant().is_none())
            {
                cx.refuse(
                    symbol.span,
                    "a threadprivate variable with length parameters, or a saved one with varying ones",
                );
            } else {
                let data = variables::lookup(cx, id).data();
                parameters::establish_declared(cx, symbol, &data);
            }
        }
    }));
}

/// Has the loader call a function that stores the repeated initial values, and the lengths.
pub fn fill_at_start(cx: &mut Context) {
    const NAME: &str = "fortile.fill";
    let (waiting, establisher) = (std::mem::take(&mut cx.statics.fills), cx.statics.establisher);
    if waiting.is_empty() && establisher.is_none() {
        return;
    }
    let id = cx.code.module.declare(NAME);
    cx.function(id, |cx| {
        waiting.iter().for_each(|(global, fills)| images::store(cx, Expr::Global(*global), fills));
        if let Some(establisher) = establisher {
            cx.code.call(establisher.into(), Vec::new(), None);
        }
    });
    let address = hir::Global::of_words(format!("{NAME}.address"), vec![Expr::Function(id)]);
    cx.code.module.hir.globals.alloc(hir::Global { section: Some(".init_array.00101"), ..address });
}
