//! The table through which a unit's device code reaches static data, and the tables of other units.

use crate::procedures::{self, Declarations, Procedures};
use crate::{refusal, statements};
use fortile_abi::SlotKind;
use fortile_hir::edit::Code;
use fortile_hir::{Expr, Function, FunctionId, Global, GlobalId, Linkage, Module, Origin, Place, Stmt, Ty};
use fortile_source::Diagnostic;
use std::collections::BTreeMap;

pub struct Table {
    pub slots: Vec<(SlotKind, GlobalId)>,
    /// The CPU device's copy.
    pub for_cpu: Option<GlobalId>,
    /// The word that points at the unit of each imported procedure.
    pub units: BTreeMap<FunctionId, GlobalId>,
}

fn globals_in(statement: &Stmt) -> Vec<GlobalId> {
    let mut found = Vec::new();
    for expression in statement.expressions() {
        expression.walk(&mut |part| found.extend(if let Expr::Global(id) = part { Some(*id) } else { None }));
    }
    found
}

/// Whether its initial value points at something that a device has at another address.
fn holds_target(module: &Module, id: GlobalId) -> bool {
    let moves = |part: &Expr| match part {
        Expr::Global(target) => !module.globals[*target].is_constant,
        _ => matches!(part, Expr::Function(_)),
    };
    !module.globals[id].is_type && module.globals[id].addresses.iter().any(|address| address.1.any(moves))
}

impl Table {
    /// With the variables that the unit defines for devices, and those that its code uses.
    pub fn new<'f>(
        module: &mut Module,
        declared: &Declarations,
        procedures: &Procedures,
        code: impl Iterator<Item = &'f Function>,
        shares_memory: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Table {
        let defined = declared.resident.iter().filter(|&&id| module.globals[id].linkage != Linkage::Imported);
        let slots = defined.map(|&id| (SlotKind::Resident, id)).collect();
        let mut table = Table { slots, for_cpu: None, units: BTreeMap::new() };
        for statement in code.flat_map(|function| statements(&function.body)) {
            for id in globals_in(statement) {
                let (global, name) = (&module.globals[id], &module.globals[id].variable);
                if holds_target(module, id) {
                    diagnostics.push(refusal(statement.site.span, "a pointer with an initial target, on a device"));
                }
                if table.slots.iter().any(|slot| slot.1 == id) {
                    continue;
                }
                if global.is_type {
                    table.slots.push((SlotKind::Type, id));
                }
                if global.is_type || global.is_constant {
                    continue;
                }
                let is_declared = declared.resident.contains(&id) || declared.linked.contains(&id);
                if global.is_threadprivate {
                    diagnostics.push(refusal(statement.site.span, format!("the threadprivate '{name}' on a device")));
                } else if global.is_thread_local {
                    diagnostics.push(refusal(statement.site.span, "an internal procedure as an argument on a device"));
                    continue;
                } else if !is_declared && !global.is_local && !shares_memory {
                    let error = Diagnostic::error(
                        statement.site.span,
                        format!("a device runs this, but does not have '{name}'"),
                    );
                    diagnostics.push(error.with_help(format!(
                        "declare it with '!$omp declare target({name})', or pass it as an argument"
                    )));
                }
                table
                    .slots
                    .push((if is_declared || !global.is_local { SlotKind::Linked } else { SlotKind::Resident }, id));
            }
        }
        for &procedure in &procedures.imported {
            let word = Global {
                name: procedures::unit_symbol(module.link_name(procedure)),
                linkage: Linkage::Imported,
                size: 8,
                alignment: 8,
                ..Global::default()
            };
            let id = module.globals.alloc(word);
            table.slots.push((SlotKind::Unit, id));
            table.units.insert(procedure, id);
        }
        table
    }

    /// Makes the function read, at its start, the address of each global that `is_in_table`. Constants join the table.
    pub fn read_addresses(&mut self, function: &mut Function, table: &Expr, is_in_table: impl Fn(GlobalId) -> bool) {
        let (mut start, mut addresses) = (Code::new(function.site()), BTreeMap::new());
        let used: Vec<GlobalId> = statements(&function.body).into_iter().flat_map(globals_in).collect();
        for id in used.into_iter().filter(|&id| is_in_table(id)) {
            let position = self.slots.iter().position(|slot| slot.1 == id).unwrap_or_else(|| {
                self.slots.push((SlotKind::Constant, id));
                self.slots.len() - 1
            });
            let word = Place::at(table.clone().offset(8 * position as i64), Ty::PTR, Origin::Unknown);
            addresses.entry(id).or_insert_with(|| start.save(function, "static", word.load()));
        }
        for statement in &mut function.body {
            statement.rewrite(&mut |part| if let Expr::Global(id) = part { addresses.get(id).cloned() } else { None });
        }
        function.body.splice(0..0, start.block);
    }
}
