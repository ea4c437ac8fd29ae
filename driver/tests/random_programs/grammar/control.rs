//! Branches, serial loops, jumps, and the constructs that add names.

use super::assignments::{assign_to, assignment};
use super::expressions::{condition, expression, rearrangement};
use super::generator::Generator;
use super::memory::establish;
use super::objects::{declaration, object};
use super::places::{Purpose, any_place, settled};
use super::routes::{Route, readable, try_routes, visible, writable};
use super::scope::{Access, Origin, Variable};
use super::statements::{StatementRule, separately, statements};
use super::subscripts::integer_in;
use super::transfers::show_variable;
use super::types::{Dimension, Object, STRING};
use crate::draft::definition;

pub const RULES: [StatementRule; 1] = [("jump", 5, jump)];
pub const CONSTRUCT_RULES: [StatementRule; 8] = [
    ("if", 4, branch),
    ("select case", 2, selection),
    ("do", 10, counted_loop),
    ("do while", 1, conditional_loop),
    ("block", 4, block),
    ("associate with a variable", 4, variable_association),
    ("associate with a value", 5, value_association),
    ("guard on a status", 10, guard),
];

/// Keeps runs short, and sums over all iterations exact.
const MOST_REPEATS: i64 = 400;

fn jump(g: &mut Generator) -> Option<String> {
    let jump = g.any(g.scope.jumps.clone())?;
    Some(format!("if ({}) {jump}\n", condition(g, &[])))
}

fn branch(g: &mut Generator) -> Option<String> {
    let mut text = format!("if ({}) then\n{}", condition(g, &[]), statements(g, 1, 2));
    if g.chance(20) {
        text += &format!("else if ({}) then\n{}", condition(g, &[]), statements(g, 1, 1));
    }
    if g.chance(60) {
        text += &format!("else\n{}", statements(g, 1, 1));
    }
    Some(text + "end if\n")
}

fn selection(g: &mut Generator) -> Option<String> {
    g.may_count = true;
    let (selector, cases) = match g.some_type(|ty| ty.is_character()).filter(|_| g.chance(50)) {
        Some(_) => (expression(g, STRING, &[]).text, ["(:'c')", "('d':'m', 'x')", "default"]),
        None => (integer_in(g, -1, 6), ["(:0, 4)", "default", "(1:2)"]),
    };
    let cases: String = cases.iter().map(|case| format!("case {case}\n{}", statements(g, 0, 1))).collect();
    Some(format!("select case ({selector})\n{cases}end select\n"))
}

/// The values of an index that has at least one, and at most `most`.
pub fn index_range(g: &mut Generator, most: i64) -> (i64, i64) {
    let most = most.min(MOST_REPEATS / g.scope.repeats).max(1);
    let (low, count) = (g.pick(&[1, 1, 1, 0, 2]), if g.chance(50) { most } else { g.between(most.min(2), most) });
    g.scope.repeats *= count;
    (low, low + count - 1)
}

/// The bounds and the step of a loop that stays in the range.
pub fn loop_control(g: &mut Generator, (low, high): (i64, i64)) -> Vec<String> {
    let (low, high) = (g.number(low), g.number(high));
    match g.pick(&[1, 1, 1, 1, 1, -1, 2, -3]) {
        1 => vec![low, high],
        step @ 0.. => vec![low, high, g.number(step)],
        step => vec![high, low, step.to_string()],
    }
}

fn usual_range(g: &mut Generator) -> (i64, i64) {
    let most = g.extents[g.random.usize(..3)];
    index_range(g, most)
}

pub fn counted_loop(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let (label, (low, high)) = (g.name('l'), usual_range(g));
        let mut control = loop_control(g, (low, high));
        if g.chance(25) {
            g.may_count = true;
            control = vec![low.to_string(), integer_in(g, low - 1, high - low + 2)];
        }
        let index = g.index(low, high);
        g.scope.jumps.extend([format!("exit {label}"), format!("cycle {label}")]);
        Some(format!("{label}: do {index} = {}\n{}end do {label}\n", control.join(", "), statements(g, 1, 3)))
    })
}

fn conditional_loop(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let (test, (low, high)) = (condition(g, &[]), usual_range(g));
        // In a block, so that each thread has its own.
        let (index, storage) = (g.name('i'), g.storage(Access::Read));
        g.bring_into_scope(Variable::index(&index, storage, (low, high)));
        let (before, body) = (low - 1, statements(g, 1, 2));
        Some(format!(
            "block\ninteger :: {index}\n{index} = {before}\ndo while ({index} < {high} .and. ({test}))\n\
             {index} = {index} + 1\n{body}end do\nend block\n"
        ))
    })
}

/// Brings a new variable into scope, and gives its declaration and the statements that establish it.
pub fn local_variable(g: &mut Generator, name: &str) -> (String, String) {
    let (object, storage) = (object(g), g.storage(Access::Reshape));
    let (declaration, height) = (declaration(g, name, &object, "", true) + "\n", g.pick(&[0, 0, 0, 1]));
    let start = g.uncounted(|g| g.at_height(height, |g| establish(g, name, &object)));
    g.bring_into_scope(Variable::new(name, object, storage, Origin::Declared));
    (definition(name, &declaration), definition(name, &start))
}

fn block(g: &mut Generator) -> Option<String> {
    g.nested(|g| {
        let (label, mut name) = (g.name('l'), g.name('v'));
        let is_usable = |variable: &&Variable| {
            variable.origin == Origin::Declared && g.scope.access(variable.storage) > Access::Hidden
        };
        let outer = g.scope.variables.iter().filter(is_usable).map(|variable| variable.name.clone()).collect();
        if let Some(shadowed) = g.any(outer).filter(|_| g.chance(20)) {
            g.scope.variables.retain(|variable| !variable.name.starts_with(&shadowed));
            name = shadowed;
        }
        let (declaration, start) = local_variable(g, &name);
        g.scope.jumps.push(format!("exit {label}"));
        Some(format!("{label}: block\n{declaration}{start}{}end block {label}\n", statements(g, 2, 3)))
    })
}

/// What is allocated and associated along the route stays so.
fn hold_in_place(g: &mut Generator, route: &Route) {
    for storage in [route.variable.storage, route.holder, route.storage] {
        g.scope.restrict(storage, Access::Write);
    }
}

fn association(
    g: &mut Generator,
    name: Variable,
    selector: &str,
    first: impl FnOnce(&mut Generator) -> Option<String>,
) -> String {
    g.record(name.storage, Access::Read);
    g.scope.variables.push(name.clone());
    let body = separately(g, first) + &statements(g, 1, 2) + &show_variable(g, &name.name, &name.object);
    format!("associate ({} => {selector})\n{body}end associate\n", name.name)
}

fn variable_association(g: &mut Generator) -> Option<String> {
    g.may_count = true;
    try_routes(g, readable(g, |route| !matches!(route.variable.origin, Origin::Index(..))), |g, route| {
        let selector = any_place(g, vec![route.clone()], Purpose::Associated(Access::Read))?;
        g.nested(|g| {
            hold_in_place(g, route);
            let name = Variable::new(&g.name('a'), selector.object(), selector.storage, Origin::Alias);
            Some(association(g, name, &selector.text, assignment))
        })
    })
}

/// The value often comes from a variable that then changes.
fn value_association(g: &mut Generator) -> Option<String> {
    let model = any_place(g, writable(g, |route| route.end().ty != STRING), Purpose::Assigned)?;
    let value = g.overlapping(model.storage, |g| rearrangement(g, model.ty, &model.shape));
    let selector = if value.place.is_some() { value.parenthesised() } else { value };
    g.nested(|g| {
        let object =
            Object::plain(model.ty, model.shape.iter().map(|extent| Dimension::new(Some(1), extent)).collect());
        let name = Variable::new(&g.name('a'), object, g.storage(Access::Read), Origin::Alias);
        Some(association(g, name, &selector.text, |g| Some(assign_to(g, &model))))
    })
}

fn guard(g: &mut Generator) -> Option<String> {
    let lapsing = visible(g).into_iter().filter(|route| route.end().lapses).collect();
    try_routes(g, lapsing, |g, route| {
        let name = settled(g, route, Access::Read)?;
        g.nested(|g| {
            hold_in_place(g, route);
            let object = Object { lapses: false, ..route.end().clone() };
            g.bring_into_scope(Variable::new(&name, object, route.holder, Origin::Alias));
            Some(format!("if ({}({name})) then\n{}end if\n", route.end().inquiry(), statements(g, 1, 2)))
        })
    })
}
