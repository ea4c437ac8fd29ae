//! The scopes of a file as text, for `-fdebug-dump-names`.

use crate::entity::{EntityId, Interface, Kind};
use crate::library::Provenance;
use crate::names::Names;
use crate::scope::{ScopeId, ScopeKind};
use fortile_tree::Attrs;
use std::fmt::{Display, Formatter, Result};

impl Display for Names<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let is_shown = |kind: ScopeKind, provenance| kind != ScopeKind::File && provenance == Provenance::Source;
        for (id, scope) in self.scopes().filter(|(_, scope)| is_shown(scope.kind, scope.provenance)) {
            writeln!(out, "{}", format!("{:?} {}", scope.kind, self.path(id)).trim_end())?;
            for &entity in &scope.entities {
                write!(out, "  {}: {}", self[entity].name, self.kind(entity))?;
                for (attribute, _) in (self[entity].attrs - Attrs::MODULE).iter_names() {
                    write!(out, ", {}", attribute.to_lowercase())?;
                }
                writeln!(out)?;
            }
            for (name, common) in &scope.commons {
                writeln!(out, "  /{name}/: common ({})", self.list(&common.members))?;
            }
        }
        Ok(())
    }
}

impl Names<'_> {
    fn path(&self, scope: ScopeId) -> String {
        let names = self.ancestors(scope).map(|scope| self.name_of(scope));
        let mut parts: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        parts.reverse();
        parts.join("::")
    }

    fn qualified(&self, id: EntityId) -> String {
        format!("{}::{}", self.path(self[id].scope), self[id].name)
    }

    fn list(&self, entities: &[EntityId]) -> String {
        entities.iter().map(|&id| self.qualified(id)).collect::<Vec<_>>().join(", ")
    }

    fn kind(&self, id: EntityId) -> String {
        match &self[id].kind {
            Kind::Undecided => "undecided".into(),
            Kind::Variable => "variable".into(),
            Kind::Constant(_) => "constant".into(),
            Kind::Procedure(Interface::Implicit) => "procedure with no interface".into(),
            Kind::Procedure(Interface::Like(other)) => format!("procedure like {}", self.qualified(*other)),
            Kind::Procedure(Interface::Own(_)) => "procedure".into(),
            Kind::Intrinsic => "intrinsic".into(),
            Kind::StatementFunction { .. } => "statement function".into(),
            Kind::Generic(_) => format!("generic ({})", self.list(&self.specifics(id))),
            Kind::Type(_) => "type".into(),
            Kind::Binding(procedure) => format!("binding ({})", self.list(procedure.as_slice())),
            Kind::GenericBinding(specifics) => {
                let names: Vec<&str> = specifics.iter().map(|name| name.text.as_str()).collect();
                format!("generic binding ({})", names.join(", "))
            }
            Kind::Namelist(members) => format!("namelist ({})", self.list(members)),
            Kind::Unit(_) => "unit".into(),
            Kind::Bound => "bound".into(),
            Kind::Used(origin) => format!("uses {}", self.qualified(*origin)),
            Kind::Hosted(origin) => format!("the host's {}", self.qualified(*origin)),
            Kind::Ambiguous(both) => format!("ambiguous ({})", self.list(both)),
        }
    }
}
