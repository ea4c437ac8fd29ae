//! Giving a variable its first value, allocating it, and associating pointers.

use super::expressions::{condition, storable};
use super::generator::Generator;
use super::objects::{bounds, declaration, lower_bound};
use super::places::{Place, Purpose, place, settled, whole};
use super::routes::{Route, readable, reshapable, try_routes};
use super::scope::{Access, Origin, Variable};
use super::statements::{StatementRule, statements};
use super::subscripts::{Axis, integer_in};
use super::transfers::show_value;
use super::types::{Extent, Holding, Object, STRING, Type, list, plus};

pub const RULES: [StatementRule; 5] = [
    ("allocation on assignment", 12, reallocation),
    ("scalar to allocatable array", 3, broadcast),
    ("append", 2, append),
    ("pointer assignment", 6, pointer_assignment),
    ("bounds remapping", 2, remapping),
];
pub const CONSTRUCT_RULES: [StatementRule; 2] = [("deallocate", 3, deallocation), ("move_alloc", 2, moved_allocation)];

/// Stands before the allocation of a pointer, which nothing frees.
pub const LEAK_BY_DESIGN: &str = "! never freed\n";

/// One that the object may have.
pub fn some_shape(g: &mut Generator, object: &Object) -> Vec<Extent> {
    object.dimensions.iter().map(|dimension| g.extent(dimension.least, dimension.most)).collect()
}

/// A value whose shape, bounds and length an allocatable may take.
pub fn allocated_value(g: &mut Generator, object: &Object) -> String {
    let fits = |route: &Route| {
        let end = route.end();
        end.ty == object.ty
            && object.allows_shape_of(end)
            && object.allows_lower_bounds(end.dimensions.iter().map(|own| own.lower))
    };
    if g.chance(30)
        && let Some(text) = try_routes(g, readable(g, fits), |g, route| whole(g, route, Access::Read))
    {
        return text;
    }
    if let [only] = object.dimensions[..]
        && only.least == 0
        && g.height > 0
        && g.chance(50)
        && only.most > 0
    {
        let shape = [g.extent(1, only.most)];
        return g.uncounted(|g| format!("pack({}, {})", storable(g, object.ty, &shape).text, condition(g, &shape)));
    }
    let shape = some_shape(g, object);
    let value = storable(g, object.ty, &shape);
    match &value.place {
        Some(place) if !object.allows_lower_bounds(place.lowers.clone()) => value.parenthesised().text,
        _ => value.text,
    }
}

fn lasting_place(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Place> {
    let routes = readable(g, |route| route.is_lasting && !g.scope.is_pure);
    place(g, routes, ty, shape, Purpose::Associated(Access::Read))
}

/// Of a fitting shape, with any bounds.
pub fn target(g: &mut Generator, pointer: &Object) -> Option<Place> {
    let shape = some_shape(g, pointer);
    lasting_place(g, pointer.ty, &shape)
}

fn lower_bounds(g: &mut Generator, object: &Object) -> Vec<i64> {
    object.dimensions.iter().map(|dimension| dimension.lower.unwrap_or_else(|| lower_bound(g))).collect()
}

fn point(g: &mut Generator, name: &str, object: &Object) -> Option<String> {
    let target = target(g, object)?;
    if object.allows_lower_bounds(target.lowers) && g.chance(70) {
        return Some(format!("{name} => {}\n", target.text));
    }
    let lowers = list(lower_bounds(g, object).into_iter().map(|lower| format!("{lower}:")));
    Some(format!("{name}{lowers} => {}\n", target.text))
}

/// Assignment leaves an unallocated array with lower bounds of 1.
fn takes_any_value(object: &Object) -> bool {
    object.allows_lower_bounds(std::iter::repeat(Some(1)))
}

/// Makes a statement for a scalar, or a loop of it over an array of rank one.
fn for_each_element(
    g: &mut Generator,
    name: &str,
    object: &Object,
    make: impl FnOnce(&mut Generator, &str) -> String,
) -> String {
    let [dimension] = &object.dimensions[..] else { return make(g, name) };
    g.nested(|g| {
        let (axis, index) = (Axis::new(name, 0, dimension), g.index(0, dimension.most));
        let body = make(g, &format!("{name}({})", axis.at_offset(&index)));
        format!("do {index} = 0, {}\n{body}end do\n", plus(&axis.extent.text, -1))
    })
}

/// Assigns to every element of an object that is out of scope or hidden, and keeps its shape and length.
pub fn define(g: &mut Generator, name: &str, object: &Object) -> String {
    if object.ty.is_derived() && g.chance(50) {
        return for_each_element(g, name, object, |g, name| format!("{name} = {}\n", storable(g, object.ty, &[]).text));
    }
    let all =
        if object.ty == STRING { list(object.dimensions.iter().map(|_| ":".into())) + "(:)" } else { String::new() };
    let shape = if g.chance(20) { Vec::new() } else { object.shape(name) };
    format!("{name}{all} = {}\n", storable(g, object.ty, &shape).text)
}

/// Defines an object whose components are unallocated. At height 0 that costs little, and needs no other variable.
fn define_fresh(g: &mut Generator, name: &str, object: &Object) -> String {
    if g.height > 0 {
        return define(g, name, object);
    }
    if !object.ty.is_derived() {
        let indices: String = g.scope.indices().iter().map(|(index, ..)| format!(" + {index}")).collect();
        return format!("call fill({name}, {}{indices})\n", g.between(0, 196));
    }
    for_each_element(g, name, object, |g, name| {
        let mut text = String::new();
        for component in g.components(object.ty).to_vec() {
            if !component.has_default || g.chance(70) {
                text += &establish(g, &format!("{name}%{}", component.name), &component.object);
            }
        }
        text
    })
}

fn allocate(g: &mut Generator, name: &str, object: &Object) -> String {
    if object.holding == Holding::Allocatable && takes_any_value(object) && g.height > 0 && g.chance(60) {
        let (value, is_assigned) = (allocated_value(g, object), object.dimensions.is_empty() || g.chance(60));
        return if is_assigned { format!("{name} = {value}\n") } else { format!("allocate({name}, source={value})\n") };
    }
    let mut dimensions = Vec::new();
    for (dimension, lower) in object.dimensions.iter().zip(lower_bounds(g, object)) {
        dimensions.push(bounds(lower, &integer_in(g, dimension.least, dimension.most - dimension.least + 1)));
    }
    let allocation = format!("{name}{}", list(dimensions));
    g.may_count = false;
    if g.height > 0 && g.chance(40) {
        return format!("allocate({allocation}, source={})\n", storable(g, object.ty, &[]).text);
    }
    let length = if object.ty == STRING { format!("character({}) :: ", integer_in(g, 0, 8)) } else { String::new() };
    format!("allocate({length}{allocation})\n{}", define_fresh(g, name, object))
}

/// Makes the invariants hold for an object that has just come to exist, or has lapsed.
pub fn establish(g: &mut Generator, name: &str, object: &Object) -> String {
    let has_defaults = object.ty.is_derived() && g.components(object.ty).iter().all(|component| component.has_default);
    match object.holding {
        Holding::Plain if has_defaults && g.chance(50) => String::new(),
        Holding::Plain => define_fresh(g, name, object),
        Holding::Allocatable if object.lapses && g.chance(35) => String::new(),
        Holding::Allocatable => allocate(g, name, object),
        Holding::Pointer if object.lapses && g.chance(25) => format!("nullify({name})\n"),
        Holding::Pointer => {
            point(g, name, object).unwrap_or_else(|| LEAK_BY_DESIGN.to_owned() + &allocate(g, name, object))
        }
    }
}

fn reallocation(g: &mut Generator) -> Option<String> {
    g.may_count = g.chance(35);
    try_routes(g, reshapable(g, Holding::Allocatable), |g, route| {
        let object = Some(route.end()).filter(|object| takes_any_value(object))?;
        Some(format!("{} = {}\n", whole(g, route, Access::Reshape)?, allocated_value(g, object)))
    })
}

fn broadcast(g: &mut Generator) -> Option<String> {
    try_routes(g, reshapable(g, Holding::Allocatable), |g, route| {
        let object = Some(route.end()).filter(|object| !object.lapses && !object.dimensions.is_empty())?;
        Some(format!("{} = {}\n", whole(g, route, Access::Reshape)?, storable(g, object.ty, &[]).text))
    })
}

fn append(g: &mut Generator) -> Option<String> {
    try_routes(g, reshapable(g, Holding::Allocatable), |g, route| {
        let object = route.end();
        let [only] = object.dimensions[..] else { return None };
        if only.least == only.most || object.lapses || object.ty == STRING {
            return None;
        }
        let (name, item) = (settled(g, route, Access::Reshape)?, storable(g, object.ty, &[]).text);
        let (shorter, most) = (Axis::new(&name, 0, &only).at_offset("1"), only.most);
        Some(format!("if (size({name}) == {most}) {name} = {name}({shorter}:)\n{name} = [{name}, {item}]\n"))
    })
}

fn pointer_assignment(g: &mut Generator) -> Option<String> {
    g.may_count = g.chance(35);
    try_routes(g, reshapable(g, Holding::Pointer), |g, route| {
        let name = whole(g, route, Access::Reshape)?;
        if route.end().lapses && g.chance(15) {
            Some(format!("{name} => null()\n"))
        } else {
            point(g, &name, route.end())
        }
    })
}

fn remapping(g: &mut Generator) -> Option<String> {
    try_routes(g, reshapable(g, Holding::Pointer), |g, route| {
        let object = Some(route.end()).filter(|object| !object.dimensions.is_empty())?;
        let shape = some_shape(g, object);
        let target = lasting_place(g, object.ty, &[Extent::of(Extent::product(&shape).most)])?;
        let range = |(lower, extent): (i64, &Extent)| format!("{lower}:{} + ({})", extent.text, lower - 1);
        let ranges = list(lower_bounds(g, object).into_iter().zip(&shape).map(range));
        Some(format!("{}{ranges} => {}\n", whole(g, route, Access::Reshape)?, target.text))
    })
}

fn deallocation(g: &mut Generator) -> Option<String> {
    try_routes(g, reshapable(g, Holding::Allocatable), |g, route| {
        let (name, object) = (settled(g, route, Access::Reshape)?, route.end());
        let test = if object.lapses { format!("if (allocated({name})) ") } else { String::new() };
        g.nested(|g| {
            g.scope.restrict(route.holder, Access::Hidden);
            // The way to it must not change.
            g.scope.restrict(route.variable.storage, Access::Write);
            g.scope.jumps.clear();
            let meanwhile = statements(g, 0, 1) + &show_value(g, &format!("allocated({name})")).unwrap_or_default();
            Some(format!("{test}deallocate({name})\n{meanwhile}{}", establish(g, &name, object)))
        })
    })
}

fn moved_allocation(g: &mut Generator) -> Option<String> {
    try_routes(g, reshapable(g, Holding::Allocatable), |g, route| {
        let (to, from, object) = (settled(g, route, Access::Reshape)?, g.name('v'), route.end());
        let start = format!("{}\n{}", declaration(g, &from, object, "", false), establish(g, &from, object));
        g.nested(|g| {
            let storage = g.storage(Access::Reshape);
            g.bring_into_scope(Variable::new(&from, object.clone(), storage, Origin::Declared));
            Some(format!("block\n{start}{}call move_alloc({from}, {to})\nend block\n", statements(g, 0, 1)))
        })
    })
}
