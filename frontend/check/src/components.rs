//! Searches the components that make up a value.

use fortile_tree::{Attrs, Program, Symbol, Type};

/// The first at any depth that passes `test`. What a pointer or an allocatable holds is not searched.
pub fn find<'a>(program: &'a Program, ty: Type, test: &impl Fn(&Symbol) -> bool) -> Option<&'a Symbol> {
    program.components(ty).iter().map(|&id| &program.symbols[id]).find_map(|part| match part {
        _ if test(part) => Some(part),
        _ if part.has(Attrs::INDIRECT) => None,
        _ => find(program, part.data_type(), test),
    })
}

pub fn with_default_value(program: &Program, ty: Type) -> Option<&Symbol> {
    find(program, ty, &|part| part.initial.is_some())
}
