//! The lists of `save`, `equivalence`, `namelist` and `use` statements.

use crate::names::Names;
use crate::scope::Scope;
use fortile_source::{Fallible, fail};
use fortile_syntax::ast::{Declaration, Expr, Group, Listed, Rename};
use fortile_tree::Attrs;

pub(super) fn check(names: &Names, scope: &Scope, declaration: &Declaration) -> Fallible {
    match declaration {
        Declaration::Attribute(_, listed) => listed.iter().try_for_each(|item| check_block(scope, item)),
        Declaration::Equivalence(sets) => sets.iter().try_for_each(|set| check_equivalence(names, scope, set)),
        Declaration::Namelist(groups) => groups.iter().try_for_each(|group| check_namelist(names, scope, group)),
        Declaration::Use(used) => used.renames.iter().try_for_each(check_rename),
        _ => Ok(()),
    }
}

fn check_block(scope: &Scope, item: &Listed) -> Fallible {
    match item {
        Listed::Group(block) if scope.commons.get(&block.text).is_none_or(|common| common.members.is_empty()) => {
            fail(block.span, format!("no common statement here declares the block '{}'", block.text))
        }
        _ => Ok(()),
    }
}

fn check_equivalence(names: &Names, scope: &Scope, set: &[Expr]) -> Fallible {
    if let [only] = set {
        return fail(only.span, "an equivalence needs at least two variables");
    }
    let is_protected = |object: &Expr| {
        object.root_name().and_then(|name| scope.get(&name)).is_some_and(|id| names[id].has(Attrs::PROTECTED))
    };
    match set.iter().find(|object| is_protected(object) != is_protected(&set[0])) {
        Some(odd) => fail(odd.span, "the variables of an equivalence are all protected, or none is"),
        None => Ok(()),
    }
}

fn check_namelist(names: &Names, scope: &Scope, group: &Group) -> Fallible {
    // What another module provides is public there.
    let is_hidden =
        |name: &str| scope.is_private(name) && scope.get(name).is_some_and(|id| names[id].origin().is_none());
    match group.members.iter().map(|member| &member.name).find(|name| is_hidden(&name.text)) {
        Some(name) if !scope.is_private(&group.name.text) => {
            fail(name.span, format!("'{}' is private, so its group must be too", name.text))
        }
        _ => Ok(()),
    }
}

fn check_rename(Rename { local, original }: &Rename) -> Fallible {
    let both = |test: fn(&str) -> bool| test(&local.text) && test(&original.text);
    if local.text == original.text || both(|name| !name.ends_with(')')) || both(|name| name.starts_with("operator(.")) {
        return Ok(());
    }
    fail(local.span, "a rename is between two names, or between two defined operators")
}
