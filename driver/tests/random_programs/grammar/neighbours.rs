//! A variable that is a dummy argument in one call, and is used by its own name in the next.

use super::assignments::assignment;
use super::calls::may_define;
use super::control::loop_control;
use super::generator::Generator;
use super::procedures::{Dummy, Intent, Passing, Purity, Signature, procedure};
use super::routes::{Route, try_routes, writable};
use super::scope::{Access, Origin, Variable};
use super::statements::{StatementRule, separately, statements};
use super::types::{Holding, Object};

pub const RULES: [StatementRule; 1] = [("calls on each element", 5, sweep)];

/// Each element of a module's array is an argument in turn, and the other calls use one of them by its own name.
fn sweep(g: &mut Generator) -> Option<String> {
    may_define(g).filter(|_| !g.scope.is_pure && g.scope.repeats < 10)?;
    let is_suitable = |route: &Route| {
        let is_global = g
            .module_variables
            .iter()
            .any(|global| global.storage == route.storage && global.name == route.variable.name);
        is_global
            && route.parts.len() == 1
            && route.has_whole_end()
            && matches!(route.end().dimensions[..], [only] if only.is_steady())
    };
    let array = try_routes(g, writable(g, is_suitable), |_, route| Some(route.variable.clone()))?;
    let (low, access) = (array.object.dimensions[0].lower?, g.scope.access(array.storage));
    let (high, [element, position]) = (low + array.object.dimensions[0].most - 1, [g.name('d'), g.name('d')]);
    let object = Object::plain(array.object.ty, Vec::new());
    let element = Dummy { name: element, object, intent: Intent::InOut, passing: Passing::Described("") };
    let dummies = vec![element, Dummy::index(&position, low, high)];
    let signature = Signature { dummies, result: None, purity: Purity::Impure, is_recursive: false };
    let subroutine = g.nested(|g| {
        g.scope.restrict(array.storage, Access::Hidden);
        procedure(g, signature, |g| {
            let (fixed, storage) = (g.between(low, high), g.storage(access));
            let object = Object { holding: Holding::Plain, ..array.object.clone() };
            let other = Variable {
                pinned: [(0, fixed.to_string())].into(),
                ..Variable::new(&array.name, object, storage, Origin::Alias)
            };
            g.scope.neighbour = Some((other, format!("{position} /= {fixed}")));
            separately(g, neighbour)
        })
    });
    subroutine.effects.iter().for_each(|(&storage, &access)| g.record(storage, access));
    g.record(array.storage, access);
    g.nested(|g| {
        let (control, index) = (loop_control(g, (low, high)).join(", "), g.index(low, high));
        Some(format!("do {index} = {control}\ncall {}({}({index}), {index})\nend do\n", subroutine.name, array.name))
    })
}

fn neighbour(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let (element, condition) = g.scope.neighbour.take()?;
        g.bring_into_scope(element);
        let body = separately(g, assignment) + &statements(g, 0, 1);
        Some(format!("if ({condition}) then\n{body}end if\n"))
    })
}
