//! Finds the procedures that device code calls, and gives their device versions names of their own.

use crate::{choices, outline, sides, statements};
use fortile_hir::{
    Callee, ClauseKind, Expr, Function, FunctionId, FunctionSymbols, GlobalId, Language, Linkage, Module, Stmt,
    StmtKind,
};
use fortile_openmp::{DeviceType, Terms};
use fortile_source::{Diagnostic, Span};
use std::collections::{BTreeMap, BTreeSet};

const SUFFIX: &str = "_on_device";

/// What the `declare target` directives come to.
#[derive(Default)]
pub struct Declarations {
    pub resident: BTreeSet<GlobalId>,
    pub linked: BTreeSet<GlobalId>,
    pub procedures: BTreeSet<FunctionId>,
    pub device_only: BTreeSet<FunctionId>,
    host_only: BTreeSet<FunctionId>,
}

impl Declarations {
    pub fn of(module: &Module) -> Declarations {
        let mut declared = Declarations::default();
        for directive in &module.declarations {
            let device_type = directive.clauses.iter().find_map(|clause| match clause.terms {
                Terms::DeviceType(given) => Some(given),
                _ => None,
            });
            for clause in &directive.clauses {
                clause.items.iter().for_each(|item| declared.add(&item.address, clause.kind(), device_type));
            }
        }
        declared
    }

    fn add(&mut self, entity: &Expr, clause: ClauseKind, device_type: Option<DeviceType>) {
        let is_for_host = device_type == Some(DeviceType::Host);
        if let (Expr::Function(id), Some(DeviceType::Nohost)) = (entity, device_type) {
            self.device_only.insert(*id);
        }
        match *entity {
            Expr::Function(id) if is_for_host => self.host_only.insert(id),
            Expr::Function(id) => self.procedures.insert(id),
            Expr::Global(id) if clause == ClauseKind::Link => self.linked.insert(id),
            Expr::Global(id) => !is_for_host && self.resident.insert(id),
            _ => unreachable!("only globals and functions are declared"),
        };
    }

    pub fn defines_any(&self, module: &Module) -> bool {
        self.resident.iter().any(|&id| module.globals[id].linkage != Linkage::Imported)
            || module.functions.iter().any(|function| self.procedures.contains(&function.id))
    }
}

#[derive(Default)]
pub struct Procedures {
    pub functions: Vec<Function>,
    /// The device versions of those that other units define.
    pub imported: BTreeSet<FunctionId>,
}

fn called_by(function: &Function) -> impl Iterator<Item = FunctionId> {
    statements(&function.body).into_iter().filter_map(Stmt::called_function)
}

impl Procedures {
    pub fn defined(&self, id: FunctionId) -> Option<&Function> {
        self.functions.iter().find(|function| function.id == id)
    }

    /// The procedures of this unit that running `function` may enter.
    pub fn callees(&self, function: &Function) -> Vec<&Function> {
        let (mut found, mut waiting): (Vec<&Function>, _) = (Vec::new(), vec![function]);
        while let Some(caller) = waiting.pop() {
            for id in called_by(caller) {
                let new = self.defined(id).filter(|_| found.iter().all(|known| known.id != id));
                found.extend(new);
                waiting.extend(new);
            }
        }
        found
    }

    /// Those of other units.
    pub fn imports_of(&self, function: &Function) -> BTreeSet<FunctionId> {
        let called = self.callees(function).into_iter().chain([function]).flat_map(called_by);
        called.filter(|id| self.imported.contains(id)).collect()
    }
}

/// With only what an identifier of PTX may hold.
pub fn plain_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '$', "_")
}

/// The word that points at the unit of a device procedure.
pub fn unit_symbol(device_name: &str) -> String {
    format!("{device_name}.unit")
}

struct Finder<'a> {
    symbols: &'a mut FunctionSymbols,
    defined: BTreeMap<FunctionId, &'a Function>,
    declared: &'a Declarations,
    /// Those that are defined here, in the order in which they were met.
    wanted: Vec<&'a Function>,
    imported: BTreeSet<FunctionId>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Finder<'_> {
    fn device_version(&mut self, host: FunctionId) -> FunctionId {
        let original = self.symbols[host].clone();
        let id = self.symbols.declare(&(plain_name(original.link_name()) + SUFFIX));
        self.symbols[id].source_name = original.source_name;
        id
    }

    /// What device code uses in the place of the host's function. That of a C library stays itself.
    fn used_on_device(&mut self, host: FunctionId, span: Span) -> FunctionId {
        if self.declared.host_only.contains(&host) {
            let name = self.symbols[host].shown_name();
            let message = format!("'{name}' has device_type(host), so a device cannot call it");
            self.diagnostics.push(Diagnostic::error(span, message));
        }
        if let Some(&function) = self.defined.get(&host) {
            if self.wanted.iter().all(|known| known.id != host) {
                self.wanted.push(function);
            }
            return self.device_version(host);
        }
        if self.symbols[host].language == Language::C && !self.declared.procedures.contains(&host) {
            return host;
        }
        let own = self.device_version(host);
        self.imported.insert(own);
        own
    }

    fn redirect_calls(&mut self, function: &mut Function) {
        sides::settle(&mut function.body, false);
        choices::make_calls_direct(function);
        for statement in &mut function.body {
            statement.walk_mut(&mut |inner| {
                let span = inner.site.span;
                if let StmtKind::Call { callee: Callee::Function(id), .. } = &mut inner.kind {
                    *id = self.used_on_device(*id, span);
                }
                for expression in inner.expressions_mut() {
                    expression.rewrite(&mut |part| match part {
                        Expr::Function(id) => Some(Expr::Function(self.used_on_device(*id, span))),
                        _ => None,
                    });
                }
            });
        }
    }
}

/// The declared procedures, and all of this file that they or the regions call.
pub fn for_device(
    module: &mut Module,
    declared: &Declarations,
    regions: &mut [outline::Region],
    diagnostics: &mut Vec<Diagnostic>,
) -> Procedures {
    let mut finder = Finder {
        symbols: &mut module.symbols,
        defined: module.functions.iter().map(|function| (function.id, function)).collect(),
        declared,
        wanted: module.functions.iter().filter(|function| declared.procedures.contains(&function.id)).collect(),
        imported: BTreeSet::new(),
        diagnostics,
    };
    regions.iter_mut().for_each(|region| finder.redirect_calls(&mut region.function));
    let mut functions = Vec::new();
    while let Some(&host) = finder.wanted.get(functions.len()) {
        let is_exported = host.is_exported && declared.procedures.contains(&host.id);
        let mut function = Function { id: finder.device_version(host.id), is_exported, ..host.clone() };
        outline::stay_on_device(&mut function.body);
        finder.redirect_calls(&mut function);
        functions.push(function);
    }
    Procedures { functions, imported: finder.imported }
}
