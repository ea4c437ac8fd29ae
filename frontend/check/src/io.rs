//! The unit, the format and the items of input and output statements.

use crate::definability::check_is_variable;
use crate::{formats, specifiers};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::{Attrs, Expr, ExprKind, Format, Io, IoVerb, Program, Type};

pub fn check(program: &Program, io: &Io, span: Span) -> Fallible {
    let transfers = matches!(io.verb, IoVerb::Read | IoVerb::Write);
    let internal_file = io.unit.as_ref().filter(|unit| unit.ty == Type::Character);
    let takes_items = (transfers && !matches!(io.format, Format::Namelist(_))) || io.specifier("iolength").is_some();
    if let Some(item) = io.items.first().filter(|_| !takes_items) {
        return fail(item.span, "this statement takes no list of items");
    }
    if transfers && matches!(io.format, Format::Unformatted) && (io.unit.is_none() || internal_file.is_some()) {
        return Err(
            Diagnostic::error(span, "this unit needs a format").with_help("only a numbered unit can do without")
        );
    }
    if let Some(file) = internal_file.filter(|_| io.verb == IoVerb::Write) {
        check_is_variable(program, file)?;
    }
    for (_, result) in io.specifiers.iter().filter(|(name, _)| io.sets(name)) {
        check_is_variable(program, result)?;
    }
    io.items.iter().try_for_each(|item| check_item(program, io.verb, item))?;
    specifiers::check(io, span)?;
    let Format::Text(format) = &io.format else { return Ok(()) };
    formats::check(format)?;
    if specifiers::handles_errors(io) { Ok(()) } else { formats::check_items(program, format, &io.items) }
}

fn check_item(program: &Program, verb: IoVerb, item: &Expr) -> Fallible {
    if let ExprKind::ImpliedDo(items, _) = &item.kind {
        return items.iter().try_for_each(|inner| check_item(program, verb, inner));
    }
    if holds_address(program, item.ty) {
        let message = "a value with pointer or allocatable components cannot be read or written whole";
        return Err(Diagnostic::error(item.span, message).with_help("list its components"));
    }
    if verb == IoVerb::Read { check_is_variable(program, item) } else { Ok(()) }
}

fn holds_address(program: &Program, ty: Type) -> bool {
    let mut components = program.components(ty).iter().map(|&id| &program.symbols[id]);
    components.any(|component| component.has(Attrs::INDIRECT) || holds_address(program, component.data_type()))
}
