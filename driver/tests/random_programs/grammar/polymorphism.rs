//! Statements and expressions on the objects of the family of classes.

use super::classes::concrete_classes;
use super::expressions::{Expression, ExpressionRule};
use super::generator::Generator;
use super::instances::{Form, Instance, ROW, instance};
use super::iterations::isolate;
use super::openmp::{SERIAL_ONLY, construct, with_threads};
use super::scope::{Access, OUTPUT};
use super::statements::{StatementRule, statements};
use super::subscripts::integer_in;
use super::transfers::show_value;
use super::types::{Extent, INTEGER, LIMIT, Type};
use crate::draft::definition;

pub const EXPRESSION_RULES: [ExpressionRule; 2] = [("bound function", 8, measurement), ("type inquiry", 4, kinship)];
pub const RULES: [StatementRule; 7] = [
    ("bound subroutine", 14, change),
    ("adoption", 6, adoption),
    ("polymorphic assignment", 14, assignment),
    ("polymorphic array assignment", 8, array_assignment),
    ("polymorphic allocation", 12, allocation),
    ("exchange of objects", 4, exchange),
    ("unlimited polymorphism", 4, unlimited),
];
pub const CONSTRUCT_RULES: [StatementRule; 3] =
    [("select type", 14, select_type), ("local object", 8, local_object), ("private object", 8, private_object)];

fn is_replaceable(instance: &Instance) -> bool {
    matches!(instance.form, Form::Scalar | Form::Boxes)
}

fn any_object(g: &mut Generator) -> Option<String> {
    Some(instance(g, Access::Read, |_| true)?.object(g))
}

/// A scalar of any class.
fn value(g: &mut Generator) -> String {
    match (any_object(g), g.between(0, 5)) {
        (Some(object), 0..=2) => object,
        (Some(object), 3) => format!("({object})"),
        (Some(object), 4) => format!("{object} + ({})", value(g)),
        _ => format!("made({})", integer_in(g, 0, 9)),
    }
}

/// One that is no part of this instance, and does not look at it.
fn value_apart_from(g: &mut Generator, instance: &Instance) -> String {
    g.nested(|g| {
        g.scope.restrict(instance.storage, Access::Hidden);
        value(g)
    })
}

fn measurement(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let objects = match shape {
        _ if ty != INTEGER => return None,
        [] => any_object(g)?,
        [extent] if extent.most <= ROW => {
            format!("{}({}:1:-1)", instance(g, Access::Read, |one| one.form == Form::Array)?.name, extent.text)
        }
        _ => return None,
    };
    Some(Expression::primary(ty, LIMIT, format!("{objects}%measure()")))
}

fn kinship(g: &mut Generator, ty: Type, shape: &[Extent]) -> Option<Expression> {
    let (Type::Logical, []) = (ty, shape) else { return None };
    let objects = [any_object(g)?, any_object(g)?].join(", ");
    Some(Expression::primary(ty, 1, format!("{}({objects})", g.pick(&["same_type_as", "extends_type_of"]))))
}

fn change(g: &mut Generator) -> Option<String> {
    let changed = instance(g, Access::Reshape, |_| true)?;
    if changed.form == Form::Array && g.chance(60) {
        let (section, amounts) = g.pick(&[("", "[1, 2, 3]"), ("(::2)", "[4, n2]"), ("(n3:2:-1)", "n1")]);
        return Some(format!("call {}{section}%change({amounts})\n", changed.name));
    }
    Some(format!("call {}%change({})\n", changed.object(g), integer_in(g, 0, 9)))
}

fn adoption(g: &mut Generator) -> Option<String> {
    // Objects that adopt each other in a loop would grow without bound.
    let parent = instance(g, Access::Reshape, |_| true).filter(|_| g.scope.repeats < 50)?;
    Some(format!("call {}%adopt({})\n", parent.object(g), value_apart_from(g, &parent)))
}

fn assignment(g: &mut Generator) -> Option<String> {
    let object = instance(g, Access::Reshape, is_replaceable)?.object(g);
    Some(if g.chance(80) {
        format!("{object} = {}\n", value(g))
    } else {
        format!("call remake({object}, {})\n", g.at_height(0, |g| integer_in(g, 0, 9)))
    })
}

fn array_assignment(g: &mut Generator) -> Option<String> {
    let Instance { name, form, .. } =
        instance(g, Access::Reshape, |one| matches!(one.form, Form::Array | Form::Boxes))?;
    let other = instance(g, Access::Read, |one| one.form == form)?.name;
    Some(match g.between(0, 4) {
        0 => format!("{name} = {other}\n"),
        1 => format!("{name} = {other}({}:1:-1)\n", g.number(ROW)),
        2 => format!("{name} = {other}([2, 3, 1])\n"),
        3 if form == Form::Boxes => format!("{name} = [{other}(2:), box({})]\n", value(g)),
        _ => format!("{name} = cshift({other}, {})\n", integer_in(g, -1, 3)),
    })
}

/// Shows which final procedures the statement runs, where nothing else runs any meanwhile.
fn counting_finals(g: &mut Generator, statement: &str) -> String {
    match g.exercise(OUTPUT, Access::Write) {
        Some(()) => format!("finals = 0\n{statement}call show(finals)\n"),
        None => statement.into(),
    }
}

fn allocation(g: &mut Generator) -> Option<String> {
    let renewed = instance(g, Access::Reshape, |one| !matches!(one.form, Form::Fixed(_)))?;
    let (name, shape) = match renewed.form {
        Form::Array => (renewed.name.clone(), format!("({ROW})")),
        _ => (renewed.object(g), String::new()),
    };
    let (model, class) = (value_apart_from(g, &renewed), g.pick(&concrete_classes(g)));
    let renewal = match g.between(0, 3) {
        0 => format!("allocate(class{class} :: {name}{shape})\ncall {name}%start\n"),
        1 => format!("allocate({name}{shape}, mold={model})\ncall {name}%start\n"),
        _ => format!("allocate({name}{shape}, source={model})\n"),
    };
    Some(counting_finals(g, &format!("deallocate({name})\n")) + &renewal)
}

fn exchange(g: &mut Generator) -> Option<String> {
    let one = instance(g, Access::Reshape, is_replaceable)?;
    let other = instance(g, Access::Reshape, |other| is_replaceable(other) && other.storage != one.storage)?;
    let (one, other) = (one.object(g), other.object(g));
    Some(format!(
        "block\nclass(class0), allocatable :: spare\ncall move_alloc({one}, spare)\ncall move_alloc({other}, {one})\n\
         call move_alloc(spare, {other})\nend block\n"
    ))
}

fn unlimited(g: &mut Generator) -> Option<String> {
    let object = instance(g, Access::Reshape, is_replaceable)?.object(g);
    let (first, last) = (g.pick(&["n7", "'text'", &object]).to_string(), value(g));
    Some(format!(
        "block\nclass(*), allocatable :: anything\nallocate(anything, source={first})\nanything = {last}\n\
         select type (anything)\ntype is (integer)\nerror stop\nclass is (class0)\n{object} = anything\nend select\n\
         end block\n"
    ))
}

fn select_type(g: &mut Generator) -> Option<String> {
    let selected = instance(g, Access::Read, |one| !matches!(one.form, Form::Fixed(_)))?;
    let (name, is_whole) = (g.name('a'), selected.form == Form::Array && g.chance(50));
    let selector = if is_whole { format!("{}({ROW}:1:-1)", selected.name) } else { selected.object(g) };
    let object = if is_whole { format!("{name}(1)") } else { name.clone() };
    let mut text = format!("select type ({name} => {selector})\n");
    for class in concrete_classes(g) {
        for guard in ["type", "class"] {
            if g.chance(65) {
                continue;
            }
            text += &g.nested(|g| {
                g.scope.restrict(selected.storage, Access::Write);
                Instance { name: object.clone(), storage: selected.storage, form: Form::Fixed(class) }
                    .bring_into_scope(g);
                let mark = show_value(g, &format!("{name}%mark + {class}")).unwrap_or_default();
                format!("{guard} is (class{class})\n{mark}{}", statements(g, 0, 2))
            });
        }
    }
    Some(format!(
        "{text}class default\n{}end select\n",
        show_value(g, &format!("{name}%measure()")).unwrap_or_default()
    ))
}

fn local_object(g: &mut Generator) -> Option<String> {
    if g.scope.instances.is_empty() || g.scope.is_pure {
        return None;
    }
    g.nested(|g| {
        let (label, local) = (g.name('l'), Instance::random(g));
        let start = local.declaration() + &local.establish(g);
        local.bring_into_scope(g);
        g.scope.jumps.push(format!("exit {label}"));
        let body = statements(g, 1, 3) + &g.exercise(OUTPUT, Access::Write).map_or(String::new(), |()| local.report());
        Some(format!("{label}: block\n{start}{body}end block {label}\n"))
    })
}

/// Every thread does the same to its own copy.
fn private_object(g: &mut Generator) -> Option<String> {
    let original = instance(g, Access::Reshape, |one| one.form == Form::Scalar)?;
    let (name, kept, result) = (&original.name, g.name('k'), show_value(g, "seen")?);
    g.unit.declarations += &definition(&kept, &format!("{SERIAL_ONLY}class(class0), allocatable :: {kept}\n"));
    let team = with_threads(g, |g| {
        g.scope.restrict(original.storage, Access::Hidden);
        isolate(g);
        let first = format!("{name} = {}\n", value(g));
        Instance { storage: g.storage(Access::Reshape), ..original.clone() }.bring_into_scope(g);
        let body = format!("{}!$omp atomic write\nseen = {name}%measure()\n", statements(g, 1, 2));
        let [private, copied] = ["private", "firstprivate"].map(|clause| format!(" {clause}({name})"));
        match g.between(0, 3) {
            0 => construct("parallel", &private, &(first + &body)),
            1 => construct("parallel", &copied, &body),
            2 => construct("parallel", "", &construct("single", "", &construct("task", &copied, &body))),
            _ => {
                let single = format!("!$omp single\n{first}!$omp end single copyprivate({name})\n");
                construct("parallel", &private, &(single + &body))
            }
        }
    })?;
    Some(format!(
        "{SERIAL_ONLY}allocate({kept}, source={name})\n{team}{SERIAL_ONLY}call move_alloc({kept}, {name})\n{result}"
    ))
}
