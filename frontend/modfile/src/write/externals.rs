//! The statements of external procedures, each as the text of a module that holds nothing but its twin.

use super::spelling::Spelling;
use super::{Module, declarations};
use fortile_names::{Names, ScopeId, ScopeKind};
use fortile_tree::{Procedure, Program, SymbolId};
use fortile_types::SymbolTable;
use std::collections::HashMap;

/// Starts a line with the link name of an external procedure, and one line of its text.
pub const EXTERNAL: &str = "!external$ ";
/// The file of a module changes with the procedures that it carries, so it takes none with more bytes than this.
const LONGEST_CARRIED: usize = 2000;

pub struct ExternalBody {
    pub procedure: SymbolId,
    pub link_name: String,
    pub twin: String,
    pub lines: Vec<String>,
    /// Whether it needs no module, and is short.
    is_light: bool,
}

/// The name of the module in a text.
pub fn holder(text: &str) -> Option<&str> {
    text.lines().next()?.strip_prefix("module ")
}

/// Of those among these units that can be inlined.
pub fn external_bodies(names: &Names, program: &Program, table: &SymbolTable, units: &[ScopeId]) -> Vec<ExternalBody> {
    let procedures: HashMap<SymbolId, &Procedure> = program.procedures.iter().map(|own| (own.symbol, own)).collect();
    let body = |&unit: &ScopeId| {
        let module = Module { names, program, table, scope: names[unit].parent? };
        let (procedure, spelling) = (procedures.get(&table.symbol(names[unit].owner?)?)?, Spelling::new(module));
        let (twin, statements) = declarations::twin(module, &spelling, unit, procedure)?;
        let aliases = spelling.into_mentions().aliases;
        let uses = aliases.iter().map(|(&id, alias)| {
            let nature = if names[names[id].scope].provenance.is_carried() { ",intrinsic::" } else { " " };
            format!("use{nature}{},only:{alias}=>{}", names.name_of(names[id].scope), names[id].name)
        });
        let heading = [format!("module {twin}$")].into_iter().chain(uses).chain(["contains".into()]);
        let lines: Vec<String> = heading.chain(statements).chain(["end".into()]).collect();
        let is_light = aliases.is_empty() && lines.iter().map(String::len).sum::<usize>() <= LONGEST_CARRIED;
        let link_name = program.symbols[procedure.symbol].procedure_link_name();
        Some(ExternalBody { procedure: procedure.symbol, link_name, twin, lines, is_light })
    };
    units.iter().filter(|&&unit| names[unit].kind == ScopeKind::Procedure).filter_map(body).collect()
}

/// Those that follow a module in its source. Whoever uses the module links their object, and so calls these very ones.
pub(super) fn carried_by(module: Module) -> Vec<ExternalBody> {
    let Module { names, program, table, scope } = module;
    let later = names.units.iter().copied().skip_while(|&unit| unit != scope).skip(1);
    let units = Vec::from_iter(later.take_while(|&unit| names[unit].kind != ScopeKind::Module));
    if units.is_empty() || names[scope].is_submodule() {
        return Vec::new();
    }
    external_bodies(names, program, table, &units).into_iter().filter(|body| body.is_light).collect()
}
