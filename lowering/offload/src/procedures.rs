//! Finds the procedures that device code calls, and gives their device versions names of their own.

use crate::*;
use std::collections::{BTreeMap, BTreeSet};

const SUFFIX: &str = "_on_device";

/// What the `declare target` directives come to.
#[derive(Default)]
pub struct Declarations {
    pub resident: BTreeSet<GlobalId>,
    pub linked: BTreeSet<GlobalId>,
    procedures: BTreeSet<String>,
    host_only: BTreeSet<String>,
}

impl Declarations {
    pub fn of(module: &Module) -> Declarations {
        let mut declared = Declarations::default();
        for directive in &module.declarations {
            let is_for_host = directive.clause(ClauseKind::DeviceType).is_some_and(|clause| clause.says("host"));
            for (kind, entity) in
                directive.clauses.iter().flat_map(|clause| clause.values.iter().map(|value| (clause.kind, value)))
            {
                match entity {
                    Expr::Function(name) if is_for_host => declared.host_only.insert(name.to_string()),
                    Expr::Function(name) => declared.procedures.insert(name.to_string()),
                    Expr::Global(id) if kind == ClauseKind::Link => declared.linked.insert(*id),
                    Expr::Global(id) => !is_for_host && declared.resident.insert(*id),
                    _ => false,
                };
            }
        }
        declared
    }

    pub fn defines_any(&self, module: &Module) -> bool {
        self.resident.iter().any(|&id| module.globals[id].linkage != Linkage::Imported)
            || module.functions.iter().any(|function| self.procedures.contains(&function.name))
    }
}

#[derive(Default)]
pub struct Procedures {
    pub functions: Vec<Function>,
    /// The device names of those that other units define.
    pub imported: BTreeSet<String>,
}

/// With only what an identifier of PTX may hold.
pub fn plain_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '$', "_")
}

/// The word that points at the unit of a device procedure.
pub fn unit_symbol(device_name: &str) -> String {
    format!("{device_name}.unit")
}

/// As the user wrote it.
pub fn source_name(name: &str) -> &str {
    let name = name.strip_suffix(SUFFIX).unwrap_or(name);
    if name.starts_with("_Q") {
        name.rsplit('P').next().unwrap_or(name)
    } else {
        name.strip_suffix('_').unwrap_or(name)
    }
}

struct Finder<'a> {
    defined: BTreeMap<&'a str, &'a Function>,
    declared: &'a Declarations,
    /// Those that are defined here, in the order in which they were met.
    wanted: Vec<&'a Function>,
    imported: BTreeSet<String>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Finder<'_> {
    /// None for a function of a library, which has no Fortran name.
    fn device_name(&mut self, name: &str, span: Span) -> Option<String> {
        let own = plain_name(name) + SUFFIX;
        if self.declared.host_only.contains(name) {
            let message = format!("'{}' has device_type(host), so a device cannot call it", source_name(name));
            self.diagnostics.push(Diagnostic::error(span, message));
        }
        match self.defined.get(name) {
            Some(&function) => {
                self.wanted.extend(self.wanted.iter().all(|known| known.name != name).then_some(function))
            }
            None if name.starts_with("_Q") || name.ends_with('_') || self.declared.procedures.contains(name) => {
                self.imported.insert(own.clone());
            }
            None => return None,
        }
        Some(own)
    }

    fn rename_callees(&mut self, function: &mut Function) {
        sides::settle(&mut function.body, false);
        for statement in &mut function.body {
            statement.walk_mut(&mut |inner| {
                let span = inner.span;
                for expression in inner.expressions_mut() {
                    expression.rewrite(&mut |part| match part {
                        Expr::Function(name) => self.device_name(name, span).map(|own| Expr::Function(own.into())),
                        _ => None,
                    });
                }
            });
        }
    }
}

/// The declared procedures, and all of this file that they or the regions call.
pub fn for_device(
    module: &Module,
    declared: &Declarations,
    regions: &mut [outline::Region],
    diagnostics: &mut Vec<Diagnostic>,
) -> Procedures {
    let defined = module.functions.iter().map(|function| (&*function.name, function)).collect();
    let wanted = module.functions.iter().filter(|function| declared.procedures.contains(&function.name)).collect();
    let (mut finder, mut functions) =
        (Finder { defined, declared, wanted, imported: BTreeSet::new(), diagnostics }, Vec::new());
    regions.iter_mut().for_each(|region| finder.rename_callees(&mut region.function));
    while let Some(&host) = finder.wanted.get(functions.len()) {
        let is_exported = host.is_exported && declared.procedures.contains(&host.name);
        let mut function = Function { name: plain_name(&host.name) + SUFFIX, is_exported, ..host.clone() };
        outline::stay_on_device(&mut function.body);
        finder.rename_callees(&mut function);
        functions.push(function);
    }
    Procedures { functions, imported: finder.imported }
}
