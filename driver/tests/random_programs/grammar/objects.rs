//! Random objects and derived types, and their declarations.

use super::expressions::literal;
use super::generator::Generator;
use super::types::{Component, Dimension, Holding, Object, STRING, Type, list, plus};

pub fn lower_bound(g: &mut Generator) -> i64 {
    g.pick(&[1, 1, 1, 1, 0, -2, 3])
}

pub fn plain_object(g: &mut Generator, ty: Type, rank: usize) -> Object {
    let [short, middle, long] = g.extents;
    let extents = match rank {
        _ if ty.is_derived() => vec![g.pick(&[short, middle]); rank.min(1)],
        0 => Vec::new(),
        1 => vec![g.pick(&[short, middle, middle, long])],
        2 => vec![g.pick(&[short, middle, middle, long]), g.pick(&[short, middle, middle])],
        _ => vec![g.pick(&[short, middle]), short, short],
    };
    let dimension = |extent| Dimension { lower: Some(lower_bound(g)), least: extent, most: extent };
    Object::plain(ty, extents.into_iter().map(dimension).collect())
}

/// One that is allocatable or a pointer.
pub fn held_object(g: &mut Generator, ty: Type, rank: usize, holding: Holding) -> Object {
    let mut object = Object { holding, lapses: g.chance(20), ..plain_object(g, ty, rank.min(2)) };
    if ty.is_character() && g.chance(75) {
        object.ty = STRING;
    }
    if object.lapses || g.chance(70) {
        loosen(g, &mut object);
    }
    object
}

/// Lets any expression of a fitting shape be its value.
fn loosen(g: &mut Generator, object: &mut Object) {
    let (lower, varies) = (g.pick(&[Some(1), None]), g.chance(60));
    for dimension in &mut object.dimensions {
        dimension.lower = lower.filter(|_| object.holding != Holding::Pointer);
        if varies {
            dimension.least = g.pick(&[0, 1, 2, dimension.most - 1]);
        }
    }
}

pub fn object(g: &mut Generator) -> Object {
    let (ty, rank) = (g.any_type(), g.rank());
    match g.pick(&[
        Holding::Plain,
        Holding::Plain,
        Holding::Plain,
        Holding::Allocatable,
        Holding::Allocatable,
        Holding::Pointer,
    ]) {
        Holding::Plain => plain_object(g, ty, rank),
        Holding::Pointer if g.scope.is_pure => plain_object(g, ty, rank),
        holding => held_object(g, ty, rank, holding),
    }
}

pub fn type_name(g: &mut Generator, ty: Type, is_automatic: bool) -> String {
    match ty {
        Type::Character(Some(length)) if is_automatic => format!("character({})", g.number(length)),
        _ => ty.name(),
    }
}

pub fn bounds(lower: i64, extent: &str) -> String {
    if lower == 1 { extent.into() } else { format!("{lower}:{}", plus(extent, lower - 1)) }
}

/// With `is_automatic`, lengths and bounds may come from variables. There is no end of line.
pub fn declaration(g: &mut Generator, name: &str, object: &Object, attributes: &str, is_automatic: bool) -> String {
    let is_automatic = is_automatic && object.holding == Holding::Plain;
    let dimension = |dimension: &Dimension| match (object.holding, dimension.lower) {
        (Holding::Plain, Some(lower)) if is_automatic => bounds(lower, &g.number(dimension.most)),
        (Holding::Plain, Some(lower)) => bounds(lower, &dimension.most.to_string()),
        _ => ":".into(),
    };
    let dimensions = list(object.dimensions.iter().map(dimension));
    let holding = match object.holding {
        Holding::Plain => "",
        Holding::Allocatable => ", allocatable",
        Holding::Pointer => ", pointer",
    };
    format!("{}{holding}{attributes} :: {name}{dimensions}", type_name(g, object.ty, is_automatic))
}

pub fn component(g: &mut Generator, may_hold: bool) -> Object {
    let (ty, rank) = (g.any_type(), g.pick(&[0, 0, 1, 1, 1, 2]));
    let holding = g.pick(&[Holding::Allocatable, Holding::Allocatable, Holding::Allocatable, Holding::Pointer]);
    if !may_hold || g.chance(45) {
        let mut object = plain_object(g, ty, rank);
        object.dimensions.iter_mut().for_each(|own| (own.least, own.most) = (g.extents[0], g.extents[0]));
        return object;
    }
    let mut object = held_object(g, ty, rank, holding);
    object.lapses |= holding == Holding::Pointer;
    object.dimensions.iter_mut().for_each(|own| (own.least, own.most) = (g.extents[0], g.extents[0]));
    loosen(g, &mut object);
    object
}

/// Names the component, and may give it a default.
pub fn component_declaration(g: &mut Generator, object: Object) -> (Component, String) {
    let name = g.name('c');
    let default = match object.holding {
        Holding::Pointer => " => null()".into(),
        Holding::Plain if !object.ty.is_derived() && g.chance(60) => format!(" = {}", literal(g, object.ty).text),
        _ => String::new(),
    };
    let text = format!("{}{default}\n", declaration(g, &name, &object, "", false));
    (Component { has_default: object.lapses || !default.is_empty(), name, object }, text)
}

/// Adds a type to the palette, and gives its definition.
pub fn derived_type(g: &mut Generator) -> String {
    let (index, may_hold) = (g.derived_types.len(), g.chance(70));
    let count = g.between(1, 3);
    let declare = |_| {
        let object = component(g, may_hold);
        component_declaration(g, object)
    };
    let (components, text): (_, String) = (0..count).map(declare).unzip();
    g.derived_types.push(components);
    g.palette.extend([Type::Derived(index); 2]);
    format!("type t{index}\n{text}end type\n")
}
