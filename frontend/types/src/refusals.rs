//! Lets the rest of a module or a header be used when some of its entities lie outside the subset.

use crate::analyser::Analyser;
use crate::*;
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{self, Declaration};

/// Whether a reason is a kind that no argument can have.
fn is_about_kind(reason: &str) -> bool {
    ["precision", "128-bit integers", "wide characters", "is not a kind of this type"]
        .iter()
        .any(|end| reason.ends_with(end))
}

impl Analyser<'_> {
    /// Takes back the errors after the first `known`, if they can wait for a use of `entity`, which then repeats the
    /// first. In a module file all can; in a source, only those of a specific procedure that no call can choose.
    pub fn postpone_errors(&mut self, known: usize, entity: SymbolId, is_specific: bool) -> bool {
        let Some(reason) =
            self.diagnostics[known..].iter().find(|error| error.is_error()).map(|error| error.message.clone())
        else {
            return false;
        };
        let can_wait = self.importing || (is_specific && is_about_kind(&reason));
        if can_wait {
            self.diagnostics.truncate(known);
            let symbol = self.symbol_mut(entity);
            (symbol.class, symbol.signature) = (Class::Unusable(reason), None);
        }
        can_wait
    }

    /// A declaration of a module file's own; `names` are what it declares.
    pub fn declare_if_possible(&mut self, names: &[ast::Name], declare: impl FnOnce(&mut Self) -> Fallible) {
        let known = self.diagnostics.len();
        let outcome = declare(self);
        self.recover(outcome);
        let Some(error) = self.diagnostics[known..].iter().find(|error| error.is_error()).cloned() else { return };
        for name in names {
            let id = self.current().names.get(&name.text).copied().filter(|id| self.owners[id] == self.scope);
            let id = id.unwrap_or_else(|| self.new_symbol(name, Class::Undecided));
            self.symbol_mut(id).class = Class::Unusable(error.message.clone());
            self.current().names.insert(name.text.clone(), id);
        }
        if !names.is_empty() {
            self.diagnostics.truncate(known);
        }
    }

    /// When no usable procedure of `generic` fits exactly, one that cannot be used might have.
    pub fn check_none_hidden(&self, generic: SymbolId, chosen: Option<SymbolId>, span: Span) -> Fallible {
        let is_exact = chosen
            .and_then(|id| self.program.signature_of(id))
            .is_some_and(|signature| !signature.attrs.contains(Attrs::ELEMENTAL));
        let candidates = match &self.symbol(generic).class {
            Class::Generic(specifics, _) => &specifics[..],
            _ => &[generic],
        };
        let hidden = candidates.iter().find_map(|&id| match &self.symbol(id).class {
            Class::Unusable(reason) if !is_exact && !is_about_kind(reason) => Some((id, reason)),
            _ => None,
        });
        match hidden {
            Some((id, reason)) if id == generic => fail(span, reason.clone()),
            Some((id, reason)) => Err(Diagnostic::error(span, reason.clone())
                .with_note(self.symbol(id).span, "this procedure may be the one that is meant")),
            None => Ok(()),
        }
    }
}

pub(crate) fn declared_names(declaration: &Declaration) -> Vec<ast::Name> {
    match declaration {
        Declaration::Typed(.., entities) | Declaration::Attribute(_, entities) => {
            entities.iter().map(|entity| entity.name.clone()).collect()
        }
        Declaration::Use(statement) => statement.renames.iter().map(|rename| rename.local.clone()).collect(),
        Declaration::DerivedType { name, .. }
        | Declaration::Refused(Some(name), _)
        | Declaration::Interface { generic: Some(name), .. } => vec![name.clone()],
        _ => Vec::new(),
    }
}
