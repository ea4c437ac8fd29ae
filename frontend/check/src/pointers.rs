//! What a pointer may point at.

use crate::interfaces::{self, Difference};
use crate::shapes::check_has_size;
use fortile_source::{Diagnostic, Fallible, fail};
use fortile_tree::characteristics::Interface;
use fortile_tree::inquiry::trip_count;
use fortile_tree::{Attrs, Constant, Expr, ExprKind, Program, Subscript, Symbol, SymbolId, Type};

/// The lower bound that one dimension of a pointer is given, and its upper bound if the target is remapped.
type Bounds = (Expr, Option<Expr>);

pub fn check_assignment(program: &Program, pointer: &Expr, bounds: &[Bounds], target: &Expr) -> Fallible {
    let Some(id) = pointer.whole().filter(|&id| program.symbols[id].has(Attrs::POINTER)) else {
        return fail(pointer.span, "expected a pointer");
    };
    let uppers = bounds.iter().filter(|(_, upper)| upper.is_some()).count();
    if !bounds.is_empty() && (bounds.len() != pointer.rank || ![0, pointer.rank].contains(&uppers)) {
        let error =
            Diagnostic::error(pointer.span, format!("expected bounds of one form for {} dimensions", pointer.rank));
        return Err(error.with_help("each is 'lower:', or each is 'lower:upper'"));
    }
    if uppers > 0 {
        check_remapping(program, bounds, target)?;
    } else {
        check_rank(&program.symbols[id], target)?;
    }
    check_target(program, id, target)
}

/// For a procedure pointer, whose target typing has not compared with its interface.
pub fn check_initial(program: &Program, pointer: SymbolId) -> Fallible {
    match &program.symbols[pointer].initial {
        Some(Constant::Target(target)) => check_interface(program, pointer, &target.designator),
        _ => Ok(()),
    }
}

/// Of a structure constructor.
pub fn check_components(program: &Program, ty: Type, values: &[Expr]) -> Fallible {
    for (&component, value) in program.components(ty).iter().zip(values) {
        if program.symbols[component].has(Attrs::POINTER) {
            check_rank(&program.symbols[component], value)?;
            check_target(program, component, value)?;
        }
    }
    Ok(())
}

fn check_target(program: &Program, id: SymbolId, target: &Expr) -> Fallible {
    if is_bare_null(target) {
        return Ok(());
    }
    check_has_size(program, target)?;
    let pointer = &program.symbols[id];
    // Such a type has no extensions, so the target can be of nothing else.
    let is_recovered = target.ty == Type::Class(None)
        && pointer.data_type().is_object()
        && !program.is_extensible(pointer.data_type());
    if !is_recovered && !program.is_compatible(pointer.data_type(), target.ty) {
        let [needed, found] = [pointer.data_type(), target.ty].map(|ty| program.describe_type(ty));
        return fail(target.span, format!("the target of '{}' must be {needed}, not {found}", pointer.name));
    }
    if target.is_null() {
        return Ok(());
    }
    if pointer.has(Attrs::CONTIGUOUS) && is_strided(program, target) {
        return fail(
            target.span,
            format!("the target of '{}' must be contiguous, but this has a stride", pointer.name),
        );
    }
    if !program.can_be_pointed_at(target) {
        return fail(target.span, "a pointer can point only at a target or another pointer, with no vector subscript");
    }
    if pointer.is_procedure() {
        return check_interface(program, id, target);
    }
    match pointer.static_length().zip(program.static_length(target)) {
        Some((needed, found)) if target.ty.is_character() && needed != found => {
            fail(target.span, format!("the target of '{}' must have length {needed}, not {found}", pointer.name))
        }
        _ => Ok(()),
    }
}

/// `null()` with no mold fits every pointer.
pub fn is_bare_null(target: &Expr) -> bool {
    target.is_null() && target.ty == Type::Typeless
}

/// Whether a section is sure to skip elements along its first dimension.
fn is_strided(program: &Program, section: &Expr) -> bool {
    let ExprKind::Index(_, subscripts) = &section.kind else { return false };
    let Some(Subscript::Range(range)) = subscripts.first() else { return false };
    range[2].as_ref().and_then(Expr::as_integer).is_some_and(|step| step != 1)
        && program.static_size(section).is_some_and(|size| size > 1)
        && program.static_shape(section)[0] != Some(1)
}

fn check_interface(program: &Program, pointer: SymbolId, target: &Expr) -> Fallible {
    let Some(procedure) = target.whole() else { return Ok(()) };
    let (needed, name) = (Interface::of(program, pointer), &program.symbols[pointer].name);
    let target_name = &program.symbols[procedure].name;
    let report = match interfaces::compare(program, &needed, procedure) {
        Some(Difference::Harmful(why)) => {
            Diagnostic::error(target.span, format!("'{name}' cannot point at '{target_name}': {why}"))
        }
        Some(Difference::Formal(why)) => {
            Diagnostic::warning(target.span, format!("'{name}' should not point at '{target_name}': {why}"))
        }
        None => return Ok(()),
    };
    Err(report.with_note(program.symbols[pointer].span, "the pointer is declared here"))
}

fn check_rank(pointer: &Symbol, target: &Expr) -> Fallible {
    let needed = pointer.shape.rank();
    if is_bare_null(target) || target.rank == needed {
        return Ok(());
    }
    fail(target.span, format!("the target of '{}' must have rank {needed}, not {}", pointer.name, target.rank))
}

fn check_remapping(program: &Program, bounds: &[Bounds], target: &Expr) -> Fallible {
    if target.is_null() {
        return Ok(());
    }
    if target.rank == 0 {
        return fail(target.span, "a pointer that is given upper bounds needs an array for its target");
    }
    let needed = bounds.iter().try_fold(1_i64, |count, (lower, upper)| {
        count.checked_mul(trip_count(lower.as_integer()?, upper.as_ref()?.as_integer()?, 1)?)
    });
    match needed.zip(program.static_size(target)) {
        Some((needed, found)) if found < needed => {
            fail(target.span, format!("these bounds need a target of at least {needed} elements, not {found}"))
        }
        _ => Ok(()),
    }
}
