//! Static storage: the globals that hold areas, and their initial values.

use crate::context::Context;
use crate::emit::{CACHE_LINE, Flow, SMALLEST_ALIGNED};
use fortile_hir::{self as hir, Expr};
use fortile_tree::{self as tree, Attrs, SymbolId};
use std::collections::{HashMap, HashSet};

/// The global of each area that is used so far.
#[derive(Default)]
pub struct Statics(HashMap<tree::AreaId, hir::GlobalId>);

/// The areas that other objects may use exist even if this one does not use them.
pub fn define_exported(cx: &mut Context) {
    for (id, area) in cx.program.areas.iter() {
        if matches!(area.linkage, tree::Linkage::Exported | tree::Linkage::Common) {
            address(cx, id);
        }
    }
}

pub fn address(cx: &mut Context, id: tree::AreaId) -> Expr {
    let area = &cx.program.areas[id];
    Expr::Global(*cx.statics.0.entry(id).or_insert_with(|| {
        let linkage = match area.linkage {
            tree::Linkage::Common if area.image.is_none() => hir::Linkage::Common,
            tree::Linkage::Common | tree::Linkage::Exported => hir::Linkage::Exported,
            tree::Linkage::Imported => hir::Linkage::Imported,
            tree::Linkage::Internal | tree::Linkage::Automatic => hir::Linkage::Internal,
        };
        let is_large = area.size >= SMALLEST_ALIGNED as u64
            && linkage != hir::Linkage::Imported
            && area.linkage != tree::Linkage::Common;
        cx.code.module.hir.globals.alloc(hir::Global {
            name: area.link_name.clone(),
            linkage,
            size: area.size,
            alignment: if is_large && !area.is_threadprivate { CACHE_LINE as u64 } else { area.alignment },
            image: area.image.clone().unwrap_or_default(),
            is_threadprivate: area.is_threadprivate,
            ..hir::Global::default()
        })
    }))
}

/// Says which variable each global holds, for devices and their messages.
pub fn name_variables(cx: &mut Context) {
    let procedures = cx.program.procedures.iter().flat_map(|outer| outer.internal.iter().chain([outer]));
    let locals: HashSet<SymbolId> =
        procedures.filter(|procedure| !procedure.is_main).flat_map(|procedure| procedure.variables.clone()).collect();
    for (id, symbol) in cx.program.symbols.iter().rev() {
        if let Some(&global) = symbol.area.and_then(|area| cx.statics.0.get(&area)) {
            let is_local = locals.contains(&id) && !symbol.has(Attrs::CAPTURED | Attrs::COMMON);
            (cx.code.module.hir.globals[global].variable, cx.code.module.hir.globals[global].is_local) =
                (symbol.name.clone(), is_local);
        }
    }
}

/// Has the loader call a function that stores the repeated initial values.
pub fn fill_at_start(cx: &mut Context) {
    const NAME: &str = "fortile.fill";
    let program = cx.program;
    let fills: Vec<_> =
        program.areas.iter().flat_map(|(id, area)| area.fills.iter().map(move |fill| (id, fill))).collect();
    if fills.is_empty() {
        return;
    }
    let id = cx.code.module.declare(NAME);
    cx.function(id, |cx| {
        for (area, fill) in fills {
            let (start, size) = (address(cx, area).offset(fill.offset as i64), fill.value.len() as i64);
            let value = cx.code.module.constant(fill.value.clone());
            cx.times((fill.count as i64).into(), |cx, copy| {
                cx.code.copy_bytes(start.offset(copy * size), value, size.into())
            });
        }
    });
    let address = hir::Global::of_words(format!("{NAME}.address"), vec![Expr::Function(id)]);
    cx.code.module.hir.globals.alloc(hir::Global { section: Some(".init_array.00101"), ..address });
}
