//! The dummy arguments of new procedures, modelled on the variables at hand so that a call can be made.

use super::generator::Generator;
use super::objects::lower_bound;
use super::places::{Purpose, any_place};
use super::procedures::{Dummy, Intent, Passing, Purity, Signature};
use super::routes::{Route, readable, try_routes, visible, writable};
use super::scope::Access;
use super::types::{Dimension, Extent, Holding, Object, STRING, Type};

struct Dummies {
    dummies: Vec<Dummy>,
    /// Those that give the extents of others.
    extents: Vec<Dummy>,
    purity: Purity,
}

impl Dummies {
    fn new(purity: Purity) -> Self {
        Self { dummies: Vec::new(), extents: Vec::new(), purity }
    }

    fn push(&mut self, g: &mut Generator, object: Object, intent: Intent, passing: Passing) {
        self.dummies.push(Dummy { name: g.name('d'), object, intent, passing });
    }

    fn declared_extent(&mut self, g: &mut Generator, extent: i64) -> String {
        if g.chance(60) {
            return g.number(extent);
        }
        let name = g.name('d');
        self.extents.push(Dummy::index(&name, extent, extent));
        name
    }

    fn add_data(&mut self, g: &mut Generator, ty: Type, shape: &[Extent], intent: Intent) {
        let shape = if self.purity == Purity::Elemental { &[] } else { shape };
        let dimensions = shape.iter().map(|extent| Dimension::new(Some(lower_bound(g)), extent)).collect();
        let mut object = Object::plain(if g.chance(50) { ty.of_any_length() } else { ty }, dimensions);
        object.lapses =
            intent == Intent::In && !self.dummies.is_empty() && self.purity != Purity::Elemental && g.chance(25);
        let extents: Option<Vec<i64>> = shape.iter().map(Extent::known).collect();
        let is_small =
            !ty.is_character() && g.access_to_assign(ty) == Access::Write && !(ty.is_derived() && object.lapses);
        let passing = match extents {
            _ if shape.is_empty() && intent == Intent::In && is_small && g.chance(30) => Passing::Value,
            _ if shape.is_empty() => Passing::Described(""),
            Some(extents) if g.chance(45) => {
                Passing::Explicit(extents.iter().map(|&extent| self.declared_extent(g, extent)).collect())
            }
            _ => Passing::Described(g.pick(&["", "", "", ", contiguous"])),
        };
        self.push(g, object, intent, passing);
    }

    fn add_input(&mut self, g: &mut Generator) {
        let lapsing = visible(g)
            .into_iter()
            .filter(|route| route.end().lapses && !g.has(route.end().ty, Holding::Pointer))
            .collect();
        let model = match g.any::<Route>(lapsing).filter(|_| g.chance(20)) {
            Some(route) => Some((route.end().ty, route.end().shape(""))),
            None => {
                let routes =
                    readable(g, |route| self.purity == Purity::Impure || !g.has(route.end().ty, Holding::Pointer));
                g.at_height(0, |g| any_place(g, routes, Purpose::Value)).map(|place| (place.ty, place.shape))
            }
        };
        let (ty, shape) = model.unwrap_or((Type::Logical, Vec::new()));
        self.add_data(g, ty, &shape, Intent::In);
    }

    /// Gives the route to the variable that the dummy is modelled on, if no other name may then reach it.
    fn add_output(&mut self, g: &mut Generator) -> Option<Route> {
        let intent = g.pick(&[Intent::InOut, Intent::InOut, Intent::Out]);
        let mut routes = writable(g, |route| self.purity == Purity::Impure || !g.has(route.end().ty, Holding::Pointer));
        // These are few, and have the most ways of being passed.
        let is_rich = |route: &Route| route.end().holding != Holding::Plain || route.end().ty.is_derived();
        if routes.iter().any(is_rich) && g.chance(60) {
            routes.retain(is_rich);
        }
        let route = try_routes(g, routes, |_, route| Some(route.clone()))?;
        let end = route.end();
        let may_hold = if end.holding == Holding::Pointer {
            self.purity == Purity::Impure
        } else {
            self.purity != Purity::Elemental
        };
        if end.holding != Holding::Plain && may_hold && g.scope.access(route.holder) == Access::Reshape && g.chance(60)
        {
            self.push(g, end.clone(), intent, Passing::Described(""));
            return Some(Route { storage: route.holder, ..route });
        }
        let place = g.at_height(0, |g| any_place(g, vec![route.clone()], Purpose::Associated(Access::Write)))?;
        if route.is_lasting && self.purity == Purity::Impure && g.chance(50) {
            let dimensions = place.shape.iter().map(|extent| Dimension::new(Some(1), extent)).collect();
            self.push(g, Object::plain(place.ty.of_any_length(), dimensions), Intent::InOut, Passing::Target);
            return None;
        }
        self.add_data(g, place.ty, &place.shape, intent);
        Some(route)
    }

    fn signature(mut self, result: Option<Object>) -> Signature {
        self.dummies.append(&mut self.extents);
        Signature { dummies: self.dummies, result, purity: self.purity, is_recursive: false }
    }
}

/// Also hides the variables that the subroutine is likely to be given.
pub fn subroutine_signature(g: &mut Generator) -> Option<Signature> {
    let purity =
        g.pick(&[Purity::Impure, Purity::Impure, Purity::Impure, Purity::Impure, Purity::Pure, Purity::Elemental]);
    let mut dummies = Dummies::new(if g.scope.is_pure && purity == Purity::Impure { Purity::Pure } else { purity });
    let outputs: Vec<Route> = (0..g.pick(&[1, 1, 1, 2])).filter_map(|_| dummies.add_output(g)).collect();
    for _ in 0..g.pick(&[0, 1, 1, 1, 2]) {
        match outputs.first() {
            Some(output) => g.overlapping(output.storage, |g| dummies.add_input(g)),
            None => dummies.add_input(g),
        }
    }
    outputs.iter().for_each(|route| g.scope.restrict(route.storage, Access::Hidden));
    let mut signature = Some(dummies.signature(None)).filter(|signature| !signature.dummies.is_empty())?;
    if signature.purity == Purity::Impure && g.chance(12) {
        signature.dummies.push(Dummy::index(&g.name('d'), 0, 2));
        signature.is_recursive = true;
    }
    Some(signature)
}

pub fn function_signature(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Signature> {
    let mut result = Object::plain(ty, shape.iter().map(|extent| Dimension::new(Some(1), extent)).collect());
    let mut dummies = Dummies::new(if ty != STRING && g.chance(30) { Purity::Elemental } else { Purity::Pure });
    if dummies.purity == Purity::Elemental {
        result.dimensions.clear();
    } else if !result.dimensions.iter().all(Dimension::is_steady) {
        let first = if ty == STRING { STRING } else { g.some_type(|ty| !ty.is_derived())? };
        dummies.push(g, Object::plain(first, result.dimensions.clone()), Intent::In, Passing::Described(""));
    } else if g.chance(45) {
        result.holding = Holding::Allocatable;
    } else if ty == STRING {
        dummies.push(g, Object::plain(STRING, Vec::new()), Intent::In, Passing::Described(""));
    }
    for _ in dummies.dummies.len()..g.random.usize(1..=2) {
        dummies.add_input(g);
    }
    Some(dummies.signature(Some(result)))
}
