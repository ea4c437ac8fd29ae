//! The unit, the format and the items of input and output statements.

use crate::definability::check_is_variable;
use crate::place::Place;
use crate::{formats, specifiers};
use fortile_source::{Diagnostic, Fallible, Span, fail};
use fortile_tree::{Attrs, Class, Expr, ExprKind, Format, Io, IoVerb, Member, Program, Symbol, Type};

pub fn check(place: &Place, io: &Io, span: Span) -> Fallible {
    let program = place.program;
    let transfers = matches!(io.verb, IoVerb::Read | IoVerb::Write);
    let internal_file = io.unit.as_ref().filter(|unit| unit.ty.is_character());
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
    if let Some(file) = internal_file.filter(|file| file.has_vector_subscript()) {
        return fail(file.span, "an internal file cannot have a vector subscript");
    }
    if let Format::Namelist(group) = io.format
        && let Class::Namelist(members) = &program.symbols[group].class
    {
        members
            .iter()
            .try_for_each(|member| check_whole(program, io, program.symbols[member.variable].data_type(), span))?;
    }
    for (_, result) in io.specifiers.iter().filter(|(name, _)| io.sets(name)) {
        check_is_variable(program, result)?;
    }
    io.items.iter().try_for_each(|item| check_item(place, io, item))?;
    specifiers::check(io, span)?;
    let Format::Text(format) = &io.format else { return Ok(()) };
    formats::check(format)?;
    if io.verb == IoVerb::Read {
        formats::check_for_input(program, format)?;
    }
    if specifiers::handles_errors(io) || program.has_defined_items(io) {
        Ok(())
    } else {
        formats::check_items(program, format, &io.items)
    }
}

fn check_item(place: &Place, io: &Io, item: &Expr) -> Fallible {
    let program = place.program;
    if let ExprKind::ImpliedDo(items, _) = &item.kind {
        return items.iter().try_for_each(|inner| check_item(place, io, inner));
    }
    check_whole(program, io, item.ty, item.span)?;
    let is_hidden = |part: &Symbol| part.has(Attrs::PRIVATE) && part.module.as_deref() != place.module();
    // Compilers print the address in a `c_ptr`.
    let hidden = transferred_part(program, io, item.ty, &|part| {
        is_hidden(part) && part.module.as_deref() != Some("iso_c_binding")
    });
    if let Some(part) = hidden {
        return fail(
            item.span,
            format!("the component '{}' is private, so this cannot be read or written here", part.name),
        );
    }
    if io.verb == IoVerb::Read { check_is_variable(program, item) } else { Ok(()) }
}

/// The first component that passes `test`, among those that the statement itself reads or writes.
fn transferred_part<'a>(
    program: &'a Program,
    io: &Io,
    ty: Type,
    test: &impl Fn(&Symbol) -> bool,
) -> Option<&'a Symbol> {
    let parts = if program.has_defined_transfer(io, ty) { &[] } else { program.components(ty) };
    parts.iter().map(|&id| &program.symbols[id]).find_map(|part| match part {
        _ if test(part) => Some(part),
        _ if part.has(Attrs::POINTER) || part.is_allocatable() => None,
        _ => transferred_part(program, io, part.data_type(), test),
    })
}

fn check_whole(program: &Program, io: &Io, ty: Type, span: Span) -> Fallible {
    if ty.is_polymorphic() && !program.has_defined_transfer(io, ty) {
        let message = "a polymorphic value can be read or written only by a procedure for defined input or output";
        return Err(Diagnostic::error(span, message).with_help("list its components, or use 'select type'"));
    }
    if transferred_part(program, io, ty, &|part| part.has(Attrs::POINTER) || part.is_allocatable()).is_some() {
        let message = "a value with pointer or allocatable components cannot be read or written whole";
        return Err(Diagnostic::error(span, message).with_help("list its components"));
    }
    Ok(())
}

pub fn check_namelist(program: &Program, group: &Symbol, members: &[Member]) -> Fallible {
    match members.iter().find(|member| program.symbols[member.variable].shape.is_assumed_size()) {
        Some(member) => {
            fail(group.span, format!("'{}' has an assumed size, so it cannot be in a namelist", member.name))
        }
        None => Ok(()),
    }
}
