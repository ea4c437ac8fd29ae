//! The ways from a variable through its components.

use super::generator::Generator;
use super::scope::{Access, Origin, Storage, TARGETS, Variable};
use super::types::{Holding, Object};

#[derive(Clone)]
pub struct Route {
    pub variable: Variable,
    /// The variable and then each component, by name.
    pub parts: Vec<(String, Object)>,
    /// Where the last part's descriptor is.
    pub holder: Storage,
    /// Where its elements are.
    pub storage: Storage,
    /// A pointer to it never dangles.
    pub is_lasting: bool,
}

impl Route {
    pub fn to(variable: &Variable) -> Self {
        let (storage, is_lasting) = (variable.storage, variable.origin == Origin::Target);
        let start = Self { variable: variable.clone(), parts: Vec::new(), holder: storage, storage, is_lasting };
        start.then(&variable.name, &variable.object)
    }

    fn then(mut self, name: &str, object: &Object) -> Self {
        self.parts.push((name.into(), object.clone()));
        self.holder = self.storage;
        match object.holding {
            Holding::Plain => {}
            Holding::Allocatable => self.is_lasting = false,
            Holding::Pointer => (self.storage, self.is_lasting) = (TARGETS, true),
        }
        self
    }

    pub fn end(&self) -> &Object {
        &self.parts[self.parts.len() - 1].1
    }

    /// Whether its end can be named without subscripts.
    pub fn has_whole_end(&self) -> bool {
        self.parts.len() > 1 || self.variable.pinned.is_empty()
    }
}

pub fn routes_from(g: &Generator, variable: &Variable) -> Vec<Route> {
    let (mut found, mut pending) = (Vec::new(), vec![Route::to(variable)]);
    while let Some(route) = pending.pop() {
        let end = route.end();
        if !end.lapses && end.dimensions.iter().all(|dimension| dimension.least > 0) {
            pending.extend(g.components(end.ty).iter().map(|part| route.clone().then(&part.name, &part.object)));
        }
        let follows_pointers = route.storage == TARGETS || g.has(end.ty, Holding::Pointer);
        let copies_pointers = g.scope.is_pure && g.has(end.ty, Holding::Pointer);
        if !(copies_pointers || follows_pointers && g.scope.access(TARGETS) == Access::Hidden) {
            found.push(route);
        }
    }
    found
}

/// Every route that may at least be read, even if its end has lapsed.
pub fn visible(g: &Generator) -> Vec<Route> {
    let variables = g.scope.variables.iter().filter(|variable| g.scope.access(variable.storage) > Access::Hidden);
    variables.flat_map(|variable| routes_from(g, variable)).collect()
}

pub fn readable(g: &Generator, wanted: impl Fn(&Route) -> bool) -> Vec<Route> {
    visible(g).into_iter().filter(|route| !route.end().lapses && wanted(route)).collect()
}

pub fn writable(g: &Generator, wanted: impl Fn(&Route) -> bool) -> Vec<Route> {
    readable(g, |route| g.scope.access(route.storage) >= g.access_to_assign(route.end().ty) && wanted(route))
}

/// Those whose end may be allocated or associated anew.
pub fn reshapable(g: &Generator, holding: Holding) -> Vec<Route> {
    let is_free = |route: &Route| {
        route.end().holding == holding && route.has_whole_end() && g.scope.access(route.holder) == Access::Reshape
    };
    visible(g).into_iter().filter(is_free).collect()
}

/// Gives the first thing that can be made of one of the routes, and favours the variables that are in use already.
pub fn try_routes<T>(
    g: &mut Generator,
    mut routes: Vec<Route>,
    mut attempt: impl FnMut(&mut Generator, &Route) -> Option<T>,
) -> Option<T> {
    g.random.shuffle(&mut routes);
    if g.chance(75) {
        routes.sort_by_key(|route| !g.unit.effects.contains_key(&route.variable.storage));
    }
    if g.chance(60) {
        routes.sort_by_key(|route| !g.recent.contains(&Some(route.storage)));
    }
    routes.sort_by_key(|route| g.focus != Some(route.storage));
    let before = (g.fuel, g.may_count);
    routes.iter().find_map(|route| {
        (g.fuel, g.may_count) = before;
        attempt(g, route)
    })
}
