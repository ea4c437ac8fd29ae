//! Finds what a name with arguments, an operator or an assignment calls.

use super::calls::Actual;
use super::{Expressions, generics};
use crate::entities::link_names;
use fortile_names::{Builtin, EntityId, Kind, Provenance, Usage};
use fortile_source::{Diagnostic, Fallible, Lack, Span, fail, unsupported};
use fortile_syntax::ast::Name;
use fortile_tree::operations::Purpose;
use fortile_tree::{Attrs, Class, Intrinsic, Symbol, SymbolId, TypeId};

/// Programs have had their own under these names, which they mean unless the arguments suit the intrinsic.
const RECENT_SUBROUTINES: [&str; 2] = ["split", "tokenize"];

pub enum Callee<'a> {
    Procedure(SymbolId),
    /// With the name that it has before any rename, which may be a specific one.
    Intrinsic(Intrinsic, &'a str),
    Type(TypeId),
    StatementFunction(SymbolId),
}

impl<'a> Expressions<'_, 'a> {
    pub fn callee<'n>(&mut self, name: &'n Name, actuals: &[Actual], usage: Usage) -> Fallible<Callee<'n>>
    where
        'a: 'n,
    {
        let (names, span) = (self.names(), name.span);
        let Some(id) = self.lookup(&name.text) else {
            let builtin = match self.builtin(&name.text, names[self.scope].provenance, actuals, usage, span) {
                Err(_) if RECENT_SUBROUTINES.contains(&name.text.as_str()) => Some(self.external(name)),
                outcome => outcome?,
            };
            return builtin.map_or_else(|| not_callable(name, usage), Ok);
        };
        let (entity, is_function) = (&names[id], usage == Usage::Function);
        let found = match entity.kind {
            Kind::Generic(_) => return self.generic_callee(name, id, actuals, usage),
            Kind::Intrinsic if entity.refusal.is_none() => {
                let builtin = self.builtin(&entity.name, names[entity.scope].provenance, actuals, usage, span)?;
                return builtin.map_or_else(|| not_callable(name, usage), Ok);
            }
            // flang converts a bound with `int`, even where that names a dummy argument.
            Kind::Variable if names[self.scope].provenance == Provenance::ModuleFile => {
                let builtin = self.builtin(&name.text, Provenance::ModuleFile, actuals, usage, span)?;
                return builtin.map_or_else(|| not_callable(name, usage), Ok);
            }
            _ => self.symbol_of(id, span)?,
        };
        match self.symbol(found).class {
            Class::Procedure(_) => Ok(Callee::Procedure(found)),
            Class::Type(ty) if is_function => Ok(Callee::Type(ty)),
            Class::StatementFunction(..) if is_function => Ok(Callee::StatementFunction(found)),
            _ => not_callable(name, usage),
        }
    }

    fn external<'n>(&mut self, Name { text, span }: &Name) -> Callee<'n> {
        let (class, link_name) = (Class::Procedure(None), link_names::if_unusual(self.typer, text));
        let symbol = Symbol { name: text.clone(), span: *span, class, link_name, ..Symbol::default() };
        Callee::Procedure(self.typer.program.symbols.alloc(symbol))
    }

    /// What none of its procedures takes goes to the type or the intrinsic of its name.
    fn generic_callee<'n>(
        &mut self,
        name: &'n Name,
        id: EntityId,
        actuals: &[Actual],
        usage: Usage,
    ) -> Fallible<Callee<'n>>
    where
        'a: 'n,
    {
        let (names, span) = (self.names(), name.span);
        if let Some(specific) = self.choose_specific(&name.text, usage, actuals, span)? {
            return Ok(Callee::Procedure(specific));
        }
        let mut intrinsic = (names[id].name.as_str(), names[self.scope].provenance);
        match names.specific(self.scope, &name.text).map(|hidden| (hidden, &names[hidden])) {
            Some((ty, entity)) if matches!(entity.kind, Kind::Type(_)) && usage == Usage::Function => {
                return self.defined_type(ty, span).map(Callee::Type);
            }
            Some((_, entity)) if matches!(entity.kind, Kind::Intrinsic) => {
                intrinsic = (&entity.name, names[entity.scope].provenance)
            }
            _ => {}
        }
        if let Ok(Some(builtin)) = self.builtin(intrinsic.0, intrinsic.1, actuals, usage, span) {
            return Ok(builtin);
        }
        let message = format!("no specific procedure of '{}' takes ({})", name.text, self.describe_actuals(actuals));
        Err(self.with_misfits(&name.text, usage, actuals, Diagnostic::error(span, message)))
    }

    fn builtin<'n>(
        &mut self,
        name: &'n str,
        provenance: Provenance,
        actuals: &[Actual],
        usage: Usage,
        span: Span,
    ) -> Fallible<Option<Callee<'n>>> {
        let carried = match self.names().builtin(name, usage, provenance) {
            None => return Ok(None),
            Some(Builtin::Refused) => return unsupported(span, format!("the intrinsic '{name}'")),
            Some(Builtin::Table(intrinsic)) => return Ok(Some(Callee::Intrinsic(intrinsic, name))),
            Some(Builtin::Carried(carried)) => self.symbol_of(carried, span)?,
        };
        let Class::Generic(specifics) = &self.symbol(carried).class else {
            return Ok(Some(Callee::Procedure(carried)));
        };
        match self.resolve_generic(&specifics.clone(), usage, actuals, span)? {
            Some(specific) => Ok(Some(Callee::Procedure(specific))),
            None => fail(span, format!("no specific procedure of '{name}' takes ({})", self.describe_actuals(actuals))),
        }
    }

    fn resolve_generic(
        &mut self,
        specifics: &[SymbolId],
        usage: Usage,
        actuals: &[Actual],
        span: Span,
    ) -> Fallible<Option<SymbolId>> {
        match generics::resolve(self.program(), &generics::each_given(specifics, actuals), usage, span)? {
            None if let Some(narrow) = self.actuals_for_library(specifics, actuals) => {
                generics::resolve(self.program(), &generics::each_given(specifics, &narrow), usage, span)
            }
            chosen => Ok(chosen),
        }
    }

    pub(super) fn describe_actuals(&self, actuals: &[Actual]) -> String {
        let describe = |actual: &Actual| {
            format!("{} of rank {}", self.program().describe_type(actual.value.ty), actual.value.rank)
        };
        actuals.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// From this scope's own to its outermost host's.
    fn generics_named(&self, name: &str) -> Vec<EntityId> {
        let mut found = self.names().meanings(self.scope, name);
        found.retain(|&id| matches!(self.names()[id].kind, Kind::Generic(_)));
        found
    }

    fn usable_specifics(&mut self, generic: EntityId) -> Vec<SymbolId> {
        self.names().specifics(generic).into_iter().filter_map(|specific| self.typer.symbol(specific).ok()).collect()
    }

    /// Nothing if no generic of this name has a procedure that takes the arguments.
    pub fn choose_specific(
        &mut self,
        name: &str,
        usage: Usage,
        actuals: &[Actual],
        span: Span,
    ) -> Fallible<Option<SymbolId>> {
        for generic in self.generics_named(name) {
            let specifics = self.usable_specifics(generic);
            let chosen = self.resolve_generic(&specifics, usage, actuals, span)?;
            let signature = chosen.and_then(|id| self.program().signature_of(id));
            if signature.is_none_or(|signature| signature.attrs.contains(Attrs::ELEMENTAL)) {
                self.check_none_unusable(generic, span)?;
            }
            if chosen.is_some() {
                return Ok(chosen);
            }
        }
        Ok(None)
    }

    /// When no procedure fits exactly, one that cannot be used might have, unless it takes a kind that nothing has.
    fn check_none_unusable(&mut self, generic: EntityId, span: Span) -> Fallible {
        for specific in self.names().specifics(generic) {
            match self.symbol_of(specific, span) {
                Err(error) if error.lack == Some(Lack::Kind) => {}
                Err(error) => {
                    let note = "this procedure may be the one that is meant";
                    return Err(error.with_note(self.names()[specific].span, note));
                }
                Ok(_) => {}
            }
        }
        Ok(())
    }

    /// Adds to `error` why no specific of the generics of this name was chosen.
    pub fn with_misfits(&mut self, name: &str, usage: Usage, actuals: &[Actual], error: Diagnostic) -> Diagnostic {
        let mut specifics = self.specifics_named(name);
        if !matches!(Purpose::of_generic(name), Purpose::Name) {
            specifics.extend(self.bound_to_operands(name, actuals).unwrap_or_default());
        }
        generics::explain(self.program(), &generics::each_given(&specifics, actuals), usage, error)
    }

    /// Those of all the generics of this name that the scope can see.
    pub fn specifics_named(&mut self, name: &str) -> Vec<SymbolId> {
        self.generics_named(name).into_iter().flat_map(|generic| self.usable_specifics(generic)).collect()
    }
}

fn not_callable<T>(name: &Name, usage: Usage) -> Fallible<T> {
    match usage {
        Usage::Function => fail(name.span, format!("'{}' is not an array or a function", name.text)),
        Usage::Subroutine => fail(name.span, format!("'{}' is not a subroutine", name.text)),
    }
}
