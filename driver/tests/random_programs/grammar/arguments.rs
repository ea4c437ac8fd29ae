//! Actual arguments that obey the rules on aliases.

use super::expressions::{rearrangement, storable};
use super::generator::Generator;
use super::memory::some_shape;
use super::places::{Purpose, place, whole};
use super::procedures::{Dummy, Intent, Passing, Procedure, Purity, Signature};
use super::routes::{Route, try_routes, visible, writable};
use super::scope::{Access, Effects, Storage};
use super::subscripts::integer_in;
use super::types::{Extent, Holding};

/// The actual arguments of one reference.
pub struct Arguments<'a> {
    procedure: &'a Procedure,
    /// The shape of an elemental reference, or of a result that follows the first argument.
    shape: Option<Vec<Extent>>,
    /// A generic tells procedures apart by rank.
    keeps_ranks: bool,
    /// What the procedure does by name, and through the arguments so far.
    effects: Effects,
    /// That of the latest argument which may change.
    output: Option<Storage>,
}

impl<'a> Arguments<'a> {
    pub fn new(procedure: &'a Procedure, shape: Option<Vec<Extent>>, keeps_ranks: bool) -> Self {
        Self { procedure, shape, keeps_ranks, effects: procedure.effects.clone(), output: None }
    }

    fn actual(&mut self, g: &mut Generator, position: usize) -> Option<String> {
        let dummy = &self.procedure.signature.dummies[position];
        match dummy.passing {
            Passing::Index(low, high) => Some(g.uncounted(|g| integer_in(g, low, high - low + 1))),
            _ if dummy.object.holding != Holding::Plain => self.descriptor(g, dummy),
            _ if dummy.object.lapses && g.chance(30) => self.lapsing(g, dummy),
            _ => {
                let shape = self.shape_for(g, position);
                if dummy.intent == Intent::In {
                    Some(self.value(g, dummy, &shape))
                } else {
                    self.variable(g, dummy, &shape)
                }
            }
        }
    }

    fn shape_for(&self, g: &mut Generator, position: usize) -> Vec<Extent> {
        let Signature { dummies, purity, .. } = &self.procedure.signature;
        let dummy = &dummies[position];
        let shape = match &self.shape {
            Some(shape) if position == 0 => return shape.clone(),
            Some(shape) if *purity == Purity::Elemental && (dummy.intent != Intent::In || g.chance(60)) => {
                return shape.clone();
            }
            _ => some_shape(g, &dummy.object),
        };
        if !matches!(dummy.passing, Passing::Explicit(_)) || self.keeps_ranks || g.chance(60) {
            return shape;
        }
        // Only the sequence of the elements matters.
        if g.chance(50) { vec![Extent::product(&shape)] } else { shape.into_iter().rev().collect() }
    }

    fn is_untouched(&self, route: &Route) -> bool {
        !self.effects.contains_key(&route.storage) && !self.effects.contains_key(&route.holder)
    }

    fn value(&self, g: &mut Generator, dummy: &Dummy, shape: &[Extent]) -> String {
        let value = match self.output {
            Some(output) if g.chance(50) => g.overlapping(output, |g| rearrangement(g, dummy.object.ty, shape)),
            _ => storable(g, dummy.object.ty, shape),
        };
        let is_changed =
            value.place.as_ref().is_some_and(|place| self.effects.get(&place.storage) > Some(&Access::Read));
        if is_changed && dummy.passing != Passing::Value { value.parenthesised().text } else { value.text }
    }

    fn variable(&mut self, g: &mut Generator, dummy: &Dummy, shape: &[Extent]) -> Option<String> {
        let routes =
            writable(
                g,
                |route| if dummy.passing == Passing::Target { route.is_lasting } else { self.is_untouched(route) },
            );
        let place = place(g, routes, dummy.object.ty, shape, Purpose::Associated(Access::Write))?;
        self.effects.insert(place.storage, Access::Reshape);
        self.output = Some(place.storage);
        Some(place.text)
    }

    fn descriptor(&mut self, g: &mut Generator, dummy: &Dummy) -> Option<String> {
        let access = if dummy.intent == Intent::In { Access::Read } else { Access::Reshape };
        let fits = |route: &Route| {
            let conflicts = self.effects.get(&route.holder).is_some_and(|&other| other.max(access) > Access::Read);
            *route.end() == dummy.object && g.scope.access(route.holder) >= access && !conflicts
        };
        let routes = visible(g).into_iter().filter(fits).collect();
        try_routes(g, routes, |g, route| {
            let text = whole(g, route, access)?;
            self.effects.insert(route.holder, access);
            Some(text)
        })
    }

    /// Something that makes an optional dummy absent if it has lapsed.
    fn lapsing(&mut self, g: &mut Generator, dummy: &Dummy) -> Option<String> {
        let fits = |route: &Route| {
            let end = route.end();
            end.lapses && end.ty == dummy.object.ty && dummy.object.allows_shape_of(end) && self.is_untouched(route)
        };
        let routes = visible(g).into_iter().filter(fits).collect();
        try_routes(g, routes, |g, route| whole(g, route, Access::Read))
    }

    /// Those that are changed come first, so that the others can keep clear of them. An absent one has no text.
    pub fn all(mut self, g: &mut Generator) -> Option<Vec<Option<String>>> {
        let dummies = &self.procedure.signature.dummies;
        let mut order: Vec<usize> = (0..dummies.len()).collect();
        order.sort_by_key(|&position| dummies[position].intent == Intent::In);
        let mut actuals = vec![None; dummies.len()];
        for position in order {
            let object = &dummies[position].object;
            if object.lapses && object.holding == Holding::Plain {
                actuals[position] = g.chance(80).then(|| self.actual(g, position)).flatten();
            } else {
                actuals[position] = Some(self.actual(g, position)?);
            }
        }
        self.procedure.effects.iter().for_each(|(&storage, &access)| g.record(storage, access));
        Some(actuals)
    }
}
