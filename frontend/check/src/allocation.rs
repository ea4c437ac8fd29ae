//! `allocate` and `deallocate`.

use crate::definability::check_is_variable;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::{Allocate, Attrs, Expr, Length, Program, Status, Symbol};

pub fn check_allocate(program: &Program, allocate: &Allocate) -> Fallible {
    let model = allocate.model.as_ref();
    for (object, bounds) in &allocate.objects {
        let symbol = allocatable_or_pointer(program, object)?;
        check_bounds(object, bounds, model)?;
        match allocate.ty.or(model.map(|model| model.ty)) {
            Some(given) if !program.same_type(given, object.ty) => {
                let [own, given] = [object.ty, given].map(|ty| program.describe_type(ty));
                return fail(object.span, format!("this is {own}, so the statement must give that type, not {given}"));
            }
            None if matches!(symbol.length, Length::Deferred) => {
                return fail(object.span, "a deferred length needs a type, 'source=' or 'mold='");
            }
            _ => {}
        }
    }
    check_status(program, &allocate.status)
}

pub fn check_deallocate(program: &Program, objects: &[Expr], status: &Status) -> Fallible {
    for object in objects {
        allocatable_or_pointer(program, object)?;
    }
    check_status(program, status)
}

fn allocatable_or_pointer<'a>(program: &'a Program, object: &Expr) -> Fallible<&'a Symbol> {
    match object.whole().map(|id| &program.symbols[id]) {
        Some(symbol) if symbol.has(Attrs::INDIRECT) && !symbol.is_procedure() => Ok(symbol),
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

fn check_status(program: &Program, status: &Status) -> Fallible {
    status.code.iter().chain(&status.message).try_for_each(|result| check_is_variable(program, result))
}
