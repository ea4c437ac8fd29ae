//! The modules that a source defines and uses, by which sources are put in order.

use crate::ast::{Declaration, Stmt, StmtKind, Unit};

#[derive(Default)]
pub struct ModuleUses {
    defined: Vec<String>,
    used: Vec<String>,
}

impl ModuleUses {
    pub fn of(units: &[Unit]) -> ModuleUses {
        let mut uses = ModuleUses::default();
        units.iter().for_each(|unit| uses.note_unit(unit));
        uses
    }

    /// Whether this source uses a module that only the other defines.
    pub fn needs(&self, other: &ModuleUses) -> bool {
        self.used.iter().any(|name| other.defined.contains(name) && !self.defined.contains(name))
    }

    fn note_unit(&mut self, unit: &Unit) {
        self.defined.extend(unit.heading.module_key());
        self.used.extend(unit.heading.ancestry.as_ref().map(|ancestry| ancestry.parent_key().text));
        self.note_block(&unit.body);
        unit.contained.iter().for_each(|inner| self.note_unit(inner));
    }

    fn note_block(&mut self, block: &[Stmt]) {
        for statement in block {
            match if let StmtKind::Declaration(declaration) = &statement.kind { Some(&**declaration) } else { None } {
                Some(Declaration::Use(statement)) => self.used.push(statement.module.text.clone()),
                Some(Declaration::Interface { bodies, .. }) => bodies.iter().for_each(|body| self.note_unit(body)),
                _ => statement.kind.blocks().into_iter().for_each(|inner| self.note_block(inner)),
            }
        }
    }
}
