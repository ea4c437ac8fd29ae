//! What the first statement of a procedure may say.

use crate::names::Names;
use crate::scope::{ScopeId, ScopeKind};
use fortile_source::{Fallible, fail};
use fortile_syntax::ast::{Dummy, Heading, Prefix, UnitKind};
use fortile_tree::Attrs;

const OPPOSITES: [([Prefix; 2], &str); 2] = [
    ([Prefix::Pure, Prefix::Impure], "pure and impure"),
    ([Prefix::Recursive, Prefix::NonRecursive], "recursive and non_recursive"),
];

pub(super) fn check(names: &Names, scope: ScopeId, heading: &Heading) -> Fallible {
    let (name, has) = (&heading.name.text, |prefix: &Prefix| heading.prefixes.contains(prefix));
    let refuse = |why: &str| fail(heading.name.span, format!("'{name}' {why}"));
    if let Some((_, words)) = OPPOSITES.iter().find(|(pair, _)| pair.iter().all(has)) {
        return refuse(&format!("cannot be both {words}"));
    }
    let host = names[scope].parent.map(|host| names[host].kind);
    if heading.is_separate() && host != Some(ScopeKind::Module) {
        return refuse("has the prefix 'module', so it belongs in a module or a submodule");
    }
    if heading.result.is_some() && heading.kind != UnitKind::Function {
        return refuse("is a subroutine, so it has no result");
    }
    let has_alternate_return = heading.dummies.iter().any(|dummy| matches!(dummy, Dummy::AlternateReturn));
    if has_alternate_return && (has(&Prefix::Elemental) || heading.binding.is_some()) {
        return refuse("is elemental or bind(c), so it cannot have an alternate return");
    }
    let Some(binding) = &heading.binding else { return Ok(()) };
    if has(&Prefix::Elemental) {
        return refuse("cannot be both elemental and bind(c)");
    }
    let owner = &names[names[scope].owner.expect("a procedure has a name")];
    let is_abstract = names[scope].kind == ScopeKind::InterfaceBody && owner.has(Attrs::ABSTRACT);
    if binding.label.is_some() && (is_abstract || owner.has(Attrs::INTERNAL | Attrs::DUMMY)) {
        return refuse("is internal, abstract or a dummy argument, so it has no name for C");
    }
    Ok(())
}
