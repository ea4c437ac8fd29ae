//! Keeps a program from being linked with a stale copy of a procedure from another file.
//!
//! The object that defines the procedure has a symbol for this version of its statements, and each that inlines it
//! refers to that symbol.

use crate::context::Context;
use fortile_hir::{Expr, Global, Linkage, Memory, Origin, Place, Ty};
use fortile_tree::SymbolId;

/// The linker prints it when it is missing.
fn symbol(cx: &Context, procedure: SymbolId, twin: &str) -> String {
    format!(
        "recompile_the_callers_of.{}.{}",
        cx.symbol(procedure).procedure_link_name(),
        twin.rsplit('$').next().unwrap_or_default()
    )
}

pub fn export_versions(cx: &mut Context) {
    for (procedure, twin) in &cx.program.exported_twins {
        let version = Global { linkage: Linkage::Exported, ..Global::constant(symbol(cx, *procedure, twin), vec![1]) };
        cx.code.module.hir.globals.alloc(version);
    }
}

/// The read is volatile, so that the reference lasts as long as the function does.
pub(super) fn require(cx: &mut Context, procedure: SymbolId, twin: SymbolId) {
    let name = symbol(cx, procedure, &cx.symbol(twin).name);
    let globals = &mut cx.code.module.hir.globals;
    let known = globals.iter().find(|(_, global)| global.name == name).map(|(id, _)| id);
    let id = known
        .unwrap_or_else(|| globals.alloc(Global { linkage: Linkage::Imported, ..Global::constant(name, vec![1]) }));
    let version = Memory {
        base: Expr::Global(id),
        subscripts: Vec::new(),
        ty: Ty::I8,
        origin: Origin::Unknown,
        always_exists: true,
        is_volatile: true,
    };
    cx.code.set_at_entry(Place::from(version).load());
}
