//! Printing values, and input and output on internal files.

use super::expressions::{expression, storable};
use super::generator::Generator;
use super::places::{Purpose, any_place};
use super::routes::{try_routes, writable};
use super::scope::{Access, OUTPUT, TARGETS};
use super::statements::StatementRule;
use super::types::{Extent, Holding, INTEGER, MOST_ELEMENTS, Object, STRING, Type};
use crate::draft::removable;

pub const RULES: [StatementRule; 1] = [("show", 7, show)];
pub const CONSTRUCT_RULES: [StatementRule; 2] =
    [("internal write", 2, internal_write), ("internal write and read", 2, round_trip)];

fn show_call(ty: Type, value: &str) -> String {
    match ty {
        Type::Derived(index) => format!("call show_t{index}({value})\n"),
        _ => format!("call show({value})\n"),
    }
}

/// For an intrinsic type, where output is allowed.
pub fn show_value(g: &mut Generator, value: &str) -> Option<String> {
    g.exercise(OUTPUT, Access::Write)?;
    Some(removable(g.scope.id, &show_call(INTEGER, value)))
}

/// Where output is allowed.
pub fn show_variable(g: &mut Generator, name: &str, object: &Object) -> String {
    let may_follow_pointers = !g.has(object.ty, Holding::Pointer) || g.exercise(TARGETS, Access::Read).is_some();
    let is_allowed = may_follow_pointers && g.scope.repeats < 50 && g.exercise(OUTPUT, Access::Write).is_some();
    if is_allowed { removable(g.scope.id, &show_object(name, object)) } else { String::new() }
}

pub fn show_object(name: &str, object: &Object) -> String {
    let mut text = show_call(object.ty, name);
    if object.holding != Holding::Plain && !object.dimensions.is_empty() {
        text += &show_call(INTEGER, &format!("lbound({name})"));
    }
    if object.lapses { format!("if ({}({name})) then\n{text}end if\n", object.inquiry()) } else { text }
}

pub fn show_procedure(g: &Generator, index: usize) -> String {
    let components = g.derived_types[index].iter();
    let body: String =
        components.map(|part| removable(0, &show_object(&format!("x%{}", part.name), &part.object))).collect();
    format!("impure elemental subroutine show_t{index}(x)\ntype(t{index}), intent(in) :: x\n{body}end subroutine\n")
}

fn show(g: &mut Generator) -> Option<String> {
    g.exercise(OUTPUT, Access::Write).filter(|_| g.scope.repeats < 50)?;
    let (ty, rank) = (g.any_type().of_any_length(), g.rank());
    let shape = g.shape(if ty.is_derived() { rank.min(1) } else { rank });
    g.may_count = ty != STRING && g.chance(30);
    Some(show_call(ty, &expression(g, ty, &shape).text))
}

fn with_buffer(g: &mut Generator, make: impl FnOnce(&mut Generator, &str) -> Option<String>) -> Option<String> {
    let buffer = g.name('b');
    Some(format!("block\ncharacter({}) :: {buffer}\n{}end block\n", 8 * MOST_ELEMENTS, make(g, &buffer)?))
}

/// An item of an output list, with at most a few dozen elements.
fn item(g: &mut Generator) -> Option<String> {
    let ty = g.some_type(|ty| ty.is_integer() || ty.is_character() || ty == Type::Logical)?.of_any_length();
    if g.chance(25) {
        return g.nested(|g| {
            let (last, index) = (g.number(g.extents[0]), g.index(1, g.extents[0]));
            Some(format!("({}, {index} = 1, {last})", storable(g, ty, &[]).text))
        });
    }
    let rank = g.rank().min(2);
    let shape = g.shape(rank);
    Some(storable(g, ty, &shape).text)
}

fn internal_write(g: &mut Generator) -> Option<String> {
    with_buffer(g, |g, buffer| {
        let items = [item(g)?, item(g)?].join(", ");
        let usage = match any_place(g, writable(g, |route| route.end().ty.is_character()), Purpose::Assigned) {
            Some(place) if g.chance(50) => format!("{} = {buffer}\n", place.text),
            _ => show_value(g, &format!("trim({buffer})"))?,
        };
        Some(format!("write ({buffer}, '(*(g0, :, \",\"))') {items}\n{usage}"))
    })
}

fn round_trip(g: &mut Generator) -> Option<String> {
    let routes = writable(g, |route| route.end().ty.is_ordered() || route.end().ty == Type::Logical);
    try_routes(g, routes, |g, route| {
        // An input item may not affect its own subscripts.
        let place = g.nested(|g| {
            g.scope.restrict(route.storage, Access::Hidden);
            any_place(g, vec![route.clone()], Purpose::Assigned).filter(|place| Extent::product(&place.shape).least > 0)
        })?;
        let format = match place.ty {
            Type::Logical => "'(*(l2))'",
            Type::Real(_) => "'(*(f7.1))'",
            _ => "'(*(i4))'",
        };
        with_buffer(g, |g, buffer| {
            let (value, input_format) = (storable(g, place.ty, &place.shape).text, g.pick(&[format, "*"]));
            Some(format!("write ({buffer}, {format}) {value}\nread ({buffer}, {input_format}) {}\n", place.text))
        })
    })
}
