//! The lists of executable statements.

use fortile_source::{Diagnostic, Fallible};
use fortile_syntax::ast::{Expr, ExprKind, IndexHeader, Locality, LoopKind, Name, Stmt, StmtKind};

pub(super) fn check(block: &[Stmt], errors: &mut Vec<Diagnostic>) {
    for statement in block {
        let outcome = match &statement.kind {
            StmtKind::Do(LoopKind::Concurrent { header, locality }, _) => check_locality(header, locality),
            StmtKind::Associate(associations, _) => {
                associations.iter().try_for_each(|(_, selector)| check_typed(selector))
            }
            StmtKind::Io(_, _, items) => items.iter().try_for_each(check_typed),
            _ => Ok(()),
        };
        errors.extend(outcome.err());
        statement.kind.blocks().into_iter().for_each(|inner| check(inner, errors));
    }
}

fn check_locality(header: &IndexHeader, locality: &[Locality]) -> Fallible {
    let mut listed: Vec<&Name> = header.indices.iter().map(|control| &control.variable).collect();
    for name in locality.iter().flat_map(Locality::variables) {
        if let Some(earlier) = listed.iter().find(|earlier| earlier.text == name.text) {
            let error = Diagnostic::error(name.span, format!("'{}' is an index or has a locality already", name.text));
            return Err(error.with_note(earlier.span, "it is named here"));
        }
        listed.push(name);
    }
    Ok(())
}

fn check_typed(value: &Expr) -> Fallible {
    match value.kind {
        ExprKind::Boz(_) => {
            Err(Diagnostic::error(value.span, "this constant has no type, and nothing here gives it one")
                .with_help("convert it, as in int(z'ff')"))
        }
        _ => Ok(()),
    }
}
