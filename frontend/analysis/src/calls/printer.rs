//! The text of `-fdebug-dump-summaries`.

use super::{ProcedureId, Summaries};
use fortile_tree::effects::{Actions, Conduct};
use fortile_tree::{Attrs, Linkage, Program, SymbolId};
use std::fmt::{self, Display, Formatter};

/// The names of flags, as lower-case words.
fn words<Flags>(flags: impl Iterator<Item = (&'static str, Flags)>) -> String {
    flags.map(|(name, _)| name.to_lowercase().replace('_', " ")).collect::<Vec<_>>().join(", ")
}

fn write_actions(f: &mut Formatter, subject: &str, actions: Actions) -> fmt::Result {
    if actions.is_empty() { Ok(()) } else { writeln!(f, "  {subject}: {}", words(actions.iter_names())) }
}

fn kind_of(program: &Program, variable: SymbolId) -> &'static str {
    match program.symbols[variable].area.map(|area| program.areas[area].linkage) {
        Some(Linkage::Common) => "common",
        Some(Linkage::Exported | Linkage::Imported) => "module",
        Some(Linkage::Internal) if !program.symbols[variable].has(Attrs::CAPTURED) => "saved",
        Some(Linkage::Internal | Linkage::Automatic) | None => "host",
    }
}

impl<'a> Summaries<'a> {
    fn write_procedure(&self, f: &mut Formatter, id: ProcedureId<'a>) -> fmt::Result {
        let symbols = &self.program.symbols;
        let symbol_of = |id| &symbols[self.graph.procedure(id).symbol];
        let summary = self.of_procedure(id);
        writeln!(f, "{}: {}", symbol_of(id).name, if summary.is_pure() { "pure" } else { "impure" })?;
        let callees: Vec<&str> = self.graph.callees(id).map(|callee| symbol_of(callee).name.as_str()).collect();
        if !callees.is_empty() {
            writeln!(f, "  calls: {}", callees.join(", "))?;
        }
        let dummies = symbol_of(id).signature.iter().flat_map(|signature| &signature.dummies);
        for (&dummy, &actions) in dummies.zip(&summary.dummies) {
            write_actions(f, &format!("dummy {}", symbols[dummy].name), actions)?;
        }
        let mut variables: Vec<_> = summary.variables().collect();
        variables.sort_by_key(|&(variable, _)| &symbols[variable].name);
        for (variable, actions) in variables {
            write_actions(f, &format!("{} {}", kind_of(self.program, variable), symbols[variable].name), actions)?;
        }
        write_actions(f, "pointees", summary.pointees)?;
        write_actions(f, "anything", summary.anything)?;
        match summary.conduct {
            conduct if conduct.is_empty() => Ok(()),
            conduct if conduct == Conduct::all() => writeln!(f, "  does: anything"),
            conduct => writeln!(f, "  does: {}", words(conduct.iter_names())),
        }
    }
}

impl Display for Summaries<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.graph.procedures().try_for_each(|(id, _)| self.write_procedure(f, id))
    }
}
