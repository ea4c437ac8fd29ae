//! Builds the scopes of a file, one program unit at a time: first all that it declares, then all that it refers to.

mod associations;
mod attributes;
mod declarations;
mod derived_types;
mod directives;
mod generics;
mod references;
mod separate;
mod specification;
mod statements;
mod units;
mod uses;

use crate::constraints;
use crate::entity::{EntityId, Kind};
use crate::library::{Library, Provenance};
use crate::names::Names;
use crate::scope::ScopeId;
use fortile_source::{Diagnostic, Fallible, Span};
use fortile_syntax::ast::{Name, Unit};
use std::collections::{HashMap, HashSet};

/// The names are usable only if no diagnostic is an error.
pub fn resolve<'a>(units: &'a [Unit], library: &mut dyn Library<'a>) -> (Names<'a>, Vec<Diagnostic>) {
    let mut resolver = Resolver {
        names: Names::default(),
        library,
        open_modules: Vec::new(),
        mentions: HashMap::new(),
        called_intrinsics: HashSet::new(),
        frames: HashMap::new(),
        failed_uses: Vec::new(),
        diagnostics: Vec::new(),
    };
    let file = resolver.names.add_root(Provenance::Source);
    // An entry may call one that comes after it.
    resolver.names.units = units.iter().map(|unit| units::announce(&mut resolver, unit, file)).collect();
    for scope in resolver.names.units.clone() {
        let earlier = resolver.diagnostics.len();
        units::program_unit(&mut resolver, scope);
        // What else seems wrong from here on may be only for want of the names that a `use` should have given.
        if !resolver.failed_uses.is_empty() {
            resolver.diagnostics.splice(earlier.., resolver.failed_uses.drain(..));
            break;
        }
    }
    if !resolver.diagnostics.iter().any(Diagnostic::is_error) {
        resolver.diagnostics.extend(constraints::check(&resolver.names));
        for (link_name, holder) in resolver.library.external_bodies() {
            // One that cannot be read is called instead.
            let found = uses::find_module(&mut resolver, &holder, None).ok();
            let twin = found.and_then(|scope| resolver.names[scope].contained.first().copied());
            resolver.names.external_twins.extend(twin.map(|twin| (link_name, twin)));
        }
    }
    // Each entry is a copy of its procedure, with the same faults.
    let mut seen = HashSet::new();
    resolver.diagnostics.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    (resolver.names, resolver.diagnostics)
}

struct Resolver<'a, 'l> {
    names: Names<'a>,
    library: &'l mut dyn Library<'a>,
    /// The modules that are being read, each used by the one before, with the place that needs each.
    open_modules: Vec<Name>,
    /// What a reference to a statement function, a namelist group or a function also refers to.
    mentions: HashMap<EntityId, Vec<EntityId>>,
    /// The intrinsics that each unit has called without declaring them. It may then pass them as arguments too.
    called_intrinsics: HashSet<(ScopeId, String)>,
    /// For an interface body, the `module procedure` that shares its dummy arguments.
    frames: HashMap<ScopeId, ScopeId>,
    /// The errors of the file's own `use` statements.
    failed_uses: Vec<Diagnostic>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Resolver<'a, '_> {
    /// Records an error and goes on.
    fn recover<T>(&mut self, outcome: Fallible<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// The unit whose variable the entity is.
    fn home_of(&self, id: EntityId) -> ScopeId {
        let unit = self.names.unit_of(self.names[id].scope);
        self.frames.get(&unit).copied().unwrap_or(unit)
    }

    /// Declares a name that must be new to `scope`.
    fn declare(&mut self, scope: ScopeId, name: &Name, kind: Kind<'a>) -> Fallible<EntityId> {
        match self.names[scope].get(&name.text) {
            Some(earlier) if !self.is_passed_on_intrinsic(earlier) => Err(self.redeclared(name.span, earlier)),
            _ => Ok(self.names.add(scope, name, kind)),
        }
    }

    /// The entity of this name that `scope` itself declares, which it does now if it has not yet.
    fn local(&mut self, scope: ScopeId, name: &Name) -> Fallible<EntityId> {
        match self.names[scope].get(&name.text) {
            Some(id)
                if matches!(self.names[id].kind, Kind::Used(_) | Kind::Ambiguous(_))
                    || self.names[id].scope != scope =>
            {
                self.declare(scope, name, Kind::Undecided)
            }
            Some(id) => Ok(id),
            None => Ok(self.names.add(scope, name, Kind::Undecided)),
        }
    }

    /// flang's module files declare each intrinsic that the module calls, which is not meant to take the name.
    fn is_passed_on_intrinsic(&self, id: EntityId) -> bool {
        let ultimate = &self.names[self.names.ultimate(id)];
        matches!((&self.names[id].kind, &ultimate.kind), (Kind::Used(_), Kind::Intrinsic))
            && self.names[ultimate.scope].provenance == Provenance::ModuleFile
    }

    fn redeclared(&self, span: Span, earlier: EntityId) -> Diagnostic {
        let earlier = &self.names[earlier];
        let error = Diagnostic::error(span, format!("'{}' is already declared", earlier.name));
        match earlier.kind {
            Kind::Used(origin) | Kind::Ambiguous([origin, _]) => {
                let module = self.names.name_of(self.names[origin].scope);
                error.with_help(format!("it comes from module '{module}'; rename it there, or use an only list"))
            }
            _ => error.with_note(earlier.span, "declared here"),
        }
    }
}
