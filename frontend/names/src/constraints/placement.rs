//! Which statements a scope may hold, and in what order.

use super::written_statements;
use crate::scope::{Scope, ScopeKind};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_syntax::ast::{Attribute, AttributeKind, Declaration, Stmt, StmtKind};

pub(super) fn check(scope: &Scope, errors: &mut Vec<Diagnostic>) {
    errors.extend(written_statements(scope).iter().filter_map(|statement| check_allowed(scope.kind, statement).err()));
    errors.extend(check_order(scope.specification).err());
    errors.extend(check_implicit(scope).err());
}

fn check_allowed(scope: ScopeKind, statement: &Stmt) -> Fallible {
    use ScopeKind::{Block, BlockData, InterfaceBody, Main, Module, Procedure};
    let (what, forbidden): (&str, &[ScopeKind]) = match &statement.kind {
        StmtKind::Declaration(declaration) => match **declaration {
            Declaration::Common(_) => ("a common block", &[Block]),
            Declaration::Equivalence(_) => ("an equivalence", &[Block]),
            Declaration::Implicit(_) | Declaration::ImplicitNone { .. } => ("an implicit statement", &[Block]),
            Declaration::Namelist(_) => ("a namelist group", &[BlockData]),
            Declaration::Interface { .. } => ("an interface", &[BlockData]),
            Declaration::Attribute(Attribute { kind: AttributeKind::Access(_), .. }, ref listed)
                if listed.is_empty() =>
            {
                ("'public' or 'private'", &[Block, BlockData, InterfaceBody, Main, Procedure])
            }
            _ => return Ok(()),
        },
        StmtKind::Format(_) => ("a format", &[BlockData, Module]),
        StmtKind::Omp(..) | StmtKind::Continue | StmtKind::Entry(_) => return Ok(()),
        _ => ("executable statements or statement functions", &[BlockData, InterfaceBody, Module]),
    };
    let holder = match scope {
        _ if !forbidden.contains(&scope) => return Ok(()),
        Block => "a block construct",
        BlockData => "block data",
        InterfaceBody => "an interface body",
        Module => "a module",
        Main => "a main program",
        _ => "a procedure",
    };
    fail(statement.span, format!("{holder} cannot hold {what}"))
}

/// The parts of a specification, in their order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Part {
    Use,
    Import,
    Implicit,
    Other,
}

fn check_order(specification: &[Stmt]) -> Fallible {
    let mut latest: Option<(Part, Span)> = None;
    for statement in specification {
        let part = match statement.as_declaration() {
            Some(Declaration::Use(_)) => Part::Use,
            Some(Declaration::Import(_)) => Part::Import,
            Some(Declaration::Implicit(_) | Declaration::ImplicitNone { .. } | Declaration::Parameter(_)) => {
                Part::Implicit
            }
            Some(Declaration::Directive(_) | Declaration::Data(_)) | None => continue,
            Some(_) => Part::Other,
        };
        let is_parameter = matches!(statement.as_declaration(), Some(Declaration::Parameter(_)));
        match latest {
            Some((reached, span)) if part < reached && !is_parameter => {
                let error = Diagnostic::error(statement.span, "this statement comes too late");
                return Err(error
                    .with_note(span, "it belongs before this")
                    .with_help("the order is 'use', 'import', 'implicit', and then the declarations"));
            }
            Some((reached, _)) if part <= reached => {}
            _ => latest = Some((part, statement.span)),
        }
    }
    Ok(())
}

fn check_implicit(scope: &Scope) -> Fallible {
    let mut none: Option<Span> = None;
    for statement in scope.specification {
        if let Some(Declaration::ImplicitNone { .. }) = statement.as_declaration()
            && let Some(first) = none.replace(statement.span)
        {
            let error = Diagnostic::error(statement.span, "a scope has at most one 'implicit none'");
            return Err(error.with_note(first, "the first"));
        }
    }
    let rules = &scope.implicit.rules;
    if let Some((span, (_, spec))) = none.filter(|_| scope.implicit.no_types).zip(rules.first()) {
        let error = Diagnostic::error(span.max(spec.span), "'implicit none' allows no other implicit statement");
        return Err(error.with_note(span.min(spec.span), "the other"));
    }
    let mut given: [Option<Span>; 26] = [None; 26];
    for (letters, spec) in rules {
        for letter in letters.clone().filter(u8::is_ascii_lowercase) {
            if let Some(first) = given[usize::from(letter - b'a')].replace(spec.span) {
                let error =
                    Diagnostic::error(spec.span, format!("the letter '{}' has a type already", char::from(letter)));
                return Err(error.with_note(first, "it is given one here"));
            }
        }
    }
    Ok(())
}
