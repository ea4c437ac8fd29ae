//! Assignments that keep a variable's shape, with and without a mask.

use super::expressions::{condition, expression, rearrangement};
use super::generator::Generator;
use super::places::{Place, Purpose, any_place, place};
use super::routes::{Route, try_routes, writable};
use super::scope::Access;
use super::statements::{StatementRule, separately};
use super::types::{Extent, LIMIT, Type};

pub const RULES: [StatementRule; 2] = [("assignment", 30, counted_assignment), ("where", 5, masked)];

pub fn assign_to(g: &mut Generator, place: &Place) -> String {
    let converted = g.some_type(|other| other.is_numeric() && place.ty.is_numeric()).filter(|_| g.chance(12));
    let ty = converted.unwrap_or_else(|| if g.chance(70) { place.ty.of_any_length() } else { place.ty });
    // An empty variable needs no value.
    g.may_count &= place.ty != Type::Character(None) && Extent::product(&place.shape).least > 0;
    let shape = if g.chance(10) { &[] } else { &place.shape[..] };
    let value = if g.chance(15) {
        g.overlapping(place.storage, |g| rearrangement(g, ty, shape))
    } else {
        expression(g, ty, shape)
    };
    format!("{} = {}\n", place.text, if ty.is_numeric() { value.within(LIMIT) } else { value }.text)
}

pub fn assignment(g: &mut Generator) -> Option<String> {
    let place = any_place(g, writable(g, |_| true), Purpose::Assigned)?;
    Some(assign_to(g, &place))
}

fn counted_assignment(g: &mut Generator) -> Option<String> {
    g.may_count = g.chance(30);
    assignment(g)
}

/// Assigning to these changes no shape that a later statement of the construct relies on.
pub fn keeps_shapes(g: &Generator, route: &Route) -> bool {
    g.access_to_assign(route.end().ty) == Access::Write
}

pub fn masked(g: &mut Generator) -> Option<String> {
    let routes = writable(g, |route| keeps_shapes(g, route));
    let first = try_routes(g, routes, |g, route| {
        any_place(g, vec![route.clone()], Purpose::Assigned).filter(|place| !place.shape.is_empty())
    })?;
    Some(g.nested(|g| where_construct(g, &first.shape, Some(&first))))
}

fn where_construct(g: &mut Generator, shape: &[Extent], first: Option<&Place>) -> String {
    let mut text = format!("where ({})\n", condition(g, shape));
    text += &match first {
        Some(place) => separately(g, |g| Some(assign_to(g, place))),
        None => masked_assignment(g, shape),
    };
    if g.fuel > 0 && g.chance(15) {
        text += &separately(g, |g| Some(where_construct(g, shape, None)));
    }
    if g.chance(20) {
        text += &format!("elsewhere ({})\n{}", condition(g, shape), masked_assignment(g, shape));
    }
    if g.chance(40) {
        text += &format!("elsewhere\n{}", masked_assignment(g, shape));
    }
    text + "end where\n"
}

fn masked_assignment(g: &mut Generator, shape: &[Extent]) -> String {
    separately(g, |g| {
        let ty = g.any_type().of_any_length();
        let place = place(g, writable(g, |route| keeps_shapes(g, route)), ty, shape, Purpose::Assigned)?;
        Some(assign_to(g, &place))
    })
}
