//! Loops whose iterations may run in any order: each has its own elements, or updates an accumulator.

use super::assignments::{assign_to, keeps_shapes};
use super::control::{counted_loop, index_range, loop_control};
use super::expressions::{Expression, condition, conformable};
use super::generator::Generator;
use super::places::{Place, Purpose, any_place};
use super::routes::{Route, routes_from, try_routes, writable};
use super::scope::{Access, Accumulator, Exclusion, Origin, Variable};
use super::statements::{StatementRule, separately, statements};
use super::subscripts::Axis;
use super::transfers::show_value;
use super::types::{Holding, LIMIT, Object, Type};
use crate::draft::frozen;

pub const RULES: [StatementRule; 2] = [("forall", 4, forall), ("accumulation", 30, accumulation)];
pub const CONSTRUCT_RULES: [StatementRule; 2] =
    [("do concurrent", 3, concurrent_loop), ("loop with an accumulator", 3, accumulating_loop)];

/// A variable that has been taken from the scope, with the access that there was to it.
pub struct Claim {
    pub variable: Variable,
    access: Access,
}

impl Claim {
    /// Puts it back with storage of its own, so that nothing reaches it by another name.
    pub fn grant(&self, g: &mut Generator, most: Access) {
        let storage = g.storage(self.access.min(most));
        g.bring_into_scope(Variable { storage, ..self.variable.clone() });
    }
}

fn whole_variables(g: &Generator, wanted: impl Fn(&Route) -> bool) -> Vec<Route> {
    writable(g, |route| route.parts.len() == 1 && route.has_whole_end() && wanted(route))
}

fn take(g: &mut Generator, route: &Route, variable: Variable) -> Claim {
    let access = g.scope.access(route.storage);
    g.record(route.variable.storage, Access::Read);
    g.record(route.storage, access);
    g.scope.restrict(route.storage, Access::Hidden);
    Claim { variable, access }
}

/// Hides a variable that a clause may list. It can then be assigned, but not reallocated.
pub fn claim(g: &mut Generator, wanted: impl Fn(&Object) -> bool) -> Option<Claim> {
    let routes = whole_variables(g, |route| {
        let holding = route.end().holding;
        let is_simple = holding == Holding::Plain || holding == Holding::Allocatable && keeps_shapes(g, route);
        is_simple && route.variable.origin == Origin::Declared && wanted(route.end())
    });
    try_routes(g, routes, |g, route| {
        let mut claim = take(g, route, route.variable.clone());
        claim.access = g.access_to_assign(route.end().ty);
        Some(claim)
    })
}

pub struct Index {
    pub name: String,
    pub control: Vec<String>,
    range: (i64, i64),
}

fn is_array(route: &Route) -> bool {
    route.end().dimensions.iter().any(|dimension| dimension.least > 1)
}

/// One or two, which some array has room for.
pub fn indices(g: &mut Generator) -> Vec<Index> {
    let arrays = whole_variables(g, is_array);
    let mut rooms = try_routes(g, arrays, |g, route| {
        g.remember(route.storage);
        Some(route.end().dimensions.iter().map(|dimension| dimension.least).collect())
    })
    .unwrap_or(vec![g.extents[1]]);
    g.random.shuffle(&mut rooms);
    rooms.truncate(g.random.usize(1..=2));

    let index = |room| {
        let range = index_range(g, room);
        Index { control: loop_control(g, range), name: g.index(range.0, range.1), range }
    };
    rooms.into_iter().map(index).collect()
}

/// The part of an array that belongs to one iteration.
fn pin(g: &mut Generator, route: &Route, indices: &[Index]) -> Option<Variable> {
    let Variable { name, object, .. } = &route.variable;
    let object = Object { holding: Holding::Plain, ..object.clone() };
    let mut variable = Variable::new(name, object.clone(), route.storage, Origin::Alias);
    for index in indices {
        let has_room = |position: &usize| {
            !variable.pinned.contains_key(position)
                && object.dimensions[*position].least > index.range.1 - index.range.0
        };
        let position = g.any((0..object.dimensions.len()).filter(has_room).collect())?;
        let axis = Axis::new(name, position, &object.dimensions[position]);
        variable.pinned.insert(position, axis.element_for_each(g, &index.name, index.range));
    }
    Some(variable)
}

pub fn claim_parts(g: &mut Generator, indices: &[Index]) -> Vec<Claim> {
    let claim_part = |_| {
        try_routes(g, whole_variables(g, is_array), |g, route| pin(g, route, indices).map(|part| take(g, route, part)))
    };
    let count = if indices.len() == 1 { 2 } else { 1 };
    (0..count).filter_map(claim_part).collect()
}

/// Leaves the iterations nothing to change but what is granted afterwards.
pub fn isolate(g: &mut Generator) {
    g.restrict_all(Access::Read);
    g.scope.jumps.clear();
    g.scope.accumulators.clear();
    g.scope.neighbour = None;
}

fn concurrent_header(g: &mut Generator, indices: &[Index]) -> String {
    let mut items: Vec<String> =
        indices.iter().map(|index| format!("{} = {}", index.name, index.control.join(":"))).collect();
    if g.chance(30) {
        items.push(condition(g, &[]));
    }
    items.join(", ")
}

pub fn forall(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let indices = indices(g);
        let assignment = |g: &mut Generator| {
            try_routes(g, whole_variables(g, is_array), |g, route| {
                let part = pin(g, route, &indices)?;
                let is_usable = |route: &Route| keeps_shapes(g, route) && !route.end().lapses;
                let routes = routes_from(g, &part).into_iter().filter(is_usable).collect();
                g.record(route.variable.storage, Access::Read);
                let place = try_routes(g, routes, |g, route| {
                    // flang cannot assign to a whole allocatable here.
                    let is_section = |place: &Place| route.end().holding == Holding::Plain || place.text.ends_with(')');
                    any_place(g, vec![route.clone()], Purpose::Assigned).filter(is_section)
                })?;
                Some(assign_to(g, &place))
            })
        };
        let body: String = (0..g.between(1, 2)).map(|_| separately(g, assignment)).collect();
        (!body.is_empty()).then(|| format!("forall ({})\n{body}end forall\n", concurrent_header(g, &indices)))
    })
}

fn concurrent_loop(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let indices = indices(g);
        let parts = Some(claim_parts(g, &indices)).filter(|parts| !parts.is_empty())?;
        isolate(g);
        g.scope.is_pure = true;
        let header = concurrent_header(g, &indices);
        parts.iter().for_each(|part| part.grant(g, Access::Reshape));
        Some(format!("do concurrent ({header})\n{}end do\n", statements(g, 1, 3)))
    })
}

pub fn claim_accumulator(g: &mut Generator) -> Option<Accumulator> {
    let has_room = |ty: Type| ty == Type::Logical || ty.is_numeric() && ty != Type::Integer(2);
    let variable =
        claim(g, |object| has_room(object.ty) && object.dimensions.iter().all(|own| own.least > 0))?.variable;
    let operation = match variable.object.ty {
        Type::Logical => g.pick(&[".and.", ".or.", ".neqv."]),
        Type::Integer(_) => g.pick(&["+", "+", "+", "max", "min", "ieor", "ior", "iand"]),
        Type::Real(_) => g.pick(&["+", "+", "max", "min"]),
        _ => "+",
    };
    Some(Accumulator { variable, operation, exclusion: Exclusion::None })
}

/// Brings it back within the limit.
pub fn settle(g: &mut Generator, accumulator: &Accumulator) -> String {
    let Variable { name, object, .. } = &accumulator.variable;
    let reduced = Expression::primary(object.ty, i64::MAX, name.clone()).within(LIMIT);
    show_value(g, name).unwrap_or_default() + &format!("{name} = {}\n", reduced.text)
}

pub fn accumulation(g: &mut Generator) -> Option<String> {
    let Accumulator { variable, operation, exclusion } = g.any(g.scope.accumulators.clone())?;
    let ty = variable.object.ty;
    let place = any_place(g, vec![Route::to(&variable)], Purpose::Associated(Access::Write))?;
    let (name, term) = (frozen(&place.text), conformable(g, ty, &place.shape).within(LIMIT).operand());
    let update = match operation.starts_with(char::is_alphabetic) {
        true => format!("{name} = {operation}({name}, {term})\n"),
        false => format!("{name} = {name} {operation} {term}\n"),
    };
    Some(match exclusion {
        Exclusion::None => update,
        Exclusion::Atomic => format!("!$omp atomic\n{update}"),
        Exclusion::Critical => format!("!$omp critical\n{update}!$omp end critical\n"),
    })
}

fn accumulating_loop(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let accumulator = claim_accumulator(g)?;
        g.scope.jumps.clear();
        g.scope.accumulators.push(accumulator.clone());
        Some(counted_loop(g)? + &settle(g, &accumulator))
    })
}
