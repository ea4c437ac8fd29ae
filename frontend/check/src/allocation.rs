//! `allocate` and `deallocate`.

use crate::definability::check_is_variable;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::{Allocate, Attrs, Expr, ExprKind, Length, Program, Status, Symbol, Type};

pub fn check_allocate(program: &Program, allocate: &Allocate) -> Fallible {
    let model = allocate.model.as_ref();
    for (object, bounds) in &allocate.objects {
        let symbol = allocatable_or_pointer(program, object)?;
        check_bounds(object, bounds, model)?;
        match allocate.ty.or(model.map(|model| model.ty)) {
            Some(given) if !program.is_compatible(object.ty, given) => {
                let [own, given] = [object.ty, given].map(|ty| program.describe_type(ty));
                return fail(object.span, format!("this is {own}, so the statement must give that type, not {given}"));
            }
            None if object.ty.is_polymorphic()
                && object.ty.derived().is_none_or(|id| program.types[id].is_abstract) =>
            {
                let own = program.describe_type(object.ty);
                return fail(object.span, format!("this is {own}, so it needs a type, 'source=' or 'mold='"));
            }
            None if matches!(symbol.length, Length::Deferred) => {
                return fail(object.span, "a deferred length needs a type, 'source=' or 'mold='");
            }
            _ => {}
        }
        if allocate.ty.is_some_and(Type::is_character) {
            check_length(symbol, allocate.length.as_ref(), object)?;
        }
    }
    check_status(program, &allocate.status)?;
    check_apart(&allocate.objects.iter().map(|(object, _)| object).collect::<Vec<_>>(), &allocate.status)
}

pub fn check_deallocate(program: &Program, objects: &[Expr], status: &Status) -> Fallible {
    for object in objects {
        allocatable_or_pointer(program, object)?;
    }
    check_status(program, status)?;
    check_apart(&objects.iter().collect::<Vec<_>>(), status)
}

fn allocatable_or_pointer<'a>(program: &'a Program, object: &Expr) -> Fallible<&'a Symbol> {
    match object.whole().map(|id| &program.symbols[id]) {
        Some(symbol) if (symbol.has(Attrs::POINTER) || symbol.is_allocatable()) && !symbol.is_procedure() => Ok(symbol),
        _ => fail(object.span, "expected an allocatable or a pointer"),
    }
}

fn check_bounds(object: &Expr, bounds: &[(Expr, Expr)], model: Option<&Expr>) -> Fallible {
    let shaped_model = model.filter(|model| model.rank > 0);
    if let Some(model) = shaped_model.filter(|model| model.rank != object.rank) {
        let message =
            format!("this has rank {}, but must be a scalar or have the rank of what is allocated", model.rank);
        return Err(
            Diagnostic::error(model.span, message).with_note(object.span, format!("this has rank {}", object.rank))
        );
    }
    if bounds.len() == object.rank || (bounds.is_empty() && shaped_model.is_some()) {
        return Ok(());
    }
    fail(object.span, format!("expected bounds for {} dimensions", object.rank))
}

/// `given` is the length in the statement's type, or nothing for `*`.
fn check_length(declared: &Symbol, given: Option<&Expr>, object: &Expr) -> Fallible {
    if matches!(declared.length, Length::Assumed) != given.is_none() {
        return fail(object.span, "the statement must give the length '*' for an assumed length, and only for that");
    }
    match declared.static_length().zip(given.and_then(Expr::as_integer)) {
        Some((own, given)) if own != given.max(0) => {
            fail(object.span, format!("this has length {own}, so the statement must give that length, not {given}"))
        }
        _ => Ok(()),
    }
}

/// No object is named twice, or holds the outcome.
fn check_apart(objects: &[&Expr], status: &Status) -> Fallible {
    let calls = |object: &Expr| object.any(|part| matches!(part.kind, ExprKind::Call(_)));
    for (position, object) in objects.iter().enumerate().filter(|(_, object)| !calls(object)) {
        if let Some(again) = objects[position + 1..].iter().find(|other| other.is_same_as(object)) {
            return Err(Diagnostic::warning(again.span, "the statement names this twice"));
        }
        let is_inside = |result: &&Expr| result.parts().any(|part| part.is_same_as(object));
        if let Some(result) = status.code.iter().chain(&status.message).find(is_inside) {
            return Err(Diagnostic::warning(
                result.span,
                "this cannot hold the outcome of the statement that allocates or frees it",
            ));
        }
    }
    Ok(())
}

fn check_status(program: &Program, status: &Status) -> Fallible {
    status.code.iter().chain(&status.message).try_for_each(|result| check_is_variable(program, result))
}
