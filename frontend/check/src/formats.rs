//! Constant formats are well formed, and suit their items.

use fortile_source::{Diagnostic, Fallible, fail, unsupported};
use fortile_tree::formats::{self, Edit, Edits, Fault, MOST_KEPT};
use fortile_tree::{Expr, ExprKind, Program, Type};

const KNOWN: &str = "data is edited by I, B, O, Z, F, E, EN, ES, EX, D, G, L and A, and placed by X, T, TL, TR and '/'";

pub fn check(format: &Expr) -> Fallible {
    read(format).map(drop)
}

/// A width of zero asks for as few characters as the value needs, which only output can know.
pub fn check_for_input(program: &Program, format: &Expr) -> Fallible {
    if read(format)?.is_some_and(|edits| edits.has_zero_width) {
        // A format statement may serve output too, and compilers accept it for both.
        let is_statement = program.formats.iter().any(|labelled| labelled.is_same_as(format));
        let report = if is_statement { Diagnostic::warning } else { Diagnostic::error };
        let error = report(format.span, "a format for input needs widths of at least 1");
        return Err(error.with_help("the format '*' reads numbers of any width"));
    }
    Ok(())
}

/// Warns of what would be an error when the program runs.
pub fn check_items(program: &Program, format: &Expr, items: &[Expr]) -> Fallible {
    let Ok(Some(edits)) = read(format) else { return Ok(()) };
    let mut upcoming = edits.in_order().take(MOST_KEPT);
    for item in items {
        let is_intrinsic = item.ty.is_plain() || item.ty.is_character();
        let is_list = matches!(item.kind, ExprKind::ImpliedDo(..));
        let Some(elements) = program.static_size(item).filter(|_| is_intrinsic && !is_list) else { break };
        if elements > 0 && edits.data.is_empty() {
            let warning = Diagnostic::warning(item.span, "the format has no descriptor for this, or for any data");
            return Err(warning.with_note(format.span, "the format").with_help(KNOWN));
        }
        let parts = if matches!(item.ty, Type::Complex(_)) { 2 } else { 1 };
        let mut own = upcoming.by_ref().take((elements as usize).saturating_mul(parts));
        if let Some(taken) = own.find_map(|edit| takes_instead_of(edit, item.ty)) {
            let ty = program.describe_type(item.ty);
            let warning = Diagnostic::warning(item.span, format!("this is {ty}, but its descriptor is for {taken}"));
            return Err(warning.with_note(format.span, "the format").with_help("'G' takes every type"));
        }
    }
    Ok(())
}

/// Nothing if the format is known only when the program runs.
fn read(format: &Expr) -> Fallible<Option<Edits>> {
    match formats::read(format) {
        Ok(edits) => Ok(edits),
        Err(Fault::Unknown(found)) => {
            let message = format!("'{}' cannot stand here in a format", found.escape_ascii());
            Err(Diagnostic::error(format.span, message).with_help(KNOWN))
        }
        Err(Fault::Trims) => unsupported(format.span, "the edit descriptor AT"),
        Err(Fault::Lacks(what)) => fail(format.span, format!("this format needs {what}")),
    }
}

/// What the descriptor takes, unless it takes `ty`.
fn takes_instead_of(edit: Edit, ty: Type) -> Option<&'static str> {
    match (edit, ty) {
        (Edit::Integer, Type::Integer(_)) | (Edit::Real, Type::Real(_) | Type::Complex(_)) | (Edit::Other, _) => None,
        (Edit::Integer, _) => Some("an integer"),
        (Edit::Real, _) => Some("a real"),
    }
}
