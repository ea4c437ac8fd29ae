//! Designators: elements, sections, components and substrings.

use super::generator::Generator;
use super::routes::{Route, try_routes};
use super::scope::{Access, Storage, TARGETS};
use super::subscripts::{Axis, integer_in};
use super::types::{Dimension, Extent, Holding, Object, STRING, Type, list, plus};
use crate::draft::frozen;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Value,
    Assigned,
    /// It gets another name, through which it is read or written.
    Associated(Access),
}

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub shape: Vec<Extent>,
    pub lowers: Vec<Option<i64>>,
    pub storage: Storage,
}

impl Place {
    /// What holds for a name that is associated with it.
    pub fn object(&self) -> Object {
        let dimensions = self.lowers.iter().zip(&self.shape).map(|(&lower, extent)| Dimension::new(lower, extent));
        Object::plain(self.ty, dimensions.collect())
    }
}

/// Whether a value of the wanted type can be had from the route's end.
pub fn yields(route: &Route, wanted: Type) -> bool {
    match (route.end().ty, wanted) {
        (Type::Character(Some(length)), Type::Character(Some(part))) => part <= length,
        (ty, _) => ty == wanted || ty.of_any_length() == wanted,
    }
}

pub fn place(g: &mut Generator, routes: Vec<Route>, ty: Type, shape: &[Extent], purpose: Purpose) -> Option<Place> {
    let routes = routes.into_iter().filter(|route| yields(route, ty)).collect();
    try_routes(g, routes, |g, route| designate(g, route, ty, Some(shape), purpose))
}

pub fn any_place(g: &mut Generator, routes: Vec<Route>, purpose: Purpose) -> Option<Place> {
    try_routes(g, routes, |g, route| designate(g, route, route.end().ty.of_any_length(), None, purpose))
}

/// Names the route's end without subscripts, and records this access to its descriptor.
pub fn whole(g: &mut Generator, route: &Route, access: Access) -> Option<String> {
    let mut designator = Designator::new(g, route, Purpose::Value);
    for part in 0..route.parts.len() - 1 {
        designator.name(part);
        designator.subscript(g, part, &[])?;
    }
    designator.name(route.parts.len() - 1);
    g.record(route.holder, access);
    record(g, route, Access::Read);
    route.has_whole_end().then_some(designator.text)
}

/// The same, with subscripts that mean the same in later statements.
pub fn settled(g: &mut Generator, route: &Route, access: Access) -> Option<String> {
    g.uncounted(|g| g.at_height(0, |g| whole(g, route, access)))
}

fn record(g: &mut Generator, route: &Route, access: Access) {
    g.record(route.variable.storage, Access::Read);
    g.record(route.storage, access);
    if g.has(route.end().ty, Holding::Pointer) {
        g.record(TARGETS, Access::Read);
    }
    g.remember(route.storage);
}

fn designate(g: &mut Generator, route: &Route, ty: Type, shape: Option<&[Extent]>, purpose: Purpose) -> Option<Place> {
    // No allocatable or pointer may follow the part that has a rank.
    let last_held = route.parts.iter().rposition(|(_, object)| object.holding != Holding::Plain).unwrap_or(0);
    let rank = shape.map_or(1, <[_]>::len);
    let candidates = (last_held..route.parts.len()).filter(|&part| route.parts[part].1.dimensions.len() >= rank);
    let ranked = g.any(candidates.collect());
    if ranked.is_none() && shape.is_some() {
        return None;
    }
    let mut designator = Designator::new(g, route, purpose);
    let mut found = Vec::new();
    for part in 0..route.parts.len() {
        designator.name(part);
        if Some(part) == ranked {
            found = shape.map_or_else(|| designator.some_shape(g, part), <[_]>::to_vec);
        }
        designator.subscript(g, part, if Some(part) == ranked { &found } else { &[] })?;
    }
    let access = match purpose {
        Purpose::Value | Purpose::Associated(Access::Read) => Access::Read,
        _ => g.access_to_assign(ty),
    };
    let ty = designator.substring(g, ty);
    let lowers = match designator.is_whole && ranked == Some(route.parts.len() - 1) {
        true => route.end().dimensions.iter().map(|dimension| dimension.lower).collect(),
        false => vec![Some(1); found.len()],
    };
    // The extents would repeat the call, or a compiler could do without it.
    if designator.counts(g) && (ty == STRING || found.iter().any(|extent| extent.known().unwrap_or(0) == 0)) {
        return None;
    }
    record(g, route, access);
    Some(Place { text: designator.text, ty, shape: found, lowers, storage: route.storage })
}

struct Designator<'a> {
    route: &'a Route,
    purpose: Purpose,
    text: String,
    /// The latest part has no subscripts.
    is_whole: bool,
    could_count: bool,
}

impl<'a> Designator<'a> {
    fn new(g: &Generator, route: &'a Route, purpose: Purpose) -> Self {
        Self { route, purpose, text: String::new(), is_whole: true, could_count: g.may_count }
    }

    fn counts(&self, g: &Generator) -> bool {
        self.could_count && !g.may_count
    }

    fn name(&mut self, part: usize) {
        let (name, object) = &self.route.parts[part];
        self.text += &format!("{}{name}", if part == 0 { "" } else { "%" });
        // Inquiries will repeat the text so far.
        if object.ty == STRING || !object.dimensions.iter().all(Dimension::is_steady) {
            self.text = frozen(&self.text);
        }
        self.is_whole = true;
    }

    /// With their positions.
    fn free_axes(&self, part: usize) -> Vec<(usize, Axis)> {
        let dimensions = self.route.parts[part].1.dimensions.iter().enumerate();
        let free = dimensions.filter(|(position, _)| part > 0 || !self.route.variable.pinned.contains_key(position));
        free.map(|(position, dimension)| (position, Axis::new(&self.text, position, dimension))).collect()
    }

    fn some_shape(&self, g: &mut Generator, part: usize) -> Vec<Extent> {
        let (is_full, is_element) =
            g.pick(&[(true, false), (true, false), (false, false), (false, false), (false, true)]);
        let extent = |(_, Axis { extent, .. }): (usize, Axis)| match extent.least {
            0 => Some(extent),
            _ if is_element => None,
            _ if is_full || g.chance(25) => Some(extent),
            _ if g.chance(25) => None,
            room => Some(g.chance(90)).map(|is_filled| g.extent(is_filled.into(), room)),
        };
        self.free_axes(part).into_iter().filter_map(extent).collect()
    }

    fn subscript(&mut self, g: &mut Generator, part: usize, mut shape: &[Extent]) -> Option<()> {
        let dimensions = &self.route.parts[part].1.dimensions;
        if self.counts(g) && !dimensions.iter().all(Dimension::is_steady) {
            return None;
        }
        let mut subscripts = if part == 0 { self.route.variable.pinned.clone() } else { Default::default() };
        let axes = self.free_axes(part);
        for (done, (position, axis)) in axes.iter().enumerate() {
            let may_skip = axes.len() - done > shape.len() && axis.extent.least > 0;
            let subscript = match shape.split_first() {
                Some((extent, rest)) if !may_skip || axis.has_room_for(extent) && g.chance(60) => {
                    shape = rest;
                    self.section(g, axis, extent)?
                }
                _ if may_skip => axis.element(g),
                _ => return None,
            };
            subscripts.insert(*position, subscript);
        }
        self.is_whole = subscripts.values().all(|subscript| subscript == ":") && (axes.is_empty() || g.chance(80));
        if !self.is_whole {
            self.text += &list(subscripts.into_values());
        }
        shape.is_empty().then_some(())
    }

    fn section(&self, g: &mut Generator, axis: &Axis, extent: &Extent) -> Option<String> {
        let vector = match self.purpose {
            Purpose::Value if g.chance(12) => axis.vector(g, extent),
            Purpose::Assigned if g.chance(12) => axis.permutation(g, extent),
            _ => None,
        };
        vector.or_else(|| axis.has_room_for(extent).then(|| axis.triplet(g, extent)))
    }

    /// Gives the type of the result.
    fn substring(&mut self, g: &mut Generator, wanted: Type) -> Type {
        let end = self.route.end();
        let (range, ty) = match (end.ty, wanted) {
            (Type::Character(Some(length)), Type::Character(part)) => {
                let part = part.unwrap_or_else(|| if g.chance(60) { length } else { g.between(1, length) });
                if part == length {
                    return end.ty;
                }
                let first = frozen(&g.uncounted(|g| integer_in(g, 1, length - part + 1)));
                (format!("{first}:{}", plus(&first, part - 1)), Type::Character(Some(part)))
            }
            (STRING, _) if g.chance(20) => {
                let name = self.route.parts.len() - 1;
                let has_length =
                    self.is_whole && self.route.parts[..name].iter().all(|part| part.1.dimensions.is_empty());
                let half = format!(":len({}) / 2", self.text);
                (if has_length && g.chance(50) { half } else { format!("{}:", g.between(1, 3)) }, STRING)
            }
            // Assigning to all of it would change its length.
            (STRING, _) if self.purpose == Purpose::Assigned && self.is_whole && end.holding != Holding::Plain => {
                (":".into(), STRING)
            }
            _ => return end.ty,
        };
        if self.is_whole {
            self.text += &list(end.dimensions.iter().map(|_| ":".into()));
        }
        self.text += &format!("({range})");
        self.is_whole = false;
        ty
    }
}
