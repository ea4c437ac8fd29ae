//! The `use` statements of a module file, and the names that are private.

use super::Module;
use super::spelling::Mentions;
use fortile_names::{Entity, Kind, ScopeId};
use fortile_syntax::ast::Access;
use indexmap::IndexSet;

/// Also returns the modules that the lines name.
pub fn of_module(module: Module, mentions: &Mentions) -> (Vec<String>, IndexSet<ScopeId>) {
    let (names, own) = (module.names, &module.names[module.scope]);
    let (mut lines, mut modules) = (IndexSet::new(), IndexSet::new());
    let mut add = |source: ScopeId, list: &str| {
        let nature = if names[source].provenance.is_carried() { ",intrinsic::" } else { " " };
        lines.insert(format!("use{nature}{}{list}", names.name_of(source)));
        modules.insert(source);
    };
    // Another compiler's intrinsic modules do not have all the names that ours do.
    let is_whole = |source: ScopeId| {
        own.default_access == Access::Public
            && names[source].provenance.is_carried()
            && own.used_modules.iter().any(|used| used.scope == source && used.is_whole)
    };
    for used in &own.used_modules {
        let source = &names[used.scope];
        if is_whole(used.scope) {
            add(used.scope, "");
        } else if !source.reductions.is_empty() || !source.mappers.is_empty() {
            add(used.scope, ",only:");
        }
    }
    let mut private = IndexSet::new();
    for (id, entity) in own.entities.iter().map(|&id| (id, &names[id])) {
        let is_written = match entity.kind {
            Kind::Used(origin) => {
                let (Entity { name: original, scope: source, .. }, local) = (&names[origin], &entity.name);
                let is_needed = is_needed(module, entity, mentions);
                if local != original && (is_needed || is_whole(*source)) {
                    add(*source, &format!(",only:{local}=>{original}"));
                } else if is_needed && (!is_whole(*source) || is_renamed_too(module, entity)) {
                    add(*source, &format!(",only:{local}"));
                }
                is_needed || is_whole(*source)
            }
            Kind::Generic(_) | Kind::Intrinsic => entity.refusal.is_none(),
            _ => module.table.symbol(id).is_some(),
        };
        if is_written && own.is_private(&entity.name) {
            private.insert(&entity.name);
        }
    }
    for (&id, alias) in &mentions.aliases {
        add(names[id].scope, &format!(",only:{alias}=>{}", names[id].name));
        if !own.is_submodule() {
            private.insert(alias);
        }
    }
    (lines.into_iter().chain(private.iter().map(|name| format!("private::{name}"))).collect(), modules)
}

/// A private name matters only to the module's own declarations and directives.
fn is_needed(module: Module, used: &Entity, mentions: &Mentions) -> bool {
    let own = &module.names[module.scope];
    let is_in_own_generic = own.get(&used.name).is_some_and(|id| matches!(module.names[id].kind, Kind::Generic(_)));
    !own.is_private(&used.name) || mentions.names.contains(&used.name) || is_in_own_generic || mentions.may_need_all
}

/// A rename hides the original name, unless that is listed too.
fn is_renamed_too(module: Module, used: &Entity) -> bool {
    let mut others = module.names[module.scope].entities.iter().map(|&id| &module.names[id]);
    others.any(|other| other.origin() == used.origin() && other.name != used.name)
}
