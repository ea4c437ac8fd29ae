//! What a pointer may point at.

use crate::shapes::check_has_size;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::{Attrs, Expr, Program, Symbol, Type};

/// The lower bound that one dimension of a pointer is given, and its upper bound if the target is remapped.
type Bounds = (Expr, Option<Expr>);

pub fn check_assignment(program: &Program, pointer: &Expr, bounds: &[Bounds], target: &Expr) -> Fallible {
    let Some(symbol) = pointer.whole().map(|id| &program.symbols[id]).filter(|symbol| symbol.has(Attrs::POINTER))
    else {
        return fail(pointer.span, "expected a pointer");
    };
    let uppers = bounds.iter().filter(|(_, upper)| upper.is_some()).count();
    if !bounds.is_empty() && (bounds.len() != pointer.rank || ![0, pointer.rank].contains(&uppers)) {
        let error =
            Diagnostic::error(pointer.span, format!("expected bounds of one form for {} dimensions", pointer.rank));
        return Err(error.with_help("each is 'lower:', or each is 'lower:upper'"));
    }
    check_target(program, symbol, target)?;
    if uppers > 0 { check_remapping(target) } else { check_rank(symbol, target) }
}

/// Of a structure constructor.
pub fn check_components(program: &Program, ty: Type, values: &[Expr]) -> Fallible {
    for (&component, value) in program.components(ty).iter().zip(values) {
        let component = &program.symbols[component];
        if component.has(Attrs::POINTER) {
            check_target(program, component, value)?;
            check_rank(component, value)?;
        }
    }
    Ok(())
}

fn check_target(program: &Program, pointer: &Symbol, target: &Expr) -> Fallible {
    if target.is_null() {
        return Ok(());
    }
    check_has_size(program, target)?;
    if !program.same_type(pointer.data_type(), target.ty) {
        let [needed, found] = [pointer.data_type(), target.ty].map(|ty| program.describe_type(ty));
        return fail(target.span, format!("the target of '{}' must be {needed}, not {found}", pointer.name));
    }
    if !program.can_be_pointed_at(target) {
        return fail(target.span, "a pointer can point only at a target or another pointer, with no vector subscript");
    }
    Ok(())
}

fn check_rank(pointer: &Symbol, target: &Expr) -> Fallible {
    let needed = pointer.shape.rank();
    if target.is_null() || target.rank == needed {
        return Ok(());
    }
    fail(target.span, format!("the target of '{}' must have rank {needed}, not {}", pointer.name, target.rank))
}

fn check_remapping(target: &Expr) -> Fallible {
    if target.rank == 0 && !target.is_null() {
        return fail(target.span, "a pointer that is given upper bounds needs an array for its target");
    }
    Ok(())
}
